"""Programs and toolkits that we did not write, counted against a vendor library underneath."""

import json
import os
import sys
from pathlib import Path

import pytest
from harness.needs import need, need_program
from harness.run import run

from loader.support import FRAMES, HERE, PRELOADED, SYSTEM, Run, compile_c, vendor_swaps

compat = pytest.mark.compat
APIS = pytest.mark.parametrize("api", ["glx", "egl"])


@pytest.fixture
def limited(vendor, monkeypatch):
    """The vendor library ends the program after FRAMES swaps."""
    monkeypatch.setenv("SWAP_LIMIT", str(FRAMES))


def check(api, *program):
    result = Run(*program)
    assert result.frames == vendor_swaps() >= FRAMES  # GLFW adds a swap of its own
    assert {context["api"] for context in result.drawn} == {api}


def need_module(name):
    need(run(sys.executable, "-c", f"import {name}", status=None).returncode == 0, f"{name}")


@pytest.mark.parametrize("api, command", [
    ("glx", "glxgears"),
    ("egl", "es2gears_x11"),
    pytest.param("glx", "glmark2 --size 64x64", marks=compat),
    pytest.param("egl", "glmark2-es2 --size 64x64", marks=compat),
    pytest.param("glx", "/usr/games/neverball", marks=compat),
])
def test_on_x11(api, command, x11, limited, monkeypatch):
    need_program(command.split()[0])
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    check(api, *command.split())


@compat
@pytest.mark.parametrize("command", ["es2gears_wayland", "weston-simple-egl",
                                     "glmark2-wayland --size 64x64",
                                     "glmark2-es2-wayland --size 64x64"])
def test_on_wayland(command, wayland, limited):
    need_program(command.split()[0])
    check("egl", *command.split())


@compat
@APIS
@pytest.mark.parametrize("package, flags", [("sdl2", "-lSDL2"), ("glfw3", "-DUSE_GLFW -lglfw")])
def test_sdl_and_glfw(api, package, flags, x11, vendor):
    need(run("pkg-config", package, status=None).returncode == 0, package)
    check(api, compile_c("toolkit.c", flags), api)


@compat
@APIS
def test_gtk4(api, x11, limited):
    need_program("gtk4-demo")
    check(api, "env", f"GDK_DEBUG=gl-{api}", "GSK_RENDERER=gl", "GTK_A11Y=none",
          "DBUS_SESSION_BUS_ADDRESS=disabled:", "gtk4-demo", "--run=gears")


@compat
@APIS
def test_qt5(api, x11, limited):
    need_module("PyQt5.QtGui")
    check(api, "env", f"QT_XCB_GL_INTEGRATION=xcb_{api}", sys.executable, HERE / "qt_window.py")


@compat
@APIS
def test_pyopengl(api, x11, vendor):
    need_module("OpenGL")
    check(api, "env", f"PYOPENGL_PLATFORM={api}", sys.executable, HERE / "pyopengl_client.py")


@compat
@pytest.mark.parametrize("api, angle", [("glx", "gl"), ("egl", "gl-egl")])
def test_chromium(api, angle, x11, vendor):
    """It would only start another GPU process if one was ended, so its page runs out instead."""
    need_program("chromium")
    Path("page.html").write_text("""<script>
        let frame = 0;
        function paint() {
            document.documentElement.style.background = `hsl(${frame * 5}, 50%, 50%)`;
            if (++frame < 60) requestAnimationFrame(paint); else setTimeout(close, 2000);
        }
        paint();
        </script>""")
    result = Run("chromium", "--no-sandbox", "--no-first-run", "--user-data-dir=profile",
                 "--disable-background-networking", "--disable-component-update",
                 "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server",
                 "--ignore-gpu-blocklist", "--use-gl=angle", f"--use-angle={angle}",
                 "--window-size=300,200", f"--app={Path('page.html').absolute().as_uri()}",
                 env={**os.environ, "DBUS_SESSION_BUS_ADDRESS": "disabled:",
                      "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"})
    assert result.frames == vendor_swaps() > 10
    assert {context["api"] for context in result.drawn} == {api}


@compat
@pytest.mark.parametrize("how", ["launcher", "preloaded"])
def test_beside_mangohud(how, mangohud, limited, vendor):
    library = SYSTEM / "mangohud/libMangoHud.so"
    need(library.exists(), "MangoHud")
    before = ["env", f"LD_PRELOAD={library}"] if how == "launcher" else [
        *PRELOADED[:-1], f"{PRELOADED[-1]}:{library}",
        f"LD_LIBRARY_PATH={vendor['LD_LIBRARY_PATH']}"]
    check("glx", *before, "glxgears")


PIGLIT_TESTS = ["^glx@", "@egl", "timer_query", "pipeline_statistics", "performance_query",
                "query_buffer_object", "occlusion_query", "errors"]


def piglit(folder):
    return ["piglit", "run", "quick_gl", "--timeout", "120", "--no-concurrency",
            *(f"-t{pattern}" for pattern in PIGLIT_TESTS), folder]


def piglit_results(folder):
    tests = json.loads(Path(folder, "results.json").read_text())["tests"]
    return {name: (test["result"], test["subtests"]) for name, test in tests.items()}


@compat
def test_piglit_gives_the_same_results(x11, monkeypatch):
    need_program("piglit")
    monkeypatch.setenv("PIGLIT_PLATFORM", "glx")
    monkeypatch.setenv("PIGLIT_COMPRESSION", "none")
    run(*piglit("bare"), timeout=1800)
    result = Run(*piglit("probed"), flags=["--counters", "pipeline"], timeout=1800)

    bare = piglit_results("bare")
    assert piglit_results("probed") == bare
    assert sum(outcome == "pass" for outcome, _ in bare.values()) > 50
    assert len({context["pid"] for context in result.contexts}) > 50
