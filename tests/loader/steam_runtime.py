"""
steam_runtime.py RUNTIME COMMAND...: runs a command in a container that is laid out as
pressure-vessel-wrap(1) and pressure-vessel-adverb(1) describe. RUNTIME is the root of a system.
"""

import os
import sys

LINKS = "/tmp/pressure-vessel-libs-TEST"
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

os.environ.pop("LD_LIBRARY_PATH", None)
os.execvp("bwrap", [*words, *command])
