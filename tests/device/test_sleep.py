"""A sleeping GPU is not woken, and an idle one is let sleep."""

import re
from pathlib import Path

from harness.devices import processes, readings, stream, with_mount
from harness.needs import need_program
from harness.paths import GPUTOP
from harness.run import run
from harness.sysroot import write

ASLEEP = {"power/runtime_status": "suspended"}
AWAKE = {"power/runtime_status": "active"}
CAN_SLEEP = {"power/control": "auto", "power/runtime_suspended_time": 5000,
             "power/autosuspend_delay_ms": 100, "gpu_busy_percent": 0}
OTHERS_POWER = ["nvmlDeviceGetPowerUsage", "a2"]


def test_nothing_that_wakes_it_is_opened(root):
    need_program("strace")
    arc, radeon = root.add_arc(), root.add_radeon()
    write(arc.device, ASLEEP)
    for pid, gpu in ((100, arc), (200, radeon)):
        root.add_process(pid, "client")
        root.hold(pid, 5, gpu.node, gpu.fdinfo(1, {"resident-vram": 4096}))
    text = run("strace", "-f", "-o", "trace", "-e", "trace=openat,open", GPUTOP,
               "--sysroot", root.path, "--one-shot", "--interval", 10).stdout
    trace = Path("trace").read_text()
    of_arc = set(re.findall(r'drm/(?:card0|renderD128)/device/([^"]*)"', trace))
    assert of_arc == {"uevent", "power/runtime_status"}
    assert "proc/100/fdinfo" not in trace and "proc/200/fdinfo" in trace
    assert "(xe 0000:03:00.0), asleep" in text
    assert "reading it would wake it" in " ".join(text.split())


def test_readings_stop_and_return(root):
    gpu = root.add_arc()
    root.add_process(100, "client")
    root.hold(100, 5, gpu.node, gpu.fdinfo(1, {"resident-vram0": 4096}))
    with stream("--sysroot", root.path) as lines:
        assert lines.next()[0]["frequency_mhz"] == 2100
        write(gpu.device, ASLEEP)
        [found] = lines.until(lambda found: found[0]["state"] == "asleep")
        assert set(readings(found).values()) == {None}
        lines.until(lambda found: list(processes(found[0])) == [100])
        write(gpu.device, AWAKE)
        lines.until(lambda found: found[0]["state"] == "active" and found[0]["frequency_mhz"])


def test_only_an_idle_gpu_that_could_sleep_gets_a_rest(root):
    _, busy, lit, never_slept = (root.add_radeon(f"0000:0{i}:00.0") for i in range(4))
    for gpu in root.gpus:
        write(gpu.device, CAN_SLEEP)
    write(busy.device, {"gpu_busy_percent": 5})
    write(lit.card, {"card2-DP-1/enabled": "enabled"})
    write(never_slept.device, {"power/runtime_suspended_time": 0})

    def rests(gpu):
        return "so that it can sleep" in (readings(gpu, "problem")["power"] or "")

    with stream("--sysroot", root.path) as lines:
        found = lines.until(lambda found: any(map(rests, found)))
        assert [rests(gpu) for gpu in found] == [True, False, False, False]
        # It did not sleep, so something else keeps it up.
        lines.until(lambda found: found[0]["power_w"] == 120.5)


def test_a_vendor_library_waits_for_the_gpu_and_then_skips_it(root, nvml):
    gpu = root.add_gpu("nvidia", "0000:41:00.0", "10DE:2330", ASLEEP)
    with stream(prefix=with_mount(root.path / "sys", "/sys")) as lines:
        assert lines.next()[0]["state"] == "asleep"
        assert nvml.calls() == []
        write(gpu.device, AWAKE)
        lines.until(lambda found: found[0]["busy_pct"] == 62)
        write(gpu.device, ASLEEP)
        lines.until(lambda found: found[0]["state"] == "asleep")
        # A sample from before the sleep can still be under way, but not the one after it.
        samples = nvml.calls().count(OTHERS_POWER)
        lines.until(lambda found: found[1]["power_w"]
                    and nvml.calls().count(OTHERS_POWER) >= samples + 2)
        before = len(nvml.calls())
        lines.until(lambda _: len(nvml.calls()) > before + 50)
    assert "41" not in {bus for _, bus in nvml.calls()[before:]}
