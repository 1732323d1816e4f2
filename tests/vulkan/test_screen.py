"""What is shown: the overlay, when frames reached the screen, and the lanes of queues."""

import os
from pathlib import Path

from harness import display
from harness.needs import need_feature
from harness.paths import GPUTOP
from harness.run import background, frames, gputop, record, report, wait_for
from harness.web import serve
from PIL import ImageGrab
from screen.support import PANEL, is_held_up, reported_frames, wayland_cube, wayland_screenshot

from vulkan import support
from vulkan.support import CLIENT, complaints, only_context

SIDE = 400


def has_overlay():
    """Its background is a dark blue, and the client's picture beside it is lighter."""
    picture = ImageGrab.grab(xdisplay=os.environ["DISPLAY"])
    inside, margin = (picture.getpixel((SIDE - inset, SIDE - inset)) for inset in (9, 8))
    return inside[0] < inside[2] < 50 < margin[2]


def test_the_overlay_is_drawn_and_is_valid(lavapipe, validation, x11):
    with open("log", "w") as log, background(
            GPUTOP, "record", "-o", "run.gputop", "--overlay=bottom-right", CLIENT, "windows=1",
            f"size={SIDE}", "frames=100000", "remake=3", stdout=log, stderr=log):
        wait_for(has_overlay, "the overlay")
    assert complaints(Path("log").read_text()) == set()
    assert only_context(report("run.gputop"))["draws"]["max"] == 5


def test_the_overlay_comes_and_goes_outside_the_presented_regions(lavapipe, monkeypatch):
    def has_panel():
        return any(bytes(colour).hex() == PANEL
                   for _, colour in wayland_screenshot().getcolors(SIDE * SIDE))

    with display.weston("--debug", f"--width={SIDE}", f"--height={SIDE}") as name:
        monkeypatch.setenv("WAYLAND_DISPLAY", name)
        with background(GPUTOP, "record", "-o", "run.gputop", "--overlay", "--", *wayland_cube(),
                        "--incremental_present", "--width", SIDE, "--height", SIDE):
            # The desktop's fading in repaints everything, but is over by the second round.
            for _ in range(2):
                wait_for(has_panel, "the overlay")
                gputop("overlay", "off")
                wait_for(lambda: not has_panel(), "the overlay to go")
                gputop("overlay", "on")


def test_wayland_says_when_each_frame_was_shown(lavapipe, monkeypatch):
    with display.weston() as name:
        monkeypatch.setenv("WAYLAND_DISPLAY", name)
        context = only_context(report(record(*wayland_cube(), "--c", 30, "--width", 64,
                                             "--height", 64)))
    assert context["frames"] == 30
    # Its output runs at 60 Hz, and the cube waits for it.
    assert context["refresh_hz"] == 60 and context["display_ms"]["p50"] > 16
    assert context["display_latency_ms"]["min"] > 0


def test_x_present_reports_each_frame(monkeypatch):
    need_feature("HAVE_X_PRESENT")
    with support.anv(x11=True):
        monkeypatch.delenv("MESA_VK_WSI_DEBUG")
        capture = record(CLIENT, "windows=1", "vsync", "frames=90", "remake=45")
    rows = frames(capture)
    assert only_context(report(capture))["display_problem"] is None
    # Mesa discards the frames that are still queued when their swapchain ends.
    assert reported_frames(rows[:45])[0] < 40
    assert reported_frames(rows[45:])[-1] > 85 or is_held_up(rows, 83)


def test_each_queue_has_a_lane(anv):
    with serve(record(CLIENT, "compute"), view=True) as viewer:
        tracks = viewer.api("timeline")["tracks"]
    assert {track["name"]: set(track["names"]) for track in tracks if "queue" in track["name"]} == {
        "compute queue 0": {"GPU work", "particles"},
        "graphics queue 0": {"GPU work", "shadow", "scene", "opaque"}}
