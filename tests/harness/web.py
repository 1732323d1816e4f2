"""Starts gputop's web server on a free port, and talks to it."""

import http.client
import json
import re
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from harness.paths import BUILD, GPUTOP
from harness.run import TIMEOUT_S, background, run, wait_for


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()


@dataclass
class Server:
    process: "subprocess.Popen[str]"
    port: int
    token: str = ""
    printed: str = ""

    @property
    def url(self) -> str:
        return f"http://localhost:{self.port}/"

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)

    def request(self, path: str, method: str = "GET", body: bytes | None = None,
                **headers: str) -> Reply:
        """An underscore in a header's name stands for a dash."""
        with closing(self.connect()) as connection:
            connection.request(method, path, body,
                               {name.replace("_", "-"): text for name, text in headers.items()})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def api(self, route: str, method: str = "GET", **parameters: object) -> Any:
        """`from_` stands for `from`."""
        query = urlencode({name.rstrip("_"): value for name, value in parameters.items()})
        reply = self.request(f"/api/{route}?{query}", method)
        assert reply.status == 200, reply.text
        return json.loads(reply.body)

    def stream(self, frames: int = 1) -> Any:
        """Waits for a stream to have so many frames, and returns its entry in the session."""
        def find() -> Any:
            streams = self.api("session")["runs"][0]["streams"]
            return next((stream for stream in streams if stream["frames"] >= frames), None)
        return wait_for(find, f"{frames} frames", TIMEOUT_S)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def serve(*arguments: object, view: bool = False, port: int = 0,
          launch: tuple[object, ...] = (GPUTOP,), **options: Any) -> Iterator[Server]:
    """Runs `gputop [view] --remote ARGUMENTS...` while the block does."""
    command = [*launch, *(["view"] if view else []), "--remote", "--port", port, *arguments]
    options.setdefault("stdout", subprocess.DEVNULL)
    with tempfile.NamedTemporaryFile() as log, \
            background(*command, stderr=log, **options) as process:
        def printed() -> str:
            return Path(log.name).read_text(errors="replace")

        def address() -> re.Match[str] | None:
            assert process.poll() is None, printed()
            return re.search(r":(\d+)/\?token=([\w.~-]+)", printed())

        match = wait_for(address, "the server's address")
        yield Server(process, int(match[1]), match[2], printed())
        assert not re.search("Sanitizer|runtime error", printed()), printed()


def write_scene(path: Path, frames: int = 1000, extra_us: int = 0, suffix: str = "",
                timing_only: bool = False) -> Path:
    """A capture of the run that tests/web/scene.h describes."""
    run(BUILD / "tests/web/write_scene", path, frames, extra_us, suffix,
        *(["timing-only"] if timing_only else []))
    return path
