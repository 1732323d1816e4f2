import json
import os
from pathlib import Path

import pytest
from harness.needs import need
from harness.run import run

from vulkan import support

VALIDATION = Path("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json")


@pytest.fixture
def lavapipe():
    with support.lavapipe():
        yield


@pytest.fixture
def anv():
    with support.anv() as gpu:
        yield gpu


@pytest.fixture(params=["lavapipe", "anv"])
def each_driver(request):
    """The layer copies query results on the first, and reads them on the host on the second."""
    request.getfixturevalue(request.param)


@pytest.fixture
def witness(tmp_path, monkeypatch):
    """Puts witness.c below gputop's layer, and gives its log."""
    log = tmp_path / "witnessed"
    run("cc", "-shared", "-fPIC", "-Wl,-z,nodelete", "-o", "witness.so", support.HERE / "witness.c")
    Path("layers").mkdir()
    Path("layers/witness.json").write_text(json.dumps({"file_format_version": "1.1.2", "layer": {
        "name": "VK_LAYER_TEST_witness", "type": "GLOBAL", "library_path": "../witness.so",
        "api_version": "1.4.0", "implementation_version": "1", "description": "counts calls"}}))
    monkeypatch.setenv("VK_LAYER_PATH", str(tmp_path / "layers"))
    monkeypatch.setenv("VK_INSTANCE_LAYERS", "VK_LAYER_TEST_witness")
    monkeypatch.setenv("WITNESS_LOG", str(log))
    return log


@pytest.fixture
def validation(monkeypatch):
    need(VALIDATION.exists(), "the Vulkan validation layer")
    monkeypatch.setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
    monkeypatch.setenv("VK_LAYER_ENABLES", os.pathsep.join([
        "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT"]))
