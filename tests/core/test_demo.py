"""gputop-demo is slow in known ways, and gputop has to name each."""

import re

import pytest
from harness import sim
from harness.needs import need_if_possible, needs_a_free_core, retried
from harness.paths import BINDIR
from harness.run import gputop, record, report

pytestmark = [needs_a_free_core, pytest.mark.usefixtures("rasteriser_threads")]

DEMO = BINDIR / "gputop-demo"


def run_demo(*options, flags=()):
    return report(record(DEMO, *options, flags=flags))["contexts"][0]


def planted_and_found(*options):
    """Long hitches, so that they stand out on a busy machine too."""
    result = gputop("record", "-o", "run.gputop", DEMO, "--hitch", "all", "--hitch-ms", 250,
                    "--frames", 335, "--size", 128, *options)
    planted = {int(frame): kind
               for frame, kind in re.findall(r"frame (\d+): planted hitch (\w+)", result.stdout)}
    context, = report("run.gputop")["contexts"]
    return context, planted, {hitch["frame"]: hitch for hitch in context["hitches"]}


def test_each_planted_hitch_is_found_with_its_cause(x11):
    context, planted, found = planted_and_found()
    assert len(planted) == 8 and set(planted) <= set(found)
    for frame, kind in planted.items():
        # A software renderer does its "GPU" work in the swap.
        expected = "present" if kind == "gpu" and not context["gpu_ms_reliable"] else kind
        with retried():
            assert found[frame]["cause"] == expected, found[frame]
    assert found[40]["call"] in ("glCompileShader", "glLinkProgram")
    assert [found[frame]["call"] for frame in (80, 120, 160)] == [
        "glTexSubImage2D", "glReadPixels", "glClientWaitSync"]
    # Uneven frames prolong the start-up, whose hitches the text lists last, or not at all.
    text = gputop("report", "run.gputop").stdout
    with retried():
        assert re.search(r"frame 80: \S+ ms, \S+ ms of it in glTexSubImage2D, in pass scene", text)


def test_slow_gpu_work_is_a_gpu_hitch_on_simulated_iris():
    with sim.intel_gpu(real_time=1):
        context = run_demo("--hitch", "gpu@30", "--hitch-ms", 100, "--frames", 60)
    causes = {hitch["frame"]: hitch["cause"] for hitch in context["hitches"]}
    assert 30 in causes
    with retried():
        assert list(causes.items())[0] == (30, "gpu")


def test_pass_times_are_exact_on_simulated_iris():
    with sim.intel_gpu() as gpu:
        context = run_demo("--frames", 50)
    assert gpu.chip.renderer in context["renderer"]
    times = {p["name"]: (p["gpu_ms"]["min"], p["gpu_ms"]["max"]) for p in context["passes"]}
    assert list(times.values()) == [pytest.approx((ms, ms), abs=1e-3) for ms in (3, 4, 1, 3, 1)]
    assert context["draws"]["max"] == 8


@pytest.mark.parametrize("options, verdict", [
    (["--bound", "cpu", "--size", 16], "cpu"),
    (["--cap", 20, "--size", 16], "waiting"),
    (["--bound", "gpu"], "cpu"),
])
def test_verdicts_on_a_software_renderer(options, verdict):
    context = run_demo(*options, "--frames", 50 if "--cap" in options else 200)
    need_if_possible(not context["gpu_ms_reliable"], "a software renderer")
    with retried():
        assert context["verdict"] == verdict


def test_a_full_simulated_gpu_is_the_limit():
    with sim.intel_gpu(real_time=1), retried():
        assert run_demo("--bound", "gpu", "--frames", 100)["verdict"] == "gpu"


def test_a_compositors_pace_is_vsync():
    with sim.intel_gpu(x11=True, real_time=1), retried():
        assert run_demo("--vsync", "--frames", 200)["verdict"] == "vsync"
