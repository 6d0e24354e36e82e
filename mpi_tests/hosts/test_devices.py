"""RDMA for windows, as libfabric emulates it over TCP, and stripes over several interfaces."""

import json

import pytest
from cluster import BUILD, DEVICES, HOSTS, figures_in
from skipping import skipping_if_unavailable

RMA_TESTS = BUILD / "mpi_tests/rma/rma_tests"
RDMA = {"COHORT_RDMA": "on", "FI_PROVIDER": "tcp;ofi_rxm"}
NOT_COHERENT = {"COHORT_TUNE_OFI_COHERENT_ATOMICS": "0"}


def figures(cluster, ranks, *scenario, env=None):
    return figures_in(cluster.output(*cluster.mpirun(ranks), DEVICES, *scenario, env=env))


def prefer_first_network(cluster):
    """libfabric lists the newest interface first."""
    cluster.configure(*(f"ip link delete {host}-eth0" for host in cluster.hosts))
    cluster.add_network("eth0", HOSTS, "switch")


def bytes_sent(cluster, interface):
    [link] = json.loads(cluster.run("ip", "-json", "-stats", "link", "show", interface).stdout)
    return link["stats64"]["tx"]["bytes"]


@pytest.mark.parametrize(
    ("settings", "is_new"),
    [
        pytest.param(RDMA, False, id="coherent"),
        pytest.param(RDMA | NOT_COHERENT, False, id="not coherent", marks=pytest.mark.slow),
        pytest.param({"COHORT_RDMA": "on"}, False, id="no atomics", marks=pytest.mark.slow),
        pytest.param(RDMA, True, id="new", marks=pytest.mark.slow),
    ],
)
def test_the_tests_of_windows_pass_with_rdma(hosts, settings, is_new):
    if is_new:
        with skipping_if_unavailable():
            hosts.use_new_libfabric()
    hosts.output(*hosts.mpirun(5), RMA_TESTS, env=settings)


def test_accumulates_are_right_if_only_the_device_may_update_integers(hosts):
    hosts.output(
        *hosts.mpirun(4), RMA_TESTS, "every operation*,*each number once,*from all ranks*", env=RDMA | NOT_COHERENT
    )


def test_threads_share_a_window_with_rdma(hosts):
    hosts.output(*hosts.mpirun(3), RMA_TESTS, "--thread-multiple", "[threads]", env=RDMA)


def test_a_target_serves_no_message_with_rdma(hosts):
    counts = figures(hosts, 2, "access-window", env=RDMA)
    assert (counts["served"], counts["rdma_operations"]) == (0, 2 * 5 + 2 * 4 + 100)


def test_over_tcp_windows_use_messages_by_default(hosts):
    counts = figures(hosts, 2, "access-window")
    assert (counts["served"], counts["rdma_operations"]) == (2 * 6 + 100, 0)


@pytest.mark.parametrize(("settings", "origins"), [(RDMA, 2), (RDMA | NOT_COHERENT, 4)], ids=["coherent", "not"])
def test_the_origins_on_a_targets_host_use_its_device_unless_that_is_coherent(hosts, settings, origins):
    assert figures(hosts, 4, "add-from-all", 500, env=settings) == {"sum": 4 * 500, "by_devices": origins * 500}


def test_long_messages_are_striped_over_two_networks(hosts, each_provider):
    if hosts.environment.get("FI_PROVIDER") == "udp":
        pytest.skip("this provider carries long messages in packets")
    hosts.add_rail(1)
    assert min(figures(hosts, 2, "swap-long-messages", 60).values()) >= 10
    assert min(bytes_sent(hosts, "eth0"), bytes_sent(hosts, "eth1")) >= 1 << 20


def test_a_slow_link_gets_a_small_share(hosts):
    hosts.add_rail(1)
    prefer_first_network(hosts)
    for interface, rate in ("eth0", "2gbit"), ("eth1", "200mbit"):
        hosts.output("tc", *f"qdisc add dev {interface} root tbf rate {rate} burst 256k latency 20ms".split())
    figures(hosts, 2, "stream", 8)
    assert 1 << 20 < bytes_sent(hosts, "eth1") < bytes_sent(hosts, "eth0") / 3


def test_rdma_reaches_a_host_that_lists_its_interfaces_in_another_order(hosts):
    hosts.add_rail(1)
    hosts.configure(
        "ip link delete birch-eth0",
        "ip link add name birch-eth0 up master switch type veth peer name eth0 netns birch",
        f"ip -n birch address add {HOSTS['birch']}/24 dev eth0",
        "ip -n birch link set eth0 up",
    )
    assert figures(hosts, 2, "access-window", env=RDMA)["served"] == 0


def test_four_networks_can_share_a_message(hosts):
    for number in 1, 2, 3:
        hosts.add_rail(number)
    figures(hosts, 2, "stream", 20, env={"COHORT_TUNE_OFI_RAILS": "4"})
    assert all(bytes_sent(hosts, f"eth{number}") >= 1 << 20 for number in range(4))


@pytest.mark.parametrize("obstacle", ["no switch", "firewall", "small MTU", "one rail"])
def test_a_second_network_that_does_not_answer_or_is_not_wanted_is_left_alone(hosts, obstacle):
    hosts.add_rail(1, is_connected=obstacle != "no switch")
    prefer_first_network(hosts)
    # A rule stands for the MTU, since a virtual link lets offloaded segments of any length through.
    if rule := {"firewall": "reject", "small MTU": "meta length > 1000 drop"}.get(obstacle):
        rules = "table inet test { chain input { type filter hook input priority 0; iifname eth1 %s; }; }"
        hosts.output("nft", rules % rule, host="birch")
    settings = {"COHORT_TUNE_OFI_RAILS": "1"} if obstacle == "one rail" else {}
    assert figures(hosts, 2, "swap-long-messages", 2, env=settings) == {"striped_at_0": 0, "striped_at_1": 0}
