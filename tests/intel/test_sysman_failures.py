"""Level Zero Sysman with the test driver (ze_driver/), behind the real loader."""

import os
import sys
from pathlib import Path

import pytest
from harness import sim
from harness.needs import need_feature
from harness.paths import BUILD
from harness.run import gputop, wait_for
from intel.support import NEWER, System, by_address, one_shot, readings, sysman_values, watch

DRIVER = BUILD / "tests/intel/ze_driver.so"
CARD, TILES = "0000:03:00.0", "0000:4d:00.0"
GIB, MIB = 1 << 30, 1 << 20
DEVICE_LOST, NO_PERMISSION, UNSUPPORTED, UNKNOWN = 0x70000001, 0x70010000, 0x78000003, 0x7FFFFFFE

ENGINES = {"busy": 62, "busy.render": 62, "busy.copy": 0, "busy.video": 45,
           "other.decode1 busy": 80, "other.decode2 busy": 10}
CLOCKS = {"frequency": 1950, "frequency.requested": 2100, "frequency.media": 0,
          "other.graphics voltage": 0.95,
          **{f"throttle.{reason}": 100 * (reason == "thermal") for reason in (
              "pl1", "pl2", "pl4", "thermal", "psu_alert", "software_range", "hardware_range",
              "voltage", "thermal_other", "power_other")}}
POWER = {"power": 120, "power.card": 120, "power.pkg": 90}
SUPPLY = {"supply.psu1": 12.5, "supply.psu1 temperature": 41, "supply.psu1 over-voltage": 0,
          "supply.psu1 under-voltage": 100, "supply.psu1 fan failed": 0}
SENSORS = {"temperature": 66, "temperature.pkg": 66, "temperature.vram": 78,
           "temperature.hottest": 78}
FANS = {"fan.fan1": 1500, "fan.fan2 duty": 35}
TRAFFIC = {"other.GDDR6 read": 2e9, "other.GDDR6 write": 5e8}
MEMORY = {"memory_total": 12 * GIB, "memory_used": 3 * GIB, **TRAFFIC}
ALL = {**ENGINES, **CLOCKS, **POWER, **SUPPLY, **SENSORS, **FANS, **MEMORY}

# For each call: the readings that go when it fails, and what is left of them.
COSTS = {
    "zesDeviceGetProperties": ({}, {}),
    "zesDeviceProcessesGetState": ({}, {}),
    "zesDeviceEnumEngineGroups": (ENGINES, {}),
    "zesEngineGetProperties": (ENGINES, {}),
    "zesEngineGetActivity": (ENGINES, {}),
    "zesDeviceEnumFrequencyDomains": (CLOCKS, {}),
    "zesFrequencyGetProperties": (CLOCKS, {
        "frequency.clock1": 0, "frequency.clock2": 1950, "frequency.clock2 requested": 2100,
        "other.clock2 voltage": 0.95}),
    "zesFrequencyGetState": (CLOCKS, {}),
    "zesDeviceEnumPowerDomains": (POWER, {}),
    "zesPowerGetProperties": (POWER, {"power": 120, "power.domain1": 90, "power.domain2": 120}),
    "zesPowerGetLimits": ({}, {}),
    "zesPowerGetEnergyCounter": (POWER, {}),
    "zesDeviceEnumPsus": (SUPPLY, {}),
    "zesPsuGetProperties": (["supply.psu1 fan failed"], {}),
    "zesPsuGetState": (SUPPLY, {}),
    "zesDeviceEnumTemperatureSensors": (SENSORS, {}),
    "zesTemperatureGetProperties": (SENSORS, {
        "temperature.sensor1": 78, "temperature.sensor2": 66, "temperature.sensor3": 78}),
    "zesTemperatureGetState": (SENSORS, {}),
    "zesDeviceEnumFans": (FANS, {}),
    "zesFanGetProperties": ({}, {}),
    "zesFanGetState": (FANS, {}),
    "zesDeviceEnumMemoryModules": (MEMORY, {}),
    "zesMemoryGetProperties": (MEMORY, {}),
    "zesMemoryGetState": (MEMORY, {}),
    "zesMemoryGetBandwidth": (TRAFFIC, {}),
}


class Driver:
    def __init__(self, folder, gpu):
        self.folder, self.gpu = folder, gpu

    def plan(self, name, action=""):
        (self.folder / "plan").write_text(str(action))
        (self.folder / "plan").replace(self.folder / name)

    def calls(self):
        return (self.folder / "calls").read_text().split()


@pytest.fixture
def driver(tmp_path, monkeypatch):
    need_feature("HAVE_LEVEL_ZERO")
    System().need_library("libze_loader.so.1")
    monkeypatch.setenv("ZE_ENABLE_ALT_DRIVERS", str(DRIVER))
    monkeypatch.setenv("ZE_TEST_FOLDER", str(tmp_path))
    monkeypatch.setenv("ZE_TEST_PID", str(os.getpid()))
    with sim.intel_gpu("dg1") as gpu:
        yield Driver(tmp_path, gpu)
    breaches = tmp_path / "breaches"
    assert not breaches.exists(), breaches.read_text()


