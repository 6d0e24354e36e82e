import os
import signal

import pytest
from cluster import Cluster
from launching import Shell
from skipping import skipping_if_unavailable


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left to the suite of that name")
    config.addinivalue_line("markers", "unsanitized(reason): cannot work in a build with sanitizers")
    # Under nohup or in the background these signals are ignored. Jobs inherit SIG_IGN, but not a handler.
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_runtest_setup(item):
    marker = item.get_closest_marker("unsanitized")
    if marker and os.environ.get("SANITIZED") == "true":
        pytest.skip(marker.args[0])


@pytest.fixture
def shell(tmp_path):
    shell = Shell(tmp_path)
    yield shell
    shell.kill_survivors()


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


@pytest.fixture
def slurm(hosts):
    with skipping_if_unavailable():
        hosts.start_slurm()
    return hosts
