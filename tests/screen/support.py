"""What the display server showed: its reports in a capture's rows, and its picture."""

import os
import shutil
from pathlib import Path

from harness.needs import need_program
from harness.run import run
from PIL import Image

PANEL = "10141c"  # the overlay's background
QUEUED_FRAMES = 8


def is_held_up(rows, frame):
    """gputop waits 250 ms for a report, and a server that is so late holds the next frames up."""
    return sum(float(row["frame_ms"]) for row in rows
               if frame < int(row["frame"]) <= frame + QUEUED_FRAMES) > 240


def reported_frames(rows):
    """Their numbers, which have no gap."""
    reported = [int(row["frame"]) for row in rows if row["dropped"]]
    assert [frame for frame in range(reported[0], reported[-1])
            if frame not in reported and not is_held_up(rows, frame)] == []
    return reported


def wayland_cube():
    need_program("vkcube")
    # Newer releases have one program for every window system.
    return ["vkcube-wayland"] if shutil.which("vkcube-wayland") else ["vkcube", "--wsi", "wayland"]


def wayland_screenshot():
    run("weston-screenshooter", env={**os.environ, "XDG_PICTURES_DIR": "."})
    file, = Path().glob("wayland-screenshot*.png")
    picture = Image.open(file).convert("RGB")
    file.unlink()
    return picture
