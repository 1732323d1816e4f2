"""Threads, contexts, processes and viewers come and go."""

import os
import signal
import socket
import subprocess
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from harness.client import CLIENT
from harness.needs import need_feature
from harness.paths import BUILD, GPUTOP
from harness.run import TIMEOUT_S, background, gputop, wait_for
from harness.run import run as run_command

from probe.support import SCENARIOS, assert_arrived, load, probe_environment, profile, runs_of
from probe.viewer import FRAMES_CHANNEL, NOTICE, accept

PIPELINE = ("--counters", "pipeline")
BOTH = pytest.mark.parametrize("api", ["glx", "egl"])


def play(scenario, api="egl"):
    bare = run_command(SCENARIOS, "--api", api, scenario).stdout
    run = profile(SCENARIOS, "--api", api, scenario, flags=PIPELINE)
    assert run.output == bare
    assert all(context["lost"] == 0 for context in run.contexts)
    return run


def vertices(run, context=None):
    return run.column("vertices_submitted", context)


@BOTH
def test_four_rendering_threads(api, x11):
    run = profile(CLIENT, "--api", api, "--threads", 4, "--frames", 200, "--grow", flags=PIPELINE)
    assert [context["context"] for context in run.contexts] == [1, 2, 3, 4]
    assert len({row["tid"] for row in run.rows}) == 4
    for context in run.contexts:
        assert_arrived(vertices(run, context), [3 * frame for frame in range(1, 201)])


@BOTH
def test_a_context_that_moves_between_threads(api, x11):
    run = play("move", api)
    assert_arrived(vertices(run), [3] * 20 + [6] * 20 + [9] * 20)
    (first, _), (other, count), (last, _) = runs_of(run.column("tid"))
    assert first == last != other and count == 20


@BOTH
def test_a_context_destroyed_while_current(api, x11):
    # Mesa's EGL refuses to swap from then on.
    expected = [3] * 20 + ([6] * 20 if api == "glx" else [])
    assert_arrived(vertices(play("destroy-while-current", api)), expected)


@BOTH
def test_two_contexts_on_one_thread(api, x11):
    run = play("two-contexts", api)
    for context, count in zip(run.contexts, (6, 30), strict=True):
        assert_arrived(vertices(run, context), [count] * 20)


@BOTH
def test_two_drawables(api, x11):
    run = play("two-drawables", api)
    for context, count, size in zip(run.contexts, (3, 6), (64, 48), strict=True):
        assert_arrived(vertices(run, context), [count] * 20)
        assert run.column("width", context) == [size] * 20


def test_a_swap_with_no_context_current(x11):
    assert play("swap-without-context", "glx").column("draws") == [1] * 20


def test_a_resized_window(x11):
    assert runs_of(play("resize", "glx").column("width")) == [(64, 20), (100, 20)]


@BOTH
def test_contexts_abandoned_in_mid_frame(api, x11, shader_cache, rasteriser_threads):
    assert {context["frames"] for context in play("abandon", api).contexts} == {3}


def test_egl_terminated_and_started_again():
    run = play("terminate")
    for context, count in zip(run.contexts, (3, 6), strict=True):
        assert_arrived(vertices(run, context), [count] * 20)


def test_a_forked_child_has_frames_of_its_own():
    run = play("fork")
    parent, child = run.contexts
    assert parent["pid"] != child["pid"] and child["renderer"] == parent["renderer"]
    assert_arrived(vertices(run, parent), [3] * 41)
    assert_arrived(vertices(run, child), [6] * 10)


def test_exec():
    run = play("exec")
    assert [context["frames"] for context in run.contexts] == [20, 20, 20]


def test_no_room_for_shared_memory():
    result = run_command("prlimit", "--fsize=1000000", CLIENT, env=probe_environment())
    assert "is not profiled" in result.stderr


def record_whatever_connects():
    """A new viewer, on the default socket, gets 30 frames."""
    gputop("record", "-o", "late.gputop", "--frames", 30)
    return load("late.gputop").context


