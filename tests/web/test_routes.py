"""The JSON routes, on a capture whose numbers scene.h gives."""

import json
import shutil
from pathlib import Path

import pytest
from harness import web
from harness.run import gputop, report
from pytest import approx


def track(timeline, name):
    return next(each for each in timeline["tracks"] if each["name"] == name)


def test_the_session_describes_the_run(viewer):
    session = viewer.api("session")
    run, = session["runs"]
    stream, = run["streams"]
    assert (session["version"], session["live"], run["name"]) == (1, False, "base.gputop")
    assert (run["from_s"], run["to_s"]) == approx((0, 10.053))
    assert (stream["pid"], stream["frames"], stream["set"]) == (4242, 1000, "pipeline")
    assert stream["counters"][0]["description"] == "Vertices sent"
    power = next(r for r in run["devices"][0]["readings"] if r["kind"] == "power")
    assert (power["latest"], power["problem"]) == (None, "no power sensor")


def test_the_report_is_the_one_that_the_command_prints(viewer, scene):
    assert viewer.api("report") == report(scene)
    assert (viewer.api("report", from_=1, to=3)["contexts"][0]["frame_ms"] ==
            report(scene, "--from", 1, "--to", 3)["contexts"][0]["frame_ms"])


def test_a_range_filters_frames_hotspots_and_devices(viewer):
    early, late = viewer.api("summary", from_=0.005, to=1.005), viewer.api("summary", last=4)
    assert (early["contexts"][0]["frames"], early["contexts"][0]["hitches"]) == (100, [])
    assert [hitch["frame"] for hitch in late["contexts"][0]["hitches"]] == [700]
    assert [each["hotspots"][0]["function"] for each in (early, late)] == [
        "draw_scene", "draw_menu"]
    assert [each["devices"][0]["levels"][0]["mean"] for each in (early, late)] == approx([40, 80])


@pytest.mark.parametrize("width", [1, 7, 100, 4096])
def test_the_timeline_is_no_wider_than_asked_and_keeps_spikes(viewer, width):
    points = track(viewer.api("timeline", width=width), "Frame time")["points"]
    assert len(points) <= min(width + 1, 1000)
    assert max(points, key=lambda point: point[4])[4:] == [43, 200, 39, 1, 3]
    assert min(point[2] for point in points) == 10


def test_a_close_up_has_every_kind_of_track(viewer):
    timeline = viewer.api("timeline", from_=1.98, to=2.04)

    def slices(name):
        lane = track(timeline, name)
        return [(lane["names"][each[3]], each[2], round(each[0], 6), each[5])
                for each in lane["slices"]]

    assert slices("shader") == [("glLinkProgram", 0, 1.995, 33)]
    assert ("shadows", 2, 1.99025, 2) in slices("GPU passes")
    assert ("Swap", 0, 2.03, 3) in slices("CPU passes")
    assert ("step", 1, 1.99, 2) in slices("render")
    running_ms = sum(busy for name, _, _, busy in slices("render") if name == "Running")
    assert running_ms == approx(6 + 39 + 6, abs=0.1)
    for name, value in {"GPU time": 9.5, "Draws": 12, "vertices": 36, "busy": 40}.items():
        assert {point[3] for point in track(timeline, name)["points"]} == {value}
    assert {each["group"] for each in viewer.api("timeline", tracks="calls,frames")["tracks"]} == {
        "calls", "frames"}


def test_a_frame_has_its_cause_and_stack(viewer):
    shader, busy, plain = (viewer.api("frame", stream=1, frame=n) for n in (200, 700, 5))
    assert (shader["hitch"]["cause"], shader["calls"][0]["total_ms"]) == ("shader", 33)
    assert busy["hitch"]["stack"] == ["load_level", "run_frame", "main"]
    assert (plain["hitch"], plain["frame_ms"], plain["dispatches"]) == (None, 10, None)
    assert plain["counters"] == {"vertices": 36}
    assert plain["passes"][1] == {"name": "shadows", "depth": 1, "cpu_ms": 1, "gpu_ms": 2}


