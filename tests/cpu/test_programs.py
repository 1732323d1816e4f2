"""Threads, children, signals and sleeps: all are measured, and none is disturbed."""

import os
import shutil
import signal
import subprocess

import pytest
from harness.cpu_programs import PROGRAMS
from harness.cpu_reports import hotspots, seconds_ending, tree
from harness.needs import need_if_possible, needs_a_free_core, retried
from harness.paths import GPUTOP, STAGE
from harness.run import background, gputop, report, run, wait_for
from pytest import approx


@needs_a_free_core
def test_every_thread_is_sampled_even_one_that_blocks_all_signals(profile, program):
    result = profile(program("habits.c"), "threads")
    cpu = result["cpu"]
    busiest, second, main = cpu["threads"]

    assert cpu["thread_count"] == 3
    assert (busiest["name"], second["name"]) == ("blocker", "habits")
    with retried():
        assert [busiest["cpu_s"], second["cpu_s"]] == approx([0.2, 0.1], rel=0.15)
        assert main["tid"] == main["pid"] and main["wait_s"] > 0.15
        assert hotspots(result).get("[truncated]", {"total_s": 0})["total_s"] < 0.01
        assert sum(busy * seconds for busy, seconds in enumerate(cpu["concurrency_s"])) == approx(
            cpu["cpu_s"], rel=0.05)

    of_blocker = tree("--group-by", "thread")[f"blocker ({busiest['tid']})", "work", "posix_worker"]
    with retried():
        assert of_blocker == approx(0.2, rel=0.2)


def test_short_lived_threads_are_counted_and_leave_no_descriptor(profile, program):
    assert profile(program("habits.c"), "churn")["cpu"]["thread_count"] == 301


@needs_a_free_core
def test_forked_and_executed_children_are_sampled(profile, program):
    result = profile(program("habits.c"), "children", program("shares.c"))

    assert len({thread["pid"] for thread in result["cpu"]["threads"]}) == 3
    with retried():
        assert hotspots(result)["in_forked_child"]["total_s"] == approx(0.15, rel=0.2)
        assert hotspots(result)["sixty"]["total_s"] == approx(0.12, rel=0.2)
    assert "shares" in {thread["name"] for thread in result["cpu"]["threads"]}


@needs_a_free_core
def test_children_that_end_at_once_still_have_names(profile, program):
    found = hotspots(profile("sh", "-c", f"for i in $(seq 20); do {program('shares.c')} 15; done"))

    with retried():
        assert found["main"]["total_s"] == approx(0.3, rel=0.4)
        assert "[unknown]" not in found or found["[unknown]"]["self_s"] < 0.02


@needs_a_free_core
def test_a_child_that_skips_its_destructors_stops_waiting_when_it_ends(profile):
    cpu = profile("sh", "-c", "for i in $(seq 50); do (:); done; sleep 0.6; exit 3",
                  status=3)["cpu"]

    # The shell and one child at a time are all that is ever alive.
    assert cpu["thread_count"] == 53
    assert cpu["wait_s"] < 2 * cpu["elapsed_s"]


@needs_a_free_core
def test_no_system_call_is_cut_short_and_waits_are_counted(profile, program):
    cpu = profile(program("habits.c"), "sleeps", flags=["--cpu-interval", 0.1])["cpu"]

    with retried():
        assert 180 <= cpu["voluntary_switches"] <= 260
        assert cpu["wait_s"] > 0.15
    assert cpu["cpu_s"] + cpu["wait_s"] + cpu["preempted_s"] <= cpu["elapsed_s"] + 0.001


@needs_a_free_core
@pytest.mark.parametrize("habit, seconds", [("signals", 0.4), ("cancels", 0.2)])
def test_a_program_keeps_its_signals_and_is_still_sampled(profile, program, habit, seconds):
    result = profile(program("habits.c"), habit)

    with retried():
        assert hotspots(result)["work"]["total_s"] == approx(seconds, rel=0.15)


@needs_a_free_core
def test_a_coroutine_is_unwound_on_its_own_stack(profile, program):
    profile(program("habits.c"), "coroutine")

    paths = tree("--tree", "top-down")
    with retried():
        assert seconds_ending(paths, "in_coroutine", "work") == approx(0.2, rel=0.2)


@needs_a_free_core
def test_a_program_built_with_address_sanitizer_runs(profile, program):
    result = profile(program("habits.c", "-fsanitize=address"), "children", program("shares.c"))

    with retried():
        assert hotspots(result)["in_forked_child"]["total_s"] == approx(0.15, rel=0.2)


def test_a_32_bit_child_runs_without_noise(method):
    built = run("gcc", "-m32", "-O2", PROGRAMS / "shares.c", "-o", "small", status=None)
    need_if_possible(built.returncode == 0, "a compiler for 32-bit x86")
    result = gputop("record", "--cpu-method", method, "-o", "run.gputop", "--", "sh", "-c",
                    "./small 200 2>errors")

    assert result.stdout and os.path.getsize("errors") == 0
    assert ("sixty" in hotspots(report("run.gputop"))) == (method == "perf")


def test_the_timer_loads_from_a_folder_with_a_space(program, tmp_path):
    moved = shutil.copytree(STAGE, tmp_path / "my tools", symlinks=True) / GPUTOP.relative_to(STAGE)
    run(moved, "record", "--cpu-method", "timer", "-o", "run.gputop", "--",
        program("shares.c"), 100)

    assert "sixty" in hotspots(report("run.gputop"))


@needs_a_free_core
def test_a_killed_program_keeps_its_samples(profile, program):
    result = profile("sh", "-c", f"ulimit -t 1; exec {program('shares.c')} 9000",
                     status=128 + signal.SIGKILL)

    with retried():
        assert hotspots(result)["sixty"]["total_s"] == approx(1, rel=0.3)


def has_sampled(function):
    result = gputop("report", "--json", "run.gputop", status=None)
    return f'"{function}"' in result.stdout


def record_until_sampled(*arguments):
    with background(GPUTOP, *arguments, "-o", "run.gputop", stdout=subprocess.DEVNULL):
        wait_for(lambda: has_sampled("posix_worker"), "a sample")
    return report("run.gputop")


def test_perf_events_attach_to_a_running_process(program, perf_events):
    with background(program("habits.c"), "endless", stdout=subprocess.PIPE) as running:
        running.stdout.readline()
        result = record_until_sampled("attach", "--cpu", running.pid)
        assert running.poll() is None

    assert result["cpu_method"] == "perf"
    assert "helper" in {thread["name"] for thread in result["cpu"]["threads"]}


def test_timers_set_up_by_hand_find_a_later_recorder(program):
    variables = gputop("env", "--cpu-method", "timer").stdout
    script = f"set -a\n{variables}\nexec {program('habits.c')} endless"
    with background("sh", "-c", script, stdout=subprocess.PIPE) as running:
        running.stdout.readline()
        assert record_until_sampled("record")["cpu_method"] == "timer"


@needs_a_free_core
@pytest.mark.parametrize("method", ["timer"])
def test_threads_far_shorter_than_a_tick_are_sampled(profile, program):
    """Not by perf events, whose period starts afresh in each thread."""
    result = profile(program("short_threads.c"), 1000)

    assert result["cpu"]["thread_count"] == 4001
    with retried():
        assert "job" in [hotspot["function"] for hotspot in result["hotspots"][:2]]
