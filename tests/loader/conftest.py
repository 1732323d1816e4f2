"""Fixtures for the tests of how programs are reached."""

import shutil

import pytest
from harness import display
from harness.needs import need_feature
from harness.paths import BUILD, SOURCE
from harness.run import run

from loader.support import make_vendor


@pytest.fixture(autouse=True)
def intercepting(isolated, monkeypatch, tmp_path):
    need_feature("HAVE_GLX")
    need_feature("HAVE_EGL")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CACHE_HOME")


@pytest.fixture(scope="session")
def vendor_variables(tmp_path_factory):
    return make_vendor(tmp_path_factory.mktemp("vendor"))


@pytest.fixture
def vendor(vendor_variables, monkeypatch, tmp_path):
    """Puts the counting vendor library under every program; see vendor_swaps()."""
    for name, value in vendor_variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("SWAP_LOG", str(tmp_path / "swaps"))
    return vendor_variables


@pytest.fixture
def wayland(monkeypatch):
    with display.weston() as name:
        monkeypatch.setenv("WAYLAND_DISPLAY", name)
        yield


@pytest.fixture(scope="session")
def clean_source(tmp_path_factory):
    """A source tree that can be configured again, even if this build is inside the real one."""
    if BUILD != SOURCE:
        return SOURCE
    copy = tmp_path_factory.mktemp("source") / "gputop"
    shutil.copytree(SOURCE, copy, symlinks=True, ignore=shutil.ignore_patterns(".git", "stage"))
    run("make", "-C", copy, "distclean")
    return copy
