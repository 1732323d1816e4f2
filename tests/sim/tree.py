"""Builds the /dev, /sys and /proc files of a machine with one Intel GPU."""

import os
from collections.abc import Mapping
from pathlib import Path

from sim.chips import OA_FORMATS, Chip

PMU_TYPE = 4242
TEMPERATURE_C = 55
FREQUENCY_MHZ = 1000
NODES = {"card0": 0, "renderD128": 128}


def write(folder: Path, files: Mapping[str, object]) -> None:
    for name, value in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{value}\n")


def link(path: Path, target: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(os.path.relpath(target, path.parent))


def device_folder(root: Path, chip: Chip) -> Path:
    """A card sits behind a root port and the two ports of its own switch."""
    bridges = "0000:00:01.0/0000:01:00.0/0000:02:01.0" if chip.discrete else ""
    return root / "sys/devices/pci0000:00" / bridges / chip.bdf


def add_pci_device(root: Path, device: Path, chip: Chip) -> None:
    driver = root / "sys/bus/pci/drivers" / chip.driver
    driver.mkdir(parents=True)
    write(device, {
        "uevent": f"DRIVER={chip.driver}\nPCI_ID={chip.pci_id}\nPCI_SLOT_NAME={chip.bdf}",
        "vendor": "0x8086", "device": f"{chip.device_id:#06x}", "revision": "0x01",
        "subsystem_vendor": "0x8086", "subsystem_device": "0x0001", "class": "0x030000",
        "power/runtime_status": "active",
    })
    if chip.discrete:
        for port in (device, device.parents[1]):
            write(port, {"max_link_speed": "16.0 GT/s PCIe", "max_link_width": 16})
    write(root / "sys/module" / chip.driver, {"srcversion": "SIMULATED"})
    link(device / "subsystem", root / "sys/bus/pci")
    link(device / "driver", driver)
    link(root / "sys/bus/pci/devices" / chip.bdf, device)


def add_nodes(root: Path, device: Path, chip: Chip) -> None:
    for name, minor in NODES.items():
        node, folder = root / "dev/dri" / name, device / "drm" / name
        link(node.parent / "by-path" / f"pci-{chip.bdf}-{'render' if minor else 'card'}", node)
        node.touch()
        node.chmod(0o666)
        write(folder, {"dev": f"226:{minor}",
                       "uevent": f"MAJOR=226\nMINOR={minor}\nDEVNAME=dri/{name}"})
        (folder / "device").symlink_to(f"../../../{chip.bdf}")
        link(root / f"sys/dev/char/226:{minor}", folder)
        link(root / "sys/class/drm" / name, folder)
    (device / "drm/card0/metrics").mkdir()


def add_sensors(root: Path, device: Path, chip: Chip) -> None:
    """hwmon has no temperature, so one that is reported can only have come through Sysman."""
    write(device / "hwmon/hwmon3", {"name": chip.driver, "energy1_input": 0,
                                    "power1_max": 190_000_000, "power1_rated_max": 190_000_000})
    telemetry = device / "intel_vsec.telemetry.0/intel_pmt/telem1"
    write(telemetry, {"guid": f"{chip.telemetry_guid:#x}", "offset": 0})
    (telemetry / "telem").write_bytes(bytes(
        TEMPERATURE_C if offset in chip.temperature_offsets else 0 for offset in range(4096)))
    link(root / "sys/class/intel_pmt/telem1", telemetry)


def add_i915(root: Path, device: Path) -> None:
    clocks = {"RPn": 300, "RP1": 600, "RP0": 1300, "min": 300, "max": 1300, "boost": 1300,
              "cur": 1100, "act": FREQUENCY_MHZ}
    write(device / "drm/card0", {f"gt_{name}_freq_mhz": mhz for name, mhz in clocks.items()})
    write(root / "proc/sys/dev/i915", {"perf_stream_paranoid": 0, "oa_max_sample_rate": 100_000})


def add_xe(root: Path, device: Path) -> None:
    clocks = {"rpn": 400, "rpe": 600, "rp0": 2850, "min": 400, "max": 2850, "cur": 1100,
              "act": FREQUENCY_MHZ}
    write(device / "tile0/gt0/freq0", {f"{name}_freq": mhz for name, mhz in clocks.items()})
    write(device / "hwmon/hwmon3", {"energy1_label": "card", "energy2_input": 0,
                                    "energy2_label": "pkg", "fan1_input": 1200})
    write(root / "proc/sys/dev/xe", {"observation_paranoid": 0})


def add_pmu(root: Path, chip: Chip) -> None:
    name = f"{chip.driver}_{chip.bdf.replace(':', '_')}" if chip.discrete else chip.driver
    write(root / "sys/devices" / name, {"type": PMU_TYPE})
    if chip.driver == "xe":
        write(root / "sys/devices" / name, {
            "events/engine-active-ticks": "event=0x02", "events/engine-total-ticks": "event=0x03",
            "format/gt": "config:60-63", "format/engine_class": "config:20-27",
            "format/engine_instance": "config:12-19"})
    link(root / "sys/bus/event_source/devices" / name, root / "sys/devices" / name)


def build(root: Path, chip: Chip) -> None:
    device = device_folder(root, chip)
    add_pci_device(root, device, chip)
    add_nodes(root, device, chip)
    add_sensors(root, device, chip)
    {"i915": add_i915, "xe": add_xe}[chip.driver](root, device)
    add_pmu(root, chip)
    write(root / "settings", {
        "device_id": chip.device_id, "version": chip.version, "subslices": chip.subslices,
        "eus_per_subslice": chip.eus_per_subslice, "has_vram": int(chip.discrete),
        "is_xe": int(chip.driver == "xe"), "pmu_type": PMU_TYPE,
        "oa_format": OA_FORMATS.index(chip.oa_format),
    })
