"""What a hitch waited for, with no flag and no root."""

import os
import re
from contextlib import ExitStack

import pytest
from harness import user
from harness.client import CLIENT
from harness.needs import need_root
from harness.paths import GPUTOP
from harness.run import background, gputop, record, report, run


def hitches(capture):
    return {hitch["frame"]: hitch for hitch in report(capture)["contexts"][0]["hitches"]}


def assert_waits(found):
    assert (found[30]["wait"]["call"], found[30]["wait"]["target"]) == ("read", "pipe")
    assert found[30]["stack"][1:4] == ["load_level", "update", "main"]
    assert found[50]["wait"]["call"] == "pthread_mutex_lock"
    assert found[50]["stack"][1:4] == ["take_lock", "update", "main"]
    assert found[70]["wait"]["call"] == "clock_nanosleep"
    assert found[70]["stack"][:4] == ["usleep", "nap", "update", "main"]


@pytest.mark.parametrize("flags", [
    [], ["-O0", "-fno-omit-frame-pointer"], ["-fno-omit-frame-pointer", "-fstack-clash-protection"],
], ids=["optimized", "unoptimized", "as_ubuntu_builds"])
def test_a_wait_has_its_call_and_its_callers(program, flags):
    capture = record(program("waiter.c", *flags, "-lEGL"))

    assert_waits(hitches(capture))
    assert report(capture)["cpu"] is None
    assert "read(pipe), from load_level" in " ".join(gputop("report", capture).stdout.split())


def test_a_thread_that_works_all_along_is_not_blamed(program):
    assert_waits(hitches(record(program("waiter.c", "-lEGL"), flags=["--cpu"])))


@pytest.mark.parametrize("refuses", [False, True])
def test_an_ordinary_user_gets_stacks_or_the_reason(program, refuses):
    need_root()
    with user.home() as home:
        run(*home.as_user(), home.installed(GPUTOP), "record", "-o", "run.gputop", "--",
            home.bring(program("waiter.c", "-lEGL")), *["private"] * refuses)
        found = hitches(home.folder / "run.gputop")
        text = " ".join(gputop("report", home.folder / "run.gputop").stdout.split())

    assert ("Waits have no stacks" in text) == refuses
    if refuses:
        assert not found[30]["stack"]
    else:
        assert_waits(found)


def test_a_thread_that_shares_its_core_with_three_others_is_starved():
    """A busy machine only starves it more."""
    on_one_core = ("taskset", "-c", min(os.sched_getaffinity(0)))
    with ExitStack() as rivals:
        for _ in range(3):
            rivals.enter_context(background(*on_one_core, "sh", "-c", "while :; do :; done"))
        capture = record(*on_one_core, CLIENT, "--frames", 150, "--spin-ms", 3)
    context, = report(capture)["contexts"]

    assert (context["verdict"], context["verdict_detail"]) == ("waiting", "starved")
    share = re.match(r"Starved: other processes had the cores for (\d+)%",
                     context["verdict_evidence"])
    assert 60 <= int(share[1]) <= 100
