"""What reached the screen, against what other programs learn from the same server."""

import os
import re
import statistics
import subprocess
from itertools import islice
from pathlib import Path

import pytest
from harness import sim
from harness.needs import need_feature, need_program, needs_a_free_core, retried
from harness.run import TIMEOUT_S, background, frames, record, report, wait_for

from screen.support import reported_frames, wayland_cube


@pytest.fixture
def weston(monkeypatch):
    need_program("weston")
    with background("weston", "--backend=headless-backend.so", "--socket=test", "--no-config",
                    "--width=320", "--height=240", "--idle-time=0",
                    stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_for(Path(os.environ["XDG_RUNTIME_DIR"], "test").exists, "weston")
        monkeypatch.setenv("WAYLAND_DISPLAY", "test")
        yield


@needs_a_free_core
def test_wayland_agrees_with_weston_s_own_client(weston):
    with background("timeout", TIMEOUT_S, "stdbuf", "-oL", "weston-presentation-shm", "-f",
                    stdout=subprocess.PIPE) as client:
        theirs = "".join(islice(client.stdout, 50))
    capture = record("weston-simple-egl", flags=("--frames", 50, "--duration", 20))
    (context,) = report(capture)["contexts"]
    assert context["display_problem"] is None
    assert context["refresh_hz"] == pytest.approx(60, abs=0.01)
    with retried():
        assert context["dropped"] == 0
        assert context["display_ms"]["p50"] == pytest.approx(
            statistics.median(map(int, re.findall(r"p2p +(\d+) us", theirs))) / 1000, abs=1)
        # Ours counts from the swap's start, which then waits for the frame before.
        commit_ms = statistics.median(map(int, re.findall(r"c2p +(\d+) ms", theirs)))
        assert context["display_latency_ms"]["p50"] - context["swap_ms"]["p50"] == pytest.approx(
            commit_ms, abs=3)


def test_frames_that_outrun_the_compositor_are_dropped(weston):
    need_feature("HAVE_VULKAN")
    mailbox = (*wayland_cube(), "--present_mode", 1, "--width", 64, "--height", 64)
    rows = frames(record(*mailbox, flags=("--frames", 4000, "--duration", 20)))
    shown = [row for row in rows if row["dropped"] == "0"]
    assert len(shown) >= 2 and any(row["dropped"] == "1" for row in rows)
    assert all(row["display_ms"] == "" for row in rows if row["dropped"] != "0")
    assert all(float(row["display_ms"]) > 10 for row in shown if row["display_ms"])


def test_x_present_reports_each_frame():
    need_feature("HAVE_X_PRESENT")
    with sim.intel_gpu(x11=True):
        rows = frames(record("glxgears", flags=("--frames", 90)))
    assert len(reported_frames(rows)) > 10


def test_a_server_that_says_nothing_leaves_it_unknown(x11):
    (context,) = report(record("glxgears", flags=("--frames", 300)))["contexts"]
    assert (context["display_ms"], context["display_latency_ms"], context["dropped"]) == (
        None, None, None)
    assert "X server" in context["display_problem"]