@pytest.fixture
def stand_in_loader(driver, monkeypatch):
    """Debian 12's loader has no zesInit, so the driver takes its place."""
    Path("libze_loader.so.1").symlink_to(DRIVER)
    monkeypatch.setenv("LD_LIBRARY_PATH", os.getcwd())


def without(*families):
    return {name: value for name, value in ALL.items()
            if not any(name in family for family in families)}


def assert_facts(device):
    expected = {
        "uuid": "abcd0000-0000-0000-0000-000000000003", "bdf": CARD, "pci_id": "8086:4905",
        "subdevices": "0", "serial_number": "7" * 64, "board_number": "B-42",
        "brand": "Test Brand", "model": "Test Card", "vendor": "Test Vendor",
        "driver_version": "1.2.3", "type": "GPU", "integrated": "no", "is_subdevice": "no",
        "ecc": "yes", "page_faulting": "no", "pcie_maximum": "Gen 4 x16",
        "power_domains": "pkg, card", "power_supplies": "psu1",
        "temperature_sensors": "hottest, pkg, vram", "fans": "fan1, fan2"}
    assert {key: device["info"].get(key) for key in expected} == expected


def test_every_reading_and_fact(driver):
    devices = one_shot()
    assert list(devices) == [CARD, TILES], "the accelerator is no GPU"
    card = devices[CARD]
    assert sysman_values(card) == pytest.approx(ALL)
    assert_facts(card)
    assert card["name"] == "Test Card"
    assert {name: readings(card)[name]["maximum"]
            for name in ("power", "frequency", "temperature", "supply.psu1")} == {
        "power": 150, "frequency": 2400, "temperature": 105, "supply.psu1": 25}
    assert {call for call in driver.calls() if call.startswith("zes")} - set(COSTS) <= {
        "zesInit", "zesDriverGet", "zesDeviceGet", "zesDevicePciGetProperties"}

    text = gputop("--info", "--device", card["info"]["uuid"]).stdout
    assert "B-42" in text and "Test Tiles" not in text


def test_tiles_combine(driver):
    tiles = one_shot()[TILES]
    assert [tiles[key] for key in ("busy_pct", "frequency_mhz", "temperature_c", "power_w",
                                   "memory_total_bytes", "memory_used_bytes")] == pytest.approx(
        [45, 1600, 71, 450, 24 * GIB, 5 * GIB])
    assert sysman_values(tiles)["other.tile1 compute busy"] == pytest.approx(70)
    assert readings(tiles)["power.card"]["value"] is None
    assert tiles["info"]["subdevices"] == "2" and "board_number" not in tiles["info"]


def test_processes(driver):
    (process,) = (each for each in one_shot()[CARD]["processes"] if each["pid"] == os.getpid())
    assert (process["memory_bytes"], process["shared_bytes"]) == (300 * MIB, 20 * MIB)
    assert process["engines"] == "compute,copy" and process["busy_pct"] is None
    assert process["command"].startswith(" ".join(sys.orig_argv[:2]))


def assert_started_by_zesinit(driver, card):
    assert card["info"]["sysman_start"] == "zesInit"
    assert "zeDeviceGet" not in driver.calls()
    assert sysman_values(card) == pytest.approx(ALL)
    assert_facts(card)


def test_zesinit_with_a_stand_in_loader(driver, stand_in_loader, monkeypatch):
    monkeypatch.setenv("ZES_ENABLE_SYSMAN", "1")
    assert_started_by_zesinit(driver, one_shot()[CARD])


@pytest.mark.parametrize("system", NEWER)
def test_zesinit_with_a_newer_loader(driver, system):
    assert_started_by_zesinit(driver, one_shot(program=system.gputop())[CARD])


def test_the_old_start_follows_a_failed_zesinit(driver, stand_in_loader):
    driver.plan("zesInit", UNSUPPORTED)
    card = one_shot()[CARD]
    assert card["info"]["sysman_start"] == "ZES_ENABLE_SYSMAN"
    assert sysman_values(card) == pytest.approx(ALL)


@pytest.mark.parametrize("call", ["Init", "DriverGet", "DeviceGet"])
def test_a_failed_start_leaves_the_other_sources(driver, stand_in_loader, call):
    driver.plan(f"ze{call}", UNKNOWN)
    driver.plan(f"zes{call}", UNKNOWN)
    card = one_shot()[CARD]
    assert card["frequency_mhz"] == sim.FREQUENCY_MHZ
    assert "did not start (error 0x7ffffffe)" in readings(card)["temperature"]["problem"]


