"""Budgets and comparisons, as a build sees them."""

import json
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness.needs import need_feature, need_program
from harness.paths import BINDIR, BUILD, SOURCE
from harness.run import gputop, record, report, run
from harness.synth import HOSTILE, synthesize
from pytest import approx


def budgets(*limits, status, flags=()):
    return gputop("report", *flags, *(f"--budget={limit}" for limit in limits), "run",
                  status=status)


@pytest.mark.parametrize("key, value", [
    ("frame_ms.p50", 10), ("frame_ms.max", 40), ("gpu_ms.mean", 5), ("draws.p99", 100),
    ("low_1pct_fps", 25), ("frames", 200), ("hitches", 2), ("hitch_count.per_1000_frames", 10),
    ("hitches_by_cause.shader", 2), ("passes.shadows.gpu_ms.p95", 2),
    (f"passes.scene/{HOSTILE}.cpu_ms.mean", 1), ("counters.vertices_submitted.max", 300),
    ("calls.glLinkProgram.longest_ms", 30), ("call_classes.upload.bytes.per_frame", 4096),
    ("devices.temperature_c", 55), ("devices.busy_pct.max", 40), ("cpu.cpi", 1.5),
    ("cpu.context_switches", 600), ("cpu.cpu_s.per_frame", 0.006),
    ("hotspots.update.self_s", 0.8), ("hotspots.main.total_s", 1.2), ("tasks.physics.count", 200),
    ("shaders.water.gpu_ms", 2), ("shaders.water.draws", 60), ("frame_ms.p99_9", 40),
])
def test_a_budget_for_any_statistic(key, value):
    synthesize("run", "-d", "-c", "-h")
    budgets(f"{key}={value}", f"{key}>={value}", status=0)
    budgets(f"{key}<={value * 0.999}", status=1)
    budgets(f"{key}>={value * 1.001}", status=1)


def test_a_failed_budget_says_which_and_by_how_much():
    synthesize("run", "-d")
    result = budgets("frame_ms.max=16.7", "lost=0", status=1)
    assert result.stderr == (
        "gputop: budget failed: frame_ms.max is 40, above 16.7 (scene, context 1)\n")
    assert re.search(r"met +lost is 0, at most 0", result.stdout)
    assert json.loads(budgets("fps>=99", flags=["--json"], status=1).stdout)["budgets"] == [
        {"key": "fps", "context": "scene, context 1", "min": 99, "value": approx(199 / 2.05),
         "met": False}]
    budgets("frame_ms.max=16.7", flags=["--warmup", 1.7], status=0)


@pytest.mark.parametrize("limit, flags, reason", [
    ("frame_ms.p99=1000", ["--from", 100], "no frames"),
    ("lost=0", ["--from", 100], "no frames"),
    ("frame_ms.p98=1000", [], "It has frame_ms.p95"),
    ("counters.none.mean=1", [], "did not measure it"),
    ("frame_ms.p99", [], "KEY=MAX"),
    ("frame_ms.p99=16,7", [], "KEY=MAX"),
    ("frame_ms.p99=nan", [], "KEY=MAX"),
])
def test_a_budget_with_nothing_to_judge_is_no_pass(limit, flags, reason):
    synthesize("run")
    assert reason in budgets(limit, flags=flags, status=2).stderr


def test_a_run_without_frames_is_no_pass():
    record("true", name="run", status=None)
    synthesize("other")
    assert "no GL context appeared" in gputop("report", "run").stderr
    assert "no frames" in budgets("frame_ms.p99=1000", status=2).stderr
    assert "run has no frames" in gputop("compare", "other", "run", status=2).stderr
    gputop("compare", "other", "other", "--vs", "other", "run", status=2)


def runs(name, count, *flags):
    names = [f"{name}{i}" for i in range(count)]
    for i, path in enumerate(names):
        synthesize(path, "-d", "-c", "-r", 1 + i + 10 * len(name), *flags)
    return names


def compare(*arguments, status):
    result = json.loads(gputop("compare", "--json", *arguments, status=status).stdout)
    return result, {difference["key"]: difference for difference in result["differences"]}


