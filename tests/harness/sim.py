"""Puts a test on a simulated Intel GPU, with the real drivers. See docs/intel.md."""

import os
import sysconfig
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

from sim.machine import LIBRARY, Machine, machine
from sim.tree import FREQUENCY_MHZ, TEMPERATURE_C

from harness.needs import need_feature, need_if_possible, need_program
from harness.paths import BUILD

__all__ = ["DRAW_MS", "ENGINE_BUSY_PCT", "FREQUENCY_MHZ", "GPU_BUSY_PCT", "POWER_W",
           "TEMPERATURE_C", "intel_gpu", "need_level_zero"]

DRAW_MS = 1
GPU_BUSY_PCT = 75
ENGINE_BUSY_PCT = 40
POWER_W = 15


def need_level_zero() -> None:
    """The simulated GPU's temperature, power and engines can be read only through this driver."""
    need_feature("HAVE_LEVEL_ZERO")
    driver = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "libze_intel_gpu.so.1")
    need_if_possible(driver.exists(), "Intel's Level Zero driver, which Debian 13 lacks")


@contextmanager
def intel_gpu(chip: str = "tigerlake", x11: bool = False, **settings: int) -> Iterator[Machine]:
    """
    Every process that the block starts is on the machine; with `x11`, GLX programs are too.
    Mesa falls back to llvmpipe in silence, so check that `gpu.chip.renderer` is in GL_RENDERER.
    """
    need_feature("HAVE_SIMULATION")
    with ExitStack() as stack:
        gpu = stack.enter_context(machine(BUILD / "tests/sim" / LIBRARY, chip, **settings))
        variables = gpu.variables()
        if x11:
            need_program("cage")
            need_program("Xwayland")
            need_program("xhost")
            variables["DISPLAY"] = stack.enter_context(gpu.x11())
        stack.enter_context(mock.patch.dict(os.environ, variables))
        yield gpu
