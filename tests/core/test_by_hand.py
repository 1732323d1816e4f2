"""Programs that are started with `gputop env`, and viewers that come and go."""

import json
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from harness.client import CLIENT
from harness.needs import need_program
from harness.paths import GPUTOP
from harness.run import background, gputop, report, run, wait_for


def probed(*command):
    return ["env", *gputop("env").stdout.split(), *command]


def default_socket():
    return Path(os.environ["XDG_RUNTIME_DIR"]) / "gputop/socket"


def test_a_viewer_that_starts_first_sees_every_frame():
    with background(GPUTOP, "record", "-o", "run.gputop") as viewer:
        wait_for(Path("run.gputop").exists, "the recorder")
        assert default_socket().parent.stat().st_mode & 0o777 == 0o700
        assert run(*probed(CLIENT, "--frames", 77)).stderr == ""
        viewer.send_signal(signal.SIGINT)
        assert viewer.wait(60) == 0
    assert [(c["frames"], c["lost"]) for c in report("run.gputop")["contexts"]] == [(77, 0)]
    assert not default_socket().exists()


def test_a_viewer_that_starts_later_picks_the_program_up_and_leaves_it_running():
    default_socket().parent.mkdir(0o700)
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(default_socket()))
    with background(*probed(CLIENT, "--frames", 0, "--sleep-ms", 2),
                    stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        for _ in range(2):
            gputop("record", "-o", "run.gputop", "--frames", 30)
            context, = report("run.gputop")["contexts"]
            assert (context["pid"], context["frames"], context["lost"]) == (program.pid, 30, 0)
        assert program.poll() is None


def test_a_bare_viewer_takes_over_from_a_killed_launcher():
    with background(GPUTOP, "sh", "-c", f"echo $$; exec {CLIENT} --frames 0 --sleep-ms 2",
                    stdout=subprocess.PIPE) as launcher:
        pid = int(launcher.stdout.readline())
        try:
            launcher.stdout.readline()
            launcher.kill()
            gputop("record", "-o", "run.gputop", "--frames", 10)
        finally:
            os.kill(pid, signal.SIGKILL)
    assert report("run.gputop")["contexts"][0]["pid"] == pid


def test_attach_reads_a_program_at_a_breakpoint():
    need_program("gdb")
    steps = ["set breakpoint pending on", "break surface_swap", "ignore 1 25", "run",
             "python import os; os.system('%s attach --json --duration 0.3 %%d >attached.json' "
             "%% gdb.selected_inferior().pid)" % GPUTOP, "kill"]
    run(*probed("gdb", "-q", "-batch", "-nx", *(f"--eval-command={step}" for step in steps),
                "--args", CLIENT, "--frames", 100, "--draws", 3))
    context, = json.loads(Path("attached.json").read_text())["contexts"]
    assert (context["frames"], context["draws"]["max"]) == (25, 3)


def test_attach_ends_with_the_program():
    with background(*probed(CLIENT, "--frames", 150, "--sleep-ms", 20),
                    stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        program.send_signal(signal.SIGSTOP)
        with background(GPUTOP, "attach", "-o", "run.gputop", program.pid) as viewer:
            wait_for(lambda: "gputop-channel" in Path(f"/proc/{viewer.pid}/maps").read_text()
                     or program.send_signal(signal.SIGCONT), "the viewer to attach")
            program.send_signal(signal.SIGCONT)
            assert viewer.wait(120) == 0
    assert report("run.gputop")["contexts"][0]["frames"] == 150


def test_offers_that_piled_up_count_once():
    with background(GPUTOP, "record", "-o", "run.gputop") as viewer:
        wait_for(Path("run.gputop").exists, "the recorder")
        viewer.send_signal(signal.SIGSTOP)
        run(*probed(CLIENT, "--frames", 35, "--sleep-ms", 100))
        viewer.send_signal(signal.SIGCONT)
    assert [context["frames"] for context in report("run.gputop")["contexts"]] == [35]


def test_exported_variables_probe_a_program_even_if_they_need_quotes(monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", "/my libs/it's")
    with background(GPUTOP, "record", "-o", "run.gputop"):
        wait_for(Path("run.gputop").exists, "the recorder")
        run("sh", "-c", f'eval "$({GPUTOP} env --export)"; {CLIENT} --frames 7')
    assert [context["frames"] for context in report("run.gputop")["contexts"]] == [7]


@pytest.mark.parametrize("port, message", [
    ("taken", "Address already in use"), ("abc", "must be a port"), ("0", "must be a port"),
    ("65536", "must be a port"),
])
def test_a_probe_that_cannot_serve_its_page_says_why_and_lets_the_program_run(port, message):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1] if port == "taken" else port
        result = run(*probed("GPUTOP_MODE=remote", f"GPUTOP_PORT={port}", CLIENT, "--frames", 3))
    assert message in result.stderr and "serving" not in result.stderr


def test_a_connected_program_that_is_killed_gets_a_notice():
    with background(GPUTOP, "record", "-o", "run.gputop") as viewer:
        wait_for(Path("run.gputop").exists, "the recorder")
        run(*probed(CLIENT, "--frames", 3))
        with background(*probed(CLIENT, "--frames", 0, "--sleep-ms", 5)) as program:
            wait_for(lambda: len(report("run.gputop")["contexts"]) == 2, "the second program")
            program.kill()
        ended = wait_for(lambda: [notice["text"] for notice in report("run.gputop")["notices"]
                                  if "ended without" in notice["text"]], "the notice")
        assert viewer.poll() is None
    assert [text.split()[1] for text in ended] == [str(program.pid)]
