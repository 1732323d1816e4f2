import os

import pytest
from harness.needs import need_feature
from harness.paths import BUILD
from harness.sysroot import Sysroot, write


@pytest.fixture
def root(tmp_path):
    return Sysroot(tmp_path / "root")


class StandIn:
    """Controls tests/device/standin_nvml.c."""

    def __init__(self, folder):
        self.folder = folder
        self.heal()

    def fail(self, function, how):
        write(self.folder, {"fault": f"nvml{function} {how}"})

    def heal(self):
        write(self.folder, {"fault": ""})

    def calls(self):
        """Pairs of a function and the bus of the GPU that it was called for."""
        path = self.folder / "calls"
        return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


@pytest.fixture
def nvml(tmp_path, monkeypatch):
    need_feature("HAVE_NVML")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "tests/device/nvml"), prepend=os.pathsep)
    monkeypatch.setenv("STANDIN_NVML", str(tmp_path / "nvml"))
    return StandIn(tmp_path / "nvml")
