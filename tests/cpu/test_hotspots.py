"""Where the time went, by both methods, against programs whose answer is known."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from harness import cpu_programs, user
from harness.cpu_reports import findings, hotspots, seconds_ending, shares, tree
from harness.needs import need_if_possible, need_program, need_root, needs_a_free_core, retried
from harness.paths import GPUTOP
from harness.run import gputop, record, report, run
from pytest import approx

EXPECTED = {"sixty": 60, "thirty": 30, "ten": 10}


def assert_shares(result, expected=EXPECTED):
    assert {name: shares(result)[name] for name in expected} == approx(expected, abs=3)


def fixed_work(program, seconds):
    """The argument for which `shares` takes about that long, and reads no clock."""
    turns = 100_000_000
    return -int(turns * seconds / float(run(program, -turns).stdout.split()[1]))


@needs_a_free_core
def test_three_functions_get_their_shares_and_callers(profile, program):
    result = profile(program("shares.c"), 1500)

    assert [spot["function"] for spot in result["hotspots"][:2]] == ["sixty", "thirty"]
    assert result["cpu"]["thread_count"] == 1
    with retried():
        assert_shares(result)
        assert result["cpu"]["cpu_s"] == approx(1.5, rel=0.1)
        assert result["cpu"]["sampled_s"] == approx(1.5, rel=0.1)
        assert hotspots(result)["forty"]["total_s"] == approx(0.6, rel=0.1)
        assert hotspots(result)["_start"]["total_s"] == approx(result["cpu"]["sampled_s"], rel=0.03)

    top = hotspots(result)["sixty"]
    assert top["module"] == "shares"
    line = Path(top["file"]).read_text().splitlines()[top["line"] - 1]
    assert "state" in line or "turns" in line

    down = tree("--tree", "top-down")
    up = tree("--tree", "bottom-up", "--group-by", "module")
    with retried():
        assert seconds_ending(down, "main", "forty", "ten") == approx(0.15, rel=0.2)
        assert up["shares", "thirty", "forty", "main"] == approx(0.45, rel=0.2)


@pytest.fixture
def by_perf(program, perf_events, tmp_path_factory):
    need_program("perf")
    need_root()  # perf itself is refused more than gputop is
    data = tmp_path_factory.mktemp("perf") / "perf.data"
    command = [program("shares.c"), fixed_work(program("shares.c"), 1.5)]
    run(*cpu_programs.perf_record(data), *command)
    return command, cpu_programs.perf_shares(data)


@needs_a_free_core
def test_it_agrees_with_perf_report(profile, by_perf):
    command, theirs = by_perf
    result = profile(*command)

    with retried():
        assert_shares(result)
        assert_shares(result, {name: theirs[name] for name in EXPECTED})


@needs_a_free_core
@pytest.mark.parametrize("refused", [True, False])
def test_an_ordinary_user_gets_the_best_method_that_is_allowed(program, refused):
    need_root()
    if not refused:
        paranoia = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
        need_if_possible(paranoia <= 2 and "timer" not in gputop("env", "--cpu").stdout,
                         "perf events for ordinary users")
    with user.home() as home:
        sandbox = [home.bring(program("deny_perf.c"))] if refused else []
        run(*home.as_user(), *sandbox, home.installed(GPUTOP), "record", "--cpu", "-o",
            "run.gputop", "--", home.bring(program("shares.c")), 1200)
        result = report(home.folder / "run.gputop")
        text = " ".join(gputop("report", home.folder / "run.gputop").stdout.split())

    assert result["cpu_method"] == ("timer" if refused else "perf")
    with retried():
        assert_shares(result)
    assert ("by timers" in text and "seccomp profile" in text) == refused


def test_asking_for_a_refused_method_fails_before_the_launch(program):
    result = run(program("deny_perf.c"), GPUTOP, "record", "--cpu-method", "perf", "-o", "x", "--",
                 "touch", "ran", status=2)

    assert "perf_event_open is refused" in result.stderr
    assert not os.listdir()


@pytest.mark.parametrize("flags, complaint", [
    (["--cpu-interval", "0"], "from 0.05 to 100 milliseconds"),
    (["--cpu-interval", "soon"], "from 0.05 to 100 milliseconds"),
    (["--cpu-method", "vtune"], "auto, perf or timer"),
    (["--cpu", "--debuginfod"], "DEBUGINFOD_URLS"),
])
def test_bad_options_are_named(flags, complaint, monkeypatch):
    monkeypatch.delenv("DEBUGINFOD_URLS", raising=False)
    assert complaint in gputop("record", "-o", "x", *flags, "--", "true", status=2).stderr


@needs_a_free_core
def test_the_interval_sets_the_number_of_samples(profile, program):
    result = profile(program("shares.c"), 600, flags=["--cpu-interval", 20])

    assert result["cpu"]["interval_ms"] == 20
    with retried():
        assert result["cpu"]["samples"] == approx(30, abs=8)
    assert "few_samples" in findings(result)


@needs_a_free_core
def test_a_range_limits_every_figure(profile, program):
    whole = profile("sh", "-c", f"{program('habits.c')} coroutine; exec {program('shares.c')} 300")
    with closing(sqlite3.connect("run.gputop")) as capture:
        (after_ns,) = capture.execute("SELECT max(end_ns) - (SELECT end_ns FROM cpu_threads "
                                      "WHERE id = 1) FROM cpu_readings").fetchone()
    part = report("run.gputop", "--from", whole["cpu"]["elapsed_s"] - after_ns / 1e9)

    assert {"in_coroutine", "sixty"} <= set(hotspots(whole))
    assert sum(part["cpu"]["concurrency_s"]) == approx(part["cpu"]["elapsed_s"])
    with retried():
        assert "in_coroutine" not in hotspots(part) and "ten" in hotspots(part)
        assert part["cpu"]["cpu_s"] < whole["cpu"]["cpu_s"] - 0.15


def test_the_capture_holds_its_own_symbols(program):
    copy = shutil.copy(program("shares.c"), "copy")
    capture = record(f"./{copy}", 200, flags=["--cpu"])
    os.remove(copy)

    assert hotspots(report(capture))["sixty"]["file"].endswith("burn.h")


@needs_a_free_core
def test_each_hitch_has_the_stack_that_was_not_next_door(profile, program):
    result = profile(program("stutter.c", "-lEGL"))
    stacks = {hitch["frame"]: hitch["stack"] for hitch in result["contexts"][0]["hitches"]}

    assert {20, 40} <= set(stacks)
    assert result["hotspots"][0]["function"] == "steady_work"
    with retried():
        assert stacks[20][:3] == ["parse_level", "update", "main"]
        assert stacks[40][1:3] == ["update", "main"]

    slow = hotspots(report("run.gputop", "--slow-frames"))
    with retried():
        assert slow["parse_level"]["total_s"] == approx(0.16, rel=0.2)
        assert slow["decode_texture"]["total_s"] == approx(0.16, rel=0.2)
        assert slow["steady_work"]["total_s"] < hotspots(result)["steady_work"]["total_s"] / 2
    assert "parse_level" in gputop("report", "run.gputop").stdout.split("Hotspots in the")[1]


def test_without_cpu_data_the_keys_are_empty(program):
    result = report(record(program("stutter.c", "-lEGL"), flags=["--frames", 3]))

    assert result["cpu_method"] is None and result["cpu"] is None
    assert result["hotspots"] == result["tasks"] == []
    assert "record with --cpu" in gputop("report", "--tree", "top-down", "run.gputop").stdout
