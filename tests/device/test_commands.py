"""The device options, and devices in a recorded run."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from harness import sim
from harness.client import CLIENT
from harness.devices import one_shot, readings
from harness.needs import needs_a_free_core
from harness.paths import GPUTOP, LIBEXEC, STAGE
from harness.run import gputop, record, report, run


@pytest.fixture
def three(root):
    """Two identical Arc cards and a Radeon."""
    root.add_radeon("0000:0c:00.0")
    root.add_arc("0000:03:00.0")
    root.add_arc("0001:03:00.0")
    return ("--sysroot", root.path)


def test_list(three):
    assert [line.split()[:4] for line in gputop("--list", *three).stdout.splitlines()] == [
        ["1", "8086:E20B", "0000:03:00.0", "xe"], ["2", "1002:73BF", "0000:0c:00.0", "amdgpu"],
        ["3", "8086:E20B", "0001:03:00.0", "xe"]]
    assert len(json.loads(gputop("--list", "--json", *three).stdout)["devices"]) == 3


@pytest.mark.parametrize("name, number", [
    ("2", 2), ("1002:73bf", 2), ("1002:73BF", 2), ("0c:00.0", 2), ("0C:00.0", 2),
    ("0000:0C:00.0", 2), ("0000:000c:0000:0000", 2), ("0001:03:00.0", 3),
    ("/dev/dri/renderD130", 3), ("renderD129", 1), ("/dev/dri/card0", 2)])
def test_ways_to_name_a_device(three, name, number):
    [line] = gputop("--list", "--device", name, *three).stdout.splitlines()
    assert line.startswith(f"{number} ")


@pytest.mark.parametrize("name, words", [
    ("4", "no device"), ("0", "no device"), ("/dev/dri/renderD12", "no device"),
    ("8086:e20b", "more than one"), ("03:00.0", "more than one")])
def test_a_wrong_name_lists_the_devices(three, name, words):
    for flags in (["--one-shot"], ["touch", "started"]):
        message = gputop("--device", name, *three, *flags, status=2).stderr
        assert words in message and message.count(":00.0  ") == 3
    assert not Path("started").exists()


@pytest.mark.parametrize("flags, words", [
    (("--interval", "0"), "milliseconds"), (("--interval", "1.5"), "milliseconds"),
    (("--interval", "99999999999"), "milliseconds"), (("--sysroot", "nowhere"), "not a folder"),
    (("--list", "true"), "run no program"), (("-m", "list"), "counter sets"),
    (("-c", "GpuBusy"), "counter sets")])
def test_wrong_usage(three, flags, words):
    assert words in gputop(*three, *flags, status=2).stderr


def test_info(three):
    text = " ".join(gputop("--info", "--device", "2", *three).stdout.split())
    for words in ("PCI ID 1002:73BF", "BDF 0000:0c:00.0", "Vendor AMD", "Driver amdgpu",
                  "Render node /dev/dri/renderD128", "Memory size 16.0 GiB",
                  "Temperature sensors junction, edge", "Power domains PPT"):
        assert words in text
    assert "8086" not in text


def test_without_a_terminal_it_prints_a_table(root):
    gpu = root.add_radeon()
    root.add_process(100, "game\x1b[2J")
    root.hold(100, 5, gpu.node, gpu.fdinfo(1, {"memory-vram": "300 MiB"}))
    text = gputop("--sysroot", root.path, "--interval", 10).stdout
    for words in ("busy 37.0%", "frequency 1800 MHz 2400 MHz", "300 MiB", "game?[2J"):
        assert words in " ".join(text.split())


def test_no_gpu_is_explained(root):
    result = gputop("--one-shot", "--json", "--interval", 10, "--sysroot", root.path)
    assert json.loads(result.stdout)["devices"] == []
    assert "No GPU was found" in result.stderr
    capture = record(CLIENT, "--frames", 3, flags=("--sysroot", root.path))
    assert report(capture)["devices"] == []
    assert "No GPU was found" in gputop("report", capture).stdout


def test_a_full_disk_is_an_error(three):
    assert "No space" in run("sh", "-c", '"$@" > /dev/full', "sh", GPUTOP, "--list", *three,
                             status=2).stderr


@needs_a_free_core
def test_the_shortest_run_has_readings_and_the_capture_keeps_all_of_them(root):
    gpu = root.add_radeon()
    root.add_arc()
    root.add_process(100, "game")
    root.hold(100, 5, gpu.node, gpu.fdinfo(1, {"memory-vram": "3 MiB", "engine-gfx": "5 ns"}))
    capture = record(CLIENT, "--frames", 2, flags=("--sysroot", root.path))
    found = report(capture)
    assert found["devices"] == one_shot("--sysroot", root.path)
    assert found["devices"][1]["power_w"] == 120.5
    assert found["contexts"][0]["device"] is None
    assert "temperature 61 C 61 C 61 C sysfs" in " ".join(gputop("report", capture).stdout.split())


@needs_a_free_core
def test_samples_are_on_the_frames_clock_and_a_report_has_their_mean(root):
    busy = root.add_radeon().device / "gpu_busy_percent"
    script = 'sleep 0.5; echo 87 > "$0.new"; mv "$0.new" "$0"; sleep 0.5; exec "$1" --frames 2'
    capture = record("sh", "-c", script, busy, CLIENT,
                     flags=("--sysroot", root.path, "--interval", 100))
    with closing(sqlite3.connect(capture)) as database:
        samples = [(begin, end, json.loads(values)[0]) for begin, end, values in database.execute(
            "SELECT begin_ns, end_ns, readings FROM device_samples") if values != "[]"]
        [(frame_ns,)] = database.execute("SELECT max(end_ns) FROM frames")
    assert samples[0][0] < frame_ns <= samples[-1][1]
    assert samples[-1][2] == 87
    mean = sum((b - a) * value for a, b, value in samples) / sum(b - a for a, b, _ in samples)
    assert report(capture)["devices"][0]["busy_pct"] == pytest.approx(mean, abs=1)


@needs_a_free_core
def test_a_context_is_matched_to_its_gpu(nvml):
    with sim.intel_gpu() as machine:
        found = report(record(CLIENT, "--frames", 5))
    [context] = found["contexts"]
    assert machine.chip.renderer in context["renderer"]
    [gpu] = [each for each in found["devices"] if each["number"] == context["device"]]
    assert (len(found["devices"]), gpu["bdf"]) == (3, machine.chip.bdf)
    sim.need_level_zero()
    assert gpu["temperature_c"] == sim.TEMPERATURE_C
    assert readings(gpu, "source")["temperature"] == "Level Zero"


def test_without_the_sampler_the_rest_works():
    shutil.copytree(STAGE, "stage", symlinks=True)
    (Path("stage") / LIBEXEC.relative_to(STAGE) / "gputop-sampler").unlink()
    copy = Path("stage") / GPUTOP.relative_to(STAGE)
    found = json.loads(run(copy, "--json", CLIENT, "--frames", 3).stdout)
    assert (found["contexts"][0]["frames"], found["devices"]) == (3, [])
    assert "Cannot run" in str(found["notices"])
    assert "Cannot run" in run(copy, "--list", status=2).stderr


@needs_a_free_core
def test_a_duration_ends_the_stream(three):
    lines = gputop("--json", "--interval", 100, "--duration", 0.3, *three).stdout.splitlines()
    assert 1 <= len(lines) <= 3
    assert all(len(json.loads(line)["devices"]) == 3 for line in lines)
    assert "GPU 3" in gputop("--duration", 0.1, *three).stdout
