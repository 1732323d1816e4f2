"""Which real library a program runs on, with and without the launcher."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from harness.needs import need_bwrap
from harness.paths import GPUTOP, STAGE, WRAPPERS
from harness.run import gputop, run

from loader.support import BY_HAND, EGL, FRAMES, GLX, LIBRARY, SYSTEM, Run, compile_c, fake_gl

pytestmark = pytest.mark.usefixtures("x11")

AUDIT_OR_NOT = pytest.mark.parametrize("flags", [[], ["--no-audit"]], ids=["audit", "no-audit"])
KINDS = pytest.mark.parametrize("soname, option, variable, link", [
    ("libGL.so.1", "--libgl", "GPUTOP_GL_LIBRARY", GLX),
    ("libEGL.so.1", "--libegl", "GPUTOP_EGL_LIBRARY", "-DUSE_EGL -DUSE_DLOPEN -DUSE_PROC_ADDRESS"),
], ids=["gl", "egl"])


def ran_on_fake(result):
    return ({context["renderer"] for context in result.contexts} == {"fake"} and
            set(result.stdout.splitlines()) == {"renderer: fake"} and
            result.frames == FRAMES * len(result.stdout.splitlines()))


def without(*sonames):
    """The words that run a command on a system that lacks these libraries."""
    need_bwrap()
    stems = tuple(soname.rsplit(".", 1)[0] for soname in sonames)
    Path("system").mkdir()
    for path in SYSTEM.iterdir():
        if not path.name.startswith(stems):
            Path("system", path.name).symlink_to(Path("hidden").absolute() / path.name)
    Path("hidden").mkdir()
    return ["bwrap", "--dev-bind", "/", "/", "--bind", SYSTEM, Path("hidden").absolute(),
            "--bind", "system", SYSTEM]


@AUDIT_OR_NOT
@KINDS
def test_options_choose_the_library(soname, option, variable, link, flags):
    fake_gl(f"fake/{soname}")
    assert ran_on_fake(Run("env", "--chdir=/", compile_c("swapper.c", link), soname,
                           flags=[*flags, option, f"fake/{soname}"]))


@KINDS
def test_variables_choose_the_library_with_no_launcher(soname, option, variable, link):
    library = fake_gl("fake/libother.so")
    assert ran_on_fake(Run(*BY_HAND, f"{variable}={library}", compile_c("swapper.c", link), soname))


@pytest.mark.parametrize("before", [["env"], BY_HAND], ids=["audit", "by-hand"])
def test_a_library_that_calls_itself_as_it_loads(before):
    library = fake_gl("fake/libGL.so.1", "-DCALLS_ITSELF")
    assert ran_on_fake(Run(*before, f"GPUTOP_GL_LIBRARY={library}", compile_c("swapper.c", GLX)))


@pytest.mark.parametrize("before", [["env"], BY_HAND], ids=["audit", "by-hand"])
def test_an_extension_that_the_chosen_library_exports(before):
    library = fake_gl("fake/libEGL.so.1")
    program = compile_c("swapper.c", f"-DUSE_EGL -DUSE_DAMAGE -DUSE_PROC_ADDRESS {library}")
    assert ran_on_fake(Run(*before, f"GPUTOP_EGL_LIBRARY={library}", program))


@pytest.mark.parametrize("before", [["env"], BY_HAND], ids=["audit", "by-hand"])
def test_a_chosen_library_that_depends_on_another_stand_in(before):
    """As a GL that is built on GLES does. Asking it for an EGL function then finds our hook."""
    Path("empty.c").touch()
    library = compile_c(Path("empty.c").absolute(), f"{LIBRARY} -Wl,--no-as-needed {EGL}",
                        "fake/libGL.so.1")
    program = compile_c("swapper.c", f"{EGL} -Wl,--no-as-needed -lGL")
    assert Run(*before, f"GPUTOP_GL_LIBRARY={library}", program).frames == FRAMES


def test_a_library_that_lets_two_threads_have_one_context():
    result = Run(compile_c("two_threads.c", GLX),
                 flags=["--detail", "light", "--libgl", fake_gl("fake/libGL.so.1")])
    (context,) = result.contexts
    assert (context["frames"], context["draws"]["min"], context["draws"]["max"]) == (20, 200, 200)


@AUDIT_OR_NOT
def test_the_users_library_path_still_chooses(flags, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(fake_gl("fake/libGL.so.1").parent))
    assert ran_on_fake(Run(compile_c("swapper.c", GLX), flags=flags))


@AUDIT_OR_NOT
def test_the_environment_outlives_gputop(flags, monkeypatch):
    program = compile_c("swapper.c", GLX)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(fake_gl("fake/libGL.so.1").parent))
    settings = gputop("env", *flags).stdout
    monkeypatch.delenv("LD_LIBRARY_PATH")
    script = (f'socket=$GPUTOP_SOCKET; unset LD_AUDIT LD_LIBRARY_PATH; set -a\n{settings}\n'
              'GPUTOP_SOCKET=$socket exec "$0"')
    assert ran_on_fake(Run("sh", "-c", script, program))


@AUDIT_OR_NOT
def test_an_ordinary_system_needs_no_files_made(flags):
    gputop("env", *flags)
    assert os.listdir() == []


@pytest.mark.parametrize("before", [["env"], BY_HAND], ids=["audit", "by-hand"])
@pytest.mark.parametrize("value, message", [
    (WRAPPERS / "libGL.so.1", "leads back"),
    ("libGL.so.1", "leads back"),
    ("./copy/libGL.so.1", "leads back"),
    ("/no/such/libGL.so.1", "No such file"),
], ids=["wrapper", "soname", "copy", "missing"])
def test_a_bad_variable_is_refused_and_the_program_runs(before, value, message):
    shutil.copytree(WRAPPERS, "copy", symlinks=True)
    result = Run(*before, f"GPUTOP_GL_LIBRARY={value}", compile_c("swapper.c", GLX))
    assert result.frames == FRAMES
    assert result.stderr.count(message) == 1


@pytest.mark.parametrize("path, message", [
    (WRAPPERS / "libGL.so", "leads back"),
    ("missing.so", "No such file"),
    (__file__, "not a shared library"),
    (".", "not a shared library"),
], ids=["wrapper", "missing", "text", "folder"])
def test_a_bad_option_stops_the_launch(path, message):
    result = gputop("record", "-o", "run.gputop", "--libgl", path, "--", "touch", "ran", status=2)
    assert message in result.stderr and str(path) in result.stderr
    assert not Path("ran").exists()


@AUDIT_OR_NOT
@pytest.mark.parametrize("missing, link", [(["libGL.so.1", "libGLX.so.0"], EGL),
                                           (["libEGL.so.1"], GLX)], ids=["egl-only", "gl-only"])
def test_a_system_with_one_library(missing, link, flags):
    """The other one still fails to open, so that a program can fall back."""
    system = without(*missing)
    script = f'{sys.executable} -c "import ctypes; ctypes.CDLL(\'{missing[0]}\')" 2>&1; exec "$0"'
    result = Run("sh", "-c", script, compile_c("swapper.c", link), flags=flags,
                 launcher=[*system, GPUTOP])
    assert "No such file" in result.stdout
    assert result.frames == FRAMES


@AUDIT_OR_NOT
def test_a_chosen_library_where_the_system_has_none(flags):
    assert ran_on_fake(Run(compile_c("swapper.c", GLX), launcher=[*without("libGL.so.1"), GPUTOP],
                           flags=[*flags, "--libgl", fake_gl("fake/libGL.so.1")]))


def test_a_library_that_fails_to_load_can_be_followed_by_another(monkeypatch):
    needed = fake_gl("gone/libneeded.so")
    broken = fake_gl("broken/libGL.so.1", f"-Wl,--no-as-needed {needed}")
    needed.unlink()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(broken.parent))
    script = ("import ctypes, sys\ntry: ctypes.CDLL('libGL.so.1')\n"
              "except OSError as error: print(error)\n"
              f"ctypes.CDLL('{SYSTEM}/libGL.so.1'); ctypes.CDLL(sys.argv[1]).swapper_run()")
    result = Run(sys.executable, "-c", script,
                 compile_c("swapper.c", f"-shared -fPIC {GLX}", "plugin.so"))
    assert "libneeded.so" in result.stdout
    assert result.frames == FRAMES


@AUDIT_OR_NOT
def test_a_moved_install_on_a_system_with_gl_elsewhere(flags, monkeypatch):
    shutil.copytree(STAGE, "moved here", symlinks=True)
    assert all(not os.readlink(path).startswith("/")
               for path in Path("moved here").rglob("*") if path.is_symlink())
    program = compile_c("swapper.c", GLX)
    system = without("libGL.so.1", "libGLX.so.0")
    Path("elsewhere").mkdir()
    for name in ("libGL.so.1", "libGLX.so.0"):
        shutil.copy(SYSTEM / name, "elsewhere")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path("elsewhere").absolute()))
    moved = Path("moved here").absolute() / GPUTOP.relative_to(STAGE)
    assert Run(program, flags=flags, launcher=[*system, moved]).frames == FRAMES


def test_a_folder_that_the_library_path_cannot_name():
    shutil.copytree(STAGE, "a:b", symlinks=True)
    assert "':'" in run(Path("a:b") / GPUTOP.relative_to(STAGE), "env", status=2).stderr


@AUDIT_OR_NOT
def test_gputop_inside_gputop(flags):
    outer = Run(GPUTOP, "record", "-o", "inner.gputop", *flags, "--", compile_c("swapper.c", GLX),
                status=None)
    assert outer.frames == 0
    assert f'"frames": {FRAMES}' in gputop("report", "--json", "inner.gputop").stdout
