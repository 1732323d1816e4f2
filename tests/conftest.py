"""Fixtures that every end-to-end test can use."""

import os
import signal
from collections import Counter

import pytest
from harness import display


def pytest_configure(config):
    """A shell's background job ignores these, and every program under test would inherit that."""
    for number in (signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("alone"):
            item.add_marker(pytest.mark.flaky(reruns=2, reruns_delay=2))
    if hasattr(config, "workerinput"):
        # Workers take whole files. With the largest first, they end together.
        sizes = Counter(item.path for item in items)
        items.sort(key=lambda item: (-sizes[item.path], item.path))


@pytest.fixture(scope="session")
def x_display():
    """The name of a private Xvfb."""
    with display.xvfb() as name:
        yield name


@pytest.fixture
def x11(x_display, monkeypatch):
    """Points DISPLAY at the private Xvfb."""
    monkeypatch.setenv("DISPLAY", x_display)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path, tmp_path_factory):
    """Keeps a test away from the user's display, viewer and files."""
    for name in list(os.environ):
        if name.startswith("GPUTOP_") and not name.startswith("GPUTOP_TEST_"):
            monkeypatch.delenv(name)
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "NO_COLOR", "SUDO_UID", "SUDO_GID", "TMUX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path_factory.mktemp("run")))
    # Each run on a terminal is kept there, and deletes older ones: the user's, or another worker's.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("MESA_SHADER_CACHE_DISABLE", "true")
    # With no threads of its own, llvmpipe finishes at each flush, and survives a fork.
    monkeypatch.setenv("LP_NUM_THREADS", "0")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def mangohud(x11, monkeypatch):
    """On any GPU but AMD's, MangoHud opens every X display to look for NVIDIA's, and can hang."""
    monkeypatch.setenv("force_gl_renderer", "AMD")


@pytest.fixture
def rasteriser_threads(isolated, monkeypatch):
    """Lets llvmpipe draw behind the program, as it does for users."""
    monkeypatch.setenv("LP_NUM_THREADS", "2")