def test_a_regression_leads_with_its_size_and_place():
    synthesize("base", "-d", "-c", "-n", 1000)
    synthesize("new", "-d", "-c", "-n", 1000, "-s", 1800)
    text = gputop("compare", "--stat", "frame_ms.p50", "base", "new", status=1).stdout
    assert text.startswith(
        "Regression: frame_ms.p50 is 18% slower; most of it is in pass shadows\n")
    assert "\033" not in text

    result, rows = compare("base", "new", status=1)
    assert result["headline"] == "mean frame time is 17% slower; most of it is in pass shadows"
    assert (result["regression"], result["warnings"], result["base"]) == (True, [], ["base"])
    assert [key for key, row in rows.items() if row["gated"]] == [
        "frame_ms.mean", "frame_ms.p99", "gpu_ms.mean"]
    for key, base, new, outcome in [
        ("gpu_ms.mean", 5, 6.8, "worse"), ("passes.shadows.gpu_ms.mean", 2, 3.8, "worse"),
        ("passes.scene.gpu_ms.mean", 3, 3, "same"), ("swap_ms.mean", 1, 2.8, "changed"),
        ("counters.vertices_submitted.mean", 300, 300, "same"),
        ("hitches_by_cause.shader.per_1000_frames", 10, 10, "same"),
        ("devices.busy_pct", 40, 40, "same"), ("cpu.cpi", 1.5, 1.5, "same"),
        ("cpu.waits.per_frame", 2, 2, "same"), ("cpu.context_switches.per_frame", 3, 3, "same"),
        ("cpu.wait_s.per_frame", 0.0033, 0.0051, "changed"),
        ("hotspots.update.self_s.per_frame", 0.004, 0.004, "same"),
        ("tasks.physics.total_s.per_frame", 0.005, 0.005, "same"),
    ]:
        assert (rows[key]["base"], rows[key]["new"]) == approx((base, new)), key
        assert rows[key]["outcome"] == outcome, key

    assert compare("new", "base", status=0)[0]["outcome"] == "better"
    compare("base", "new", "--threshold", 37, status=0)
    compare("base", "new", "--stat", "cpu_ms.mean", status=0)
    compare("base", "new", "--stat", "cpu_ms.mean", "--stat", "fps", status=1)


def test_several_runs_give_welchs_interval():
    for name, microseconds in zip("abcdef", (0, 100, 200, 1000, 1100, 1200)):
        synthesize(name, "-s", microseconds)
    result, rows = compare("a", "b", "c", "--vs", "d", "e", "f", status=1)
    half = 2.776 * (2 * 0.1 ** 2 / 3) ** 0.5
    assert rows["frame_ms.mean"]["interval"] == approx([1 - half, 1 + half], abs=1e-6)
    assert rows["frame_ms.mean"]["change_pct"] == approx(100 / 10.1)
    assert result["new"] == ["d", "e", "f"]


def test_a_change_within_the_noise_passes():
    for name, microseconds in zip("abcd", (0, 3000, 1000, 5000)):
        synthesize(name, "-s", microseconds)
    result, rows = compare("a", "b", "--vs", "c", "d", status=0)
    assert rows["frame_ms.mean"]["change_pct"] > 10
    assert result["outcome"] == rows["frame_ms.mean"]["outcome"] == "inconclusive"
    assert "more or longer runs" in result["headline"] and not result["regression"]
    text = gputop("compare", "--fail-inconclusive", "a", "b", "--vs", "c", "d", status=1).stdout
    assert text.startswith("Inconclusive: ") and re.search(r"Frame mean .* inconclusive\n", text)
    assert compare("--fail-inconclusive", "a", "a", status=0)[0]["outcome"] == "same"
    compare(*runs("base", 3), "--vs", *runs("new", 3), status=0)


def test_one_hitch_in_a_short_run_is_not_a_regression():
    synthesize("base", "-n", 60)
    synthesize("new", "-n", 60, "-d")
    result, rows = compare("base", "new", "--stat", "frame_ms.p99", status=0)
    assert rows["frame_ms.p99"]["change_pct"] > 100 and result["outcome"] == "inconclusive"


def edit(name, script):
    with closing(sqlite3.connect(name)) as db:
        db.executescript(script)


def test_a_better_mean_does_not_hide_a_p99_that_may_be_worse():
    synthesize("base", "-s", 10_000)
    synthesize("new")
    edit("new", "UPDATE frames SET frame_ns = 100000000 WHERE frame BETWEEN 101 AND 105")
    result, rows = compare("base", "new", status=0)
    assert (rows["frame_ms.mean"]["outcome"], result["outcome"]) == ("better", "inconclusive")


def test_new_passes_are_blamed_together_and_listed_first():
    synthesize("base", "-d")
    synthesize("new", "-d", "-g", 5)
    result, rows = compare("base", "new", status=1)
    assert result["headline"].endswith("in passes blur 1, blur 2, blur 3, blur 4 and blur 5")
    assert rows["passes.blur 1.gpu_ms.per_frame"]["change"] == approx(0.2)
    table = gputop("compare", "base", "new", status=1).stdout.split("Passes")[1].split("\n\n")[0]
    assert [line[2:12] for line in table.splitlines()[1:6]] == [
        f"blur {i} GPU" for i in range(1, 6)]
    assert "shadows" not in table and "smaller changes" in table


