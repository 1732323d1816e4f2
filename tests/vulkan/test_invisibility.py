"""The program, and the validation layer below gputop's, see nothing new."""

import re

import pytest
from harness.paths import BINDIR
from harness.run import gputop, report, run

from vulkan.support import CLIENT, MODES, complaints, has_notice, only_context

EVERYTHING = ("--counters", "pipeline", "--detail", "full")


def complaints_of(result):
    return complaints(result.stdout + result.stderr)


def profiled(*program, **options):
    return gputop("record", "-o", "run.gputop", *EVERYTHING, "--", *program, **options)


def test_validation_runs_below_the_layer(lavapipe, validation, monkeypatch):
    monkeypatch.setenv("VK_LOADER_DEBUG", "layer")
    result = profiled(CLIENT, "strange", "frames=1")
    chain = result.stderr.split("vkCreateDevice layer callstack")[1]
    assert chain.index("VK_LAYER_GPUTOP") < chain.index("VK_LAYER_KHRONOS_validation")
    assert "VUID-VkDeviceCreateInfo-pNext-pNext" in complaints_of(result)


@pytest.mark.parametrize("mode", [
    *MODES, "threads=8", "multiview", "multiview dynamic", "simultaneous reuse gap_ms=1", "compute",
    "no_labels suspend", "no_labels threads=2", "span_label queue_label", "device_group", "inspect",
    "strange compute", "windows=2 remake=9"])
def test_validation_says_nothing_new(each_driver, validation, x11, mode):
    # Enough frames for the layer to use its command buffers and fences again.
    program = [CLIENT, "frames=45", "size=8", *mode.split()]
    found = complaints_of(profiled(*program))
    assert not found or found <= complaints_of(run(*program))


def test_the_demo_is_valid(lavapipe, validation, x11):
    hitches = [f"--hitch={kind}@2" for kind in ("shader", "upload", "readback", "sync", "gpu")]
    assert complaints_of(profiled(BINDIR / "gputop-demo", "--vulkan", "--frames", 5, "--size", 32,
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
