"""A simulated machine, and an X server on it."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sim import tree
from sim.chips import CHIPS, Chip

LIBRARY = "libsim.so"
NOBODY = 65534

# Each is a number. A program reads the first three once, and the others whenever it needs them.
SETTINGS = {
    "latency": "a batch finishes when this many more are submitted, or it is waited for (3)",
    "real_time": "1: draws really take their time, and the GPU's clock runs between them",
    "trace": "1: print paths and ioctls",
    "device_lost": "1: every ioctl fails with ENODEV",
    "gpu_writes_nothing": "1: batches finish without running",
    "pmu_errno": "opening an engine counter fails with this",
    "oa_errno": "opening an OA stream fails with this",
    "oa_failure_is_0": "1: that failure reaches any Mesa as descriptor 0, as it does Mesa 25",
    "oa_silent": "1: OA streams give no periodic reports",
    "oa_wrap_ms": "every OA counter wraps this long after a system-wide stream opens",
    "oa_haste": "a system-wide stream gains this many seconds in each real one",
    "oa_lose_every": "a system-wide stream overflows after each so many reports",
    "fast_timestamps": "1: timestamps run at twice the rate that the kernel gives for them",
    "lacks_perfmon": "1: i915 says that all memory is free, as it does without CAP_PERFMON",
    "memory_is_full": "1: i915 says that no memory of the GPU's is free",
    "paranoid": "1: OA streams need privileges",
}


@dataclass
class Machine:
    root: Path
    chip: Chip

    @property
    def device(self) -> Path:
        """The GPU's folder in sysfs, for a test to change."""
        return tree.device_folder(self.root, self.chip)

    def set(self, **settings: int) -> None:
        for name, value in settings.items():
            if name not in SETTINGS:
                raise ValueError(f"no setting {name}; there are {', '.join(SETTINGS)}")
            tree.write(self.root, {"new-setting": int(value)})
            (self.root / "new-setting").replace(self.root / "settings" / name)
            if name == "paranoid":
                for sysctl in self.root.glob("proc/sys/dev/*/*_paranoid"):
                    sysctl.write_text(f"{int(value)}\n")

    def variables(self) -> dict[str, str]:
        """What to add to a program's environment to put it, and its children, on this machine."""
        def added(name: str, value: object) -> str:
            return ":".join(filter(None, [os.environ.get(name), str(value)]))

        return {"LD_PRELOAD": added("LD_PRELOAD", self.root / LIBRARY),
                "ASAN_OPTIONS": added("ASAN_OPTIONS", "verify_asan_link_order=0"),
                # Intel's driver would use RTLD_DEEPBIND, which AddressSanitizer refuses.
                "NEOReadDebugKeys": "1", "DisableDeepBind": "1",
                "MESA_SHADER_CACHE_DISABLE": "true"}

    def environment(self, **more: str) -> dict[str, str]:
        return {**os.environ, **self.variables(), **more}

    @contextmanager
    def x11(self) -> Iterator[str]:
        """Runs Xwayland in a headless cage, and yields its display. Xvfb cannot use a GPU."""
        with tempfile.TemporaryDirectory(dir=self.root) as runtime, \
                tempfile.TemporaryFile("w+") as log:
            environment = {
                **self.variables(), "PATH": os.environ["PATH"], "XDG_RUNTIME_DIR": runtime,
                "LD_PRELOAD": str(self.root / LIBRARY), "WLR_BACKENDS": "headless",
                "WLR_RENDERER": "gles2", "WLR_RENDER_DRM_DEVICE": "/dev/dri/renderD128"}
            # cage ends with its client, which ends when this process closes the pipe or dies.
            client = f"xhost +si:localuser:#{os.geteuid()} >&2 && echo $DISPLAY && exec cat"
            command = [*leave_root(runtime), "cage", "--", "sh", "-c", client]
            with subprocess.Popen(command, env=environment, cwd=runtime, text=True, stderr=log,
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                  start_new_session=True) as cage:
                assert cage.stdout
                if not (display := cage.stdout.readline().strip()):
                    log.seek(0)
                    raise RuntimeError(f"cage did not start:\n{log.read()}")
                yield display


def leave_root(runtime: str) -> list[str]:
    """cage refuses to run as root. Returns the words that run it as somebody else."""
    if os.geteuid() != 0:
        return []
    shutil.chown(runtime, NOBODY, NOBODY)
    sockets = Path("/tmp/.X11-unix")
    if not sockets.exists():
        sockets.mkdir(exist_ok=True)
        sockets.chmod(0o1777)
    return ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


@contextmanager
def machine(library: Path, chip: str = "tigerlake", **settings: int) -> Iterator[Machine]:
    """Builds a machine that every user can run programs on."""
    with tempfile.TemporaryDirectory(prefix="gputop-sim-", dir="/tmp") as name:
        result = Machine(Path(name).resolve(), CHIPS[chip])
        result.root.chmod(0o755)
        shutil.copy(library, result.root / LIBRARY)
        tree.build(result.root, result.chip)
        result.set(**{"latency": 3, **settings})
        yield result