def test_a_pass_is_compared_by_what_it_adds_to_a_frame():
    synthesize("base", "-d")
    synthesize("new", "-d")
    edit("base", "DELETE FROM frame_passes WHERE pass = 0 AND frame % 10")
    _, rows = compare("base", "new", status=0)
    row = rows["passes.shadows.gpu_ms.per_frame"]
    assert (row["base"], row["new"], row["outcome"]) == (approx(0.2), approx(2), "worse")


@pytest.mark.parametrize("flags, place", [([], "water"), (["-d"], "water, in pass shadows")])
def test_a_slower_shader_is_named(flags, place):
    synthesize("base", "-h", *flags)
    synthesize("new", "-h", "-s", 1800, *flags)
    result, rows = compare("base", "new", status=1)
    assert result["headline"].endswith(f"most of it is in shader {place}")
    assert rows["shaders.water.gpu_ms"]["change"] == approx(1.8)
    assert rows["shaders.../sky.gpu_ms"]["minor"]


def test_calls_in_start_up_are_no_cost_of_each_frame():
    synthesize("run", "-d", "-n", 40)
    edit("run", "UPDATE frame_calls SET total_ns = 500000000, count = 900 WHERE frame = 1")
    budgets("calls.glBufferData.total_ms>=500", "calls.glBufferData.total_ms.per_frame=0.2",
            "call_classes.upload.count.per_frame=2", "call_classes.upload.count.per_frame>=2",
            status=0)


def test_a_slow_stretch_fails_a_budget_of_no_hitches():
    synthesize("run")
    edit("run", "UPDATE frames SET end_ns = end_ns + 190000000 * min(frame - 99, 15) + 1 "
                "WHERE frame >= 100;"
                "UPDATE frames SET frame_ns = 200000000 WHERE frame BETWEEN 100 AND 114")
    assert "hitches is 1, above 0" in budgets("hitches=0", status=1).stderr


def test_a_software_renderers_gpu_time_is_never_judged():
    synthesize("base", "-d")
    synthesize("run", "-d")
    edit("run", "UPDATE context_info SET value = 'llvmpipe' WHERE key = 'renderer';"
                "UPDATE frames SET gpu_ns = 2 * gpu_ns")
    for key in ("gpu_ms.mean", "passes.shadows.gpu_ms.max"):
        assert "not reliable" in budgets(f"{key}=100", status=2).stderr
        assert "not reliable" in gputop("compare", "--stat", key, "base", "run", status=2).stderr
    assert compare("base", "run", status=0)[1]["gpu_ms.mean"]["outcome"] == "changed"


def test_the_range_applies_to_each_run():
    synthesize("base", "-d")
    _, rows = compare("base", "base", "--from", 0.6, "--to", 1.4, status=0)
    assert (rows["frame_ms.max"]["base"], rows["frame_ms.max"]["new"]) == (10, 10)


def test_a_slow_start_gets_a_warning_with_its_remedy():
    synthesize("run")
    edit("run", "UPDATE frames SET frame_ns = NULL WHERE frame = 1;"
                "UPDATE frames SET frame_ns = frame_ns + 495000000 WHERE frame = 2;"
                "UPDATE frames SET end_ns = end_ns + 495000000 WHERE frame >= 2")
    assert compare("run", "run", status=0)[0]["warnings"] == [
        "start-up's slow frames blur this comparison; --warmup 0.52 leaves them out"]
    result, rows = compare("run", "run", "--warmup", 0.52, status=0)
    assert (result["warnings"], rows["frame_ms.max"]["base"]) == ([], 10)


def test_different_settings_get_a_warning():
    synthesize("base")
    synthesize("new")
    edit("new", "UPDATE frames SET width = 640, swap_interval = 1;"
                "UPDATE context_info SET value = 'Other' WHERE key = 'renderer'")
    assert compare("base", "new", status=0)[0]["warnings"] == [
        "the renderer differs: Test GPU, model 1 in base, but Other in new",
        "the resolution differs: 1280x720 in base, but 640x720 in new",
        "the swap interval differs: 0 in base, but 1 in new"]
    assert "Warning: the renderer differs" in gputop("compare", "base", "new").stdout


