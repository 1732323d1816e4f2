"""Runs a program on a simulated Intel GPU."""

import argparse
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from sim.chips import CHIPS
from sim.machine import SETTINGS, machine


def setting(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    if name not in SETTINGS:
        raise ValueError(name)
    return name, int(value or 1)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/sim/run", description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="settings:\n" + "\n".join(f"  {name:20}{text}" for name, text in SETTINGS.items()))
    parser.add_argument("--library", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--chip", choices=CHIPS, default="tigerlake")
    parser.add_argument("--x11", action="store_true", help="start an X server, for GLX programs")
    parser.add_argument("--set", type=setting, action="append", default=[], metavar="NAME[=N]")
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    return parser.parse_args()


def main() -> int:
    options = parse()
    with ExitStack() as stack:
        gpu = stack.enter_context(machine(options.library, options.chip, **dict(options.set)))
        environment = gpu.environment()
        if options.x11:
            environment["DISPLAY"] = stack.enter_context(gpu.x11())
        try:
            child = subprocess.Popen([options.program, *options.arguments], env=environment)
        except OSError as error:
            print(f"cannot run {options.program}: {error.strerror}", file=sys.stderr)
            return 127
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal sends it to the child too
        signal.signal(signal.SIGTERM, lambda number, _: child.send_signal(number))
        status = child.wait()
    return status if status >= 0 else 128 - status
