"""The capture's size, and the cost of writing, reporting, importing and exporting it."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness.paths import GPUTOP
from harness.run import report
from harness.synth import SYNTH
from harness.targets import Targets

MILLION = 1_000_000


@dataclass
class Cost:
    wall_s: float
    cpu_s: float
    memory_mb: float


def measure(*command: object, repeats: int = 1) -> Cost:
    """The quickest of some runs."""
    costs = []
    for _ in range(repeats):
        begin = time.monotonic()
        process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, command
        costs.append(Cost(time.monotonic() - begin, usage.ru_utime + usage.ru_stime,
                          usage.ru_maxrss / 1024))
    return min(costs, key=lambda cost: cost.wall_s)


def recording(targets: Targets, capture: Path) -> None:
    cost = measure(SYNTH, "-r", 1, "-p", 1000, "-n", 5000, capture)
    targets.at_most("recording 1,000 frames a second", cost.cpu_s / cost.wall_s * 100, 2, "% core")
    cost = measure(SYNTH, "-r", 1, "-p", 200_000, "-n", MILLION, capture)
    targets.show("recording 200,000 frames a second", cost.cpu_s / cost.wall_s * 100, "% core")
    frames = report(capture, "--from", 0.001)["contexts"][0]["frames"]
    targets.at_most("  frames lost", MILLION - frames, 0)
    targets.at_most("  time to catch up and close", cost.wall_s - 5, 1, "s")


def reporting(targets: Targets, capture: Path, millions: int) -> None:
    name = f"{millions} million frames"
    targets.at_most(f"size, {name}", capture.stat().st_size / millions / MILLION, 100, "B/frame")
    for label, flags, factor in (("report", [], 1), ("report with a range", ["--from", 1], 3)):
        cost = measure(GPUTOP, "report", *flags, capture, repeats=3 if millions == 1 else 1)
        targets.at_most(f"{label}, {name}", cost.wall_s, 0.5 * millions * factor, "s")
        targets.at_most("  memory", cost.memory_mb, 500, "MB")


def converting(targets: Targets, small: Path, large: Path) -> None:
    """Four times the frames should take four times as long."""
    def scale(name: str, costs: list[Cost]) -> None:
        targets.show(f"{name}, 1 million frames", costs[1].cpu_s, "s CPU",
                     f"{costs[1].memory_mb:.0f} MB")
        targets.at_most("  time for each frame, against a quarter of them",
                        costs[1].cpu_s / costs[0].cpu_s / 4, 1.5, "x")

    for kind in ("csv", "mangohud", "trace"):
        outputs = [path.with_suffix(f".{kind}") for path in (small, large)]
        scale(f"export {kind}", [measure(GPUTOP, "export", "--format", kind, "-o", output, path)
                                 for path, output in zip((small, large), outputs)])
        if kind != "trace":
            scale(f"import {kind}", [measure(GPUTOP, "report", output) for output in outputs])
        for output in outputs:
            output.unlink()


def main() -> None:
    targets = Targets("Captures")
    with tempfile.TemporaryDirectory() as name:
        capture, other = Path(name) / "run.gputop", Path(name) / "other.gputop"
        recording(targets, capture)
        reporting(targets, capture, 1)
        measure(SYNTH, "-r", 2, "-n", MILLION // 4, other)
        converting(targets, other, capture)
        measure(SYNTH, "-r", 3, "-n", 10 * MILLION, other)
        reporting(targets, other, 10)
    targets.finish()


if __name__ == "__main__":
    main()
