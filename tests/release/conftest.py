import os
import re
import shutil

import pytest
from harness import debian
from harness.paths import BUILD
from harness.run import run


@pytest.fixture(scope="session")
def tarball():
    return max(BUILD.glob("gputop-*.tar.xz"), key=os.path.getmtime)


class Machine:
    """A Debian system in a folder, with an ordinary user who may use sudo."""

    def __init__(self, root):
        self.root = root

    def shell(self, script, user="root", status=0):
        """Mounts and processes are in namespaces of their own, so they end with the script."""
        enter = ('mount --bind "$0" "$0" && cd "$0" && mount -t proc proc proc && '
                 'mount --rbind /dev dev && mount --rbind /sys sys && '
                 'pivot_root . mnt && umount -l /mnt && "$@"')
        passed = [f"{name}={value}" for name, value in os.environ.items()
                  if re.fullmatch(r"(?i)https?_proxy|no_proxy|NODE_EXTRA_CA_CERTS", name)]
        return run("unshare", "--mount", "--pid", "--fork", "sh", "-c", enter, self.root,
                   "runuser", "-u", user, "--", "env", "-i", *passed, "LANG=C.UTF-8",
                   f"HOME={'/root' if user == 'root' else '/home/' + user}",
                   "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND=noninteractive",
                   "sh", "-ec", f"cd; {script}", status=status, timeout=debian.HOUR_S)


@pytest.fixture(scope="session", params=["bookworm", "trixie"], ids=["debian12", "debian13"])
def machine(request):
    """A fresh system, which the tests then use in turn."""
    with debian.root(request.param, "ca-certificates,git,sudo") as root:
        # It reaches the package servers as this machine does.
        shutil.copy("/etc/hosts", root / "etc")
        shutil.copytree("/usr/local/share/ca-certificates",
                        root / "usr/local/share/ca-certificates", dirs_exist_ok=True)
        shutil.copy("/etc/ssl/certs/ca-certificates.crt", root / "usr/local/share/ca-certificates")
        fresh = Machine(root)
        fresh.shell("update-ca-certificates; useradd -m user; "
                    "echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user")
        yield fresh
