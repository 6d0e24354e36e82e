"""The strict provider in jobs on several hosts, and which devices a rank opens there.

In a disguise it offers four devices, of which one is down. Every host passes for the one in two_packages.xml, where
device 1 is on the package of CPUs 0-7, and 0 and 3 are on the other.
"""

import os

import pytest
from cluster import BUILD, HOSTS, MPIRUN, SCENARIOS, SOURCE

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


def test_ranks_do_not_take_turns_with_an_ethernet_port_on_another_network(hosts):
    hosts.add_rail(1, is_connected=False)
    hosts.configure(*(f"ip link delete {host}-eth0" for host in hosts.hosts))
    hosts.add_network("eth0", HOSTS, "switch")  # libfabric lists the newest first.
    job = [MPIRUN, "--host", "ash:2,birch:2", "-n", 4, SCENARIOS, "exchange"]
    assert len(hosts.output(*job, env={"COHORT_NETWORK_TIMEOUT": "10"})) == 4


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param(["FI_PROVIDER=tcp;ofi_rxm", "COHORT_RDMA=on"], id="strictest"),
        pytest.param(["POSE_AS=cxi"], id="cxi", marks=pytest.mark.slow),
    ],
)
def test_windows_across_hosts_keep_to_what_a_provider_demands_of_rdma(hosts, settings):
    strictly = ["env", f"LD_PRELOAD={SETTINGS['LD_PRELOAD']}", "REPORT_USE=1", *settings]
    result = hosts.run(*hosts.mpirun(2), *strictly, BUILD / "mpi_tests/rma/rma_tests")
    assert result.returncode == 0, (result.stdout, result.stderr)
    assert {"uses reads", "uses writes", "uses atomics"} <= set(result.stderr.splitlines())
