"""The page, in Chromium. Every test also fails on an error in the browser's console."""

import importlib.util
import os
import re
import shlex
import signal
from pathlib import Path

import pytest
from harness import web
from harness.client import CLIENT
from harness.needs import need, need_feature, need_program
from harness.paths import BINDIR, GPUTOP
from harness.run import background, gputop, record, report, wait_for
from vulkan import support as vulkan

TABS = ["summary", "timeline", "bottom-up", "flame", "counters", "devices", "log", "experiments"]
FRAMES = "#tracks [aria-label='Frame time']"
ENDLESS = (CLIENT, "--frames", 0, "--sleep-ms", 10)
RUN_S = 10.053
ENTER, ESCAPE, LEFT, RIGHT, DOWN = "\ue007", "\ue00c", "\ue012", "\ue014", "\ue015"


@pytest.fixture(scope="module")
def browser():
    need_program("chromium")
    need_program("chromedriver")
    need(importlib.util.find_spec("selenium"), "python3-selenium")
    with importlib.import_module("harness.browser").chromium() as page:
        yield page


@pytest.fixture
def page(browser):
    yield browser
    problems = browser.problems()
    browser.driver.get("about:blank")
    # The browser itself logs each try to reach a server that is closing or has ended.
    assert [each for each in problems if not re.search("net::ERR_CONN|status of 503", each)] == []


