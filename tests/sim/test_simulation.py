"""The simulation gives the known answers that other tests rely on, without gputop."""

import errno
import subprocess
import sys
import time

import pytest
from harness import sim
from harness.needs import need_feature, need_program, needs_a_free_core
from harness.paths import BUILD
from harness.run import background, run

CLIENT = BUILD / "tests/sim/client"
RENDER_BASIC = "Render Metrics Basic set"
GL_INVALID_OPERATION = "1282"


@pytest.fixture(autouse=True)
def predictable_mesa(monkeypatch):
    monkeypatch.setenv("GALLIUM_THREAD", "0")
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")


def ask_mesa(gpu, *arguments):
    answers = dict(line.split("\t") for line in run(CLIENT, *arguments).stdout.splitlines())
    assert gpu.chip.renderer in answers["renderer"]
    return answers


@pytest.mark.parametrize("chip", ["broadwell", "skylake", "coffeelake", "icelake", "tigerlake",
                                  "alderlake", "dg1", "a770"])
def test_draws_have_exact_costs_and_clears_have_none(chip):
    with sim.intel_gpu(chip) as gpu:
        answers = ask_mesa(gpu, "timer")
    assert (answers["time_ns"], answers["vertices"], answers["primitives"]) == (
        "2000000", "600", "200")


@needs_a_free_core
@pytest.mark.parametrize("latency, frames", [(0, "0"), (3, "2"), (6, "5")])
def test_results_arrive_frames_late(latency, frames):
    # Mesa submits the measured frame in two batches.
    # A stall of a quarter of a second would finish a batch early.
    with sim.intel_gpu(latency=latency) as gpu:
        assert ask_mesa(gpu, "timer")["frames_late"] == frames


def test_real_time_keeps_costs_exact_and_takes_that_long():
    with sim.intel_gpu(real_time=1) as gpu:
        assert ask_mesa(gpu, "timer")["time_ns"] == "2000000"
        start = time.monotonic()
        ask_mesa(gpu, "frames", 300)
        assert time.monotonic() - start >= 0.6


def test_mesa_reads_the_oa_counters():
    with sim.intel_gpu() as gpu:
        answers = ask_mesa(gpu, "counters", RENDER_BASIC)
    assert float(answers["GPU Busy"]) == sim.GPU_BUSY_PCT
    assert float(answers["GPU Time Elapsed"]) == 2e6
    assert float(answers["VS Threads Dispatched"]) == 600


def test_one_process_at_a_time_has_the_oa_unit():
    with sim.intel_gpu() as gpu:
        with background(CLIENT, "hold", RENDER_BASIC, stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE) as holder:
            assert any(line == "error\t0\n" for line in holder.stdout)
            assert ask_mesa(gpu, "counters", RENDER_BASIC)["error"] == GL_INVALID_OPERATION
        assert ask_mesa(gpu, "counters", RENDER_BASIC)["error"] == "0"


def test_failures_can_be_switched_on():
    with sim.intel_gpu(oa_errno=errno.EBUSY) as gpu:
        assert ask_mesa(gpu, "counters", RENDER_BASIC)["error"] == GL_INVALID_OPERATION
        gpu.set(oa_errno=0, gpu_writes_nothing=1)
        assert float(ask_mesa(gpu, "counters", RENDER_BASIC)["GPU Busy"]) == 0


def test_buffers_are_freed():
    with sim.intel_gpu() as gpu:
        assert int(ask_mesa(gpu, "buffers")["shared_mib"]) < 200


def test_statx_and_openat_see_the_machine():
    script = ("import os; folder = os.open('/sys', os.O_RDONLY); "
              "print(os.read(os.open('class/drm/card0/dev', os.O_RDONLY, dir_fd=folder), 9))")
    with sim.intel_gpu():
        assert run("stat", "-c", "%F %t:%T", "/dev/dri/renderD128").stdout.endswith(" e2:80\n")
        assert "226:0" in run(sys.executable, "-c", script).stdout


def test_energy_advances():
    with sim.intel_gpu():
        before = time.monotonic()
        energy = run("cat", "/sys/class/drm/card0/device/hwmon/hwmon3/energy1_input").stdout
        assert before <= int(energy) / 1e6 / sim.POWER_W <= time.monotonic()


def test_glx_by_hand():
    need_feature("HAVE_SIMULATION")
    for program in ("cage", "Xwayland", "xhost", "glxinfo"):
        need_program(program)
    assert "TGL GT2" in run(BUILD / "tests/sim/run", "--x11", "glxinfo", "-B").stdout
    run(BUILD / "tests/sim/run", "--", "sh", "-c", "exit 7", status=7)
