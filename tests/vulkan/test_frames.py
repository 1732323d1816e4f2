"""Switching the layer on, and what ends a frame."""

import os
import re
import shutil
import subprocess

import pytest
from harness.needs import need_program
from harness.paths import BINDIR, GPUTOP, WRAPPERS
from harness.run import background, frames, gputop, record, report, run, wait_for

from vulkan.support import CLIENT, FRAMES, has_notice, only_context, run_client

pytestmark = pytest.mark.usefixtures("lavapipe")


def test_vkcube(x11):
    need_program("vkcube")
    context = only_context(report(record("vkcube", "--c", 30, "--width", 64, "--height", 48)))
    assert (context["command"], context["api"], context["frames"], context["lost"]) == (
        "vkcube", "vulkan", 30, 0)
    assert (context["width"], context["height"], context["swap_interval"]) == (64, 48, 1)
    assert [entry["name"] for entry in context["passes"]] == ["swapchain"]
    assert "llvmpipe" in context["renderer"] and not context["gpu_ms_reliable"]


@pytest.mark.parametrize("option, interval, mode", [("", 0, "immediate"), ("vsync", 1, "fifo")])
def test_frames_continue_across_a_new_swapchain(x11, option, interval, mode):
    context = only_context(run_client(f"windows=1 remake=7 {option}"))
    calls = {call["name"]: (call["class"], call["count"]) for call in context["calls"]}
    assert (context["frames"], context["swap_interval"]) == (FRAMES, interval)
    assert context["present_mode"] == mode
    assert calls["vkCreateSwapchainKHR"] == ("driver", 2)
    assert calls["vkAcquireNextImageKHR"] == ("acquire", FRAMES)
    assert calls["vkWaitForFences"] == ("sync", FRAMES)


def test_each_swapchain_of_one_present_has_its_frames(x11):
    contexts = run_client("windows=2")["contexts"]
    assert [context["frames"] for context in contexts] == [FRAMES, FRAMES]
    assert contexts[0]["drawable"] != contexts[1]["drawable"]


@pytest.mark.parametrize("option, boundary, draws", [
    ("", "auto", [5]), ("", "finish", [5]), ("", "flush", [1, 4]), ("", "group:scene", [5]),
    ("span_label", "group:world", [5]), ("queue_label", "group:world", [5])])
def test_a_program_that_never_presents(option, boundary, draws):
    capture = record(CLIENT, "gap_ms=1", *option.split(), flags=["--frame", boundary])
    assert [int(row["draws"]) for row in frames(capture)] == draws * FRAMES
    assert has_notice(report(capture), "--frame finish") == (boundary == "auto")


def test_a_boundary_that_never_comes_is_explained():
    result = gputop("record", "-o", "run.gputop", "--frame", "swap", CLIENT, status=None)
    assert "has not reached the end of a frame" in result.stderr


def loaded_layers(**variables):
    result = run(CLIENT, "frames=1", env={**os.environ, "LD_DEBUG": "files", **variables})
    return set(re.findall(r"calling init: \S*/(libgputop\S*)", result.stderr))


def test_the_layer_is_loaded_only_with_its_variable():
    folders = f"{WRAPPERS}/share:/usr/share"
    assert loaded_layers(XDG_DATA_DIRS=folders) == set()
    assert loaded_layers(XDG_DATA_DIRS=folders, GPUTOP_VULKAN="1") == {"libgputop-vulkan.so"}


def test_the_layer_needs_only_libc_and_exports_one_function():
    layer = WRAPPERS / "libgputop-vulkan.so"
    needed = re.findall(r"NEEDED.*\[(\w+)", run("readelf", "-d", layer).stdout)
    assert set(needed) - {"libdl", "libpthread", "ld"} == {"libc"}
    assert run("nm", "-D", "--defined-only", "-j", layer).stdout.split() == [
        "vkNegotiateLoaderLayerInterfaceVersion"]


@pytest.mark.parametrize("folders", [None, "", "/usr/share"])
def test_the_system_drivers_are_still_found(monkeypatch, folders):
    monkeypatch.delenv("VK_ICD_FILENAMES")
    monkeypatch.delenv("XDG_DATA_DIRS", raising=False)
    monkeypatch.setenv("VK_LAYER_PATH", "/nonexistent")
    if folders is not None:
        monkeypatch.setenv("XDG_DATA_DIRS", folders)
    assert only_context(run_client())["frames"] == FRAMES


def test_a_moved_install(tmp_path):
    moved = shutil.copytree(BINDIR.parent, tmp_path / "moved here", symlinks=True)
    run(moved / GPUTOP.relative_to(BINDIR.parent), "record", "-o", "run.gputop", CLIENT)
    assert only_context(report("run.gputop"))["frames"] == FRAMES


def test_attaching_to_a_program_that_gputop_env_started():
    variables = dict(line.split("=", 1) for line in gputop("env").stdout.split())
    with background(CLIENT, "frames=100000", "gap_ms=2", env={**os.environ, **variables}) as client:
        wait_for(lambda: "gputop-channel" in run("ls", "-l", f"/proc/{client.pid}/fd",
                                                 status=None).stdout, "the channel")
        gputop("attach", "-o", "run.gputop", "--frames", 10, client.pid)
    context = only_context(report("run.gputop"))
    assert (context["api"], context["frames"]) == ("vulkan", 10)


def test_doctor_says_whether_the_layer_works(monkeypatch):
    def section():
        return gputop("doctor", stdin=subprocess.DEVNULL).stdout.split("\nVulkan\n")[1]

    assert re.match(r"  ok +frames are seen on llvmpipe", section())
    monkeypatch.setenv("VK_LOADER_LAYERS_DISABLE", "~implicit~")
    assert re.match(r"  no +VK_LOADER_LAYERS_DISABLE hides", section())


def test_zink_is_counted_once(x11, monkeypatch):
    monkeypatch.setenv("MESA_LOADER_DRIVER_OVERRIDE", "zink")
    monkeypatch.setenv("LIBGL_ALWAYS_SOFTWARE", "1")
    context = only_context(report(record(BINDIR / "gputop-demo", "--frames", 10, "--size", 32)))
    assert (context["api"], context["frames"]) == ("glx", 10)
    assert "zink" in context["renderer"]


def test_an_inserted_label_is_a_mark():
    assert [mark["name"] for mark in run_client("mark_in=5")["marks"]] == ["level 2"]
