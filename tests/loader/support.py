"""Compiles the test programs, and counts their frames through gputop and below it."""

import json
import os
import sysconfig
from pathlib import Path

from harness.needs import need_program
from harness.paths import LIBDIR, WRAPPERS
from harness.run import gputop, report, run

HERE = Path(__file__).parent
SYSTEM = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
FRAMES = 20  # in swapper.c and toolkit.c

GLX = "-lGL -lX11"
EGL = "-DUSE_EGL -lEGL -lGLESv2"
LIBRARY = "-shared -fPIC"

# Put before a program, these replace the launcher's interception with another kind.
UNWRAPPED = ["env", "-u", "LD_AUDIT", "-u", "LD_LIBRARY_PATH"]
BY_HAND = [*UNWRAPPED, f"LD_LIBRARY_PATH={WRAPPERS}"]
PRELOAD = LIBDIR / "libgputop.so"
PRELOADED = [*UNWRAPPED, f"LD_PRELOAD={PRELOAD}"]


_compiled = {}


def compile_c(source, flags="", output=None, compiler="gcc"):
    """Compiles a file of this folder, by default into the current one. Many tests want the same."""
    need_program(compiler.split()[0])
    output = Path(output or Path(source).stem).absolute()
    output.parent.mkdir(parents=True, exist_ok=True)
    command = (*compiler.split(), "-D_GNU_SOURCE", HERE / source, *flags.split())
    if command in _compiled:
        output.write_bytes(_compiled[command])
        output.chmod(0o755)
    else:
        run(*command, "-o", output)
        _compiled[command] = output.read_bytes()
    return output


def fake_gl(path, flags="", compiler="gcc"):
    """Makes fake_gl.c into the library that `path` names."""
    return compile_c("fake_gl.c", f"{LIBRARY} -Wl,-soname,{Path(path).name} {flags}", path,
                     compiler)


def make_vendor(folder):
    """Builds the counting vendor library, and returns the variables that select it."""
    library = compile_c("vendor.c", LIBRARY, folder / "libGLX_counter.so.0")
    (folder / "counter.json").write_text(json.dumps(
        {"file_format_version": "1.0.0", "ICD": {"library_path": str(library)}}))
    return {"__GLX_VENDOR_LIBRARY_NAME": "counter", "LD_LIBRARY_PATH": str(folder),
            "__EGL_VENDOR_LIBRARY_FILENAMES": str(folder / "counter.json")}


class Run:
    """A finished recording."""

    def __init__(self, *program, flags=(), launcher=None, **options):
        Path("run.gputop").unlink(missing_ok=True)
        arguments = ["record", "-o", "run.gputop", *flags, "--", *program]
        result = run(*launcher, *arguments, **options) if launcher else gputop(*arguments,
                                                                               **options)
        self.stdout, self.stderr, self.status = result.stdout, result.stderr, result.returncode
        self.contexts = report("run.gputop")["contexts"]
        self.drawn = [context for context in self.contexts if context["frames"]]
        self.frames = sum(context["frames"] for context in self.contexts)


def vendor_swaps():
    return Path(os.environ["SWAP_LOG"]).stat().st_size
