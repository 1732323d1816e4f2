"""Captures of a made-up run with known answers, which tests/capture/scene.h describes."""

import json
from pathlib import Path
from typing import Any

from harness.paths import BUILD
from harness.run import run

SYNTH = BUILD / "tests/capture/synth"
# The scene's hostile name, as the model holds it.
HOSTILE = '=1+1;@a,"b" <i>|*\\\n\033[1m\ufffd'


def synthesize(name: str | Path, *flags: object) -> Any:
    """Writes a capture, and returns the JSON report of the session that was written."""
    return json.loads(run(SYNTH, *flags, name).stdout)
