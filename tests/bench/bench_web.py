"""The web UI's speed on a long capture, and what many live clients cost the recording."""

import http.client
import os
import socket
import statistics
import subprocess
import tempfile
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from harness import browser, web
from harness.client import CLIENT
from harness.run import gputop, report, wait_for
from harness.targets import Targets

FRAMES = 1_000_000
LIVE_FRAMES = 100_000
CLIENTS = 20
TIMELINE = "/api/timeline?last=30&width=1200&stream=1"

# Notes when the frame graph was last drawn and shown, when the tables were, and the last click.
WATCH = """
const afterPaint = (name) => requestAnimationFrame(() => setTimeout(() => {
  window[name] = performance.now();
}));
const parse = Response.prototype.json;
Response.prototype.json = async function () {
  const data = await parse.call(this);
  if (/tracks=frames%2C/.test(this.url)) afterPaint("graphsAt");
  if (/summary/.test(this.url)) afterPaint("tablesAt");
  return data;
};
addEventListener("pointerup", () => {
  window.releasedAt = performance.now();
  window.graphsAt = window.tablesAt = 0;
}, true);
"""


def since(page: browser.Page, start: str) -> tuple[float, float]:
    """The milliseconds until the graphs, and the tables, showed the server's answer."""
    time.sleep(0.3)
    graphs, tables = wait_for(lambda: page.script(
        f"return window.graphsAt && window.tablesAt && [graphsAt - {start}, tablesAt - {start}]"),
        "a paint")
    return graphs, tables


def long_capture(targets: Targets) -> None:
    capture = web.write_scene(Path("long.gputop"), FRAMES, timing_only=True)
    paints, zooms = [], []
    with browser.chromium() as page:
        page.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH})
        time.sleep(3)  # The browser's own start is not the page's.
        for _ in range(3):
            began = time.monotonic()
            with web.serve(capture, view=True) as server:
                loaded_s = time.monotonic() - began
                page.driver.get("about:blank")
                page.driver.get(server.url + "#timeline")
                paints.append(since(page, "0"))
                for start, end in ((0.02, 0.98), (0.2, 0.7), (0.4, 0.5), (0.4, 0.5), (0.4, 0.5)):
                    for kind, share in (("mousePressed", start), ("mouseReleased", end)):
                        page.mouse(kind, "#tracks", share, button="left", clickCount=1)
                    zooms.append(since(page, "releasedAt"))
                size = len(server.request("/api/timeline?width=1200").body)
    targets.show("1M frames: reading the file, before the server starts", loaded_s, "s")
    targets.at_most("1M frames: page opened to graphs and tables painted",
                    statistics.median(max(each) for each in paints), 1000, "ms")
    targets.at_most("1M frames: zoom to graphs painted, median",
                    statistics.median(graphs for graphs, _ in zooms), 100, "ms")
    targets.at_most("1M frames: zoom to graphs painted, 96% of the run",
                    statistics.median(graphs for graphs, _ in zooms[::5]), 100, "ms")
    targets.show("1M frames: zoom to tables painted, median",
                 statistics.median(tables for _, tables in zooms), "ms")
    targets.show("1M frames: zoom to tables painted, 96% of the run",
                 statistics.median(tables for _, tables in zooms[::5]), "ms")
    targets.show("1M frames: the whole timeline's size", size / 1000, "kB")
    began = time.monotonic()
    gputop("report", "--html", "-o", "long.html", capture)
    targets.show("1M frames: report --html", time.monotonic() - began, "s")
    targets.at_most("1M frames: its size", Path("long.html").stat().st_size / 1e6, 5, "MB")


def follow(server: web.Server, answers: list[int]) -> None:
    """Asks for what an open timeline does, until the server ends."""
    with suppress(OSError, http.client.HTTPException), closing(server.connect()) as events, \
            closing(server.connect()) as requests:
        events.request("GET", "/api/events")
        ticks = (line for line in events.getresponse() if line.startswith(b"event: tick"))
        for count, _ in enumerate(ticks):
            tables = ["/api/session", "/api/summary?last=30"] if count % 5 == 0 else []
            for path in [TIMELINE, *tables]:
                requests.request("GET", path)
                reply = requests.getresponse()
                reply.read()
                answers.append(reply.status)


def live_clients(targets: Targets) -> None:
    answers: list[int] = []
    with web.serve("-o", "live.gputop", "sh", "-c", 'read go; "$@"; read done', "sh", CLIENT,
                   "--frames", LIVE_FRAMES, "--size", 16, stdin=subprocess.PIPE) as server, \
            socket.socket() as stalled:
        # It asks for more than the sockets can hold, and reads nothing.
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", server.port))
        stalled.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n" * 100)
        threads = [threading.Thread(target=follow, args=(server, answers))
                   for _ in range(CLIENTS - 1)]
        for thread in threads:
            thread.start()
        assert server.process.stdin
        print(file=server.process.stdin, flush=True)
        server.stream(LIVE_FRAMES * 2 // 3)
        assert server.request("/api/capture").status == 200
        server.process.communicate("\n")
        for thread in threads:
            thread.join()
    context, = report("live.gputop")["contexts"]
    targets.show(f"{CLIENTS} live clients, one stalled: the program's rate", context["fps"], "fps")
    targets.show("answers served meanwhile", answers.count(200))
    targets.at_most(f"frames lost, of {LIVE_FRAMES:,}, with one download too",
                    LIVE_FRAMES - context["frames"] + context["lost"], 0)


def timed_download(server: web.Server) -> tuple[float, int]:
    """The seconds until the last byte, and the size."""
    began = time.monotonic()
    reply = server.request("/api/capture")
    assert reply.status == 200, reply.text
    return time.monotonic() - began, len(reply.body)


def downloads(targets: Targets) -> None:
    """Passes make a capture large: of a live run, as much as stays in memory."""
    with web.serve("-o", "passes.gputop", "sh", "-c", 'read go; exec "$@"', "sh", CLIENT,
                   "--frames", 0, "--size", 16, "--groups", stdin=subprocess.PIPE) as server:
        print(file=server.process.stdin, flush=True)
        server.stream(LIVE_FRAMES // 2)
        seconds, size = timed_download(server)
        server.stream(server.stream()["frames"] + 1000)
        lost = server.api("report")["contexts"][0]["lost"]
    targets.show(f"a live capture of {size / 1e6:.0f} MB: written and sent", seconds, "s")
    targets.at_most("frames lost meanwhile", lost, 0)
    with web.serve(web.write_scene(Path("large.gputop"), 100_000), view=True) as server:
        rates = [size / seconds / 1e6 for seconds, size in map(timed_download, [server] * 3)]
    targets.show("a capture's download on loopback", statistics.median(rates), "MB/s")
    targets.at_most("  so 200 MB take", 200 / statistics.median(rates), 1, "s")


def main() -> None:
    targets = Targets("Web UI")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        long_capture(targets)
        live_clients(targets)
        downloads(targets)
    targets.finish()


if __name__ == "__main__":
    main()