def test_contexts_are_matched_by_program():
    need_feature("HAVE_IMPORT")

    def log(name, *streams):
        rows = "".join(f"{command},{pid},0x1,{ms}\n" for command, pid, ms in streams) * 50
        Path(name).write_text(f"Application,ProcessID,SwapChainAddress,MsBetweenPresents\n{rows}")

    log("base", ("game", 1, 10), ("desktop", 2, 20))
    log("new", ("desktop", 3, 30), ("game", 4, 10))
    log("alone", ("game", 5, 10))
    assert compare("base", "new", status=1)[0]["headline"].endswith(
        "is 50% slower (desktop, context 1)")
    compare("base", "new", "--process", "game", status=0)
    assert "only the busiest" in compare("base", "alone", status=None)[0]["warnings"][0]


@pytest.mark.parametrize("flags", [[], ["--markdown"]])
def test_control_characters_stay_text(flags):
    name = "new\n\033[31m\u202e"
    synthesize("base", "-d")
    synthesize(name, "-d", "-s", 1800)
    edit(name, f"UPDATE names SET text = '{name}' WHERE text = 'shadows'")
    text = gputop("compare", *flags, "base", name, status=1).stdout
    assert "most of it is in pass new?" in text.splitlines()[0]
    assert not re.search("[\033\u202e]", text)


def test_markdown_keeps_names_as_text():
    need_program("cmark-gfm")
    synthesize("base", "-d")
    synthesize("[new](x)", "-d", "-s", 1800)
    gputop("compare", "--markdown", "-o", "out.md", "base", "[new](x)", status=1)
    html = run("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "out.md").stdout
    page = ElementTree.fromstring(f"<body>{html}</body>")
    assert page.findtext("h3").startswith("Regression: mean frame time is 17% slower")
    assert not page.findall(".//a") and not page.findall(".//i")
    rows = [["".join(cell.itertext()).replace("\u200b", "") for cell in row]
            for row in page.iter("tr")]
    assert ["shadows GPU", "2.00 ms", "3.80 ms", "+90%", "+90% to +90%", "worse"] in rows
    assert re.sub("[\0-\x1f]", "?", HOSTILE) in [row[0] for row in rows]


@pytest.mark.parametrize("arguments, reason", [
    (["run"], "BASE NEW"), (["run", "run", "run"], "--vs"), (["run", "run", "--vs"], "--vs"),
    (["--vs", "run", "run"], "--vs"), (["run", "run", "--stat", "nonsense"], "nonsense"),
    (["run", "run", "--to", 0.035], "too short"), (["run", "missing"], "No such file"),
])
def test_a_comparison_with_nothing_to_judge_is_no_pass(arguments, reason):
    synthesize("run")
    assert reason in gputop("compare", *arguments, status=2).stderr


def test_the_manuals_recipe():
    need_program("xvfb-run")
    script, = re.findall(r"```sh\n(#!/bin/sh\n.*?)```", (SOURCE / "docs/ci.md").read_text(), re.S)
    Path("gate.sh").write_text(script)
    # A program paced by sleeping is steady even on a busy machine.
    demo = "gputop-demo --size 16 --cap"
    environment = {**os.environ, "PATH": f"{BINDIR}:{os.environ['PATH']}", "RUNS": "3",
                   "DURATION": "3", "WARMUP": "0.2", "BUDGET": "frame_ms.p50=5000"}

    result = run("sh", "gate.sh", f"{demo} 1000", f"{demo} 4", env=environment, status=1)
    assert "### Regression" in Path("performance/comparison.md").read_text(), result.stderr
    environment["RUNS"] = "2"
    run("sh", "gate.sh", f"{demo} 10", f"{demo} 1000", env=environment, status=0)
    run("sh", "gate.sh", "true", "true", env=environment, status=2)


def test_budgets_and_comparisons_of_gpu_memory():
    need_feature("HAVE_EGL")
    leaked = 400 * 64 * 64 * 4
    record(BUILD / "tests/memory/objects", "steady", 400, name="base")
    record(BUILD / "tests/memory/objects", "leak", 400, name="run")
    peak = report("run")["gpu_memory"][0]["peak_bytes"]
    for key, value in (("leaked_bytes", leaked), ("peak_bytes", peak), ("leaks", 1)):
        budgets(f"gpu_memory.{key}={value}", status=0)
        budgets(f"gpu_memory.{key}={value - 1}", status=1)
    result, rows = compare("--stat", "gpu_memory.leaked_bytes", "base", "run", status=1)
    assert result["headline"] == "gpu_memory.leaked_bytes went from 0 to 6.25 MiB"
    assert rows["gpu_memory.peak_bytes"]["new"] == peak

    synthesize("run")
    assert "did not measure" in budgets("gpu_memory.leaked_bytes=0", status=2).stderr
