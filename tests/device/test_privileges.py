"""The sampler with real file capabilities, run by an ordinary user."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import user
from harness.devices import children, readings, stream, with_mount
from harness.needs import need, need_feature, need_if_possible, need_program, need_root
from harness.paths import BUILD, GPUTOP, LIBEXEC
from harness.run import run
from harness.sysroot import Sysroot

CAPABILITIES = "cap_perfmon,cap_dac_read_search,cap_sys_ptrace"
BITS = 1 << 38 | 1 << 2 | 1 << 19
GROUP = 61234


class Install:
    """A copy of gputop, on a machine whose one GPU has a sensor that only root can read."""

    def __init__(self, home):
        self.home = home
        self.gputop = home.installed(GPUTOP)
        self.root = Sysroot(home.folder / "root")
        (self.root.add_radeon().device / "hwmon/hwmon2/power1_average").chmod(0o400)
        (home.folder / "group").write_text(f"root:x:0:\ngputop:x:{GROUP}:\n")

    def grant(self, flags):
        need_if_possible(not os.environ.get("GPUTOP_TEST_SANITIZED"), "a build without sanitizers")
        need_program("setcap")
        need(not os.statvfs(self.home.folder).f_flag & os.ST_NOSUID, "a /tmp that is not nosuid")
        run("setcap", f"{CAPABILITIES}={flags}", self.home.installed(LIBEXEC / "gputop-sampler"))

    def as_user(self, member):
        words = [f"--groups={GROUP}" if member and word == "--clear-groups" else word
                 for word in self.home.as_user()]
        return [*with_mount(self.home.folder / "group", "/etc/group"),
                *with_mount(self.root.path / "sys", "/sys"), *words]


@pytest.fixture
def install():
    need_root()
    with user.home() as home:
        yield Install(home)


def capabilities(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return [int(re.search(rf"{name}:\t(\w+)", status)[1], 16) for name in ("CapPrm", "CapEff")]


@pytest.mark.parametrize("flags", ["p", "ep"])
@pytest.mark.parametrize("member", [True, False])
def test_only_the_group_keeps_the_capabilities(install, flags, member):
    install.grant(flags)
    with stream(prefix=install.as_user(member), program=install.gputop) as lines:
        [gpu] = lines.next()
        [sampler] = children(lines.process.pid)
        assert capabilities(lines.process.pid) == [0, 0]
        for pid in (sampler, *children(sampler)):
            assert capabilities(pid) == ([BITS, BITS] if member else [0, 0])
    assert (gpu["temperature_c"], gpu["power_w"]) == (61, 120.5 if member else None)


def test_an_ordinary_user_gets_what_is_readable_and_the_remedy_for_the_rest(install):
    with stream(prefix=install.as_user(False), program=install.gputop) as lines:
        [gpu] = lines.next()
    assert (gpu["busy_pct"], gpu["power_w"]) == (37, None)
    assert "join the gputop group" in readings(gpu, "problem")["power"]
    assert "Other users' processes" in str(lines.line["notices"])


@pytest.mark.parametrize("member", [True, False])
def test_it_then_takes_no_path(install, member):
    other = Sysroot(install.home.folder / "other")
    other.add_arc()
    command = [*install.as_user(member), install.gputop, "--list", "--sysroot", other.path]
    assert "8086:E20B" in run(*command).stdout
    install.grant("p")
    result = run(*command)
    assert "8086:E20B" not in result.stdout and "--sysroot is ignored" in result.stderr


@pytest.mark.parametrize("member", [True, False])
def test_it_then_takes_no_environment(install, member):
    need_feature("HAVE_NVML")
    folder = install.home.folder
    shutil.copy(BUILD / "tests/device/nvml/libnvidia-ml.so.1", folder)
    command = [*install.as_user(member), f"LD_LIBRARY_PATH={folder}",
               install.gputop, "--list", "--json"]
    assert len(json.loads(run(*command).stdout)["devices"]) == 3
    install.grant("p")
    assert len(json.loads(run(*command).stdout)["devices"]) == 1


@pytest.mark.parametrize("member", [True, False])
def test_nor_does_a_vendors_library(install, member):
    """Unlike LD_LIBRARY_PATH, the C library does not remove this variable for us."""
    need_feature("HAVE_LEVEL_ZERO")
    driver = install.home.bring(BUILD / "tests/intel/ze_driver.so")
    command = [*install.as_user(member), f"ZE_ENABLE_ALT_DRIVERS={driver}", install.gputop,
               "--list", "--json"]
    assert len(json.loads(run(*command).stdout)["devices"]) > 1
    install.grant("p")
    assert len(json.loads(run(*command).stdout)["devices"]) == 1
