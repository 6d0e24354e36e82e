"""Jobs on three hosts under PRRTE, and what a network can do to them."""

import re

import pytest
from cluster import BUILD, HOSTS, MPIRUN, SCENES, finish

PLACES = ["0 ash", "1 ash", "2 birch", "3 cedar"]
SHORT_TIMEOUT = {"COHORT_NETWORK_TIMEOUT": "2"}


def filter_input(cluster, *rules):
    """Applies nftables rules to what each host receives from the others."""
    for host in cluster.hosts:
        script = "table inet test { chain input { type filter hook input priority 0; iif lo accept; %s; }; }"
        cluster.output("nft", script % "; ".join(rules), host=host)


def test_the_main_job_gives_the_same_output_on_three_hosts_as_on_one(hosts):
    program = BUILD / "mpi_tests/hosts/training_split"
    on_one = hosts.output(MPIRUN, "-np", 32, program)
    assert len(on_one) == 32
    assert hosts.output(*hosts.mpirun(32), program) == on_one


def test_a_host_file_as_people_write_it_places_the_ranks(hosts):
    path = hosts.folder / "machines"
    path.write_bytes("\ufeff# The lab\r\nash slots=1\r\n\r\nbirch:1\t# new\r\ncedar\r\nash\r\n".encode())
    assert hosts.output(MPIRUN, "--hostfile", path, SCENES, "exchange") == PLACES


def test_the_library_runs_under_prterun_itself(hosts):
    command = ["prterun", "--allow-run-as-root", "--host", "ash:2,birch,cedar", "--bind-to", "none"]
    assert hosts.output(*command, SCENES, "exchange-in-session") == PLACES


def test_hosts_whose_names_resolve_to_loopback_or_to_nothing_reach_each_other(hosts, each_provider):
    hosts.resolve_own_name("birch", "127.0.1.1")
    hosts.resolve_own_name("cedar", None)
    assert hosts.output(*hosts.mpirun(4), SCENES, "exchange") == PLACES


def test_interfaces_that_lead_nowhere_are_passed_over(hosts, each_provider):
    hosts.add_network("docker0", dict.fromkeys(hosts.hosts, "172.17.0.1"))
    hosts.add_network("a0", dict.fromkeys(hosts.hosts, "10.1.0.1"))  # Only its address gives this one away.
    hosts.configure(*(f"ip link delete {host}-eth0" for host in hosts.hosts))
    hosts.add_network("eth0", HOSTS, "switch")  # Now the last in every list.
    assert hosts.output(*hosts.mpirun(4), SCENES, "exchange") == PLACES


@pytest.mark.parametrize("choice", ["dead0", "10.2.0.0/16"])
def test_an_unreachable_rank_is_an_error_that_names_both_ends(hosts, choice):
    hosts.add_network("dead0", {"ash": "10.2.0.1", "birch": "10.2.0.2", "cedar": "10.2.0.3"})
    settings = SHORT_TIMEOUT | {"COHORT_INTERFACE": choice, "FI_PROVIDER": "tcp"}
    result = hosts.run(*hosts.mpirun(2), SCENES, "exchange", env=settings)
    assert result.returncode != 0
    ash, birch = r"rank 0 on host ash \(10.2.0.1\)", r"rank 1 on host birch \(10.2.0.2\)"
    pattern = f"({ash} cannot reach {birch}|{birch} cannot reach {ash}) through libfabric's provider tcp"
    assert re.search(pattern, result.stderr), result.stderr


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"COHORT_INTERFACE": "lo"}, "COHORT_INTERFACE=lo allows can reach another host"),
        ({"COHORT_TRANSPORT": "shm"}, "shared memory does not join hosts"),
    ],
)
def test_settings_that_cannot_join_hosts_are_refused(hosts, settings, complaint):
    result = hosts.run(*hosts.mpirun(2), SCENES, "exchange", env=settings)
    assert result.returncode != 0
    assert complaint in result.stderr


def test_a_rank_that_computes_for_three_timeouts_is_not_taken_for_dead(hosts, each_provider):
    hosts.output(*hosts.mpirun(2), SCENES, "compute", 3, env={"COHORT_NETWORK_TIMEOUT": "1"})


@pytest.mark.parametrize("scene", ["exchange", "exchange-in-session"])
def test_a_rank_may_start_seconds_late(hosts, each_provider, scene):
    late = ["sh", "-c", '[ "$PMIX_RANK" != 3 ] || sleep 3; exec "$@"', "sh"]
    assert hosts.output(*hosts.mpirun(4), *late, SCENES, scene, env=SHORT_TIMEOUT) == PLACES


@pytest.mark.parametrize("scene", ["exchange-many-times", "send-and-leave"])
def test_losing_two_packets_in_a_hundred_loses_no_message(hosts, each_provider, scene):
    filter_input(hosts, "numgen random mod 100 < 2 counter drop")
    hosts.output(*hosts.mpirun(3), SCENES, scene)
    counters = [hosts.run("nft", "list ruleset", host=host).stdout for host in hosts.hosts]
    assert any(re.search(r"counter packets [1-9]", text) for text in counters)


@pytest.mark.parametrize("scene", ["exchange-for-ever", "wait-for-stranger"])
def test_a_link_cut_in_mid_run_is_an_error_and_no_hang(hosts, each_provider, scene):
    # PRRTE uses the same link, and exits only once the kernel has given up on its own connection.
    hosts.output("sh", "-c", "echo 4 > /proc/sys/net/ipv4/tcp_retries2")
    job = hosts.start(*hosts.mpirun(2), SCENES, scene, env=SHORT_TIMEOUT)
    assert job.stdout.readline() == "ready\n"
    hosts.configure("ip link set birch-eth0 nomaster")
    result = finish(job)
    assert result.returncode != 0
    assert "rank 0 on host ash (10.77.0.1) cannot reach rank 1 on host birch (10.77.0.2)" in result.stderr


def test_a_rank_that_waits_for_both_transports_sleeps(hosts, each_provider):
    [percent] = hosts.output(MPIRUN, "--host", "ash:2,birch", SCENES, "idle", 1)
    assert float(percent) < 5
