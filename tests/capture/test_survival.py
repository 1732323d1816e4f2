"""What is left when things go wrong."""

import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
import zlib
from contextlib import closing
from pathlib import Path

import pytest
from harness import user
from harness.client import CLIENT
from harness.needs import need_if_possible, need_mounts, need_root
from harness.paths import GPUTOP
from harness.run import background, frames, gputop, record, report, run, wait_for
from harness.synth import SYNTH, synthesize

PAGE = 4096
FOREVER = [CLIENT, "--frames", 0, "--sleep-ms", 2]


def recorded_frames(path="run"):
    result = gputop("export", "--format", "csv", path, status=None)
    return max(result.stdout.count("\n") - 1, 0)


def program_pid():
    wait_for(lambda: recorded_frames() > 10, "frames in the capture")
    return report("run")["contexts"][0]["pid"]


def edit(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def refusal(path, **options):
    """The one line with which each command refuses the file."""
    results = [gputop(*command, path, status=2, **options)
               for command in (["report"], ["export", "--format", "csv"], ["compare", path])]
    assert results[0].stdout == "" and len({result.stderr for result in results}) == 1
    line, = results[0].stderr.splitlines()
    assert str(path) in line
    return line


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSEGV])
def test_a_killed_program_leaves_every_frame_and_its_ending(number):
    program = ("import ctypes, os\n"
               "egl = ctypes.CDLL('libEGL.so.1')\n"
               "for name in 'GetPlatformDisplay CreateContext CreatePbufferSurface'.split():\n"
               "    getattr(egl, 'egl' + name).restype = ctypes.c_void_p\n"
               "P, ints = ctypes.c_void_p, lambda *v: (ctypes.c_int * len(v))(*v)\n"
               "display, config = P(egl.eglGetPlatformDisplay(0x31DD, None, None)), P()\n"
               "egl.eglInitialize(display, None, None)\n"
               "egl.eglChooseConfig(display, ints(0x3033, 1, 0x3040, 4, 0x3038),\n"
               "                    ctypes.byref(config), 1, ints(0))\n"
               "context = P(egl.eglCreateContext(display, config, None, ints(0x3098, 2, 0x3038)))\n"
               "surface = P(egl.eglCreatePbufferSurface(display, config,\n"
               "                                        ints(0x3057, 8, 0x3056, 8, 0x3038)))\n"
               "egl.eglMakeCurrent(display, surface, surface, context)\n"
               "for frame in range(137):\n"
               "    egl.eglSwapBuffers(display, surface)\n"
               f"os.kill(os.getpid(), {int(number)})\n")
    need_if_possible(not os.environ.get("GPUTOP_TEST_SANITIZED"), "a build without sanitizers")
    result = report(record("/usr/bin/python3", "-c", program, status=128 + number))
    assert [(context["frames"], context["lost"]) for context in result["contexts"]] == [(137, 0)]
    assert number.name.removeprefix("SIG") in result["run"]["ending"]


def test_a_killed_recorder_leaves_the_program_running_and_all_that_it_had_stored():
    with background(GPUTOP, "record", "-o", "run", "--", *FOREVER,
                    stdout=subprocess.DEVNULL) as recorder:
        pid = program_pid()
        try:
            # Frames are stored as they come, long after the first ones too.
            first = recorded_frames()
            stored = wait_for(lambda: (now := recorded_frames()) > first + 500 and now, "frames")
            recorder.kill()
            recorder.wait()
            switches = Path(f"/proc/{pid}/schedstat").read_text()
            wait_for(lambda: Path(f"/proc/{pid}/schedstat").read_text() != switches, "the program")
        finally:
            os.kill(pid, signal.SIGKILL)

    result = report("run")
    assert "was not closed" in result["notices"][0]["text"] and "ending" not in result["run"]
    assert [int(row["frame"]) for row in frames("run")] == list(
        range(1, result["contexts"][0]["frames"] + 1))
    assert result["contexts"][0]["frames"] >= stored

    # A copy without the log says so, and a new run is not mixed up with the old log.
    shutil.copy("run", "copy")
    assert "-wal file is missing" in gputop("report", "--json", "copy", status=None).stderr
    assert not Path("copy-wal").exists()
    assert report(record(CLIENT, name="run"))["contexts"][0]["frames"] == 10
    assert sorted(os.listdir()) == ["copy", "run"]


