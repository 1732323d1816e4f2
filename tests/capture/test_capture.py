"""Writing a capture and reading it back."""

import json
import os
import pty
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from harness.client import CLIENT
from harness.needs import need_program
from harness.paths import GPUTOP, SOURCE
from harness.run import frames, gputop, record, report, run
from harness.synth import HOSTILE, synthesize
from pytest import approx


def query(capture, sql):
    with closing(sqlite3.connect(f"file:{capture}?mode=ro", uri=True)) as db:
        return db.execute(sql).fetchall()


def assert_close(actual, expected, tolerance, where="report"):
    """Everything in `expected` is in `actual`, which may have more keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_close(actual[key], value, tolerance, f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), where
        for index, value in enumerate(expected):
            assert_close(actual[index], value, tolerance, f"{where}[{index}]")
    elif isinstance(expected, float):
        assert actual == approx(expected, rel=tolerance), where
    else:
        assert actual == expected, where


def test_a_real_run_is_one_file_with_a_row_for_each_frame():
    capture = record(CLIENT, "--frames", 40, "--draws", 3, flags=["--counters", "pipeline"])
    assert os.listdir() == [capture.name]
    assert query(capture, "SELECT count(*), max(frame), min(draws) FROM frames") == [(40, 40, 3)]
    assert query(capture, "PRAGMA integrity_check") == [("ok",)]

    result = report(capture)
    assert result["run"]["ending"] == "exited with status 0"
    assert [context["frames"] for context in result["contexts"]] == [40]
    rows = frames(capture)
    assert [int(row["frame"]) for row in rows] == list(range(1, 41))
    assert rows[0]["frame_ms"] == "" and float(rows[1]["frame_ms"]) > 0
    assert {row["vertices_submitted"] for row in rows} - {""} == {"9"}
    assert re.search(r"\bFrames +40 in ", gputop("report", capture).stdout)


@pytest.mark.parametrize("flags", [[], ["-m"], ["-w", 700]])
def test_a_capture_reports_what_the_live_session_did(flags):
    live = synthesize("run", "-d", "-c", "-r", 1, "-n", 2500, *flags)
    assert_close(report("run"), live, 1e-9)


def test_packed_rows_read_as_rows_in_sql():
    live = synthesize("run", "-d", "-g", 42, "-r", 1, "-n", 20)
    assert_close(report("run"), live, 1e-9)
    assert query("run", "SELECT count(*), max(position) FROM frame_passes") == [(20 * 45, 44)]
    assert query("run", "SELECT count(*) FROM frame_passes_packed") == [(20 * 3,)]
    synthesize("run", "-d", "-n", 2)
    assert query("run", "SELECT * FROM frame_passes WHERE frame = 2")[1][:8] == (
        1000_020_000_000, 1, 2, 1, 1, 1000_011_000_000, 2_000_000, 1000_013_000_000)


def test_the_reason_for_unknown_display_figures_is_kept():
    synthesize("run")
    with closing(sqlite3.connect("run")) as db, db:
        db.execute("INSERT INTO context_info VALUES (1, 'display_problem', 'No Present.')")
    assert report("run")["contexts"][0]["display_problem"] == "No Present."


def test_frames_that_had_left_memory_are_not_lost_frames():
    synthesize("run", "-m", "-n", 90_000)
    context, = report("run")["contexts"]
    assert 60_000 < context["frames"] < 90_000 and context["lost"] == 0


def test_the_reports_numbers():
    synthesize("run", "-d", "-n", 201)
    result = report("run")
    scene, idle = result["contexts"]
    assert (idle["context"], idle["frames"], idle["fps"], idle["frame_ms"]) == (2, 0, None, None)
    assert_close(scene, {
        "pid": 4242, "context": 1, "drawable": 0x200002, "api": "egl", "command": "scene",
        "renderer": "Test GPU, model 1", "width": 1280, "height": 720, "swap_interval": 0,
        "frames": 201, "lost": 0, "duration_s": 2.06, "fps": 200 / 2.06, "low_1pct_fps": 25.0,
        "frame_ms": {"mean": 10.3, "min": 10.0, "p50": 10.0, "p95": 10.0, "p99": 10.3, "max": 40.0},
        "cpu_ms": {"p50": 6.0}, "wait_ms": {"mean": 3.0}, "swap_ms": {"mean": 1.0},
        "gpu_ms": {"mean": 5.0}, "gpu_ms_reliable": True, "draws": {"mean": 100.0},
        "counters": {"vertices_submitted": {"max": 300.0}, HOSTILE: {"mean": 12.5}},
        "counter_units": {"frame": "%"},
        "passes": [{"name": "shadows", "gpu_ms": {"mean": 2.0}, "cpu_ms": {"mean": 1.0},
                    "gpu_pct": 40.0, "frames": 201},
                   {"name": "scene", "gpu_pct": 60.0}, {"name": f"scene/{HOSTILE}", "depth": 1}],
        "calls": [{"name": "glLinkProgram", "class": "shader", "count": 2, "total_ms": 60.0,
                   "longest_ms": 30.0, "bytes": None}, {"count": 402, "bytes": 201 * 4096}],
        "call_classes": {"upload": {"total_ms": 40.2}},
        "hitch_count": 2, "hitches_by_cause": {"shader": 2, "cpu": 0},
        "hitches": [{"frame": 50, "time_s": 0.53, "frame_ms": 40.0, "typical_ms": 10.0,
                     "cause": "shader", "cause_ms": 30.0, "call": "glLinkProgram", "stack": []},
                    {"frame": 150}],
        "experiments": [{"scissor": False, "frames": 200, "mean_frame_ms": 10.3}],
        "messages": [{"text": "A slow path was taken", "count": 3, "first_frame": 2}],
        "histogram": [{"from_ms": 10.0, "to_ms": 11.0, "frames": 198}, {"frames": 2}],
    }, 1e-9)
    assert (result["version"], result["from_s"], result["to_s"]) == (1, 0, approx(2.07))
    assert result["notices"] == [{"topic": "counters", "text": "Some sets are hidden."}]


@pytest.mark.parametrize("flags, first, last", [
    ([], 50, 200),
    (["--warmup", 0], 1, 200),
    (["--warmup", 1.005], 101, 200),
    (["--from", 0.195, "--to", 0.305], 20, 30),
    (["--from", 0.195, "--warmup", 0.255, "--to", 0.305], 26, 30),
    (["--to", 1], 50, 99),
])
def test_ranges_count_from_the_start_and_default_to_the_recorded_warmup(flags, first, last):
    synthesize("run", "-w", 500)
    context, = report("run", *flags)["contexts"]
    assert (context["frames"], context["lost"]) == (last - first + 1, 0)
    rows = gputop("export", "--format", "csv", *flags, "run").stdout.splitlines()[1:]
    assert [int(row.split(",")[3]) for row in rows] == list(range(first, last + 1))


@pytest.mark.parametrize("flags, first, last", [
    (["--from", "mark:start"], 21, 200),
    (["--from", "mark:start", "--to", "mark:stop"], 21, 40),
    (["--from", "mark:start", "--to", "mark:start"], 21, 60),
    (["--from", "mark:start", "--warmup", 0.305, "--to", 0.355], 31, 35),
    (["--to", "mark:start"], 50, 60),
])
def test_a_range_can_run_between_marks(flags, first, last):
    synthesize("run", "-k", "-w", 500)
    rows = gputop("export", "--format", "csv", *flags, "run").stdout.splitlines()[1:]
    assert [int(row.split(",")[3]) for row in rows] == list(range(first, last + 1))


@pytest.mark.parametrize("flags, reason", [
    (["--from", "mark:other"], "run has no mark 'other'"),
    (["--from", 0.5, "--to", "mark:stop"], "after the start of the range"),
    (["--from", "mark:stop", "--to", 0.1], "range is empty"),
    (["--to", "mark:"], "expected a name"),
    (["--show-frame", 201], "no frame 201: it has frames 1 to 200"),
])
def test_a_place_that_the_run_lacks_is_refused(flags, reason):
    synthesize("run", "-k")
    assert reason in gputop("report", *flags, "run", status=2).stderr


def test_one_frame_in_full():
    synthesize("run", "-d")
    text = gputop("report", "--show-frame", 50, "run").stdout
    assert re.search(r"[Ff]rame 50\b", text) and re.search(r"glLinkProgram .*30\.0 ms", text)
    assert "took n/a" not in gputop("report", "--show-frame", 1, "run").stdout
    frame = json.loads(gputop("report", "--show-frame", 50, "--json", "run").stdout)
    assert (frame["frame"], frame["frame_ms"]) == (50, 40)


def test_an_empty_range_is_refused():
    synthesize("run")
    assert "range is empty" in gputop("report", "--from", 2, "--to", 1, "run", status=2).stderr


@pytest.mark.parametrize("name", ["a b?mode=ro#%41.db", "file:run", ":memory:", "\udcff"])
def test_any_file_name_is_only_a_name(name):
    synthesize(name)
    assert os.listdir() == [name]
    assert report(name)["contexts"][0]["frames"] == 200


def test_long_work_shows_progress_on_a_terminal_only():
    synthesize("run", "-n", 20_000)
    assert gputop("export", "--format", "csv", "-o", "out", "run").stderr == ""

    # A reader that is slow to start makes the work long on any machine.
    terminal, its_other_end = pty.openpty()
    script = '"$0" export --format csv run | { head -c 1000000; sleep 1; cat; } >/dev/null'
    subprocess.run(["sh", "-c", script, GPUTOP], stderr=its_other_end, check=True)
    os.close(its_other_end)
    with os.fdopen(terminal, "rb", buffering=0) as shown:
        assert re.fullmatch(rb"(\rReading run: [ \d]\d%)+\r +\r", shown.read(4096))


def test_the_manuals_queries_run_and_it_names_every_table():
    need_program("sqlite3")
    synthesize("run.gputop", "-d", "-c")
    manual = (SOURCE / "docs/capture.md").read_text()
    queries = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    assert queries
    for sql in queries:
        assert run("sqlite3", "-readonly", "run.gputop", sql).stdout, sql
    for name, in query("run.gputop", "SELECT name FROM sqlite_master WHERE type != 'trigger'"):
        assert f"`{name.removesuffix('_packed')}`" in manual


def test_a_capture_of_version_1_opens_whole():
    """Never remake these two files: users have captures like this one."""
    stored = SOURCE / "tests/capture/version1"
    run("sh", "-c", 'gzip -d <"$0" >run', stored / "scene.gputop.gz")
    for name, in query("run", "SELECT name FROM sqlite_master"):
        assert query("run", f"SELECT count(*) FROM {name}") != [(0,)], name
    assert_close(report("run"), json.loads(Path(stored / "expected.json").read_text()), 1e-9)
    assert len(frames("run")) == 120


def test_a_capture_of_version_2_opens_whole():
    run("sh", "-c", 'gzip -d <"$0" >run', SOURCE / "tests/capture/version2/scene.gputop.gz")
    for name, in query("run", "SELECT name FROM sqlite_master WHERE type != 'trigger'"):
        assert query("run", f"SELECT count(*) FROM {name}") != [(0,)], name
    result = report("run")
    context = result["contexts"][0]
    assert_close(context, {
        "frames": 70, "frame_ms": {"p50": 14.0, "max": 44.0}, "gpu_ms": {"mean": 9.0},
        "shaders": [{"name": "../sky", "gpu_ms": 3.0}, {"name": "water", "draws": 60.0}],
        "hitches": [{"frame": 50, "call": "glLinkProgram"}],
    }, 1e-9)
    assert [each["gpu_ms"]["mean"] for each in context["passes"]] == approx([2, 3, 1] + [0.2] * 20)
    assert [mark["name"] for mark in result["marks"]] == ["start", "stop", "start"]
    assert result["gpu_memory"][0]["peak_bytes"] == 4096
    assert "glDrawArrays" in gputop("report", "--show-frame", 10, "run").stdout
    assert len(gputop("export", "--format", "shaders", "-o", "out", "run").stdout.split()) == 3


def test_the_summary_tables_agree_with_the_report():
    context = synthesize("run", "-d", "-n", 300)["contexts"][0]
    assert query("run", "SELECT frames, fps, verdict, evidence FROM summaries")[0] == (
        300, approx(context["fps"]), 4, context["verdict_evidence"])
    stats = "SELECT {} FROM summary_stats WHERE stream = 1 AND kind = {} ORDER BY item"
    keys = ("frame_ms", "cpu_ms", "wait_ms", "swap_ms", "gpu_ms", "draws", "dispatches")
    assert query("run", stats.format("p99", 0)) == [(approx(context[key]["p99"]),) for key in keys]
    assert query("run", stats.format("mean", 2)) == [(2,), (3,), (1,)]
    assert query("run", stats.format("count", 8))[0] == (3,)
    assert query("run", """
        SELECT frame, cause, cause_ns, text FROM summary_hitches JOIN streams USING (stream)
        JOIN names ON names.context = streams.context AND name = call ORDER BY frame""") == [
        (frame, 0, 30_000_000, "glLinkProgram") for frame in (50, 150, 250)]
    assert query("run", "SELECT count, total_ns FROM summary_calls WHERE stream = 1 "
                        "AND name IS NULL AND call_class = 0") == [(3, 90_000_000)]


def test_version_1s_columns_keep_their_places():
    run("sh", "-c", 'gzip -d <"$0" >old', SOURCE / "tests/capture/version1/scene.gputop.gz")
    synthesize("new")
    for name, in query("old", "SELECT name FROM sqlite_master"):
        old, new = (query(file, f"SELECT name FROM pragma_table_info('{name}')")
                    for file in ("old", "new"))
        assert new[:len(old)] == old, name
