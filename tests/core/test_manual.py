"""The man pages, the completions and the docs keep up with the commands."""

import os
import pty
import re
import select
import subprocess

import pytest
from harness.needs import need_program
from harness.paths import BINDIR, SOURCE
from harness.run import background, gputop, run

SHARE = BINDIR.parent / "share"


def commands():
    listed = gputop("--help").stdout.partition("\nCommands")[2].partition("\n\n")[0]
    return re.findall(r"^  (\w+) ", listed, re.MULTILINE)


def options_in(help_text):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, re.MULTILINE))


def man_page(name):
    need_program("man")
    result = run("man", "--warnings", "--nh", "-l", SHARE / f"man/man1/{name}.1",
                 env={**os.environ, "LC_ALL": "C", "MANWIDTH": "200"})
    assert result.stderr == ""
    return set(re.findall(r"--[\w-]+|GPUTOP_\w+", result.stdout))


def test_the_man_pages_have_every_option_and_variable():
    text = gputop("--help").stdout + "".join(gputop(name, "--help").stdout for name in commands())
    assert options_in(text) | set(re.findall(r"GPUTOP_\w+", text)) == man_page("gputop")
    assert options_in(run(BINDIR / "gputop-demo", "--help").stdout) <= man_page("gputop-demo")


def test_every_page_is_listed_and_every_link_leads_somewhere():
    readme = (SOURCE / "README.md").read_text()
    pages = list((SOURCE / "docs").glob("*.md"))
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme] == []
    for page in [SOURCE / "README.md", *pages]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.parametrize("line, expected", [
    ("rec", "record"), ("--dura", "--duration"), ("export --format p", "pprof"),
    ("record -o file --cou", "--counters"), ("report --bud", "--budget"),
    ("--frames 5 glxgears --dura", None),
])
def test_bash_completes(line, expected):
    offers = run("bash", "-c", f"""
        . {SHARE}/bash-completion/completions/gputop
        COMP_WORDS=({BINDIR}/gputop {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _gputop "${{COMP_WORDS[0]}}" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}" """).stdout.split()
    assert expected in offers if expected else offers == []


@pytest.mark.parametrize("line, expected", [
    ("--dura", b"tion"), ("export --format pp", b"rof"), ("docto", b"doctor"),
])
def test_zsh_completes(line, expected):
    need_program("zsh")
    ours, theirs = pty.openpty()
    shown = b""
    with background("zsh", "-f", "-i", stdin=theirs, stdout=theirs, stderr=subprocess.STDOUT,
                    start_new_session=True, env={**os.environ, "TERM": "dumb"}) as shell:
        os.write(ours, f"path=({BINDIR} $path); fpath=({SHARE}/zsh/vendor-completions $fpath); "
                       f"autoload compinit; compinit -D -u\ngputop {line}\t".encode())
        while expected not in shown and select.select([ours], [], [], 60)[0]:
            shown += os.read(ours, 4096)
        shell.kill()
    os.close(ours)
    os.close(theirs)
    assert expected in shown
