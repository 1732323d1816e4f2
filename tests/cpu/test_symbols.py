"""Names for every kind of code."""

import functools
import http.server
import os
import re
import threading
from pathlib import Path

import pytest
from harness.cpu_reports import findings, hotspots, seconds_ending, tree
from harness.needs import need, need_program, need_root, needs_a_free_core, retried
from harness.run import gputop, record, report, run
from pytest import approx


@needs_a_free_core
def test_a_library_that_is_loaded_later_has_demangled_names(profile, program):
    result = profile(program("habits.c"), "plugin", program("plugin.cpp", "-shared", "-fPIC"))

    step = hotspots(result)["engine::Solver<int>::step(int)"]
    assert step["module"] == "plugin"
    with retried():
        assert step["total_s"] == approx(0.3, rel=0.15)
        assert hotspots(result)["run_plugin"]["total_s"] == approx(step["total_s"], abs=0.01)


@needs_a_free_core
@pytest.mark.parametrize("compiler, flags", [("gcc", ["-no-pie"]), ("clang", [])])
def test_other_builds_have_stacks_and_lines(profile, program, compiler, flags):
    found = hotspots(profile(program("shares.c", *flags, compiler=compiler), 300))

    with retried():
        assert found["forty"]["total_s"] == approx(0.12, rel=0.25)
    assert found["sixty"]["file"].endswith("burn.h")


@needs_a_free_core
def test_a_static_program_needs_perf_events(program, method):
    result = report(record(program("shares.c", "-static"), 300, flags=["--cpu-method", method]))

    if method == "perf":
        with retried():
            assert hotspots(result)["forty"]["total_s"] == approx(0.12, rel=0.25)
    else:
        assert result["cpu_method"] is None and result["cpu"] is None
        assert "No timer started" in gputop("report", "run.gputop").stdout


def test_code_without_symbols_is_split_by_its_unwind_table(profile, program, stripped):
    start = re.search(r"^0*(\w+) . sixty$", run("nm", program("shares.c")).stdout, re.M)[1]
    result = profile(stripped, 400)

    assert result["hotspots"][0]["function"] == f"stripped+0x{start}"
    assert result["hotspots"][0]["line"] is None
    assert "unnamed" in findings(result)


@needs_a_free_core
def test_a_program_that_is_overwritten_after_its_run_keeps_its_names(profile, program):
    found = hotspots(profile("sh", "-c", f"cp {program('shares.c')} x; ./x 2000; : >x"))

    with retried():
        assert found["ten"]["total_s"] == approx(0.2, rel=0.25)


@needs_a_free_core
def test_compiled_code_is_named_by_its_perf_map(program, method):
    printed = gputop("record", "--cpu-method", method, "-o", "run.gputop", "--",
                     program("habits.c"), "jit").stdout
    os.remove(printed.strip())
    found = hotspots(report("run.gputop"))

    for name in ('compiled <b>kernel</b> "1"', "[JIT code]"):
        assert found[name]["module"] == "[JIT code]"
        with retried():
            assert found[name]["self_s"] == approx(0.15, rel=0.25)


@needs_a_free_core
def test_a_stack_too_deep_to_copy_says_so(profile, program):
    assert "truncated" in findings(profile(program("habits.c"), "deep"))
    with retried():
        assert seconds_ending(tree("--tree", "top-down"), "[truncated]", "deep", "work") == approx(
            0.3, rel=0.15)


@needs_a_free_core
def test_kernel_time_goes_to_its_caller(profile, program, method):
    if method == "perf":
        need_root()
    result = profile(program("habits.c"), "kernel")

    with retried():
        assert hotspots(result)["read"]["total_s"] == approx(0.4, rel=0.15)
    assert ("kernel" in findings(result)) == (method == "perf")


@pytest.fixture
def stripped(program):
    """A program without symbols, and its debug file."""
    need_program("objcopy")
    run("objcopy", "--only-keep-debug", program("shares.c"), "symbols.debug")
    run("objcopy", "--strip-all", program("shares.c"), "stripped")
    return Path("stripped").resolve()


def test_a_debug_file_beside_the_program_is_used(stripped):
    run("objcopy", "--add-gnu-debuglink=symbols.debug", stripped)

    assert hotspots(report(record(stripped, 200, flags=["--cpu"])))["sixty"]["line"]


def test_debuginfod_is_asked_only_on_request(stripped, monkeypatch):
    need("libdebuginfod.so.1" in run("/sbin/ldconfig", "-p").stdout, "libdebuginfod")
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", stripped).stdout)[1]
    served = Path("served/buildid", build_id, "debuginfo")
    served.parent.mkdir(parents=True)
    os.rename("symbols.debug", served)
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    handler = functools.partial(Handler, directory=os.path.abspath("served"))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("DEBUGINFOD_URLS", url)
        monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", os.path.abspath("cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        try:
            script = f"test $DEBUGINFOD_URLS = {url} && exec {stripped} 200"
            assert "sixty" not in hotspots(report(record("sh", "-c", script, flags=["--cpu"])))
            assert not requests
            asked = record(stripped, 200, flags=["--cpu", "--debuginfod"], name="asked.gputop")
            assert "sixty" in hotspots(report(asked))
        finally:
            server.shutdown()
