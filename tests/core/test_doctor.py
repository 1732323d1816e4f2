import os
import platform
import re
import shutil
from pathlib import Path

import pytest
from harness import sim, user
from harness.client import CLIENT
from harness.needs import need_bwrap, need_if_possible, need_root
from harness.paths import BUILD, GPUTOP
from harness.run import gputop, run

# The number differs between releases of Mesa.
COUNT_SETS = """
#include <epoxy/egl.h>
#include <stdio.h>
int main(void) {
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    GLuint set, count = 0;
    eglInitialize(display, NULL, NULL);
    eglBindAPI(EGL_OPENGL_API);
    eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, NULL));
    for (glGetFirstPerfQueryIdINTEL(&set); set; glGetNextPerfQueryIdINTEL(set, &set))
        count++;
    printf("%u", count);
}
"""


def words(text):
    return " ".join(text.split())


def compile_program(source, *flags):
    run("cc", "-x", "c", "-o", "program", "-", *flags, input=source)


def make_static():
    compile_program("int main(void) { return 0; }", "-static")


def make_setuid():
    shutil.copy(shutil.which("true"), "program")
    os.chmod("program", 0o4755)


def make_vulkan():
    compile_program('const char *name = "libvulkan.so.1"; int main(void) { return 0; }')


def make_script(text):
    Path("program").write_text(f"#!/bin/sh\nexit\n{text}\n")
    os.chmod("program", 0o755)


@pytest.mark.parametrize("make, diagnosis", [
    (make_static, "statically linked"),
    (make_setuid, "setuid"),
])
def test_doctor_and_an_empty_run_give_the_same_diagnosis(make, diagnosis):
    make()
    assert diagnosis in words(gputop("doctor", "./program", status=1).stdout)
    message = gputop("record", "-o", "run.gputop", "./program").stderr
    assert diagnosis in message and "no GL context" in message and message.count("\n") == 1


@pytest.mark.parametrize("make, diagnosis", [
    (make_vulkan, "uses Vulkan, and GPUTOP_NO_VULKAN"),
    (lambda: make_script("exec flatpak run org.example.Game"), "sandbox (Flatpak)"),
    (lambda: make_script("exec env -i game"), "clears the loader's variables"),
])
def test_what_a_file_suggests_is_for_doctor_and_not_for_a_run(make, diagnosis, monkeypatch):
    monkeypatch.setenv("GPUTOP_NO_VULKAN", "1")
    make()
    assert diagnosis in words(gputop("doctor", "./program", status=1).stdout)
    assert diagnosis not in gputop("record", "-o", "run.gputop", "./program").stderr


def test_an_empty_run_names_the_process_that_lost_the_variables():
    message = gputop("record", "-o", "run.gputop", "sh", "-c", "env -u GPUTOP_MODE \"$@\"; true",
                     "sh", CLIENT, "--frames", 30, "--sleep-ms", 50).stderr
    assert re.search(r"Its process client \(\d+\) .* had cleared gputop's variables", message)


def test_an_empty_run_names_the_process_in_a_sandbox():
    need_bwrap()
    message = gputop("record", "-o", "run.gputop", "sh", "-c", 'exec "$@"', "sh", "bwrap",
                     "--dev-bind", "/", "/", "--tmpfs", os.environ["XDG_RUNTIME_DIR"],
                     CLIENT, "--frames", 30, "--sleep-ms", 50).stderr
    assert re.search(r"Its process client \(\d+\) .* in a sandbox", message)


def test_an_empty_run_says_that_nothing_loaded_gl():
    assert "None of its processes" in gputop("record", "-o", "run.gputop", "sleep", 1).stderr


def test_a_32_bit_program_is_spotted():
    need_if_possible(platform.machine() == "x86_64", "an x86-64 machine")
    compile_program("void _start(void) {}", "-m32", "-nostdlib", "-pie")
    has_probe = "HAVE_PROBE32 1" in (BUILD / "config.h").read_text()
    result = gputop("doctor", "./program", status=0 if has_probe else 1)
    assert has_probe or "--enable-probe32" in result.stdout


def test_doctor_tries_each_api(x11):
    text = words(gputop("doctor", "glxgears").stdout)
    for api in ("GLX", "EGL", "OpenGL ES"):
        assert f"ok {api}: frames are seen on llvmpipe" in text
    assert "software renderer" in text and "perf events" in text and "NVML" in text


def test_doctor_says_what_is_missing():
    assert "no GLX: " in words(gputop("doctor").stdout)
    assert "no such program" in gputop("doctor", "absent", status=2).stderr


def test_doctor_on_an_intel_gpu():
    with sim.intel_gpu() as gpu:
        text = words(gputop("doctor").stdout)
        compile_program(COUNT_SETS, "-lepoxy")
        sets = int(run("./program").stdout)
    assert gpu.chip.renderer in text and "timer queries work" in text
    assert sets > 20 and f"GL_INTEL_performance_query: {sets} counter sets" in text
    sim.need_level_zero()
    assert "ok Level Zero: works" in text


def test_an_ordinary_user_is_told_how_to_get_capabilities():
    need_root()
    with user.home() as home:
        assert "sudo setcap" in words(run(*home.as_user(), home.installed(GPUTOP), "doctor").stdout)
