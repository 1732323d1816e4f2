"""
steam_runtime.py RUNTIME COMMAND...: runs a command in a container that is laid out as
pressure-vessel-wrap(1) and pressure-vessel-adverb(1) describe. RUNTIME is the root of a system.
"""

import json
import os
import sys
from pathlib import Path

LINKS = "/tmp/pressure-vessel-libs-TEST"
OVERRIDES = "/tmp/overrides/share"
PLATFORMS = {"x86_64": "x86_64", "haswell": "x86_64", "xeon_phi": "x86_64", "i686": "i686"}

runtime, *command = sys.argv[1:]
words = ["bwrap", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/run",
         "--ro-bind", "/usr", "/run/host/usr", "--ro-bind-try", "/tmp/.X11-unix", "/tmp/.X11-unix",
         "--bind", os.getcwd(), os.getcwd()]
for name in ("usr", "etc", "bin", "lib", "lib32", "lib64"):
    words += ["--ro-bind-try", f"{runtime}/{name}", f"/{name}"]
words += ["--tmpfs", "/usr/local"]

for variable, option in (("RO", "--ro-bind"), ("RW", "--bind")):
    for path in filter(None, os.getenv(f"PRESSURE_VESSEL_FILESYSTEMS_{variable}", "").split(":")):
        assert not path.startswith("/usr/"), "the runtime has that path"
        words += [option, path, path]

for variable in ("LD_AUDIT", "LD_PRELOAD"):
    modules = []
    for path in filter(None, os.environ.pop(variable, "").split(":")):
        inside = "/run/host" + path if path.startswith("/usr/") else path
        if "$PLATFORM" in path:
            name = os.path.basename(path)
            for platform, kind in PLATFORMS.items():
                words += ["--symlink", inside.replace("$PLATFORM", kind),
                          f"{LINKS}/{platform}/{name}"]
            inside = f"{LINKS}/${{PLATFORM}}/{name}"
        modules.append(inside)
    words += ["--setenv", variable, ":".join(modules)]

# Vulkan's layers are imported: the container sees only new manifests, which name the host's files.
layers = Path(f"layers-{os.getpid()}").absolute()
layers.mkdir()
for folder in filter(None, os.getenv("XDG_DATA_DIRS", "").split(":")):
    for manifest in Path(folder).glob("vulkan/implicit_layer.d/gputop*.json"):
        contents = json.loads(manifest.read_text())
        path = os.path.realpath(manifest.parent / contents["layer"]["library_path"])
        contents["layer"]["library_path"] = "/run/host" + path if path.startswith("/usr/") else path
        (layers / manifest.name).write_text(json.dumps(contents))
words += ["--ro-bind", str(layers), f"{OVERRIDES}/vulkan/implicit_layer.d",
          "--setenv", "XDG_DATA_DIRS", f"{OVERRIDES}:/usr/share"]

os.environ.pop("LD_LIBRARY_PATH", None)
os.execvp("bwrap", [*words, *command])
