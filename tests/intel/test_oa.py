"""System-wide OA counters on the simulated kernel, checked against IGT's tools and Mesa."""

import csv
import errno
import json
import re
import signal
import subprocess
from itertools import islice
from pathlib import Path

import pytest
from harness import sim, user
from harness.client import CLIENT
from harness.needs import need_feature, need_root, needs_a_free_core
from harness.paths import BUILD, GPUTOP
from harness.run import background, gputop, record, report, run, wait_for
from harness.terminal import Terminal
from intel.support import INTERVAL, NEWER, OWN, System, one_shot, watch

MESA_CLIENT = BUILD / "tests/sim/client"
MESA_SET = "Render Metrics Basic set"
RENDER_BASIC_UUID = "0fc397c0-4833-492c-9ccd-4929d574d5b8"


@pytest.fixture(autouse=True)
def igt(monkeypatch):
    need_feature("HAVE_INTEL_OA")
    System().need_library("libi915_perf.so.1.5")
    # Sysman has tests of its own, and its driver is slow to start.
    monkeypatch.setenv("ZE_ENABLE_ALT_DRIVERS", "/nonexistent/libze_none.so")


def is_busy(device):
    return device["counters"].get("GpuBusy") == pytest.approx(sim.GPU_BUSY_PCT, abs=0.01)


def measure(gpu, name="RenderBasic", program=GPUTOP):
    return one_shot("-m", name, program=program)[gpu.chip.bdf]["counters"]


def assert_same(ours, theirs, theirs_ns):
    """The two cover different times, so each counter must agree as a level or as a rate."""
    scale = ours["GpuTime"] / theirs_ns

    def rounding(value):
        return 1 + scale if value.is_integer() and value > 0 else 0

    assert ours.keys() == theirs.keys()
    differing = {name: (ours[name], value) for name, value in theirs.items()
                 if ours[name] != pytest.approx(value, rel=1e-3, abs=1e-3)
                 and ours[name] != pytest.approx(value * scale, rel=1e-3, abs=rounding(value))}
    assert not differing
    assert len({round(value, 3) for value in ours.values()}) > len(ours) / 3, "mostly zeros"


def ask_igt(system, driver, name, tries=3):
    """Records with IGT's recorder, and returns what IGT's reader makes of that."""
    file = Path("igt.record")
    with background(*system.command(f"{driver}-perf-recorder"), "-m", name, "-o", file,
                    stdout=subprocess.DEVNULL) as recorder:
        wait_for(lambda: file.exists() and file.stat().st_size > 32768, "IGT's reports")
        recorder.send_signal(signal.SIGINT)
        recorder.wait()
    result = run(*system.command(f"{driver}-perf-reader"), "-c", "all", file, status=None)
    # On a busy machine the recorder can end with reports that its clock readings do not cover.
    if "correlate_gpu_timestamp" in result.stderr and tries > 1:
        file.unlink()
        return ask_igt(system, driver, name, tries - 1)
    assert result.returncode == 0, result.stderr
    text = result.stdout
    return {name: float(value) for name, value in re.findall(r"^   (\w+): (\S+)$", text, re.M)}


def agrees_with_igt(system, chip, name):
    with sim.intel_gpu(chip, real_time=1) as gpu:
        ours = measure(gpu, name, system.gputop())
        theirs = ask_igt(system, gpu.chip.driver, name)
    # IGT halves Alchemist's ticks, though the kernel gives their rate. Clocks are 1 ns here.
    if chip == "a770":
        for timed in ("GpuTime", "AvgGpuCoreFrequency"):
            theirs[timed] = theirs["GpuCoreClocks"] if timed == "GpuTime" else 1e9
    assert_same(ours, theirs, theirs["GpuTime"])
    return ours


@pytest.mark.parametrize("chip", ["haswell", "skylake", "tigerlake", "a770"])
@pytest.mark.parametrize("system", [OWN, *NEWER])
def test_every_counter_agrees_with_i915_perf_reader(system, chip):
    agrees_with_igt(system, chip, "RenderBasic")


@pytest.mark.parametrize("name", ["RenderBasic", "ComputeBasic"])
@pytest.mark.parametrize("system", NEWER)
def test_every_counter_agrees_with_xe_perf_reader(system, name):
    system.need_library("libxe_oa.so.1.5")
    assert agrees_with_igt(system, "b580", name)["AvgGpuCoreFrequency"] == pytest.approx(1e9, 1e-4)


@pytest.mark.parametrize("chip", ["a770", "meteorlake"])
@pytest.mark.parametrize("system", [OWN, *NEWER])
def test_chips_whose_reports_count_time_twice_as_fast(system, chip):
    with sim.intel_gpu(chip) as gpu:
        counters = measure(gpu, program=system.gputop())
    assert counters["AvgGpuCoreFrequency"] == pytest.approx(1e9, rel=1e-4)


