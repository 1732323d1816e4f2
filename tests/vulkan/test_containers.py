"""The layer in Steam's container, in Flatpak, and in a 32-bit system. Steam is not run."""

import os
import shutil

import pytest
from harness import debian
from harness.needs import need_bwrap
from loader.conftest import clean_source  # noqa: F401
from loader.support import Run
from loader.test_builds import build, need_32_bit
from loader.test_games import INSTALLS, STEAM_RUNTIME, flatpak, x86_64  # noqa: F401

from vulkan.support import CLIENT, FRAMES


def check(result, frames=FRAMES):
    context, = result.drawn
    assert (context["api"], context["frames"], context["lost"]) == ("vulkan", frames, 0)
    assert context["gpu_ms"]["min"] > 0


@INSTALLS
def test_a_steam_launch_option(lavapipe, launcher):
    need_bwrap()
    check(Run(*STEAM_RUNTIME, "/", os.path.abspath(shutil.copy(CLIENT, ".")), launcher=launcher))


@pytest.mark.compat
@INSTALLS
@pytest.mark.parametrize("flatpak", [CLIENT], indirect=True, ids=["client"])
def test_flatpak_run(lavapipe, flatpak, launcher):  # noqa: F811
    *words, application = flatpak
    check(Run(*words, f"--env=VK_ICD_FILENAMES={os.environ['VK_ICD_FILENAMES']}", application,
              launcher=launcher))


@pytest.fixture
def debian_i386():
    need_32_bit()
    with debian.root("bookworm", "mesa-vulkan-drivers,vulkan-tools", "--arch=i386",
                     ready="GPUTOP_TEST_DEBIAN_I386") as root:
        yield root


@pytest.mark.compat
def test_a_32_bit_program(debian_i386, clean_source, x11, monkeypatch):  # noqa: F811
    need_bwrap()
    prefix = build(clean_source, "install", "--enable-probe32")
    monkeypatch.setenv("VK_ICD_FILENAMES", "/usr/share/vulkan/icd.d/lvp_icd.i686.json")
    result = Run(*STEAM_RUNTIME, debian_i386, "vkcube", "--c", 30, "--width", 64, "--height", 64,
                 launcher=[prefix / "bin/gputop"])
    check(result, 30)
    assert result.drawn[0]["draws"]["max"] == 1
