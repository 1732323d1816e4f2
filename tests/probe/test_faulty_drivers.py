"""Faults that no real driver shows on demand. The stub aborts if the probe waits or errs."""

import pytest
from harness.paths import SOURCE
from harness.run import run as run_command

from probe.support import profile


@pytest.fixture(scope="module")
def stub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stub")
    sources = SOURCE / "tests/probe"
    run_command("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", sources / "stub_driver.c", "-o",
                folder / "libEGL.so.1", "-Wl,-soname,libEGL.so.1,-Bsymbolic", "-ldl")
    run_command("cc", sources / "stub_client.c", "-o", folder / "client", "-lEGL")
    return folder


@pytest.fixture
def on_stub(stub, monkeypatch):
    def play(frames=30, swap="eglSwapBuffers", **settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"STUB_{name.upper()}", str(value))
        run = profile(stub / "client", frames, swap, flags=("--libegl", stub / "libEGL.so.1"))
        assert (run.context["renderer"], run.context["frames"]) == (
            settings.get("renderer", "Stub"), frames)
        return run

    return play


def gpu_ms(frames, unknown=()):
    return [None if frame in unknown else frame % 3 + 1 for frame in range(1, frames + 1)]


@pytest.mark.parametrize("suffix", ["KHR", "EXT"])
def test_a_swap_with_damage_is_one_frame(on_stub, suffix):
    assert on_stub(swap=f"eglSwapBuffersWithDamage{suffix}").column("gpu_ms") == gpu_ms(30)


def test_hidden_timer_queries_are_not_called(on_stub):
    run = on_stub(no_timers=1)
    assert run.context["gpu_ms"] is None
    assert "no timestamp queries" in run.notices


def test_a_short_counter(on_stub):
    assert on_stub(1000, bits=30).column("gpu_ms") == gpu_ms(1000)


def test_late_results(on_stub):
    assert on_stub(3000, latency=1000).column("gpu_ms") == gpu_ms(3000, range(2001, 3001))


def test_results_later_than_the_limit(on_stub):
    run = on_stub(11000, latency=5000)
    assert run.column("gpu_ms")[:6000] == gpu_ms(6000, range(4001, 5002))
    assert "4000 frames behind" in run.notices


@pytest.mark.parametrize("frame, spoiled", [(15, range(13, 16)), (2, range(1, 4))])
def test_a_disjoint_event(on_stub, frame, spoiled):
    run = on_stub(latency=2, disjoint=frame)
    assert run.column("gpu_ms") == gpu_ms(30, {*spoiled, 29, 30})
    assert run.output == f"disjoint by frame {frame // 10 * 10 + 10}\n"
    assert "break in its timer" in run.notices


def test_a_disjoint_event_that_the_program_reads_first(on_stub):
    run = on_stub(latency=12, disjoint=8)
    assert run.column("gpu_ms") == gpu_ms(30, {*range(1, 11), *range(19, 31)})
    assert run.output == "disjoint by frame 10\n"


def test_time_that_runs_backwards(on_stub):
    assert on_stub(garbage=7).column("gpu_ms") == gpu_ms(30, {7})


def test_a_lost_context(on_stub):
    assert on_stub(lose=15).column("gpu_ms") == gpu_ms(30, range(14, 31))


def test_a_driver_whose_poll_waits_is_asked_behind_a_fence(on_stub):
    run = on_stub(vendor="Mesa", renderer="Apple M1 (G13G B1)", poll_waits=1, latency=2)
    assert run.column("gpu_ms") == gpu_ms(30, unknown=(29, 30))


@pytest.mark.parametrize("vendor, renderer", [("Broadcom", "V3D 4.2"),
                                              ("Mesa", "Mali-G52 r1 (Panfrost)")])
def test_render_passes_are_not_split_on_a_tiler(on_stub, vendor, renderer):
    run = on_stub(vendor=vendor, renderer=renderer, groups=1, max_stamps=2)
    assert run.column("gpu_ms") == gpu_ms(30)
    assert [(found["name"], found["gpu_ms"]) for found in run.context["passes"]] == [
        ("object", None)]
    assert "would split this GPU's render passes" in run.notices


def test_times_of_the_last_tile_are_not_trusted(on_stub):
    assert not on_stub(vendor="freedreno", renderer="FD630").context["gpu_ms_reliable"]


def test_a_counter_that_is_shorter_than_it_says(on_stub):
    run = on_stub(vendor="Intel", renderer="Mesa Intel(R) HD Graphics 4000 (IVB GT2)", bits=36,
                  start_ms=2**36 // 10**6 - 50)
    assert run.column("gpu_ms") == gpu_ms(30)


def test_a_threaded_driver_is_not_made_to_catch_up(on_stub):
    run = on_stub(100, threaded=1)
    assert run.output.count("the program waits") == 100
    assert [int(line.split()[-1]) for line in run.output.splitlines()
            if line.startswith("the probe")] == [2, 3, 4, 5]
    assert run.column("gpu_ms") == gpu_ms(100, unknown=(100,))


def test_a_pass_is_named_again_only_when_its_own_object_goes(on_stub):
    """Each question makes a threaded driver catch up."""
    run = on_stub(targets=1, vendor="Stub", renderer="Stub 3")
    assert [line for line in run.output.splitlines() if line.startswith("asked")] == [
        f"asked for framebuffer {number} in frame {frame}"
        for number, frame in [(1, 1), (2, 1), (2, 21)]]


def test_contexts_past_the_limit_reach_the_capture(stub, monkeypatch):
    monkeypatch.setenv("STUB_MANY_CONTEXTS", "1")
    run = profile(stub / "client", 3, "eglSwapBuffers", flags=("--libegl", stub / "libEGL.so.1"))
    assert "over 256 GL contexts" in run.notices and "44 of the program's" in run.notices
