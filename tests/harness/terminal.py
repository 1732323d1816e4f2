"""Runs a command on a pseudo-terminal, and reads its screen as a user would."""

import fcntl
import os
import re
import select
import signal
import subprocess
import termios
import time
from contextlib import suppress

import pyte

from harness.run import TIMEOUT_S

KEYS = {"up": "\033OA", "down": "\033OB", "right": "\033OC", "left": "\033OD", "enter": "\r",
        "tab": "\t", "shift-tab": "\033[Z", "esc": "\033", "home": "\033[1~", "end": "\033[4~",
        "page-up": "\033[5~", "page-down": "\033[6~", "ctrl-c": "\003", "ctrl-z": "\032"}
ENTER_SCREEN = b"\033[?1049h"
LEAVE_SCREEN = b"\033[?1049l"


class Screen(pyte.Screen):
    """Adds the two scrolling commands that ncurses uses and pyte lacks."""

    def scroll(self, count, edge, step):
        row = self.cursor.y
        self.cursor.y = (self.margins or (0, self.lines - 1))[edge]
        for _ in range(count or 1):
            step()
        self.cursor.y = row

    def scroll_up(self, count=1):
        self.scroll(count, 1, self.index)

    def scroll_down(self, count=1):
        self.scroll(count, 0, self.reverse_index)


class Stream(pyte.ByteStream):
    csi = {**pyte.ByteStream.csi, "S": "scroll_up", "T": "scroll_down"}
    events = pyte.ByteStream.events | {"scroll_up", "scroll_down"}


class Terminal:
    """A context manager. `environment` adds to ours; a value of None removes a variable."""

    def __init__(self, *command, columns=80, rows=24, environment=None):
        self.master, self.slave = os.openpty()
        self.screen = Screen(columns, rows)
        self.stream = Stream(self.screen)
        self.received = bytearray()
        self.resize(columns, rows)
        self.modes_before = termios.tcgetattr(self.slave)
        variables = {**os.environ, "TERM": "screen-256color", "LC_ALL": "C.UTF-8", "LINES": None,
                     "COLUMNS": None, **(environment or {})}
        self.process = subprocess.Popen(
            ["env", "--default-signal", "setsid", "--ctty", *map(str, command)], stdin=self.slave,
            stdout=self.slave, stderr=self.slave,
            env={k: v for k, v in variables.items() if v is not None})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            if self.process.poll() is None:
                self.process.send_signal(signal.SIGHUP)
                self.wait(10)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.hang_up()
            os.close(self.slave)

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
        self.master = None

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        termios.tcsetwinsize(self.master, (rows, columns))

    def read(self, seconds=0.05):
        """Takes in what comes for that long, and then until there is a lull."""
        deadline = time.monotonic() + seconds
        sources = [] if self.master is None else [self.master]
        while select.select(sources, [], [], max(deadline - time.monotonic(), 0.005))[0]:
            data = os.read(self.master, 65536)
            self.received += data
            # pyte has no second screen.
            self.stream.feed(data.replace(LEAVE_SCREEN, b"\033[H\033[2J"))
            if time.monotonic() > deadline + 1:
                break

    @property
    def lines(self):
        return ["".join(self.screen.buffer[y][x].data for x in range(self.screen.columns))
                for y in range(self.screen.lines)]

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.lines)

    def until(self, condition, what, timeout_s=60):
        deadline = time.monotonic() + timeout_s
        while True:
            self.read()
            if result := condition():
                return result
            assert time.monotonic() < deadline, f"gave up waiting for {what}:\n{self.text}"

    def expect(self, pattern):
        """Waits for a regular expression to be on the screen, and returns the match."""
        return self.until(lambda: re.search(pattern, self.text, re.MULTILINE), repr(pattern))

    def expect_gone(self, pattern):
        self.until(lambda: not re.search(pattern, self.text, re.MULTILINE), f"no {pattern!r}")

    def press(self, *keys):
        """Each is a name in KEYS, or else text to type."""
        for key in keys:
            os.write(self.master, KEYS.get(key, key).encode())

    @property
    def open_tab(self):
        cells = (self.screen.buffer[1][x] for x in range(self.screen.columns))
        return "".join(cell.data for cell in cells if cell.reverse).strip(" 0123456789")

    def open(self, tab):
        """Presses Tab until that tab is open."""
        deadline = time.monotonic() + 60
        while (before := self.until(lambda: self.open_tab, "the tab bar")) != tab:
            assert time.monotonic() < deadline, f"found no tab {tab}:\n{self.text}"
            self.press("tab")
            with suppress(AssertionError):
                self.until(lambda: self.open_tab not in ("", before), "the next tab", 5)

    def wait(self, timeout_s=TIMEOUT_S):
        """Returns the exit status."""
        self.until(lambda: self.process.poll() is not None, "the command to end", timeout_s)
        self.read()
        return self.process.returncode

    def is_restored(self):
        """Are the modes, the screen and the cursor as they were at the start?"""
        return (termios.tcgetattr(self.slave) == self.modes_before
                and not fcntl.fcntl(self.slave, fcntl.F_GETFL) & os.O_NONBLOCK
                and self.received.rfind(ENTER_SCREEN) <= self.received.rfind(LEAVE_SCREEN)
                and not self.screen.cursor.hidden)

    def png(self, path):
        """Saves a picture of the screen. Needs python3-pil and fonts-dejavu-core."""
        from harness.screenshot import save
        save(self.screen, path)
