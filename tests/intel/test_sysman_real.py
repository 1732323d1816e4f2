"""Level Zero Sysman through Intel's own loader and driver, on the simulated kernel."""

import errno
import re

import pytest
from harness import sim
from harness.client import CLIENT
from harness.needs import need_feature, need_if_possible, need_program, needs_a_free_core
from harness.paths import GPUTOP
from harness.run import gputop, record, report
from harness.terminal import Terminal
from intel.support import LIBRARIES, NEWER, OWN, one_shot, readings, sysman_values, watch

DRIVER = "libze_intel_gpu.so.1"


@pytest.fixture(autouse=True)
def level_zero():
    sim.need_level_zero()


def assert_known_readings(device, temperature=sim.TEMPERATURE_C):
    values = sysman_values(device)
    for name in ("busy", "busy.render", "busy.copy", "busy.video"):
        assert values[name] == pytest.approx(sim.ENGINE_BUSY_PCT, abs=0.1)
    assert values.get("temperature") == device["temperature_c"] == temperature
    assert values["frequency"] == device["frequency_mhz"] == sim.FREQUENCY_MHZ
    assert values["frequency.requested"] == 1100


def assert_known_power(program, chip):
    """The driver reads the counter and the clock separately, so a busy machine can skew one."""
    with watch(program=program) as samples:
        samples.until_device(chip.bdf, lambda device: sysman_values(device).get("power")
                             == pytest.approx(sim.POWER_W, rel=0.01))


def test_an_integrated_gpu():
    with sim.intel_gpu() as gpu:
        (device,) = one_shot().values()
        assert_known_power(GPUTOP, gpu.chip)
    assert (device["bdf"], device["pci_id"]) == (gpu.chip.bdf, gpu.chip.pci_id)
    assert_known_readings(device)
    assert device["info"]["integrated"] == "yes"
    assert "memory_used" not in sysman_values(device)
    assert "throttle.thermal" not in readings(device), "this kernel does not say"
    assert re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", device["info"]["uuid"])


def test_a_card_has_memory():
    with sim.intel_gpu("a770") as gpu:
        device = one_shot()[gpu.chip.bdf]
    assert_known_readings(device)
    values = sysman_values(device)
    assert (values["memory_total"], values["memory_used"]) == (8 << 30, 2 << 30)


def test_memory_that_the_kernel_hides_is_unknown():
    with sim.intel_gpu("a770", lacks_perfmon=1) as gpu:
        device = one_shot()[gpu.chip.bdf]
    assert (device["memory_total_bytes"], device["memory_used_bytes"]) == (8 << 30, None)
    assert "CAP_PERFMON" in readings(device)["memory_used"]["problem"]


@pytest.mark.parametrize("chip", ["tigerlake", "b580"])
@pytest.mark.parametrize("system", NEWER)
def test_a_newer_driver_starts_with_zesinit(system, chip):
    system.need_library(DRIVER)
    with sim.intel_gpu(chip) as gpu:
        device = one_shot(program=system.gputop())[gpu.chip.bdf]
        assert_known_power(system.gputop(), gpu.chip)
    assert device["info"]["sysman_start"] == "zesInit"
    # Newer drivers look for temperatures only behind a card's PCI switch.
    assert_known_readings(device, sim.TEMPERATURE_C if gpu.chip.discrete else None)
    values = sysman_values(device)
    if gpu.chip.discrete:
        assert (values["memory_total"], values["memory_used"]) == (8 << 30, 2 << 30)
        assert values["fan.fan1"] == 1200
    else:
        assert "memory_used" not in values, "that is the machine's RAM"


@pytest.mark.parametrize("system", NEWER)
def test_a_newer_loader_falls_back_for_an_old_driver(system, monkeypatch):
    loader = (system.root / LIBRARIES / "libze_loader.so.1").resolve()
    need_if_possible(int(loader.suffixes[2][1:]) >= 32, "a loader that accepts old drivers")
    monkeypatch.setenv("ZE_ENABLE_ALT_DRIVERS", f"/usr/lib/x86_64-linux-gnu/{DRIVER}")
    with sim.intel_gpu() as gpu:
        device = one_shot(program=system.gputop())[gpu.chip.bdf]
    assert_known_readings(device)


def test_the_validation_layer_finds_no_fault(monkeypatch):
    monkeypatch.setenv("ZE_ENABLE_VALIDATION_LAYER", "1")
    monkeypatch.setenv("ZE_ENABLE_PARAMETER_VALIDATION", "1")
    with sim.intel_gpu() as gpu:
        assert_known_readings(one_shot()[gpu.chip.bdf])


def test_engines_without_permission_cost_nothing_else():
    with sim.intel_gpu(pmu_errno=errno.EACCES) as gpu:
        values = sysman_values(one_shot()[gpu.chip.bdf])
    assert "busy.render" not in values
    assert values["temperature"] == sim.TEMPERATURE_C


@pytest.mark.parametrize("system", [OWN, *NEWER])
def test_a_card_that_is_lost(system):
    system.need_library(DRIVER)
    with sim.intel_gpu("a770") as gpu, watch(program=system.gputop()) as samples:
        samples.until_device(gpu.chip.bdf, lambda device: "memory_used" in sysman_values(device))
        gpu.set(device_lost=1)
        samples.until_device(gpu.chip.bdf, lambda device: device["state"] == "lost"
                             and device["memory_used_bytes"] is None)


def test_without_a_driver_the_rest_works_and_says_why(monkeypatch):
    monkeypatch.setenv("ZE_ENABLE_ALT_DRIVERS", "/nonexistent/libze_none.so")
    with sim.intel_gpu() as gpu:
        device = one_shot()[gpu.chip.bdf]
    assert device["frequency_mhz"] == sim.FREQUENCY_MHZ
    assert device["temperature_c"] is None
    assert "No Level Zero driver found a GPU" in readings(device)["temperature"]["problem"]


@needs_a_free_core
def test_one_report_holds_the_frames_and_their_gpu():
    with sim.intel_gpu() as gpu:
        capture = record(CLIENT, "--frames", 0, "--draws", 2, "--sleep-ms", 5, flags=[
            "--counters", "render metrics basic", "--interval", 100, "--duration", 3])
    result = report(capture)
    (context,), (device,) = result["contexts"], result["devices"]
    assert gpu.chip.renderer in context["renderer"]
    assert context["counters"]["GPU Busy"]["p50"] == sim.GPU_BUSY_PCT
    assert context["gpu_ms"]["p50"] == pytest.approx(2 * sim.DRAW_MS)
    assert (context["device"], device["bdf"]) == (device["number"], gpu.chip.bdf)
    assert_known_readings(device)
    assert re.search(r"55 ?°?C", gputop("report", capture).stdout)


def test_glxgears_runs_live():
    need_program("glxgears")
    need_feature("HAVE_TUI")
    with sim.intel_gpu(x11=True, real_time=1) as gpu, \
            Terminal(GPUTOP, "glxgears", columns=120, rows=40) as terminal:
        terminal.expect(gpu.chip.renderer)
        terminal.expect(r"[\dk] fps")
        terminal.expect(r"\b40(\.0)? ?%")
        terminal.expect(r"\b55(\.0)? ?°?C")
        terminal.press("q")
        assert terminal.wait() == 0
