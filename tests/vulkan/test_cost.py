"""What the layer adds to a frame, as a layer below it counts, and what it says that it costs."""

import json

import pytest
from harness.needs import needs_a_free_core, retried
from harness.run import frames, gputop, record, report

from vulkan import support
from vulkan.support import CLIENT, GAMEFRAME, only_context

PASSES = 6


def calls_by_frame(witness):
    """What follows the last present is no frame."""
    return witness.read_text().split("p")[:-1]


def last_frame(witness):
    """Its timestamps and command buffers."""
    calls = calls_by_frame(witness)[-1]
    return calls.count("t"), calls.count("c")


# Without labels, the pass that clears the window is timed too.
@pytest.mark.parametrize("options, detail, stamps", [
    ("-g 1", "light", 2), ("-g 1 -b 2", "auto", PASSES + 2), ("-g 0 -b 2", "auto", PASSES + 2),
    ("-g 1", "auto", PASSES + 2), ("-g 1 -b 1", "auto", 2 * PASSES + 1)])
def test_a_timestamp_is_shared_until_there_is_work(anv, x11, witness, options, detail, stamps):
    record(GAMEFRAME, "-x", "-n", 8, "-p", PASSES, "-d", 0, *options.split(),
           flags=("--detail", detail))
    assert last_frame(witness) == (stamps, 1)


def test_changes_of_layout_at_either_end_are_inside_the_gpu_time(anv, x11, witness):
    def stamps(*options):
        record(CLIENT, "windows=1", "frames=8", "no_labels", *options,
               name=f"{len(options)}.gputop")
        return last_frame(witness)[0]

    assert stamps("dynamic") == stamps() + 2


def test_none_is_shared_beside_a_command_that_the_layer_does_not_know(anv, x11, witness,
                                                                      monkeypatch):
    monkeypatch.setenv("WITNESS_OFFERS", "vkCmdBuildAccelerationStructuresKHR")
    record(GAMEFRAME, "-x", "-n", 8, "-p", PASSES, "-d", 0, "-g", 1)
    stamps, command_buffers = last_frame(witness)
    # A head and a tail are recorded only for a batch's first use.
    assert stamps in (2 * PASSES, 2 * PASSES + 2) and command_buffers == 3


def test_fine_detail_is_left_out_of_most_short_frames(anv, x11, witness):
    record(GAMEFRAME, "-x", "-n", 600, "-p", 1, "-d", 80, "-g", 1, "-b", 2)
    stamps = sorted(calls.count("t") for calls in calls_by_frame(witness)[300:])
    assert stamps[len(stamps) // 2] == 3


@pytest.mark.parametrize("command", [
    (GAMEFRAME, "-x", "-n", 600, "-p", PASSES, "-d", 0, "-g", 1),
    (CLIENT, "windows=1", "frames=600", "reuse")], ids=["recorded anew", "reused"])
def test_the_layer_stops_making_objects_once_the_frames_are_alike(anv, x11, witness, command):
    """NVIDIA's driver can take half a millisecond to make one."""
    record(*command)
    made = [calls.count("n") for calls in calls_by_frame(witness)]
    assert len(made) == 600 and sum(made[:200]) > 0 and sum(made[200:]) == 0


@pytest.mark.parametrize("detail", ["light", "auto", "full"])
def test_frames_say_what_the_layer_cost(each_driver, detail):
    capture = record(CLIENT, "frames=60", "gap_ms=1", flags=("--detail", detail))
    assert 0 < only_context(report(capture))["probe_cost_pct"] < 100
    assert all(float(row["probe_ms"]) > 0 for row in frames(capture)[10:])


def test_the_cost_rises_with_the_timestamps(anv):
    """The frame has 2 timestamps with light detail, and about 2,000 with full."""
    light, full = (only_context(report(record(GAMEFRAME, "-n", 40, "-g", 2, flags=(
        "--detail", detail))))["probe_ms"]["p50"] for detail in ("light", "full"))
    assert full > 3 * light


@needs_a_free_core
def test_doctor_checks_the_cost_against_a_bare_run():
    with support.anv(real_time=1):
        _, vulkan = json.loads(gputop("doctor", "--verify", "--json", status=None).stdout)["apis"]
    checks = {check["name"]: check for check in vulkan["checks"]}
    assert checks["vertices"]["result"] == "passed"
    with retried():
        for name in ("gpu_time", "pass_share", "shader_share", "probe_cost"):
            assert checks[name]["result"] == "passed", checks[name]
