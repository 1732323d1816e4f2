"""
What the Vulkan layer costs, beside MangoHud's and Mesa's. Instructions are counted on simulated
anv and on lavapipe. GPUTOP_TEST_REAL_GPU=1 measures time instead, on the machine's first GPU.
"""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from harness.display import xvfb
from harness.paths import GPUTOP
from harness.run import record, report, run
from harness.targets import Targets
from harness.turns import figures_in, take_turns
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


def count(targets: Targets, frame: str, arguments: str, frames: int,
          held_to_mesa: Sequence[str]) -> None:
    added = show(targets, frame, {
        tool: instructions(tool, f"-x -g 1 {arguments}", frames) for tool in TOOLS}, "instr.")
    for tool in held_to_mesa:
        targets.at_most(f"{frame}: added by {tool}", added[tool],
                        added["Mesa's overlay, gpu_timing"], "instr.")


def count_without_gpu(targets: Targets) -> None:
    """Light detail gives what Mesa's overlay does. The default also times each pass, and those
    are most of a frame that has only 5 draws."""
    with support.lavapipe():
        count(targets, "lavapipe, 5 draws", "-p 2 -d 5", 256, ["gputop, light"])
    with support.anv():
        count(targets, "anv, 5 draws", "-p 2 -d 5", 2048, ["gputop, light"])
        count(targets, "anv, full frame", "", 64, list(DETAILS))
        added = show(targets, "memory", {
            tool: gameframe(tool, "-x -g 1 -n 1500")["resident_kb"] / 1000 for tool in TOOLS}, "MB")
    targets.at_most("memory added", added["gputop"], 4, "MB")


def time_on_real_gpu(targets: Targets) -> None:
    """Offscreen, and so without the peers, which do their work at a present."""
    for arguments, limit_pct in (("-g 1", 1), ("-g 2", 3), ("-g 1 -b 2", None)):
        added, = take_turns(["bare", *DETAILS, FLOOR], lambda tool: command_for(
            tool, f"-i -n 250 {arguments}"), ["frame_ms"], copies=3, rounds=5)
        targets.show(f"gameframe {arguments}: bare", added.pop("bare"), "ms")
        if limit_pct:
            targets.at_most("  gputop adds", added.pop("gputop"), limit_pct, "%")
        for tool, pct in added.items():
            targets.show(f"  {tool} adds", pct, "%")
        capture = record(support.GAMEFRAME, "-n", 1000, *arguments.split(),
                         name=f"{arguments}.gputop".replace(" ", "_")[1:])
        # The first frames are timed in full.
        targets.show("  gputop says that it adds",
                     report(capture, "--warmup", 0.3)["contexts"][0]["probe_cost_pct"], "%")


def main() -> None:
    targets = Targets("The Vulkan layer")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if os.environ.get("GPUTOP_TEST_REAL_GPU"):
            time_on_real_gpu(targets)
        else:
            with xvfb() as os.environ["DISPLAY"]:
                count_without_gpu(targets)
    targets.finish()


if __name__ == "__main__":
    main()
