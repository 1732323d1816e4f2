"""Reads the hook lists, and the signatures and aliases that Khronos publishes.

Run as a program, it prints every hooked name, one a line.
"""

import argparse
import re
import xml.etree.ElementTree as ElementTree
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

CLAUSES = ("also", "if", "before", "after", "quick", "vertices", "bytes", "ends", "object")
SUFFIXES = ("ANGLE", "ARB", "EXT", "KHR", "NV", "OES")


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    types: tuple[str, ...]
    parameters: tuple[str, ...]
    alias_of: str | None = None


@dataclass
class Entry:
    """A function's appearance in the list: its role, and the clauses under it."""

    role: str
    clauses: dict[str, str]


@dataclass
class Hook:
    """A listed function. `variants` holds it and its aliases, which share its entries.

    `additions` are its entries in the later lists. All that apply run, whichever entry does.
    """

    function: Function
    entries: list[Entry] = field(default_factory=list)
    additions: list[Entry] = field(default_factory=list)
    variants: list[Function] = field(default_factory=list)

    @property
    def is_handled(self) -> bool:
        return any(entry.role == "handled" for entry in self.entries)


def split_declaration(text: str) -> tuple[str, str]:
    """Splits "const GLint *box" into its type and its name."""
    match = re.fullmatch(r"(.*?)(\w+)", text.strip())
    return (match[1].strip(), match[2]) if match else (text, "")


def make_function(prototype: str, parameters: list[str], alias_of: str | None) -> Function:
    result, name = split_declaration(prototype)
    pairs = [split_declaration(text) for text in parameters if text.strip() != "void"]
    return Function(name, result, tuple(pair[0] for pair in pairs),
                    tuple(pair[1] for pair in pairs), alias_of)


def read_xml(path: Path) -> Iterator[Function]:
    for command in ElementTree.parse(path).iterfind("commands/command"):
        prototype, *parameters = ("".join(part.itertext()) for part in command
                                  if part.tag in ("proto", "param"))
        alias = command.find("alias")
        yield make_function(prototype, parameters, None if alias is None else alias.get("name"))


def read_egl_header(path: Path) -> Iterator[Function]:
    """Distributions ship no egl.xml, so EGL's signatures come from the headers made from it."""
    pattern = r"^EGLAPI (.*?)EGLAPIENTRY (\w+) \((.*)\);"
    for result, name, parameters in re.findall(pattern, path.read_text(), re.MULTILINE):
        yield make_function(f"{result} {name}", parameters.split(","), None)


def read_functions(khronos: Path, egl_headers: Path) -> dict[str, Function]:
    """Returns every GL, GLX and EGL function, by name."""
    functions = [*read_xml(khronos / "gl.xml"), *read_xml(khronos / "glx.xml"),
                 *read_egl_header(egl_headers / "egl.h"),
                 *read_egl_header(egl_headers / "eglext.h")]
    return {function.name: function for function in functions}


def read_list(path: Path) -> Iterator[tuple[str, Entry]]:
    entry = Entry("", {})
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if not line or line.startswith("#"):
            continue
        if line.startswith("["):
            entry = Entry(line.strip("[]"), {})
        elif line.startswith(" "):
            clause, _, text = line.strip().partition(" ")
            if clause not in CLAUSES:
                raise SystemExit(f"{path}:{number}: unknown clause '{clause}'")
            entry.clauses[clause] = text
        else:
            entry = Entry(entry.role, {})
            yield from ((name, entry) for name in line.split())


def suffixed(function: Function, functions: dict[str, Function]) -> Iterator[str]:
    """The registry leaves out many aliases, such as glBeginQueryEXT."""
    for suffix in SUFFIXES:
        other = functions.get(function.name + suffix)
        if other and other.types == function.types:
            yield other.name


def read_hooks(paths: list[Path], functions: dict[str, Function]) -> list[Hook]:
    """Returns the listed functions in order, each with its aliases."""
    hooks: dict[str, Hook] = {}
    for path in paths:
        for name, entry in read_list(path):
            if name not in functions:
                raise SystemExit(f"{path}: {name} is not in Khronos's registry")
            hook = hooks.setdefault(name, Hook(functions[name]))
            if path != paths[0] and (entry.role != "watched" or hook.is_handled):
                raise SystemExit(f"{path}: {name} must be watched here, and not handled elsewhere")
            (hook.entries if path == paths[0] else hook.additions).append(entry)

    for name, hook in hooks.items():
        names = {name, *(set(suffixed(hook.function, functions)) - hooks.keys())}
        names.update(*(entry.clauses.get("also", "").split()
                       for entry in hook.entries + hook.additions))
        names.update(other.name for other in functions.values()
                     if other.alias_of == name and other.name not in hooks)
        hook.variants = [functions[variant] for variant in sorted(names)]
    return list(hooks.values())


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """The arguments that $(REGISTRY_ARGUMENTS) holds in the Makefile."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--khronos", type=Path, required=True)
    parser.add_argument("--egl-headers", type=Path, required=True)
    parser.add_argument("--hooks", type=Path, action="append", required=True)
    parser.add_argument("--without", action="append", default=[], metavar="PREFIX")
    return parser


def load(arguments: argparse.Namespace) -> list[Hook]:
    hooks = read_hooks(arguments.hooks, read_functions(arguments.khronos, arguments.egl_headers))
    return [hook for hook in hooks if not hook.function.name.startswith(tuple(arguments.without))]


def hooked_names(hooks: list[Hook]) -> list[str]:
    """Every hooked name, aliases included, in strcmp() order."""
    return sorted(variant.name for hook in hooks for variant in hook.variants)


if __name__ == "__main__":
    print("\n".join(hooked_names(load(argument_parser(__doc__).parse_args()))))
