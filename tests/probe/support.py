"""What the probe's tests share."""

import os
import shlex
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import Path

from harness.paths import BUILD
from harness.run import frames, gputop, report

SCENARIOS = BUILD / "tests/probe/scenarios"
GAPS = BUILD / "tests/probe/gaps"
# Results that are still in flight when a program ends are unknown.
IN_FLIGHT = 6

_captures = count()


@dataclass
class Run:
    output: str
    report: dict
    rows: list

    @property
    def contexts(self):
        return self.report["contexts"]

    @property
    def context(self):
        (only,) = self.contexts
        return only

    @property
    def notices(self):
        return "\n".join(notice["text"] for notice in self.report["notices"]
                         if notice["topic"] != "devices")

    def rows_of(self, context):
        key = [str(context[name]) for name in ("pid", "context", "drawable")]
        return [row for row in self.rows if [row["pid"], row["context"], row["drawable"]] == key]

    def column(self, name, context=None):
        """A value for each frame, or None where it is unknown."""
        return [float(row[name]) if row.get(name) else None
                for row in self.rows_of(context or self.context)]


def load(capture, output=""):
    return Run(output, report(capture), frames(capture))


def profile(*program, flags=(), **options):
    capture = Path(f"run-{next(_captures)}.gputop")
    return load(capture, gputop("record", "-o", capture, *flags, "--", *program, **options).stdout)


def assert_arrived(values, expected):
    """The values are as expected, but that the last few may be missing."""
    known = [value for value in values if value is not None]
    assert len(values) == len(expected)
    assert values[:len(known)] == expected[:len(known)]
    assert len(known) >= len(expected) - IN_FLIGHT, values


def runs_of(values):
    """[3, 3, None, 6] gives [(3, 2), (6, 1)]."""
    known = (value for value in values if value is not None)
    return [(value, len(list(same))) for value, same in groupby(known)]


def probe_environment(**more):
    """For a program that is started with no launcher."""
    words = (word for word in shlex.split(gputop("env").stdout) if "=" in word)
    return {**os.environ, **dict(word.split("=", 1) for word in words), **more}
