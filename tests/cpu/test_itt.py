"""The ITT collector, with Debian's instrumented libraries and with the rest of the calls."""

import glob
import os
import re
from pathlib import Path

from harness.cpu_reports import hotspots, seconds_ending, tasks, tree
from harness.needs import need, need_if_possible, needs_a_free_core, retried
from harness.run import gputop, record, report, run
from pytest import approx


def need_onednn():
    headers = glob.glob("/usr/include/oneapi/dnnl/dnnl_version.h")
    need(headers, "oneDNN's headers")
    need_if_possible(re.search(r"VERSION_MAJOR 2\b", Path(headers[0]).read_text()), "oneDNN 2")


def test_onednn_has_a_task_for_each_primitive(profile, program, monkeypatch):
    need_onednn()
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    result = profile(program("onednn.c", "-ldnnl"))

    assert {name: (task["domain"], task["count"]) for name, task in tasks(result).items()} == {
        "matmul": ("dnnl::primitive::execute", 40), "eltwise": ("dnnl::primitive::execute", 25)}
    assert tasks(result)["matmul"]["cpu_s"] > 0
    assert ("dnnl::primitive::execute", "matmul") in tree("--group-by", "task")


@needs_a_free_core
def test_onetbb_has_tasks_and_a_named_worker(profile, program):
    need(os.path.exists("/usr/include/tbb/parallel_for.h"), "oneTBB's headers")
    result = profile(program("onetbb.cpp", "-ltbb"))
    loop = tasks(result)["tbb_parallel_for"]

    assert loop["domain"] == "tbb" and loop["count"] >= 2
    assert any(thread["name"].startswith("TBB Worker") for thread in result["cpu"]["threads"])
    by_task = tree("--group-by", "task")
    with retried():
        assert loop["cpu_s"] == approx(0.32, rel=0.15)
        assert by_task["tbb", "tbb_parallel_for", "piece()"] == approx(0.32, rel=0.2)


def test_openmp_regions_are_frames(program):
    need(glob.glob("/usr/lib/llvm-*/lib/libomp.so"), "LLVM's OpenMP library")
    result = report(record(program("openmp.c", "-fopenmp", compiler="clang"), flags=["--cpu"]))

    regions = [each for each in result["cpu"]["itt_frames"] if "$omp$parallel" in each["domain"]]
    assert [frames["count"] for frames in regions] == [12]
    assert 0.06 <= regions[0]["total_s"] < result["cpu"]["elapsed_s"]


@needs_a_free_core
def test_nesting_frames_names_and_pauses(profile, program):
    result = profile(program("marked.c"))
    found, physics = tasks(result), "physics \ufffd<b>"

    assert {name: task["count"] for name, task in found.items()} == {
        "update": 10, physics: 10, "download": 2, "in child": 1, "never ended": 1}
    assert 0.2 <= found[physics]["total_s"] <= found["update"]["total_s"]
    with retried():
        assert found[physics]["cpu_s"] == approx(0.2, rel=0.15)
        assert found["update"]["cpu_s"] < 0.02
    assert {each["domain"]: each["count"] for each in result["cpu"]["itt_frames"]} == {"game": 10}
    assert result["cpu"]["threads"][0]["name"] == "a name longer than the kernel allows"

    assert "while_paused" not in hotspots(result)
    assert "__itt_pause()" in gputop("report", "run.gputop").stdout
    by_task = tree("--group-by", "task", "--tree", "top-down")
    with retried():
        assert by_task["game", physics] == approx(seconds_ending(by_task, "in_physics"), abs=0.02)


@needs_a_free_core
def test_a_flood_of_tasks_is_counted_or_reported_lost(program):
    result = report(record(program("marked.c"), 300_000, flags=["--cpu"]))
    counted = tasks(result)["empty"]["count"]

    assert counted + result["cpu"]["lost_records"] / 2 == approx(300_000, rel=0.01)


def test_the_collector_does_nothing_outside_gputop(program, monkeypatch):
    need(os.path.exists("/usr/include/tbb/parallel_for.h"), "oneTBB's headers")
    collector = re.search("INTEL_LIBITTNOTIFY64=(.*)", gputop("env", "--cpu").stdout)[1]
    monkeypatch.setenv("INTEL_LIBITTNOTIFY64", collector.strip("'"))

    assert run(program("onetbb.cpp", "-ltbb")).stderr == ""
