"""How the viewer treats the terminal, and the program's streams."""

import os
import re
import shlex
import signal
import sys
import termios
from pathlib import Path

import pytest
from harness.client import CLIENT
from harness.needs import need_feature
from harness.paths import GPUTOP
from harness.run import gputop, record, wait_for
from harness.terminal import ENTER_SCREEN, Terminal

FOREVER = [CLIENT, "--frames", 0, "--sleep-ms", 10]
RUNNING = r"[\dk] fps"


@pytest.fixture(autouse=True)
def viewer_is_built():
    need_feature("HAVE_TUI")


def program_pid(terminal):
    return int(terminal.expect(r"client \(pid (\d+)")[1])


def state_of(pid):
    """The process's state letter, or None once it has ended."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return None
    return None if state == "Z" else state


def test_q_ends_the_program_and_leaves_the_report():
    with Terminal(GPUTOP, *FOREVER, rows=60) as terminal:
        pid = program_pid(terminal)
        terminal.expect(RUNNING)
        terminal.press("q")
        assert terminal.wait() == 0
        assert terminal.is_restored()
        assert re.search(rf"client \(pid {pid}\): [\d.]+ fps", terminal.text)
        assert state_of(pid) is None


def test_ctrl_c_ends_both():
    with Terminal(GPUTOP, *FOREVER) as terminal:
        pid = program_pid(terminal)
        terminal.press("ctrl-c")
        assert terminal.wait() in (128 + signal.SIGINT, -signal.SIGINT)
        assert terminal.is_restored()
        assert state_of(pid) is None


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGABRT, signal.SIGXCPU, signal.SIGINT])
def test_a_fatal_signal_restores_the_terminal(number):
    capture = record(CLIENT, "--frames", 20)
    with Terminal("prlimit", "--core=0", GPUTOP, "view", capture) as terminal:
        terminal.expect(RUNNING)
        assert not terminal.is_restored()
        terminal.process.send_signal(number)
        assert terminal.wait() == -number
        assert terminal.is_restored()


@pytest.mark.parametrize("prefix", [[], ["env", "--ignore-signal=HUP"]])
def test_a_hang_up_ends_the_run(prefix):
    with Terminal(*prefix, GPUTOP, *FOREVER) as terminal:
        pid = program_pid(terminal)
        terminal.hang_up()
        terminal.wait()
        wait_for(lambda: state_of(pid) is None, "the program to end")


def test_job_control():
    with Terminal("sh", "-i", environment={"PS1": "ready> ", "ENV": None}) as terminal:
        terminal.expect("ready>")
        terminal.press(shlex.join(map(str, [GPUTOP, *FOREVER])), "enter")
        pid = program_pid(terminal)
        terminal.press("ctrl-z")
        terminal.expect("Stopped")
        assert terminal.is_restored()
        wait_for(lambda: state_of(pid) == "T", "the program to stop")

        terminal.press("bg", "enter")
        wait_for(lambda: state_of(pid) != "T", "the program to run")
        terminal.read(0.5)
        terminal.press("echo $((6 * 7)) typed", "enter")
        terminal.expect("42 typed")
        assert terminal.is_restored()

        terminal.press("fg", "enter")
        terminal.expect("q quit")
        terminal.open("Hitches")
        terminal.press("q")
        terminal.expect(r"Ending +stopped by the user[\s\S]*ready>")
        assert terminal.is_restored()


def test_any_size():
    with Terminal(GPUTOP, *FOREVER, columns=1, rows=1) as terminal:
        terminal.until(lambda: ENTER_SCREEN in terminal.received, "the viewer")
        for step in range(60):
            terminal.resize(1 + step * 37 % 150, 1 + step * 11 % 45)
            terminal.read(0.01)
        for columns, rows in ((132, 43), (80, 24)):
            terminal.resize(columns, rows)
            terminal.until(lambda: terminal.lines[-1].endswith("q quit"), "the footer")
            terminal.expect(r"\Agputop  client")
        terminal.expect(RUNNING)


@pytest.mark.parametrize("environment", [{"LC_ALL": None, "LC_CTYPE": None, "LANG": "C"},
                                         {"TERM": "vt100"}])
def test_ascii_fallback(environment):
    with Terminal(GPUTOP, *FOREVER, environment=environment) as terminal:
        terminal.expect(r"Frame time.* -----[\s\S]*##")
        assert terminal.received.isascii()
        terminal.press("q")
        assert terminal.wait() == 0
        assert termios.tcgetattr(terminal.slave) == terminal.modes_before


@pytest.mark.parametrize("no_colour", ["1", ""])
def test_no_color(no_colour):
    with Terminal(GPUTOP, *FOREVER, environment={"NO_COLOR": no_colour}) as terminal:
        terminal.expect(RUNNING)
        assert terminal.open_tab == "Overview"
        assert bool(re.search(rb"\033\[[\d;]*[34][0-8](;5;\d+)?m", terminal.received)) == (
            not no_colour)


@pytest.mark.parametrize("name", ["dumb", "no-such-terminal", None])
def test_a_terminal_that_cannot_draw_gets_the_report(name):
    with Terminal(GPUTOP, CLIENT, "--frames", 20, environment={"TERM": name}) as terminal:
        assert terminal.wait() == 0
        assert b"\033" not in terminal.received
        assert b" fps" in terminal.received


def test_view_needs_a_terminal_and_a_capture():
    assert "not a terminal" in gputop("view", "any.gputop", status=2).stderr
    assert "one file" in gputop("view", "a", "b", status=2).stderr
    with Terminal(GPUTOP, "view", "missing.gputop") as terminal:
        assert terminal.wait() == 2
        assert "missing.gputop" in terminal.text
        assert ENTER_SCREEN not in terminal.received
    with Terminal(GPUTOP, "view", "--from", 9000, record(CLIENT, "--frames", 5)) as terminal:
        assert terminal.wait() == 2
        assert "leaves out the whole run" in terminal.text


def test_the_program_has_a_terminal_of_its_own():
    script = r"""
