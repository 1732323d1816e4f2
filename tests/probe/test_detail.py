"""--detail: what is sampled converges on what is not, and counts stay exact."""

import pytest
from harness import sim
from harness.client import CLIENT
from harness.paths import BUILD
from harness.run import wait_for

from probe.support import profile
from probe.viewer import watched

GAMEFRAME = BUILD / "tests/bench/gameframe"
FRAMES, PASSES, DRAWS = 150, 4, 400


def play(detail):
    with sim.intel_gpu(latency=0):
        return profile(GAMEFRAME, "-w", 0, "-n", FRAMES, "-p", PASSES, "-d", DRAWS, "-g", 2,
                       flags=("--detail", detail))


@pytest.mark.parametrize("detail", ["light", "auto", "full"])
def test_counts_and_times(detail):
    run = play(detail)
    context = run.context
    assert run.column("draws") == [DRAWS] * FRAMES
    assert run.column("program_binds") == [DRAWS / 10] * FRAMES
    assert (context["gpu_ms"]["min"], context["gpu_ms"]["max"]) == (DRAWS, DRAWS)
    (uploads,) = [call for call in context["calls"] if call["name"] == "glBufferSubData"]
    assert (uploads["count"], uploads["bytes"]) == (FRAMES * DRAWS / 4, FRAMES * DRAWS * 4)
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


def test_every_draw_of_one_frame_is_timed_on_request():
    with sim.intel_gpu(), watched(CLIENT, "--frames", 0, "--draws", 3, "--sleep-ms", 5) as started:
        channel = started[1]
        channel.await_frames(10)
        assert channel.draws() == []
        channel.request_draws()
        wait_for(channel.draws, "a frame's draws")
        channel.await_frames(10)
        assert channel.draws() == [[("glDrawArrays", "default framebuffer", 3, 10**6)] * 3]
