"""Processes and engines, from fdinfo."""

import os
import shutil
from pathlib import Path

import pytest
from harness.devices import engines, one_shot, processes, readings, stream
from harness.needs import need_if_possible
from harness.sysroot import write

MIB = 1 << 20


def cycles(total, **busy):
    """xe's keys. Loads from these do not depend on when they are read."""
    keys = {"resident-vram0": "64 MiB", "shared-vram0": "4096 KiB", "engine-capacity-vcs": 2}
    for name, value in busy.items():
        keys |= {f"cycles-{name}": value, f"total-cycles-{name}": total}
    return keys


def test_load_is_that_of_the_busiest_class_divided_by_its_capacity(root):
    gpu = root.add_arc()
    root.add_process(100, "/usr/bin/game", "--level", "3")

    def work(n):
        root.hold(100, 5, gpu.node, gpu.fdinfo(
            1, cycles(1000 + 1000 * n, rcs=100 + 300 * n, vcs=900 * n, bcs=0)))

    work(0)
    with stream("--sysroot", root.path) as lines:
        assert lines.next()[0]["busy_pct"] is None
        [found] = lines.until(lambda found: found[0]["busy_pct"], work)
    assert engines(found) == {"rcs": 30, "vcs": 45, "bcs": 0}
    assert (found["busy_pct"], found["info"]["engine_count_vcs"]) == (45, "2")
    assert found["processes"] == [{
        "user": None, "cpu_pct": None, "host_memory_bytes": None,
        "pid": 100, "command": "/usr/bin/game --level 3", "busy_pct": 45, "memory_bytes": 64 * MIB,
        "shared_bytes": 4 * MIB, "engines": "vcs,rcs", "shared_client": False}]


def test_a_client_counts_once_however_many_hold_it(root):
    gpu, other = root.add_arc(), root.add_arc("0000:04:00.0")
    for pid, name in ((1, "systemd"), (200, "compositor"), (300, "sleep"), (400, "other")):
        root.add_process(pid, name)
    # One file behind every descriptor, so that they all change at the same moment.
    for pid, fd in ((1, 9), (200, 5), (200, 6), (300, 5)):
        root.hold(pid, fd, gpu.node, "")
        (root.path / f"proc/{pid}/fdinfo/{fd}").unlink()
        (root.path / f"proc/{pid}/fdinfo/{fd}").symlink_to(root.path / "client")

    def work(n):
        write(root.path, {"client": gpu.fdinfo(7, cycles(1000 + 1000 * n, rcs=250 * n))})

    work(0)
    root.hold(400, 5, other.node, other.fdinfo(7, {"resident-vram0": "1 MiB"}))
    with stream("--sysroot", root.path) as lines:
        lines.next()
        first, second = lines.until(lambda found: found[0]["busy_pct"], work)
    assert (first["busy_pct"], first["memory_used_bytes"]) == (25, 64 * MIB)
    assert {pid: (each["busy_pct"], each["memory_bytes"], each["shared_client"])
            for pid, each in processes(first).items()} == {
        1: (None, None, True), 200: (25, 64 * MIB, True), 300: (None, None, True)}
    [alone] = second["processes"]
    assert (alone["pid"], alone["memory_bytes"], alone["shared_client"]) == (400, MIB, False)


def test_the_clients_of_a_process_add_up(root):
    gpu = root.add_arc()
    root.add_process(100, "browser")
    root.hold(100, 5, gpu.node, gpu.fdinfo(1, {"resident-vram0": "3 MiB"}))
    root.hold(100, 6, "/dev/dri/card0", gpu.fdinfo(2, {"resident-vram0": "4 MiB"}))
    root.hold(100, 7, "/home/me/notes", gpu.fdinfo(3, {"resident-vram0": "100 MiB"}))
    [[process]] = [each["processes"] for each in one_shot("--sysroot", root.path)]
    assert process["memory_bytes"] == 7 * MIB


def test_busy_time_is_measured_against_the_clock(root):
    gpu = root.add_gpu("msm", "3d00000.gpu")
    root.add_process(100, "game")
    root.hold(100, 5, gpu.node, gpu.fdinfo(1, {"engine-gpu": "0 ns"}))
    with stream("--sysroot", root.path, interval_ms=1000) as lines:
        assert lines.next()[0]["busy_pct"] == 0
        root.hold(100, 5, gpu.node, gpu.fdinfo(1, {"engine-gpu": "200000000 ns"}))
        [found] = lines.until(lambda found: found[0]["busy_pct"])
    assert 5 < found["busy_pct"] < 80


def test_clients_come_and_go(root):
    gpu = root.add_arc()
    root.add_process(100, "old")
    root.hold(100, 3, "/dev/null", "")
    with stream("--sysroot", root.path) as lines:
        assert lines.next()[0]["processes"] == []
        root.hold(100, 5, gpu.node, gpu.fdinfo(1, cycles(1000, rcs=0)))
        root.add_process(200, "new")
        root.hold(200, 5, gpu.node, gpu.fdinfo(2, cycles(1000, rcs=0)))
        lines.until(lambda found: set(processes(found[0])) == {100, 200})
        shutil.rmtree(root.path / "proc/100")
        lines.until(lambda found: set(processes(found[0])) == {200})
        shutil.rmtree(root.path / "proc/200")
        lines.until(lambda found: not found[0]["processes"] and found[0]["busy_pct"] == 0)


