"""The CPU, Hotspots and Timeline tabs."""

import re

import pytest
from harness import sim
from harness.client import CLIENT
from harness.needs import need_feature, needs_a_free_core
from harness.paths import GPUTOP
from harness.run import record, report
from harness.terminal import Terminal


@pytest.fixture(autouse=True)
def viewer():
    need_feature("HAVE_TUI")


@needs_a_free_core
def test_a_capture_is_explored_by_tree_and_by_range(program):
    capture = record(program("stutter.c", "-lEGL"), flags=["--cpu"])
    steady = f"steady_work .* {1000 * report(capture)['hotspots'][0]['self_s']:.0f} ms"
    with Terminal(GPUTOP, "view", capture) as terminal:
        terminal.open("CPU")
        terminal.expect(r"CPU time .* elapsed, on \d+ threads")
        terminal.expect(f"^{steady}")
        terminal.press("end")
        terminal.expect("preempted +switches")

        terminal.open("Hotspots")
        terminal.expect("Bottom-up by function, whole run")
        terminal.press("enter")
        terminal.expect(r"steady_work .*\n +. update .*\n +. main ")
        terminal.press("t", "g")
        terminal.expect(r"Top-down by module.*\n.*\n. stutter ")
        terminal.press("g", "g", "g", "g", "t", "f")
        terminal.expect(r"slow frames only.*\n.*\n. (parse_level|decode_texture) ")
        terminal.press("f")

        terminal.open("Timeline")
        terminal.expect(r"^Frame .*\n(.*\n)*CPUs in use .*\n(.*\n)*stutter +\S{20}")
        terminal.press("w", *"++++++++")
        terminal.open("Hotspots")
        terminal.expect(r"Bottom-up by function, \d.\d+ s to \d.\d+ s")
        terminal.expect_gone(steady)
        terminal.press("0")
        terminal.expect(rf"whole run.*\n.*\n. {steady}")


def test_tasks_have_lanes_in_ascii_and_any_size_is_safe(program):
    capture = record(program("marked.c"), flags=["--cpu"])
    with Terminal(GPUTOP, "view", capture, columns=140, environment={"LC_ALL": "C"}) as terminal:
        terminal.expect("CPU, whole run")
        terminal.open("Timeline")
        terminal.expect(r"ITT frame (.*\n)*.*a name longer.*\n.* tasks +\S")
        assert terminal.text.isascii()
        for size in (1, 1), (20, 6), (30, 40), (1500, 12):
            terminal.resize(*size)
            for _ in range(6):
                terminal.press("down", "enter", "tab")
                terminal.read()
        terminal.resize(80, 24)
        terminal.press("q")
        assert terminal.wait() == 0


def test_a_live_run_has_threads_frames_and_the_device_on_one_axis():
    with sim.intel_gpu(), Terminal(GPUTOP, "--cpu", CLIENT, "--frames", 0, "--spin-ms", 5,
                                   "--sleep-ms", 5, columns=120, rows=40) as terminal:
        terminal.expect("Timeline")
        terminal.open("Timeline")
        for lane in "Frame", "GPU work", "CPUs in use", "Machine load", "client":
            terminal.expect(rf"^. {lane} ")
        terminal.open("Hotspots")
        terminal.until(lambda: re.search(r"\d ms client", terminal.text), "a hotspot")
        sim.need_level_zero()
        terminal.open("Timeline")
        terminal.expect(rf"GPU busy .* {sim.ENGINE_BUSY_PCT}\.\d%")