def test_a_difference_of_counters_is_a_plausible_share():
    with sim.intel_gpu("a770") as gpu:
        counters = measure(gpu, "Ext776")
    shares = [value for name, value in counters.items() if "multiple" in name.lower()]
    assert shares and all(0 < share < 100 for share in shares)


def test_a_negative_ratio_is_unknown():
    """This set takes for "both pipes" the counter that the simulation runs fastest."""
    with sim.intel_gpu() as gpu:
        counters = measure(gpu, "EuActivity7")
    assert [name for name, value in counters.items() if value is None] == ["EuAvgIpcRate"]


def test_ice_lake_keeps_all_its_subslices():
    with sim.intel_gpu("icelake") as gpu:
        assert measure(gpu)["EuActive"] == pytest.approx(50, abs=0.1)


@pytest.mark.parametrize("system", NEWER)
def test_the_media_unit(system):
    with sim.intel_gpu("meteorlake") as gpu:
        counters = measure(gpu, "MediaSet1", system.gputop())
    assert counters["AvgGpuCoreFrequency"] == pytest.approx(1e9, rel=1e-4)


def test_every_counter_agrees_with_mesa(monkeypatch):
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")
    with sim.intel_gpu() as gpu:
        ours = measure(gpu)
        listing = gputop("-m", "RenderBasic", "-c", "list").stdout
        lines = run(MESA_CLIENT, "counters", MESA_SET).stdout.splitlines()
    mesa = dict(line.split("\t") for line in lines)
    assert gpu.chip.renderer in mesa["renderer"]
    titles = {name: re.search(rf"^{name} +\S+ +([^:\n]*):", listing, re.M)[1]
              for name in ours}
    theirs = {name: float(mesa[title]) for name, title in titles.items()}
    assert len(theirs) > 30
    assert_same(ours, theirs, theirs["GpuTime"])


@pytest.mark.parametrize("chip, count", [("tigerlake", 26), ("a770", 1043)])
def test_sets_are_listed_with_the_default_first(chip, count):
    with sim.intel_gpu(chip):
        sets = json.loads(gputop("-m", "list", "--json").stdout)["sets"]
        assert "Render Metrics Basic" in gputop("-m", "list").stdout
    assert sets[0]["name"] == "RenderBasic"
    assert len(sets) >= count - 5 and len({item["name"] for item in sets}) == len(sets)


def rows(count, *flags):
    with background(GPUTOP, *INTERVAL, *flags, stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE) as process:
        found = list(islice((row for row in csv.DictReader(process.stdout) if all(row.values())),
                            count))
        process.terminate()
        assert len(found) == count, process.stderr.read()
        return found, process.stderr.read()


@pytest.mark.parametrize("chip", ["tigerlake", "a770"])
def test_csv_rows_stay_right_as_every_counter_wraps(chip):
    with sim.intel_gpu(chip, oa_wrap_ms=600):
        found, _ = rows(9, "-c", "GpuBusy,GpuTime,GpuCoreClocks,VsThreads")
    assert list(found[0])[2:] == ["GpuBusy", "GpuTime", "GpuCoreClocks", "VsThreads"]
    for row in found:
        assert float(row["GpuBusy"]) == pytest.approx(sim.GPU_BUSY_PCT, abs=0.01)
        assert float(row["GpuCoreClocks"]) == pytest.approx(float(row["GpuTime"]), rel=1e-4)
        assert float(row["GpuTime"]) < 60e9


def test_a_long_interval_does_not_overflow_the_equations():
    with sim.intel_gpu(oa_haste=100) as gpu:
        counters = one_shot("-m", "RenderBasic", "--interval", 400)[gpu.chip.bdf]["counters"]
    assert counters["GpuCoreClocks"] * 1e9 > 2 ** 64
    assert counters["AvgGpuCoreFrequency"] == pytest.approx(1e9, rel=1e-4)
    assert counters["GpuBusy"] == pytest.approx(sim.GPU_BUSY_PCT, abs=0.01)


def test_lost_reports_are_left_out_and_pointed_out():
    with sim.intel_gpu(oa_lose_every=5):
        found, errors = rows(3, "-c", "GpuBusy,AvgGpuCoreFrequency")
    for row in found:
        assert float(row["GpuBusy"]) == pytest.approx(sim.GPU_BUSY_PCT, abs=0.01)
        assert float(row["AvgGpuCoreFrequency"]) == pytest.approx(1e9, rel=1e-3)
    assert errors.count("lost reports") == 1


@pytest.mark.parametrize("system", NEWER)
def test_lost_reports_on_xe(system):
    system.need_library("libxe_oa.so.1.5")
    with sim.intel_gpu("b580", oa_lose_every=5):
        result = run(system.gputop(), "--one-shot", "--json", "-m", "RenderBasic", *INTERVAL)
    counters = json.loads(result.stdout)["devices"][0]["counters"]
    assert 0 < counters["GpuTime"] < 60e9
    assert "lost reports" in result.stderr


