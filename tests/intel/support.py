"""What the Intel tests share: ways to ask gputop, and the libraries of other Debian releases."""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness.needs import need, need_if_possible
from harness.paths import GPUTOP, LIBEXEC, STAGE
from harness.run import background, run

LIBRARIES = "usr/lib/x86_64-linux-gnu"
RELEASES = [Path(name) for name in os.environ.get("GPUTOP_TEST_RELEASES", "").split(":") if name]
INTERVAL = ("--interval", 100)


@dataclass
class System:
    """The machine's own libraries, or those that unpack-release put in `root`."""

    root: Path = Path("/")

    def need_library(self, name: str) -> None:
        found = (self.root / LIBRARIES / name).exists()
        (need if self.root == Path("/") else need_if_possible)(found, f"{name} in {self.root}")

    def command(self, program: Path | str) -> list[str]:
        """Newer libraries need their own libc, and so their own dynamic linker."""
        path = str(self.root / "usr/bin" / program)
        if self.root == Path("/"):
            return [path]
        libraries = self.root / LIBRARIES
        return [str(libraries / "ld-linux-x86-64.so.2"), "--library-path", str(libraries), path]

    def gputop(self) -> Path:
        """A gputop whose sampler uses these libraries."""
        if self.root == Path("/"):
            return GPUTOP
        copy, sampler = (Path("copy").resolve() / path.relative_to(STAGE)
                         for path in (GPUTOP, LIBEXEC / "gputop-sampler"))
        for path in (copy, sampler):
            path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(GPUTOP, copy)
        real = shlex.join(self.command(LIBEXEC / "gputop-sampler"))
        sampler.write_text(f'#!/bin/sh\nexec {real} "$@"\n')
        sampler.chmod(0o755)
        return copy


OWN = pytest.param(System(), id="own")
NEWER = [pytest.param(System(root), id=root.name) for root in RELEASES] or [pytest.param(
    None, id="newer",
    marks=pytest.mark.skip(reason="needs a newer Debian's libraries in $GPUTOP_TEST_RELEASES"))]


def one_shot(*flags: object, program: object = GPUTOP) -> dict:
    """What gputop measures in one interval, by PCI address."""
    output = run(program, "--one-shot", "--json", *INTERVAL, *flags).stdout
    return by_address(json.loads(output))


def by_address(sample: dict) -> dict:
    return {device["bdf"]: device for device in sample["devices"]}


def readings(device: dict) -> dict:
    return {reading["name"]: reading for reading in device["readings"]}


def sysman_values(device: dict) -> dict:
    """The known readings that came from Level Zero, as sysfs and fdinfo fill any gaps."""
    return {name: reading["value"] for name, reading in readings(device).items()
            if reading["source"] == "Level Zero" and reading["value"] is not None}


class Watch:
    """The lines of a gputop that keeps running."""

    def __init__(self, process: subprocess.Popen) -> None:
        self.process = process

    def next(self) -> dict:
        line = self.process.stdout.readline()
        assert line, "gputop ended"
        return json.loads(line)

    def until(self, condition) -> dict:
        for _ in range(600):
            if condition(sample := self.next()):
                return sample
        raise AssertionError(f"it never happened; the last sample was {sample}")

    def until_device(self, address: str, condition) -> dict:
        def holds(sample):
            return address in by_address(sample) and condition(by_address(sample)[address])

        return by_address(self.until(holds))[address]


@contextmanager
def watch(*flags: object, program: object = GPUTOP) -> Iterator[Watch]:
    with background(program, "--json", *INTERVAL, *flags, stdout=subprocess.PIPE) as process:
        yield Watch(process)
