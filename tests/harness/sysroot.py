"""A made-up /proc and /sys for --sysroot, with GPUs and processes described as data."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


def write(folder: Path, files: Mapping[str, object]) -> None:
    """Replaces each file in one step, as a reader in another process expects."""
    for name, value in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(".draft")
        draft.write_bytes(value if isinstance(value, bytes) else f"{value}\n".encode())
        draft.replace(path)


@dataclass
class Gpu:
    key: str
    driver: str
    device: Path
    card: Path
    node: str

    def fdinfo(self, client: int, keys: Mapping[str, object]) -> str:
        """The text of a client of this GPU. `keys` are given without their "drm-"."""
        own = {"driver": self.driver, "client-id": client}
        if ":" in self.key:
            own["pdev"] = self.key
        return "pos:\t0\n" + "".join(f"drm-{k}:\t{v}\n" for k, v in {**own, **keys}.items())


class Sysroot:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.gpus: list[Gpu] = []
        (path / "proc").mkdir(parents=True)
        (path / "sys/class/drm").mkdir(parents=True)

    def add_gpu(self, driver: str, key: str, pci_id: str = "",
                files: Mapping[str, object] | None = None) -> Gpu:
        """`key` is a PCI address, or without `pci_id` the name of a platform device."""
        number = len(self.gpus)
        device = self.path / "sys/devices" / key
        uevent = f"DRIVER={driver}" + (f"\nPCI_ID={pci_id}\nPCI_SLOT_NAME={key}" if pci_id else "")
        write(device, {"uevent": uevent, "power/runtime_status": "active", **(files or {})})
        for node in (f"card{number}", f"renderD{128 + number}"):
            (device / "drm" / node).mkdir(parents=True, exist_ok=True)
            (device / "drm" / node / "device").symlink_to(f"../../../{key}")
            (self.path / "sys/class/drm" / node).symlink_to(f"../../devices/{key}/drm/{node}")
        self.gpus.append(Gpu(key, driver, device, device / f"drm/card{number}",
                             f"/dev/dri/renderD{128 + number}"))
        return self.gpus[-1]

    def add_process(self, pid: int, *command: str) -> Path:
        folder = self.path / f"proc/{pid}"
        write(folder, {"cmdline": b"".join(os.fsencode(word) + b"\0" for word in command),
                       "comm": os.fsencode(Path(command[0]).name)})
        (folder / "fd").mkdir(exist_ok=True)
        return folder

    def hold(self, pid: int, fd: int, node: str, fdinfo: str) -> None:
        """Gives a process a descriptor, or a new text for one that it has."""
        folder = self.path / f"proc/{pid}"
        write(folder, {f"fdinfo/{fd}": fdinfo})
        if not (folder / f"fd/{fd}").is_symlink():
            (folder / f"fd/{fd}").symlink_to(node)

    def add_radeon(self, key: str = "0000:0c:00.0") -> Gpu:
        """Busy 37%, 1800 MHz, 61 C, 120.5 W, 2 of 16 GiB."""
        sensors = {
            "name": "amdgpu", "freq1_input": 1_800_000_000, "freq1_label": "sclk",
            "freq2_input": 1_000_000_000, "freq2_label": "mclk",
            "temp1_input": 74_000, "temp1_label": "junction",
            "temp2_input": 61_000, "temp2_label": "edge", "temp2_crit": 100_000,
            "power1_average": 120_500_000, "power1_label": "PPT", "power1_cap": 250_000_000,
            "fan1_input": 1450, "fan1_max": 3300, "in0_input": 925, "in0_label": "vddgfx"}
        return self.add_gpu("amdgpu", key, "1002:73BF", {
            "gpu_busy_percent": 37, "mem_info_vram_total": 16 << 30, "mem_info_vram_used": 2 << 30,
            "pp_dpm_sclk": "0: 500Mhz\n1: 2400Mhz *",
            **{f"hwmon/hwmon2/{name}": value for name, value in sensors.items()}})

    def add_arc(self, key: str = "0000:03:00.0") -> Gpu:
        """On xe: 2100 MHz, 48 C, and held down by its power limit."""
        return self.add_gpu("xe", key, "8086:E20B", {
            "tile0/gt0/freq0/act_freq": 2100, "tile0/gt0/freq0/cur_freq": 2850,
            "tile0/gt0/freq0/rp0_freq": 2850, "tile0/gt1/freq0/act_freq": 1200,
            "tile0/gt0/freq0/throttle/status": 1, "tile0/gt0/freq0/throttle/reason_pl1": 1,
            "tile0/gt0/freq0/throttle/reason_thermal": 0, "hwmon/hwmon4/name": "xe",
            "hwmon/hwmon4/temp2_input": 48_000, "hwmon/hwmon4/temp2_label": "pkg",
            "hwmon/hwmon4/temp3_input": 52_000, "hwmon/hwmon4/temp3_label": "vram"})
