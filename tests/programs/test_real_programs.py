"""Small inputs for real engines, each with the answer that its author would give."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import sim
from harness.needs import need_if_possible, need_program, needs_a_free_core, retried
from harness.run import gputop, record, report, run

pytestmark = [pytest.mark.compat, needs_a_free_core,
              pytest.mark.usefixtures("x11", "rasteriser_threads")]

HERE = Path(__file__).parent


def drawing(result):
    """The context that has the frames."""
    return max(result["contexts"], key=lambda context: context["frames"])


def hitch_at(context, frame):
    return next(hitch for hitch in context["hitches"] if hitch["frame"] == frame)


def love(mode, *flags):
    need_program("love")
    return record("love", HERE / "love", flags=flags, name=f"{mode}.gputop",
                  env={**os.environ, "MODE": mode, "HOME": os.getcwd()})


def godot(name="run", **variables):
    need_if_possible(shutil.which("godot3"), "Godot 3")
    shutil.copytree(HERE / "godot", "godot", dirs_exist_ok=True)
    # Under Xwayland, Godot 3.2 sometimes crashes as it closes the display, with no gputop too.
    capture = record("godot3", "--audio-driver", "Dummy", "--path", "godot", name=f"{name}.gputop",
                     env={**os.environ, "HOME": os.getcwd(), **variables}, status=None)
    assert drawing(report(capture))["frames"] >= 320
    return capture


def test_three_slow_seconds_are_a_stretch_and_fail_a_budget_and_a_comparison():
    burst, steady = love("burst"), love("steady")
    stretch = drawing(report(burst))["hitches"][0]
    assert (stretch["kind"], stretch["frame"], stretch["frames"]) == ("stretch", 100, 15)
    assert stretch["wait"]["kind"] == "sleep"
    gputop("report", "--budget", "hitches=0", burst, status=1)
    outcome = json.loads(gputop("compare", "--json", steady, burst, status=None).stdout)["outcome"]
    assert outcome in ("worse", "inconclusive")
    with retried():
        assert stretch["duration_ms"] == pytest.approx(3050, rel=0.05)


def test_a_freeze_is_a_hang_that_says_where_it_sleeps():
    hang = drawing(report(love("hang", "--duration", 6)))["hitches"][0]
    assert (hang["kind"], hang["frame"], hang["wait"]["kind"]) == ("hang", 100, "sleep")
    assert any("SDL" in name for name in hang["stack"])
    with retried():
        assert hang["begin_s"] + hang["duration_ms"] / 1000 == pytest.approx(6, abs=0.5)


def test_uneven_pacing_is_one_finding():
    capture = love("uneven")
    (pattern,) = drawing(report(capture))["patterns"]
    assert pattern["description"].startswith("uneven pacing, every second frame")
    assert len(re.findall(r"frame \d+:", gputop("report", capture).stdout)) < 5


def test_a_read_is_named_with_its_pipe_and_caller():
    hitch = hitch_at(drawing(report(love("io"))), 100)
    assert (hitch["cause"], hitch["wait"]["call"], hitch["wait"]["target"]) == (
        "wait", "read", "pipe")
    assert any("luajit" in name for name in hitch["stack"])


def test_a_sleep_in_each_frame_is_a_cap_with_headroom():
    context = drawing(report(love("steady")))
    assert (context["verdict"], context["verdict_detail"]) == ("waiting", "limiter")
    with retried():
        # LÖVE sleeps for a millisecond of its own.
        assert context["headroom_ms"] == pytest.approx(17.3, abs=1)
        assert context["cap_fps"] == pytest.approx(context["fps"], rel=0.1)


def test_canvases_of_one_size_are_passes_of_their_own():
    passes = drawing(report(love("heavy")))["passes"]
    assert len([entry for entry in passes
                if entry["name"].startswith("240x160") and not entry["only_at_start"]]) == 3


def test_godot_s_four_hitches_and_its_limit():
    context = drawing(report(godot(HITCHES="1")))
    assert [hitch_at(context, frame)["cause"] for frame in (101, 161, 221, 281)] == [
        "shader", "cpu", "wait", "upload"]
    assert hitch_at(context, 221)["wait"]["kind"] == "sleep"
    assert "4096x4096" in hitch_at(context, 281)["object"]
    with retried():
        assert (context["verdict"], context["verdict_detail"]) == ("cpu", "driver")
        assert "Pixels are the limit" in context["verdict_advice"]


def test_godot_s_glow_is_blamed_on_its_blur_passes():
    with sim.intel_gpu(x11=True):
        plain, glow = godot("plain"), godot("glow", GLOW="1")
    before, after = ({entry["name"] for entry in drawing(report(capture))["passes"]
                      if entry["gpu_ms_per_frame"] > 0.5} for capture in (plain, glow))
    text = gputop("compare", plain, glow, status=None).stdout
    assert len(after - before) >= 5
    assert all(name in text for name in after - before)


def test_a_desktop_program_s_rests_are_idle_time():
    need_program("qml")
    context = drawing(report(record("qml", HERE / "qml/idle.qml")))
    assert context["verdict_detail"] == "idle"
    assert [hitch for hitch in context["hitches"]
            if hitch["duration_ms"] > 500 and not hitch["loading"]] == []
    with retried():
        assert context["idle_s"] > 3 and context["low_1pct_fps"] > 10


def test_pyglet_s_draws_marker_and_errors():
    capture = record("/usr/bin/python3", HERE / "pyglet/sprites.py",
                     flags=("--cpu", "--debug-context"))
    result = report(capture)
    context = drawing(result)
    assert context["draws"]["p50"] == 300
    assert hitch_at(context, 100)["cause"] == "cpu"
    assert [mark["name"] for mark in result["marks"]] == ["boss fight begins"]
    assert [message["count"] for message in context["messages"]
            if "glEnable" in message["text"]] == [100]
    assert re.search(r"glDraw\w+ .*\d m?s", gputop("report", capture).stdout)


def test_a_gtk_scene_in_a_second_context_has_apitrace_s_counts(monkeypatch):
    need_program("gtk4-demo")
    need_program("apitrace")
    monkeypatch.setenv("GSK_RENDERER", "gl")
    program = ("timeout", 4, "gtk4-demo", "--run=gears")
    context = drawing(report(record(*program, status=None)))
    api = "egl" if context["api"] == "egl" else "gl"
    run("apitrace", "trace", "--api", api, "-o", "gears.trace", *program, status=None)
    calls = re.findall(r"^\d+ (\w+)\(", run("apitrace", "dump", "gears.trace").stdout, re.MULTILINE)

    swaps = [at for at, name in enumerate(calls) if "SwapBuffers" in name]
    draws = sorted(sum(name.startswith("glDraw") for name in calls[begin:end])
                   for begin, end in zip(swaps, swaps[1:]))
    assert context["draws"]["p50"] == pytest.approx(draws[len(draws) // 2], abs=3)
    assert sum(call["count"] for call in context["calls"]
               if call["name"] == "glLinkProgram") == calls.count("glLinkProgram") > 10
