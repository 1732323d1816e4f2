"""What the Intel back ends cost. The figures include the simulated kernel's own work."""

import subprocess
import time
from pathlib import Path

from harness import sim
from harness.paths import GPUTOP
from harness.run import background
from harness.targets import Targets

SECONDS = 10


def tree_cpu_ns(pid: int) -> int:
    total = 0
    for task in Path(f"/proc/{pid}/task").iterdir():
        total += int((task / "schedstat").read_text().split()[0])
        total += sum(tree_cpu_ns(int(child)) for child in (task / "children").read_text().split())
    return total


def core_pct(chip: str, *flags: str) -> float:
    with sim.intel_gpu(chip), \
            background(GPUTOP, "--json", *flags, stdout=subprocess.PIPE) as process:
        assert process.stdout and "Level Zero" in process.stdout.readline()
        start_ns, start_cpu_ns = time.monotonic_ns(), tree_cpu_ns(process.pid)
        for _ in range(SECONDS):
            process.stdout.readline()
        return 100 * (tree_cpu_ns(process.pid) - start_cpu_ns) / (time.monotonic_ns() - start_ns)


targets = Targets("Intel back ends on the simulation, gputop --json and its sampler")
targets.at_most("Sysman", core_pct("a770"), 1, "% core")
targets.at_most("Sysman and RenderBasic", core_pct("a770", "-m", "RenderBasic"), 1, "% core")
targets.finish()
