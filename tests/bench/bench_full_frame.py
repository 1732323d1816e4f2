"""What the probe adds to a frame like a game's, beside MangoHud, and whether it says so itself.

It counts instructions on simulated iris. With GPUTOP_TEST_REAL_GPU=1 it measures wall time on the
GPU behind $DISPLAY instead. Arguments name the sections to run. MANGOHUD_LIB can list several
releases, with colons between them.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from harness.paths import BUILD, GPUTOP, SOURCE
from harness.targets import Targets
from harness.turns import take_turns

GAMEFRAME = str(BUILD / "tests/bench/gameframe")
MANGOHUDS = {f"MangoHud {number}" if number > 1 else "MangoHud": path for number, path in enumerate(
    (os.environ.get("MANGOHUD_LIB") or
     f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/mangohud/libMangoHud.so").split(":"), 1)}
VISIBLE_HUD = "MangoHud, visible"
FLOOR = "a timestamp after each pass"
REAL_GPU = bool(os.environ.get("GPUTOP_TEST_REAL_GPU"))
ROUNDS = int(os.environ.get("ROUNDS", 7))
COPIES = 4
CAPTURE = Path("bench.gputop")


def under(tool: str, command: Sequence[str], capture: Path = CAPTURE) -> list[str]:
    """`tool` is "bare", FLOOR, a MangoHud, or "gputop" and its options."""
    if tool.startswith("gputop"):
        capture.unlink(missing_ok=True)
        return [str(GPUTOP), "record", *tool.split()[1:], "-o", str(capture), "--", *command]
    if tool == VISIBLE_HUD:
        return ["env", f"LD_PRELOAD={MANGOHUDS['MangoHud']}", "MANGOHUD=1", *command]
    if tool in MANGOHUDS:
        config = f"no_display,autostart_log=1,log_interval=0,output_folder={Path.cwd()}"
        return ["env", f"LD_PRELOAD={MANGOHUDS[tool]}", "MANGOHUD=1", f"MANGOHUD_CONFIG={config}",
                *command]
    return [*command, *["-t"] * (tool == FLOOR)]


def run(tool: str, command: Sequence[str]) -> str:
    command = under(tool, command)
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr}")
    return result.stdout


def figure(output: str, pattern: str) -> float:
    return float(re.findall(pattern + r"\s*([\d.]+)", output, re.MULTILINE)[0])


def recorded() -> Any:
    return json.loads(run("bare", [str(GPUTOP), "report", "--json", str(CAPTURE)]))["contexts"][0]


def added_pct(tools: Sequence[str], rounds: int,
              measure: Callable[[str], float]) -> dict[str, float]:
    """The tools take turns in a changing order. Each round is compared with its own bare run."""
    order = ["bare", *tools]
    results = [{tool: measure(tool) for tool in order[i % len(order):] + order[:i % len(order)]}
               for i in range(rounds)]
    return {"bare": statistics.median(result["bare"] for result in results)} | {
        tool: statistics.median(100 * (result[tool] / result["bare"] - 1) for result in results)
        for tool in tools}


def show(targets: Targets, what: str, added: dict[str, float], unit: str, limit_pct: float) -> None:
    targets.show(f"{what}: bare", added.pop("bare"), unit)
    targets.at_most("  gputop adds", added.pop("gputop"), limit_pct, "%")
    for tool, pct in added.items():
        targets.show(f"  {tool} adds", pct, "%")


def count_instructions(tool: str, arguments: str) -> tuple[float, float]:
    """Returns all of a frame's, and those that are steady. The rest are the C library's work for
    the driver, which moves by a percent with the layout of the heap."""
    frames = 20
    run(tool, ["valgrind", "--tool=callgrind", "--instr-atstart=no", "--toggle-collect=draw_frame*",
               "--compress-strings=no", "--callgrind-out-file=callgrind.out", GAMEFRAME,
               "-n", str(frames), "-w", "40", *arguments.split()])
    total = steady = 0
    place = {"ob": "", "cob": "", "cfn": ""}
    for line in Path("callgrind.out").read_text().splitlines():
        if not (cost := re.fullmatch(r"[-+*\d]+ (\d+)", line)):
            key, _, place[key] = line.partition("=")
            continue
        count = int(cost[1])
        if place.pop("calls", None) is None:
            total += count
            steady += count * (not re.search(r"/(libc|libsim)\.so", place["ob"]))
            continue
        callee = place.pop("cob", "")
        steady += count * ("libgputop" in place["ob"] and "/libc.so" in callee)
        # The simulated kernel's work would not be the program's, and it varies with the clock.
        total -= count * ("/libsim.so" in callee and place["cfn"].endswith(("ioctl", "mmap")))
    return total / frames, steady / frames


def instructions(targets: Targets) -> None:
    from harness import sim  # it needs pytest, which a machine with a real GPU can do without

    with sim.intel_gpu():
        for arguments, limit_pct in (("", 1), ("-g 2", 3)):
            total, bare = count_instructions("bare", arguments)
            added = statistics.median(count_instructions("gputop", arguments)[1] - bare
                                      for _ in range(3))
            targets.show(f"instructions in draw_frame {arguments}: bare", total)
            targets.at_most("  gputop adds", 100 * added / total, limit_pct, "%")


def glthread(targets: Targets) -> None:
    """A long run less a short one leaves out the syncs that make the probe's query objects."""
    from harness import sim
    from loader.support import LIBRARY, compile_c

    counter = compile_c(SOURCE / "tests/bench/count_syncs.c", LIBRARY)
    few, many = 200, 1200

    def syncs(tool: str, frames: int) -> float:
        return figure(run(tool, ["env", "mesa_glthread=true", f"LD_PRELOAD={preloaded}", GAMEFRAME,
                                 "-w", "0", "-n", str(frames)]), "syncs=")

    with sim.intel_gpu():
        preloaded = f"{counter}:{os.environ['LD_PRELOAD']}"
        first = {tool: syncs(tool, few) for tool in ("bare", "gputop")}
        later = {tool: (syncs(tool, many) - first[tool]) / (many - few) for tool in first}
    if not later["bare"]:
        print("  this Mesa does not show the frame's own sync, so syncs are left out")
        return
    targets.show("syncs in a frame under Mesa's glthread: bare", later["bare"])
    targets.at_most("  gputop adds", later["gputop"] - later["bare"], 0)
    targets.show(f"  and in all of the first {few} frames", first["gputop"] - first["bare"])


