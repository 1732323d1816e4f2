"""The two cases in which gputop alters rendering, when asked to."""

import subprocess

import pytest
from harness import sim
from harness.client import CLIENT
from harness.run import run as run_command
from harness.run import wait_for

from probe.support import SCENARIOS, profile
from probe.viewer import NO_VSYNC, NOTICE, SCISSOR, watched


@pytest.mark.parametrize("api", ["glx", "egl", "gles"])
def test_the_scissor_from_the_start(api, x11):
    command = (SCENARIOS, "--api", api, "scissored")
    assert run_command(*command, input="...").stdout.splitlines()[1:] == [
        "1 8,8,10,10 100", "1 8,8,10,11 110", "1 8,8,10,12 120"]
    run = profile(*command, flags=("--enable-gl-scissor-test",), input="...")
    assert run.output.splitlines()[1:] == ["1 8,8,10,10 1", "1 8,8,10,11 1", "1 8,8,10,12 1"]
    assert run.column("experiments") == [SCISSOR] * 3


@pytest.mark.parametrize("api", ["egl", "gles"])
def test_the_scissor_while_running(api):
    with watched(SCENARIOS, "--api", api, "scissored", stdin=subprocess.PIPE,
                 stdout=subprocess.PIPE, bufsize=0) as (program, channel):
        program.stdout.readline()
        lines = []
        for bits in (0, SCISSOR, SCISSOR, 0, 0):
            channel.experiment(bits)
            program.stdin.write(".")
            lines.append(program.stdout.readline().strip())
        assert lines == ["1 8,8,10,10 100", "1 8,8,10,11 1", "1 8,8,10,12 1", "1 8,8,10,13 130",
                         "1 8,8,10,14 140"]
        assert [frame.experiments for frame in channel.frames()] == [0, 0, SCISSOR, SCISSOR, 0]


def test_vsync_off_and_on_again():
    with sim.intel_gpu(x11=True), watched(CLIENT, "--api", "glx", "--frames", 0,
                                          "--sleep-ms", 1) as (_, channel):
        def shortest_run_ms(bits):
            """Ten frames in a row, so that a queue of buffers cannot hide the refresh."""
            channel.experiment(bits)
            channel.await_frames(50)
            frames = channel.frames()[-40:]
            assert {(frame.experiments, frame.interval) for frame in frames} == {
                (bits, 0 if bits else 1)}
            return min(last.end_ns - first.end_ns for first, last in zip(frames, frames[10:])) / 1e6

        assert shortest_run_ms(0) > 100
        wait_for(lambda: shortest_run_ms(NO_VSYNC) < 100, "frames faster than the refresh")
        assert shortest_run_ms(0) > 100


def test_no_vsync_to_turn_off():
    with watched(CLIENT, "--frames", 0, "--sleep-ms", 2) as (_, channel):
        channel.experiment(NO_VSYNC)
        channel.await_frames(4)
        assert "already runs without vsync" in channel.texts(NOTICE)[0][1]
