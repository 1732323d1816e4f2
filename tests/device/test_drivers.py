"""What single kernel drivers do in their own way. The files follow the kernel's source."""

import os
import pwd
import struct
import subprocess
import sys
import time

import pytest
from harness import sim
from harness.client import CLIENT
from harness.devices import one_shot, processes, readings, stream
from harness.needs import needs_a_free_core, retried
from harness.paths import GPUTOP
from harness.run import background, gputop, record, report
from harness.sysroot import write
from probe.support import SCENARIOS

GIB, MIB = 1 << 30, 1 << 20


def only(root):
    [gpu] = one_shot("--sysroot", root.path)
    return gpu


@pytest.mark.parametrize("is_apu", [True, False])
def test_an_apus_memory_includes_gtt(root, is_apu):
    gpu = root.add_gpu("amdgpu", "0000:04:00.0", "1002:163F", {
        "mem_info_vram_total": GIB, "mem_info_vram_used": 500 * MIB,
        "mem_info_gtt_total": 8 * GIB, "mem_info_gtt_used": 4 * GIB,
        **({"hwmon/hwmon1/in1_label": "vddnb"} if is_apu else {})})
    root.add_process(500, "game")
    root.hold(500, 4, gpu.node, gpu.fdinfo(1, {
        "memory-vram": "5120 KiB", "memory-gtt": "3145728 KiB", "memory-cpu": "1024 KiB"}))
    found = only(root)
    assert processes(found)[500]["memory_bytes"] == 5 * MIB + 3 * GIB * is_apu
    assert found["memory_used_bytes"] == 500 * MIB + 4 * GIB * is_apu
    assert found["memory_total_bytes"] == GIB + 8 * GIB * is_apu
    assert readings(found).get("memory_used.vram") == (500 * MIB if is_apu else None)
    assert ("includes the CPU" in found["info"].get("note", "")) == is_apu


@pytest.mark.parametrize("driver", ["panfrost", "panthor", "v3d"])
def test_a_gpu_that_suspends_between_frames_keeps_its_load(root, driver):
    gpu = root.add_gpu(driver, "fb000000.gpu", files={"power/runtime_status": "suspended"})
    root.add_process(500, "game")

    def work(n):
        root.hold(500, 4, gpu.node, gpu.fdinfo(1, {"engine-fragment": f"{5_000_000 * n} ns"}))

    with stream("--sysroot", root.path) as lines:
        [found] = lines.until(lambda found: processes(found[0]).get(500, {}).get("busy_pct"), work)
    assert found["busy_pct"] == processes(found)[500]["busy_pct"]


def test_what_cannot_render_is_not_listed(root):
    for driver, key, pci_id in [("vc4-drm", "axi:gpu", ""), ("ast", "0000:02:00.0", "1A03:2000"),
                                ("rockchip-drm", "display-subsystem", ""),
                                ("simple-framebuffer", "simple-framebuffer.0", ""),
                                ("exynos-drm", "exynos-drm", "")]:
        display = root.add_gpu(driver, key, pci_id)
        if driver != "exynos-drm":
            (root.path / "sys/class/drm" / os.path.basename(display.node)).unlink()
    root.add_gpu("v3d", "fec00000.v3d")
    assert only(root)["driver"] == "v3d"


def test_adrenos_clock_is_under_the_gpus_own_device(root):
    root.add_gpu("msm_dpu", "ae01000.display-controller")
    write(root.path / "sys/bus/platform/drivers/adreno", {
        "bind": "", "3d00000.gpu/devfreq/3d00000.gpu/cur_freq": 550_000_000})
    assert only(root)["frequency_mhz"] == 550


def test_meteor_lakes_clock_is_not_the_media_units(root):
    write(root.add_gpu("i915", "0000:00:02.0", "8086:7D55").card, {
        "gt_act_freq_mhz": 1300, "gt_cur_freq_mhz": 1300, "gt/gt1/rps_act_freq_mhz": 1300,
        "gt/gt0/rps_act_freq_mhz": 800, "gt/gt0/rps_cur_freq_mhz": 850})
    values = readings(only(root))
    assert [values[f"frequency{name}"] for name in ("", ".requested", ".gt1")] == [800, 850, 1300]


def test_xes_power_limit_is_the_sustained_one(root):
    write(root.add_arc().device / "hwmon/hwmon4", {
        "energy1_input": 5, "power1_max": 190_000_000, "power1_cap": 380_000_000})
    assert readings(only(root), "maximum")["power"] == 190


