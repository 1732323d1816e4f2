"""
What the Vulkan layer costs, beside MangoHud's and Mesa's. Instructions are counted on simulated
anv. GPUTOP_TEST_REAL_GPU=1 measures time instead, on the machine's first GPU.
"""

import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from harness.display import xvfb
from harness.paths import GPUTOP
from harness.run import run
from harness.targets import Targets
from vulkan import support

PEERS = {
    "Mesa's overlay, gpu_timing": {
        "VK_INSTANCE_LAYERS": "VK_LAYER_MESA_overlay",
        "VK_LAYER_MESA_OVERLAY_CONFIG": "no_display,gpu_timing,output_file=overlay.txt"},
    "MangoHud": {"MANGOHUD": "1",
                 "MANGOHUD_CONFIG": "no_display,autostart_log=1,log_interval=0,output_folder=."},
}
DETAILS = {"gputop": "auto", "gputop, light": "light"}
# The least that exact times need: the program's own timestamp between each two passes.
FLOOR = "floor"
TOOLS = ["bare", *DETAILS, *PEERS, FLOOR]


def command_for(tool: str, arguments: str, under: Sequence[str] = ()) -> list[str]:
    command = [*under, str(support.GAMEFRAME), *arguments.split()]
    if tool == FLOOR:
        command += ["-t", "8192"]
    if tool not in DETAILS:
        return command
    return [str(GPUTOP), "record", "-o", f"{tempfile.mkdtemp(dir='.')}/bench.gputop", "--detail",
            DETAILS[tool], "--", *command]


def figures_in(text: str) -> dict[str, float]:
    return {key: float(value) for key, value in re.findall(r"(\w+)=([\d.]+)", text)}


def gameframe(tool: str, arguments: str, under: Sequence[str] = ()) -> dict[str, float]:
    return figures_in(run(*command_for(tool, arguments, under),
                          env={**os.environ, **PEERS.get(tool, {})}).stdout)


def instructions(tool: str, arguments: str, frames: int) -> float:
    """On the calling thread and outside the simulated kernel, in a frame after the warm-up."""
    gameframe(tool, f"{arguments} -n {support.WARM_UP_FRAMES + frames}", [
        "valgrind", "--tool=callgrind", "--instr-atstart=no", "--toggle-collect=sim_drm_ioctl",
        "--callgrind-out-file=callgrind.out"])
    return int(re.findall(r"^totals: (\d+)", Path("callgrind.out").read_text(), re.M)[0]) / frames


def show(targets: Targets, what: str, figures: dict[str, float], unit: str) -> dict[str, float]:
    """Prints the figures side by side, and returns what each tool adds."""
    bare = figures["bare"]
    for tool, value in figures.items():
        targets.show(f"{what}: {tool}", value, unit,
                     f"{value - bare:+,.3f}, {100 * (value / bare - 1):+.2f}%" * (tool != "bare"))
    return {tool: value - bare for tool, value in figures.items()}


def count(targets: Targets) -> None:
    for frame, arguments, frames in (("5 draws", "-p 2 -d 5", 2048), ("full frame", "", 64)):
        added = show(targets, frame, {
            tool: instructions(tool, f"-x -g 1 {arguments}", frames) for tool in TOOLS}, "instr.")
        for tool in DETAILS:
            targets.at_most(f"{frame}: added by {tool}", added[tool],
                            added["Mesa's overlay, gpu_timing"], "instr.")
    added = show(targets, "memory", {
        tool: gameframe(tool, "-x -g 1 -n 1500")["resident_kb"] / 1000 for tool in TOOLS}, "MB")
    targets.at_most("memory added", added["gputop"], 4, "MB")


def take_turns(arguments: str, copies: int, rounds: int) -> dict[str, float]:
    """The programs stay alive and run one at a time, so that drift hits each tool alike."""
    def frame_ms(program: "subprocess.Popen[str]", starts: str = ".") -> float:
        assert program.stdin and program.stdout
        print(starts, end="", file=program.stdin, flush=True)
        return figures_in(program.stdout.readline())["frame_ms"]

    times: dict[str, list[float]] = {tool: [] for tool in ("bare", *DETAILS, FLOOR)}
    with ExitStack() as stack:
        programs = [(tool, stack.enter_context(subprocess.Popen(
            command_for(tool, f"-i {arguments}"), text=True, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))) for tool in [*times] * copies]
        for _, program in programs:
            frame_ms(program, starts="")
        for tool, program in programs * rounds:
            times[tool].append(frame_ms(program))
    return {tool: statistics.median(values) for tool, values in times.items()}


def time_on_real_gpu(targets: Targets) -> None:
    """Offscreen, and so without the peers, which do their work at a present."""
    for labels, limit_pct in ((1, 1), (2, 3)):
        medians = take_turns(f"-n 250 -g {labels}", copies=2, rounds=5)
        added = show(targets, f"gameframe -g {labels}", medians, "ms")
        targets.at_most("added to a frame", 100 * added["gputop"] / medians["bare"], limit_pct, "%")


def main() -> None:
    targets = Targets("The Vulkan layer")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if os.environ.get("GPUTOP_TEST_REAL_GPU"):
            time_on_real_gpu(targets)
        else:
            with xvfb() as os.environ["DISPLAY"], support.anv():
                count(targets)
    targets.finish()


if __name__ == "__main__":
    main()
