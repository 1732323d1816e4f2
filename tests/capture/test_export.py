"""Each export, as a reader that gputop did not write sees it."""

import csv
import gzip
import json
import os
import re
import shutil
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness.client import CLIENT
from harness.needs import need, need_feature, need_program
from harness.paths import SOURCE
from harness.run import frames, gputop, record, report, run
from harness.synth import HOSTILE, synthesize
from pytest import approx

HERE = SOURCE / "tests/capture"
PRINTABLE = re.sub("[\0-\x1f]", "?", HOSTILE)
FORMATS = ["csv", "trace", "folded", "pprof", "mangohud"]


@pytest.fixture
def scene():
    synthesize("run", "-d", "-c", "-n", 100)


def export(kind, *flags, source="run", name=None, **options):
    path = Path(name or f"out.{kind}")
    gputop("export", "--format", kind, "-o", path, *flags, source, **options)
    return path


def spreadsheet(path):
    """Each cell that Gnumeric makes of the file, by row and column: its type and its text."""
    need_program("ssconvert")
    run("ssconvert", path, "sheet.gnumeric", env={**os.environ, "HOME": str(Path.cwd())})
    root = ElementTree.fromstring(gzip.decompress(Path("sheet.gnumeric").read_bytes()))
    types = {"40": "number", "60": "text", None: "formula"}
    return {(int(cell.get("Row")), int(cell.get("Col"))): (types[cell.get("ValueType")], cell.text)
            for cell in root.iterfind(".//{*}Cell")}


def test_csv(scene):
    rows = frames("run")
    assert len(rows) == 100 and rows[0]["frame_ms"] == rows[0]["counters.frame"] == ""
    released = {
        "pid": "4242", "context": "1", "drawable": "2097154", "frame": "50", "time_s": "0.53",
        "frame_ms": "40", "cpu_ms": "36", "wait_ms": "3", "swap_ms": "1", "gpu_ms": "5",
        "draws": "100", "dispatches": "0", "shader_ms": "30", "upload_ms": "0.2",
        "readback_ms": "0", "sync_ms": "0", "gpu_begin_s": "0.491", "width": "1280",
        "height": "720", "swap_interval": "0", "experiments": "0", "tid": "4242",
        "process_cores": "0.625", "busiest_thread_cores": "0.625", "command": "scene", "api": "egl",
        "renderer": "Test GPU, model 1"}
    counters = {"vertices_submitted": "300", "'" + PRINTABLE.replace(";@", ";'@"): "12.5",
                "counters.frame": "0.33333333333333331"}
    # Scripts that go by position rely on new columns coming between these two.
    cells = list(rows[49].items())
    assert cells[:len(released)] == list(released.items()) and cells[-3:] == list(counters.items())
    assert (rows[49]["spin_ms"], rows[49]["driver_ms"]) == ("", "0")


def test_a_programs_name_is_no_formula_in_a_spreadsheet():
    Path("control.csv").write_text("a,b\n=1+1,2\n")
    assert spreadsheet("control.csv")[1, 0][0] == "formula"

    shutil.copy(CLIENT, "=1+1")
    record("./=1+1", name="run")
    cells = spreadsheet(export("csv"))
    assert {kind for kind, _ in cells.values()} == {"number", "text"}
    column, = [column for (row, column), (_, text) in cells.items() if text == "command"]
    assert cells[10, column][1].endswith("=1+1")


def read_trace(path):
    need_program("node")
    need((HERE / "node_modules").exists(), "npm ci in tests/capture")
    return json.loads(run("node", HERE / "read_trace.mjs", path.resolve()).stdout)


def assert_nested(events):
    """Readers are lenient about slices that overlap."""
    open_ends = {}
    slices = [(round(event["ts"] * 1000), -round(event["dur"] * 1000), event["pid"], event["tid"])
              for event in events if event["ph"] == "X"]
    for begin, negative_length, *track in sorted(slices):
        ends = [end for end in open_ends.get(tuple(track), []) if end > begin]
        assert not ends or begin - negative_length <= ends[-1]
        open_ends[tuple(track)] = [*ends, begin - negative_length]


