"""GPU memory in the terminal and in the page."""

from pathlib import Path

import pytest
from harness import browser
from harness.needs import need_feature
from harness.paths import BUILD, GPUTOP
from harness.run import gputop, record
from harness.terminal import Terminal

OBJECTS = BUILD / "tests/memory/objects"
LEAK = "400 x 64x64 RGBA8, 6.25 MiB, 16.0 KiB a frame"


@pytest.fixture(autouse=True)
def with_the_probe():
    need_feature("HAVE_EGL")


def test_the_tab_has_the_leak_and_the_sizes():
    need_feature("HAVE_TUI")
    with Terminal(GPUTOP, "view", record(OBJECTS, "leak", 400), columns=100) as terminal:
        terminal.open("Memory")
        terminal.expect(f"Leak +{LEAK}")
        terminal.expect(r"textures +440 +6\.88 MiB")
        terminal.resize(20, 5)
        terminal.press("q")
        assert terminal.wait() == 0


def open_memory_view(page, *scene):
    gputop("report", "--html", "-o", "page.html", record(OBJECTS, *scene))
    page.open(Path("page.html").resolve().as_uri())
    page.click("#tab-memory")


def test_the_page_has_the_leak_and_keeps_labels_as_text():
    need_feature("HAVE_WEB")
    with browser.chromium() as page:
        open_memory_view(page, "leak", 400)
        assert LEAK in page.text("[aria-label=Leaks]")
        assert "Textures 440 6.88 MiB" in page.text("[aria-label=Kinds]")
        assert page.count("[aria-label='Objects, estimated'] canvas") > 0
        open_memory_view(page, "sizes")
        assert "<b>" in page.text("[aria-label=Largest]")
        assert page.count("[aria-label=Largest] b") == 0
        assert page.problems() == []
