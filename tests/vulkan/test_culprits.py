"""Planted hitches and leaks are found, and named."""

import re

import pytest
from harness.needs import needs_a_free_core, retried
from harness.paths import BINDIR
from harness.run import gputop, record, report

from vulkan import support
from vulkan.support import exact_passes, only_context, run_client

DEMO = BINDIR / "gputop-demo"
CALLS = {"shader": "vkCreateGraphicsPipelines", "upload": "vk(Allocate|Map|Free)Memory",
         "readback": "vkCmdCopyImageToBuffer and vkWaitForFences", "sync": "vkWaitForFences"}


def hitches_of(context):
    return {hitch["frame"]: hitch for hitch in context["hitches"]}


@needs_a_free_core
def test_each_planted_hitch_is_found_with_its_cause(lavapipe, x11):
    kinds = dict(zip(range(30, 240, 30),
                     ["shader", "upload", "readback", "sync", "cpu", "wait", "present"]))
    result = gputop("record", "-o", "run.gputop", DEMO, "--vulkan", "--hitch-ms", 120, "--frames",
                    230, "--size", 64, *(f"--hitch={kind}@{at}" for at, kind in kinds.items()))
    found = hitches_of(only_context(report("run.gputop")))
    # A present is only queued, so the wait for the X server comes when the images run out.
    late = [found[frame] for frame in range(210, 216) if frame in found]
    found[210] = max(late, key=lambda hitch: hitch["frame_ms"])
    assert result.stdout.count("planted hitch") == len(kinds) and set(kinds) <= set(found)
    with retried():
        for frame, kind in kinds.items():
            assert found[frame]["cause"] == kind, found[frame]
            assert kind not in CALLS or re.fullmatch(CALLS[kind], found[frame]["call"])


@needs_a_free_core
def test_slow_gpu_work_is_a_gpu_hitch(x11):
    with support.anv(real_time=1):
        context = only_context(report(record(DEMO, "--vulkan", "--hitch", "gpu@30", "--hitch-ms",
                                             100, "--frames", 50, "--size", 32)))
    assert 30 in hitches_of(context)
    with retried():
        assert hitches_of(context)[30]["cause"] == "gpu"


@needs_a_free_core
def test_a_pipeline_on_another_thread_that_the_frame_waited_for(anv):
    hitch = hitches_of(only_context(run_client("frames=60 compile_in=40")))[40]
    with retried():
        assert (hitch["cause"], hitch["call"], hitch["object"]) == (
            "shader", "vkCreateComputePipelines", "pipeline lava")


def test_the_demos_passes_are_those_of_its_gl_scene(anv):
    context = only_context(report(record(DEMO, "--vulkan", "--frames", 30,
                                         flags=["--detail", "full"])))
    assert context["frames"] == 30
    assert exact_passes(context) == {"shadows": 3, "scene": 4, "scene/terrain": 1,
                                     "scene/objects": 3, "post": 1}


def test_a_leak_is_found_and_a_steady_run_has_none(anv):
    def memory(options):
        process, = run_client(f"frames=400 gap_ms=3 {options}")["gpu_memory"]
        return process

    steady, leaking = memory(""), memory("leak")
    image_bytes = 256 * 256 * 4
    assert steady["leaks"] == []
    assert leaking["peak_bytes"] - steady["peak_bytes"] == pytest.approx(400 * image_bytes, rel=0.1)
    leak, = [leak for leak in leaking["leaks"] if "256x256 RGBA8" in leak["description"]]
    assert leak["bytes_per_frame"] == pytest.approx(image_bytes, rel=0.1)
