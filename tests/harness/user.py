"""Lets a test that runs as root act as an ordinary user."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.paths import STAGE

NOBODY = 65534


@dataclass
class Home:
    """A folder that the user owns, with a copy of the install: the build may be out of reach."""

    folder: Path

    def installed(self, path: Path) -> Path:
        """The copy of an installed file."""
        return self.folder / "stage" / path.relative_to(STAGE)

    def bring(self, path: Path) -> Path:
        """Copies a file in."""
        return Path(shutil.copy(path, self.folder))

    def as_user(self) -> list[str]:
        """The words that run a command as the user."""
        return ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups",
                "env", f"--chdir={self.folder}", "--unset=XDG_CACHE_HOME", f"HOME={self.folder}",
                f"XDG_RUNTIME_DIR={self.folder}"]


@contextmanager
def home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="gputop-test-", dir="/tmp") as name:
        shutil.copytree(STAGE, Path(name) / "stage", symlinks=True)
        shutil.chown(name, NOBODY, NOBODY)
        yield Home(Path(name))
