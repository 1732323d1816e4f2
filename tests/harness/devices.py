"""Reads gputop's device output."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from harness.needs import need_mounts
from harness.paths import GPUTOP
from harness.run import background, gputop


def one_shot(*flags: object, **options: Any) -> Any:
    """The devices that --one-shot --json prints."""
    return json.loads(gputop("--one-shot", "--json", "--interval", 50, *flags,
                             **options).stdout)["devices"]


def readings(device: Any, field: str = "value") -> dict[str, Any]:
    return {reading["name"]: reading[field] for reading in device["readings"]}


def engines(device: Any) -> dict[str, Any]:
    return {engine["name"]: engine["busy_pct"] for engine in device["engines"]}


def processes(device: Any) -> dict[int, Any]:
    return {process["pid"]: process for process in device["processes"]}


def children(pid: int) -> list[int]:
    found = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True)
    return [int(word) for word in found.stdout.split()]


def with_mount(source: Path, target: str) -> list[str]:
    """The words that run a command which alone sees `source` at `target`."""
    need_mounts()
    return ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" "$1" && shift && exec "$@"',
            str(source), target]


class Stream:
    """The lines of a running `gputop --json`."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.line: Any = None

    def next(self) -> Any:
        assert self.process.stdout
        self.line = json.loads(self.process.stdout.readline())
        return self.line["devices"]

    def until(self, condition: Callable[[Any], object],
              advance: Callable[[int], object] = lambda _: None) -> Any:
        """
        Returns the devices of the first line for which `condition` holds of them. Before each
        line `advance` gets 1, 2 and so on, to keep a counter running: a single step can fall into
        a late answer, which the next one replaces.
        """
        deadline = time.monotonic() + 60
        for step in count(1):
            advance(step)
            if condition(devices := self.next()):
                return devices
            assert time.monotonic() < deadline, f"gave up at {self.line}"


@contextmanager
def stream(*flags: object, prefix: Sequence[object] = (), program: Path = GPUTOP,
           interval_ms: int = 50, **options: Any) -> Iterator[Stream]:
    with background(*prefix, program, "--json", "--interval", interval_ms, *flags,
                    stdout=subprocess.PIPE, **options) as process:
        yield Stream(process)