def test_sensors_in_less_usual_files(root):
    root.add_gpu("radeon", "0000:01:00.0", "1002:6818", {
        "hwmon/hwmon1/freq1_input": 300_000_000, "hwmon/hwmon1/pwm1": 51,
        "hwmon/hwmon1/pwm1_max": 255})
    write(root.add_radeon().device, {"vcn_busy_percent": 23})
    old, new = one_shot("--sysroot", root.path)
    assert (old["frequency_mhz"], readings(old)["fan.pwm1"]) == (300, pytest.approx(20))
    assert (readings(new)["other.video_busy"], new["busy_pct"]) == (23, 37)


@pytest.mark.parametrize("file, number, name", [
    ("temp2_input", 511_000, "temperature.edge"), ("temp2_input", -273_000, "temperature.edge"),
    ("fan1_input", 65535, "fan.fan1"), ("power1_average", 65535_000_000, "power"),
    ("freq1_input", 65535_000_000, "frequency")])
def test_a_sensors_error_code_is_unknown(root, file, number, name):
    write(root.add_radeon().device / "hwmon/hwmon2", {file: number})
    found = only(root)
    assert readings(found)[name] is None and file in readings(found, "problem")[name]
    assert found["temperature_c"] == (74 if "temp" in file else 61)


def metrics(version, size, *fields):
    """A gpu_metrics file. Each field is an offset, a struct format and its values."""
    table = bytearray(struct.pack("<HBB", size, *version).ljust(size, b"\xff"))
    for offset, form, *values in fields:
        struct.pack_into("<" + form, table, offset, *values)
    return bytes(table)


def throttled(gpu):
    found = {name: value for name, value in readings(gpu).items() if name.startswith("throttle")}
    return [name.split(".")[1] for name, value in found.items() if value] if found else None


@pytest.mark.parametrize("table, expected", [
    (metrics((1, 3), 120, (6, "H", 60), (112, "Q", 1 | 1 << 16)), ["power", "current"]),
    (metrics((1, 3), 120, (6, "H", 60), (112, "Q", 1 << 36)), []),
    (metrics((1, 3), 120, (6, "H", 110), (112, "Q", 1 << 36)), ["thermal"]),
    (metrics((2, 1), 120, (108, "I", 1 << 5 | 1 << 12)), ["current", "thermal"]),
    (metrics((2, 4), 168, (120, "Q", 1 << 5 | 1 << 57)), ["power", "other"]),
    (metrics((2, 2), 128), None), (metrics((1, 9), 400), None), (metrics((1, 3), 8), None),
], ids=["navi", "cool-hot-spot", "hot-spot", "phoenix", "deck", "unset", "unknown", "short"])
def test_amds_throttle_reasons(root, table, expected):
    write(root.add_radeon().device, {"gpu_metrics": table})
    assert throttled(only(root)) == expected


def test_amds_throttle_counters(root):
    device = root.add_radeon().device

    def advance(n):
        write(device, {"gpu_metrics": metrics((3, 0), 264, (228, "7I", 9, n, *[9] * 5))})

    with stream("--sysroot", root.path) as lines:
        [gpu] = lines.until(lambda devices: throttled(devices[0]), advance)
        assert throttled(gpu) == ["power"]
        lines.until(lambda devices: throttled(devices[0]) == [])


def test_rapl_gives_the_cpus_power_and_the_integrated_gpus(root):
    root.add_gpu("i915", "0000:00:02.0", "8086:9A49")
    root.add_radeon()
    zones = root.path / "sys/class/powercap"
    write(zones, {"intel-rapl:0/name": "package-0", "intel-rapl:0/energy_uj": 9_900_000,
                  "intel-rapl:0/max_energy_range_uj": 10_000_000,
                  "intel-rapl:0/constraint_0_power_limit_uw": 28_000_000,
                  "intel-rapl:0:1/name": "uncore", "intel-rapl:0:1/energy_uj": 700})
    with stream("--sysroot", root.path) as lines:
        lines.until(lambda found: found[0]["power_w"] == 0)
        integrated, card = lines.until(
            lambda found: readings(found[0])["power.cpu"],
            lambda n: write(zones, {"intel-rapl:0/energy_uj": 9_900_000 - n}))
        # 10 J across the wrap, in a sample of 50 ms or, on a busy machine, less or more.
        assert 1 < readings(integrated)["power.cpu"] < 5000
        assert readings(card, "maximum")["power.cpu"] == 28 and card["power_w"] == 120.5
        lines.until(lambda found: found[0]["power_w"],
                    lambda n: write(zones, {"intel-rapl:0:1/energy_uj": 700 + 100_000 * n}))


