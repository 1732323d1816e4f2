"""Every way of linking to GL gives the same count as a vendor library underneath."""

import re
import shutil
from pathlib import Path

import pytest
from harness.needs import need_bwrap, need_program
from harness.paths import WRAPPERS
from harness.run import gputop, run

from loader.support import (EGL, FRAMES, GLX, LIBRARY, SYSTEM, Run, compile_c, fake_gl,
                            vendor_swaps)

pytestmark = pytest.mark.usefixtures("x11", "vendor")

RPATH = f"-Wl,--disable-new-dtags,-rpath,{SYSTEM}"
RUNPATH = "-Wl,--enable-new-dtags,-rpath,"
LINKED = {
    "libGL": GLX,
    "libOpenGL+libGLX": "-lOpenGL -lGLX -lX11",
    "libEGL+libGLESv2": EGL,
    "libEGL+libGLESv1_CM": "-DUSE_EGL -lEGL -lGLESv1_CM",
    "libEGL+libOpenGL": "-DUSE_EGL -lEGL -lOpenGL",
    "libEGL+libGL": "-DUSE_EGL -lEGL -lGL",
    "bind-now": f"{GLX} -Wl,-z,now",
    "no-plt": f"{GLX} -fno-plt",
    "no-pie": f"{GLX} -fno-pie -no-pie",
    "runpath": f"{GLX} {RUNPATH}{SYSTEM}",
}
OPENED = {
    "libGL": ("-lX11", "libGL.so.1"),
    "unversioned": ("-lX11", "libGL.so"),
    "libGLX": ("-DUSE_PROC_ADDRESS -lX11", "libGLX.so.0"),
    "libEGL": ("-DUSE_EGL -DUSE_PROC_ADDRESS", "libEGL.so.1"),
    "libEGL+libGLESv2": ("-DUSE_EGL", "libEGL.so", "libGLESv2.so"),
}


def check(result, frames=FRAMES):
    assert result.frames == vendor_swaps() == frames
    for context in result.drawn:
        assert context["draws"]["min"] == context["draws"]["max"] == 1


@pytest.mark.parametrize("flags", [[], ["--no-audit"]], ids=["audit", "no-audit"])
@pytest.mark.parametrize("how", LINKED)
def test_linked(how, flags):
    check(Run(compile_c("swapper.c", LINKED[how]), flags=flags))


@pytest.mark.parametrize("flags", [[], ["--no-audit"]], ids=["audit", "no-audit"])
@pytest.mark.parametrize("how", OPENED)
def test_opened_closed_and_opened_again(how, flags):
    options, *libraries = OPENED[how]
    check(Run(compile_c("swapper.c", f"-DUSE_DLOPEN {options}"), *libraries, flags=flags),
          2 * FRAMES)


@pytest.mark.parametrize("flags", [GLX, EGL], ids=["glx", "egl"])
def test_rpath(flags):
    check(Run(compile_c("swapper.c", f"{flags} {RPATH}")))


@pytest.mark.parametrize("linked_too", ["", "-Wl,--no-as-needed -lGL"], ids=["alone", "linked"])
@pytest.mark.parametrize("path", [SYSTEM / "libGL.so.1", SYSTEM / "libGL.so",
                                  (SYSTEM / "libGL.so.1").resolve()], ids=lambda path: path.name)
def test_opened_by_path(path, linked_too):
    check(Run(compile_c("swapper.c", f"-DUSE_DLOPEN {linked_too} -lX11"), path), 2 * FRAMES)


@pytest.mark.parametrize("scope", ["local", "deepbind"])
def test_plugin(scope):
    plugin = compile_c("swapper.c", f"{LIBRARY} {GLX} -Wl,-z,now", "plugin.so")
    check(Run(compile_c("host.c"), scope, plugin))


def test_lazily_bound_plugin():
    """Its draws may go unseen: some releases of Mesa put their own in the global scope."""
    plugin = compile_c("swapper.c", f"{LIBRARY} {GLX} -Wl,-z,lazy", "plugin.so")
    assert Run(compile_c("host.c"), "local", plugin).frames == vendor_swaps() == FRAMES


