"""A private X server or Wayland compositor."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.needs import need_program
from harness.run import background, wait_for


@contextmanager
def xvfb() -> Iterator[str]:
    """Runs Xvfb on a free display, and yields its name."""
    read_end, write_end = os.pipe()
    command = ["Xvfb", "-displayfd", str(write_end), "-screen", "0", "1280x720x24"]
    with subprocess.Popen([*command, "-nolisten", "tcp", "-noreset"], pass_fds=[write_end],
                          stderr=subprocess.DEVNULL) as server:
        try:
            os.close(write_end)
            with os.fdopen(read_end) as pipe:
                number = pipe.readline().strip()
            if not number:
                raise RuntimeError("Xvfb did not start")
            yield f":{number}"
        finally:
            server.terminate()


@contextmanager
def weston(*flags: str) -> Iterator[str]:
    """Runs a compositor that draws with no GL of its own, and yields the name of its socket."""
    need_program("weston")
    with background("weston", "--backend=headless-backend.so", "--use-pixman", "--no-config",
                    "--socket=display", "--idle-time=0", *flags, stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL):
        wait_for(Path(os.environ["XDG_RUNTIME_DIR"], "display").exists, "weston")
        yield "display"