def test_a_closed_capture_ignores_the_log_of_the_file_that_it_replaced():
    synthesize("closed", "-n", 300)
    with background(SYNTH, "-r", 1, "-p", 1000, "-n", 1_000_000, "run") as writer:
        wait_for(lambda: recorded_frames() > 400, "frames in the capture")
        writer.kill()
    shutil.copy("closed", "run")
    assert Path("run-wal").stat().st_size > 0
    assert report("run") == report("closed")
    os.truncate("run", 3 * PAGE)
    assert "is truncated" in refusal("run")


def test_a_writer_can_be_killed_at_any_moment():
    generator = random.Random(1)
    for attempt in range(12):
        name = f"run{attempt}"
        with background(SYNTH, "-d", "-c", "-n", 3000, name, stdout=subprocess.DEVNULL) as writer:
            while not Path(name).exists():
                assert writer.poll() in (None, 0)
            time.sleep(generator.uniform(0, 0.1) * attempt / 10)
            writer.kill()
        numbers = [int(row["frame"]) for row in frames(name)]
        assert numbers == list(range(1, len(numbers) + 1)) and len(numbers) % 1000 == 0


def test_a_full_disk_keeps_what_was_written_and_says_so():
    need_mounts()
    script = """mkdir disk && mount -t tmpfs -o size=1m none disk || exit 99
        "$0" record -o disk/run --frames 30000 -- "$1" --frames 0 --size 1 --draws 0 2>errors
        echo $? >status
        "$0" report --json disk/run >first.json
        head -c 1m /dev/zero >disk/filler 2>/dev/null
        "$0" record -o disk/run -- touch started 2>second
        "$0" report --json disk/run >second.json"""
    run("unshare", "--mount", "sh", "-c", script, GPUTOP, CLIENT)
    assert Path("status").read_text() == "2\n"
    assert "the disk is full" in Path("errors").read_text()
    assert "is kept" in Path("errors").read_text()
    assert "disk full" in Path("first.json").read_text()
    assert Path("first.json").read_text() == Path("second.json").read_text()
    assert "the disk is full" in Path("second").read_text() and not Path("started").exists()


def test_a_file_size_limit_is_an_error_that_keeps_the_frames():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    result = run(SYNTH, "-n", 50_000, "run", status=1, preexec_fn=limit)
    assert "cannot write run: File too large" in result.stderr
    assert 1000 <= report("run")["contexts"][0]["frames"] < 50_000


@pytest.mark.parametrize("program, status", [
    (["./missing"], 127), (["./run"], 126), (["sh", "-c", "exit 3"], 3)])
def test_a_run_that_fails_to_start_keeps_the_existing_file(program, status):
    Path("run").write_text("precious")
    gputop("record", "-o", "run", "--", *program, status=status)
    assert os.listdir() == ["run"] and Path("run").read_text() == "precious"


def test_a_new_run_replaces_the_file_behind_a_link_and_keeps_its_mode():
    Path("real").write_text("old")
    Path("real").chmod(0o600)
    Path("link").symlink_to("real")
    record(CLIENT, name="link")
    assert Path("link").is_symlink() and Path("real").stat().st_mode & 0o777 == 0o600
    assert report("link")["contexts"][0]["frames"] == 10


@pytest.mark.parametrize("path, reason", [
    ("missing/run", "No such file"), (".", "Is a directory"), ("fifo", "not a regular file")])
def test_an_unwritable_output_is_found_before_the_launch(path, reason):
    os.mkfifo("fifo")
    line, = gputop("record", "-o", path, "--", "touch", "started", status=2).stderr.splitlines()
    assert f"cannot write {path}" in line and reason in line
    assert os.listdir() == ["fifo"]


def test_permissions_count_for_an_ordinary_user():
    need_root()
    with user.home() as home:
        locked = home.folder / "locked"
        locked.mkdir(0o755)
        synthesize(locked / "run")
        (locked / "run").chmod(0o644)
        command = [*home.as_user(), home.installed(GPUTOP)]
        for output in ("locked/run", "locked/new"):
            result = run(*command, "record", "-o", output, "--", "touch", "started", status=2)
            assert "Permission denied" in result.stderr
        assert not (home.folder / "started").exists()
        assert "100 fps" in run(*command, "report", "locked/run").stdout


def test_a_capture_that_is_being_written_is_not_replaced():
    with background(GPUTOP, "record", "-o", "run", "--", *FOREVER,
                    stdout=subprocess.DEVNULL) as recorder:
        program_pid()
        assert "another gputop" in gputop("record", "-o", "run", "--", "true", status=2).stderr
        recorder.terminate()
        recorder.wait()
    assert not [notice for notice in report("run")["notices"] if notice["topic"] == "run"]


