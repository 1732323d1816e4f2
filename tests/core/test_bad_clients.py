"""Whatever a client sends, the viewer and the other programs go on."""

import fcntl
import os
import random
import signal
import socket
import struct
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import user
from harness.client import CLIENT
from harness.needs import need_root
from harness.paths import GPUTOP
from harness.run import background, gputop, report, run, wait_for

CATALOG_BYTES = 4096
RING_BYTES = 65536


@contextmanager
def recorder(path):
    """Records on a socket at `path`; afterwards, checks that it saw a good program whole."""
    environment = {**os.environ, "GPUTOP_SOCKET": str(path)}
    with background(GPUTOP, "record", "-o", "run.gputop", env=environment) as viewer:
        wait_for(Path("run.gputop").exists, "the recorder")
        yield viewer
        run("env", *gputop("env").stdout.split(), CLIENT, "--frames", 50, env=environment)
        viewer.send_signal(signal.SIGINT)
        assert viewer.wait(60) == 0
    assert 50 in [context["frames"] for context in report("run.gputop")["contexts"]]


def channel(ring, head, version=1, sealed=True):
    fd = os.memfd_create("bad", os.MFD_ALLOW_SEALING)
    os.ftruncate(fd, 4096 + CATALOG_BYTES + RING_BYTES)
    os.pwrite(fd, struct.pack("<8s6Iq24xQ", b"\0gputop\n", version, 1, 1, CATALOG_BYTES,
                              RING_BYTES, 4096, 0, head), 0)
    os.pwrite(fd, ring, 4096 + CATALOG_BYTES)
    if sealed:
        fcntl.fcntl(fd, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)
    return fd


def connect(path):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(path))
    return connection


def offer(path, *fds):
    with connect(path) as connection:
        socket.send_fds(connection, [b"x"], fds)
    for fd in fds:
        os.close(fd)


def plausible_records(dice):
    """Sound headers around contents that make no sense."""
    values = [0, 1, 2, 3, 1000, 2**31, 2**62, 2**63, 2**64 - 1]
    return b"".join(
        struct.pack("<HHI15Q", dice.randrange(1, 13), 128, dice.choice([0, 1, 2**32 - 1]),
                    *dice.choices(values, k=15))
        for _ in range(256))


def test_garbage_and_silence_harm_nobody():
    dice = random.Random(1)
    path = Path(os.environ["XDG_RUNTIME_DIR"]) / "socket"
    with ExitStack() as silent, recorder(path) as viewer:
        for _ in range(200):
            silent.enter_context(connect(path))
        for _ in range(20):
            with connect(path) as connection:
                connection.send(dice.randbytes(1000))
            offer(path, channel(dice.randbytes(RING_BYTES), dice.randrange(1, 2**60) * 8))
            offer(path, channel(plausible_records(dice), 256 * 128))
        offer(path, channel(b"", 0, version=99))
        offer(path, channel(b"", 0, sealed=False))
        offer(path, *os.pipe())
        offer(path, os.open("/dev/zero", os.O_RDWR))
        wait_for(lambda: "memfd:bad" in Path(f"/proc/{viewer.pid}/maps").read_text(), "the offers")
        assert len(os.listdir(f"/proc/{viewer.pid}/fd")) < 100
    text = " ".join(gputop("report", "run.gputop").stdout.split())
    assert "damaged the memory" in text and "another gputop version" in text


def test_another_user_cannot_connect():
    need_root()
    with user.home() as home:
        path = home.folder / "socket"
        with recorder(path):
            send = ("import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]);"
                    "print(s.recv(1))")
            refused = run(*home.as_user(), "/usr/bin/python3", "-c", send, path, status=1)
            assert "PermissionError" in refused.stderr

            # Even past the file's permissions, the viewer hangs up on that user's probe.
            path.chmod(0o777)
            variables = run(home.installed(GPUTOP), "env").stdout.split()
            run(*home.as_user(), f"GPUTOP_SOCKET={path}", *variables, home.bring(CLIENT),
                "--frames", 20)
    assert len(report("run.gputop")["contexts"]) == 1


def test_a_runtime_folder_that_others_can_enter_is_not_used():
    folder = Path(os.environ["XDG_RUNTIME_DIR"]) / "gputop"
    folder.mkdir()
    folder.chmod(0o777)
    result = gputop("record", "-o", "run.gputop", "--duration", 0.1)
    assert "only you can enter" in result.stderr and not os.listdir(folder)
