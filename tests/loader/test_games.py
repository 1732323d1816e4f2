"""Where games run: Steam's container, Flatpak, an older glibc, and Wine. Steam is not run."""

import os
import platform
import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import debian
from harness.needs import need_bwrap, need_if_possible, need_program
from harness.paths import BINDIR, GPUTOP, WRAPPERS
from harness.run import report, run

from loader.support import EGL, FRAMES, HERE, PRELOAD, Run, compile_c

STEAM_RUNTIME = [sys.executable, HERE / "steam_runtime.py"]
IN_USR = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", BINDIR.parent, "/usr/local",
          f"/usr/local/bin/{GPUTOP.name}"]
INSTALLS = pytest.mark.parametrize("launcher", [[GPUTOP], IN_USR], ids=["elsewhere", "in-usr"])


@pytest.fixture(autouse=True)
def x86_64():
    need_if_possible(platform.machine() == "x86_64", "an x86-64 machine")


def test_no_probe_needs_a_glibc_after_2_31():
    libraries = [PRELOAD, *(path for path in WRAPPERS.rglob("*.so*") if path.is_file())]
    versions = re.findall(r"GLIBC_2\.(\d+)\S*\s+(\w+)", run("objdump", "-T", *libraries).stdout)
    assert len(versions) > 50
    assert {name for minor, name in versions if int(minor) > 31} == set(), "see old_glibc.h"


@INSTALLS
def test_a_steam_launch_option(launcher):
    need_bwrap()
    result = Run(*STEAM_RUNTIME, "/", compile_c("swapper.c", EGL), launcher=launcher)
    assert (result.frames, result.stderr) == (FRAMES, "")


@pytest.fixture
def flatpak(request, monkeypatch):
    """Installs a game (the parameter, if there is one), and gives the words that run it."""
    need_program("flatpak")
    need_bwrap()
    monkeypatch.setenv("FLATPAK_USER_DIR", os.path.abspath("flatpak"))
    Path("runtime/usr").mkdir(parents=True)
    Path("runtime/files").mkdir()
    Path("runtime/metadata").write_text("[Runtime]\nname=org.example.Runtime\n")
    Path("app/files").mkdir(parents=True)
    Path("app/export").mkdir()
    Path("app/metadata").write_text("[Application]\nname=org.example.Game\n"
                                    "runtime=org.example.Runtime/x86_64/master\n")
    game = compile_c("swapper.c", EGL, "app/files/bin/game")
    if hasattr(request, "param"):
        shutil.copy(request.param, game)
    run("flatpak", "build-export", "--runtime", "repo", "runtime")
    run("flatpak", "build-export", "repo", "app")
    run("flatpak", "--user", "remote-add", "--no-gpg-verify", "local", "repo")
    run("flatpak", "--user", "install", "--noninteractive", "local", "org.example.Game")
    return ["flatpak", "--user", "run", "--usr-path=/usr", "--command=game", "org.example.Game"]


@pytest.mark.compat
@INSTALLS
def test_flatpak_run(flatpak, launcher):
    assert Run(*flatpak, launcher=launcher).frames == FRAMES


@pytest.fixture(scope="module")
def debian_11():
    """The root of a system with glibc 2.31."""
    with debian.root("bullseye", "libgl1-mesa-dri,mesa-utils",
                     ready="GPUTOP_TEST_DEBIAN_11") as root:
        yield root


@pytest.mark.compat
@pytest.mark.parametrize("before", [[], ["env", "-u", "LD_AUDIT", f"LD_PRELOAD={WRAPPERS}/platform"
                                         "/$PLATFORM/libgputop.so"]], ids=["audit", "preload"])
def test_a_runtime_with_glibc_2_31(debian_11, before, x11, monkeypatch):
    need_bwrap()
    monkeypatch.setenv("PRESSURE_VESSEL_FILESYSTEMS_RO", str(PRELOAD))
    result = Run(*before, *STEAM_RUNTIME, debian_11, "glxgears", "-geometry", "64x64",
                 flags=["--frames", 200, "--cpu", "--cpu-method", "timer"])
    assert result.frames == 200 and "GLIBC" not in result.stderr and "ERROR" not in result.stderr
    assert "No timer started" not in result.stderr


@pytest.mark.compat
def test_a_game_that_wine_start_leaves_behind(x11, monkeypatch):
    need_program("wine")
    game = compile_c("windows_game.c", "-lopengl32 -lgdi32", "game.exe", "x86_64-w64-mingw32-gcc")
    Path("My Games").mkdir()
    shutil.copy(game, "My Games/a game.exe")
    for name, value in {"WINEPREFIX": os.path.abspath("prefix"), "WINEDEBUG": "-all",
                        "WINEDLLOVERRIDES": "mscoree,mshtml="}.items():
        monkeypatch.setenv(name, value)
    try:
        run("sh", "-c", "wine wineboot >/dev/null 2>&1; wineserver -w")
        run("sh", "-c", '"$@" >/dev/null 2>&1', "sh", GPUTOP, "record", "-o", "run.gputop", "--",
            "wine", "start", "/unix", os.path.abspath("My Games/a game.exe"))
    finally:
        run("wineserver", "-k", status=None)
        shutil.rmtree("prefix")
    drawn = [c for c in report("run.gputop")["contexts"] if c["frames"]]
    assert [(c["command"], c["frames"], c["draws"]["mean"]) for c in drawn] == [
        ("a game.exe", FRAMES, 1)]
