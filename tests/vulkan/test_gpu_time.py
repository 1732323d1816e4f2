"""GPU time by frame, pass and pipeline, and counters. On simulated anv a draw takes 1 ms."""

import pytest
from harness.run import frames, record, report

from vulkan import support
from vulkan.support import (CLIENT, FRAMES, GAMEFRAME, MODES, exact_passes, extremes, has_notice,
                            only_context, run_client)

PASSES = {"shadow": 1, "scene": 4, "scene/opaque": 4}
IN_WORLD = {"world": 5} | {f"world/{name}": ms for name, ms in PASSES.items()}


def shader_table(context):
    return {row["name"]: (row["draws"], row["gpu_ms"] and round(row["gpu_ms"], 4))
            for row in context["shaders"]}


# An unknown structure keeps the layer from enabling host resets, so it copies the results.
@pytest.mark.parametrize("mode", [*MODES, "strange", "strange reuse threads=1"])
def test_times_are_exact_however_the_frame_is_recorded(anv, mode):
    context = only_context(run_client(f"frames=40 {mode}", "--detail", "full"))
    assert anv.chip.renderer in context["renderer"]
    assert (context["frames"], context["lost"]) == (40, 0)
    assert extremes(context["gpu_ms"]) == extremes(context["draws"]) == (5, 5)
    assert exact_passes(context) == PASSES
    assert shader_table(context) == {"caster": (1, 1), "stone": (1, 1), "water": (3, 3)}


@pytest.mark.parametrize("semaphore", ["", "semaphore"])
def test_idle_gaps_and_semaphore_waits_are_left_out(semaphore):
    with support.anv(real_time=1):
        context = only_context(run_client(f"frames=8 gap_ms=10 span_label {semaphore}"))
    assert context["frame_ms"]["min"] >= 10
    assert extremes(context["gpu_ms"]) == (5, 5)
    assert exact_passes(context) == IN_WORLD


def test_a_label_on_the_queue(anv):
    assert exact_passes(only_context(run_client("queue_label gap_ms=1"))) == IN_WORLD


def test_in_a_window(anv, x11):
    capture = record(CLIENT, "windows=1", "remake=9")
    assert [float(row["gpu_ms"]) for row in frames(capture)] == [5] * FRAMES
    assert exact_passes(only_context(report(capture))) == PASSES


@pytest.mark.parametrize("mode", ["multiview", "multiview dynamic", "multiview strange"])
def test_multiview(anv, mode):
    assert exact_passes(only_context(run_client(mode))) == PASSES | {"shadow/views": 1}


def test_eight_recording_threads(anv):
    context = only_context(run_client("threads=8 frames=100", "--detail", "full"))
    assert extremes(context["gpu_ms"]) == extremes(context["draws"]) == (33, 33)
    assert exact_passes(context) == {"shadow": 1, "scene": 32, "scene/opaque": 32}


def test_simultaneous_use_has_the_frames_time_and_none_of_its_own(anv):
    result = run_client("simultaneous reuse gap_ms=1")
    context = only_context(result)
    assert has_notice(result, "simultaneous use")
    assert extremes(context["gpu_ms"]) == (6, 6)
    assert exact_passes(context) == PASSES | {"shadow": None}


@pytest.mark.parametrize("mode", ["", "dynamic", "suspend", "threads=1"])
@pytest.mark.parametrize("naming, shadow", [("", "64x64 RGBA8"), ("name_targets", "shadow map")])
def test_without_labels_render_passes_are_named_by_their_images(anv, mode, naming, shadow):
    assert exact_passes(only_context(run_client(f"no_labels {mode} {naming}"))) == {
        shadow: 1, "32x32 RGBA8": 4}


def test_no_timestamp_goes_between_a_suspended_pass_and_its_resumption(anv):
    passes = exact_passes(only_context(run_client("suspend gap_label", "--detail", "full")))
    assert passes == {"shadow": 1, "scene": 4, "scene/opaque": 2, "scene/resumed": None,
                      "scene/resumed/opaque": 2}


def test_frames_keep_their_gpu_time_when_command_buffers_use_up_the_queries(anv):
    result = run_client("hoard=4200")
    assert extremes(only_context(result)["gpu_ms"]) == (5, 5)
    assert has_notice(result, "queries ran out")


def test_a_second_queue(anv):
    context = only_context(run_client("compute"))
    assert extremes(context["dispatches"]) == (1, 1)
    assert extremes(context["gpu_ms"]) == (5, 5)
    # The simulated GPU takes no time over a dispatch.
    assert exact_passes(context) == PASSES | {"particles": 0}


def test_light_detail_has_frames_and_gpu_time_only(anv):
    context = only_context(run_client("", "--detail", "light"))
    assert extremes(context["gpu_ms"]) == extremes(context["draws"]) == (5, 5)
    assert not context["passes"] and not context["shaders"]


def test_sampled_detail_converges_and_the_rest_stays_exact(anv):
    context = only_context(report(record(GAMEFRAME, "-n", 8000, "-p", 2, "-d", 80, "-g", 2)))
    assert extremes(context["gpu_ms"]) == extremes(context["draws"]) == (80, 80)
    outer = [entry for entry in context["passes"] if entry["depth"] == 0]
    inner = [entry for entry in context["passes"] if entry["depth"] == 1]
    assert [extremes(entry["gpu_ms"]) for entry in outer] == [(40, 40)] * 2
    assert [entry["gpu_ms_per_frame"] for entry in inner] == [pytest.approx(40, rel=0.15)] * 2
    assert list(shader_table(context).values()) == [pytest.approx((10, 10), rel=0.3)] * 8


@pytest.mark.parametrize("mode", ["", "reuse", "suspend", "threads=1", "compute"])
def test_pipeline_counters(anv, mode):
    counters = only_context(run_client(mode, "--counters", "pipeline"))["counters"]
    assert extremes(counters["vertices_submitted"]) == (15, 15)
    assert extremes(counters["primitives_submitted"]) == (5, 5)
    assert extremes(counters["vertex_shader_invocations"]) == (15, 15)


def test_lavapipe_gets_no_counters_as_they_crash_it(lavapipe):
    result = run_client("", "--counters", "auto")
    assert (only_context(result)["frames"], only_context(result)["counters"]) == (FRAMES, {})
    assert has_notice(result, "other than lavapipe")


@pytest.mark.parametrize("mode", ["inspect", "multiview", "simultaneous reuse"])
def test_counters_that_miss_some_work_are_unknown(anv, mode):
    result = run_client(mode, "--counters", "pipeline")
    assert not only_context(result)["counters"].get("vertices_submitted")
    assert has_notice(result, "Some frames have no counters")


def test_a_backlog_costs_one_frame_its_gpu_time(anv):
    capture = record(CLIENT, "backlog=600", "frames=60")
    times = [row["gpu_ms"] for row in frames(capture)]
    assert len(times) == 60 and times[4] == ""
    assert {float(time) for time in times[:4] + times[10:]} == {5}
    assert has_notice(report(capture), "were waiting for the GPU")


def test_a_device_group_submission_has_no_gpu_time(each_driver):
    result = run_client("device_group")
    assert (only_context(result)["frames"], only_context(result)["gpu_ms"]) == (FRAMES, None)
    assert has_notice(result, "device-group submission")


def test_a_gpu_that_writes_no_timestamps():
    with support.anv(gpu_writes_nothing=1):
        result = run_client("frames=80")
    assert (only_context(result)["frames"], only_context(result)["gpu_ms"]) == (80, None)
    assert has_notice(result, "without writing its timestamps")