@pytest.fixture(scope="module")
def saved(scene, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "report.html"
    gputop("report", "--html", "-o", path, scene)
    return path


@pytest.fixture(params=["served", "saved"])
def address(request):
    """The same run, from a server and from a file."""
    if request.param == "saved":
        return request.getfixturevalue("saved").as_uri()
    return request.getfixturevalue("viewer").url


def frame_count(page):
    found = re.search(r"([\d,]+) frames", page.text("[aria-label='Frame rate']"))
    return int(found[1].replace(",", "")) if found else 0


def ink(page, selector, variable):
    """Where along a canvas, from 0 to 1, a colour of the theme is in its upper part."""
    return page.script("""
        const canvas = document.querySelector(arguments[0] + " canvas");
        const hex = getComputedStyle(document.documentElement).getPropertyValue(arguments[1]);
        // Chromium warns of repeated reads from one canvas.
        const copy = new OffscreenCanvas(canvas.width, 90).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        const { data, width } = copy.getImageData(0, 0, canvas.width, 90);
        const found = new Set();
        for (let i = 0; i < data.length; i += 4) {
          if ((data[i] << 16 | data[i + 1] << 8 | data[i + 2]) === parseInt(hex.slice(1), 16))
            found.add(((i / 4) % width - 62) / (width - 62));
        }
        return [...found];""", selector, variable)


def test_the_summary_has_the_known_figures(page, address):
    page.open(address)
    assert page.text("#verdict h2") == "GPU-bound"
    assert "99.5 fps 1,000 frames" in page.text("[aria-label='Frame rate']")
    assert "Frame 10.1 ms 10.0 ms 10.0 ms 10.0 ms 10.0 ms 30.0 ms 43.0 ms" in page.text(
        "#percentiles")
    assert "1 shader hitch" in page.text("#findings")
    assert "shadows 1.00 ms 2.00 ms 2.00 ms 21.1%" in page.text("#passes")
    assert "physics game 2.00 s" in page.text("#hotspots")
    assert "step engine 1,000 2.00 s" in page.text("#tasks")
    assert page.count(".histogram canvas") == 2


def test_dragging_filters_every_table_and_can_be_undone(page, address):
    page.open(address + "#timeline")
    page.drag(FRAMES, 0.65, 0.85)
    assert page.text("#range").startswith("6.53 s – 8.55 s")
    assert page.text("#hitches tbody") == "700 7.02 s 30.0 ms cpu load_level"
    assert page.text("#hotspots tbody").startswith("draw_menu")
    assert ("closest range" in page.text()) == address.startswith("file:")
    for tab, present, absent in [("bottom-up", "draw_menu", "draw_scene"),
                                 ("flame", "draw_menu", "draw_scene"),
                                 ("log", "None here", "Recompiling"),
                                 ("devices", "80.0%", "60.0%")]:
        page.click(f"#tab-{tab}")
        assert present in page.text("main") and absent not in page.text("main")
    page.click("#tab-summary")
    page.drag("#overview", 0.1, 0.3)
    assert page.text("#hitches tbody") == "200 1.99 s 43.0 ms shader glLinkProgram"
    page.click("#undo")
    assert page.text("#range").startswith("6.53 s")
    page.click("#reset")
    assert frame_count(page) == 1000


def test_spikes_are_drawn_and_a_click_explains_them(page, address):
    page.open(address + "#timeline")
    assert {round(x, 1) for x in ink(page, FRAMES, "--cpu")} == {0.2, 0.7}
    page.drag(FRAMES, 7.04 / RUN_S, 7.04 / RUN_S)
    assert "Frame 700" in page.text("#frame") and "Hitch: cpu" in page.text("#frame")
    assert page.text("#frame .stack") == "load_level run_frame main"
    page.click("#zoom-to-frame")
    assert "(90.0 ms)" in page.text("#range")
    page.mouse("mouseMoved", "[aria-label='GPU passes']", 0.35, y=48)
    page.wait_text(".tooltip", "shadows 2.00 ms")


def test_a_saved_report_is_small_and_asks_for_nothing(page, saved):
    assert saved.stat().st_size < 5 << 20
    page.open(saved.as_uri())
    page.press("2345678")
    assert page.script("return performance.getEntriesByType('resource').length") == 0
    assert page.text("#status") == "Saved report"


def test_the_keyboard_does_everything(page, viewer):
    page.open(viewer.url)
    page.press("n")
    assert "33.0 ms of it in glLinkProgram" in page.text("#frame")
    page.press(".")
    assert "Frame 201" in page.text("#frame")
    page.press("\ue00cw")
    assert page.count("#frame") == 0 and "(6.03 s)" in page.text("#range")
    page.press("u4")
    assert page.text("#range") == "Whole run (10.1 s)"
    page.press(DOWN * 3)
    assert page.text("#flame-focus").startswith("run_frame: 6.05 s")
    page.press("3/load")
    assert page.text("#tree tbody") == "load_level game 20.0 ms 0.3%"
    page.press("\ue00c?")
    assert "Undo the zoom" in page.text("dialog[open]")
    page.press("\ue007")
    assert page.count("dialog[open]") == 0


def test_graphs_are_asked_for_before_tables(page, viewer):
    page.open(viewer.url + "#timeline")
    page.press("w")
    asked = page.script("return performance.getEntriesByType('resource').map((each) => each.name)")
    assert [re.search(r"api/(\w+)", url)[1] for url in asked if "from=" in url] == [
        "timeline", "summary"]


def test_the_wheel_zooms_at_the_pointer(page, viewer):
    page.open(viewer.url + "#timeline")
    page.mouse("mouseWheel", FRAMES, 0.001, deltaX=0, deltaY=-300, modifiers=2)
    page.wait_text("#range", "0.01 s – 3.70 s")


def test_runs_with_little_in_them_show_every_view(page, scene):
    gputop("export", "--format", "mangohud", "-o", "log.csv", scene)
    gputop("record", "-o", "empty.gputop", "--", "true", status=None)
    for arguments, view, words in ((["log.csv"], True, "99.5 fps"),
                                   (["empty.gputop", scene], True, "context appeared"),
                                   ([], False, "Waiting for a program")):
        with web.serve(*arguments, view=view) as server:
            page.open(server.url)
            page.press("987654321")
            assert words in page.text("main") and page.count("[role=alert]") == 0


def test_the_tree_opens_groups_and_keeps_to_hitches(page, viewer):
    page.open(viewer.url + "#bottom-up")
    page.click("#tree tbody tr")
    assert page.text("#tree td.name").split()[1:3] == ["run_frame", "main"]
    page.choose("Grouping", "thread")
    assert page.text("#tree td.name").startswith("render")
    page.script("document.querySelector('.tools select').focus()")
    page.press("4")
    assert page.count("#flame-graph") == 0
    page.click(".tools .check")
    assert "65.0 ms 100.0%" in page.text("#tree")


def test_a_spike_that_is_cut_off_says_so_and_keeps_its_parts(page):
    rows = ["frame,frame_ms,cpu_ms,wait_ms,swap_ms,gpu_ms"]
    rows += [f"{n},500,100,400,0,300" if n == 100 else f"{n},10,9,1,0,5" for n in range(1, 201)]
    Path("spike.csv").write_text("\n".join(rows) + "\n")
    with web.serve("spike.csv", view=True) as server:
        page.open(server.url + "#timeline")
        assert ink(page, FRAMES, "--wait") and not ink(page, FRAMES, "--cpu")
        assert ink(page, "[aria-label='GPU time']", "--bad")
        page.click("#tracks .check")
        assert not ink(page, "[aria-label='GPU time']", "--bad")


def test_a_narrow_window_leaves_room_for_the_graphs(page, viewer):
    page.resize(420, 900)
    try:
        page.open(viewer.url + "#timeline")
        page.press("n")
        for selector, least in ((FRAMES, 250), ("#frame", 400)):
            assert page.script("return document.querySelector(arguments[0]).clientWidth",
                               selector) > least
    finally:
        page.resize()


def test_an_empty_table_blames_the_right_thing(page, viewer):
    page.open(viewer.url + "#log")
    page.press("/zz")
    assert "None here" in page.text("main") and "--debug-context" not in page.text("main")
    page.press("\ue00c6/zz")
    assert "No process is known" not in page.text("main")


def test_the_theme_switches_and_is_remembered(page, viewer):
    def background():
        return page.script("return getComputedStyle(document.body).backgroundColor")

    page.open(viewer.url + "#timeline")
    before = background()
    page.click("#theme")
    assert ink(page, FRAMES, "--cpu")
    page.open(viewer.url)
    assert background() != before
    page.click("#theme")
    assert background() == before


def test_two_runs_side_by_side(page, scene):
    new = web.write_scene(Path("new.gputop"), extra_us=2000)
    with web.serve(scene, new, view=True) as server:
        page.open(server.url)
        assert "slower" in page.text("#outcome") and "shadows" in page.text("#outcome")
        assert "2.00 ms 4.00 ms +100.0%" in page.text("main")
        assert page.count("main .time-chart canvas") == 2
        page.click("#tab-summary")
        page.choose("Run", "New")
        assert "12.0 ms" in page.text("[aria-label='Median frame']")


def test_names_from_the_program_stay_text(page, hostile_scene):
    gputop("report", "--html", "-o", "report.html", hostile_scene)
    with web.serve(hostile_scene, hostile_scene, view=True) as server:
        for url, tabs in ((server.url, TABS + ["compare"]),
                          (Path("report.html").resolve().as_uri(), TABS)):
            page.open(url + "#summary")
            page.press("n")
            page.mouse("mouseMoved", "#overview", 2.01 / RUN_S)
            page.wait_text(".tooltip", "<img src=x")
            for tab in tabs:
                page.script(f"document.getElementById('tab-{tab}').click()")
                page.settle()
                if tab == "compare":
                    page.click("#outcome .check")
                assert tab == "experiments" or "<img src=x onerror=" in page.text("main")
                assert page.count("img, b") == 0
            assert page.script("return window.hacked") is None


def test_a_live_run_is_followed_paused_controlled_and_outlived(page):
    program = (CLIENT, "--frames", 0, "--sleep-ms", 10, "--draws", 1, "--vertices", 9)
    with web.serve("--shader-source", *program) as server:
        page.open(server.url)
        first = wait_for(lambda: frame_count(page), "frames")
        wait_for(lambda: frame_count(page) > first, "more frames")
        assert page.text("#status") == "Live"
        page.click("#pause")
        paused = frame_count(page)
        server.stream(frames=server.stream()["frames"] + 150)
        assert (page.text("#status"), frame_count(page)) == ("Paused", paused)
        page.click("#pause")
        page.click("#tab-counters")
        page.choose("Counter set", server.stream()["sets"][0]["name"])
        page.wait_text("main", "vertices_submitted 9 9 9")
        page.choose("Counter set", "No counter set")
        page.wait_text("main", "Pick a counter set to start collecting it")
        assert "vertices_submitted" not in page.text("main")
        page.click("#tab-experiments")
        page.click("#scissor input")
        page.wait_text("#experiment-results", "1x1 scissor")
        page.script("location.hash = '#experiments?window=0.2'")
        page.settle()
        assert "unchanged" in page.text("#experiment-results")
        page.script("location.hash = '#shaders'")
        page.wait_text("main", "gl_Position")
        page.click("#time-draws")
        page.wait_text("#frame-draws", " 9 ")
        link = page.script("return document.getElementById('download').getAttribute('href')")
        assert server.request("/" + link).body.startswith(b"SQLite")
    wait_for(lambda: page.count("#save-page"), "the server's end")
    page.click("#tab-timeline")
    assert page.count(f"{FRAMES} canvas") == 1
    page.click("#tab-summary")
    assert frame_count(page) > paused


def test_with_the_server_gone_no_figure_passes_for_another(page, scene):
    with web.serve(scene, view=True) as server:
        page.open(server.url)
        page.press("n")
    page.wait_text("#status", "Disconnected")
    assert "43.0 ms" in page.text("#frame") and "shader hitch" in page.text("main")
    page.press(".")
    assert "Frame 201" in page.text("#frame h2") and "no longer serving" in page.text("#frame")
    for keys in "w", "3":
        page.press(keys)
        assert "no longer serving" in page.text("main") and "shader hitch" not in page.text("main")


def test_it_reconnects_to_a_new_server_with_the_token(page, scene):
    Path("token").write_text("a-token-that-never-changes")
    flags = ("--listen", "0.0.0.0", "--token-file", "token")
    with web.serve(*flags, scene, view=True) as server:
        page.open(f"{server.url}?token={server.token}")
        assert frame_count(page) == 1000
        server.process.kill()
    page.wait_text("#status", "Reconnecting")
    short = web.write_scene(Path("short.gputop"), frames=100)
    with web.serve(*flags, short, view=True, port=server.port):
        wait_for(lambda: frame_count(page) == 100, "the new run")
    with web.serve("--listen", "0.0.0.0", short, view=True, port=server.port):
        page.wait_text("main", "restarted with a new token")
    page.problems()


def test_the_address_holds_the_view(page, address):
    def view():
        page.settle()
        return page.text("#range"), page.text("#frame h2"), page.text("#tree td.name").split()[:1]

    page.open(address + "#bottom-up")
    page.press("n")
    page.choose("Grouping", "module")
    before = view()
    page.drag("#overview", 0.1, 0.3)
    after = view()
    assert after[0].startswith("1.01 s – 3.0") and after[1:] == ("Frame 200", ["game"])
    page.driver.refresh()
    assert view() == after
    page.mouse("mouseMoved", "#overview", 7.03 / RUN_S)
    page.wait_text(".tooltip", "Hitch: cpu")
    page.driver.back()
    wait_for(lambda: view() == before, "the view before")


def test_a_zoom_inside_a_hitch_keeps_the_hitch(page, viewer):
    page.open(viewer.url + "#timeline?from=7.03&to=7.04")
    assert page.text("#hitches tbody") == "700 7.02 s 30.0 ms cpu load_level"
    assert viewer.api("tree", from_=7.03, to=7.04, slow=1)["nodes"][0]["name"] == "load_level"


def test_what_a_log_does_not_tell_is_drawn_as_unknown(page):
    Path("log.csv").write_text("frame,frame_ms,swap_ms\n" + "".join(
        f"{n},10,1\n" for n in range(1, 50)))
    with web.serve("log.csv", view=True) as server:
        page.open(server.url + "#timeline?frame=20")
        assert page.text("#frame .legend") == "Unknown 9.00 ms Swap 1.00 ms"
        assert page.text("#tracks .legend") == "Swap Unknown"


def cut_off(page):
    return page.script("""
        const parts = "html, main, aside, .card, .table, .tile, td.number, dd";
        return [...document.querySelectorAll(parts)]
          .filter((each) => each.scrollWidth > each.clientWidth + 1)
          .map((each) => each.id || each.innerText);""")


def test_no_figure_is_cut_off_in_a_small_window(page, viewer):
    page.resize(800, 600)
    try:
        page.open(viewer.url + "#summary?frame=200")
        for tab in TABS:
            page.click(f"#tab-{tab}")
            assert cut_off(page) == []
    finally:
        page.resize()


def test_no_figure_of_the_summary_is_cut_off_at_any_width(page):
    """A real run has the longest labels."""
    need_feature("HAVE_DEMO")
    capture = record(BINDIR / "gputop-demo", "--offscreen", "--frames", 90, "--hitch", "all")
    with web.serve(capture, view=True) as server:
        page.open(server.url)
        try:
            for width in range(500, 1600, 25):
                page.resize(width)
                assert cut_off(page) == [], width
        finally:
            page.resize()


def test_the_keyboard_opens_any_frame_scrolls_and_walks_a_tree(page, viewer):
    def focused():
        return page.script("return document.activeElement.innerText").split()[0]

    page.open(viewer.url)
    page.press("\ue00f")
    wait_for(lambda: page.script("return document.querySelector('main').scrollTop"), "a scroll")
    page.press("g537" + ENTER)
    assert page.text("#frame h2") == "Frame 537"
    page.press(ESCAPE + "3" + DOWN + RIGHT + RIGHT)
    assert focused() == "run_frame"
    page.press(LEFT + LEFT + LEFT)
    assert "run_frame" not in page.text("#tree") and focused() == "draw_scene"
    page.press("4" + DOWN * 3)
    assert page.text("#flame-legend") == "game callers of run_frame"


def test_a_saved_page_says_what_it_cannot_open(page, saved):
    page.open(saved.as_uri() + "#timeline?frame=200")
    assert page.count("#frame header button:disabled") == 2
    page.mouse("mouseMoved", FRAMES, 0.5)
    page.wait_text(".tooltip", "does not hold")
    page.drag(FRAMES, 0.5, 0.5)
    assert page.text("#frame h2") == "Frame 200"


def test_an_ended_run_stays_until_the_user_lets_it_go(page, scene, tmp_path):
    def view():
        page.settle()
        return page.text("#range"), page.text("#frame"), page.text("#percentiles")

    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                {"behavior": "allow", "downloadPath": str(tmp_path)})
    with web.serve(*ENDLESS) as server:
        stream = server.stream(frames=80)
        page.open(server.url + "#summary?from=0.1&to=0.777&frame=33")
        before = view()
        os.kill(stream["pid"], signal.SIGSEGV)
        page.wait_text("#status", "Crashed: killed by SIGSEGV")
        page.driver.refresh()
        assert view() == before
        page.click("#download")
        wait_for((tmp_path / "client.gputop").exists, "the capture")
        assert report(tmp_path / "client.gputop")["contexts"][0]["frames"] >= 80
    wait_for(lambda: page.count("#save-page"), "the server's end")
    assert view() == before
    with web.serve(scene, view=True, port=server.port):
        page.wait_text("#new-run", "A new run has started")
        assert view() == before
        page.click("#save-page")
        wait_for((tmp_path / "client.html").exists, "the page")
        address = page.script("return location.hash")
        page.click("#new-run button")
        assert frame_count(page) == 1000
    page.open((tmp_path / "client.html").as_uri() + address)
    assert view() == before


