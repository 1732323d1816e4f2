"""Captures with known contents, and servers that show them."""

import pytest
from harness import web
from harness.needs import need_feature


@pytest.fixture(scope="session", autouse=True)
def web_ui():
    need_feature("HAVE_WEB")


@pytest.fixture(scope="session")
def scene(web_ui, tmp_path_factory):
    """1,000 frames of the run that scene.h describes."""
    return web.write_scene(tmp_path_factory.mktemp("scene") / "base.gputop")


@pytest.fixture(scope="module")
def viewer(scene):
    with web.serve(scene, view=True) as server:
        yield server


@pytest.fixture(scope="session")
def hostile():
    """What must stay text in a page and in a label."""
    return '<img src=x onerror="window.hacked=1"></script><b>&amp;\\\n\'@STYLE@'


@pytest.fixture(scope="session")
def hostile_scene(web_ui, hostile, tmp_path_factory):
    path = tmp_path_factory.mktemp("hostile") / "<b>\".gputop"
    return web.write_scene(path, suffix=hostile)