@pytest.mark.parametrize("command", [["record", "-o", "./game"], ["report", "-o", "game", "run"]])
def test_a_program_is_not_overwritten(command):
    synthesize("run")
    for content in (Path(CLIENT).read_bytes(), b"#!/bin/sh\n"):
        Path("game").write_bytes(content)
        assert "it is a program" in gputop(*command, status=2).stderr
        assert Path("game").read_bytes() == content and sorted(os.listdir()) == ["game", "run"]


def test_a_capture_that_is_deleted_mid_run_is_an_error():
    script = "until [ -e run ]; do sleep 0.05; done; rm run; sleep 1.5"
    errors = gputop("record", "-o", "run", "--", "sh", "-c", script, status=2).stderr
    assert errors.count("cannot write run: it was deleted") == 1 and "is kept" not in errors


@pytest.mark.parametrize("begin", ["", "BEGIN"])
def test_a_reader_that_stays_does_not_keep_a_capture_from_closing(begin):
    with background(GPUTOP, "record", "-o", "run", "--", *FOREVER,
                    stdout=subprocess.DEVNULL) as recorder:
        wait_for(lambda: recorded_frames() > 0, "frames in the capture")
        with closing(sqlite3.connect("file:run?mode=ro", uri=True)) as db:
            db.execute(begin)
            seen, = db.execute("SELECT count(*) FROM frames").fetchone()
            wait_for(lambda: recorded_frames() > seen, "more frames")
            recorder.terminate()
            assert recorder.wait() != 2
    result = report("run")
    assert not [notice for notice in result["notices"] if notice["topic"] == "run"]
    assert result["contexts"][0]["frames"] > seen and not list(Path().glob("run-*"))


def test_files_that_are_no_capture():
    Path("empty").touch()
    Path("noise").write_bytes(random.Random(1).randbytes(100_000))
    edit("other", "CREATE TABLE frames (x)")
    os.mkfifo("fifo")
    for name, reason in {"empty": "is empty", "noise": "is not a capture", ".": "Is a directory",
                         "other": "not a capture", "missing": "No such file",
                         "fifo": "not a regular file"}.items():
        assert reason in refusal(name)