def test_the_page_stays_with_its_program_and_says_how_it_is(page):
    with web.serve() as server:
        page.open(server.url + "#summary")
        hint = page.text(".empty code").removesuffix(" gputop --remote PROGRAM")
        script = f'PATH={shlex.quote(str(GPUTOP.parent))}:$PATH; {hint}; exec "$@"'
        with background("sh", "-c", script, "sh", *ENDLESS) as first:
            wait_for(lambda: frame_count(page), "frames")
            page.click("#tab-experiments")
            page.click("#scissor input")
            with background("sh", "-c", script, "sh", CLIENT, "--frames", 0, "--sleep-ms", 1):
                wait_for(lambda: any(each["pid"] != first.pid and each["frames"] > 600 for each in
                                     server.api("session")["runs"][0]["streams"]), "a faster one")
                page.wait_text("[aria-label=Context]", "experiment on")
                assert page.count("#scissor input:checked") == 1
            page.press("1m")
            page.wait_text("#overview .marks", "mark 1")
            first.send_signal(signal.SIGSTOP)
            page.wait_text("#status", "No frame for")
            assert page.text("[aria-label='Frame rate'] strong") == "0 fps"
            rates = re.findall(r"^gputop_frame_rate\S+ (\S+)", server.request("/metrics").text,
                               re.MULTILINE)
            assert rates == ["0", "0"]
            first.kill()
        page.wait_text("#status", "Crashed or killed")


