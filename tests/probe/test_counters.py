"""The counter back ends, on Mesa's iris over the simulated kernel."""

import errno
import math
import os
import subprocess

import pytest
from harness import sim, user
from harness.client import CLIENT
from harness.needs import need_feature, need_root
from harness.paths import BUILD, GPUTOP
from harness.run import run as run_command
from harness.run import record, report, wait_for

from probe.support import assert_arrived, load, profile
from probe.viewer import COUNTER_SET, watched


def assert_sampled(values, expected):
    """A vendor's counters begin after a context's first frame."""
    assert values[0] is None
    assert_arrived(values[1:], expected[1:])


def with_counters(name, *arguments):
    return profile(CLIENT, "--frames", 30, "--draws", 2, *arguments, flags=("--counters", name))


@pytest.mark.parametrize("api, name", [("egl", "render metrics basic"), ("gles", "auto"),
                                       ("glx", "DER METRICS BASIC")])
def test_intel_hardware_counters(api, name):
    with sim.intel_gpu(x11=api == "glx") as gpu:
        run = with_counters(name, "--api", api, "--grow")
    assert gpu.chip.renderer in run.context["renderer"]
    assert_sampled(run.column("GPU Busy"), [sim.GPU_BUSY_PCT] * 30)
    assert_sampled(run.column("GPU Time Elapsed"), [2e6 * sim.DRAW_MS] * 30)
    assert_sampled(run.column("VS Threads Dispatched"), [6 * frame for frame in range(1, 31)])
    assert_arrived(run.column("gpu_ms"), [2 * sim.DRAW_MS] * 30)
    assert {"GPU Busy": "%", "GPU Time Elapsed": "ns", "AVG GPU Core Frequency": "Hz",
            "SLM Bytes Read": "B", "GPU Core Clocks": ""}.items() <= (
        run.context["counter_units"].items())


def test_pipeline_statistics_on_gles_come_from_the_intel_extension():
    with sim.intel_gpu():
        run = with_counters("pipeline", "--api", "gles")
    assert_sampled(run.column("N vertices submitted"), [6] * 30)


def test_amd_performance_monitor():
    with sim.intel_gpu():
        run = with_counters("AMD monitor: compute metrics basic", "--grow")
    assert_sampled(run.column("GPU Busy"), [sim.GPU_BUSY_PCT] * 30)
    assert_sampled(run.column("VS Threads Dispatched"), [6 * frame for frame in range(1, 31)])


def test_every_set_can_be_switched_to_while_running():
    with sim.intel_gpu(), watched(CLIENT, "--frames", 0, "--sleep-ms", 4) as (client, channel):
        assert not [name for _, name in channel.texts(COUNTER_SET) if "AMD" in name]
        assert channel.counter_names(0) == []
        channel.choose_set(0)
        wait_for(channel.samples, "the first set")
        sets = channel.texts(COUNTER_SET)
        assert len(sets) > 30 and "AMD" in sets[-1][1]
        for number, name in [*sets, sets[0]]:
            start = channel.frames()[-1].frame if channel.frames() else 0
            channel.choose_set(number)
            sample = wait_for(lambda: next((sample for sample in channel.samples()
                                            if sample.set == number and sample.frame > start),
                                           None), name)
            values = dict(zip(channel.counter_names(number), sample.values, strict=True))
            assert values.get("GPU Busy", sim.GPU_BUSY_PCT) == sim.GPU_BUSY_PCT, name
            assert values.get("vertices_submitted", 3) == 3
            # Its equation is negative with the simulation's rates, which suit the basic sets.
            if "EuActivity7" in name:
                assert math.isnan(values.pop("EU AVG IPC Rate"))
            assert all(0 <= value < 1e10 for value in values.values()), (name, values)

        channel.choose_set(-1)
        channel.await_frames(10)
        count = len(channel.samples())
        channel.await_frames(10)
        assert len(channel.samples()) == count and client.poll() is None


@pytest.mark.parametrize("name, explanation", [("no such set", "No counter set matches"),
                                               ("metrics", "matches several counter sets")])
def test_a_name_that_picks_no_set(name, explanation):
    with sim.intel_gpu():
        run = with_counters(name)
    assert run.context["frames"] == 30 and run.context["counters"] == {}
    assert explanation in run.notices


def test_a_context_with_no_counters():
    run = with_counters("auto", "--api", "gles")
    assert run.context["frames"] == 30 and "no per-frame counters" in run.notices


@pytest.mark.parametrize("fault", [{"oa_errno": errno.EBUSY}, {"gpu_writes_nothing": 1}])
def test_failed_samples_are_unknown(fault):
    with sim.intel_gpu(**fault):
        run = with_counters("render metrics basic")
    assert run.column("GPU Busy") == [None] * 30
    if "oa_errno" in fault:
        assert "gave no values" in run.notices
    else:
        assert run.context["gpu_ms"] is None


def test_hidden_sets_name_the_sysctl():
    need_root()
    with sim.intel_gpu(paranoid=1), user.home() as home:
        run_command(*home.as_user(), home.installed(GPUTOP), "record", "-o", "run.gputop",
                    "--counters", "auto", "--", home.bring(CLIENT), "--frames", 30)
        run = load(home.folder / "run.gputop")
    assert "sudo sysctl dev.i915.perf_stream_paranoid=0" in run.notices
    assert_arrived(run.column("vertices_submitted"), [3] * 30)


def in_two_contexts(first_frames):
    need_feature("HAVE_DEMO")
    capture = record(BUILD / "tests/intel/contexts", first_frames,
                     flags=["--counters", "render metrics basic"])
    return report(capture)["contexts"][-1]


@pytest.mark.parametrize("first_frames", [0, 5])
def test_a_context_that_does_not_draw_leaves_the_counters_to_one_that_does(first_frames):
    with sim.intel_gpu():
        context = in_two_contexts(first_frames)
    assert (context["frames"], context["counters"]["GPU Busy"]["mean"]) == (30, sim.GPU_BUSY_PCT)


@pytest.mark.parametrize("as_mesa_25", [0, 1])
def test_a_busy_unit_costs_the_program_no_descriptor_and_counters_recover(as_mesa_25):
    """Mesa 25 takes descriptor 0 for the stream that it failed to open."""
    with sim.intel_gpu(oa_errno=errno.EBUSY, oa_failure_is_0=as_mesa_25) as gpu, \
            watched(CLIENT, "--frames", 0, "--sleep-ms", 4,
                    stdin=subprocess.DEVNULL) as (client, channel):
        number = next(number for number, name in channel.texts(COUNTER_SET)
                      if "Render Metrics Basic" in name)
        channel.choose_set(number)
        channel.await_frames(10)
        assert not channel.samples()
        gpu.set(oa_errno=0)
        wait_for(channel.samples, "counters")
        channel.choose_set(-1)
        channel.await_frames(10)
        assert os.readlink(f"/proc/{client.pid}/fd/0") == "/dev/null"
