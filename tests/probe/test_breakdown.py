"""What a frame did: its passes, its calls, its GPU time and the driver's warnings."""

from statistics import median

import pytest
from harness import sim
from harness.client import CLIENT
from harness.needs import needs_a_free_core
from harness.paths import SOURCE
from harness.run import run as run_command

from probe.support import GAPS, SCENARIOS, profile

INTERRUPTIONS = ["flush", "finish", "readpixels", "fence"]


def pass_times(run):
    for found in run.context["passes"]:
        assert found["gpu_ms"]["min"] == found["gpu_ms"]["max"], found["name"]
    return {found["name"]: found["gpu_ms"]["max"] / sim.DRAW_MS for found in run.context["passes"]}


@pytest.mark.parametrize("api", ["egl", "gles"])
def test_nested_groups(api):
    with sim.intel_gpu():
        run = profile(SCENARIOS, "--api", api, "groups")
    assert pass_times(run) == {"level": 9, "level/shadows": 3, "level/scene": 5,
                               "level/scene/empty": 0, "level/scene/water": 4}
    cpu_ms = {found["name"]: found["cpu_ms"]["min"] for found in run.context["passes"]}
    assert cpu_ms["level"] >= cpu_ms["level/scene"] >= cpu_ms["level/scene/empty"] >= 2
    assert cpu_ms["level/scene/water"] < 2


@pytest.mark.parametrize("api", ["egl", "gles"])
def test_passes_from_framebuffers_and_dispatches(api):
    with sim.intel_gpu():
        run = profile(SCENARIOS, "--api", api, "targets")
    particles = run.context["passes"].pop(3)
    assert (particles["name"], particles["gpu_ms"]) == ("particles", None)
    assert not run.context["gpu_ms_reliable"], "iris's timestamps leave out its dispatches"
    assert pass_times(run) == {"32x16 depth24": 2, "128x96 RGBA8": 3, "bloom": 4,
                               "default framebuffer": 1}
    assert run.context["gpu_ms"]["max"] == 10 * sim.DRAW_MS
    assert run.column("dispatches") == [2] * 20


@needs_a_free_core
def test_passes_keep_their_cpu_time_when_the_gpu_is_still_busy_at_the_end():
    with sim.intel_gpu(real_time=1):
        run = profile(CLIENT, "--frames", 4, "--draws", 200, "--groups")
    assert run.column("gpu_ms")[-1] is None
    assert {found["name"]: found["frames"] for found in run.context["passes"]} == {
        "scene": 4, "scene/detail": 4}


def test_marker_groups():
    with sim.intel_gpu():
        assert pass_times(profile(SCENARIOS, "markers")) == {"world": 3, "world/sky": 1}


def test_limits_on_passes_are_explained():
    run = profile(SCENARIOS, "too-many-passes")
    assert run.context["frames"] == 6
    assert "1024 in a frame" in run.notices and '"(other)"' in run.notices


@pytest.mark.parametrize("flags", [["-lGL"], ["-lOpenGL"], ["-lGLESv2"], ["-DBY_ADDRESS"]])
def test_calls_count_the_same_through_each_library(flags):
    run_command("cc", SOURCE / "tests/probe/calls.c", "-o", "calls", "-lEGL", *flags)
    run = profile("./calls")
    assert (run.column("draws"), run.column("dispatches")) == ([3] * 10, [2] * 10)
    calls = {(call["class"], call["name"]):
             (call["count"] / 10, call["bytes"] and call["bytes"] / 10)
             for call in run.context["calls"]
             # These are listed only when they stall.
             if not call["name"].startswith(("glDraw", "glMultiDraw", "glDispatch", "glClear"))}
    assert calls == {
        ("shader", "glShaderSource"): (1, 59),
        ("shader", "glCompileShader"): (1, None),
        ("shader", "glLinkProgram"): (1, None),
        ("shader", "glGetProgramiv"): (1, None),
        ("upload", "glBufferData"): (2, 1000),
        ("upload", "glBufferSubData"): (1, 16),
        ("upload", "glMapBufferRange"): (1, 300),
        ("upload", "glUnmapBuffer"): (2, 0),
        ("upload", "glTexImage2D"): (2, 32 * 16 * 2),
        ("upload", "glTexSubImage2D"): (1, 4 * 4 * 3),
        ("readback", "glMapBufferRange (read)"): (1, 200),
        ("readback", "glReadPixels"): (1, 8 * 8 * 4),
        ("sync", "glClientWaitSync"): (1, None),
        ("sync", "glFinish"): (1, None),
    }


def assert_idle_time_is_left_out(api, how):
    run = profile(GAPS, api, how)
    assert run.context["gpu_ms_reliable"]
    lines = run.output.splitlines()[1:]
    frames = [(measured, *map(float, line.split()))
              for measured, line in zip(run.column("gpu_ms"), lines, strict=True) if measured]
    measured_ms, true_ms, one_span_ms = map(median, zip(*frames))
    print(f"{api} {how}: {measured_ms:.4f} ms; truly {true_ms:.4f}; one span {one_span_ms:.4f}")
    assert len(frames) > 50 and one_span_ms > 2 * true_ms
    assert measured_ms == pytest.approx(true_ms, rel=0.02)


@needs_a_free_core
@pytest.mark.parametrize("how", INTERRUPTIONS)
def test_idle_time_is_left_out_on_simulated_iris(how):
    with sim.intel_gpu(real_time=1):
        assert_idle_time_is_left_out("egl", how)


@needs_a_free_core
@pytest.mark.parametrize("api", ["glx", "egl"])
@pytest.mark.parametrize("how", INTERRUPTIONS)
def test_idle_time_is_left_out_on_a_real_gpu(api, how, real_gpu):
    assert_idle_time_is_left_out(api, how)


@pytest.mark.parametrize("api", ["glx", "egl", "gles"])
def test_warnings_are_tied_to_frames(api, x11):
    run = profile(SCENARIOS, "--api", api, "warnings", flags=("--debug-context",))
    assert [(message["text"], message["count"], message["first_frame"], message["last_frame"])
            for message in run.context["messages"]] == [("slow path", 3, 5, 7)]
    assert profile(SCENARIOS, "--api", api, "warnings").context["messages"] == []


def test_warnings_from_a_real_driver():
    with sim.intel_gpu():
        run = profile(SCENARIOS, "stalls", flags=("--debug-context",))
    assert any("glBufferSubData" in message["text"] for message in run.context["messages"])