@pytest.mark.parametrize("call", COSTS)
def test_a_failing_call_costs_only_its_own_readings(driver, call):
    driver.plan(call, UNKNOWN)
    card = one_shot()[CARD]
    gone, left = COSTS[call]
    assert sysman_values(card) == pytest.approx({**without(gone), **left})
    assert card["state"] == "active"
    assert all(reading["problem"] for reading in card["readings"] if reading["value"] is None)


def test_a_device_with_no_address_is_matched_by_its_id(driver):
    driver.plan("zesDevicePciGetProperties", UNSUPPORTED)
    devices = one_shot()
    assert sysman_values(devices[CARD]) == pytest.approx(ALL)
    assert devices[None]["name"] == "Test Tiles"


def test_a_nameless_device_is_matched_if_it_is_the_only_one(driver):
    for name in ("zesDevicePciGetProperties", "zesDeviceGetProperties", "one_device"):
        driver.plan(name, UNSUPPORTED)
    (card,) = one_shot().values()
    assert sysman_values(card) == pytest.approx(ALL)


def test_missing_permissions_are_named(driver):
    driver.plan("zesTemperatureGetState", NO_PERMISSION)
    assert "sudo" in readings(one_shot()[CARD])["temperature"]["problem"]
    driver.plan("nothing")
    tiles = one_shot()[TILES]
    assert not sysman_values(tiles)
    assert "permission for perf events" in readings(tiles)["busy"]["problem"]


@pytest.mark.parametrize("oddity, gone", [
    ("growing", []),
    ("shrinking", []),
    ("frozen", [ENGINES, POWER, TRAFFIC]),
    ("unknown", [CLOCKS, SUPPLY.keys() - {"supply.psu1 fan failed"}, SENSORS, FANS]),
])
def test_odd_answers_never_become_numbers(driver, oddity, gone):
    driver.plan(oddity)
    card = one_shot()[CARD]
    assert sysman_values(card) == pytest.approx(without(*gone))
    assert os.getpid() in [process["pid"] for process in card["processes"]]


def test_counters_that_run_backwards_are_dropped(driver):
    driver.plan("backwards")
    tiles = one_shot()[TILES]
    assert (tiles["busy_pct"], tiles["power_w"]) == (None, None)


def test_failing_memory_is_pointed_out(driver):
    driver.plan("failing_memory")
    assert "memory (GDDR6) is failing" in gputop("--one-shot", "--interval", 100).stderr


def has_everything(device):
    return sysman_values(device) == pytest.approx(ALL)


@pytest.mark.parametrize("call", ["zesMemoryGetState", "zesFanGetState",
                                  "zesDeviceProcessesGetState"])
def test_one_device_lost_answer_applies_to_the_whole_device(driver, call):
    with watch() as samples:
        samples.until_device(CARD, has_everything)
        driver.plan(call, DEVICE_LOST)
        lost = samples.until_device(CARD, lambda device: device["state"] == "lost")
        assert not sysman_values(lost)
        driver.plan(call, 0)
        samples.until_device(CARD, has_everything)


def test_a_list_that_failed_is_asked_for_again(driver):
    driver.plan("zesDeviceEnumFans", UNKNOWN)
    with watch() as samples:
        samples.until_device(CARD, lambda device: "power" in sysman_values(device))
        driver.plan("zesDeviceEnumFans", 0)
        samples.until_device(CARD, has_everything)


@pytest.mark.parametrize("action, words", [("crash", "crashed"), ("hang", "answer")])
def test_a_broken_driver_costs_only_its_own_readings(driver, action, words):
    with watch() as samples:
        samples.until_device(CARD, has_everything)
        driver.plan("zesTemperatureGetState", action)
        card = samples.until_device(
            CARD, lambda device: words in (readings(device)["temperature"]["problem"] or ""))
    assert card["frequency_mhz"] == sim.FREQUENCY_MHZ
    assert not sysman_values(card)


def test_a_sleeping_gpu_is_left_alone(driver):
    driver.plan("one_device")
    with watch() as samples:
        samples.until_device(CARD, has_everything)
        (driver.gpu.device / "power/runtime_status").write_text("suspended\n")
        samples.until_device(CARD, lambda device: device["state"] == "asleep")

        def stays_untouched():
            calls = driver.calls()
            for _ in range(3):
                assert by_address(samples.next())[CARD]["state"] == "asleep"
            return driver.calls() == calls

        samples.next()
        # A late sample from before the sleep can still be under way.
        wait_for(stays_untouched, "the calls to stop", 5)
        (driver.gpu.device / "power/runtime_status").write_text("active\n")
        samples.until_device(CARD, has_everything)


def test_processes_are_left_to_fdinfo_on_xe(driver):
    uevent = driver.gpu.device / "uevent"
    uevent.write_text(uevent.read_text().replace("i915", "xe"))
    card = one_shot("--device", CARD)[CARD]
    assert sysman_values(card) and os.getpid() not in [each["pid"] for each in card["processes"]]
