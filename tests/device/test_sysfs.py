"""Sensors and clocks from sysfs, on made-up trees and on snapshots of real cards."""

import os
import shutil
from pathlib import Path

import pytest
from harness import sim
from harness.devices import one_shot, readings, stream
from harness.needs import need_feature, need_if_possible, need_program
from harness.paths import GPUTOP
from harness.run import run
from harness.sysroot import write


def test_amdgpu(root):
    root.add_radeon()
    [gpu] = one_shot("--sysroot", root.path)
    expected = {"pci_id": "1002:73BF", "bdf": "0000:0c:00.0", "driver": "amdgpu", "state": "active",
                "busy_pct": 37, "frequency_mhz": 1800, "temperature_c": 61, "power_w": 120.5,
                "memory_total_bytes": 16 << 30, "memory_used_bytes": 2 << 30}
    assert {key: gpu[key] for key in expected} == expected
    values, limits = readings(gpu), readings(gpu, "maximum")
    assert [values[name] for name in ("temperature.junction", "frequency.mclk", "fan.fan1",
                                      "other.vddgfx")] == [74, 1000, 1450, 0.925]
    assert [limits[name] for name in ("frequency", "power", "temperature")] == [2400, 250, 100]


def test_xe_has_the_actual_clock_and_its_throttle_reasons(root):
    root.add_arc()
    [gpu] = one_shot("--sysroot", root.path)
    assert (gpu["frequency_mhz"], gpu["temperature_c"]) == (2100, 48)
    values = readings(gpu)
    assert (values["frequency.requested"], values["frequency.gt1"]) == (2850, 1200)
    assert (values["throttle.pl1"], values["throttle.thermal"]) == (100, 0)
    assert values["temperature.vram"] == 52


def test_i915(root):
    gpu = root.add_gpu("i915", "0000:00:02.0", "8086:9A49")
    write(gpu.card, {"gt_act_freq_mhz": 950, "gt_cur_freq_mhz": 1100, "gt_RP0_freq_mhz": 1300,
                     "gt/gt0/throttle_reason_status": 1, "gt/gt0/throttle_reason_prochot": 1})
    [found] = one_shot("--sysroot", root.path)
    assert (found["frequency_mhz"], readings(found, "maximum")["frequency"]) == (950, 1300)
    assert [name for name in readings(found) if "throttle" in name] == ["throttle.prochot"]


def test_a_board_with_devfreq(root):
    root.add_gpu("panfrost", "fde60000.gpu", files={
        "devfreq/fde60000.gpu/cur_freq": 600_000_000, "devfreq/fde60000.gpu/max_freq": 800_000_000})
    [gpu] = one_shot("--sysroot", root.path)
    assert (gpu["driver"], gpu["bdf"], gpu["pci_id"]) == ("panfrost", None, None)
    assert gpu["frequency_mhz"] == 600


def test_each_missing_reading_is_null_and_says_why(root):
    gpu = root.add_arc()
    write(gpu.device, {"hwmon/hwmon4/temp2_input": "not a number"})
    [found] = one_shot("--sysroot", root.path)
    for key in ("busy_pct", "temperature_c", "power_w", "memory_total_bytes", "memory_used_bytes"):
        assert found[key] is None
    assert all(bool(each["problem"]) == (each["value"] is None) for each in found["readings"])
    assert "temp2_input" in readings(found, "problem")["temperature"]
    assert found["frequency_mhz"] == 2100


def test_power_is_the_domain_that_advances_and_never_a_sum(root):
    sensors = root.add_arc().device / "hwmon/hwmon4"
    write(sensors, {"energy1_label": "card", "energy1_input": 0,
                    "energy2_label": "pkg", "energy2_input": 5_000_000})
    with stream("--sysroot", root.path) as lines:
        assert "does not advance" in readings(lines.next()[0], "problem")["power"]
        [gpu] = lines.until(lambda found: found[0]["power_w"],
                            lambda n: write(sensors, {"energy2_input": 5_000_000 + 400_000 * n}))
        assert (readings(gpu)["power.card"], readings(gpu)["power.pkg"]) == (None, gpu["power_w"])