def test_trees_go_both_ways_and_group(viewer):
    def rows(**parameters):
        return [(node["depth"], node["name"], round(node["total_s"], 3))
                for node in viewer.api("tree", from_=0, to=1, **parameters)["nodes"]]

    assert rows()[:3] == [(0, "draw_scene", 0.4), (1, "run_frame", 0.4), (2, "main", 0.4)]
    assert rows(top_down=1) == [(0, "main", 0.6), (1, "run_frame", 0.6), (2, "draw_scene", 0.4),
                                (2, "physics", 0.2)]
    assert (1, "step", 0.2) in rows(by="task")
    assert viewer.api("tree", slow=1)["total_s"] == approx(0.039 + 0.026)


def test_the_log_ties_messages_to_frames(viewer):
    message, = viewer.api("log")["messages"]
    assert (message["text"], message["first_frame"], message["first_s"]) == (
        "Recompiling a shader", 200, 2.033)


@pytest.mark.parametrize("path, status, words", [
    ("/api/timeline?width=0", 400, "from 1 to 4096"),
    ("/api/timeline?width=4097", 400, "from 1 to 4096"),
    ("/api/timeline?tracks=frames,x", 400, "tracks takes names"),
    ("/api/summary?from=nan", 400, "from takes a number"),
    ("/api/summary?to", 400, "to takes a number"),
    ("/api/summary?from=2&to=1", 400, "less than"),
    ("/api/summary?last=1&to=1", 400, "cannot go with"),
    ("/api/summary?form=1", 400, "no parameter 'form'"),
    ("/api/summary?run=1", 404, "one run"),
    ("/api/frame?frame=1", 400, "needs stream"),
    ("/api/frame?stream=9&frame=1", 404, "no stream 9"),
    ("/api/frame?stream=1&frame=1001", 404, "not recorded"),
    ("/api/compare", 404, "two files"),
    ("/api/", 404, "no such route"),
])
def test_a_bad_request_is_told_why(viewer, path, status, words):
    reply = viewer.request(path)
    assert (reply.status, words in reply.text) == (status, True), reply.text


def test_ranges_outside_the_run_are_empty(viewer):
    assert viewer.api("summary", from_=1e9)["contexts"][0]["frame_ms"] is None
    assert viewer.api("timeline", to=-1e9, tracks="frames")["tracks"] == []


def test_a_file_has_no_controls(viewer):
    assert viewer.request("/api/experiments?stream=1&scissor=1", "POST").status == 409
    assert viewer.request("/api/counter-set?device=1&set=", "POST").status == 409


def test_two_files_compare_as_the_command_does(scene):
    shutil.copy(scene, "base.gputop")
    web.write_scene(Path("new.gputop"), extra_us=2000)
    with web.serve("base.gputop", "new.gputop", view=True) as server:
        printed = gputop("compare", "--json", "base.gputop", "new.gputop", status=1).stdout
        assert server.api("compare") == json.loads(printed)
        assert server.api("summary", run=1)["contexts"][0]["frame_ms"]["p50"] == 12


def test_the_download_is_the_file_that_was_opened(scene):
    path = Path(shutil.copy(scene, "moved.gputop"))
    with web.serve(path, view=True) as server:
        path.unlink()
        path.write_text("something else")
        assert server.request("/api/capture").body == scene.read_bytes()


def test_an_imported_log_downloads_as_a_capture(scene):
    gputop("export", "--format", "csv", "-o", "log.csv", scene)
    with web.serve("log.csv", view=True) as server:
        Path("saved.gputop").write_bytes(server.request("/api/capture").body)
    assert Path("saved.gputop").read_bytes().startswith(b"SQLite")
    assert report("saved.gputop")["contexts"][0]["frames"] == 1000


def test_the_page_is_told_every_figure_that_a_report_has(viewer):
    keys = {figure["key"] for figure in viewer.api("session")["figures"]}
    context, = viewer.api("report")["contexts"]
    assert keys >= {"frame_ms", "dispatches", "spin_ms"}
    assert keys >= {key for key, value in context.items() if isinstance(value, dict)
                    and "p99" in value}
    assert keys <= viewer.api("frame", stream=1, frame=5).keys()
