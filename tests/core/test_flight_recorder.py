"""`record --keep` on real runs. test_flight.c has the windows, the limits and a whole day."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness.client import CLIENT
from harness.paths import GPUTOP
from harness.run import background, gputop, report, wait_for

GAME = [CLIENT, "--sleep-ms", 10]


def recorder(*words):
    return background(GPUTOP, "record", "--keep", 1, "-o", "out/today", *words,
                      stdout=subprocess.PIPE)


def captures():
    return sorted(Path("out/today").glob("*.gputop"))


def slowest(context):
    """Not the first in the list: on a busy machine, that can be a slow stretch around it."""
    return max(context["hitches"], key=lambda hitch: hitch["frame_ms"])


def test_a_slow_frame_is_saved_with_its_stack_and_without_the_start():
    gputop("record", "--keep", 0.5, "--trigger", "frame_ms>900", "-o", "out/today", "--cpu", "--",
           *GAME, "--frames", 130, "--hitch-frame", 110, "--hitch-ms", 900)
    capture, = captures()
    found = report(capture)
    context, = found["contexts"]
    assert context["lost"] == 0 and 20 < context["frames"] < 80
    assert slowest(context)["frame"] == 110 and slowest(context)["stack"]
    assert [mark["name"].split(":")[0] for mark in found["marks"]] == ["frame 110"]


def test_save_names_the_file_and_the_disk_is_untouched_until_then():
    with recorder(*GAME, "--frames", 0) as running:
        running.stdout.readline()
        gputop("mark", "boss")
        assert os.listdir("out/today") == []
        path = Path(gputop("save").stdout.strip())
        assert gputop("save").stdout.strip() == str(path)
        wait_for(path.exists, "the capture")
    assert [capture.resolve() for capture in captures()] == [path]
    assert "saved by the flight recorder" in report(path)["run"]["ending"]


def test_a_hang_is_saved_while_it_lasts_and_its_end_joins_that_file():
    with recorder(*GAME, "--frames", 80, "--hitch-frame", 60, "--hitch-ms", 6500) as running:
        capture, = wait_for(captures, "the hang")
        assert running.wait(60) == 0
    assert captures() == [capture] and capture.name.endswith("-hang.gputop")
    hitch = slowest(report(capture)["contexts"][0])
    assert (hitch["kind"], hitch["frame"], hitch["frames"]) == ("hang", 60, 1)


@pytest.mark.parametrize("script, status",
                         [('"$@"; true', None), ('exec "$@"', 139), ('"$@" &', 0)],
                         ids=["hidden", "program", "orphan"])
def test_a_crash_is_saved_if_its_status_reaches_gputop(script, status):
    with recorder("sh", "-c", script, "sh", "sh", "-c", 'echo $$; exec "$@"', "sh", *GAME,
                  "--frames", 0) as running:
        pid = int(running.stdout.readline())
        running.stdout.readline()
        os.kill(pid, signal.SIGSEGV)
        assert running.wait(60) == (status or 0)
    assert [c.name.split("-")[2] for c in captures()] == ["crash.gputop"] * (status is not None)


@pytest.mark.parametrize("words, message", [
    (["--keep", 0], "expected over 0"), (["--keep", 601], "up to 600 seconds"),
    (["--trigger", "hitch"], "need --keep"),
    (["--keep", 1, "--trigger", "frame_ms"], "in quotes: 'frame_ms>100'"),
    (["--keep", 1, "--trigger", "speed>1"], "The keys are frame_ms, cpu_ms"),
    (["--keep", 1, "--trigger", "frame_ms>fast"], "expected a number"),
    (["--keep", 1, "--max-size", 0], "expected megabytes"),
    (["--keep", 1, "-o", "/dev/null"], "names a folder"),
])
def test_wrong_usage_starts_no_program(words, message):
    assert message in gputop("record", "-o", "out", *words, "touch", "ran", status=2).stderr
    assert not Path("ran").exists()


def test_save_needs_a_flight_recorder():
    result = gputop("record", "-o", "run.gputop", GPUTOP, "save", status=2)
    assert "no flight recorder is running" in result.stderr