def frame_times(tools: Sequence[str], command: Sequence[str]) -> list[dict[str, float]]:
    """The mean has all of a tool's cost. A quick frame leaves out what it does only now and then,
    but repeats far better. MangoHud's log and gputop's overlay each start after a second."""
    return take_turns(["bare", *tools], lambda tool: under(
        tool, [*command, "-i", "-n", "200", "-W", "1500"],
        Path(tempfile.mkdtemp(dir=".")) / CAPTURE), ["frame_ms", "quick_ms"], COPIES, ROUNDS)


def time_frames(targets: Targets, what: str, command: Sequence[str], limit_pct: float) -> None:
    mean, quick = frame_times(["gputop", FLOOR, *MANGOHUDS], command)
    show(targets, what, mean, "ms", limit_pct)
    show(targets, "  a quick one", quick, "ms", limit_pct)
    run("gputop", [*command, "-W", "200"])
    targets.show("  gputop says that it adds", recorded()["probe_cost_pct"], "%")


def pbuffer(targets: Targets) -> None:
    time_frames(targets, "a frame on an EGL pbuffer", [GAMEFRAME], 1)


def window(targets: Targets) -> None:
    time_frames(targets, "a frame in a GLX window", [GAMEFRAME, "-x"], 1)


def threaded(targets: Targets) -> None:
    time_frames(targets, "the same with a threaded driver",
                ["env", "__GL_THREADED_OPTIMIZATIONS=1", "mesa_glthread=true", GAMEFRAME, "-x"], 1)


def groups(targets: Targets) -> None:
    time_frames(targets, "a frame with a debug group around each draw", [GAMEFRAME, "-g", "2"], 3)


def overlay(targets: Targets) -> None:
    command = [GAMEFRAME, "-x", "-z", "320"]
    for tool in ("gputop --overlay", VISIBLE_HUD):
        if not figure(run(tool, [*command, "-n", "1", "-W", "1500"]), "lit_pixels="):
            sys.exit(f"{tool} showed nothing")
    added, _ = frame_times(["gputop", "gputop --overlay", VISIBLE_HUD], command)
    targets.show("a frame in a GLX window: bare", added["bare"], "ms")
    targets.show("  gputop adds", added["gputop"], "%")
    targets.show("  MangoHud's visible HUD adds", added[VISIBLE_HUD], "%")
    targets.at_most("  gputop with its overlay adds", added["gputop --overlay"],
                    added[VISIBLE_HUD], "%")


def shaders(targets: Targets) -> None:
    """A material's time should be what leaving it out saves."""
    command = [GAMEFRAME, "-s", "128", "-n", "60", "-w", "10"]
    whole_ms = figure(run("bare", command), "frame_ms=")
    targets.at_most("time added to a GPU-bound frame",
                    100 * (figure(run("gputop", command), "frame_ms=") / whole_ms - 1), 1, "%")
    times = {shader["name"]: shader["gpu_ms"] for shader in recorded()["shaders"]}
    for material in (5, 2):
        saved_ms = whole_ms - figure(run("bare", [*command, "-o", str(material)]), "frame_ms=")
        found_ms = times[f"material {material}"]
        targets.show(f"material {material}", found_ms, "ms", f"leaving it out saves {saved_ms:.3f}")
        targets.at_most("  its error", 100 * abs(found_ms / saved_ms - 1), 5, "%")


def glmark2(targets: Targets) -> None:
    if not shutil.which("glmark2"):
        print("  glmark2 is not installed, so its score is left out")
        return
    scenes = [word for scene in ("build", "texture", "shading")
              for word in ("-b", f"{scene}:duration=0.5")]
    command = ["glmark2", "--off-screen", *scenes, *os.environ.get("GLMARK2_FLAGS", "").split()]
    added = added_pct(["gputop"], ROUNDS, lambda tool: 1000 / figure(run(tool, command), "Score:"))
    show(targets, "a frame of glmark2", added, "ms", 1)


def main() -> None:
    sections = ([pbuffer, window, threaded, groups, overlay, shaders, glmark2] if REAL_GPU
                else [instructions, glthread])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        targets = Targets("The probe's cost in a full frame")
        for section in sections:
            if section.__name__ in (sys.argv[1:] or [section.__name__]):
                section(targets)
    targets.finish()


if __name__ == "__main__":
    main()
