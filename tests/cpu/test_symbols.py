"""Names for every kind of code."""

import functools
import http.server
import os
import platform
import re
import shutil
import sys
import threading
from pathlib import Path

import pytest
from harness.cpu_reports import findings, hotspots, seconds_ending, tree
from harness.needs import (need, need_if_possible, need_program, need_root,
                           needs_a_free_core, retried)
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


def test_a_path_with_spaces_keeps_its_names(profile, program):
    os.mkdir("my games")
    found = hotspots(profile(shutil.copy(program("shares.c"), "./my games/the game"), 200))

    assert found["sixty"]["module"] == "the game"


@pytest.mark.parametrize("install", ["cp {} live.so", "rm -f live.so; cp {} live.so"])
def test_a_library_that_is_reloaded_gets_its_new_names(profile, program, install):
    versions = [program("reloaded.c", "-shared", "-fPIC", f"-DWORK=work_v{i}") for i in (1, 2)]
    found = hotspots(profile(program("reloader.c"), *map(install.format, versions)))

    assert found["work_v1"]["self_s"] == approx(0.5, rel=0.3)
    assert found["work_v2"]["self_s"] == approx(0.5, rel=0.3)


def test_the_driver_s_time_is_under_its_gl_function_however_deep(profile, program):
    need(platform.machine() == "x86_64", "x86-64, whose calls gputop can read")
    driver = shutil.copy(program("fake_driver.c", "-shared", "-fPIC", "-s"), "fake_dri.so")
    profile(program("driver_user.c", os.path.abspath(driver)))
    paths = tree("--tree", "top-down")

    assert seconds_ending(paths, "main", "set_material", "glUniform1f") == approx(0.1, rel=0.3)
    assert seconds_ending(paths, "main", "draw_sprites", "glDrawArrays",
                          "[fake_dri.so]") == approx(0.3, rel=0.3)


def test_symbolize_names_a_capture_from_a_folder(stripped):
    capture = record(stripped, 300, flags=["--cpu"])
    before = report(capture)
    os.remove(stripped)
    os.makedirs("empty")
    os.makedirs("symbols/release 1")
    os.rename("symbols.debug", "symbols/release 1/game.debug")

    missed = gputop("symbolize", "--symbols", "empty", capture, status=None)
    assert "stripped: no symbols for build id" in missed.stdout
    assert report(capture)["hotspots"][0] == before["hotspots"][0]

    assert "game.debug" in gputop("symbolize", "--symbols", "symbols", capture).stdout
    after = report(capture)
    assert after["hotspots"][0]["function"] == "sixty"
    assert after["hotspots"][0]["self_s"] == before["hotspots"][0]["self_s"]
    assert after["hotspots"][0]["file"].endswith("burn.h")
    assert seconds_ending(tree("--tree", "top-down"), "main", "forty", "thirty") > 0
    assert after["notices"] == before["notices"]

    gputop("symbolize", "--symbols", "symbols", capture, status=None)
    assert report(capture) == after


def test_symbolize_refuses_what_it_cannot_use(program):
    Path("notes.txt").write_text("no capture")
    capture = record(program("shares.c"), 10)

    assert "notes.txt" in gputop("symbolize", "notes.txt", status=2).stderr
    assert "--symbols gone" in gputop("symbolize", "--symbols", "gone", capture, status=2).stderr
    assert "Nothing to name" in gputop("symbolize", capture).stdout


def test_node_s_functions_are_named_with_their_callers():
    need_program("node")
    Path("game.js").write_text("""
        function think() { let x = 1; for (let i = 0; i < 1e6; i++) x = x * 3 % 1009; return x; }
        function update() { return think() + 1; }
        for (const end = process.cpuUsage().user + 3e5; process.cpuUsage().user < end;) update();
        console.log(process.pid);""")
    printed = gputop("record", "--cpu", "-o", "run.gputop", "--", "node", "--perf-basic-prof",
                     "--interpreted-frames-native-stack", "--no-turbo-inlining", "game.js").stdout
    os.remove(f"/tmp/perf-{printed.strip()}.map")

    paths = [path for path in tree("--tree", "top-down") if "think " in path[-1]]
    assert any("update " in path[-2] and "_start" in path for path in paths)


def test_python_s_functions_are_named_with_their_callers():
    python = os.environ.get("GPUTOP_TEST_PYTHON", sys.executable)
    asked = run(python, "-c", "import sys; sys.activate_stack_trampoline", status=None)
    need_if_possible(asked.returncode == 0 and platform.machine() == "x86_64",
                     "Python 3.12 or later, on x86-64")
    Path("game.py").write_text("import os, time\n"
                               "def think(): return sum(range(100000))\n"
                               "def update(): think()\n"
                               "while time.process_time() < 0.3: update()\n"
                               "print(os.getpid())")
    printed = gputop("record", "--cpu", "-o", "run.gputop", "--", python, "-X", "perf", "game.py")
    os.remove(f"/tmp/perf-{printed.stdout.strip()}.map")

    scripts = {tuple(name.split(":")[2] for name in path if name.startswith("py::"))
               for path in tree("--tree", "top-down") if path[0] != "[truncated]"}
    assert ("<module>", "update", "think") in scripts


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

            os.remove(stripped)
            shutil.rmtree("cache")
            gputop("symbolize", "run.gputop", status=None)
            assert "sixty" not in hotspots(report("run.gputop"))
            gputop("symbolize", "--debuginfod", "run.gputop")
            assert "sixty" in hotspots(report("run.gputop"))
        finally:
            server.shutdown()
