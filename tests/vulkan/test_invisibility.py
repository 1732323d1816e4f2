"""The program, and the validation layer below gputop's, see nothing new."""

import os
import re
from pathlib import Path

import pytest
from harness.needs import need
from harness.paths import BINDIR
from harness.run import gputop, report, run

from vulkan.support import CLIENT, MODES, has_notice, only_context

VALIDATION = Path("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json")
EVERYTHING = ("--counters", "pipeline", "--detail", "full")


@pytest.fixture
def validation(monkeypatch):
    need(VALIDATION.exists(), "the Vulkan validation layer")
    monkeypatch.setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
    monkeypatch.setenv("VK_LAYER_ENABLES", os.pathsep.join([
        "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT"]))


def complaints(result):
    return set(re.findall(r"Validation (?:Error|Warning): \[ (\S+)", result.stdout + result.stderr))


def profiled(*program, **options):
    return gputop("record", "-o", "run.gputop", *EVERYTHING, "--", *program, **options)


def test_validation_runs_below_the_layer(lavapipe, validation, monkeypatch):
    monkeypatch.setenv("VK_LOADER_DEBUG", "layer")
    result = profiled(CLIENT, "strange", "frames=1")
    chain = result.stderr.split("vkCreateDevice layer callstack")[1]
    assert chain.index("VK_LAYER_GPUTOP") < chain.index("VK_LAYER_KHRONOS_validation")
    assert "VUID-VkDeviceCreateInfo-pNext-pNext" in complaints(result)


@pytest.mark.parametrize("mode", [
    *MODES, "threads=8", "multiview", "multiview dynamic", "simultaneous reuse gap_ms=1", "compute",
    "no_labels suspend", "no_labels threads=2", "span_label queue_label", "device_group", "inspect",
    "strange compute", "windows=2 remake=9"])
def test_validation_says_nothing_new(each_driver, validation, x11, mode):
    # Enough frames for the layer to use its command buffers and fences again.
    program = [CLIENT, "frames=45", "size=8", *mode.split()]
    found = complaints(profiled(*program))
    assert not found or found <= complaints(run(*program))


def test_the_demo_is_valid(lavapipe, validation, x11):
    hitches = [f"--hitch={kind}@2" for kind in ("shader", "upload", "readback", "sync", "gpu")]
    assert complaints(profiled(BINDIR / "gputop-demo", "--vulkan", "--frames", 5, "--size", 32,
                               "--hitch-ms", 1, *hitches)) == set()


@pytest.mark.parametrize("mode", ["", "threads=8", "dynamic reuse"])
def test_pixels_queries_and_functions_read_the_same(each_driver, mode):
    program = [CLIENT, "inspect", *mode.split()]
    bare = run(*program).stdout
    assert "vertices 3\n" in bare and "vkResetQueryPoolEXT 0" in bare
    assert profiled(*program).stdout == bare


def test_a_lost_device(anv, monkeypatch):
    def lose(runner):
        anv.set(device_lost=0)
        result = runner(CLIENT, "lose_in=12", status=1)
        return re.findall(r"client: .*", result.stderr)

    monkeypatch.setenv("LOSE", str(anv.root / "settings/device_lost"))
    assert lose(profiled) == lose(run) == ["client: vkQueueSubmit failed with VkResult -4"]
    result = report("run.gputop")
    assert only_context(result)["frames"] == 11
    assert only_context(result)["gpu_ms"]["max"] == pytest.approx(5)
    assert has_notice(result, "device was lost")
