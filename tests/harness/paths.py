"""Where the installed copy and the test programs are. The Makefile sets the variables."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GPUTOP_TEST_BUILD"])
STAGE = BUILD / "stage"
BINDIR = Path(os.environ["GPUTOP_TEST_BINDIR"])
LIBDIR = Path(os.environ["GPUTOP_TEST_LIBDIR"])
LIBEXEC = Path(os.environ["GPUTOP_TEST_LIBEXEC"])
WRAPPERS = Path(os.environ["GPUTOP_TEST_WRAPPERS"])
GPUTOP = BINDIR / "gputop"
