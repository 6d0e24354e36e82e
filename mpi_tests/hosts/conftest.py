import pytest
from skipping import skipping_if_unavailable

DEFAULT_PROVIDER = ("", False)


def pytest_configure(config):
    config.addinivalue_line("markers", "lengthy: slow with every provider but the default")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("lengthy") and item.callspec.params["each_provider"] != DEFAULT_PROVIDER:
            item.add_marker("slow")


@pytest.fixture(
    params=[
        pytest.param(DEFAULT_PROVIDER, id="default"),
        pytest.param(("udp", False), id="udp"),
        pytest.param(("tcp", False), id="tcp", marks=pytest.mark.slow),
        pytest.param(("tcp", True), id="new-tcp", marks=pytest.mark.slow),
        pytest.param(("udp", True), id="new-udp", marks=pytest.mark.slow),
    ]
)
def each_provider(request):
    """Repeats a test for each provider, on whichever of the clusters above it uses."""
    cluster = request.getfixturevalue("hosts" if "hosts" in request.fixturenames else "host")
    provider, is_new = request.param
    if provider:
        cluster.environment["FI_PROVIDER"] = provider
    if is_new:
        with skipping_if_unavailable():
            cluster.use_new_libfabric()
