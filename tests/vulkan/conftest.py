import pytest

from vulkan import support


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