def test_trace(scene):
    path = export("trace")
    threads = {name: Counter(map(tuple, slices)) for name, slices in read_trace(path).items()
               if slices}
    assert threads == {
        "context 1: frames": {("Frame", 0, 1): 1, ("Frame", 10000, 0): 98, ("Frame", 40000, 0): 1,
                              ("Swap", 1000, 1): 99},
        "context 1: GL calls": {("glBufferData", 125, 0): 100, ("glLinkProgram", 30000, 0): 1},
        "context 1: CPU passes": {("shadows", 1000, 0): 100, ("scene", 2000, 0): 100,
                                  (HOSTILE, 1000, 1): 100},
        "context 1: GPU": {("GPU frame", 5000, 0): 100},
        "context 1: GPU passes": {("shadows", 2000, 0): 100, ("scene", 3000, 0): 100,
                                  (HOSTILE, 1000, 1): 100},
        "context 1: hitches": {("Hitch: shader", 40000, 0): 1},
        "scene": {("physics", 5000, 0): 100},
        "scene 4242: state": {("Running", 7000, 0): 100},
        # A frame's first sample goes on from the last of the frame before, but for 1 and 50.
        "scene 4242: samples": {("main", 7000, 0): 98, ("update", 5000, 1): 98,
                                ("main", 4000, 0): 2, ("update", 4000, 1): 2,
                                ("main", 2000, 0): 2, (HOSTILE, 2000, 1): 100},
    }
    events = json.loads(path.read_text())["traceEvents"]
    assert_nested(events)
    assert Counter((e["name"], e["args"]["value"]) for e in events if e["ph"] == "C") == {
        ("frame_ms", 10): 98, ("frame_ms", 40): 1, ("vertices_submitted", 300): 100,
        (HOSTILE, 12.5): 100, ("frame", 1 / 3): 50, ("busy", 40): 10, ("temperature", 55): 10}
    assert [e["name"] for e in events if e["ph"] == "I"] == ["A slow path was taken"]


def test_a_trace_has_waits_and_the_marks_in_its_range():
    synthesize("run", "-k", "-a")
    events = json.loads(export("trace").read_text())["traceEvents"]
    assert [(e["name"], e["args"]) for e in events if e["cat"] == "wait"] == [
        ("read", {"kind": "io", "target": "pipe"})]
    events = json.loads(export("trace", "--from", 0.3).read_text())["traceEvents"]
    assert [(e["name"], round(e["ts"])) for e in events if e["cat"] == "mark"] == [
        ("stop", 400_000), ("start", 600_000)]


def test_trace_of_a_real_run():
    record(CLIENT, "--frames", 30, "--draws", 3, "--groups", "--threads", 2, name="run")
    path = export("trace")
    assert_nested(json.loads(path.read_text())["traceEvents"])
    threads = read_trace(path)
    for context in (1, 2):
        assert Counter(name for name, *_ in threads[f"context {context}: frames"])["Frame"] == 30
        assert {(name, depth) for name, _, depth in threads[f"context {context}: CPU passes"]} == {
            ("scene", 0), ("detail", 1)}


def test_folded(scene):
    tool = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
    need(tool.exists(), "flamegraph.pl, from libdevel-nytprof-perl")
    path = export("folded", "--to", 0.2)
    assert path.read_text().splitlines() == [
        "scene;main;update 80000", f"scene;main;{PRINTABLE.replace(';', ':')} 40000"]
    result = run("perl", tool, "--countname", "us", path)
    assert "Ignored" not in result.stderr
    assert "update (80,000 us, 66.67%)" in result.stdout
    assert "main (120,000 us, 100.00%)" in result.stdout


def test_pprof(scene):
    need_program("go")
    path = export("pprof")

    def pprof(*flags):
        return run("go", "tool", "pprof", "-symbolize=none", *flags, path,
                   env={**os.environ, "HOME": str(Path.cwd())}).stdout

    top = pprof("-top")
    assert "Type: cpu" in top and "Total samples = 600ms" in top
    assert re.search(r"400ms 66.67% .* update\n", top)
    assert re.search(r" 0 +0% .* 600ms +100% +main\n", top)
    assert "update scene.c:11" in pprof("-top", "-lines")
    assert "of 200 total" in pprof("-top", "-sample_index=samples")
    assert re.search(r"400.0ms .*: physics", pprof("-tags"))


def test_stacks_of_the_slow_frames(scene):
    # Frame 50 is the only hitch.
    assert export("folded", "--slow-frames").read_text().splitlines() == [
        "scene;main;update 4000", f"scene;main;{PRINTABLE.replace(';', ':')} 2000"]
    for flags, reason in ((["pprof", "--to", 0.2], "no CPU samples of slow frames"),
                          (["csv"], "csv has none")):
        assert reason in gputop("export", "--slow-frames", "-o", "out", "--format", *flags, "run",
                                status=2).stderr


