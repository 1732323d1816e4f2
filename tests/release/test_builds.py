"""Each way to build gives a gputop that works once its source is gone."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness.client import CLIENT
from harness.debian import HOUR_S
from harness.needs import need_program
from harness.paths import BUILD, SOURCE
from harness.run import run

pytestmark = pytest.mark.release


def install(source, *options):
    """Builds in the source's own folder, installs to ./prefix, and deletes the source."""
    summary = run("./configure", f"--prefix={Path.cwd() / 'prefix'}", "--enable-werror", *options,
                  cwd=source).stdout
    run("make", f"-j{os.cpu_count()}", "install", cwd=source, timeout=HOUR_S)
    shutil.rmtree(source)
    return summary


def unpack(tarball):
    run("tar", "xf", tarball)
    return next(Path().glob("gputop-*"))


def sees_glxgears(gputop):
    return "200 in" in run(gputop, "--frames", 200, "glxgears").stdout


def test_distcheck():
    # A T that picked this test would reach the inner make too.
    result = run("make", f"-j{os.cpu_count()}", "distcheck", "T=tests", cwd=BUILD, timeout=HOUR_S)
    assert "archives ready for distribution" in result.stdout


def test_a_clone_with_clang(x11):
    need_program("clang")
    run("git", "clone", f"file://{SOURCE}", "clone")
    run("./autogen.sh", cwd="clone")
    assert "GL Intercept: yes" in install("clone", "CC=clang")
    assert sees_glxgears("prefix/bin/gputop")


def test_the_tarball_with_a_program_prefix(x11, tarball):
    assert "Web UI: yes" in install(unpack(tarball), "--program-prefix=gl-")
    assert sorted(os.listdir("prefix/bin")) == ["gl-gputop", "gl-gputop-demo"]
    assert Path("prefix/share/bash-completion/completions/gl-gputop").exists()
    assert sees_glxgears("prefix/bin/gl-gputop")
    assert "sampler" not in run("prefix/bin/gl-gputop", "doctor").stdout.split("Permissions")[0]


def test_a_small_gles_board(tarball):
    source = unpack(tarball)
    parts = set(re.findall(r"--enable-([\w-]+)\s+[^(]*needs",
                           run("./configure", "--help", cwd=source).stdout))
    assert {"web", "glx", "cpu"} <= parts
    install(source, *(f"--disable-{part}" for part in parts - {"intercept", "egl"}))
    assert not Path("prefix/lib/wrappers/libGL.so.1").exists()
    assert "30 in" in run("prefix/bin/gputop", CLIENT, "--api", "gles", "--frames", 30).stdout
    assert "web" in run("prefix/bin/gputop", "--remote", status=2).stderr.lower()