def test_a_truncated_capture():
    synthesize("run", "-n", 3000)
    content = Path("run").read_bytes()
    for size in (5, 99, 100, PAGE, len(content) // 2, len(content) - PAGE, len(content) - 1):
        Path("short").write_bytes(content[:size])
        assert "is truncated" in refusal("short")


def test_a_newer_version():
    synthesize("run")
    edit("run", "PRAGMA user_version = 99; DROP TABLE frames")
    assert "version 99" in (line := refusal("run")) and "use a newer gputop" in line


def test_a_corrupted_capture_never_gives_a_wrong_result():
    synthesize("run", "-d", "-n", 1000)
    content = Path("run").read_bytes()
    expected = gputop("report", "--json", "run").stdout
    generator = random.Random(2)
    checksum_page = [*range(PAGE, PAGE + 12), *range(2 * PAGE - 16, 2 * PAGE)]
    refused = 0
    for offset in [*range(16, 100, 3), *checksum_page, *generator.sample(range(len(content)), 40)]:
        damaged = bytearray(content)
        damaged[offset] ^= 1 << generator.randrange(8)
        Path("damaged").write_bytes(damaged)
        result = gputop("report", "--json", "damaged", status=None)
        if result.returncode == 0:
            assert result.stdout == expected, offset
        else:
            assert result.returncode == 2 and "damaged" in result.stderr, offset
            refused += 1
    assert refused > 60


def test_an_edited_capture_is_read_from_its_rows_and_labelled():
    synthesize("run")
    edit("run", "DELETE FROM frames WHERE frame > 100; CREATE INDEX mine ON frames (frame_ns)")
    result = report("run")
    assert result["contexts"][0]["frames"] == 100
    assert "changed this capture" in result["notices"][0]["text"]


def test_frames_read_from_the_pages_are_those_that_sqlite_gives():
    """Only an intact capture is read directly. These frames need three levels of pages."""
    synthesize("run", "-r", 1, "-n", 5000)
    direct = frames("run")
    edit("run", "CREATE TABLE mine (x)")
    assert len(direct) == 5000 and frames("run") == direct


@pytest.mark.parametrize("offset, forged", [
    (0, b"\x0d"), (3, b"\xff\xff"), (8, b"\0\0\0\0"), (8, b"\x7f\0\0\0"), (8, "itself"),
    (12, b"\xff\xff"), (12, b"\x0f\xff"),
])
def test_broken_pages_behind_a_correct_checksum_are_refused(offset, forged):
    synthesize("run", "-n", 500)
    with closing(sqlite3.connect("run")) as db:
        root, = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'frames'").fetchone()
    content = bytearray(Path("run").read_bytes())
    forged = root.to_bytes(4, "big") if forged == "itself" else forged
    start = (root - 1) * PAGE + offset
    content[start:start + len(forged)] = forged
    Path("run").write_bytes(content)
    content[24:28], content[92:100], content[PAGE:2 * PAGE] = bytes(4), bytes(8), bytes(PAGE)
    edit("run", f"UPDATE checksum SET crc32 = {zlib.crc32(content)}")
    line = refusal("run")
    assert "damaged" in line and "checksum" not in line


@pytest.mark.parametrize("script, reason", [
    ("UPDATE frames SET frame_ns = -5 WHERE frame = 7", "row 7 of frames, frame_ns"),
    ("UPDATE frames SET gpu_ns = 'fast' WHERE frame = 7", "row 7 of frames, gpu_ns"),
    ("UPDATE frames SET width = 70000", "width"),
    ("UPDATE frames SET stream = 99", "do not fit"),
    ("UPDATE frames SET frame = 1 WHERE frame = 7", "do not fit"),
    ("UPDATE frame_passes SET pass = 3", "frame_passes"),
    ("UPDATE frame_calls SET name = 1000", "frame_calls"),
    ("UPDATE frame_passes SET gpu_ns = -1 WHERE frame = 2", "row 4 of frame_passes, gpu_ns"),
    ("UPDATE frame_passes_packed SET items = '[[0,1,1,1]]'", "gpu_ns"),
    ("UPDATE frame_passes_packed SET items = items || ']'", "malformed"),
    ("UPDATE frame_passes_packed SET items = ''", "malformed"),
    ("UPDATE frame_counters SET numbers = '[1,2,3,4]'", "frame_counters"),
    ("UPDATE frame_counters SET numbers = '[1,,3]'", "numbers"),
    ("UPDATE passes SET parent = pass", "passes"),
    ("UPDATE passes SET depth = 32", "depth is not a whole number from 0 to 31"),
    ("DROP TABLE streams", "no such table"),
    ("ALTER TABLE frames RENAME COLUMN gpu_ns TO other", "no such column"),
    ("ALTER TABLE frames RENAME TO old; CREATE VIEW frames AS SELECT * FROM old", "view"),
    ("ALTER TABLE frames RENAME TO old; CREATE TABLE frames AS SELECT * FROM old", "primary key"),
])
def test_no_value_is_trusted(script, reason):
    synthesize("run", "-d")
    edit("run", script)
    result = gputop("report", "run", status=2)
    assert "run is damaged" in result.stderr and reason in result.stderr


def test_limits_refuse_under_a_memory_cap():
    need_if_possible(not os.environ.get("GPUTOP_TEST_SANITIZED"), "a build without sanitizers")

    def cap():
        # The contexts that are within their limit take about 12 kB each.
        size = (192 if name == "log" else 64) << 20
        resource.setrlimit(resource.RLIMIT_DATA, (size, size))

    for name in ("large", "contexts", "name"):
        synthesize(name, "-d")
    os.truncate("large", (64 << 30) + 1)
    edit("contexts", "WITH RECURSIVE n(i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n LIMIT 200000) "
                     "INSERT INTO contexts SELECT i, 1, i, 0, 1 FROM n")
    edit("name", "UPDATE names SET text = printf('%.*c', 70000000, 'x') WHERE name = 0")
    header = "frame,frame_ms,context\n"
    Path("cell").write_text(header + '1,"' + "9" * 70_000_000)
    Path("log").write_text(header + "".join(f"1,1,{i}\n" for i in range(100_000)))
    for name, reason in {"large": "limit of 64 GiB", "contexts": "the limit is 200000",
                         "name": "too big", "cell": "limit of 64 KiB",
                         "log": "limit of 10000 contexts"}.items():
        assert reason in gputop("report", name, status=2, preexec_fn=cap).stderr
        os.unlink(name)
