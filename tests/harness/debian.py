"""A Debian system in a folder."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.needs import need_mounts, need_program
from harness.run import run

HOUR_S = 3600


@contextmanager
def root(release: str, packages: str, *flags: str, ready: str = "") -> Iterator[Path]:
    """Installs one for the block, unless the variable that `ready` names holds the path of one."""
    if path := os.getenv(ready):
        yield Path(path)
        return
    need_mounts()
    need_program("debootstrap")
    with tempfile.TemporaryDirectory(prefix="gputop-root-", dir="/var/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        # The system is thrown away, so dpkg need not wait for the disk.
        (folder / "etc/dpkg/dpkg.cfg.d").mkdir(parents=True)
        (folder / "etc/dpkg/dpkg.cfg.d/no-sync").write_text("force-unsafe-io\n")
        run("unshare", "--mount", "debootstrap", "--variant=minbase", f"--include={packages}",
            *flags, release, folder, timeout=HOUR_S)
        yield folder
