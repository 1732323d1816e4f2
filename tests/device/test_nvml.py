"""The NVML back end, on a stand-in library; and through it, what a failing back end costs."""

import csv
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness.devices import (children, engines, one_shot, processes, readings, stream,
                             with_mount)
from harness.needs import needs_a_free_core
from harness.paths import GPUTOP
from harness.run import background, gputop, record, report, wait_for

MIB = 1 << 20
FIRST = ("--device", "41:00.0")


def nvidia(devices):
    return [each for each in devices if each["name"] == "NVIDIA Stand-in"]


def test_readings(nvml):
    first, second = nvidia(one_shot())
    expected = {"pci_id": "10DE:2330", "bdf": "0000:41:00.0", "driver": "nvidia", "busy_pct": 62,
                "frequency_mhz": 1755, "temperature_c": 67, "power_w": 312.5, "counters": {},
                "memory_total_bytes": 8192 * MIB, "memory_used_bytes": 3000 * MIB}
    assert {key: first[key] for key in expected} == expected
    assert (readings(first)["fan.fan1"], readings(first)["frequency.memory"]) == (44, 2619)
    assert [name for name, value in readings(first).items()
            if name.startswith("throttle") and value] == ["throttle.power_cap"]
    assert engines(second) == {"graphics": 0, "encode": None, "decode": 80}
    assert (second["bdf"], second["busy_pct"]) == ("0000:a2:00.0", 80)
    assert "too old" in readings(second, "problem")["busy.encode"]


def test_processes(nvml):
    [gpu] = one_shot(*FIRST)
    assert {pid: (each["busy_pct"], each["memory_bytes"], each["engines"])
            for pid, each in processes(gpu).items()} == {
        1: (60, 2000 * MIB, "graphics,compute,decode"), 4000000: (0, None, "compute")}
    nvml.fail("DeviceGetProcessUtilization", 3)
    assert [each["busy_pct"] for each in one_shot(*FIRST)[0]["processes"]] == [None, None]


@pytest.mark.parametrize("function, key", [
    ("DeviceGetTemperature", "temperature_c"), ("DeviceGetPowerUsage", "power_w"),
    ("DeviceGetClockInfo", "frequency_mhz")])
def test_a_failing_call_costs_one_reading(nvml, function, key):
    nvml.fail(function, 4)
    [gpu] = one_shot(*FIRST)
    assert [name for name, value in gpu.items() if value is None] == [key, "counter_set"]
    assert "sudo" in readings(gpu, "problem")[key.split("_")[0]]


def test_an_older_driver_has_memory_too(nvml):
    nvml.fail("DeviceGetMemoryInfo_v2", 13)
    assert one_shot(*FIRST)[0]["memory_used_bytes"] == 3300 * MIB


def test_a_lost_gpu(nvml):
    nvml.fail("DeviceGetUtilizationRates", 15)
    [gpu] = one_shot(*FIRST)
    assert (gpu["state"], gpu["busy_pct"], gpu["power_w"]) == ("lost", None, None)


def test_a_uuid_picks_a_device_and_the_others_are_left_out(nvml):
    for uuid in ("GPU-01234567-89ab-cdef-0123-4567890000a2", "0123456789ABCDEF01234567890000A2"):
        assert [each["bdf"] for each in one_shot("--device", uuid)] == ["0000:a2:00.0"]


def test_gpm(nvml):
    assert "GPM" in gputop("-m", "list", *FIRST).stdout.split()
    assert "SmOccupancy" in gputop("-c", "list", *FIRST).stdout.split()
    first, second = nvidia(one_shot("-m", "gpm", "--interval", 150))
    assert (first["counter_set"], second["counters"]) == ("GPM", {})
    assert [first["counters"][name] for name in ("SmActive", "TensorActive", "Fp64Active")] == [
        2.5, 5.5, None]


def test_a_set_that_is_slow_to_start_still_gets_its_whole_interval(nvml):
    nvml.fail("GpmSampleAlloc", "slow")
    [gpu] = one_shot("-m", "GPM", "--interval", 150, *FIRST)
    assert gpu["counters"]["SmActive"] == 2.5


