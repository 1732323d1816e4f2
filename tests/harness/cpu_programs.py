"""Builds the programs that the CPU tests profile, as users build theirs: optimized, and with no
frame pointers. The project's own flags, which can hold -O0 or a sanitizer, stay out of it."""

import re
from pathlib import Path

from harness.paths import SOURCE
from harness.run import run

PROGRAMS = SOURCE / "tests/cpu/programs"


def build(source: str, output: Path, *flags: str, compiler: str | None = None) -> Path:
    compiler = compiler or ("g++" if source.endswith(".cpp") else "gcc")
    run(compiler, "-O2", "-g", "-fomit-frame-pointer", "-pthread", PROGRAMS / source, "-o", output,
        *flags)
    return output


def perf_record(output: Path) -> list[object]:
    """The words that run a command under the peer."""
    return ["perf", "record", "-q", "-N", "-F", "1000", "--call-graph", "dwarf", "-o", output, "--"]


def perf_shares(data: Path) -> dict[str, float]:
    """Each function's own share in percent, as `perf report` has it."""
    text = run("perf", "report", "-i", data, "--stdio", "--no-children", "--no-inline", "-g",
               "none", "--sort", "symbol").stdout
    return {name: float(share) for share, name in re.findall(r"([\d.]+)% +\[.\] (\S+)", text)}
