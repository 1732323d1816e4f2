"""A program prints all that it sees, and gputop changes none of it."""

import errno
import os
import re

import pytest
from harness import sim
from harness.run import run as run_command

from probe.support import SCENARIOS, profile

APIS = {"glx": ("--api", "glx"), "egl": (), "core": ("--core",), "gles": ("--api", "gles")}
EVERYTHING = ("--detail", "full", "--shader-source", "--debug-context")


def transcript(output):
    """The simulated GPU draws nothing, so its pixels are whatever the memory held."""
    return (re.sub(r"pixels:\w+", "", output) if sim_is_running() else output).splitlines()


def sim_is_running():
    return "libsim" in os.environ.get("LD_PRELOAD", "")


def assert_invisible(api, *flag_sets):
    """Returns the last run."""
    command = (SCENARIOS, *APIS[api], "hazards")
    bare = run_command(*command).stdout
    assert "\nerrors:500:0 " in bare and "message: " in bare
    for flags in flag_sets:
        run = profile(*command, flags=flags)
        assert transcript(run.output) == transcript(bare), flags
        assert len(run.contexts) == bare.count("== ")
        assert all(context["frames"] >= 12 and context["gpu_ms"] for context in run.contexts)
    return run


def assert_still_counting(run, counter):
    """Each hazard ends with frames of nine vertices."""
    for context in run.contexts:
        assert 9 in run.column(counter, context), context["context"]


@pytest.mark.parametrize("api", APIS)
def test_on_llvmpipe(api, x11, shader_cache):
    run = assert_invisible(api, (), EVERYTHING, ("--counters", "pipeline", "--debug-context"))
    if api != "gles":
        assert_still_counting(run, "vertices_submitted")


def test_every_kind_of_shader_draws_the_same(shader_cache):
    bare = run_command(SCENARIOS, "unlabelled-shaders").stdout
    assert len(set(re.findall(r"pixels:\w+", bare))) == 3
    assert profile(SCENARIOS, "unlabelled-shaders", flags=EVERYTHING).output == bare


@pytest.mark.parametrize("api, name, counter", [
    ("egl", "pipeline", "vertices_submitted"),
    ("egl", "Render Metrics Basic", "VS Threads Dispatched"),
    ("gles", "Render Metrics Basic", "VS Threads Dispatched"),
    ("core", "Pipeline Statistics Registers", "N vertices submitted"),
    ("core", "AMD monitor: Compute Metrics Basic", "VS Threads Dispatched"),
])
def test_on_iris(api, name, counter):
    with sim.intel_gpu() as gpu:
        run = assert_invisible(api, ("--counters", name), ("--counters", name, "--debug-context"))
    assert gpu.chip.renderer in run.contexts[0]["renderer"]
    # Hardware counters are not offered without error checking, or beside the program's own.
    counted = [context for context in run.contexts if 9 in run.column(counter, context)]
    assert len(counted) >= len(run.contexts) - 2


def test_errors_of_our_own_stay_hidden():
    with sim.intel_gpu(oa_errno=errno.EBUSY):
        run = assert_invisible("egl", ("--counters", "auto"))
    assert "gave no values" in run.notices


@pytest.mark.parametrize("api", APIS)
def test_on_a_real_gpu(api, real_gpu):
    run = assert_invisible(api, ("--counters", "auto"), ("--counters", "auto", "--debug-context"))
    assert run.contexts[0]["gpu_ms_reliable"]