import os, time
print("terminals:", *map(os.isatty, range(3)), *os.get_terminal_size())
os.write(2, b"\033[2J\033]0;hostile title\a\033[31mwarning\033[m \xff\xc2\x9b \xe6\x9c\xac\n")
time.sleep(600)
"""
    with Terminal(GPUTOP, sys.executable, "-c", script) as terminal:
        terminal.open("Output")
        terminal.expect("^terminals: True True True 80 24$")
        terminal.expect("^warning \ufffd\\? 本$")
        assert b"\033]" not in terminal.received


def test_a_prompt_is_shown_without_its_newline():
    with Terminal(GPUTOP, "sh", "-c", "printf 'Continue? '; read answer") as terminal:
        terminal.open("Output")
        terminal.expect(r"^Continue\?")


def test_a_redirected_stream_stays_redirected():
    line = f"exec {shlex.quote(str(GPUTOP))} sh -c 'echo out; echo err >&2; exec sleep 600' 2>errs"
    with Terminal("sh", "-c", line) as terminal:
        terminal.open("Output")
        terminal.expect("^out$")
        wait_for(lambda: "err\n" in Path("errs").read_text(), "the error stream")


def test_the_program_writes_on_while_our_terminal_is_stuck():
    script = "until [ -e go ]; do sleep 0.1; done; seq 1000000; touch done; exec sleep 600"
    with Terminal(GPUTOP, "sh", "-c", script) as terminal:
        terminal.expect("q quit")
        termios.tcflow(terminal.slave, termios.TCOOFF)
        Path("go").touch()
        wait_for(Path("done").exists, "the program to finish writing")
        termios.tcflow(terminal.slave, termios.TCOON)
        terminal.open("Output")
        terminal.expect("^1000000$")


def test_a_failed_program_leaves_its_last_lines():
    script = f"{shlex.quote(str(CLIENT))} --frames 5; seq 100; printf 'no such level' >&2; exit 3"
    with Terminal(GPUTOP, "sh", "-c", script, rows=100) as terminal:
        assert terminal.wait() == 3
        assert terminal.is_restored()
        assert "\n99\n100\nno such level\n" in terminal.text
        assert "\n50\n" not in terminal.text


def test_a_missing_program_never_opens_the_screen():
    with Terminal(GPUTOP, os.path.abspath("missing")) as terminal:
        assert terminal.wait() == 127
        assert "missing" in terminal.text
        assert ENTER_SCREEN not in terminal.received
