"""Skipping, with a reason. In CI, a test that could have run there fails instead."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from harness.paths import BUILD

# Such a test runs alone, after the others have run side by side.
needs_a_free_core = pytest.mark.alone


class Disturbed(AssertionError):
    """The one failure after which a test runs again; setup.cfg names it."""


@contextmanager
def retried() -> Iterator[None]:
    """
    In a test that needs a free core: for measured times and shares, which another program can
    still spoil. Exact answers, such as counts and frame numbers, stay outside and get one try.
    """
    try:
        yield
    except AssertionError as error:
        raise Disturbed(error) from error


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


def need_namespaces(*command: str) -> None:
    """`command` makes some. Chroots, Docker and Ubuntu 24.04 refuse that, at least to users."""
    need_program(command[0])
    tried = subprocess.run([*command, "true"], capture_output=True, text=True)
    need(tried.returncode == 0, f"namespaces, which are refused here ({tried.stderr.strip()})")


def need_bwrap() -> None:
    need_namespaces("bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc")


def need_mounts() -> None:
    need_root()
    need_namespaces("unshare", "--mount")


def need_feature(macro: str) -> None:
    """For a part that configure can leave out, such as HAVE_WEB."""
    need(f"#define {macro} 1" in (BUILD / "config.h").read_text(), f"a build with {macro}")