@pytest.mark.parametrize("command", [["report"], ["export", "--format", "trace"]])
def test_an_unknown_process_is_refused_with_cpu_samples_too(scene, command):
    gputop(*command, "--process", 4242, "run")
    for name in ("other", "4242x"):
        assert "has no process" in gputop(*command, "--process", name, "run", status=2).stderr


@pytest.mark.parametrize("kind", ["folded", "pprof"])
def test_stacks_need_samples(kind):
    synthesize("run")
    assert "--cpu" in gputop("export", "--format", kind, "-o", "out", "run", status=2).stderr
    assert os.listdir() == ["run"]


def test_shaders():
    synthesize("run", "-h")
    listed = gputop("export", "--format", "shaders", "-o", "out", "run").stdout.split()
    files = {path.name: path.read_text() for path in Path("out").iterdir()}
    assert files == {"water-1a2b3c4d.vert": "// waves\n", "water-1a2b3c4d.frag": "// foam\n",
                     "___sky-000000ff.comp": "// clouds\n"}
    assert sorted(listed) == sorted(files)

    assert "-o FOLDER" in gputop("export", "--format", "shaders", "run", status=2).stderr
    synthesize("run")
    result = gputop("export", "--format", "shaders", "-o", "none", "run", status=2)
    assert "--shader-source" in result.stderr and not Path("none").exists()


def test_mangohud(scene):
    path = export("mangohud")
    lines = path.read_text().splitlines()
    assert lines[:2] == ["os,cpu,gpu,ram,kernel,driver,cpuscheduler",
                         "Test  OS,,Test GPU  model 1,1024,,,"]
    # As MangoHud's mangoplot reads it.
    rows = list(csv.DictReader(lines[2:]))
    assert Counter((float(row["fps"]), float(row["frametime"])) for row in rows) == {
        (100, 10): 98, (25, 40): 1}
    assert (rows[-1]["gpu_load"], rows[-1]["gpu_temp"], rows[-1]["elapsed"]) == (
        "40", "55", "1030000000")
    assert {kind for (row, _), (kind, _) in spreadsheet(shutil.copy(path, "log.csv")).items()
            if row > 2} == {"number"}

    need_feature("HAVE_IMPORT")
    result = report(path)
    assert result["contexts"][0]["frame_ms"] == approx(report("run")["contexts"][0]["frame_ms"])
    assert result["notices"] == []


def test_mangohud_holds_one_context():
    need_feature("HAVE_IMPORT")
    log = HERE / "seeds/import/presentmon.csv"
    result = gputop("export", "--format", "mangohud", log)
    assert len(result.stdout.splitlines()) == 3 + 3 and "game.exe" in result.stderr
    assert len(export("mangohud", "--process", 900, source=log).read_text().splitlines()) == 3 + 2


def test_output_does_not_depend_on_the_locale(scene):
    need(Path("/usr/share/i18n/locales/de_DE").exists(), "the package locales")
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE")
    german = {**os.environ, "LOCPATH": str(Path.cwd()), "LC_ALL": "de_DE"}
    assert run("/usr/bin/printf", "%.1f", 1, env=german).stdout == "1,0"
    commands = [["report", "--json"], ["report", "--budget", "frame_ms.p50=16.7"],
                ["compare", "run"], *(["export", "--format", kind] for kind in FORMATS)]
    for command in commands:
        assert gputop(*command, "run", env=german).stdout == gputop(*command, "run").stdout


@pytest.mark.parametrize("kind", FORMATS)
def test_a_failure_to_write_is_reported(scene, kind):
    result = gputop("export", "--format", kind, "-o", "/dev/full", "run", status=2)
    assert "cannot write" in result.stderr and "No space left" in result.stderr


def test_a_failed_export_destroys_nothing(scene):
    Path("old").write_text("precious")
    gputop("export", "--format", "csv", "-o", "old", "missing", status=2)
    assert "also the input" in gputop("export", "--format", "csv", "-o", "./run", "run",
                                      status=2).stderr
    assert "csv|trace" in gputop("export", "--format", "xml", "-o", "old", "run", status=2).stderr
    assert Path("old").read_text() == "precious" and sorted(os.listdir()) == ["old", "run"]
