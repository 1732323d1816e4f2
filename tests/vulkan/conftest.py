import os
from pathlib import Path

import pytest
from harness.needs import need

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
def validation(monkeypatch):
    need(VALIDATION.exists(), "the Vulkan validation layer")
    monkeypatch.setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
    monkeypatch.setenv("VK_LAYER_ENABLES", os.pathsep.join([
        "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT"]))
