"""A program's GPU objects, from its GL calls to the report."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from harness.needs import need_feature
from harness.paths import BUILD, SOURCE
from harness.run import gputop, record, report, run

OBJECTS = BUILD / "tests/memory/objects"


@pytest.fixture(autouse=True)
def with_the_probe():
    need_feature("HAVE_EGL")


def memory(*arguments, **options):
    (process,) = report(record(OBJECTS, *arguments, **options))["gpu_memory"]
    return process


def sizes(process):
    """Of the images, and of the buffers that have a label."""
    return {group["description"]: group["bytes"] for group in process["largest"]
            if group["kind"] != "buffers" or "'" in group["description"]}


def test_sizes_count_mipmaps_layers_samples_and_blocks():
    process = memory("sizes")
    assert sizes(process) == {
        "128x32 RGBA8 'resized'": 128 * 32 * 4,
        "256x256 RGBA8 with mipmaps 'mipmapped'": sum(4 * 4 ** level for level in range(9)),
        "64x64 DXT5 'compressed'": 64 * 64,
        "32x32 RG16F array of 5 'layers'": 32 * 32 * 4 * 5,
        "50x50 RGBA8 with 4 samples 'samples'": 50 * 50 * 4 * 4,
        "16x16 RGBA16F cube 'sky'": 16 * 16 * 8 * 6,
        "100x10 DEPTH24_STENCIL8 renderbuffer with 4 samples": 100 * 10 * 4 * 4,
        "buffer of 2 to 4 KiB '<b>\033[31m\ufffd'": 3000,
    }
    assert process["kinds"]["textures"]["count"] == 6
    assert process["bytes"] == sum(kind["bytes"] for kind in process["kinds"].values())
    assert process["peak_bytes"] == process["bytes"] + 512 * 512 * 4
    assert process["leaked_bytes"] is None
    text = gputop("report", "run.gputop").stdout
    assert "too short to tell" in text and "\033" not in text


def test_bindings_are_followed():
    assert sizes(memory("bindings")) == {
        "buffer of 4 to 8 KiB 'first'": 5000, "buffer of 64 to 128 B 'second'": 100,
        "10x10 RGBA8 'unit'": 400, "20x20 RGBA8 'popped'": 1600, "2x2 RGBA8 'pushed'": 16,
    }


def test_objects_belong_to_their_share_group():
    assert sizes(memory("sharing")) == {
        "2x2 RGBA8 'own'": 16, "8x8 RGBA8 'shared'": 256, "4x4 RGBA8 'apart'": 64,
    }


def test_a_leak_is_told_from_what_was_loaded_and_from_churn():
    process = memory("leak", 400)
    (leak,), (churn,) = process["leaks"], process["churn"]
    assert (leak["description"], leak["count"]) == ("64x64 RGBA8", 400)
    assert leak["bytes"] == process["leaked_bytes"] == 400 * 64 * 64 * 4
    assert leak["bytes_per_frame"] == pytest.approx(64 * 64 * 4)
    assert (churn["description"], churn["per_frame"]) == ("64x64 RGBA8", 2)
    assert "400 x 64x64 RGBA8, 6.25 MiB, 16.0 KiB a frame" in gputop("report", "run.gputop").stdout


def test_the_creators_are_named_without_cpu_samples():
    need_feature("HAVE_CPU")
    # gputop reads the stacks' files through the living process, so the program never ends.
    process = memory("leak", 1000000, 5, flags=["--frames", 300])
    (leak,), (churn,) = process["leaks"], process["churn"]
    assert (leak["creator"], churn["creator"]) == ("new_canvas", "use_scratch")
    assert "main" in leak["stack"]


def test_copying_a_stack_does_not_trip_the_programs_address_sanitizer():
    need_feature("HAVE_CPU")
    run("gcc", "-O2", "-fsanitize=address", "-I", SOURCE, "-include", BUILD / "config.h",
        SOURCE / "tests/memory/objects.c", SOURCE / "tests/probe/surface.c", "-o", "sanitized",
        "-lepoxy", "-lX11")
    capture = record("./sanitized", "leak", 1000000, 1, flags=["--frames", 300],
                     env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    assert [leak["creator"] for leak in report(capture)["gpu_memory"][0]["leaks"]] == ["new_canvas"]


def test_a_leak_of_objects_that_all_differ():
    (leak,) = memory("varied_leak", 400)["leaks"]
    assert (leak["description"], leak["count"]) == ("texture of varying size or label", 400)
    assert leak["bytes"] == sum(width * 2 * 4 for width in range(1, 401))


def test_a_leak_of_fences():
    (leak,) = memory("fence_leak", 400)["leaks"]
    assert (leak["kind"], leak["count"], leak["bytes"]) == ("sync_objects", 400, 0)


def test_caches_levels_fences_and_streaming_are_no_findings():
    process = memory("steady", 400)
    assert (process["leaks"], process["churn"], process["leaked_bytes"]) == ([], [], 0)


def test_the_frame_limit_holds_for_memory():
    (leak,) = memory("fence_leak", 100000, flags=["--frames", 200])["leaks"]
    assert 200 * 8 / 9 <= leak["count"] <= 200


def test_a_quiet_program_that_is_stopped_is_judged_on_all_its_frames():
    process = memory("bindings", 1000000, 1, flags=["--frames", 100])
    assert (process["leaks"], process["leaked_bytes"]) == ([], 0)


def test_a_killed_program_is_counted_to_its_last_frame():
    assert sizes(memory("killed", status=None)) == {"256x256 RGBA8 'late'": 256 * 256 * 4}


def test_a_forked_child_has_figures_of_its_own():
    child, parent = report(record(OBJECTS, "forked"))["gpu_memory"]
    assert sizes(parent) == {"8x8 RGBA8 'before'": 256}
    assert sizes(child) == {"8x8 RGBA8 'before'": 256, "16x16 RGBA8 'child'": 1024}


def test_a_program_that_closes_our_descriptor():
    assert sizes(memory("closes_descriptors")) == {"8x8 RGBA8 'after'": 256}


def test_objects_past_the_limit_are_counted_and_explained():
    whole = report(record(OBJECTS, "too_many"))
    (process,) = whole["gpu_memory"]
    assert sum(kind["count"] for kind in process["kinds"].values()) == 1 << 20
    assert process["kinds"]["buffers"]["count"] + process["untracked"] == 1100000
    assert any("over 1048576 GPU objects" in notice["text"] for notice in whole["notices"])


def sources(capture):
    with closing(sqlite3.connect(capture)) as database:
        return database.execute("SELECT hash, stage, source FROM shader_sources").fetchall()


def test_shader_source_is_kept_only_when_asked_for(monkeypatch):
    assert sources(record(OBJECTS, "shaders")) == []
    monkeypatch.setenv("GPUTOP_SHADER_SOURCE", "1")
    first = sources(record(OBJECTS, "shaders", name="first.gputop"))
    (vertex,) = [row for row in first if "vec4(7)" in row[2]]
    assert vertex[1] == "vertex" and vertex[2].endswith(f"/*{'the end':>18000}*/")
    assert [row[1] for row in first if row[0] == vertex[0]] == ["vertex", "fragment"]
    assert sources(record(OBJECTS, "shaders", name="second.gputop")) == first


def test_budgets_judge_the_peak_and_the_leak():
    capture = record(OBJECTS, "leak", 400)
    leaked, peak = 400 * 64 * 64 * 4, 441 * 64 * 64 * 4
    for key, value in ("leaked_bytes", leaked), ("peak_bytes", peak):
        gputop("report", "--budget", f"gpu_memory.{key}={value}", capture)
        gputop("report", "--budget", f"gpu_memory.{key}={value - 1}", capture, status=1)


def test_a_saved_window_has_the_leak_so_far():
    gputop("record", "--keep", 5, "--trigger", "frame_ms>400", "-o", "saved", "--",
           OBJECTS, "leak_then_stall", 310)
    (capture,) = Path("saved").glob("*.gputop")
    (leak,) = report(capture)["gpu_memory"][0]["leaks"]
    assert leak["description"] == "64x64 RGBA8" and 300 * 8 / 9 <= leak["count"] <= 310
