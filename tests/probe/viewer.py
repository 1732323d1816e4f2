"""A second, minimal reader of the protocol, for tests that set controls or need raw records."""

import mmap
import os
import socket
import struct
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

from harness.run import TIMEOUT_S, background, wait_for

from probe.support import probe_environment

INFO, NAME, NOTICE, COUNTER_SET, COUNTER, CALLS, FRAME, PASSES, COUNTERS, GPU = range(1, 11)
DRAWS = 14
INFO_KEYS = ("command", "api", "renderer", "vendor", "version", "pci_id", "device_node",
             "device_uuid", "refresh", "boundary", "auto_set", "detail", "present_mode",
             "gpu_time_doubt")
HEADER_BYTES = 4096
FRAMES_CHANNEL = 1
UNKNOWN = -2**63
SCISSOR, NO_VSYNC = 1, 2

Frame = namedtuple("Frame", "frame drawable begin_ns end_ns cpu_before cpu_after draws dispatches "
                            "width height flags experiments interval")
Sample = namedtuple("Sample", "frame set values")


def records(data):
    offset = 0
    while offset < len(data):
        kind, size, value = struct.unpack_from("<HHI", data, offset)
        yield kind, value, data[offset + 8:offset + size]
        offset += size


class Channel:
    def __init__(self, descriptor):
        self.memory = mmap.mmap(descriptor, 0)
        os.close(descriptor)
        self.kind, self.catalog_bytes, self.ring_bytes = struct.unpack_from("<3I", self.memory, 16)

    def catalog(self, wanted):
        (used,) = struct.unpack_from("<I", self.memory, 72)
        data = self.memory[HEADER_BYTES:HEADER_BYTES + used]
        return [(value, body) for kind, value, body in records(data) if kind == wanted]

    def ring(self, wanted):
        (head,) = struct.unpack_from("<Q", self.memory, 64)
        assert head < self.ring_bytes, "this reader does not follow a ring that has wrapped"
        start = HEADER_BYTES + self.catalog_bytes
        return [(value, body) for kind, value, body in records(self.memory[start:start + head])
                if kind == wanted]

    def texts(self, kind):
        return [(value, body.split(b"\0")[0].decode()) for value, body in self.catalog(kind)]

    def info(self):
        return {INFO_KEYS[key]: text for key, text in self.texts(INFO)}

    def frames(self):
        return [Frame(*struct.unpack_from("<QQqqqqII20xHHBBb", body))
                for _, body in self.ring(FRAME)]

    def samples(self):
        return [Sample(*struct.unpack_from("<QI", body), struct.unpack_from(f"<{size}d", body, 16))
                for size, body in self.ring(COUNTERS)]

    def counter_names(self, wanted):
        return [body[16:].split(b"\0")[0].decode() for number, body in self.catalog(COUNTER)
                if number == wanted]

    def set_control(self, index, value):
        # struct.pack_into() would clear the word first.
        with memoryview(self.memory).cast("i") as words:
            words[33 + index] = value

    def choose_set(self, number):
        self.set_control(0, number)

    def experiment(self, bits):
        self.set_control(1, bits)

    def request_draws(self):
        self.set_control(2, 1)

    def draws(self):
        """For each frame whose every draw was timed: its function, target, vertices and time."""
        names = dict(self.texts(NAME))
        return [[(names[call], names.get(target), vertices, gpu_ns)
                 for call, _, target, vertices, gpu_ns in struct.iter_unpack("<HHH2xqq", body[8:])]
                for _, body in self.ring(DRAWS)]

    def await_frames(self, count):
        target = len(self.frames()) + count
        wait_for(lambda: len(self.frames()) >= target, f"{count} more frames")


def accept(listener):
    with listener.accept()[0] as connection:
        return Channel(socket.recv_fds(connection, 1, 1)[1][0])


@contextmanager
def watched(*program, variables=None, **options):
    """Starts a program with the probe, and yields its process and its first channel."""
    path = Path(os.environ["XDG_RUNTIME_DIR"]) / "viewer"
    environment = probe_environment(GPUTOP_SOCKET=str(path), **(variables or {}))
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        listener.settimeout(TIMEOUT_S)
        with background(*program, env=environment, **options) as process:
            while (channel := accept(listener)).kind != FRAMES_CHANNEL:
                pass
            path.unlink()
            wait_for(lambda: "boundary" in channel.info(), "the context to be current")
            yield process, channel
