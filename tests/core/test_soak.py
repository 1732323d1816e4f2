"""64 contexts in 8 processes, replaced over and over: nothing may pile up."""

import os
import re
import sqlite3
import subprocess
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pytest
from harness import sim
from harness.needs import need_if_possible, needs_a_free_core
from harness.paths import BUILD, GPUTOP
from harness.run import background

SLACK_KB = 4096
WATCHED_THREADS = 16


def descriptors_of(pid):
    found = set()
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            found.add((link.name, os.readlink(link)))
    return found


def usage_of(pid):
    resident_kb = int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
    mappings = Path(f"/proc/{pid}/maps").read_text().count("gputop-channel")
    return resident_kb, descriptors_of(pid), mappings


@pytest.fixture
def on_iris():
    """
    The words that put a program alone on the simulated GPU. llvmpipe would not do: in Mesa 25 a
    context takes 30 MB, and resident memory creeps up as the heap is reused, with no probe too.
    """
    with sim.intel_gpu():
        yield ["env", f"LD_PRELOAD={os.environ.pop('LD_PRELOAD')}"]


# The viewer's memory levels off after about 2,000 contexts. The first look must come after that.
@needs_a_free_core
@pytest.mark.parametrize("total", [10_000, pytest.param(100_000, marks=pytest.mark.compat)])
def test_memory_and_descriptors_stay_flat(total, on_iris):
    need_if_possible(not os.environ.get("GPUTOP_TEST_SANITIZED"), "a build without sanitizers")
    program, viewer = defaultdict(list), {}
    with background(GPUTOP, "record", "-o", "run.gputop", *on_iris, BUILD / "tests/core/churn",
                    8, 8, total, stdout=subprocess.PIPE) as recorder:
        for line in recorder.stdout:
            tenth, resident_kb, descriptors = map(int, line.split())
            program[tenth].append((resident_kb, descriptors))
            if tenth not in viewer and tenth < 10:
                viewer[tenth] = usage_of(recorder.pid)
        assert recorder.wait(300) == 0
    # One look can catch a dozen connections that have yet to send. A leak is there at the next too.
    lasting = [viewer[tenth - 1][1] & viewer[tenth][1] for tenth in (3, 9)]
    # Those of the rendering threads that it watches come and go with the threads.
    early, late = (sum("/task/" not in path for _, path in found) for found in lasting)
    print("program", max(program[3]), max(program[10]), "viewer", viewer[3][0], viewer[9][0],
          "descriptors", early, late)

    assert max(program[10])[0] < max(program[3])[0] + SLACK_KB
    assert {count for _, count in program[10]} == {count for _, count in program[3]}
    assert viewer[9][0] < viewer[3][0] + SLACK_KB
    assert late < early + 8
    assert len(lasting[1]) - late <= 4 * WATCHED_THREADS
    # It lets go of a context at its next read, so some that have ended are still mapped.
    assert viewer[9][2] < 4 * 64
    with sqlite3.connect("run.gputop") as capture:
        assert capture.execute("SELECT count(*) FROM frames").fetchone() == (total,)