@pytest.mark.parametrize("driver, value", [("panfrost", 1), ("panthor", 3)])
def test_mali_says_when_profiling_is_off(root, driver, value):
    gpu = root.add_gpu(driver, "fb000000.gpu", files={"profiling": 0})
    root.add_process(100, "game")
    root.hold(100, 5, gpu.node, gpu.fdinfo(1, {"engine-fragment": "0 ns", "total-memory": 4096}))
    [found] = one_shot("--sysroot", root.path)
    assert found["busy_pct"] is None
    assert f"echo {value} > " in readings(found, "problem")["busy"]
    [process] = found["processes"]
    assert (process["busy_pct"], process["memory_bytes"]) == (None, 4096)


def test_any_command_line_gives_valid_json(root):
    gpu = root.add_arc()
    root.add_process(100, 'a"b\\', "line\nbreak\x1b[2J", os.fsdecode(b"\xff\xfe"), "x" * 100_000)
    root.hold(100, 5, gpu.node, gpu.fdinfo(1, {}))
    [[process]] = [each["processes"] for each in one_shot("--sysroot", root.path)]
    assert process["command"].startswith('a"b\\ line\nbreak\x1b[2J \ufffd\ufffd xxx')


@pytest.mark.parametrize("driver, memory_kib, shared_kib, names", [
    ("amdgpu", 544428, 13584, "gfx"),
    ("i915", 6044, 0, "render copy video video-enhance"),
    ("msm", None, None, "gpu"),
    ("panfrost", 36496, 0, "fragment vertex-tiler"),
    ("panthor", 16480, 0, "panthor"),
    ("v3d", 15168, 9336, "bin render tfu csd cache_clean cpu"),
    ("xe", 23992, 16384, "rcs bcs vcs vecs ccs"),
])
def test_real_dumps_with_no_sysfs_at_all(root, driver, memory_kib, shared_kib, names):
    dump = Path(os.environ.get("GPUTOP_TEST_DATA", "/nonexistent")) / f"fdinfo/{driver}.txt"
    need_if_possible(dump.is_file(), "fdinfo dumps in $GPUTOP_TEST_DATA")
    root.add_process(100, "game")
    root.hold(100, 5, "/dev/dri/renderD128", dump.read_text())
    [gpu] = one_shot("--sysroot", root.path)
    [process] = gpu["processes"]
    assert (gpu["driver"], list(engines(gpu))) == (driver, names.split())
    assert process["memory_bytes"] == (memory_kib and memory_kib * 1024)
    assert process["shared_bytes"] == (shared_kib and shared_kib * 1024)


@pytest.mark.parametrize("sizes_count", [True, False])
def test_an_open_is_noticed_at_once_among_many_descriptors(root, sizes_count):
    """The server has used up the budget. Before Linux 6.2 the folders' sizes are 0."""
    gpu = root.add_arc()
    if not sizes_count:
        write(root.path, {"proc/self/fd": b""})
    table = root.add_process(100, "server") / "fd"
    os.symlink("socket:[1]", table / "0")
    for fd in range(1, 20_000):
        os.link(f"{table}/0", f"{table}/{fd}", follow_symlinks=False)
    root.add_process(200, "game")
    with stream("--sysroot", root.path) as lines:
        for _ in range(3):
            lines.next()
        root.hold(200, 1, gpu.node, gpu.fdinfo(1, {}))
        lines.until(lambda found: 200 in processes(found[0]))


def test_a_process_in_a_chroot_is_seen(root):
    gpu = root.add_arc()
    root.add_process(100, "game")
    root.hold(100, 5, f"/run/schroot/mount/{'x' * 80}{gpu.node}",
              gpu.fdinfo(1, {"resident-vram0": "3 MiB"}))
    root.add_process(200, "editor")
    root.hold(200, 5, "/home/me/dev/dri/cards.txt", "pos:\t0\n")
    [found] = one_shot("--sysroot", root.path)
    assert [(each["pid"], each["memory_bytes"]) for each in found["processes"]] == [(100, 3 * MIB)]


@pytest.mark.parametrize("table", [{}, {"fd/0": "", "fd/5": ""}])
def test_a_copy_of_proc_without_links(root, table):
    gpu = root.add_arc()
    write(root.path / "proc/100", {"comm": "game", "fdinfo/0": "pos:\t0", **table,
                                   "fdinfo/5": gpu.fdinfo(1, {"resident-vram0": "3 MiB"})})
    [found] = one_shot("--sysroot", root.path)
    assert [(each["pid"], each["memory_bytes"]) for each in found["processes"]] == [(100, 3 * MIB)]


def test_a_render_node_that_only_a_client_shows_picks_its_gpu(root):
    root.add_radeon()
    gpu = root.add_arc()
    (root.path / "sys/class/drm/renderD129").unlink()
    root.add_process(100, "game")
    root.hold(100, 5, gpu.node, gpu.fdinfo(1, {}))
    [found] = one_shot("--sysroot", root.path, "--device", gpu.node)
    assert found["bdf"] == gpu.key
