"""The README's commands and the Debian package, on a system that has nothing else."""

import shutil

import pytest
from harness.paths import SOURCE
from harness.run import run

pytestmark = pytest.mark.release

SAMPLER = "/usr/libexec/gputop/gputop-sampler"
WRAPPERS = "/usr/lib/x86_64-linux-gnu/gputop/wrappers"
GEARS = "xvfb-run -a gputop --frames 200 glxgears"
CUBE = "xvfb-run -a gputop --frames 100 vkcube --width 64 --height 64"

# What newer versions of IGT's package do.
OTHER_GPUTOP = """
mkdir -p igt/DEBIAN igt/usr/bin
printf '#!/bin/sh\\necho theirs\\n' >igt/usr/bin/gputop; chmod +x igt/usr/bin/gputop
printf '%s\\n' 'Package: other-gputop' 'Version: 1' 'Architecture: all' 'Maintainer: none' \
    'Description: has a gputop' >igt/DEBIAN/control
dpkg-deb -b igt igt.deb; dpkg -i igt.deb
"""


@pytest.fixture(scope="module")
def clone(machine):
    run("git", "clone", "--no-hardlinks", SOURCE, machine.root / "home/user/gputop")
    machine.shell("chown -R user: /home/user/gputop")


def test_the_demo_runs_as_an_ordinary_user(machine, clone):
    text = machine.shell("gputop/scripts/demo", user="user").stdout
    assert "glxgears (pid" in text and "llvmpipe" in text


def test_the_package_installs_runs_and_goes(machine, clone, tarball):
    shutil.copy(tarball, machine.root / "home/user")
    machine.shell("apt-get update; apt-get install -y --no-install-recommends lintian xz-utils "
                  "build-essential debhelper gcc-multilib adduser libcap2-bin "
                  "mesa-vulkan-drivers vulkan-tools; "
                  "/home/user/gputop/scripts/deps demo")
    machine.shell("tar xf gputop-*.tar.xz; cd gputop-*/; dpkg-buildpackage -b -uc -us; cd ..; "
                  "rm -rf gputop-*/; lintian --fail-on error gputop_*.changes", user="user")

    machine.shell(OTHER_GPUTOP + "dpkg -i /home/user/gputop_*.deb; getent group gputop")
    assert machine.shell("igt-gputop").stdout == "theirs\n"
    capable = machine.shell("dpkg -L gputop | xargs -d '\\n' getcap 2>/dev/null || true").stdout
    assert [line.split()[0] for line in capable.splitlines()] == [SAMPLER]
    assert "200 in" in machine.shell(GEARS, user="user").stdout
    assert "100 in" in machine.shell(CUBE, user="user").stdout
    for bits, folder, platform, abi in (64, ".", "x86_64", "native"), (32, "32", "i686", "32"):
        for name in (f"platform/{platform}/libgputop.so", f"platform/{platform}/libgputop-audit.so",
                     f"{folder}/libGL.so.1", f"{folder}/libgputop-probe.so",
                     f"{folder}/libgputop-vulkan.so"):
            kind = machine.shell(f"cd {WRAPPERS}; realpath {name}; file -L {name}").stdout
            assert f"ELF {bits}-bit" in kind and "hint" not in kind
        machine.shell(f"test -s {WRAPPERS}/share/vulkan/implicit_layer.d/gputop-{abi}.json")
        # Stacks get their GL and Vulkan functions from these.
        for name, hook in ("probe", "gputop_hook_glDrawArrays"), ("vulkan", "hook_QueueSubmit"):
            assert hook in machine.shell(f"nm {WRAPPERS}/{folder}/libgputop-{name}.so").stdout

    machine.shell("dpkg --purge gputop; ! getent group gputop; test -z \"$(dpkg-divert --list "
                  "gputop; find /usr/lib /usr/libexec /usr/share -name '*gputop*')\"")
    assert machine.shell("gputop; dpkg --purge other-gputop >/dev/null").stdout == "theirs\n"


def test_the_tests_pass(machine, clone):
    """As a background job, which ignores SIGINT."""
    assert " passed" in machine.shell("gputop/scripts/test & wait $!", user="user").stdout
