"""No work is lost, and each stall, pass and shader gets its own name."""

import os
import re

import pytest
from harness import sim

from probe.support import SCENARIOS, profile


def with_frames(run):
    return [context for context in run.contexts if context["frames"]]


def calls_of(context):
    return {(call["class"], call["name"]): call for call in context["calls"]}


def test_a_scene_in_a_second_context_counts_in_the_frames():
    with sim.intel_gpu(latency=0):
        run = profile(SCENARIOS, "scene-in-second-context")
    (context,) = with_frames(run)
    assert sum(run.column("draws", context)) == 22 + 5 * 20
    assert sum(run.column("gpu_ms", context)[1:]) == (21 + 5 * 20) * sim.DRAW_MS


def test_a_loader_that_goes_idle_is_not_lost():
    (context,) = with_frames(profile(SCENARIOS, "idle-loader"))
    assert calls_of(context)["shader", "glLinkProgram"]["count"] == 1 + 1 + 3


def test_shaders_built_in_a_context_that_is_never_current_again_are_not_lost():
    (context,) = with_frames(profile(SCENARIOS, "shaders-in-first-context"))
    assert calls_of(context)["shader", "glLinkProgram"]["count"] == 1 + 5 + 1


def test_another_call_takes_over_from_the_swap():
    run = profile(SCENARIOS, "swaps-then-finishes")
    assert [run.column("draws", context) for context in run.contexts] == [[1] * 20, [2] * 50]
    assert "went on with frames that end at glFinish" in run.notices


def test_many_flushes_in_each_frame_do_not_take_over():
    run = profile(SCENARIOS, "flushes-between-swaps")
    assert (run.column("draws"), run.context["boundary"]) == ([70] * 20, "swap")


def test_a_number_that_never_returns_is_left_out_of_a_name():
    with sim.intel_gpu():
        passes = profile(SCENARIOS, "numbered-groups").context["passes"]
    frames = {found["name"]: found["frames"] for found in passes if "tick 1" not in found["name"]}
    assert frames == {"Frame #": 40, "Frame #/tick #": 32, "Frame #/cascade 0": 40,
                      "Frame #/cascade 1": 40}


def test_groups_that_go_untimed_leave_the_outer_ones_exact():
    with sim.intel_gpu(latency=0):
        passes = profile(SCENARIOS, "crowded-groups").context["passes"]
    assert any(found["sampled"] for found in passes)
    assert {found["name"]: (found["frames"], found["gpu_ms"]["max"]) for found in passes
            if "/" not in found["name"]} == {"scene 1": (61, 2), "menu 1": (60, 3)}


def test_framebuffers_of_one_size_are_different_passes():
    with sim.intel_gpu():
        passes = profile(SCENARIOS, "equal-canvases").context["passes"]
    assert {found["name"]: found["gpu_ms"]["max"] for found in passes} == {
        "24x16 RGBA8": 1, "24x16 RGBA8 #2": 5, "24x16 RGBA8 #3": 1}


@pytest.mark.parametrize("scenario, cause, call", [
    ("stall-in-small-upload", "upload", "glBufferSubData"),
    ("stall-in-draw", None, "glDrawElements"),
    ("stall-in-first-draw", "shader", "glDrawElements")])
def test_a_stall_is_found_in_its_call(scenario, cause, call):
    context = profile(SCENARIOS, scenario).context
    (hitch,) = [hitch for hitch in context["hitches"]
                if hitch["frame"] <= 60 < hitch["frame"] + hitch["frames"]]
    assert hitch["call"] == call
    assert hitch["cause"] == cause if cause else hitch["cause"] != "shader"
    if cause == "shader":
        assert hitch["object"] == "program late"
    if cause == "upload":
        uploads = calls_of(context)["upload", call]
        assert (uploads["count"], uploads["bytes"]) == (200_000, 16 * 200_000)


def test_each_kind_of_shader_has_its_draws_and_time():
    with sim.intel_gpu():
        run = profile(SCENARIOS, "kinds-of-shader", flags=("--detail", "full"))
    assert {shader["name"]: (shader["draws"], shader["gpu_ms"])
            for shader in run.context["shaders"]} == {
        "water": (4, 4), "separate": (2, 2), "fixed function": (1, 1), "particles": (1, None)}
    assert run.column("program_binds")[1:] == [6] * 19
    assert run.column("texture_binds")[1:] == [1] * 19


def test_shaders_with_no_label_have_the_same_names_in_the_next_run(shader_cache, monkeypatch):
    def shaders():
        run = profile(SCENARIOS, "unlabelled-shaders", flags=("--detail", "full"))
        return {shader["draws"]: shader for shader in run.context["shaders"]}

    with sim.intel_gpu():
        # Mesa gives program binaries only with its cache on.
        del os.environ["MESA_SHADER_CACHE_DISABLE"]
        first = shaders()
        monkeypatch.setenv("SHIFTED", "1")
        second = shaders()
    assert {draws: shader["gpu_ms"] for draws, shader in first.items()} == {
        draws: draws * sim.DRAW_MS for draws in (1, 2, 4, 8, 16)}
    names = {draws: shader["name"] for draws, shader in first.items()}
    assert names == {draws: shader["name"] for draws, shader in second.items()}
    assert names.pop(16) == "fixed function"
    assert len({name for name in names.values() if re.fullmatch("[0-9a-f]{8}", name)}) == 4


def test_a_marker_needs_no_debug_context():
    run = profile(SCENARIOS, "markers-and-errors")
    assert [mark["name"] for mark in run.report["marks"]] == ["boss fight"]


def test_errors_are_listed_and_stay_the_program_s():
    run = profile(SCENARIOS, "markers-and-errors", flags=("--debug-context",))
    (error,) = run.context["messages"]
    assert (error["count"], error["first_frame"]) == (3, 18) and "glEnable" in error["text"]
    assert run.output.count("error 500") == 3 and "heard" not in run.output