def test_a_per_context_set_holds_the_unit():
    with sim.intel_gpu() as gpu:
        with background(MESA_CLIENT, "hold", MESA_SET, stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE) as holder:
            assert any(line == "error\t0\n" for line in holder.stdout)
            refusal = gputop("-m", "RenderBasic", "--one-shot", *INTERVAL, status=2).stderr
        assert "a per-context set" in refusal
        assert measure(gpu)["GpuBusy"] == pytest.approx(sim.GPU_BUSY_PCT, abs=0.01)


def test_the_live_set_starts_when_the_unit_is_free():
    need_feature("HAVE_TUI")
    with sim.intel_gpu(), background(MESA_CLIENT, "hold", MESA_SET, stdin=subprocess.PIPE,
                                     stdout=subprocess.PIPE) as holder:
        assert any(line == "error\t0\n" for line in holder.stdout)
        with Terminal(GPUTOP, "-m", "RenderBasic", *INTERVAL, columns=120, rows=50) as terminal:
            terminal.open("System")
            terminal.expect("one OA unit is in use")
            holder.stdin.close()
            terminal.expect(r" 75\.0%")


def test_a_per_context_set_that_comes_second_loses_only_its_counters():
    with sim.intel_gpu() as gpu, watch("-m", "RenderBasic") as samples:
        samples.until_device(gpu.chip.bdf, is_busy)
        result = gputop("record", "-o", "run.gputop", "--counters", MESA_SET, "--",
                        CLIENT, "--frames", 50)
    (context,) = report("run.gputop")["contexts"]
    assert context["frames"] == 50 and not context["counters"].get("GPU Busy")
    assert "gputop -m" in result.stderr


def test_a_stream_that_fails_is_started_again():
    with sim.intel_gpu() as gpu, watch("-m", "RenderBasic") as samples:
        samples.until_device(gpu.chip.bdf, is_busy)
        gpu.set(device_lost=1)
        samples.until_device(gpu.chip.bdf, lambda device: device["counters"]["GpuBusy"] is None)
        gpu.set(device_lost=0)
        samples.until_device(gpu.chip.bdf, is_busy)


def test_no_reports_are_not_zeros():
    with sim.intel_gpu(oa_silent=1) as gpu:
        assert set(measure(gpu).values()) == {None}


def test_a_set_that_the_kernel_has_already():
    with sim.intel_gpu() as gpu:
        config = gpu.device / "drm/card0/metrics" / RENDER_BASIC_UUID
        config.mkdir()
        (config / "id").write_text("17\n")
        assert measure(gpu)["GpuBusy"] == pytest.approx(sim.GPU_BUSY_PCT, abs=0.01)


def test_a_refusal_is_explained():
    with sim.intel_gpu(oa_errno=errno.EINVAL):
        refusal = gputop("-m", "RenderBasic", "--one-shot", *INTERVAL, status=2).stderr
    assert "could not start RenderBasic: Invalid argument" in refusal


def test_an_ordinary_user_is_told_the_sysctl_and_can_still_list():
    need_root()
    with sim.intel_gpu(paranoid=1), user.home() as home:
        command = [*home.as_user(), home.installed(GPUTOP), "-m", "RenderBasic"]
        assert "dev.i915.perf_stream_paranoid=0" in run(*command, "--one-shot", *INTERVAL,
                                                        status=2).stderr
        assert "GpuBusy" in run(*command, "-c", "list").stdout


def test_an_unknown_layout_is_a_message(monkeypatch):
    Path("libi915_perf.so.1.5").symlink_to(BUILD / "tests/intel/strange_igt.so")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()))
    with sim.intel_gpu():
        assert "laid out in a way" in gputop("-m", "list", status=2).stderr


def test_a_missing_library_is_named(monkeypatch):
    Path("libxe_oa.so.1.5").write_text("this hides any real one")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()))
    with sim.intel_gpu("b580"):
        assert "intel-gpu-tools 2.0" in gputop("-m", "list", status=2).stderr


@needs_a_free_core
def test_counters_are_stored_in_captures():
    with sim.intel_gpu():
        capture = record(CLIENT, "--frames", 0, "--sleep-ms", 10,
                         flags=["-m", "RenderBasic", "--duration", 2, *INTERVAL])
    (device,) = report(capture)["devices"]
    assert is_busy(device)


def test_the_live_tab_cycles_through_the_sets():
    need_feature("HAVE_TUI")
    with sim.intel_gpu(), Terminal(GPUTOP, *INTERVAL, columns=120, rows=50) as terminal:
        terminal.open("System")
        terminal.expect("RenderBasic")
        terminal.expect(r"GpuBusy.*75\.0")
        terminal.press(">")
        terminal.expect("ComputeBasic")
        terminal.expect(r"GpuBusy.*75\.0")
