"""Each folder uses only what docs/architecture.md says that it may."""

import re

import pytest
from harness.paths import BINDIR, LIBEXEC, SOURCE
from harness.run import run

# A library's name in that table, by how its headers begin.
LIBRARIES = {
    "SQLite": "sqlite3", "jansson": "jansson", "libcsv": "csv.h", "zlib": "zlib",
    "ncursesw": "(ncursesw/)?(n?curses|term)\\.h", "libmicrohttpd": "microhttpd", "libuv": "uv.h",
    "libepoxy": "epoxy/", "libdw": "elfutils/|dwarf|gelf|libelf", "level-zero": "level_zero/",
    "libdrm": "xf86drm|(libdrm/)?(i915_|amdgpu_)?drm",
}


def read_table():
    rows = re.findall(r"^\| `([a-z/]+)/` \|.*\| (.*) \|$",
                      (SOURCE / "docs/architecture.md").read_text(), re.MULTILINE)
    return {folder: set(re.split(", ", uses.replace("`", ""))) for folder, uses in rows}


MAY_USE = read_table()


def folder_of(path):
    return next((folder for folder in MAY_USE if path.startswith(folder + "/")), None)


def uses_of(source):
    for kind, name in re.findall(r'^#\s*include ([<"])([^>"]+)', source.read_text(), re.MULTILINE):
        if kind == '"':
            yield folder_of(name) or ("tests" if name.startswith("tests/") else None)
        else:
            yield next((lib for lib, start in LIBRARIES.items() if re.match(start, name)), None)


def test_the_table_covers_every_source_file():
    tops = {path.name for path in SOURCE.iterdir() if (path / "local.mk").exists()}
    assert tops | {"query"} == {folder.split("/")[0] for folder in MAY_USE} | {"completions"}


@pytest.mark.parametrize("folder", [folder for folder in MAY_USE if folder != "tests"])
def test_a_folder_includes_only_what_it_may(folder):
    sources = [path for path in (SOURCE / folder).rglob("*.[ch]")
               if "node_modules" not in path.parts]
    allowed = MAY_USE[folder] | {folder, "util", "protocol", None}
    assert sources
    assert [(str(path), use) for path in sources for use in uses_of(path)
            if use not in allowed] == []


def test_vendor_libraries_and_gl_are_never_linked():
    for program in (BINDIR / "gputop", LIBEXEC / "gputop-sampler"):
        needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", program).stdout)
        assert "libc.so.6" in needed
        assert not [name for name in needed if re.match("lib(ze|nvidia|i915|xe|E?GL|epoxy)", name)]
