"""Prints a benchmark's figures beside their targets."""

import sys
from typing import NoReturn


class Targets:
    def __init__(self, title: str) -> None:
        self.missed = 0
        print(f"\n{title}", flush=True)

    def show(self, name: str, value: float, unit: str = "", note: str = "") -> None:
        print(f"  {name:<58} {value:>12,.3f} {unit:<8} {note}".rstrip(), flush=True)

    def at_most(self, name: str, value: float, limit: float, unit: str = "") -> None:
        met = value <= limit
        self.missed += not met
        self.show(name, value, unit, f"{'ok' if met else 'MISSED'}: at most {limit:,g}")

    def finish(self) -> NoReturn:
        sys.exit(1 if self.missed else 0)
