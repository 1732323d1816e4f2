"""--cpu beside `perf record -F 1000 --call-graph dwarf`: slowdown, file size and time to report."""

import os
import statistics
import tempfile
import time
from pathlib import Path

from harness import cpu_programs
from harness.cpu_reports import shares
from harness.paths import GPUTOP
from harness.run import report, run
from harness.targets import Targets

ROUNDS = 7
RUN_S = 4.5


def timed(*command):
    begin = time.monotonic()
    run(*command)
    return time.monotonic() - begin


def recorder(method):
    return [GPUTOP, "record", "--cpu-method", method, "-o", f"{method}.gputop", "--"]


def measure(targets):
    program = cpu_programs.build("shares.c", Path("shares").resolve())
    turns = 500_000_000
    turns = int(turns * RUN_S / float(run(program, -turns).stdout.split()[1]))
    ways = {"alone": [], "perf record": cpu_programs.perf_record(Path("perf.data")),
            "perf": recorder("perf"), "timer": recorder("timer")}

    # The ways take turns, so that a drift in the machine's speed falls on all of them.
    times = {name: [] for name in ways}
    for _ in range(ROUNDS):
        for name, words in ways.items():
            times[name].append(float(run(*words, program, -turns).stdout.split()[0]))
    alone = times["alone"]
    slowdown = {name: 100 * statistics.median(own / base - 1 for own, base in zip(each, alone))
                for name, each in times.items()}

    perf_bytes = os.path.getsize("perf.data")
    perf_ms = 1000 * min(timed("perf", "report", "--stdio", "--no-inline") for _ in range(3))
    targets.show("the program alone", statistics.median(alone), "s")
    targets.show("perf: slowdown", slowdown["perf record"], "%")
    targets.show("perf: file", perf_bytes / 1e3, "kB")
    targets.show("perf: report", perf_ms, "ms")
    for method in ("perf", "timer"):
        capture = f"{method}.gputop"
        name = f"--cpu-method {method}"
        targets.at_most(f"{name}: slowdown", slowdown[method], 2, "%")
        targets.at_most(f"{name}: capture", os.path.getsize(capture) / 1e3,
                        perf_bytes // 100_000, "kB")
        targets.at_most(f"{name}: report with callers",
                        1000 * min(timed(GPUTOP, "report", "--tree", "bottom-up", capture)
                                   for _ in range(3)), round(perf_ms), "ms")

    marked = cpu_programs.build("marked.c", Path("marked").resolve())
    task_ns = float(run(*recorder("perf"), marked, 10**6).stdout)
    targets.show("an ITT task, in the program", task_ns, "ns")


def measure_short_threads(targets):
    words = [cpu_programs.build("short_threads.c", Path("short_threads").resolve()), 5000]
    rounds = [(float(run(*words).stdout), float(run(*recorder("timer"), *words).stdout))
              for _ in range(ROUNDS)]

    targets.at_most("--cpu-method timer on 20,000 short threads: CPU time",
                    statistics.median(timed_s / alone_s for alone_s, timed_s in rounds), 1.2,
                    "times")
    targets.at_most("  the samples outside their job",
                    100 - shares(report("timer.gputop")).get("job", 0), 50, "%")


def main():
    targets = Targets("CPU profiling")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure(targets)
        measure_short_threads(targets)
    targets.finish()


if __name__ == "__main__":
    main()