def test_script_that_resets_the_library_path(vendor):
    check(Run("sh", "-c", 'LD_LIBRARY_PATH=$1 exec "$0"', compile_c("swapper.c", GLX),
              vendor["LD_LIBRARY_PATH"]))


def test_gl_from_a_constructor_with_everything_bound_at_once():
    library = compile_c("swapper.c", f"{LIBRARY} -DIN_CONSTRUCTOR {EGL}", "early.so")
    check(Run("env", "LD_BIND_NOW=1", compile_c("host.c", f"-Wl,--no-as-needed {library}")))


def test_gl_before_the_stand_ins_constructor():
    """A library that does not say that it needs GL can be initialised before GL is."""
    library = compile_c("swapper.c", f"{LIBRARY} -DIN_CONSTRUCTOR -DUSE_EGL", "early.so")
    check(Run(compile_c("host.c", f"-Wl,--no-as-needed {EGL} {library}")))


def test_address_sanitizer():
    check(Run("env", "ASAN_OPTIONS=detect_leaks=0",
              compile_c("swapper.c", f"-fsanitize=address {GLX}")))


@pytest.mark.parametrize("flags", ["-Wl,--no-as-needed -l:libjemalloc.so.2", "-fsanitize=thread"])
def test_a_library_with_much_static_tls(flags):
    """glibc refuses these under any audit module, unless asked for the room."""
    program = compile_c("swapper.c", f"{flags} {GLX}")
    # gcc 12's ThreadSanitizer fails on kernels that randomise addresses widely.
    check(Run("env", "TSAN_OPTIONS=report_bugs=0", "setarch", "-R", program))


def test_a_restart_for_static_tls_keeps_the_command_and_spares_children():
    Path("script").write_text('#!/bin/sh\nprintf "%s|" "$0" "$@"; env | grep ^GLIBC_TUNABLES\n')
    Path("script").chmod(0o755)
    result = Run("env", "LD_PRELOAD=libjemalloc.so.2", "GLIBC_TUNABLES=glibc.malloc.perturb=1",
                 "./script", "a b", "")
    assert result.stdout == "./script|a b||GLIBC_TUNABLES=glibc.malloc.perturb=1\n"


def tls_program(model, user="library"):
    """Prints whether it was restarted. Its library has 8 kB of thread-local storage."""
    storage = f'__thread char cache[8192] __attribute__((tls_model("{model}")));'
    run("cc", "-xc", "-", "-shared", "-fPIC", "-o", "libtls.so",
        input=storage + "char *get(void) { return cache; }")
    run("cc", "-xc", "-", "-o", "program", "-L.", "-ltls", "-Wl,-rpath,$ORIGIN", input=f"""
        #include <stdio.h>
        #include <stdlib.h>
        extern __thread char cache[];
        char *get(void);
        int main(int argc, char **argv) {{
            printf("%s|%d", argv[argc - 1], getenv("GPUTOP_RESTARTED") != 0);
            return *{"get()" if user == "library" else "(get(), cache)"};
        }}""")
    return "./program"


@pytest.mark.parametrize("model, user, restarts", [
    ("global-dynamic", "library", 0), ("initial-exec", "library", 1),
    ("global-dynamic", "program", 1),
])
def test_only_static_tls_restarts_a_program(model, user, restarts):
    assert Run(tls_program(model, user), "a b").stdout == f"a b|{restarts}"


def test_static_tls_in_a_program_that_is_started_through_the_dynamic_linker():
    program = tls_program("initial-exec")
    linker = re.search(r"interpreter: (.*)]", run("readelf", "-l", program).stdout)[1]
    assert Run(linker, "--library-path", ".", program, "a b").stdout == "a b|1"


def test_valgrind():
    """On the fake library, which starts quickly and has no errors of its own."""
    need_program("valgrind")
    library = fake_gl("fake/libEGL.so.1")
    program = compile_c("swapper.c", f"-DUSE_EGL {library} -Wl,-rpath,{library.parent}")
    assert Run("valgrind", "-q", "--error-exitcode=9", program).frames == FRAMES


