"""Puts a test on a simulated Intel GPU, with the real drivers. See docs/intel.md."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest import mock

from sim.machine import LIBRARY, Machine, machine
from sim.tree import FREQUENCY_MHZ, TEMPERATURE_C

from harness.needs import need_feature, need_program
from harness.paths import BUILD

__all__ = ["DRAW_MS", "ENGINE_BUSY_PCT", "FREQUENCY_MHZ", "GPU_BUSY_PCT", "POWER_W",
           "TEMPERATURE_C", "intel_gpu"]

DRAW_MS = 1
GPU_BUSY_PCT = 75
ENGINE_BUSY_PCT = 40
POWER_W = 15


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
