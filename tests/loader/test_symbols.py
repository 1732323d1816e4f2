"""What the libraries export and need, and what a program finds when it looks for a symbol."""

import re
import sys

import pytest
from harness.paths import BUILD, WRAPPERS
from harness.run import gputop, run

from loader.support import BY_HAND, HERE, PRELOAD, PRELOADED, SYSTEM, fake_gl

STAND_INS = ["libGL.so.1", "libGLX.so.0", "libEGL.so.1", "libOpenGL.so.0", "libGLESv2.so.2",
             "libGLESv1_CM.so.1"]
GL_NAME = re.compile(r"(gl|egl)[A-Z]\w+")
# One C library, in as many files as its release has; and what PROBE_SANITIZE adds.
ALLOWED = re.compile(r"(libc|libdl|libpthread|ld-linux[\w-]*|libasan|libubsan)\.so\.\d+")


def exports(path):
    lines = run("nm", "--dynamic", "--defined-only", path).stdout.splitlines()
    return {line.split()[-1] for line in lines}


def needs(path):
    names = re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "--dynamic", path).stdout)
    return {name for name in names if not ALLOWED.fullmatch(name)}


def hooked():
    return set(re.findall(r"^HOOK (\w+)", (BUILD / "abi/exports/hooks.S").read_text(), re.M))


@pytest.mark.parametrize("path, expected", [
    (WRAPPERS / "libgputop-probe.so", {"gputop_probe_bind", "gputop_gl_context_count"}),
    (WRAPPERS / "libgputop-audit.so",
     {"la_version", "la_objsearch", "la_activity", "la_objopen", "la_objclose"}),
], ids=["probe", "audit"])
def test_exports_and_dependencies(path, expected):
    assert (exports(path), needs(path)) == (expected, set())


def test_the_audit_module_loads_no_second_c_library():
    assert "NEEDED" not in run("readelf", "--dynamic", WRAPPERS / "libgputop-audit.so").stdout


def test_the_preloaded_library_exports_hooks_and_little_else():
    assert exports(PRELOAD) - hooked() == {"dlsym", "gputop_preloaded", "gputop_gl_context_count",
                                           "__asan_default_options"}
    assert needs(PRELOAD) == set()


@pytest.mark.parametrize("name", STAND_INS)
def test_a_stand_in_exports_only_gl_and_misses_no_hook(name):
    ours = exports(WRAPPERS / name)
    assert {symbol for symbol in ours if not GL_NAME.fullmatch(symbol)} == set()
    assert exports(SYSTEM / name) & hooked() <= ours
    assert needs(WRAPPERS / name) == {"libgputop-probe.so",
                                      f"libgputop-real-{name[3:].split('.')[0]}.so"}


def test_no_library_asks_for_an_executable_stack():
    for path in [PRELOAD, *WRAPPERS.rglob("*.so*")]:
        assert re.search(r"GNU_STACK.* RW +0x", run("readelf", "-lW", path).stdout), path


@pytest.fixture(scope="module")
def names():
    known = set().union(*(exports(folder / name) for name in STAND_INS
                          for folder in (SYSTEM, WRAPPERS)))
    return "\n".join(sorted({name for name in known | hooked() if GL_NAME.fullmatch(name)}) +
                     ["glInvented", "eglSwapInvented", "__GLXGL_CORE_FUNCTIONS", "XOpenDisplay"])


def ask(names, library, before=(), flags=()):
    return gputop("record", "-o", "run.gputop", *flags, "--", *before, sys.executable, "-I",
                  HERE / "ask_symbols.py", library, input=names, status=None).stdout.splitlines()


def ask_bare(names, library):
    return run(sys.executable, "-I", HERE / "ask_symbols.py", library,
               input=names).stdout.splitlines()


@pytest.mark.parametrize("before", [[], BY_HAND, PRELOADED], ids=["audit", "by-hand", "preloaded"])
@pytest.mark.parametrize("library", STAND_INS[:5])
def test_symbol_probes_get_the_same_answers(names, library, before):
    assert ask(names, library, before) == ask_bare(names, library)


def test_symbol_probes_get_the_answers_of_a_chosen_library(names):
    library = fake_gl("fake/libGL.so.1")
    assert ask(names, "libGL.so.1", flags=["--libgl", library]) == ask_bare(names, library)
