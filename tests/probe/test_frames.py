"""Frames are counted exactly, and each result goes to the frame that it measured."""

import signal
from statistics import median

import pytest
from harness import sim
from harness.client import CLIENT
from harness.needs import need_program, needs_a_free_core, retried
from harness.run import record, report, wait_for

from probe.support import SCENARIOS, assert_arrived, profile
from probe.viewer import UNKNOWN, watched

PIPELINE = ("--counters", "pipeline")


def call_counts(run, *names):
    counts = {call["name"]: call["count"] for call in run.context["calls"]}
    return [counts.get(name) for name in names]


@needs_a_free_core
@pytest.mark.parametrize("api", ["glx", "egl"])
@pytest.mark.parametrize("profile_flags", [(), ("--core",)])
def test_each_frame_has_its_own_vertex_count(api, profile_flags, x11, rasteriser_threads):
    run = profile(CLIENT, "--api", api, *profile_flags, "--frames", 40, "--draws", 2, "--grow",
                  "--sleep-ms", 2, flags=PIPELINE)
    context = run.context
    assert (context["frames"], context["lost"], context["api"]) == (40, 0, api)
    assert "llvmpipe" in context["renderer"] and not context["gpu_ms_reliable"]
    assert (context["width"], context["height"]) == (64, 64)
    assert run.column("draws") == [2] * 40
    assert run.notices == ""
    counts, expected = run.column("vertices_submitted"), [6 * frame for frame in range(1, 41)]
    assert all(count in (None, right) for count, right in zip(counts, expected, strict=True))
    with retried():
        assert_arrived(counts, expected)


@pytest.mark.parametrize("api", ["glx", "egl", "gles"])
def test_gpu_time_on_iris(api):
    with sim.intel_gpu(x11=api == "glx") as gpu:
        run = profile(CLIENT, "--api", api, "--frames", 30, "--draws", 3)
    assert gpu.chip.renderer in run.context["renderer"] and run.context["gpu_ms_reliable"]
    assert_arrived(run.column("gpu_ms"), [3 * sim.DRAW_MS] * 30)


@pytest.mark.parametrize("scene", ["begin-and-end", "rectangles"])
def test_gpu_time_of_vertices_that_the_driver_keeps_back(scene):
    with sim.intel_gpu():
        run = profile(SCENARIOS, scene)
    assert_arrived(run.column("gpu_ms"), [sim.DRAW_MS] * 20)


def test_an_egl_window(x11):
    need_program("es2gears_x11")
    context = profile("es2gears_x11", flags=("--frames", 20)).context
    assert (context["api"], context["frames"], context["width"]) == ("egl", 20, 300)


def test_results_that_come_a_hundred_frames_late():
    with sim.intel_gpu(latency=100):
        run = profile(CLIENT, "--frames", 300, "--grow", flags=PIPELINE)
    assert run.column("vertices_submitted")[:150] == [3 * frame for frame in range(1, 151)]
    assert run.column("gpu_ms")[:150] == [sim.DRAW_MS] * 150


def test_the_gpu_is_identified():
    with sim.intel_gpu(x11=True) as gpu:
        with watched(CLIENT, "--api", "glx", "--frames", 0) as (_, channel):
            channel.await_frames(2)
            assert channel.info()["pci_id"] == gpu.chip.pci_id
            assert 59000 < int(channel.info()["refresh"]) < 61000
            assert channel.frames()[-1].interval == 1
        with watched(CLIENT, "--frames", 0, "--sleep-ms", 5) as (_, channel):
            assert channel.info()["device_node"] == "/dev/dri/renderD128"
            assert len(channel.info()["device_uuid"]) == 32


@needs_a_free_core
def test_running_and_blocked_time_are_told_apart():
    run = profile(CLIENT, "--frames", 30, "--spin-ms", 6, "--sleep-ms", 9)
    with retried():
        assert 5.5 < median(run.column("cpu_ms")[1:-1]) < 8
        assert median(run.column("wait_ms")[1:-1]) > 8.5


