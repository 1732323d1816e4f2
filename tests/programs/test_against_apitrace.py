"""Unmodified programs, with apitrace counting the same run."""

import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from harness.needs import need_program, needs_a_free_core, retried
from harness.run import frames, record, report, run

pytestmark = [pytest.mark.compat, needs_a_free_core,
              pytest.mark.usefixtures("x11", "rasteriser_threads")]

FRAMES = 8
DRAW = re.compile(r"gl(Multi)?Draw(Arrays|Elements|RangeElements)|gl(Begin|CallLists?|Rect\w+)$")
MPV = ("mpv --no-config --vo=gpu --gpu-sw=yes --gpu-context=x11egl --ao=null "
       "av://lavfi:testsrc=size=320x240:rate=24")
KITTY = "kitty --config NONE -o remember_window_size=no -o initial_window_width=320 sleep 60"
PROGRAMS = [
    "chromium-bsu --window --vidmode 0 --noaudio",
    "etr",
    KITTY,
    "minetest --config small.conf --go --world world --name player",
    MPV,
    "neverball",
    "supertux2 --renderer opengl -g 640x480 -w --disable-sound --disable-music",
]


@pytest.fixture(autouse=True)
def own_home(isolated, monkeypatch):
    monkeypatch.setenv("HOME", os.getcwd())
    monkeypatch.setenv("PATH", os.environ["PATH"] + ":/usr/games")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    Path("small.conf").write_text("screen_w=320\nscreen_h=240\nviewing_range=30\n")
    Path("world").mkdir()
    Path("world/world.mt").write_text("gameid = minetest\n")


def traced_frames():
    """Each frame's calls. Those that go into a display list are not made then."""
    dump = run("apitrace", "dump", "--calls", "0-400000", "run.trace").stdout
    result, in_list = [Counter()], False
    for name, arguments in re.findall(r"^\d+ (?:@\d+ )?(\w+)\((.*)", dump, re.MULTILINE):
        in_list = in_list and name != "glEndList" or (
            name == "glNewList" and "GL_COMPILE)" in arguments)
        result[-1][name] += not in_list
        if "SwapBuffers" in name:
            result.append(Counter())
    return result[:-1]


@pytest.mark.parametrize("command", PROGRAMS, ids=lambda command: command.split()[0])
def test_draws_and_links_are_apitrace_s(command):
    need_program("apitrace")
    need_program(command.split()[0])
    api = "egl" if command == MPV else "glx"
    (tracer,) = Path("/usr/lib").glob(f"*/apitrace/wrappers/{api}trace.so")
    capture = record("env", f"LD_PRELOAD={tracer}", "TRACE_FILE=run.trace",
                     shutil.which(command.split()[0]), *command.split()[1:],
                     flags=("--frames", FRAMES + 4, "--duration", 30))
    ours, theirs = frames(capture)[:FRAMES], traced_frames()[:FRAMES]
    assert len(ours) == len(theirs) == FRAMES
    assert [int(row["draws"]) for row in ours] == [
        sum(count for name, count in frame.items() if DRAW.match(name)) for frame in theirs]
    links = sum(call["count"] for context in report(capture)["contexts"]
                for call in context["calls"] if call["name"].startswith("glLinkProgram"))
    assert links == sum(count for frame in traced_frames()[:FRAMES + 4]
                        for name, count in frame.items() if name.startswith("glLinkProgram"))


def test_a_video_player_is_capped_at_its_clip_s_rate():
    need_program("mpv")
    (context,) = report(record(*MPV.split(), flags=("--frames", 72)))["contexts"]
    with retried():
        assert context["verdict_detail"] == "limiter"
        assert context["cap_fps"] == pytest.approx(24, abs=0.5)


def test_a_terminal_with_a_blinking_cursor_is_idle():
    need_program("kitty")
    contexts = report(record(*KITTY.split(), flags=("--duration", 5)))["contexts"]
    context = max(contexts, key=lambda context: context["frames"])
    assert context["verdict_detail"] == "idle"
    assert [hitch for hitch in context["hitches"] if not hitch["loading"]] == []