def test_a_failed_download_says_why_and_the_message_goes(page):
    with web.serve(*ENDLESS, env={**os.environ, "TMPDIR": "/nonexistent"}) as server:
        page.open(server.url)
        page.click("#download")
        page.wait_text("#message", "could not be downloaded: cannot make /nonexistent")
        wait_for(lambda: page.count("#message[hidden]"), "the message to go")
    page.problems()


def test_the_driver_s_time_is_listed_by_gl_function(page):
    need_feature("HAVE_CPU")
    capture = record(CLIENT, "--frames", 200, "--draws", 200, flags=["--cpu"])
    gputop("report", "--html", "-o", "run.html", capture)
    expected = [row["function"] for row in report(capture)["cpu"]["driver"]][:8]
    assert "glDrawArrays" in expected
    with web.serve(capture, view=True) as server:
        for address in (server.url, Path("run.html").resolve().as_uri()):
            page.open(address)
            assert page.text("#driver tbody td:first-child") == " ".join(expected)


def test_each_vulkan_queue_has_a_lane_with_its_passes(page):
    with vulkan.anv(real_time=1):
        capture = record(vulkan.CLIENT, "compute", flags=["--detail", "full"])
    with web.serve(capture, view=True) as server:
        stream = server.stream()["id"]
        # With two frames in flight, the GPU does frame 10 somewhere between these.
        begin, end = (server.api("frame", stream=stream, frame=n)["time_s"] for n in (9, 13))
        lane, = (track for track in server.api("timeline", from_=begin, to=end)["tracks"]
                 if track["name"] == "graphics queue 0")
        scene = next(each for each in lane["slices"]
                     if lane["names"][each[3]] == "scene" and each[0] > begin)
        page.open(f"{server.url}#timeline?from={begin}&to={end}")
        assert page.count("#tracks [aria-label='compute queue 0']") == 1
        page.open(f"{server.url}#timeline?from={scene[0]}&to={scene[1]}")
        page.mouse("mouseMoved", "[aria-label='graphics queue 0']", 0.5, y=28)
        page.wait_text(".tooltip", "scene 4.00 ms")
