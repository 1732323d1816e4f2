"""The terminal viewer's cost: CPU, memory and the delay of a key, at about 1,000 fps."""

import select
import statistics
import tempfile
import time
from pathlib import Path

from harness.client import CLIENT
from harness.paths import GPUTOP
from harness.targets import Targets
from harness.terminal import Terminal

PROGRAM = [CLIENT, "--frames", 0, "--size", 16, "--groups"]
SECONDS = 10
LONG_FRAMES = 1_000_000


def cpu_s(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def anonymous_mib(pid):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").open())
    return int(status["RssAnon"].split()[0]) / 1024


def key_delay_ms(terminal, key="tab"):
    terminal.read(0.03)
    start = time.monotonic()
    terminal.press(key)
    select.select([terminal.master], [], [], 5)
    return (time.monotonic() - start) * 1000


def measure_cpu(targets, columns, rows):
    with Terminal(GPUTOP, *PROGRAM, "--sleep-ms", 0.6, columns=columns, rows=rows) as terminal:
        pid = terminal.process.pid
        terminal.expect("Passes")
        terminal.read(SECONDS)
        targets.show(f"{columns}x{rows}: the program", float(terminal.expect(r"(\d+) fps")[1]),
                     "fps")
        for tab in ("Overview", "Hitches", "Passes", "Counters"):
            terminal.open(tab)
            before, start = cpu_s(pid), time.monotonic()
            terminal.read(SECONDS)
            share = (cpu_s(pid) - before) / (time.monotonic() - start)
            targets.at_most(f"{columns}x{rows}: {tab}, of a core", 100 * share, 2, "%")
        delays = [key_delay_ms(terminal) for _ in range(40)]
        targets.show(f"{columns}x{rows}: from a key to its draw, median", statistics.median(delays),
                     "ms")
        targets.at_most(f"{columns}x{rows}: from a key to its draw, worst", max(delays), 50, "ms")


def measure_memory(targets):
    """An unlimited program fills what the viewer keeps within the first stretch."""
    with Terminal(GPUTOP, *PROGRAM) as terminal:
        levels = []
        for _ in range(3):
            readings = []
            for _ in range(2 * SECONDS):
                terminal.read(1)
                readings.append(anonymous_mib(terminal.process.pid))
            levels.append(statistics.median(readings))  # a summary takes more for a moment
        targets.show("memory with an unlimited frame rate", levels[2], "MiB")
        targets.at_most(f"its growth over {2 * SECONDS} s more", levels[2] - levels[1], 2, "MiB")


def measure_long_capture(targets):
    rows = "".join(f"{1 + row % 7 / 10},0,0\n" for row in range(LONG_FRAMES))
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "long.csv"
        log.write_text("MsBetweenPresents,ProcessID,SwapChainAddress\n" + rows)
        with Terminal(GPUTOP, "view", log, columns=200, rows=55) as terminal:
            terminal.expect(r"[\dk] fps")
            for key, action in (("left", "select"), ("left", "move"), ("+", "zoom"), ("]", "pan")):
                targets.at_most(f"{LONG_FRAMES:,} frames in a file: {action}",
                                key_delay_ms(terminal, key), 250, "ms")


def main():
    targets = Targets("Terminal viewer")
    measure_cpu(targets, 80, 24)
    measure_cpu(targets, 200, 55)
    measure_memory(targets)
    measure_long_capture(targets)
    targets.finish()


main()