def test_the_cpu_clock_is_read_once_a_frame_on_average():
    with watched(CLIENT, "--frames", 100, "--sleep-ms", 2) as (_, channel):
        frames = wait_for(lambda: len(channel.frames()) == 100 and channel.frames(), "the end")
    before = [frame.frame for frame in frames if frame.cpu_before != UNKNOWN]
    after = [frame.frame for frame in frames if frame.cpu_after != UNKNOWN]
    assert before[0] == 2 and after[:2] == [1, 2]
    assert 90 <= len(before) + len(after) <= 101


@pytest.mark.parametrize("end", ["finish", "flush", "readpixels"])
@pytest.mark.parametrize("choice", ["auto", "given"])
def test_frames_without_swaps(end, choice):
    with sim.intel_gpu():
        run = profile(CLIENT, "--surfaceless", "--end", end, "--frames", 50, "--draws", 2,
                      flags=("--frame", end if choice == "given" else "auto"))
    assert (run.context["frames"], run.context["boundary"]) == (50, end)
    assert (run.context["width"], run.context["height"]) == (64, 64)
    assert run.column("draws") == [2] * 50
    assert [(each["first_frame"], each["draws"]) for each in run.context["shaders"]] == [(1, 2)]
    assert_arrived(run.column("gpu_ms")[16:], [2 * sim.DRAW_MS] * 34)
    assert (f"--frame {end}" in run.notices) == (choice == "auto")


def test_auto_publishes_while_the_program_runs():
    run = profile(CLIENT, "--end", "finish", "--frames", 0, "--sleep-ms", 5,
                  flags=("--frames", 20))
    assert (run.context["frames"], run.context["boundary"]) == (20, "finish")


def test_a_time_limit_does_not_take_the_held_frames_with_it(x11):
    """A program with a window has 3 seconds to show that it swaps after all."""
    run = profile(CLIENT, "--api", "glx", "--end", "finish", "--frames", 0, "--sleep-ms", 5,
                  flags=("--duration", 2.9))
    assert run.context["boundary"] == "finish" and run.context["frames"] > 0


def test_held_frames_that_die_with_the_program_are_counted(x11):
    capture = record(SCENARIOS, "--api", "glx", "finishes-then-is-killed",
                     status=128 + signal.SIGKILL)
    assert "so 10 frames are lost" in str(report(capture)["notices"])


def test_auto_takes_the_rarer_call():
    run = profile(SCENARIOS, "flushes-then-finish")
    assert run.context["boundary"] == "finish"
    assert run.column("draws") == [4] * 20
    assert call_counts(run, "glLinkProgram") == [1]


@needs_a_free_core
def test_auto_is_not_misled_by_loading(x11):
    run = profile(SCENARIOS, "--api", "glx", "slow-loading")
    assert (run.context["frames"], run.context["boundary"], run.notices) == (20, "swap", "")


@needs_a_free_core
def test_a_first_frame_that_looked_like_many_has_no_partial_figures():
    with sim.intel_gpu():
        run = profile(SCENARIOS, "slow-loading", flags=PIPELINE)
    assert run.column("draws")[:2] == [41, 1]
    assert call_counts(run, "glLinkProgram", "glFinish") == [1, 40]
    (shader,) = run.context["shaders"]
    assert (shader["first_frame"], shader["draws"]) == (1, pytest.approx(60 / 20))
    assert run.column("vertices_submitted")[:2] == [None, 3]
    assert run.column("gpu_ms")[0] is None and run.column("gpu_ms")[1]


def test_a_group_as_the_boundary():
    with sim.intel_gpu():
        run = profile(CLIENT, "--groups", "--end", "flush", "--frames", 30, "--draws", 3,
                      flags=("--frame", "group:scene"))
    assert run.context["boundary"] == "group:scene"
    assert_arrived(run.column("gpu_ms"), [3 * sim.DRAW_MS] * 30)


@pytest.mark.parametrize("end, frame, hint", [("none", "auto", "--frame group:NAME"),
                                              ("swap", "finish", "Try --frame auto")])
def test_draws_without_frames_get_a_hint(end, frame, hint):
    run = profile(CLIENT, "--end", end, flags=("--frame", frame))
    assert run.context["frames"] == 0
    assert hint in run.notices
