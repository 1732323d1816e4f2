"""Skipping, with a reason. In CI, a test that could have run there fails instead."""

import os
import shutil

import pytest

from harness.paths import BUILD

# For a known answer that holds only while nothing else takes the program's core.
needs_a_free_core = pytest.mark.flaky(reruns=2, reruns_delay=2)


def need(available: object, what: str) -> None:
    """For what `scripts/deps` installs, and for root: CI has all of these."""
    if available:
        return
    if os.environ.get("GPUTOP_TEST_STRICT"):
        pytest.fail(f"needs {what}, which CI must have")
    pytest.skip(f"needs {what}")


def need_if_possible(available: object, what: str) -> None:
    """For what CI cannot have: hardware, or software that its distribution lacks."""
    if not available:
        pytest.skip(f"needs {what}")


def need_program(name: str) -> None:
    need(shutil.which(name), f"the program {name}")


def need_root() -> None:
    need(os.geteuid() == 0, "root")


def need_feature(macro: str) -> None:
    """For a part that configure can leave out, such as HAVE_WEB."""
    need(f"#define {macro} 1" in (BUILD / "config.h").read_text(), f"a build with {macro}")
