"""--detail: what is sampled converges on what is not, and counts stay exact."""

import json

import pytest
from harness import sim
from harness.client import CLIENT
from harness.paths import BUILD
from harness.run import wait_for

from probe.support import SCENARIOS, profile
from probe.viewer import watched

GAMEFRAME = BUILD / "tests/bench/gameframe"
PASSES, DRAWS = 4, 400


def play(detail, frames):
    with sim.intel_gpu(latency=0):
        return profile(GAMEFRAME, "-w", 0, "-n", frames, "-p", PASSES, "-d", DRAWS, "-g", 2,
                       flags=("--detail", detail))


# At the longest stride, 1,000 frames give each pass about 50 samples.
@pytest.mark.parametrize("detail, frames", [("light", 150), ("auto", 1000), ("full", 150)])
def test_counts_and_times(detail, frames):
    run = play(detail, frames)
    context = run.context
    assert run.column("draws") == [DRAWS] * frames
    assert run.column("program_binds") == [DRAWS / 10] * frames
    assert (context["gpu_ms"]["min"], context["gpu_ms"]["max"]) == (DRAWS, DRAWS)
    (uploads,) = [call for call in context["calls"] if call["name"] == "glBufferSubData"]
    assert (uploads["count"], uploads["bytes"]) == (frames * DRAWS / 4, frames * DRAWS * 4)
    assert context["probe_cost_pct"] > 0

    passes = {found["name"]: found for found in context["passes"]}
    shaders = {shader["name"]: (shader["draws"], shader["gpu_ms"]) for shader in context["shaders"]}
    if detail == "light":
        assert (passes, shaders) == ({}, {})
        return
    assert shaders == {f"material {number}": (DRAWS / 8, pytest.approx(DRAWS / 8))
                       for number in range(8)}
    for number in range(PASSES):
        outer = passes[f"pass {number}"]
        assert (outer["gpu_ms"]["min"], outer["gpu_ms"]["max"]) == (DRAWS / PASSES, DRAWS / PASSES)
    inner = [found for name, found in passes.items() if name.endswith("/object")]
    assert {found["sampled"] for found in inner} == {detail == "auto"}
    assert sum(found["gpu_ms_per_frame"] for found in inner) == pytest.approx(
        DRAWS, rel=0.1 if detail == "auto" else 1e-6)


def test_times_are_exact_when_polled_as_on_nvidia(monkeypatch):
    monkeypatch.setenv("force_gl_vendor", "NVIDIA Corporation")
    monkeypatch.setenv("mesa_glthread", "true")
    run = play("auto", 100)
    assert run.context["vendor"] == "NVIDIA Corporation"
    assert run.column("gpu_ms")[:95] == [DRAWS] * 95


def test_every_draw_of_one_frame_is_timed_on_request():
    with sim.intel_gpu(), watched(CLIENT, "--frames", 0, "--draws", 3, "--sleep-ms", 5) as started:
        channel = started[1]
        channel.await_frames(10)
        assert channel.draws() == []
        channel.request_draws()
        wait_for(channel.draws, "a frame's draws")
        channel.await_frames(10)
        assert channel.draws() == [[("glDrawArrays", "default framebuffer", 3, 10**6)] * 3]


@pytest.mark.parametrize("detail", ["light", "auto", "full"])
def test_counts_are_exact_in_a_random_mix_of_calls(detail):
    with sim.intel_gpu(latency=0):
        run = profile(SCENARIOS, "mixed-calls", flags=("--detail", detail))
    done = json.loads(run.output.splitlines()[1])
    (context,) = [context for context in run.contexts if context["frames"]]
    calls = {call["name"]: [call["count"], call["bytes"]] for call in context["calls"]}
    assert [calls["glBufferSubData"], calls["glNamedBufferSubData"]] == done["uploads"]
    assert sum(run.column("draws", context)) == sum(done["draws"])
    assert run.column("gpu_ms", context)[1:] == run.column("draws", context)[1:]
    if detail != "light":
        assert {shader["name"]: shader["draws"] * context["frames"]
                for shader in context["shaders"]} == pytest.approx(
            {f"shader {number}": draws for number, draws in enumerate(done["draws"])})


def test_a_run_that_follows_empty_ones_gets_no_more_weight():
    with sim.intel_gpu(latency=0):
        shaders = profile(SCENARIOS, "empty-runs").context["shaders"]
    assert {shader["name"]: shader["gpu_ms"] for shader in shaders} == pytest.approx(
        {"shader 0": 15 * 5 + 15, "shader 1": 30}, rel=0.1)


def test_a_change_of_stage_begins_a_run_that_the_budget_knows_of():
    with sim.intel_gpu(latency=0):
        shaders = profile(SCENARIOS, "changing-stages").context["shaders"]
    assert [(shader["draws"], shader["gpu_ms"], shader["sampled"]) for shader in shaders] == [
        (100, pytest.approx(100, rel=0.1), True)] * 2
