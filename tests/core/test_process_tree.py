"""A run lasts while a process of the program may draw, and no longer."""

import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest
from harness.client import CLIENT
from harness.run import gputop, report

LAUNCHER = f"{CLIENT} --frames 3"
GAME = f"{CLIENT} --frames 30"


def record_script(text, *flags):
    """Returns each context's frames, and the processes that gputop says it left running."""
    result = gputop("record", "-o", "run.gputop", *flags, "--", "sh", "-c",
                    f"exec >/dev/null 2>&1; {text}")
    left = re.search(r"Left running.*", result.stderr)
    left = re.findall(r"(\S+) \((\d+)\)", left[0]) if left else []
    for _, pid in left:
        os.kill(int(pid), signal.SIGKILL)
    return ([context["frames"] for context in report("run.gputop")["contexts"]],
            sorted(name for name, _ in left))


def python(code):
    return f"{sys.executable} -c 'import os, select, time\n{code}\nos.system(\"{GAME}\")'"


@pytest.mark.parametrize("starter", [
    f"(sleep 2; {GAME})",
    f"setsid -f sh -c 'sleep 0.2; setsid -f {GAME}'",
    "setsid -f " * 300 + GAME,
    python("time.sleep(2)"),
    python("end = time.time() + 1.5\nwhile time.time() < end: pass"),
], ids=["script", "daemon", "relay", "sleeping", "loading"])
def test_a_game_that_starts_after_its_launcher_has_drawn_and_gone(starter):
    assert record_script(f"{LAUNCHER}; {starter} &") == ([3, 30], [])


def test_the_tree_is_followed_on_a_chosen_socket_too(monkeypatch):
    monkeypatch.setenv("GPUTOP_SOCKET", f"{os.environ['XDG_RUNTIME_DIR']}/shared")
    assert record_script(f"{LAUNCHER}; (sleep 0.5; {GAME}) &") == ([3, 30], [])


@pytest.mark.parametrize("helper, left", [
    ("sleep 5", ["sleep"]),
    ("(sleep 900; true)", ["sh", "sleep"]),
    ("mkfifo pipe; cat <>pipe", ["cat"]),
])
def test_a_helper_is_named_and_left_running(helper, left):
    assert record_script(f"{LAUNCHER}; {helper} &") == ([3], left)
    assert any("Left running" in notice["text"] for notice in report("run.gputop")["notices"])


def test_wait_outlasts_a_process_that_looks_like_a_helper():
    starter = python("select.select([], [], [], 2)")
    assert record_script(f"{LAUNCHER}; {starter} &", "--wait", 60) == ([3, 30], [])


def test_orphans_stay_below_gputop_and_are_reaped():
    gputop("record", "-o", "run.gputop", "sh", "-c", """
        (sh -c 'sleep 0.2; echo $$ >pid; cut -d" " -f4 /proc/$$/stat >parent' &)
        until [ -s parent ] && [ ! -e /proc/$(cat pid) ]; do sleep 0.05; done
        echo $PPID >launcher""")
    assert Path("parent").read_text() == Path("launcher").read_text()


def test_a_path_with_spaces_keeps_the_programs_name():
    Path("My Games").mkdir()
    program = shutil.copy(CLIENT, "My Games/a b")
    gputop("record", "-o", "run.gputop", f"./{program}", "--frames", 3)
    found = report("run.gputop", "--process", "a b")
    assert [context["command"] for context in found["contexts"]] == ["a b"]
    assert found["run"]["command"] == "'./My Games/a b' --frames 3"
