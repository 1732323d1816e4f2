"""Programs that we did not write: leaks agree with the engines' counts, and others have none."""

import re
from pathlib import Path

import pytest
from harness.needs import need_program
from harness.run import gputop, report

HERE = Path(__file__).parent
LOVE = ["love", HERE / "love"]
GODOT = ["godot3", "--audio-driver", "Dummy", "--path", HERE / "godot"]

pytestmark = [pytest.mark.compat, pytest.mark.usefixtures("x11")]


@pytest.fixture(autouse=True)
def private_home(isolated, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setenv("GSK_RENDERER", "gl")
    (tmp_path / ".neverball").mkdir()
    (tmp_path / ".neverball/neverballrc").write_text("width 160\nheight 120\nreflection 0\n")


def profile(program, *flags):
    """Returns the program's output, and its memory."""
    need_program(program[0])
    output = gputop("record", "-o", "run.gputop", *flags, "--", *program).stdout
    return output, report("run.gputop")["gpu_memory"][0]


@pytest.mark.parametrize("program", [LOVE, GODOT], ids=["love", "godot"])
def test_a_leak_agrees_with_the_engine(program, monkeypatch):
    monkeypatch.setenv("LEAK", "1")
    output, memory = profile(program)
    grown = int(re.search(r"engine grew by (\d+)", output)[1])
    assert grown >= 200 * 256 * 256 * 4
    assert memory["leaks"][0]["description"].startswith("256x256 ")
    assert memory["leaked_bytes"] == pytest.approx(grown, rel=0.02)
    assert memory["leaks"][0]["bytes_per_frame"] == pytest.approx(grown / 200, rel=0.02)


@pytest.mark.parametrize("program", [
    LOVE, GODOT, ["glxgears"], ["glmark2", "--size", "64x64", "-b", "desktop"],
    ["/usr/games/neverball"], ["gtk4-demo", "--run=gears"],
], ids=lambda program: Path(program[0]).name)
def test_a_steady_run_has_no_leak(program):
    memory = profile(program, "--frames", 110)[1]
    assert (memory["leaks"], memory["leaked_bytes"]) == ([], 0)
