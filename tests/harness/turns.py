"""Compares programs that differ by a percent, where two runs of one can differ by ten."""

import re
import statistics
import subprocess
from collections.abc import Callable, Sequence
from contextlib import ExitStack


def figures_in(text: str) -> dict[str, float]:
    return {key: float(value) for key, value in re.findall(r"(\w+)=([\d.]+)", text)}


def take_turns(tools: Sequence[str], command_for: Callable[[str], Sequence[str]],
               keys: Sequence[str], copies: int, rounds: int) -> list[dict[str, float]]:
    """
    Each command prints a line of KEY=NUMBER, and again for each character that it reads. All stay
    alive and run one at a time, so drift hits them alike; the copies even out luck in memory
    layout. For each key, returns the first tool's figure and the percentage that each other adds
    to it. Disturbances only add time, so a tool's figure is the first quartile of its turns.
    """
    def figures(program: "subprocess.Popen[str]", starts: str = ".") -> dict[str, float]:
        assert program.stdin and program.stdout
        print(starts, end="", file=program.stdin, flush=True)
        return figures_in(program.stdout.readline())

    def added(key: str) -> dict[str, float]:
        bare, *others = (statistics.quantiles([result[tool][key] for result in results])[0]
                         for tool in tools)
        return dict(zip(tools, [bare, *(100 * (other / bare - 1) for other in others)],
                        strict=True))

    with ExitStack() as stack:
        groups = [{tool: stack.enter_context(subprocess.Popen(
            command_for(tool), text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL)) for tool in tools} for _ in range(copies)]
        for group in groups:
            for program in group.values():
                figures(program, starts="")
        results = [{tool: figures(group[tool]) for tool in [*tools[turn:], *tools[:turn]]}
                   for i in range(rounds) for turn in [i % len(tools)] for group in groups]
    return [added(key) for key in keys]
