"""Each folder uses only what docs/architecture.md says that it may."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest
from harness.paths import BINDIR, BUILD, LIBEXEC, SOURCE
from harness.run import run

# A library's name in that table, by how its headers begin.
LIBRARIES = {
    "SQLite": "sqlite3", "jansson": "jansson", "libcsv": "csv.h", "zlib": "zlib",
    "ncursesw": "(ncursesw/)?(n?curses|term)\\.h", "libmicrohttpd": "microhttpd", "libuv": "uv.h",
    "libepoxy": "epoxy/", "libdw": "elfutils/|dwarf|gelf|libelf", "level-zero": "level_zero/",
    "xcb": "xcb/", "libdrm": "xf86drm|(libdrm/)?(i915_|amdgpu_)?drm",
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


def product_sources():
    return [path for top in {folder.split("/")[0] for folder in MAY_USE} - {"tests"}
            for path in (SOURCE / top).rglob("*.[ch]") if "node_modules" not in path.parts]


def test_a_struct_tag_has_one_definition():
    files = defaultdict(list)
    for path in product_sources():
        for tag in re.findall(r"^struct (gputop_\w+) \{", path.read_text(), re.MULTILINE):
            files[tag].append(str(path))
    assert len(files) > 100
    assert {tag: paths for tag, paths in files.items() if len(paths) > 1} == {}


@pytest.mark.parametrize("objects, folder", [("", "model"), ("abi/native", "wrapper/core"),
                                             ("abi/native", "wrapper/gl")])
def test_files_do_not_call_each_other_in_a_circle(objects, folder):
    built = [BUILD / objects / path.relative_to(SOURCE).with_suffix(".o")
             for path in (SOURCE / folder).rglob("*.c")]
    symbols = [line.split()[:3] for line in
               run("nm", "-APg", *filter(lambda path: path.exists(), built)).stdout.splitlines()]
    homes = {name: file for file, name, kind in symbols if kind == "T"}
    callees = defaultdict(set)
    for file, name, kind in symbols:
        if kind == "U" and name in homes:
            callees[file].add(homes[name])
    assert len(list(TopologicalSorter(callees).static_order())) > 3


def test_vendor_libraries_and_gl_are_never_linked():
    for program in (BINDIR / "gputop", LIBEXEC / "gputop-sampler"):
        needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", program).stdout)
        assert "libc.so.6" in needed
        assert not [name for name in needed if re.match("lib(ze|nvidia|i915|xe|E?GL|epoxy)", name)]
