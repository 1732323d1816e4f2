"""Fixtures for the probe's tests."""

import os

import pytest
from harness.needs import need_feature, need_if_possible

# Read now: tests run with it removed.
REAL_DISPLAY = os.environ.get("DISPLAY")


@pytest.fixture(autouse=True)
def with_the_probe():
    need_feature("HAVE_GLX")
    need_feature("HAVE_EGL")


@pytest.fixture
def shader_cache(isolated, monkeypatch, tmp_path_factory):
    """For tests that make many contexts: llvmpipe spends most of its time compiling."""
    monkeypatch.delenv("MESA_SHADER_CACHE_DISABLE")
    monkeypatch.setenv("MESA_SHADER_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "shaders"))


@pytest.fixture
def real_gpu(monkeypatch):
    """The machine's own GPU and display, for those who ask for it."""
    need_if_possible(os.environ.get("GPUTOP_TEST_REAL_GPU") and REAL_DISPLAY,
                     "a real GPU behind $DISPLAY, and GPUTOP_TEST_REAL_GPU=1")
    monkeypatch.setenv("DISPLAY", REAL_DISPLAY)
