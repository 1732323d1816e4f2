"""Programs that we did not write, counted against a second layer."""

import os
import shutil
from pathlib import Path

import pytest
from harness import display
from harness.needs import need_if_possible, need_program, needs_a_free_core, retried
from harness.run import record, report, run

from vulkan import support
from vulkan.support import HERE

pytestmark = pytest.mark.compat

DXVK = Path(os.environ.get("GPUTOP_TEST_DXVK", "/usr/lib/dxvk/wine64"))


@pytest.fixture
def presents(witness, tmp_path, monkeypatch):
    """Gives a function that says how many presents have succeeded."""
    monkeypatch.setenv("HOME", str(tmp_path))
    return lambda: witness.read_text().count("p")


def drawn(*program, flags=()):
    context, = [context for context in report(record(*program, flags=flags))["contexts"]
                if context["frames"]]
    assert (context["api"], context["lost"]) == ("vulkan", 0)
    return context


def test_vkcube(lavapipe, x11, presents):
    need_program("vkcube")
    assert drawn("vkcube", "--c", 40, "--width", 64, "--height", 64)["frames"] == presents() == 40


def test_mpv(anv, x11, presents):
    need_program("mpv")
    Path("clip.y4m").write_bytes(b"YUV4MPEG2 W64 H64 F60:1 C420jpeg\n" + b"".join(
        b"FRAME\n" + bytes([8 * i]) * (64 * 96) for i in range(30)))
    context = drawn("mpv", "--no-config", "--vo=gpu", "--gpu-api=vulkan", "--gpu-context=x11vk",
                    "--framedrop=no", "clip.y4m")
    assert context["frames"] == presents() >= 30
    assert context["gpu_ms"]["p50"] == pytest.approx(context["draws"]["p50"]) and context["passes"]


def test_chromiums_angle(lavapipe, x11, presents, tmp_path):
    need_program("chromium")
    Path("page.html").write_text("""<canvas width=64 height=64></canvas><script>
        const gl = document.querySelector("canvas").getContext("webgl");
        let left = 40;
        (function draw() {
            gl.clearColor(left / 40, 0, 0, 1);
            gl.clear(gl.COLOR_BUFFER_BIT);
            if (left--) requestAnimationFrame(draw); else setTimeout(close, 500);
        })();</script>""")
    context = drawn("chromium", "--no-sandbox", "--no-first-run", "--use-gl=angle",
                    "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                    "--use-angle=vulkan", "--ignore-gpu-blocklist", "--window-size=200,200",
                    f"--user-data-dir={tmp_path}/profile", f"--app=file://{tmp_path}/page.html")
    assert context["frames"] == presents() >= 20
    assert context["command"] == "chromium"


@pytest.fixture(scope="module")
def wine_folder(tmp_path_factory):
    """Holds a Wine prefix, and a Direct3D program with DXVK beside it."""
    need_program("wine")
    need_program("x86_64-w64-mingw32-gcc")
    need_if_possible(DXVK.exists(), "DXVK, which Debian 12 lacks (see GPUTOP_TEST_DXVK)")
    folder = tmp_path_factory.mktemp("wine")
    run("x86_64-w64-mingw32-gcc", "-o", folder / "game.exe", "-x", "c", HERE / "direct3d.c.in",
        "-ld3d11", "-ld3dcompiler")
    for name in ("d3d11.dll", "dxgi.dll"):
        shutil.copy(next(path for path in (DXVK / name, DXVK / f"{name}.so") if path.exists()),
                    folder / name)

    # Xvfb's refresh rate is 0, which DXVK would divide by.
    with display.xvfb() as name:
        variables = {**os.environ, "DISPLAY": name, **wine_variables(folder)}
        for key in ("UseXRandR", "UseXVidMode"):
            run("wine", "reg", "add", r"HKCU\Software\Wine\X11 Driver", "/v", key, "/d", "N",
                env=variables)
        run("wineserver", "--kill", "--wait", env=variables, status=None)
    yield folder
    shutil.rmtree(folder)


def wine_variables(folder):
    return {"WINEPREFIX": str(folder / "prefix"), "WINEDEBUG": "-all", "DXVK_LOG_PATH": "none",
            "WINEDLLOVERRIDES": "d3d11,dxgi=n;mscoree,mshtml,winemenubuilder.exe="}


@pytest.fixture
def game(wine_folder, x11, presents, monkeypatch):
    for name, value in wine_variables(wine_folder).items():
        monkeypatch.setenv(name, value)
    yield ["wine", wine_folder / "game.exe"]
    run("wineserver", "--kill", status=None)


def test_direct3d_through_dxvk(game, presents, monkeypatch):
    monkeypatch.setenv("DXVK_DEBUG", "markers")
    with support.anv():
        context = drawn(*game, 60)
    assert (context["command"], context["frames"], presents()) == ("game.exe", 60, 60)
    scene, = [entry for entry in context["passes"] if entry["name"].endswith("/scene")]
    assert scene["gpu_ms"]["p50"] == pytest.approx(3)


@needs_a_free_core
def test_a_game_is_cpu_bound_though_another_thread_presents(game, lavapipe):
    context = drawn(*game, 120, 20)
    with retried():
        assert context["verdict"] == "cpu", context["verdict_evidence"]
