"""The command line, and how the program is started and ended."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import user
from harness.client import CLIENT
from harness.needs import need_root, needs_a_free_core, retried
from harness.paths import GPUTOP, SOURCE, WRAPPERS
from harness.run import background, frames, gputop, record, report, run, wait_for


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def script(name, text):
    Path(name).write_text(f"#!/bin/sh\n{text}\n")
    os.chmod(name, 0o755)
    return f"./{name}"


def test_help_lists_every_variable_and_fits_the_screen():
    text = gputop("--help").stdout
    variables = re.findall(r'"(GPUTOP_\w+)"', (SOURCE / "protocol/variables.h").read_text())
    assert len(variables) > 5 and all(name in text for name in variables)
    for command in ("record", "view", "report", "export", "compare", "attach", "env", "doctor"):
        assert f"\n  {command} " in text
        text += gputop(command, "--help").stdout
    assert max(map(len, text.splitlines())) <= 80
    assert re.fullmatch(r"gputop \d+\.\d+\.\d+\n", gputop("--version").stdout)


@pytest.mark.parametrize("arguments, message", [
    (["--bogus", "true"], "unknown option '--bogus'"),
    (["--dur", "1", "true"], "unknown option '--dur'"),
    (["--frames"], "--frames needs a value"),
    (["--frames", "0", "true"], "--frames: expected a whole number"),
    (["--duration", "1,5", "true"], "--duration: expected seconds"),
    (["--frame", "blink", "true"], "expected auto, swap"),
    (["--duration", "1", "--warmup", "2", "true"], "leave out the whole run"),
    (["record", "true"], "-o FILE"),
    (["attach", "x"], "one process id"),
    (["attach", "2147483647"], "no process 2147483647"),
    (["attach", os.getpid()], "not started with the probe"),
])
def test_wrong_usage_gets_one_clear_message(arguments, message):
    result = gputop(*arguments, status=2)
    assert message in result.stderr and result.stderr.count("\n") == 1


def test_the_programs_status_is_returned():
    gputop(CLIENT, "--frames", 3, "--status", 7, status=7)
    gputop("sh", "-c", "kill -SEGV $$", status=128 + signal.SIGSEGV)
    assert gputop("no-such-program", status=127).stderr == (
        "gputop: no-such-program: command not found\n")
    Path("plain").write_text("")
    assert "Permission denied" in gputop("./plain", status=126).stderr


def test_parsing_stops_at_the_program(monkeypatch):
    script("report", 'echo "ran $*"')
    monkeypatch.setenv("PATH", f"{os.getcwd()}:{os.environ['PATH']}")
    assert gputop("--", "report", "--json").stdout == "ran --json\n"
    assert gputop("echo", "--help", "-o").stdout == "--help -o\n"


def test_the_users_variables_are_kept_and_printed_for_a_shell(monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", "/my libs/it's")
    expected = f"{WRAPPERS.resolve()}:/my libs/it's"
    assert gputop("printenv", "LD_LIBRARY_PATH").stdout == expected + "\n"
    printed = gputop("--dry-run", "--counters", "a b", "touch", "ran").stdout
    shown = run("sh", "-c", printed + 'echo "$GPUTOP_MODE|$GPUTOP_COUNTERS|$LD_LIBRARY_PATH"')
    assert shown.stdout == f"ncurses|a b|{expected}\n"
    assert not Path("ran").exists()

    monkeypatch.setenv("LD_LIBRARY_PATH", "")
    assert "" not in gputop("printenv", "LD_LIBRARY_PATH").stdout.strip().split(":")


def test_the_program_inherits_nothing_of_ours():
    def state(*launcher):
        look = "grep -E '^Sig(Ign|Blk)' /proc/self/status; ls /proc/self/fd; umask; cat"
        return run("env", "--ignore-signal=USR1", *launcher, "sh", "-c", look, input="in").stdout

    assert state(GPUTOP, "record", "-o", "run.gputop", "--") == state()


@pytest.mark.parametrize("name", ["HUP", "INT", "TERM", "USR1"])
def test_signals_reach_the_program(name):
    program = script("waits", f"trap 'exit 42' {name}; echo ready; while :; do sleep 0.05; done")
    with background("env", "--default-signal", GPUTOP, program, stdout=subprocess.PIPE) as launcher:
        assert launcher.stdout.readline() == "ready\n"
        launcher.send_signal(getattr(signal, f"SIG{name}"))
        assert launcher.wait(60) == 42


def test_a_frame_limit_is_exact_and_ends_a_scripts_children():
    program = script("starts", f"{CLIENT} --frames 0 & echo $! >pid; wait")
    capture = record(program, flags=["--frames", 123])
    assert report(capture)["contexts"][0]["frames"] == 123
    assert not is_running(int(Path("pid").read_text()))


def test_a_time_limit_ends_a_program_that_ignores_sigterm():
    # Inherited, as the limit could come before a trap is set.
    run("env", "--ignore-signal=TERM", GPUTOP, "--duration", 0.3,
        script("stubborn", "echo $$ >pid; exec sleep 100"))
    assert not is_running(int(Path("pid").read_text()))


def test_warmup_leaves_out_the_start():
    capture = record(CLIENT, "--frames", 100, "--sleep-ms", 15, flags=["--warmup", 1])
    rows = list(filter(None, gputop("export", "--format", "csv", "--warmup", 0, capture)
                       .stdout.splitlines()))
    kept = frames(capture)
    assert len(rows) == 101 and 0 < len(kept) <= 100
    assert all(float(row["time_s"]) >= 1 for row in kept)
    assert report(capture)["contexts"][0]["frames"] == len(kept)


def test_a_program_that_its_script_leaves_behind_is_followed():
    program = script("detaches", f"(sleep 0.5; {CLIENT} --frames 60 --sleep-ms 5) &")
    assert report(record(program))["contexts"][0]["frames"] == 60


def test_a_signal_that_ends_a_script_ends_its_program():
    program = script("starts", f"{CLIENT} --frames 0 --sleep-ms 5; echo done")
    with background(GPUTOP, "record", "-o", "run.gputop", program) as launcher:
        wait_for(lambda: Path("run.gputop").exists() and frames("run.gputop"), "a frame")
        launcher.terminate()
        assert launcher.wait(60) == 128 + signal.SIGTERM
    assert not is_running(report("run.gputop")["contexts"][0]["pid"])


def test_a_bystander_on_a_chosen_socket_is_left_running(monkeypatch):
    monkeypatch.setenv("GPUTOP_SOCKET", f"{os.environ['XDG_RUNTIME_DIR']}/shared")
    with background("env", *gputop("env").stdout.split(), CLIENT, "--frames", 0,
                    "--sleep-ms", 5) as bystander:
        capture = record("sleep", 100, flags=["--frames", 5])
        assert report(capture)["contexts"][0]["pid"] == bystander.pid
        assert bystander.poll() is None


def test_a_program_that_outruns_the_frame_limit_still_gives_status_0():
    record(CLIENT, "--frames", 20, "--status", 3, flags=["--frames", 10])


def test_a_warmup_longer_than_the_run_is_pointed_out():
    assert "leaves out the whole run" in gputop("--warmup", 100, CLIENT, "--frames", 5).stderr


def test_json_has_standard_output_to_itself():
    result = gputop("--json", CLIENT, "--frames", 5)
    assert json.loads(result.stdout)["contexts"][0]["frames"] == 5 and "renderer:" in result.stderr


def test_without_a_terminal_the_run_ends_with_a_report():
    text = gputop(CLIENT, "--frames", 50).stdout
    assert "50 in" in text and "llvmpipe" in text and "\x1b" not in text


@needs_a_free_core
def test_fps_agrees_with_glxgears(x11):
    with background(GPUTOP, "record", "-o", "run.gputop", "--", "glxgears",
                    stdout=subprocess.PIPE) as recorder:
        # Its first period includes its start-up.
        (skipped, _), (count, fps) = (
            wait_for(lambda: re.match(r"(\d+) frames in .* = +([\d.]+) FPS",
                                      recorder.stdout.readline()), "glxgears").groups()
            for _ in range(2))
    times = [float(row["frame_ms"]) for row in frames("run.gputop")[int(skipped) - 1:][:int(count)]]
    with retried():
        assert 1000 * len(times) / sum(times) == pytest.approx(float(fps), rel=0.02)


def test_two_runs_never_mix():
    with background(GPUTOP, "record", "-o", "other.gputop", "--", CLIENT, "--frames", 0,
                    "--sleep-ms", 5, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        assert [c["frames"] for c in report(record(CLIENT, "--frames", 20))["contexts"]] == [20]
    assert len(report("other.gputop")["contexts"]) == 1
    assert not os.listdir(os.environ["XDG_RUNTIME_DIR"])


def test_under_sudo_the_program_runs_as_the_invoking_user(monkeypatch):
    need_root()
    monkeypatch.setenv("SUDO_UID", str(user.NOBODY))
    monkeypatch.setenv("SUDO_GID", str(user.NOBODY))
    with user.home() as home:
        look = 'id -u; id -G; stat -c "%u %a" "${GPUTOP_SOCKET%/*}"; exec "$0" --frames 9'
        result = run(home.installed(GPUTOP), "record", "-o", "run.gputop", "--",
                     "sh", "-c", look, home.bring(CLIENT))
    assert result.stdout.splitlines()[:3] == ["65534", "65534", "65534 700"]
    assert report("run.gputop")["contexts"][0]["frames"] == 9


def test_counter_sets_are_listed():
    assert "pipeline" in gputop("--counters", "list").stdout.lower()
    assert "llvmpipe" in gputop("--counters", "list", CLIENT, "--frames", 0).stdout