def test_a_gpu_that_goes_costs_only_its_own_readings_and_can_return(root):
    root.add_arc()
    root.add_radeon()
    nodes = root.path / "sys/class/drm"
    with stream("--sysroot", root.path) as lines:
        lines.next()
        for node in ("card0", "renderD128"):
            (nodes / node).rename(nodes / f"gone-{node}")
        arc, radeon = lines.until(lambda found: found[0]["state"] == "lost" and found[1]["power_w"])
        assert (arc["frequency_mhz"], radeon["frequency_mhz"]) == (None, 1800)
        assert "no longer lists" in readings(arc, "problem")["frequency"]
        for node in ("card0", "renderD128"):
            (nodes / f"gone-{node}").rename(nodes / node)
        lines.until(lambda found: found[0]["frequency_mhz"] == 2100)
        root.add_radeon("0000:01:00.0")
        lines.until(lambda found: len(found) == 3 and found[2]["busy_pct"] == 37)


def test_a_sysroot_opens_no_device_and_no_vendor_library(root, nvml):
    need_program("strace")
    root.add_arc()
    run("strace", "-f", "-o", "trace", "-e", "trace=openat,open", GPUTOP, "--sysroot", root.path,
        "--one-shot", "--interval", 10)
    trace = Path("trace").read_text()
    assert "act_freq" in trace
    assert "/dev/dri" not in trace and "libze" not in trace and not nvml.calls()


@pytest.mark.parametrize("chip", ["a770", "b580"])
def test_memory_size_through_the_device_node(chip, monkeypatch):
    need_feature("HAVE_LIBDRM")
    with sim.intel_gpu(chip):
        [by_sysman] = one_shot()
        monkeypatch.setenv("ZE_ENABLE_ALT_DRIVERS", "/nonexistent.so")
        [gpu] = one_shot()
    assert readings(gpu, "source")["memory_total"] == "sysfs"
    assert gpu["memory_total_bytes"] == by_sysman["memory_total_bytes"] >= 1 << 30


@pytest.mark.parametrize("card, expected, others", [
    ("rx6900xt", {"pci_id": "1002:73BF", "busy_pct": 3, "frequency_mhz": 500, "temperature_c": 56,
                  "power_w": 36, "memory_total_bytes": 17163091968, "memory_used_bytes": 668274688},
     {"temperature.junction": 59, "temperature.mem": 54, "fan.fan1": 0}),
    ("b580-6.16", {"pci_id": "8086:E20B", "driver": "xe", "frequency_mhz": 400, "temperature_c": 46,
                   "power_w": None}, {"temperature.vram": 48, "fan.fan2": 418, "throttle.pl1": 0}),
    ("a380-i915", {"pci_id": "8086:56A5", "bdf": "0000:0b:00.0", "frequency_mhz": 600,
                   "temperature_c": 55, "busy_pct": None}, {"other.in0": 0.603}),
])
def test_snapshots_of_real_cards(root, card, expected, others):
    snapshot = Path(os.environ.get("GPUTOP_TEST_DATA", "/nonexistent")) / "sysfs" / card
    need_if_possible(snapshot.is_dir(), "sysfs snapshots in $GPUTOP_TEST_DATA")
    shutil.copytree(snapshot, root.path / "sys/class/drm", dirs_exist_ok=True)
    [gpu] = one_shot("--sysroot", root.path)
    assert {key: gpu[key] for key in expected} == expected
    assert {key: readings(gpu)[key] for key in others} == others


@pytest.mark.parametrize("file, text, name", [
    ("gpu_busy_percent", 250, "busy"), ("mem_info_vram_used", -5, "memory_used"),
    ("hwmon/hwmon2/fan1_input", 2 ** 64 - 1, "fan.fan1"),
    ("hwmon/hwmon2/temp2_input", "12abc", "temperature.edge")])
def test_an_impossible_value_is_unknown(root, file, text, name):
    write(root.add_radeon().device, {file: text, "hwmon/hwmon2/temp1_input": -5000})
    [gpu] = one_shot("--sysroot", root.path)
    assert readings(gpu)[name] is None and file in readings(gpu, "problem")[name]
    assert (gpu["power_w"], readings(gpu)["temperature.junction"]) == (120.5, -5)


def test_info_does_not_take_a_total_load_for_one_engine(root):
    root.add_radeon()
    lines = run(GPUTOP, "--sysroot", root.path, "--info").stdout.splitlines()
    assert "Engines not named by the driver" in [" ".join(line.split()) for line in lines]
