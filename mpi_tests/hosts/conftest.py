import contextlib

import pytest
from cluster import Cluster, Unavailable


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left to the suite of that name")


@contextlib.contextmanager
def skipping_if_unavailable():
    try:
        yield
    except Unavailable as reason:
        pytest.skip(str(reason))


@pytest.fixture
def host():
    """One host with only loopback, on which jobs use libfabric."""
    with skipping_if_unavailable(), Cluster(1) as cluster:
        cluster.environment["COHORT_TRANSPORT"] = "ofi"
        yield cluster


@pytest.fixture
def hosts():
    with skipping_if_unavailable(), Cluster(3) as cluster:
        yield cluster


@pytest.fixture(
    params=[
        pytest.param(("", False), id="default"),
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
