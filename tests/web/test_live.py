"""The server beside a running program."""

import json
import os
import socket
import statistics
import subprocess
from contextlib import ExitStack, closing
from itertools import groupby
from pathlib import Path

import pytest
from harness import sim, web
from harness.client import CLIENT
from harness.needs import need_feature, needs_a_free_core, retried
from harness.paths import BINDIR, GPUTOP, WRAPPERS
from harness.run import background, frames, gputop, report, wait_for

ENDLESS = (CLIENT, "--frames", 0, "--sleep-ms", 5)


def test_a_port_in_use_is_an_error_before_the_program_starts():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = gputop("--remote", "--port", port, "touch", "started", status=2)
    assert f"port {port} is already in use" in result.stderr
    assert not Path("started").exists()


@pytest.mark.parametrize("flags, words", [
    (["--remote", "--port", "65536"], "0 to 65535"),
    (["--remote", "--port", "0", "--token-file", "absent"], "cannot read the token in absent"),
    (["--remote", "--port", "0", "--token-file", "/dev/null"], "16 to 128"),
    (["--port", "1234"], "need --remote"),
])
def test_wrong_options_are_named(flags, words):
    assert words in gputop(*flags, "true", status=2).stderr


def test_the_program_keeps_its_status_and_gets_no_socket():
    result = gputop("--remote", "--port", 0, "sh", "-c", "ls -l /proc/$$/fd; exit 7", status=7)
    assert "socket:" not in result.stdout and "eventpoll" not in result.stdout


def test_events_tick_and_end_with_a_snapshot():
    with web.serve(*ENDLESS) as server, closing(server.connect()) as connection:
        connection.request("GET", "/api/events")
        response = connection.getresponse()
        assert response.headers["Content-Type"] == "text/event-stream"
        lines = (line.decode().strip() for line in response)
        ticks = (json.loads(line[6:]) for line in lines if line.startswith("data: "))
        first = next(ticks)
        assert next(tick for tick in ticks if tick["end_s"] > first["end_s"])
        server.process.terminate()
        next(line for line in lines if line == "event: end")
        assert {"session", "summary", "timeline"} <= {entry["route"] for entry in next(ticks)}


def test_controls_reach_the_program():
    with web.serve(*ENDLESS, "--draws", 2, "--vertices", 6) as server:
        stream = server.stream()

        def context():
            return server.api("summary")["contexts"][0]

        name = next(each["name"] for each in stream["sets"] if "pipeline" in each["name"].lower())
        server.api("counter-set", "POST", stream=stream["id"], set=name)
        counters = wait_for(lambda: context()["counters"], "counters")
        assert counters["vertices_submitted"]["max"] == 12
        server.api("experiments", "POST", stream=stream["id"], scissor=1)
        wait_for(lambda: any(each["scissor"] for each in context()["experiments"]), "the scissor")
        server.api("counter-set", "POST", stream=stream["id"], set="")
        now = server.stream()
        assert (now["set"], now["experiments"]) == (None, {"scissor": True, "no_vsync": False})
        assert server.request(f"/api/counter-set?stream={now['id']}&set=x", "POST").status == 404


@needs_a_free_core
def test_the_scissor_takes_turns_and_shows_no_gain_under_a_cap():
    need_feature("HAVE_DEMO")
    capped = (BINDIR / "gputop-demo", "--offscreen", "--cap", 30)
    with web.serve("-o", "run.gputop", *capped) as server:
        def switches():
            effects = server.api("summary")["contexts"][0]["experiment_effects"]
            return effects.get("scissor", {}).get("switches", 0)

        server.api("experiments", "POST", stream=server.stream(frames=20)["id"], scissor=1)
        wait_for(lambda: switches() >= 8, "eight switches")
    turns = [len(list(rows)) for _, rows in groupby(row["experiments"]
                                                    for row in frames("run.gputop"))]
    effect = report("run.gputop")["contexts"][0]["experiment_effects"]["scissor"]
    assert len(turns) > 8
    with retried():
        assert statistics.median(turns) == pytest.approx(15, abs=2)
        assert effect["low_pct"] <= 0 <= effect["high_pct"]
        assert effect["description"].startswith("no clear change")


