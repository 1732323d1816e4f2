"""A GL program whose every frame is known in advance; `client --help` lists its options."""

from harness.paths import BUILD

CLIENT = BUILD / "tests/probe/client"
