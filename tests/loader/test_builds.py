"""Other word sizes, processors and configurations."""

import os
import platform
from pathlib import Path

import pytest
from harness.needs import need, need_if_possible, need_program
from harness.paths import WRAPPERS
from harness.run import run

from loader.support import EGL, FRAMES, UNWRAPPED, Run, compile_c, fake_gl

GCC_32 = "gcc -m32"
# Debian cannot install its aarch64 gcc beside gcc-multilib.
CLANG_AARCH64 = "clang --target=aarch64-linux-gnu"
AARCH64_ROOT = Path("/usr/aarch64-linux-gnu")


def need_32_bit():
    need_if_possible(platform.machine() == "x86_64", "an x86-64 machine")
    need(Path("/usr/lib32/libc.so").exists(), "gcc-multilib")


def fake_programs(compiler):
    """Returns a fake libEGL, and programs that link to it and open it."""
    library = fake_gl("fake/libEGL.so.1", compiler=compiler)
    linked = compile_c("swapper.c", f"-DUSE_EGL -DUSE_PROC_ADDRESS {library}", "linked", compiler)
    opening = compile_c("swapper.c", "-DUSE_EGL -DUSE_DLOPEN -DUSE_PROC_ADDRESS", "opening",
                        compiler)
    return library, linked, opening


def build(source, target, *options):
    """Configures and builds in a new folder, and returns the prefix."""
    prefix = Path("prefix").absolute()
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith(("MAKE", "CC", "CFLAGS", "LDFLAGS"))}
    Path("build").mkdir()
    for command in ([source / "configure", f"--prefix={prefix}", "--enable-werror", "CFLAGS=-O1",
                     "--disable-tests", *options], ["make", f"-j{os.cpu_count()}", target]):
        run(*command, cwd="build", env=environment, timeout=1800)
    return prefix


def test_32_bit_children_are_quiet_and_a_gl_one_gets_one_hint():
    need_32_bit()
    library, linked, _ = fake_programs(GCC_32)
    plain = compile_c("host.c", compiler=GCC_32)
    result = Run("sh", "-c", f"{plain} 2>&1; LD_LIBRARY_PATH=$LD_LIBRARY_PATH:{library.parent} "
                 f"{linked} 2>&1", status=None)
    if (WRAPPERS / "32/libgputop-probe.so").exists():
        assert (result.stdout, result.frames) == ("renderer: fake\n", FRAMES)
    else:
        hint, renderer = result.stdout.splitlines()
        assert "32-bit" in hint and "--enable-probe32" in hint
        assert renderer == "renderer: fake"


def test_a_preload_path_that_suits_both_word_sizes():
    need_32_bit()
    result = Run(*UNWRAPPED, f"LD_PRELOAD={WRAPPERS}/platform/$PLATFORM/libgputop.so", "sh", "-c",
                 f"{compile_c('host.c', compiler=GCC_32)} 2>&1; {compile_c('swapper.c', EGL)}")
    assert (len(result.stdout.splitlines()), result.frames) == (1, FRAMES)


def check_every_route(wrappers, preload, compiler, start):
    """`start` gives the words that run a program with some variables."""
    library, linked, opening = fake_programs(compiler)
    path = f"LD_LIBRARY_PATH={library.parent}"
    for variables in ([path, f"LD_AUDIT={wrappers}/libgputop-audit.so"],
                      [path, f"LD_PRELOAD={preload}"]):
        assert Run(*UNWRAPPED, *start(variables), linked).frames == FRAMES
        assert Run(*UNWRAPPED, *start(variables), opening, library.name).frames == 2 * FRAMES

    # This one makes its first call through a stub that is not bound yet.
    early = fake_gl("early/libGL.so.1", "-DCALLS_ITSELF", compiler)
    program = compile_c("host.c", f"-Wl,--no-as-needed {early} -Wl,-rpath,{early.parent}",
                        compiler=compiler)
    run(*start(["GPUTOP_MODE=ncurses", f"LD_AUDIT={wrappers}/libgputop-audit.so"]), program)


@pytest.mark.compat
def test_the_32_bit_probe(clean_source):
    need_32_bit()
    prefix = build(clean_source, "install", "--enable-probe32", "--program-prefix=gl-")
    wrappers = prefix / "lib/wrappers/32"
    check_every_route(wrappers, wrappers / "libgputop.so", GCC_32,
                      lambda variables: ["env", *variables])

    script = f"{Path('linked').absolute()} 2>&1 && {compile_c('swapper.c', EGL)} 2>&1"
    result = Run("sh", "-c", script, launcher=[prefix / "bin/gl-gputop"],
                 env={**os.environ, "LD_LIBRARY_PATH": str(Path("fake").absolute())})
    assert [context["frames"] for context in result.contexts] == [FRAMES, FRAMES]
    assert len(result.stdout.splitlines()) == 2

    run("make", "-C", "build", "uninstall")
    assert [path for path in prefix.rglob("*") if not path.is_dir()] == []


@pytest.mark.compat
def test_aarch64_under_qemu(clean_source):
    need_program("qemu-aarch64")
    need((AARCH64_ROOT / "lib/libc.so").exists(), "libc6-dev-arm64-cross")
    prefix = build(clean_source, "install-wrappers", "--host=aarch64-linux-gnu",
                   f"CC={CLANG_AARCH64}", "CPPFLAGS=-idirafter /usr/include",
                   "PKG_CONFIG=pkg-config")
    check_every_route(prefix / "lib/wrappers", prefix / "lib/libgputop.so", CLANG_AARCH64,
                      lambda variables: ["qemu-aarch64", "-L", AARCH64_ROOT,
                                         "-E", ",".join(variables)])


@pytest.mark.compat
def test_a_build_for_a_gles_only_board(clean_source):
    """No desktop GL or X11 header may be used."""
    for header in ("GL/glx.h", "X11/Xlib.h"):
        Path("headers", header).parent.mkdir(parents=True)
        Path("headers", header).write_text("#error not on this board\n")
    prefix = build(clean_source, "install", "--disable-glx",
                   f"CPPFLAGS=-I{Path('headers').absolute()}")
    assert not list(prefix.glob("lib/wrappers/libGL.so*"))
    assert Run(compile_c("swapper.c", EGL), launcher=[prefix / "bin/gputop"]).frames == FRAMES


@pytest.mark.compat
def test_a_build_without_interception_says_so(clean_source):
    prefix = build(clean_source, "install", "--disable-intercept")
    result = Run(compile_c("swapper.c", EGL), launcher=[prefix / "bin/gputop"], status=None)
    assert "renderer" in result.stdout
    assert "no GL Intercept" in result.stderr
