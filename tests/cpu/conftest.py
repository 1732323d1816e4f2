"""The CPU tests' programs, and the two sampling methods."""

import functools
import subprocess

import pytest
from harness import cpu_programs
from harness.needs import need_feature, need_if_possible, need_program
from harness.paths import GPUTOP
from harness.run import record, report


@pytest.fixture(autouse=True)
def cpu_profiling():
    need_feature("HAVE_CPU")


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """Builds a source in programs/, once for each set of flags."""
    @functools.cache
    def build(source, *flags, compiler=None):
        need_program(compiler or ("g++" if source.endswith(".cpp") else "gcc"))
        output = tmp_path_factory.mktemp("program") / source.split(".")[0]
        return cpu_programs.build(source, output, *flags, compiler=compiler)
    return build


@pytest.fixture(scope="session")
def perf_events():
    chosen = subprocess.run([GPUTOP, "env", "--cpu"], capture_output=True, text=True).stdout
    need_if_possible("libgputop-timer" not in chosen, "a kernel that allows perf_event_open")


@pytest.fixture(params=["perf", "timer"])
def method(request):
    if request.param == "perf":
        request.getfixturevalue("perf_events")
    return request.param


@pytest.fixture
def profile(method):
    """Records a command into run.gputop by each method, and returns its JSON report."""
    def run(*command, flags=(), **options):
        result = report(record(*command, flags=["--cpu-method", method, *flags], **options))
        assert result["cpu_method"] == method
        return result
    return run
