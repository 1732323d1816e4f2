"""The capture's size, and the cost of writing, reporting, importing and exporting it."""

import os
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from harness.client import CLIENT
from harness.paths import GPUTOP
from harness.run import report
from harness.synth import SYNTH
from harness.targets import Targets
from harness.terminal import Terminal

MILLION = 1_000_000
HOUR_FRAMES = 3600 * 60
SCENE_PASSES = 3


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
    cost = measure(GPUTOP, "report", capture, repeats=3 if millions == 1 else 1)
    targets.at_most(f"report, {name}", cost.wall_s, millions, "s")
    targets.at_most("  memory", cost.memory_mb, 500, "MB")


def killing(targets: Targets, capture: Path) -> None:
    command = [GPUTOP, "record", "-o", capture, "--", CLIENT, "--frames", 0, "--sleep-ms", 2]
    recorder = subprocess.Popen([str(word) for word in command], start_new_session=True,
                                stdout=subprocess.DEVNULL)
    time.sleep(2)
    killed_ns = time.monotonic_ns()
    os.killpg(recorder.pid, signal.SIGKILL)
    recorder.wait()
    with closing(sqlite3.connect(f"file:{capture}?mode=ro", uri=True)) as db:
        stored_ns, program = db.execute("SELECT max(end_ns), pid FROM frames, contexts").fetchone()
    with suppress(ProcessLookupError):
        os.kill(program, signal.SIGKILL)
    targets.at_most("what a killed recorder loses", (killed_ns - stored_ns) / 1e9, 1, "s")


def game(passes: int) -> list[object]:
    return [SYNTH, "-d", "-r", 1, "-g", passes - SCENE_PASSES]


def recording_passes(targets: Targets, capture: Path) -> None:
    """At half a million passes a second, which is 200 times a game's."""
    for passes in (40, 500):
        rate = MILLION // 2 // passes
        short, long = (measure(*game(passes), "-p", rate, "-n", rate * seconds, capture).memory_mb
                       for seconds in (4, 8))
        targets.at_most(f"memory while recording {passes} passes a frame", long, 64, "MB")
        targets.at_most("  its growth in the second half", long - short, 4, "MB")


def first_screen_s(capture: Path) -> float:
    begin = time.monotonic()
    with Terminal(GPUTOP, "view", capture) as terminal:
        terminal.expect(r"\d fps")
        return time.monotonic() - begin


def an_hour(targets: Targets, capture: Path) -> None:
    measure(*game(40), "-n", HOUR_FRAMES, capture)
    targets.show("an hour at 60 fps with 40 passes", capture.stat().st_size / HOUR_FRAMES,
                 "B/frame")
    targets.at_most("  view, to its first screen", min(first_screen_s(capture) for _ in range(3)),
                    1.5, "s")
    cost = measure(GPUTOP, "report", "--html", capture, repeats=2)
    targets.at_most("  report --html", cost.wall_s, 4, "s")
    targets.at_most("  its memory", cost.memory_mb, 300, "MB")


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
        killing(targets, Path(name) / "killed.gputop")
        recording_passes(targets, other)
        an_hour(targets, other)
        measure(SYNTH, "-r", 2, "-n", MILLION // 4, other)
        converting(targets, other, capture)
        measure(SYNTH, "-r", 3, "-n", 10 * MILLION, other)
        reporting(targets, other, 10)
    targets.finish()


if __name__ == "__main__":
    main()
