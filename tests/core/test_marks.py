"""`gputop mark`, the program's output on the timeline, and the run that a terminal keeps."""

import os
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from harness.client import CLIENT
from harness.paths import GPUTOP
from harness.run import background, frames, gputop, record, report, run, wait_for
from harness.terminal import Terminal


def names(capture, *flags):
    return [mark["name"] for mark in report(capture, *flags)["marks"]]


def recorder(name):
    return background(GPUTOP, "record", "-o", name, "--", CLIENT, "--frames", 0, "--sleep-ms", 20,
                      stdout=subprocess.PIPE)


def test_a_mark_falls_between_the_frames_around_it():
    capture = record("sh", "-c", f"{CLIENT} --frames 5; {GPUTOP} mark \"$0\"; {CLIENT} --frames 7",
                     "it's <b>\nhere")
    mark, = report(capture)["marks"]
    assert (mark["name"], mark["kind"]) == ("it's <b>\nhere", "user")
    assert sum(float(row["time_s"]) < mark["time_s"] for row in frames(capture)) == 5
    assert names(capture, "--from", mark["time_s"] + 1e-6) == []


def test_a_mark_goes_to_its_own_run_or_else_to_all():
    with recorder("a.gputop") as first, recorder("b.gputop") as second:
        first.stdout.readline()
        second.stdout.readline()
        gputop("mark", "everyone")
        own = record(GPUTOP, "mark", "private")
    assert names("a.gputop") == names("b.gputop") == ["everyone"]
    assert names(own) == ["private"]


def test_an_attached_run_takes_marks():
    with background("env", *gputop("env").stdout.split(), CLIENT, "--frames", 0, "--sleep-ms", 20,
                    stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        with background(GPUTOP, "attach", "-o", "run.gputop", program.pid):
            wait_for(lambda: gputop("mark", "seen", status=None).returncode == 0, "the viewer")
    assert names("run.gputop") == ["seen"]


@pytest.mark.parametrize("words, message", [
    (["x"], "no gputop is running"), ([], "needs one name"), ([""], "needs one name"),
    (["x" * 257], "at most 256 bytes"),
])
def test_a_mark_that_goes_nowhere_is_an_error(words, message):
    assert message in gputop("mark", *words, status=2).stderr


def test_output_lines_keep_the_times_at_which_they_came():
    script = f"echo one; sleep 0.1; {GPUTOP} mark between; echo two; {CLIENT} --frames 3"
    with Terminal(GPUTOP, "-o", "run.gputop", "sh", "-c", script) as terminal:
        assert terminal.wait() == 0
    with closing(sqlite3.connect("run.gputop")) as capture:
        times = dict(capture.execute("SELECT text, time_ns FROM output_lines"))
        (between,), = capture.execute("SELECT time_ns FROM marks")
    assert times["one"] <= times["two"] and between < times["two"]
    assert names("run.gputop") == ["between"]


def test_a_run_on_a_terminal_is_kept_and_its_last_line_opens_it(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.getcwd())
    folder = Path("gputop/runs")
    folder.mkdir(parents=True)
    older = [folder / f"20200101-00000{n}.gputop" for n in range(5)]
    for path in [*older, folder / "renamed.gputop"]:
        path.touch()
    with Terminal(GPUTOP, CLIENT, "--frames", 42, columns=250) as terminal:
        assert terminal.wait() == 0
        command = re.search(r"gputop report \S+\.gputop", terminal.text)[0].split()
    assert "42 in" in run(GPUTOP, *command[1:]).stdout
    assert [path.exists() for path in older] == [False, True, True, True, True]
    assert len(list(folder.iterdir())) == 6
