"""
What the Vulkan layer costs, beside MangoHud's and Mesa's. Instructions are counted on lavapipe and
on simulated anv. GPUTOP_TEST_REAL_GPU=1 measures time instead, on the machine's first GPU.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from harness.display import xvfb
from harness.paths import GPUTOP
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
TOOLS = ["bare", *DETAILS, *PEERS]


def gameframe(tool: str, arguments: str, under: Sequence[str] = ()) -> dict[str, float]:
    command = [*under, str(support.GAMEFRAME), *arguments.split()]
    if tool in DETAILS:
        Path("bench.gputop").unlink(missing_ok=True)
        command = [str(GPUTOP), "record", "-o", "bench.gputop", "--detail", DETAILS[tool], "--",
                   *command]
    result = subprocess.run(command, env={**os.environ, **PEERS.get(tool, {})}, text=True,
                            capture_output=True, check=False)
    if result.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr}")
    return {key: float(value) for key, value in re.findall(r"(\w+)=([\d.]+)", result.stdout)}


def instructions(tool: str, arguments: str, frames: int) -> float:
    """On the calling thread, in a frame after the warm-up."""
    gameframe(tool, f"{arguments} -n {support.WARM_UP_FRAMES + frames}", [
        "valgrind", "--tool=callgrind", "--instr-atstart=no", "--collect-atstart=no",
        "--callgrind-out-file=callgrind.out"])
    return int(re.findall(r"^totals: (\d+)", Path("callgrind.out").read_text(), re.M)[0]) / frames


def show(targets: Targets, what: str, figures: dict[str, float], unit: str) -> dict[str, float]:
    """Prints the figures side by side, and returns what each tool adds."""
    bare = figures["bare"]
    for tool, value in figures.items():
        targets.show(f"{what}: {tool}", value, unit,
                     f"{value - bare:+,.3f}, {100 * (value / bare - 1):+.2f}%" * (tool != "bare"))
    return {tool: value - bare for tool, value in figures.items()}


def count(targets: Targets, name: str, driver: AbstractContextManager[object]) -> None:
    with driver:
        added = show(targets, f"{name}, 5 draws", {
            tool: instructions(tool, "-x -p 2 -d 5 -g 1", 256) for tool in TOOLS}, "instr.")
        targets.at_most(f"{name}: instructions that GPU time adds", added["gputop, light"],
                        added["Mesa's overlay, gpu_timing"])
        if name != "anv":
            return
        show(targets, "anv, full frame", {
            tool: instructions(tool, "-x -g 1", 16) for tool in TOOLS}, "instr.")
        added = show(targets, "anv, memory", {
            tool: gameframe(tool, "-x -g 1 -n 3000")["resident_kb"] / 1000 for tool in TOOLS}, "MB")
        targets.at_most("memory added", added["gputop"], 4, "MB")


def time_on_real_gpu(targets: Targets) -> None:
    """Offscreen, where the peers do next to nothing, as they work at a present."""
    for labels in (1, 2):
        rounds = [{tool: gameframe(tool, f"-n 3000 -g {labels}")["frame_ms"]
                   for tool in ("bare", *DETAILS)} for _ in range(7)]
        medians = {tool: statistics.median(row[tool] for row in rounds) for tool in rounds[0]}
        added = show(targets, f"gameframe -g {labels}", medians, "ms")
        targets.at_most("added to the frame", 100 * added["gputop"] / medians["bare"],
                        1 if labels == 1 else 3, "%")


def main() -> None:
    targets = Targets("The Vulkan layer")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if os.environ.get("GPUTOP_TEST_REAL_GPU"):
            time_on_real_gpu(targets)
        else:
            with xvfb() as os.environ["DISPLAY"]:
                count(targets, "lavapipe", support.lavapipe())
                count(targets, "anv", support.anv())
    targets.finish()


if __name__ == "__main__":
    main()
