"""The viewer on real programs and drivers."""

import os
import random
import re
import shlex
import shutil
import signal

import pytest
from harness import sim
from harness.client import CLIENT
from harness.needs import need_feature, need_if_possible, need_program, needs_a_free_core
from harness.paths import BINDIR, GPUTOP
from harness.run import background, gputop, record, report, run, wait_for
from harness.terminal import KEYS, Terminal

FOREVER = [CLIENT, "--frames", 0, "--sleep-ms", 10]


@pytest.fixture(autouse=True)
def viewer_is_built():
    need_feature("HAVE_TUI")


def test_glxgears_in_tmux(x11, tmp_path_factory):
    need_program("tmux")
    need_program("glxgears")
    tmux = ["tmux", "-u", "-f", os.devnull, "-S", tmp_path_factory.mktemp("tmux") / "socket"]

    def expect(pattern):
        wait_for(lambda: re.search(pattern, run(*tmux, "capture-pane", "-p").stdout), pattern)

    run(*tmux, "new-session", "-d", "-x", 80, "-y", 24,
        f"LC_ALL=C.UTF-8 {shlex.quote(str(GPUTOP))} glxgears; echo status $?; exec sleep 600")
    try:
        expect(r"gputop  glxgears \(pid \d+\) on llvmpipe[\s\S]*[\dk] fps[\s\S]*█[\s\S]*GPU\* ")
        run(*tmux, "send-keys", "Left")
        expect(r"PAUSED[\s\S]*Frame \d+, at")
        run(*tmux, "resize-window", "-x", 140, "-y", 45)
        expect("╭ Verdict")
        run(*tmux, "send-keys", "q")
        expect("status 0")
    finally:
        run(*tmux, "kill-server")


def test_a_recorded_hitch_is_found_and_explained():
    capture = record(CLIENT, "--frames", 60, "--sleep-ms", 5, "--hitch-frame", 30,
                     "--hitch-ms", 900)
    with Terminal(GPUTOP, "view", capture) as terminal:
        terminal.expect("Frame time, whole run")
        terminal.press("left")
        terminal.expect("Hitch at frame 30: ")
        terminal.press(",v..v")
        terminal.expect("ZOOMED")
        terminal.open("Hitches")
        terminal.expect(r"hitch(es)?, [\d.]+ s to [\d.]+ s")
        terminal.press("u")
        terminal.expect(r"hitch(es)?, whole run")
        terminal.press("q")
        assert terminal.wait() == 0
        assert terminal.is_restored()


@needs_a_free_core
def test_a_hitch_shows_its_passes_and_its_stack():
    need_feature("HAVE_CPU")
    capture = record(BINDIR / "gputop-demo", "--offscreen", "--size", 32, "--frames", 40,
                     "--hitch", "cpu@20", "--hitch-ms", 500, flags=["--cpu"])
    hitches = report(capture)["contexts"][0]["hitches"]
    need_if_possible(any(hitch["frame"] == 20 and hitch["stack"] for hitch in hitches),
                     "a machine idle enough that the planted work explains its frame")
    with Terminal(GPUTOP, "view", capture, columns=160, rows=50) as terminal:
        terminal.expect("Slowest in view: frame 20,")
        terminal.expect(r"Stack, innermost first[\s\S]*simulate_physics")
        terminal.expect(r"scene +\d[\s\S]*  terrain +\d")


def test_the_counters_tab_turns_a_set_on():
    with Terminal(GPUTOP, *FOREVER, "--draws", 4, "--vertices", 30) as terminal:
        terminal.expect("Calls")
        terminal.open("Counters")
        terminal.expect(r"^vertices_submitted +120 ")


def test_counter_sets_switch_on_simulated_iris():
    with sim.intel_gpu() as gpu, Terminal(GPUTOP, *FOREVER, columns=120, rows=100) as terminal:
        terminal.expect(re.escape(gpu.chip.renderer) + r"[\s\S]*Counters")
        terminal.open("Counters")
        terminal.expect(r"Render Metrics Basic[\s\S]*GPU Busy +75\.0%")
        terminal.press(">")
        terminal.expect_gone("Render Metrics Basic")
        terminal.press("<")
        terminal.expect(r"Render Metrics Basic[\s\S]*GPU Busy +75\.0%")


def test_an_experiment_is_applied_and_measured():
    with Terminal(GPUTOP, *FOREVER) as terminal:
        terminal.expect("Tune")
        terminal.open("Tune")
        terminal.expect(r"^unchanged +\d\d")
        terminal.press("s")
        terminal.expect(r"EXPERIMENT[\s\S]*^With 1x1 scissor, .*\d%[\s\S]*"
                        r"^1x1 scissor +\d+ +[\d.]+ ms")
        terminal.press("s")
        terminal.expect_gone("EXPERIMENT")


def test_a_program_that_connects_later_runs_on_unaltered_after_q():
    script = f"{gputop('env').stdout}exec {shlex.join(map(str, FOREVER))}"
    with Terminal(GPUTOP) as terminal:
        terminal.until(lambda: terminal.open_tab == "Devices", "the devices")
        with background("sh", "-ac", script) as program:
            terminal.expect(r"client \(pid[\s\S]*[\dk] fps")
            terminal.open("Tune")
            terminal.press("s")
            terminal.expect("EXPERIMENT")
            terminal.press("q")
            assert terminal.wait() == 0
            with Terminal(GPUTOP, "attach", program.pid) as again:
                again.expect(r"[\dk] fps")
                again.expect_gone("EXPERIMENT")
            assert program.poll() is None
            program.send_signal(signal.SIGTERM)


def test_any_keys_on_every_tab():
    """With devices and CPU samples, which the unit test of the same kind lacks."""
    keys = [*KEYS.keys() - {"ctrl-c", "ctrl-z"}, *"\t\t\tcp++-[]u0v,.nNwsrmtgfdi<>y?"]
    need_feature("HAVE_CPU")
    choose = random.Random(1)
    with sim.intel_gpu(), Terminal(GPUTOP, "--cpu", *FOREVER, "--groups") as terminal:
        terminal.expect("Passes")
        for _ in range(150):
            terminal.resize(choose.randint(1, 140), choose.randint(1, 45))
            terminal.press(*choose.choices(sorted(keys), k=5))
            terminal.read(0.01)
        terminal.read(0.2)
        terminal.press("q")
        assert terminal.wait() == 0, terminal.text


def test_a_hostile_name_stays_text():
    program = shutil.copy(CLIENT, "./\033]0;x\a%n本\n")
    with Terminal(GPUTOP, program, *FOREVER[1:]) as terminal:
        terminal.expect(r"^gputop  \?\]0;x\?%n本\? \(pid[\s\S]*[\dk] fps")
        terminal.press("q")
        assert terminal.wait() == 0
        assert b"\033]" not in terminal.received and b"\a" not in terminal.received


def test_a_click_opens_a_tab_and_the_mouse_is_given_back():
    with Terminal(GPUTOP, *FOREVER) as terminal:
        terminal.expect("Hitches")
        column = chr(33 + terminal.lines[1].index("Hitches"))
        terminal.press(f'\033[M {column}"\033[M#{column}"')
        terminal.until(lambda: terminal.open_tab == "Hitches", "the tab")
        terminal.press("q")
        assert terminal.wait() == 0
        assert terminal.received.rfind(b"1000l") > terminal.received.rfind(b"1000h") > 0
