"""What the probe costs a program, beside a bare run, the query floor and MangoHud.

It counts instructions and system calls on llvmpipe. With GPUTOP_TEST_REAL_GPU=1 it measures wall
time on the GPU behind $DISPLAY instead, and then needs neither valgrind nor strace. Arguments name
the sections to run.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from harness.display import xvfb
from harness.paths import BUILD, GPUTOP
from harness.targets import Targets

GLBENCH = BUILD / "tests/loader/glbench/glbench"
MANGOHUD = Path(os.environ.get("MANGOHUD_LIB") or
                f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/mangohud/libMangoHud.so")
REAL_GPU = bool(os.environ.get("GPUTOP_TEST_REAL_GPU"))
CAPTURE = Path("bench.gputop")
TOOLS = ("bare", "floor", "gputop", "MangoHud")

Figures = dict[str, float]


def glbench(tool: str, arguments: str, under: Sequence[str] = ()) -> Figures:
    """Runs glbench with a tool. `under` goes between the two, and so sees only glbench."""
    command = [*under, str(GLBENCH), *arguments.split()]
    environment = dict(os.environ)
    if tool == "floor":
        command.append("-q")
    elif tool == "gputop":
        CAPTURE.unlink(missing_ok=True)
        command = [str(GPUTOP), "record", "-o", str(CAPTURE), "--", *command]
    elif tool == "MangoHud":
        environment.update(LD_PRELOAD=str(MANGOHUD), MANGOHUD="1", MANGOHUD_CONFIG=(
            f"no_display,autostart_log=1,log_interval=0,output_folder={Path.cwd()}"))
        if "startup" not in arguments:
            command += ["-w", "1500"]  # its log starts after a second

    start_ns = time.monotonic_ns()
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    figures = {key: float(value) for key, value in re.findall(r"(\w+)=([\d.]+)", result.stdout)}
    if result.returncode or "swaps" not in figures:
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr}")
    return figures | {"start_ns": start_ns}


def recorded_context() -> Figures:
    report = subprocess.run([GPUTOP, "report", "--json", CAPTURE], capture_output=True, check=True)
    context: Figures = json.loads(report.stdout)["contexts"][0]
    return context


def by_turns(tools: Sequence[str], rounds: int, measure: Callable[[str], float],
             pick: Callable[[list[float]], float] = statistics.median) -> Figures:
    """Lets the tools take turns, so that a change in the machine's load hits them alike."""
    results = [{tool: measure(tool) for tool in tools} for _ in range(rounds)]
    return {tool: pick([result[tool] for result in results]) for tool in tools}


def compare(targets: Targets, what: str, figures: Figures, unit: str) -> Figures:
    """Prints the figures side by side, and returns what each tool adds."""
    bare = figures["bare"]
    added = {tool: value - bare for tool, value in figures.items()}
    for tool, value in figures.items():
        note = f"{added[tool]:+,.2f}, {value / bare:.3f}x bare" if tool != "bare" and bare else ""
        targets.show(f"{what}: {tool}", value, unit, note)
    return added


def count_instructions(tool: str, arguments: str) -> float:
    glbench(tool, arguments, ["valgrind", "--tool=callgrind", "--instr-atstart=no",
                              "--callgrind-out-file=callgrind.out"])
    totals = re.findall(r"^totals: (\d+)", Path("callgrind.out").read_text(), re.MULTILINE)
    return float(totals[0])


def frame_instructions(targets: Targets) -> None:
    frames = 2000
    counts = by_turns(TOOLS, 1, lambda tool: count_instructions(tool, f"-b 1 -n {frames}") / frames)
    added = compare(targets, "instructions a frame", counts, "")
    targets.at_most("instructions added to a frame", added["gputop"], 2500)
    targets.show("  against the floor's", added["gputop"] / added["floor"], "x")
    targets.show("  against MangoHud's", added["gputop"] / added["MangoHud"], "x")


def call_instructions(targets: Targets) -> None:
    calls = 5_000_000
    counts = by_turns(("bare", "gputop"), 1, lambda tool: count_instructions(
        tool, f"-p egl-pbuffer -m calls -b 1 -n 1 -c {calls}") / calls)
    added = compare(targets, "instructions a call, not hooked", counts, "")
    # The frame around the calls accounts for the third decimal.
    targets.at_most("instructions added to a call that is not hooked", round(added["gputop"], 2), 1)


def count_system_calls(tool: str, arguments: str) -> tuple[int, float]:
    """Returns the calls in all of the program's threads, and the milliseconds that they span."""
    figures = glbench(tool, arguments, ["strace", "-f", "-o", "strace.out"])
    measured = Path("strace.out").read_text().split("getppid(")[-2]
    return len(re.findall(r"^\d+ +\w+\(", measured, re.MULTILINE)), figures["elapsed_ns"] / 1e6


