"""Runs each gputop command that the manual, the man page or a message gives."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness.client import CLIENT
from harness.paths import BINDIR, GPUTOP, SOURCE
from harness.run import background, record, report, run, wait_for
from harness.terminal import ENTER_SCREEN, Terminal

# Each of these draws a few frames, whatever its arguments.
PROGRAMS = ["game", "program", "glxgears", "vkcube", "gdb", "valgrind", "wine", "flatpak"]
STAND_INS = {r"\bPROGRAM\b|%command%": "./game", r"\b(FILE|BASE|NEW)\b": "run.gputop",
             r"\bDIR\b": "folder", r"\bNAME\b": "name", r"\bN\b": "5", r"\bPID\b": "$pid",
             r"~/|/home/you/": "./", r"0\.0\.0\.0": "127.0.0.1",
             r"/usr/local|\bPREFIX\b": str(BINDIR.parent), r" --$": " -- ./game"}
# The command is right, but needs something that a test cannot count on.
EXCUSES = re.compile(r"no counter set|[Nn]o GPU|no (gputop|flight recorder) is running|no mark"
                     r"|no frame|no shader|nothing to (judge|compare)")
AFTER_A_COLON = r'\w: ((?:env|eval|gputop (?:attach|mark|record|report|view)) (?:\\"|[^"\n])+)"'
# A command's name, even with options, and a synopsis are no examples; a template is not one yet.
NO_EXAMPLE = re.compile(r"^gputop \w+( --[\w-]+( [a-z:\d]+)?)*$|\[|\.\.\.|%[sdu.]|\w\|\w")


def in_documents():
    for page in [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]:
        parts = page.read_text().replace("\\\n", "").split("```")
        for prose in parts[::2]:
            yield from re.findall(r"`([^`\n]+)`", prose)
        for block in parts[1::2]:
            yield from (re.sub(r"\s+#.*", "", line) for line in block.splitlines())
    manual = (SOURCE / "docs/man/gputop.1").read_text().partition(".SH EXAMPLES")[2]
    yield from manual.replace("\\-", "-").replace("\\(aq", "'").splitlines()


def in_messages():
    for folder in ("launcher", "tui", "web", "model", "capture", "query", "wrapper"):
        for path in sorted((SOURCE / folder).rglob("*.[cj]*")):
            if path.suffix not in (".c", ".js") or "node_modules" in path.parts:
                continue
            text = re.sub(r'/\*.*?\*/|"\s+"', "", path.read_text(), flags=re.DOTALL)
            yield from re.findall(r"`(gputop [^`\n]+)`", text)
            yield from re.findall(r"'(gputop [^'\n]+)'", text)
            yield from (command for _, command in re.findall(r"""code\((['"])(.+?)\1\)""", text))
            for command in re.findall(AFTER_A_COLON, text):
                yield command.replace('\\"', '"')


def examples(pattern):
    found = set()
    for command in [*in_documents(), *in_messages()]:
        command = " ".join(command.split())
        if re.match(pattern, command) and not NO_EXAMPLE.search(command):
            found.add(command)
    return sorted(found)


def for_here(command):
    for pattern, text in STAND_INS.items():
        command = re.sub(pattern, text, command)
    return command


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    path = tmp_path_factory.mktemp("examples") / "run.gputop"
    return record(CLIENT, "--frames", 900, "--groups", "--hitch-frame", 50, name=str(path),
                  flags=["--cpu"], env={**os.environ, "XDG_RUNTIME_DIR": str(path.parent)})


@pytest.fixture(autouse=True)
def stage(isolated, monkeypatch):
    for name in PROGRAMS:
        Path(name).write_text(f"#!/bin/sh\nexec {CLIENT} --frames 12\n")
        os.chmod(name, 0o755)
    monkeypatch.setenv("PATH", f"{BINDIR}:{os.getcwd()}:{os.environ['PATH']}")
    monkeypatch.setenv("GPUTOP_PORT", "0")


@pytest.mark.parametrize("example", examples(r"gputop (?!.*\$)"))
def test_a_command_runs(example, capture, x11):
    command = for_here(example)
    for name in re.findall(r"[\w*.-]+\.gputop", command):
        shutil.copy(capture, name.replace("*", "1"))
    Path("token").write_text("0123456789abcdef" * 2)
    for name in ["folder", *re.findall(r" (\w+)/(?= |$)", command)]:
        Path(name).mkdir()
    if "$pid" in command:
        command = f"env $(gputop env) {CLIENT} --frames 0 --sleep-ms 5 & " \
                  "pid=$!; until grep -q gputop-channel /proc/$pid/maps; do sleep 0.05; done; " \
                  f"{command}"

    with Terminal("sh", "-c", command, columns=200) as terminal:
        # A viewer, a server or a recorder that has come up has taken its arguments.
        terminal.until(lambda: terminal.process.poll() is not None or "http://" in terminal.text
                       or ENTER_SCREEN in terminal.received or list(Path().glob("*.gputop-wal"))
                       or '{"' in terminal.text, "the command to start")
        status = terminal.process.poll()
        if status is None:
            os.killpg(terminal.process.pid, signal.SIGKILL)
        terminal.read()
        said = terminal.text.strip()
    assert status in (None, 0, 1) or EXCUSES.search(said), said


@pytest.mark.parametrize("example", examples(r'(env|eval) .*\(gputop env|GPUTOP_MODE=ncurses '))
def test_a_program_appears_if_it_is_started_as_told(example):
    command = for_here(example)
    with background(GPUTOP, "record", "-o", "run.gputop", stderr=subprocess.DEVNULL):
        wait_for(Path("run.gputop").exists, "the recorder")
        run("sh", "-c", f"{command}; ./game" if command.startswith("eval") else command)
    assert [context["frames"] for context in report("run.gputop")["contexts"]] == [12]


def test_examples_are_found():
    assert {"gputop attach PID", "gputop --remote PROGRAM", "gputop compare old.gputop new.gputop",
            'eval "$(gputop env --export)"'} <= set(examples(".*gputop"))