def test_counters_are_csv_in_a_pipe(nvml):
    with background(GPUTOP, "-c", "fp64active,DramBandwidth,SmActive", "--interval", 150, *FIRST,
                    stdout=subprocess.PIPE) as process:
        rows = csv.reader(process.stdout)
        assert next(rows) == ["time_s", "device", "Fp64Active", "DramBandwidth", "SmActive"]
        first, second = next(rows), next(rows)
        process.stdout.close()
        assert process.wait(60) in (-signal.SIGPIPE, 2)
    assert first[1:] == second[1:] == ["0000:41:00.0", "", "10.5", "2.5"]
    assert float(first[0]) < float(second[0])


def test_unknown_sets_and_counters_are_refused_before_the_program_starts(nvml):
    for flags, words in ((("-m", "Nope"), "-m list"), (("-m", "GPM", "-c", "Nope"), "-c list")):
        message = gputop(*flags, "touch", "started", status=2).stderr
        assert "'Nope'" in message and words in message
    assert not Path("started").exists()


def test_a_set_that_cannot_run_is_an_error(nvml):
    nvml.fail("GpmSampleGet", 4)
    assert "cannot collect GPM" in gputop("-m", "GPM", "--one-shot", "--interval", 10,
                                          status=2).stderr


@needs_a_free_core
def test_a_capture_keeps_counters(nvml):
    [gpu] = report(record("sleep", "0.3", flags=("-m", "GPM", "-c", "SmActive", *FIRST)))["devices"]
    assert (gpu["counter_set"], gpu["counters"]) == ("GPM", {"SmActive": 2.5})


@pytest.mark.parametrize("function, how, words", [
    ("Init_v2", 18, "Reboot"), ("Init_v2", "crash", "crashed"),
    ("DeviceGetPowerUsage", "crash", "crashed")])
def test_a_broken_library_costs_only_its_own_readings(root, nvml, function, how, words):
    root.add_radeon()
    root.add_gpu("nvidia", "0000:41:00.0", "10DE:2330")
    nvml.fail(function, how)
    with stream(prefix=with_mount(root.path / "sys", "/sys")) as lines:
        radeon, other = lines.next()
    assert (radeon["power_w"], other["power_w"]) == (120.5, None)
    assert words in readings(other, "problem")["power"]
    assert words in str(lines.line["notices"])


def test_a_hung_library_costs_only_its_own_readings_until_it_recovers(root, nvml):
    root.add_radeon()
    with stream(prefix=with_mount(root.path / "sys", "/sys")) as lines:
        assert lines.next()[1]["power_w"] == 312.5
        nvml.fail("DeviceGetPowerUsage", "hang")
        found = lines.until(lambda found: found[0]["power_w"] and "stopped answering" in str(found))
        assert [each["power_w"] for each in found] == [120.5, None, None]
        nvml.heal()
        lines.until(lambda found: found[1]["power_w"] == 312.5)


def test_a_slow_library_still_gives_readings(nvml):
    with stream(*FIRST) as lines:
        lines.next()
        nvml.fail("DeviceGetPowerUsage", "slow")
        before = len(nvml.calls())
        lines.until(lambda found: len(nvml.calls()) > before + 25 and found[0]["power_w"] == 312.5)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_nothing_is_left_when_gputop_is_killed(nvml):
    with stream() as lines:
        lines.next()
        nvml.fail("DeviceGetPowerUsage", "hang")
        [sampler] = children(lines.process.pid)
        family = [sampler, *children(sampler)]
        lines.process.kill()
    assert len(family) >= 3
    wait_for(lambda: not any(map(is_running, family)), "the sampler to end")


def test_the_end_of_the_sampler_is_an_error(nvml):
    with stream(stderr=subprocess.PIPE) as lines:
        lines.next()
        os.kill(children(lines.process.pid)[0], signal.SIGKILL)
        assert "gputop-sampler: It has ended" in lines.process.communicate(timeout=60)[1]
        assert lines.process.returncode == 2