def system_calls(targets: Targets) -> None:
    frames = 2000
    counts = by_turns(TOOLS, 1,
                      lambda tool: count_system_calls(tool, f"-b 1 -n {frames}")[0] / frames)
    added = compare(targets, "system calls a frame", counts, "")
    targets.at_most("system calls added to a frame", added["gputop"], 1)

    # With no X server to talk to, frames stay far under a millisecond even under strace.
    fast = "-p egl-pbuffer -b 1 -n 50000"
    bare, _ = count_system_calls("bare", fast)
    calls, elapsed_ms = count_system_calls("gputop", fast)
    targets.at_most("system calls added to a millisecond", (calls - bare) / elapsed_ms, 1)


def hooked_calls(targets: Targets) -> None:
    for mode, what, limit_ns in (("draws", "a counted draw", 10), ("uploads", "a timed call", 100)):
        arguments = f"-p egl-pbuffer -m {mode} -b 100 -n 2"
        times = by_turns(("bare", "gputop"), 5,
                         lambda tool: glbench(tool, arguments)["best_ns"], min)
        added = compare(targets, what, times, "ns")
        targets.at_most(f"time added to {what}", added["gputop"], limit_ns, "ns")


def start_up(targets: Targets) -> None:
    def first_swap_ms(tool: str) -> float:
        figures = glbench(tool, "-m startup")
        return (figures["first_swap_ns"] - figures["start_ns"]) / 1e6

    times = by_turns(("bare", "gputop", "MangoHud"), 5 if REAL_GPU else 21, first_swap_ms)
    added = compare(targets, "from launch to the first swap", times, "ms")
    targets.at_most("time added to start-up", added["gputop"], 15, "ms")


def memory(targets: Targets) -> None:
    sizes = by_turns(("bare", "gputop", "MangoHud"), 1,
                     lambda tool: glbench(tool, "-b 10 -n 3000")["resident_kb"] / 1000)
    added = compare(targets, "resident after 30,000 frames", sizes, "MB")
    targets.at_most("memory added to the program", added["gputop"], 4, "MB")


def long_run(targets: Targets) -> None:
    figures = glbench("gputop", "-p egl-pbuffer -s 1 -b 100 -n 100000")
    CAPTURE.unlink()
    targets.at_most("growth from frame 100,000 to frame 10,000,000",
                    (figures["resident_kb"] - figures["first_batch_kb"]) / 1000, 0.1, "MB")


def wall_time(targets: Targets, what: str, arguments: str, share: float) -> None:
    times = by_turns(TOOLS, 3, lambda tool: glbench(tool, arguments)["median_ns"] / 1000)
    added = compare(targets, what, times, "us")
    targets.at_most(f"{what}: gputop's cost over MangoHud's", added["gputop"] / added["MangoHud"],
                    share, "x")


def window(targets: Targets) -> None:
    wall_time(targets, "a frame in a GLX window", "-b 25 -n 200", 1 / 8)


def pbuffer(targets: Targets) -> None:
    wall_time(targets, "a frame on an EGL pbuffer", "-p egl-pbuffer -b 25 -n 2000", 1 / 2)
    figures = glbench("gputop", "-p egl-pbuffer -b 25 -n 20000")
    context = recorded_context()
    targets.at_most("a frame while recording, for 100,000 fps", 1e6 / context["fps"], 10, "us")
    targets.at_most("frames lost at that rate",
                    max(context["lost"], figures["swaps"] - context["frames"]), 0)


def main() -> None:
    sections = [window, pbuffer, hooked_calls] if REAL_GPU else [
        frame_instructions, call_instructions, system_calls, hooked_calls, start_up, memory,
        long_run]
    if not MANGOHUD.exists():
        sys.exit(f"{MANGOHUD} is missing: install MangoHud, or set MANGOHUD_LIB")

    with ExitStack() as stack:
        os.chdir(stack.enter_context(tempfile.TemporaryDirectory()))
        if not REAL_GPU:
            # With no rasteriser threads, the counts repeat.
            os.environ.update(DISPLAY=stack.enter_context(xvfb()), LP_NUM_THREADS="0")
        glbench("gputop", "-m startup")
        targets = Targets(f"The probe's cost on {recorded_context()['renderer']}")
        for section in sections:
            if section.__name__ in (sys.argv[1:] or [section.__name__]):
                section(targets)
    targets.finish()


if __name__ == "__main__":
    main()
