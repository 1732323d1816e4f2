"""wrapper/core serves any graphics API, and no files of the probe call each other in a circle."""

import re
from graphlib import TopologicalSorter

from harness.paths import BUILD, SOURCE
from harness.run import run


def test_the_core_includes_no_graphics_header():
    includes = {name for path in (SOURCE / "wrapper/core").rglob("*.[ch]")
                for name in re.findall(r'^#include [<"]([^>"]+)', path.read_text(), re.MULTILINE)}
    assert "wrapper/core/output.h" in includes
    assert not [name for name in includes
                if re.match("(E?GL|KHR|vulkan|query|wrapper/(gl|vulkan))", name)]


def symbols(path, option):
    return set(run("nm", "--format=just-symbols", option, path).stdout.split())


def test_no_files_call_each_other_in_a_circle():
    built = [BUILD / "abi/native" / path.relative_to(SOURCE).with_suffix(".o")
             for folder in ("wrapper/core", "wrapper/gl") for path in (SOURCE / folder).glob("*.c")]
    objects = [path for path in built if path.exists()]
    # Data, such as the current context, is no call.
    homes = {line.split()[-1]: path for path in objects
             for line in run("nm", path).stdout.splitlines() if " T " in line}
    calls = {path: {homes[name] for name in symbols(path, "-u") if name in homes}
             for path in objects}
    assert len(list(TopologicalSorter(calls).static_order())) > 20