def test_a_program_that_closes_every_descriptor():
    with background(SCENARIOS, "close-descriptors", env=probe_environment(),
                    stdout=subprocess.PIPE) as program:
        assert "closed\n" in iter(program.stdout.readline, "")
        context = record_whatever_connects()
        Path("stop").touch()
        assert program.wait(TIMEOUT_S) == 0
    assert context["frames"] > 0 and "llvmpipe" in context["renderer"]


def has_channel(viewer):
    return "gputop-channel" in Path(f"/proc/{viewer.pid}/maps").read_text()


def test_a_new_viewer_takes_over_from_a_killed_one():
    with background(CLIENT, "--frames", 0, "--sleep-ms", 2, env=probe_environment()) as program:
        with background(GPUTOP, "record", "-o", "first.gputop") as viewer:
            wait_for(lambda: has_channel(viewer), "the first viewer to connect")
            viewer.kill()
        assert record_whatever_connects()["pid"] == program.pid
        assert program.poll() is None


def test_a_stopped_viewer_loses_frames_and_stalls_nothing():
    with background(GPUTOP, "record", "-o", "run.gputop") as viewer:
        # A program that finds no viewer at first would try again only after its hitch.
        wait_for(Path(os.environ["XDG_RUNTIME_DIR"], "gputop/socket").exists, "the viewer")
        with background(CLIENT, "--frames", 60000, "--size", 1, "--draws", 0, "--hitch-frame", 2,
                        "--hitch-ms", 3000, env=probe_environment()) as program:
            wait_for(lambda: has_channel(viewer), "the viewer to connect")
            viewer.send_signal(signal.SIGSTOP)
            try:
                assert program.wait(TIMEOUT_S) == 0
            finally:
                viewer.send_signal(signal.SIGCONT)
    context = load("run.gputop").context
    assert context["frames"] == 60000 and context["lost"] > 0


@contextmanager
def detached_server(pid):
    """Yields the process that was started for `pid`, and makes sure that it ends."""
    def find():
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (folder / "cmdline").read_bytes().endswith(b"\0--for-pid\0%d\0" % pid):
                    return folder
        return None

    folder = wait_for(find, "the server")
    try:
        yield folder
    finally:
        with suppress(ProcessLookupError):
            os.kill(int(folder.name), signal.SIGTERM)


def fetch(url):
    with suppress(OSError), urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            url, timeout=10) as response:
        return response.read().decode()
    return ""


def test_remote_mode_starts_a_server_that_the_program_cannot_see():
    need_feature("HAVE_WEB")
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    environment = probe_environment(GPUTOP_MODE="remote", GPUTOP_PORT=str(port), SECRET="x")

    with background(SCENARIOS, "no-children", env=environment, stdout=subprocess.PIPE) as program, \
            detached_server(program.pid) as server:
        wait_for(lambda: 'command="scenarios"' in fetch(f"http://127.0.0.1:{port}/metrics"),
                 "the program's frames")
        assert b"SECRET" not in (server / "environ").read_bytes()
        assert os.readlink(server / "fd/1") == "/dev/null"
        assert os.getsid(int(server.name)) != os.getsid(program.pid)
        Path("stop").touch()
        assert program.wait(TIMEOUT_S) == 0


def test_contexts_that_a_busy_viewer_has_no_room_for_are_counted():
    path = Path(os.environ["XDG_RUNTIME_DIR"]) / "viewer"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen(3)
        result = run_command(BUILD / "tests/core/churn", 1, 2, 20,
                             env=probe_environment(GPUTOP_SOCKET=str(path)))
        listener.setblocking(False)
        channels = []
        with suppress(BlockingIOError):
            while True:
                channels.append(accept(listener))
    taken = [channel for channel in channels if channel.kind == FRAMES_CHANNEL]
    assert result.stderr.count("too far behind") == 1
    assert f"{21 - len(taken)} of the program's GL contexts are missing" in str(
        [channel.texts(NOTICE) for channel in taken])
