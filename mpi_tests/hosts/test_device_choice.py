"""Which devices a rank opens in a job on several hosts, where the strict provider offers four and one is down.

Every host passes for the one in two_packages.xml, where device 1 is on the package of CPUs 0-7, and 0 and 3 are on the
other.
"""

import os

import pytest
from cluster import BUILD, MPIRUN, SCENARIOS, SOURCE

SETTINGS = {
    "LD_PRELOAD": BUILD / "mpi_tests/hosts/libstrict_provider.so",
    "REPORT_USE": 1,
    "HWLOC_XMLFILE": SOURCE / "mpi_tests/unit/topologies/two_packages.xml",
}


def devices_of_ranks(hosts, folder, *wrapper, **settings):
    """For each of three ranks on one host and a fourth on another, in the order of their opening."""
    variables = [f"{name}={value}" for name, value in (SETTINGS | settings).items()]
    logged = ["sh", "-c", f'exec "$@" 2>{folder}/$PMIX_RANK', "sh", *wrapper, "env", *variables]
    assert len(hosts.output(MPIRUN, "--host", "ash:3,birch:1", "-n", 4, *logged, SCENARIOS, "exchange")) == 4
    return [(folder / str(rank)).read_text().replace("uses", "").split() for rank in range(4)]


def test_unbound_ranks_take_the_working_devices_in_turn_with_a_second_as_a_rail(hosts, tmp_path):
    assert devices_of_ranks(hosts, tmp_path, POSE_AS="cxi") == [
        ["cxi_0", "cxi_1"],
        ["cxi_1", "cxi_3"],
        ["cxi_3", "cxi_0"],
        ["cxi_0", "cxi_1"],
    ]


def test_a_bound_rank_opens_only_the_device_of_its_package(hosts, tmp_path):
    if (cpu := min(os.sched_getaffinity(0))) > 7:
        pytest.skip("needs one of the CPUs 0-7")
    assert devices_of_ranks(hosts, tmp_path, "taskset", "-c", cpu, POSE_AS="efa", HWLOC_THISSYSTEM=1) == [["efa_1"]] * 4


def test_the_setting_for_the_interface_names_a_device(hosts, tmp_path):
    assert devices_of_ranks(hosts, tmp_path, POSE_AS="cxi", COHORT_INTERFACE="cxi_3") == [["cxi_3"]] * 4


def test_a_provider_that_picks_its_own_device_is_opened_once(hosts, tmp_path):
    assert devices_of_ranks(hosts, tmp_path, POSE_AS="opx") == [["opx_0"]] * 4
