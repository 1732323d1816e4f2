"""Other tools' logs, clean and after a spreadsheet."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness.needs import need_feature, need_if_possible, need_program
from harness.paths import SOURCE
from harness.run import background, frames, gputop, report, run, wait_for
from harness.synth import synthesize
from pytest import approx

SEEDS = SOURCE / "tests/capture/seeds/import"
SYSTEM = "os,cpu,gpu,ram,kernel,driver,cpuscheduler\nOS,CPU,GPU,1024,6.1,4.6 Mesa,\n"


@pytest.fixture(autouse=True)
def importers():
    need_feature("HAVE_IMPORT")


def load(text, *flags):
    Path("log").write_bytes(text if isinstance(text, bytes) else text.encode())
    return report("log", *flags)


def notices(result):
    return " ".join(notice["text"] for notice in result["notices"])


def refusal(text):
    Path("log").write_text(text)
    return gputop("report", "log", status=2).stderr


def mangohud(columns, times_ms, frametime_unit, elapsed_unit, step_ms=None):
    """A log with these frame times: of each frame, or one every `step_ms`."""
    lines, elapsed_ms = [], 0
    for time_ms in times_ms:
        elapsed_ms += step_ms or time_ms
        known = {"fps": f"{1000 / time_ms:g}", "frametime": f"{time_ms * frametime_unit:.10g}",
                 "elapsed": round(elapsed_ms * elapsed_unit), "cpu_load": 25, "gpu_temp": 60}
        lines.append(",".join(str(known.get(name, 0)) for name in columns.split(",")))
    return "\n".join(lines) + "\n"


SENSORS = "gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_mem_clock,gpu_vram_used"
NEWER = f"{SENSORS},gpu_power,ram_used"


@pytest.mark.parametrize("columns, frametime_unit, elapsed_unit, step_ms", [
    (f"fps,cpu_load,{SENSORS},ram_used,elapsed", 0, 1e3, 100),  # 0.5.1
    (f"fps,frametime,cpu_load,{SENSORS},ram_used,elapsed", 1e3, 1e6, 100),  # 0.6.1
    (f"fps,frametime,cpu_load,{NEWER},elapsed", 1e3, 1e6, None),  # 0.6.8
    (f"fps,frametime,cpu_load,{NEWER},elapsed", 1, 1e6, None),  # 0.6.9
    (f"fps,frametime,cpu_load,{NEWER},swap_used,process_rss,elapsed", 1, 1e6, 100),  # 0.7
    (f"fps,frametime,cpu_load,cpu_power,{NEWER},swap_used,process_rss,cpu_mhz,elapsed",
     1, 1e6, None),  # 0.8.2
])
@pytest.mark.parametrize("banner", [False, True])
def test_mangohud_layouts(columns, frametime_unit, elapsed_unit, step_ms, banner):
    head = (f"v1\nv0.8\n----SYSTEM INFO----\n{SYSTEM}----FRAME METRICS----\n" if banner else SYSTEM)
    result = load(f"{head}{columns}\n"
                  + mangohud(columns, [1, 4] * 50, frametime_unit, elapsed_unit, step_ms))
    context, = result["contexts"]
    assert (context["frames"], context["fps"]) == (100, approx(400))
    assert (context["low_1pct_fps"], context["renderer"]) == (approx(250), "GPU")
    assert context["gpu_ms"] is None and context["cpu_ms"] is None
    assert {name: stat["mean"] for name, stat in context["counters"].items()} == {
        "cpu_load": 25, "gpu_temp": 60}
    assert result["run"].get("sampled") == (step_ms and "100 ms")
    assert context["duration_s"] == approx(10 if step_ms else 0.25)
    assert ("is sampled" in notices(result)) == bool(step_ms)
    assert (result["run"]["source"], result["run"]["memory_bytes"]) == ("MangoHud log", "1048576")


def test_the_first_mangohud_logs_had_no_column_names():
    result = load(SYSTEM + mangohud("fps,cpu_load,gpu_load,elapsed", [10, 20] * 3, 0, 1e3, 100))
    assert result["contexts"][0]["frame_ms"]["mean"] == approx(15)
    assert result["run"]["sampled"] == "100 ms"


def test_a_bogus_first_frame_is_flagged_and_a_slow_one_is_kept():
    header, rest = "fps,frametime,elapsed\n", "".join(f"100,10,{i}0000000\n" for i in range(2, 9))
    result = load(f"{header}0.001,1000000,10000000\n{rest}")
    assert (result["contexts"][0]["frames"], result["contexts"][0]["fps"]) == (8, approx(100))
    assert "line 2" in notices(result) and "bogus" in notices(result)
    assert load(f"{header}2,500,10000000\n{rest}")["contexts"][0]["frame_ms"]["max"] == 500


def test_a_log_of_the_real_mangohud(mangohud):
    need_program("mangohud")
    need_program("glxgears")
    need_if_possible(not os.environ.get("GPUTOP_TEST_SANITIZED"), "a build without sanitizers")
    for seconds in (1, 4, 16):
        folder = Path(str(seconds)).resolve()
        folder.mkdir()
        settings = f"output_folder={folder},autostart_log=1,log_duration={seconds},log_interval=0"
        with background("mangohud", "--dlsym", "glxgears", stdout=subprocess.DEVNULL,
                        env={**os.environ, "MANGOHUD_CONFIG": f"{settings},fps_limit=60"}):
            wait_for(lambda: any(path.stat().st_size for path in folder.glob("*_summary.csv")),
                     "MangoHud's summary")
        log, summary = sorted(folder.iterdir())
        rows = list(csv.DictReader(log.read_text().splitlines()[2:]))
        if len(rows) > 2:
            break
    imported = frames(log)
    assert len(imported) == len(rows) > 1
    assert [float(row["frame_ms"]) for row in imported[1:]] == approx(
        [1000 / float(row["fps"]) for row in rows[1:]], rel=1e-3)
    assert "MangoHud summary" in gputop("report", summary, status=2).stderr

    exported = gputop("export", "--format", "mangohud", log).stdout.splitlines()
    original = log.read_text().splitlines()
    assert exported[0] == original[0]
    assert set(exported[2].split(",")) <= set(original[2].split(","))


@pytest.mark.parametrize("header", [
    "Runtime,MsBetweenPresents,MsInPresentAPI,Other",
    "Runtime,msBetweenPresents,msInPresentAPI,msGPUActive",
    "PresentRuntime,FrameTime,CPUWait,GPUBusy",
    "PresentRuntime,MsBetweenPresents,MsInPresentAPI,MsGPUBusy",
])
def test_presentmon_layouts(header):
    rows = "a.exe,7,0x10,DXGI,10,1,4\nb.exe,8,0x10,D3D9,20,2,NA\na.exe,7,0x20,DXGI,40,3,5\n" * 4
    contexts = load(f"Application,ProcessID,SwapChainAddress,{header}\n{rows}")["contexts"]
    assert [(c["command"], c["pid"], c["context"], c["drawable"], c["api"], c["frames"], c["fps"],
             c["swap_ms"]["mean"]) for c in contexts] == [
        ("a.exe", 7, 1, 16, "DXGI", 4, 100, 1), ("b.exe", 8, 1, 16, "D3D9", 4, 50, 2),
        ("a.exe", 7, 2, 32, "DXGI", 4, 25, 3)]
    assert [c["gpu_ms"] and c["gpu_ms"]["mean"] for c in contexts] == (
        [None] * 3 if "Other" in header else [4, None, 5])
    assert [c["pid"] for c in report("log", "--process", "b.exe")["contexts"]] == [8]
    assert "no process c.exe" in gputop("report", "--process", "c.exe", "log", status=2).stderr


def presents(columns, rows):
    return f"Application,ProcessID,SwapChainAddress,{columns}\n" + "".join(
        f"a.exe,7,0x10,{row}\n" for row in rows)


@pytest.mark.parametrize("columns, slow_rows", [
    ("MsBetweenPresents,MsInPresentAPI", ["10,70", "80,1"]),
    ("FrameTime,CPUWait", ["10,1", "80,70"]),
])
def test_a_slow_present_is_in_the_frame_that_it_delayed(columns, slow_rows):
    context, = load(presents(columns, ["10,1"] * 99 + slow_rows + ["10,1"] * 99))["contexts"]
    hitch, = context["hitches"]
    assert (hitch["frame"], hitch["cause"], hitch["cause_ms"]) == (101, "present", 70)
    assert all(float(row["swap_ms"] or 0) <= float(row["frame_ms"]) for row in frames("log"))


@pytest.mark.parametrize("columns, rows", [
    ("FrameType,FrameTime", ["AMD AFMF,0", "Application,20"]),
    ("FrameType,FrameTime", ["Application,20", "Application,0"]),
    ("FrameType,MsBetweenPresents,MsBetweenAppStart", ["AMD AFMF,20,0", "Application,20,20"]),
    ("FrameType,MsBetweenPresents,MsBetweenAppStart", ["Intel XeSS-FG,9,0", "Application,11,20"]),
    ("FrameType,MsBetweenPresents", ["Intel XeSS-FG,9", "Application,11"]),
    ("Frame Gen Multiplier,MsBetweenPresents", ["3,0.5", "3,19.3", "3,0.2"]),
])
def test_generated_frames_are_not_rendered_frames(columns, rows):
    result = load(presents(columns, rows * 50))
    context, = result["contexts"]
    assert (context["frames"], context["fps"], context["duration_s"]) == approx((50, 50, 1))
    assert f"{50 * len(rows) - 50} rows are frames that the driver generated" in notices(result)


@pytest.mark.parametrize("machine, gpu", [
    ("Board,Windows 10,Radeon,1800", "Radeon"), ("Board, Inc.,Windows 10,Radeon,1800", None)])
def test_ocat_describes_the_machine_in_its_first_row_only(machine, gpu):
    text = presents("MsBetweenPresents,Motherboard,OS,GPU,GPU Core Clock (MHz)",
                    [f"10,{machine}"] + ["10"] * 99)
    result = load(text.rstrip())
    context, = result["contexts"]
    assert (context["frames"], context["lost"], context["fps"]) == (100, 0, 100)
    assert (context["renderer"], context["counters"], result["notices"]) == (gpu, {}, [])
    assert "has only 3 of 8 cells" in notices(load(text + "a.exe,7,0x10\n"))


@pytest.mark.parametrize("columns, rows", [
    ("Dropped,MsBetweenPresents,MsBetweenDisplayChange,MsUntilDisplayed",
     ["0,10,20,7", "1,10,0,0"]),
    ("MsBetweenPresents,MsBetweenDisplayChange,MsUntilDisplayed", ["10,20,7", "10,NA,NA"]),
    ("FrameTime,CPUBusy,DisplayLatency,DisplayedTime", ["10,9,16,20", "10,9,NA,NA"]),
])
def test_what_reached_the_screen(columns, rows):
    context, = load(presents(columns, rows * 20))["contexts"]
    assert (context["frames"], context["dropped"]) == (40, 20)
    assert (context["display_ms"]["mean"], context["display_latency_ms"]["mean"]) == (20, 7)
    gputop("report", "--budget", "dropped=20", "--budget", "display_ms.max=20", "log")
    gputop("report", "--budget", "dropped=19", "log", status=1)
    assert load(presents("MsBetweenPresents", ["10"] * 9))["contexts"][0]["dropped"] is None


def means(context):
    return {name: stat["mean"] for name, stat in context["counters"].items()}


def test_frameviews_sensors():
    result = report(SEEDS / "frameview.csv")
    context, = result["contexts"]
    assert means(context) == approx({
        "gpu_load": 95, "gpu_core_clock": 2500, "gpu_temp": 61, "gpu_power": 200.5, "cpu_load": 20,
        "GPU0Util": 1, "GPU0Clk": 600, "GPU0Temp": 40, "Battery Drain Rate": -12.5})
    assert (context["renderer"], context["width"], context["height"]) == ("Card", 2560, 1440)
    assert (result["run"]["cpu"], result["run"]["os"]) == ("Chip", "Windows 11, build 1")
    assert context["counter_units"]["GPU0Clk"] == "MHz"


def test_a_capframex_capture():
    text = (SEEDS / "capframex.json").read_text()
    result = load("\ufeff" + text)
    context, = result["contexts"]
    assert (context["frames"], context["fps"], context["gpu_ms"]["mean"]) == (6, 10, 80)
    assert (context["command"], context["renderer"], context["api"]) == ("game.exe", "Card", "DX12")
    assert (context["width"], context["swap_ms"], context["swap_interval"]) == (1920, None, 0)
    assert means(context) == approx({"BetweenDisplayChange": 100, "gpu_load": 60, "gpu_power": 150})
    assert (result["run"]["source"], result["notices"]) == ("CapFrameX capture", [])

    capture = json.loads(text)
    capture["Runs"][1]["CaptureData"]["MsBetweenPresents"][0] = -1
    assert "Frame 5 is damaged" in notices(load(json.dumps(capture)))
    assert "is not valid JSON" in refusal(text[:200])
    assert "not a capture of CapFrameX's" in refusal('{"Runs": []}')


def test_an_impossible_reading_is_unknown():
    rows = "".join(f"100,10,{39000 if i == 5 else 39},{i + 1}0000000\n" for i in range(20))
    result = load(f"fps,frametime,gpu_temp,elapsed\n{rows}")
    assert means(result["contexts"][0]) == {"gpu_temp": 39}
    assert "gpu_temp above 150 C cannot be true" in notices(result)


def test_mangohuds_description_can_hold_commas():
    system = "OS,CPU,AMD Radeon (navi21, LLVM 15.0.6, DRM 3.49),1024,6.1,4.6 Mesa, git,schedutil"
    result = load(f"{SYSTEM.splitlines()[0]}\n{system}\nfps,frametime\n100,10\n")
    context, = result["contexts"]
    assert context["renderer"] == "AMD Radeon (navi21, LLVM 15.0.6, DRM 3.49)"
    assert (context["gl_version"], result["run"]["kernel"]) == ("4.6 Mesa, git", "6.1")
    assert result["run"]["memory_bytes"] == "1048576"


@pytest.mark.parametrize("step_ms", [None, 100])
def test_mangohud_logs_that_were_appended_are_one_run(step_ms):
    columns = "fps,frametime,elapsed"
    log = f"{SYSTEM}{columns}\n0,0,0\n" + mangohud(columns, [10] * 50, 1, 1e6, step_ms)
    result = load(log * 2)
    assert (result["contexts"][0]["frames"], result["contexts"][0]["lost"]) == (100, 0)
    assert result["to_s"] == approx(10 if step_ms else 1) and "damaged" not in notices(result)


@pytest.mark.parametrize("name, count, first, fps, low", [
    ("presentmon_2019_farcry", 1, 1171, 76.76, 29.49),
    ("mangohud_0.6.8_perframe", 1, 223, 58.23, 18.36),
    ("mangohud_0.6.8_versioned", 1, 20, 30.03, 29.84),
    ("presentmon_case0_default", 10, 197, 41.01, 2.84),
    ("presentmon_case0_v1", 10, 199, 40.86, 2.84),
    ("presentmon_case0_v2", 10, 197, 41.01, 2.76),
])
def test_real_logs(name, count, first, fps, low):
    path = Path(os.environ.get("GPUTOP_TEST_DATA", "."), "logs", f"{name}.csv")
    need_if_possible(path.exists(), "sample logs in GPUTOP_TEST_DATA")
    result = report(path)
    context = result["contexts"][0]
    assert (len(result["contexts"]), context["frames"]) == (count, first)
    assert (context["fps"], context["low_1pct_fps"]) == approx((fps, low), abs=0.005)
    assert "damaged" not in notices(result)
    if "farcry" in name:
        assert frames(path)[101]["swap_ms"] == "70.562"


def test_gputops_csv_comes_back():
    live = synthesize("run", "-d", "-r", 1, "-n", 5000)["contexts"][0]
    gputop("export", "--format", "csv", "-o", "log", "run")
    context, = report("log")["contexts"]
    for key in ("pid", "context", "drawable", "renderer", "frames", "fps", "frame_ms", "cpu_ms",
                "wait_ms", "swap_ms", "gpu_ms", "draws", "verdict", "hitches_by_cause", "width"):
        assert context[key] == live[key]
    assert context["counters"]["frame"] == live["counters"]["frame"]
    assert gputop("export", "--format", "csv", "log").stdout == Path("log").read_text()

    gputop("export", "--format", "csv", "--from", 10, "-o", "log", "run")
    assert report("log")["contexts"][0]["lost"] == 0
    assert report(SEEDS / "gputop.csv")["contexts"][0]["lost"] == 1


def rewrite(text, change=lambda cell: cell, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(
        [change(cell) for cell in row] for row in csv.reader(text.splitlines()))
    return out.getvalue()


def numbers(style):
    return lambda cell: style(cell) if re.fullmatch(r"-?\d+(\.\d+)?", cell) else cell


def grouped(cell):
    whole, point, rest = cell.partition(".")
    return f"{int(whole):,}{point}{rest}"


def padded(text):
    return "".join(f"{line}{',' * (40 - line.count(','))}\n" for line in text.splitlines())


def recased(text):
    return "".join(line.upper() if re.match("os,|fps,|App|pid,", line) else line
                   for line in text.splitlines(keepends=True))


DECIMAL_COMMA = numbers(lambda cell: cell.replace(".", ","))
SPREADSHEETS = {
    "semicolons": lambda text: rewrite(text, delimiter=";"),
    "tabs": lambda text: rewrite(text, delimiter="\t"),
    "decimal commas": lambda text: rewrite(text, DECIMAL_COMMA, delimiter=";"),
    "quoted decimal commas": lambda text: rewrite(text, DECIMAL_COMMA),
    "a column left as text": lambda text: re.sub(
        r";(\d),(\d+)\r", r";\1.\2\r", rewrite(text, DECIMAL_COMMA, delimiter=";")),
    "thousands": lambda text: rewrite(text, numbers(grouped)),
    "German thousands": lambda text: rewrite(
        text, numbers(lambda cell: grouped(cell).translate(str.maketrans(".,", ",."))),
        delimiter=";"),
    "byte order mark": lambda text: "\ufeff" + text,
    "UTF-16": lambda text: text.encode("utf-16"),
    "CR": lambda text: text.replace("\n", "\r"),
    "quotes": lambda text: rewrite(text, quoting=csv.QUOTE_ALL),
    "case": recased,
    "blank rows": lambda text: text.replace("\n", "\n,,,\n\n"),
    "title": lambda text: 'My "best" run; of 3, so far\n' + text,
    "padding": padded,
    "no last newline": str.rstrip,
    "everything": lambda text: "\ufeffTitle\r\n\r\n" + rewrite(
        recased(text), DECIMAL_COMMA, delimiter=";", quoting=csv.QUOTE_ALL),
}


@pytest.mark.parametrize("name", ["mangohud", "presentmon", "gputop"])
def test_a_spreadsheet_changes_nothing(name):
    text = (SEEDS / f"{name}.csv").read_text()
    clean = load(text)
    assert clean["contexts"][0]["fps"] == approx({"mangohud": 60, "presentmon": 75}.get(name, 100))
    for kind, change in SPREADSHEETS.items():
        result = load(change(text))
        for context in result["contexts"]:
            if name == "gputop":
                context["counters"] = {k.lower(): v for k, v in context["counters"].items()}
                context["counter_units"] = {k.lower(): "" for k in context["counter_units"]}
        assert (result["contexts"], result["notices"]) == (clean["contexts"], []), kind


@pytest.mark.parametrize("name", ["mangohud", "presentmon", "gputop"])
def test_a_real_spreadsheet_changes_nothing(name):
    need_program("ssconvert")
    shutil.copy(SEEDS / f"{name}.csv", "clean.csv")
    run("ssconvert", "-T", "Gnumeric_stf:stf_assistant", "-O", "separator=; eol=windows",
        "clean.csv", "saved.csv", env={**os.environ, "HOME": str(Path.cwd())})
    assert report("saved.csv")["contexts"] == report("clean.csv")["contexts"]


@pytest.mark.parametrize("row, problem", [
    ("100,ten,20000000", "frametime is 'ten', which is not a number"),
    ("100,-10,20000000", "out of range"),
    ("100,,20000000", "frametime has no value"),
    ("100,1\0,20000000", "not a number"),
    ("100,10", "only 2 of 3 cells"),
    ("100,10,5,20000000", "it has 4 cells"),
])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_damaged_row_is_named_and_counts_as_lost(row, problem, newline):
    lines = ['"A title', 'of two lines"', "fps,frametime,elapsed", "100,10,10000000", "", row,
             "100,10,30000000", "100,10,40000000"]
    context, = load(newline.join(lines))["contexts"]
    assert (context["frames"], context["lost"], context["fps"]) == (4, 1, 100)
    for command in (["report", "--json"], ["export", "--format", "csv"]):
        assert re.search(f"line 6 .*{problem}", gputop(*command, "log").stderr)
    assert "line 6" in gputop("report", "log").stdout


def test_a_file_that_is_mostly_damaged_is_refused():
    assert re.search("line 2: .*decimal commas need quotes.* 2 of 2 rows",
                     refusal("fps,frametime,elapsed\n59,9,16,7,16700000\n59,9,16,7,33400000\n"))
    assert "line 3: a quote is not closed" in refusal('fps,frametime\n100,10\n100,"10\n100,10\n')


def test_a_long_cell_is_quoted_as_valid_text():
    assert "'" + "\u5e27" * 13 + "\ufffd'" in refusal("fps,frametime\n100," + "\u5e27" * 20 + "\n")


def test_a_log_with_no_display_times_says_so():
    context, = report(SEEDS / "mangohud.csv")["contexts"]
    assert context["display_problem"] == "The log does not say when frames were shown."


@pytest.mark.parametrize("text, ambiguity", [
    ("ProcessID;MsBetweenPresents\n1;16,667\n", "line 2 is ambiguous: in MsBetweenPresents"),
    ("ProcessID;MsBetweenPresents\n1;16.667\n", "decimal mark or separate thousands"),
    ("frametime,elapsed\n500,100000000\n", "milliseconds or microseconds"),
    ("fps,frametime,FrameTime\n100,10,20\n", "two columns are called frametime"),
])
def test_an_ambiguity_is_named(text, ambiguity):
    assert ambiguity in refusal(text)
