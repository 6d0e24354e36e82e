import sys
from pathlib import Path

import pytest

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("launcher", "hosts", "project")]

from cluster import Cluster, Unavailable
from launching import Shell


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left to the suite of that name")


@pytest.fixture
def shell(tmp_path):
    shell = Shell(tmp_path)
    yield shell
    shell.kill_survivors()


@pytest.fixture
def hosts():
    try:
        cluster = Cluster(3)
    except Unavailable as reason:
        pytest.skip(str(reason))
    with cluster:
        yield cluster


@pytest.fixture
def slurm(hosts):
    try:
        hosts.start_slurm()
    except Unavailable as reason:
        pytest.skip(str(reason))
    return hosts
