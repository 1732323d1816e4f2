"""The device tabs, on a real terminal."""

import re

import pytest
from harness import sim
from harness.client import CLIENT
from harness.needs import need_feature
from harness.paths import GPUTOP
from harness.run import record
from harness.sysroot import write
from harness.terminal import Terminal


@pytest.fixture(autouse=True)
def viewer():
    need_feature("HAVE_TUI")


@pytest.fixture
def machine(root):
    arc, radeon = root.add_arc(), root.add_radeon()
    for pid, name, gpu, mib in ((100, "quake3", arc, 900), (200, "blender", radeon, 20),
                                (300, "compositor", arc, 50)):
        root.add_process(pid, name, "--flag")
        root.hold(pid, 5, gpu.node, gpu.fdinfo(pid, {"resident-vram": f"{mib} MiB"}))
    return ("--sysroot", root.path, "--interval", 100)


@pytest.mark.parametrize("environment", [{}, {"LC_ALL": "C", "NO_COLOR": "1"}])
def test_bare_gputop_shows_every_gpu_and_process_at_80x24(root, machine, environment):
    with Terminal(GPUTOP, *machine, environment=environment) as terminal:
        for pattern in ("clock 2100 MHz +temp 48 C .* throttle pl1", r"37\.0%",
                        r"2\.00 GiB of 16\.0 GiB", "power 120 W +fan 1450 rpm",
                        "100 +1 .* 900 MiB .* quake3 --flag", "200 +2 .* blender"):
            terminal.expect(pattern)
        assert terminal.open_tab == "Devices"
        assert terminal.text.isascii() == bool(environment)
        terminal.press("d")
        terminal.expect("junction +74 C")
        terminal.press("i")
        terminal.expect("pci_id +1002:73BF")
        write(root.gpus[0].device, {"power/runtime_status": "suspended"})
        terminal.expect("asleep +The GPU is asleep")
        terminal.press("q")
        assert terminal.wait() == 0 and terminal.is_restored()


def test_a_missing_reading_shows_its_reason(machine):
    with Terminal(GPUTOP, *machine) as terminal:
        terminal.expect("busy +n/a")
        terminal.expect("The driver shows no engine use")


def test_sorting_and_filtering(machine):
    def order():
        return re.findall(r"^ +(\d00) +\d ", terminal.text, re.MULTILINE)

    # pyte cannot scroll by several lines at once, and a VT220 is not asked to.
    with Terminal(GPUTOP, *machine, environment={"TERM": "vt220"}) as terminal:
        terminal.expect("quake3")
        terminal.open("Processes")
        terminal.until(lambda: order() == ["100", "300", "200"], "the largest first")
        terminal.press("s")
        terminal.until(lambda: order() == ["100", "200", "300"], "the order of pids")
        terminal.press("r")
        terminal.until(lambda: order() == ["300", "200", "100"], "the reverse")
        terminal.press("/", "QUAKE3", "enter")
        terminal.until(lambda: order() == ["100"], "the filter")
        terminal.press("esc")
        terminal.until(lambda: len(order()) == 3, "every process again")


def test_the_overview_says_why_there_is_no_device(root):
    with Terminal(GPUTOP, "--sysroot", root.path, CLIENT, "--frames", 0,
                  "--sleep-ms", 20) as terminal:
        terminal.expect("No GPU was found")
        assert terminal.open_tab == "Overview"


def test_the_overview_has_the_contexts_gpu_and_its_process_has_a_frame_rate(nvml):
    with sim.intel_gpu(), Terminal(GPUTOP, CLIENT, "--frames", 0, "--sleep-ms", 50) as terminal:
        terminal.expect(r"Intel.* 1000 MHz")
        terminal.expect_gone("Stand-in")
        terminal.open("Processes")
        assert 0 < int(terminal.expect(r" ([1-9]\d*) +(\S+ +)?\S*client")[1]) <= 21
        sim.need_level_zero()
        terminal.open("Overview")
        terminal.expect(r"Intel.* busy .* 40\.0% +1000 MHz +55 C +15\.0 W")


def test_a_set_runs_while_the_system_tab_is_open(nvml):
    with Terminal(GPUTOP, "--interval", 150) as terminal:
        terminal.expect("Stand-in")
        assert not any("GpmSampleGet" in name for name, _ in nvml.calls())
        terminal.open("System")
        terminal.expect(r"SmActive +2\.5%")
        terminal.press("1")
        terminal.until(lambda: ["nvmlGpmSampleFree", "00"] in nvml.calls(), "the set to stop")


def test_the_system_tab_cycles_through_the_sets():
    with sim.intel_gpu(), Terminal(GPUTOP, "-m", "RenderBasic", "--interval", 100) as terminal:
        terminal.expect(r"RenderBasic \(set 1 of")
        terminal.expect(r"GpuBusy +75\.0%")
        terminal.press(">")
        terminal.expect(r"\(set 2 of")
        terminal.press("m")
        terminal.expect("Choose a set")
        terminal.press("home", "enter")
        terminal.expect(r"RenderBasic \(set 1 of")
        terminal.expect(r"GpuBusy +75\.0%")


def test_keys_work_while_a_source_hangs(nvml):
    nvml.fail("Init_v2", "hang")
    with Terminal(GPUTOP) as terminal:
        terminal.until(nvml.calls, "the hang")
        terminal.press("?")
        terminal.expect("every GPU's load")
        terminal.press("q")
        assert terminal.wait() == 0


def test_a_capture_of_devices_alone_can_be_viewed(machine):
    with Terminal(GPUTOP, "view", record(flags=("--duration", 0.3, *machine))) as terminal:
        terminal.open("Devices")
        terminal.expect("clock 2100 MHz")
        terminal.expect("quake3")
