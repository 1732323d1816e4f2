"""LD_PRELOAD=libgputop.so, with no wrapper folder and no audit module."""

import pytest
from harness.run import run

from loader.support import (EGL, FRAMES, GLX, LIBRARY, PRELOAD, PRELOADED, UNWRAPPED, Run,
                            compile_c, fake_gl)

pytestmark = pytest.mark.usefixtures("x11")


def check(result, frames=FRAMES):
    assert result.frames == frames
    assert {context["draws"]["mean"] for context in result.drawn} == {1}


@pytest.mark.parametrize("flags", [GLX, EGL, "-lOpenGL -lGLX -lX11 -Wl,-z,now",
                                   f"{GLX} -fsanitize=address"])
def test_linked(flags):
    check(Run(*PRELOADED, "ASAN_OPTIONS=detect_leaks=0", compile_c("swapper.c", flags)))


@pytest.mark.parametrize("flags, libraries", [
    ("-lX11", ["libGL.so.1"]),
    ("-DUSE_PROC_ADDRESS -lX11", ["libGLX.so.0"]),
    ("-DUSE_EGL", ["libEGL.so.1", "libGLESv2.so.2"]),
])
def test_opened_closed_and_opened_again(flags, libraries):
    check(Run(*PRELOADED, compile_c("swapper.c", f"-DUSE_DLOPEN {flags}"), *libraries), 2 * FRAMES)


def test_local_plugin():
    plugin = compile_c("swapper.c", f"{LIBRARY} {GLX}", "plugin.so")
    check(Run(*PRELOADED, compile_c("host.c"), "local", plugin))


@pytest.mark.parametrize("order, lookup", [("first", ""), ("last", ""), ("first", "-DBY_HANDLE"),
                                           ("last", "-DBY_HANDLE")])
def test_beside_another_hook(order, lookup):
    other = compile_c("other_hook.c", f"{LIBRARY} {lookup}", "other.so")
    preload = f"{PRELOAD}:{other}" if order == "first" else f"{other}:{PRELOAD}"
    result = Run(*UNWRAPPED, f"LD_PRELOAD={preload}", compile_c("swapper.c", EGL))
    check(result)
    assert result.stdout.count("other hook") == FRAMES


def test_another_hook_is_not_called_where_it_could_not_find_gl():
    other = compile_c("other_hook.c", LIBRARY, "other.so")
    result = Run(*UNWRAPPED, f"LD_PRELOAD={PRELOAD}:{other}",
                 compile_c("swapper.c", "-DUSE_EGL -DUSE_DLOPEN"), "libEGL.so.1", "libGLESv2.so.2")
    check(result, 2 * FRAMES)
    assert "other hook" not in result.stdout


@pytest.mark.parametrize("before, preload", [([], ""), (UNWRAPPED, f"{PRELOAD}:")])
def test_an_overlay_that_hooks_dlsym_in_a_program_that_opens_gl(before, preload):
    other = compile_c("other_hook.c", f"{LIBRARY} -Wl,-Bsymbolic -DBY_HANDLE -DHOOK_DLSYM",
                      "other.so")
    result = Run(*before, "env", f"LD_PRELOAD={preload}{other}",
                 compile_c("swapper.c", "-DUSE_EGL -DUSE_DLOPEN"), "libEGL.so.1", "libGLESv2.so.2")
    check(result, 2 * FRAMES)
    assert result.stdout.count("other hook") == 2 * FRAMES


@pytest.mark.parametrize("lookup", ["", "-DBY_HANDLE"])
def test_another_hook_over_the_wrappers(lookup):
    other = compile_c("other_hook.c", f"{LIBRARY} {lookup}", "other.so")
    result = Run("env", f"LD_PRELOAD={other}", compile_c("swapper.c", EGL))
    check(result)
    assert result.stdout.count("other hook") == FRAMES


def test_with_the_wrappers_too_frames_count_once():
    check(Run("env", f"LD_PRELOAD={PRELOAD}", compile_c("swapper.c", GLX)))


def test_a_translation_layer_is_left_alone():
    result = Run(*PRELOADED, compile_c("swapper.c", "-DUSE_EGL -DUSE_DLOPEN"),
                 fake_gl("bundle/libEGL.so"), status=None)
    assert (result.stdout, result.contexts) == ("renderer: fake\n" * 2, [])


@pytest.mark.parametrize("mode", [[], ["GPUTOP_MODE=ncurses"]])
def test_harmless_with_no_gl_or_no_viewer(mode):
    assert run(*PRELOADED, *mode, "LD_BIND_NOW=1", "/bin/true").stderr == ""
    result = run(*PRELOADED, *mode, compile_c("swapper.c", EGL))
    assert ("renderer" in result.stdout, result.stderr) == (True, "")