def test_a_bundled_library_is_the_one_that_runs():
    """LD_LIBRARY_PATH comes before RUNPATH, so the wrappers alone would swap in the system's."""
    library = fake_gl("bundle/libEGL.so.1")
    result = Run(compile_c("swapper.c", f"-DUSE_EGL {library} {RUNPATH}{library.parent}"))
    assert (result.stdout, result.frames) == ("renderer: fake\n", FRAMES)


def test_a_translation_layer_is_left_alone():
    """Chromium's own libEGL.so is built on the system's GL, where its frames are counted."""
    layer = fake_gl("bundle/libEGL.so")
    program = compile_c("swapper.c", f"-DUSE_EGL -DUSE_DLOPEN {RUNPATH}{layer.parent}")
    for name in (layer, layer.name):
        result = Run(program, name, status=None)
        assert (result.stdout, result.contexts) == ("renderer: fake\n" * 2, [])


@pytest.mark.parametrize("switch", ["flag", "variable", "variable-in-a-child"])
def test_the_audit_module_can_be_switched_off(switch, monkeypatch):
    program = [compile_c("swapper.c", f"{GLX} {RPATH}")]
    if switch == "variable":
        monkeypatch.setenv("GPUTOP_NO_AUDIT", "1")
    elif switch == "variable-in-a-child":
        program[:0] = ["env", "GPUTOP_NO_AUDIT=1"]
    result = Run(*program, flags=["--no-audit"] * (switch == "flag"), status=None)
    assert (result.frames, vendor_swaps()) == (0, FRAMES)


def test_the_audit_module_listed_twice(tmp_path):
    shutil.copytree(WRAPPERS, "copy", symlinks=True)
    check(Run("sh", "-c", f'LD_AUDIT=$LD_AUDIT:{tmp_path}/copy/libgputop-audit.so exec "$0"',
              compile_c("swapper.c", f"{GLX} {RPATH}")))


def test_a_child_without_gl_is_untouched():
    script = "ls /proc/self/fd; grep -E '^(Threads|Sig(Blk|Cgt))' /proc/self/status"
    with_gputop = gputop("record", "-o", "run.gputop", "--", "sh", "-c",
                         f"({script}; cat /proc/self/maps >maps) 2>&1", status=None)
    assert with_gputop.stdout == run("sh", "-c", script).stdout
    loaded = {Path(line.split()[-1]).name for line in Path("maps").read_text().splitlines()
              if str(WRAPPERS) in line}
    assert loaded == {"libgputop-audit.so"}


def test_gdb_finds_the_stand_ins_own_symbols():
    """It would plant breakpoints at the wrong addresses if it read the real library's file."""
    need_program("gdb")
    program = compile_c("swapper.c", f"-g {GLX} {RPATH}")
    result = Run("gdb", "-q", "-nx", "-batch", "-ex", "break swapper_run", "-ex", "run",
                 "-ex", "info symbol glXSwapBuffers", "-ex", "break glXSwapBuffers",
                 "-ex", "continue", "-ex", "backtrace", "-ex", "delete", "-ex", "continue", program)
    assert f".text of {WRAPPERS / 'libGL.so.1'}" in result.stdout
    assert "in swapper_run" in result.stdout
    assert "not at the expected address" not in result.stderr
    check(result)


def test_a_container_with_its_own_tmp_and_pids():
    need_bwrap()
    program = compile_c("swapper.c", EGL)
    shutil.copytree(WRAPPERS, "wrappers", symlinks=True)
    script = ('exec bwrap --ro-bind /usr /usr --ro-bind /etc /etc --symlink usr/lib /lib'
              ' --symlink usr/lib64 /lib64 --unshare-pid --proc /proc --dev /dev --tmpfs /tmp'
              ' --ro-bind "$0" /program --ro-bind wrappers /gputop'
              ' --bind "$GPUTOP_SOCKET" /socket --clearenv --setenv GPUTOP_SOCKET /socket'
              ' --setenv GPUTOP_MODE ncurses --setenv LD_AUDIT /gputop/libgputop-audit.so /program')
    result = Run("sh", "-c", script, program)
    assert result.frames == FRAMES
    assert result.drawn[0]["pid"] > 2, "the PID inside the container is 2"
