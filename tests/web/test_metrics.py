"""/metrics, as Prometheus's own tools read it."""

import json
import subprocess
import urllib.request
from pathlib import Path

from harness import web
from harness.client import CLIENT
from harness.needs import need_program
from harness.run import background, run, wait_for
from pytest import approx

DEVICE = 'device="0000:03:00.0"'
STREAM = 'command="game",pid="4242",stream="1"'


def checked_metrics(server):
    need_program("promtool")
    text = server.request("/metrics").text
    run("promtool", "check", "metrics", input=text)
    samples = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    assert len(dict(samples)) == len(samples)
    return {name.removeprefix("gputop_"): float(value) for name, value in samples}


def test_known_values_in_base_units(viewer):
    metrics = checked_metrics(viewer)
    expected = {
        f"device_busy_ratio{{{DEVICE}}}": 0.8,
        f"device_frequency_hertz{{{DEVICE}}}": 1.5e9,
        f"device_temperature_celsius{{{DEVICE}}}": 55,
        f"device_memory_used_bytes{{{DEVICE}}}": 2**30,
        f'device_state{{{DEVICE},state="active"}}': 1,
        f'device_state{{{DEVICE},state="lost"}}': 0,
        f'device_engine_busy_ratio{{{DEVICE},engine="render"}}': 0.8,
        f'device_reading{{{DEVICE},reading="EuActive",unit=""}}': 25,
        f'process_busy_ratio{{{DEVICE},pid="4242",command="game"}}': 0.8,
        f'process_memory_bytes{{{DEVICE},pid="4242",command="game"}}': 2**28,
        f"frames_total{{{STREAM}}}": 1000,
        f"frames_lost_total{{{STREAM}}}": 0,
        f'hitches_total{{{STREAM},cause="shader"}}': 1,
        f'frame_time_seconds_bucket{{{STREAM},le="0.008"}}': 0,
        f'frame_time_seconds_bucket{{{STREAM},le="0.012"}}': 998,
        f'frame_time_seconds_bucket{{{STREAM},le="0.032"}}': 999,
        f'frame_time_seconds_bucket{{{STREAM},le="+Inf"}}': 1000,
        f"frame_time_seconds_sum{{{STREAM}}}": 10.053,
        f"frame_time_seconds_count{{{STREAM}}}": 1000,
        f"frame_rate_hertz{{{STREAM}}}": 995 / 10.003,
        f'recent_frame_time_seconds{{{STREAM},part="frame",statistic="max"}}': 0.043,
        f'recent_per_frame{{{STREAM},part="draws",statistic="mean"}}': 12,
        f'recent_frame_time_seconds{{{STREAM},part="gpu",statistic="p50"}}': 0.0095,
    }
    assert {name: metrics.get(name) for name in expected} == approx(expected)
    assert not any(name.startswith("device_power") for name in metrics)


def test_an_imported_log_has_no_pid():
    Path("log.csv").write_text("frame,frame_ms\n1,10\n2,10\n")
    with web.serve("log.csv", view=True) as server:
        frames, = (name for name in checked_metrics(server) if name.startswith("frames_total"))
    assert 'pid=""' in frames


def test_a_live_run_passes_promtool():
    with web.serve(CLIENT, "--frames", 0, "--sleep-ms", 5) as server:
        stream = server.stream(frames=30)
        labels = f'command="client",pid="{stream["pid"]}",stream="{stream["id"]}"'
        assert checked_metrics(server)[f"frames_total{{{labels}}}"] >= 10


def test_prometheus_scrapes_it_with_the_token_and_names_survive(hostile_scene, hostile):
    need_program("prometheus")
    port = web.free_port()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def query():
        url = f"http://127.0.0.1:{port}/api/v1/query?query=gputop_frames_total"
        try:
            with direct.open(url, timeout=60) as reply:
                return json.load(reply)["data"]["result"]
        except OSError:
            return None

    Path("token").write_text("a-token-that-never-changes\n")
    with web.serve("--listen", "0.0.0.0", "--token-file", "token", hostile_scene,
                   view=True) as server:
        Path("prometheus.yml").write_text(json.dumps({"scrape_configs": [{
            "job_name": "gputop", "scrape_interval": "1s",
            "authorization": {"credentials_file": "token"},
            "static_configs": [{"targets": [f"127.0.0.1:{server.port}"]}]}]}))
        with background("prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data",
                        f"--web.listen-address=127.0.0.1:{port}", stderr=subprocess.DEVNULL):
            series, = wait_for(query, "a scrape", timeout_s=180)
    assert (series["metric"]["command"], series["value"][1]) == (
        "game" + hostile.replace("\n", "?"), "1000")