def test_an_npu_is_listed_after_the_gpus_with_its_processes(root):
    npu = root.path / "sys/class/accel/accel0/device"
    write(npu, {"uevent": "DRIVER=intel_vpu\nPCI_ID=8086:FFFE\nPCI_SLOT_NAME=0000:00:0b.0",
                "power/runtime_status": "suspended", "npu_busy_time_us": 0,
                "npu_current_frequency_mhz": 1400, "npu_memory_utilization": 64 * MIB})
    root.add_radeon()
    root.add_process(500, "infer")
    root.hold(500, 4, "/dev/accel/accel0", "drm-driver:\tintel_vpu\ndrm-client-id:\t1\n"
              "drm-pdev:\t0000:00:0b.0\ndrm-resident-memory:\t60 MiB")
    [found] = one_shot("--sysroot", root.path, "--device", "/dev/accel/accel0")
    assert [found[key] for key in ("number", "name", "busy_pct", "frequency_mhz")] == [
        2, "Intel NPU FFFE", 0, 1400]
    assert found["memory_used_bytes"] == 64 * MIB
    assert processes(found)[500]["memory_bytes"] == 60 * MIB
    with stream("--sysroot", root.path) as lines:
        lines.next()
        lines.until(lambda devices: devices[1]["busy_pct"] == 100,
                    lambda n: write(npu, {"npu_busy_time_us": 3600_000_000 * n}))


def test_a_processs_user_and_host_memory_reach_a_capture(root):
    gpu = root.add_radeon()
    write(root.add_process(500, "game"), {
        "stat": "500 (a) 1 2) S" + " 0" * 10 + " 70 30" + " 0" * 8 + " 1000 0",
        "status": "Name:\tgame\nUid:\t1234\t1234\t1234\t1234"})
    root.hold(500, 4, gpu.node, gpu.fdinfo(1, {"memory-vram": "5120 KiB"}))
    gputop("record", "-o", "run.gputop", "--sysroot", root.path, "--interval", 50,
           "--duration", 0.3)
    process = processes(report("run.gputop")["devices"][0])[500]
    assert (process["user"], process["cpu_pct"]) == ("1234", 0)
    assert process["host_memory_bytes"] == 1000 * os.sysconf("SC_PAGESIZE")


def test_a_real_processs_user_and_cpu():
    spin = "node = open('/dev/dri/renderD128')\nwhile True: pass"
    with sim.intel_gpu(), background(sys.executable, "-c", spin) as spinner, \
            stream(interval_ms=200) as lines:
        [gpu] = lines.until(lambda found: processes(found[0]).get(spinner.pid, {}).get("cpu_pct"))
    process = processes(gpu)[spinner.pid]
    assert process["user"] == pwd.getpwuid(os.getuid()).pw_name
    assert process["cpu_pct"] < 150 and process["host_memory_bytes"] > MIB


@needs_a_free_core
def test_a_verdict_says_that_the_gpu_was_throttled(monkeypatch):
    monkeypatch.setenv("ZE_ENABLE_ALT_DRIVERS", "/nonexistent.so")
    with sim.intel_gpu(real_time=1) as gpu:
        write(gpu.device / "drm/card0/gt/gt0", {"throttle_reason_thermal": 1})
        capture = record(CLIENT, "--frames", 60, "--draws", 16, "--end", "finish",
                         flags=["--interval", 50])
    with retried():
        assert "Meanwhile the GPU was throttled (thermal)." in str(report(capture)["contexts"])


@pytest.mark.parametrize("strain", ["the GPU was throttled (thermal)",
                                    "the GPU's memory was full (8192 of 8192 MiB)"])
def test_a_hitch_says_what_strained_the_gpu_meanwhile(monkeypatch, strain):
    """The program stands still three times: before, while and after the strain sets in."""
    monkeypatch.setenv("ZE_ENABLE_ALT_DRIVERS", "/nonexistent.so")

    def set_strained(gpu, value):
        if "memory" in strain:
            gpu.set(memory_is_full=value)
        else:
            write(gpu.device / "drm/card0/gt/gt0", {"throttle_reason_thermal": value})

    with sim.intel_gpu("a770") as gpu:
        set_strained(gpu, 0)
        with background(GPUTOP, "record", "-o", "run.gputop", "--interval", 50, "--", SCENARIOS,
                        "on-request", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as recorder:
            recorder.stdout.readline()
            for strained in (0, 1, 1):
                recorder.stdout.readline()
                set_strained(gpu, strained)
                time.sleep(1)
                print(file=recorder.stdin, flush=True)
            recorder.communicate()
    hitches = report("run.gputop")["contexts"][0]["hitches"]
    at_ease, strained = (next(hitch for hitch in hitches
                              if hitch["frame"] <= frame < hitch["frame"] + hitch["frames"])
                         for frame in (101, 301))
    assert (at_ease["gpu_strain"], strained["gpu_strain"]) == (None, strain)
    assert f"meanwhile {strain}" in " ".join(gputop("report", "run.gputop").stdout.split())
