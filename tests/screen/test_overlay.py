"""The overlay, as the display server has it."""

import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import pytest
from harness import display
from harness.paths import BUILD, GPUTOP
from harness.run import background, frames, gputop, report, wait_for

from screen.support import PANEL, wayland_screenshot

BLACK, BLUE = "000000", "0000ff"


@pytest.fixture(scope="module")
def own_display():
    """No other test's window may cover ours."""
    with display.xvfb() as name:
        yield name


@pytest.fixture(autouse=True)
def on_own_display(isolated, own_display, monkeypatch):
    monkeypatch.setenv("DISPLAY", own_display)


def wait_for_corners(top_left, bottom_right):
    wait_for(lambda: Path("corners").read_text().endswith(f"{top_left} {bottom_right}\n"),
             f"corners of {top_left} and {bottom_right}", 15)


@contextmanager
def running(*flags, window=("gl", 0, "linear")):
    with open("corners", "w") as corners, background(
            GPUTOP, "record", "-o", "run.gputop", *flags, "--", BUILD / "tests/screen/window",
            *window, stdin=subprocess.PIPE, stdout=corners) as process:
        yield process


def finish(process):
    process.stdin.close()
    assert process.wait(60) == 0


@pytest.mark.parametrize("api", ["gl", "gles"])
@pytest.mark.parametrize("samples, space", [(0, "linear"), (0, "srgb"), (4, "linear"), (4, "srgb")])
def test_it_has_its_colours_and_leaves_the_state_alone(api, samples, space):
    with running("--overlay", window=(api, samples, space)) as process:
        wait_for_corners(PANEL, BLUE)
        finish(process)
    (context,) = report("run.gputop")["contexts"]
    assert context["draws"]["max"] == 0
    assert set(context["call_classes"]) <= {"driver"}


def test_its_own_time_is_the_probes():
    def probe_ms(*flags):
        gputop("record", "-o", "run.gputop", "--frames", 100, *flags, "--",
               BUILD / "tests/screen/window", "gl", 0, "linear", stdin=open_pipe)
        return [float(row["probe_ms"]) for row in frames("run.gputop")[-20:]]

    open_pipe, other_end = os.pipe()
    plain, overlaid = probe_ms(), probe_ms("--overlay")
    os.close(open_pipe)
    os.close(other_end)
    assert median(overlaid) > 2 * median(plain)


def test_it_is_off_until_asked_for_and_keeps_to_its_corner():
    with running() as process:
        wait_for_corners(BLUE, BLUE)
        gputop("overlay", "toggle")
        wait_for_corners(PANEL, BLUE)
        gputop("overlay", "off")
        wait_for_corners(BLUE, BLUE)
        finish(process)
    with running("--overlay=bottom-right") as process:
        wait_for_corners(BLUE, PANEL)
        finish(process)


def test_it_vanishes_with_its_viewer():
    with running("--overlay") as process:
        wait_for_corners(PANEL, BLUE)
        os.kill(process.pid, signal.SIGSTOP)
        try:
            wait_for_corners(BLUE, BLUE)
        finally:
            os.kill(process.pid, signal.SIGCONT)
        finish(process)


@pytest.mark.parametrize("corner, x, y", [("top-left", 9, 50), ("bottom-right", -10, -51)])
def test_it_is_on_a_wayland_surface(monkeypatch, corner, x, y):
    """The window is opaque, and fills the screen. It says that only its middle changes."""
    def colours():
        picture = wayland_screenshot()
        return [bytes(picture.getpixel(at)).hex() for at in ((x, y), (-1 - x, -1 - y))]

    with display.weston("--debug", "--width=640", "--height=480") as name:
        monkeypatch.setenv("WAYLAND_DISPLAY", name)
        with background(GPUTOP, "record", "-o", "run.gputop", f"--overlay={corner}", "--",
                        "weston-simple-egl", "-f", "-o"):
            wait_for(lambda: colours() == [PANEL, BLACK], "the overlay")
            gputop("overlay", "off")
            wait_for(lambda: colours() == [BLACK, BLACK], "the overlay to go")


def test_bad_words_are_named():
    assert "top-left" in gputop("--overlay=middle", "true", status=2).stderr
    assert "on, off or toggle" in gputop("overlay", "maybe", status=2).stderr
    assert "no gputop is running" in gputop("overlay", "on", status=2).stderr
