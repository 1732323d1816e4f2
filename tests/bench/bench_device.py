"""What watching devices costs on a machine with 2,000 processes and 100,000 descriptors."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.devices import Stream, children, processes, stream
from harness.paths import BUILD, GPUTOP
from harness.sysroot import Sysroot, write
from harness.targets import Targets
from harness.terminal import Terminal

PROCESSES = 2000
DESCRIPTORS = 50  # in each
MEASURED_S = 20
# Each process runs this often, so that none can be passed over for having slept.
WAKE_S = 1.5


def cpu_s(pid: int) -> float:
    """Of a process and all its descendants."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    own = sum(int(path.read_text().split()[0]) for path in threads)
    return own / 1e9 + sum(map(cpu_s, children(pid)))


def core_pct(lines: Stream) -> float:
    pid = lines.process.pid
    for _ in range(3):
        lines.next()
    before_s, start_s = cpu_s(pid), time.monotonic()
    for _ in range(MEASURED_S):
        lines.next()
    return 100 * (cpu_s(pid) - before_s) / (time.monotonic() - start_s)


def seconds_until_listed(lines: Stream, pid: int) -> float:
    start_s = time.monotonic()
    lines.until(lambda found: pid in processes(found[0]))
    return time.monotonic() - start_s


def made_up_machine(folder: Path) -> Sysroot:
    root = Sysroot(folder / "root")
    gpu = root.add_radeon()
    for pid in range(1000, 1000 + PROCESSES):
        table = root.add_process(pid, "daemon") / "fd"
        for fd in range(DESCRIPTORS):
            os.symlink(f"socket:[{fd}]", f"{table}/{fd}")
        if pid % 100 == 0:
            root.hold(pid, 90, gpu.node, gpu.fdinfo(pid, {"engine-gfx": "1 ns"}))
    return root


def measure_tree(targets: Targets, root: Sysroot) -> None:
    [gpu] = root.gpus
    with stream("--sysroot", root.path, interval_ms=1000) as lines:
        targets.at_most("--sysroot: CPU", core_pct(lines), 1, "% core")
        waits = []
        # Each follows straight on a scan, which is the worst moment.
        for pid in (5000, 1501, 5001, 2999):
            root.add_process(pid, "game")
            root.hold(pid, 90, gpu.node, gpu.fdinfo(pid, {}))
            waits.append(seconds_until_listed(lines, pid))
        targets.at_most("--sysroot: a new client shows, at worst", max(waits), 3, "s")


@contextmanager
def crowd(wake_s: float) -> Iterator[list[int]]:
    pids: list[int] = []
    try:
        for _ in range(PROCESSES):
            if (pid := os.fork()) == 0:
                try:
                    while True:
                        time.sleep(wake_s)
                finally:
                    os._exit(1)
            pids.append(pid)
        yield pids
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGKILL)
        for pid in pids:
            os.waitpid(pid, 0)


def measure_real(targets: Targets, root: Sysroot) -> None:
    """Real processes, with a made-up /sys and a plain file for the GPU's node."""
    if os.readlink("/proc/self/ns/mnt") == os.readlink(f"/proc/{os.getppid()}/ns/mnt"):
        sys.exit("this part needs a mount namespace of its own")
    write(root.path, {"dev/dri/renderD128": "", "dev/null": ""})
    for source, target in (("/dev/null", root.path / "dev/null"), (root.path / "sys", "/sys")):
        subprocess.run(["mount", "--bind", source, target], check=True)
    subprocess.run(["mount", "--rbind", root.path / "dev", "/dev"], check=True)
    while len(os.listdir("/proc/self/fd")) <= DESCRIPTORS:
        os.open("/dev/null", os.O_RDONLY)
    signal.signal(signal.SIGUSR1, lambda *_: os.open("/dev/dri/renderD128", os.O_RDONLY))
    for name, wake_s in (("sleeping", 3600), ("waking", WAKE_S)):
        with crowd(wake_s) as pids, stream(interval_ms=1000) as lines:
            targets.at_most(f"{name} processes: CPU", core_pct(lines), 1, "% core")
            waits = []
            for pid in pids[::700]:
                os.kill(pid, signal.SIGUSR1)
                waits.append(seconds_until_listed(lines, pid))
            targets.at_most(f"{name} processes: a new client shows, at worst", max(waits), 3, "s")


def measure_keys(targets: Targets, folder: Path) -> None:
    write(folder, {"fault": "nvmlDeviceGetPowerUsage slow"})
    variables = {"LD_LIBRARY_PATH": str(BUILD / "tests/device/nvml"), "STANDIN_NVML": str(folder)}
    with Terminal(GPUTOP, "--interval", 100, environment=variables) as terminal:
        terminal.expect("Stand-in")
        waits = []
        for press in range(20):
            start_s = time.monotonic()
            terminal.press("i")
            while ("pci_id" in terminal.text) == bool(press % 2):
                terminal.read(0.001)
            waits.append(time.monotonic() - start_s)
            terminal.read(0.07)
        targets.at_most("a key behind an 800 ms source, at worst", 1000 * max(waits), 100, "ms")


def main() -> None:
    if len(sys.argv) > 1:
        targets = Targets("Devices: the same, with real processes")
        root = Sysroot(Path(sys.argv[1]) / "real")
        root.add_radeon()
        measure_real(targets, root)
        targets.finish()
    targets = Targets(f"Devices: {PROCESSES:,} processes, {PROCESSES * DESCRIPTORS:,} descriptors")
    with tempfile.TemporaryDirectory(prefix="gputop-bench-") as name:
        measure_tree(targets, made_up_machine(Path(name)))
        measure_keys(targets, Path(name))
        if os.geteuid() == 0:
            # Its mounts are for it alone.
            private = subprocess.run(["unshare", "--mount", sys.executable, __file__, name])
            targets.missed += private.returncode != 0
        else:
            print("  (real processes are measured only as root, who can make up a GPU)")
    targets.finish()


if __name__ == "__main__":
    main()
