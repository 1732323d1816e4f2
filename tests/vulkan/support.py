"""Runs Vulkan programs on one chosen driver."""

import os
import re
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from harness import sim
from harness.needs import need, need_feature
from harness.paths import BUILD
from harness.run import record, report

HERE = Path(__file__).parent
CLIENT = BUILD / "tests/vulkan/client"
GAMEFRAME = BUILD / "tests/vulkan/gameframe"
FRAMES = 20
WARM_UP_FRAMES = 50  # gameframe's

# Each way in which the client can record and submit its frame.
MODES = ["", "gap_ms=1", "gap_ms=1 semaphore", "gap_ms=1 semaphore submit2", "reuse", "dynamic",
         "suspend", "threads=1", "threads=1 reuse", "threads=1 dynamic"]


def driver_variables(name):
    """`name` begins the driver's manifest: lvp or intel."""
    need_feature("HAVE_DEMO_VULKAN")
    manifests = sorted(map(str, Path("/usr/share/vulkan/icd.d").glob(f"{name}_icd*.json")))
    need(manifests, "Mesa's Vulkan drivers")
    return {"VK_ICD_FILENAMES": ":".join(manifests)}


def lavapipe():
    return mock.patch.dict(os.environ, driver_variables("lvp"))


@contextmanager
def anv(**settings):
    """Intel's real driver on the simulated kernel, where a draw takes exactly 1 ms."""
    variables = {**driver_variables("intel"), "MESA_VK_WSI_DEBUG": "sw",
                 "ANV_QUEUE_OVERRIDE": "gc=1,c=1"}
    with sim.intel_gpu(**settings) as gpu, mock.patch.dict(os.environ, variables):
        yield gpu


def run_client(options="", *flags):
    return report(record(CLIENT, *options.split(), flags=flags))


def only_context(result):
    context, = result["contexts"]
    return context


def extremes(stat):
    return (round(stat["min"], 4), round(stat["max"], 4)) if stat else None


def exact_passes(context):
    """Each one's GPU time, which must be the same in every frame."""
    times = {entry["name"]: extremes(entry["gpu_ms"]) for entry in context["passes"]}
    assert all(not time or time[0] == time[1] for time in times.values()), times
    return {key: time and time[0] for key, time in times.items()}


def has_notice(result, words):
    return any(words in str(notice) for notice in result["notices"])


def complaints(output):
    """The kinds of message that the validation layer printed."""
    return set(re.findall(r"Validation (?:Error|Warning): \[ (\S+)", output))