def test_the_machine_alone_has_devices_and_their_counter_sets():
    with sim.intel_gpu(), web.serve("--interval", 100) as server:
        def device():
            return next(iter(server.api("report", last=1)["devices"]), {})

        wait_for(lambda: device().get("frequency_mhz") == pytest.approx(sim.FREQUENCY_MHZ), "a GPU")
        wait_for(lambda: server.api("session")["runs"][0]["devices"][0]["sets"], "counter sets")
        server.api("counter-set", "POST", device=1, set="renderbasic")
        wait_for(lambda: device()["counters"].get("GpuBusy"), "system-wide counters")
        assert server.api("session")["runs"][0]["devices"][0]["set"] == "RenderBasic"
        sim.need_level_zero()
        wait_for(lambda: device().get("temperature_c") == pytest.approx(sim.TEMPERATURE_C), "heat")


def test_a_live_run_downloads_as_a_capture(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    with web.serve(*ENDLESS, "--draws", 3) as server:
        server.stream(frames=30)
        Path("saved.gputop").write_bytes(server.request("/api/capture").body)
    context, = report("saved.gputop")["contexts"]
    assert context["frames"] >= 20 and context["draws"]["p50"] == 3
    assert not list((tmp_path / "tmp").iterdir())


def test_clients_that_never_read_cost_no_frame():
    gate = 'read go; exec "$@"'
    with web.serve("-o", "run.gputop", "sh", "-c", gate, "sh", CLIENT, "--frames", 300,
                   "--sleep-ms", 1, stdin=subprocess.PIPE) as server, ExitStack() as clients:
        for path in ["/api/events", "/"] * 10:
            clients.enter_context(closing(server.connect())).request("GET", path)
        server.process.communicate("\n", timeout=180)
        assert server.process.returncode == 0
    context, = report("run.gputop")["contexts"]
    assert (context["frames"], context["lost"]) == (300, 0)


def listeners():
    """The servers that probes have started from this install."""
    for entry in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            words = entry.read_bytes().decode(errors="replace").split("\0")
        except OSError:
            continue
        if "--for-pid" in words and Path(words[0]).name == GPUTOP.name:
            yield int(words[words.index("--for-pid") + 1])


def test_the_server_starts_by_itself_and_ends_with_the_program():
    port = web.free_port()
    environment = {**os.environ, "GPUTOP_MODE": "remote", "GPUTOP_PORT": str(port),
                   "LD_LIBRARY_PATH": str(WRAPPERS)}

    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with background(*ENDLESS, env=environment, stdout=subprocess.DEVNULL) as program:
        wait_for(lambda: program.pid in listeners() and answers(), "the server")
        assert web.Server(program, port).stream(frames=10)["pid"] == program.pid
    wait_for(lambda: program.pid not in listeners(), "the server to end")


def test_marks_timed_draws_and_shader_source_are_served():
    with web.serve("--shader-source", *ENDLESS, "--draws", 2, "--vertices", 6) as server:
        stream = server.stream(frames=5)
        server.api("mark", "POST", name="boss")
        server.api("time-draws", "POST", stream=stream["id"])
        number = wait_for(lambda: server.stream()["timed_frame"], "a frame with timed draws")
        draws = server.api("frame", stream=stream["id"], frame=number)["timed_draws"]
        assert [draw["vertices"] for draw in draws] == [6, 6]
        wait_for(lambda: [each["name"] for each in server.api("timeline")["marks"]] == ["boss"],
                 "the mark")
        shader, = wait_for(lambda: server.api("summary")["contexts"][0]["shaders"], "the shader")
        stages = wait_for(lambda: server.api("shader", name=shader["hash"])["stages"], "its source")
        assert any("gl_Position" in stage["text"] for stage in stages)
