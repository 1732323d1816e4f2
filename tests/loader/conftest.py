"""Fixtures for the tests of how programs are reached."""

import shutil
import subprocess

import pytest
from harness.needs import need_feature, need_program
from harness.paths import BUILD, SOURCE
from harness.run import background, run, wait_for

from loader.support import make_vendor


@pytest.fixture(autouse=True)
def intercepting(isolated, monkeypatch, tmp_path):
    need_feature("HAVE_GLX")
    need_feature("HAVE_EGL")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)


@pytest.fixture(scope="session")
def vendor_variables(tmp_path_factory):
    return make_vendor(tmp_path_factory.mktemp("vendor"))


@pytest.fixture
def vendor(vendor_variables, monkeypatch, tmp_path):
    """Puts the counting vendor library under every program; see vendor_swaps()."""
    for name, value in vendor_variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("SWAP_LOG", str(tmp_path / "swaps"))
    return vendor_variables


@pytest.fixture
def wayland(monkeypatch, tmp_path_factory):
    """A private compositor, which draws with no GL of its own."""
    need_program("weston")
    folder = tmp_path_factory.mktemp("wayland")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
    with background("weston", "--backend=headless-backend.so", "--use-pixman", "--no-config",
                    "--socket=display", stderr=subprocess.DEVNULL):
        wait_for((folder / "display").exists, "weston")
        monkeypatch.setenv("WAYLAND_DISPLAY", "display")
        yield


@pytest.fixture(scope="session")
def clean_source(tmp_path_factory):
    """A source tree that can be configured again, even if this build is inside the real one."""
    if BUILD != SOURCE:
        return SOURCE
    copy = tmp_path_factory.mktemp("source") / "gputop"
    shutil.copytree(SOURCE, copy, symlinks=True, ignore=shutil.ignore_patterns(".git", "stage"))
    run("make", "-C", copy, "distclean")
    return copy
