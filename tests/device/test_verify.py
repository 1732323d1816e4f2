"""gputop doctor --verify, on the simulated GPU, whose draws take 1 ms each."""

import json
import socket

import pytest
from harness import sim
from harness.needs import need_feature, needs_a_free_core, retried
from harness.run import gputop


@pytest.fixture(autouse=True)
def only_gl(monkeypatch):
    need_feature("HAVE_DEMO")
    monkeypatch.setenv("VK_ICD_FILENAMES", "/nonexistent.json")
    monkeypatch.setenv("ZE_ENABLE_ALT_DRIVERS", "/nonexistent.so")


@needs_a_free_core
def test_true_figures_pass_and_memory_that_stands_still_fails():
    with sim.intel_gpu(real_time=1) as gpu:
        gl, vulkan = json.loads(gputop("doctor", "--verify", "--json", status=1).stdout)["apis"]
    checks = {check["name"]: check for check in gl["checks"]}
    assert gpu.chip.renderer in gl["driver"]
    assert checks["vertices"]["result"] == checks["device_clock"]["result"] == "passed"
    assert "leave out compute" in checks["compute_time"]["reason"]
    assert [checks["device_memory"][key] for key in ("result", "reported", "expected")] == [
        "failed", 0, 128]
    assert {check["result"] for check in vulkan["checks"]} == {"not_tried"}
    assert all(check["reason"] for check in vulkan["checks"])
    with retried():
        for name in ("gpu_time", "pass_share", "shader_share", "device_load"):
            assert checks[name]["result"] == "passed", checks[name]


@needs_a_free_core
def test_timestamps_at_double_speed_fail_with_both_figures():
    with sim.intel_gpu(real_time=1, fast_timestamps=1):
        text = gputop("doctor", "--verify", status=1).stdout
    [line] = [line.split() for line in text.splitlines() if "GPU time: gputop" in line]
    assert line[0] == "no" and socket.gethostname() not in text.split()
    with retried():
        assert float(line[4]) == pytest.approx(2 * float(line[-2]), rel=0.2)


def test_wrong_usage():
    assert "takes no program" in gputop("doctor", "--verify", "true", status=2).stderr
    assert "goes with --verify" in gputop("doctor", "--json", status=2).stderr
