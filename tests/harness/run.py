"""Runs the installed gputop."""

import csv
import io
import json
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from harness.paths import GPUTOP

# Only so that a hang fails: no test asserts on speed.
TIMEOUT_S = 180

T = TypeVar("T")


def run(*command: object, status: int | None = 0,
        **options: Any) -> "subprocess.CompletedProcess[str]":
    """Runs a command and checks its exit status, unless `status` is None."""
    options.setdefault("timeout", TIMEOUT_S)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run([str(word) for word in command], capture_output=True,
                            encoding="utf-8", errors="surrogateescape", **options)
    assert status in (None, result.returncode), (
        f"{result.args} gave status {result.returncode}\n{result.stdout}\n{result.stderr}")
    return result


def gputop(*arguments: object, **options: Any) -> "subprocess.CompletedProcess[str]":
    return run(GPUTOP, *arguments, **options)


def record(*program: object, flags: Sequence[object] = (), name: str = "run.gputop",
           **options: Any) -> Path:
    """Records a program into the current folder, and returns the capture."""
    gputop("record", "-o", name, *flags, "--", *program, **options)
    return Path(name).resolve()


def report(capture: Path | str, *flags: object) -> Any:
    return json.loads(gputop("report", "--json", *flags, capture).stdout)


def frames(capture: Path | str) -> list[dict[str, str]]:
    """The capture's CSV export: a row for each frame."""
    return list(csv.DictReader(io.StringIO(gputop("export", "--format", "csv", capture).stdout)))


@contextmanager
def background(*command: object, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    """Runs a command while the block does; it is ended afterwards if it still runs."""
    options.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen([str(word) for word in command], encoding="utf-8", errors="replace",
                          **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


def wait_for(condition: Callable[[], T | None], what: str, timeout_s: float = 60) -> T:
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result
