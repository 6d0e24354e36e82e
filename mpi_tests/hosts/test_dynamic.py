"""Spawning and connecting across hosts."""

import subprocess
import sys

import pytest
from cluster import FAMILY, MPIRUN, finish

WORKER = "[ init host=child check disconnect finalize ]"


def family(actions):
    return [FAMILY, *actions.split()]


def left_running(cluster):
    return cluster.output("ps", "-eo", "comm=").count("family")


def test_children_get_the_free_slots_and_give_them_back(hosts):
    held = "[ init host=held barrier disconnect finalize ]"
    actions = f"init spawn=3 {WORKER} check disconnect finalize"
    lines = hosts.output(MPIRUN, "--host", "birch:2,cedar:2,ash", "-n", 1, *family(actions))
    assert lines == ["2 of 4 here", "child on birch", "child on cedar", "child on cedar"]

    two_at_once = f"init spawn=1 {held.replace('barrier disconnect', f'await={hosts.folder}/go')} spawn=1 {held}"
    actions = f"{two_at_once} barrier disconnect touch={hosts.folder}/go finalize"
    assert hosts.output(MPIRUN, "--host", "ash,birch,cedar", "-n", 1, *family(actions)) == [
        "held on birch",
        "held on cedar",
    ]


@pytest.mark.parametrize(
    "launcher",
    [[], [MPIRUN, "-n", 1], ["prterun", "--allow-run-as-root", "-n", 1]],
    ids=["singleton", "mpirun", "prterun"],
)
def test_the_host_key_puts_children_on_other_hosts(hosts, launcher):
    actions = f"init info=host:ash,birch:2 spawn=3 {WORKER} check disconnect finalize"
    # prterun does not pass on the settings with which it finds the test's hosts.
    settings = [f"{name}={value}" for name, value in hosts.environment.items() if name.startswith("PRTE_MCA_")]
    assert hosts.output(*launcher, "env", *settings, *family(actions)) == [
        "2 of 4 here",
        "child on ash",
        "child on birch",
        "child on birch",
    ]


def test_under_bare_prterun_children_start_beside_the_root(hosts):
    prterun = ["prterun", "--allow-run-as-root", "--host", "birch,cedar", "-n", 2]
    lines = hosts.output(*prterun, *family(f"init spawn=2 {WORKER} check disconnect finalize"))
    assert lines == ["3 of 4 here", "child on birch", "child on birch"]


@pytest.mark.slow
def test_under_slurm_children_are_a_step_of_their_own(slurm):
    actions = family(f"init spawn=3 {WORKER} check disconnect finalize")
    lines = slurm.output("salloc", "--quiet", "--nodes=3", MPIRUN, "-n", 6, *actions)
    assert lines == ["3 of 9 here", "child on ash", "child on birch", "child on cedar"]
    lines = slurm.output("srun", "--mpi=pmix", "--nodes=2", "--ntasks=2", *actions)
    assert lines == ["4 of 5 here", *["child on ash"] * 3]


def test_a_missing_program_on_another_host_is_an_error_of_the_call(hosts):
    actions = f"init return command=missing spawn=1 [ ] command={FAMILY} spawn=1 {WORKER} check disconnect finalize"
    result = hosts.run(MPIRUN, "--host", "ash,birch", "-n", 1, *family(actions))
    assert "cannot run 'missing'" in result.stdout
    assert "1 of 2 here" in result.stdout
    assert (result.returncode, result.stderr) == (0, "")


def test_failures_cross_hosts_only_while_the_jobs_are_connected(hosts):
    def run(actions):
        result = hosts.run(MPIRUN, "--host", "birch,cedar:2", "-n", 1, *family(actions))
        assert left_running(hosts) == 0
        return result.returncode, result.stdout.count("alive")

    assert run("init spawn=2 [ init abort=7 ] receive") == (7, 0)
    assert run("init spawn=2 [ init hang ] abort=5") == (5, 0)
    assert run("init spawn=2 [ init disconnect kill ] disconnect resources say=alive finalize") == (137, 1)
    assert run("init spawn=2 [ init disconnect resources say=alive finalize ] disconnect abort=5") == (5, 2)


def test_jobs_on_two_hosts_connect_through_a_name_in_a_file(hosts, each_provider):
    port = hosts.folder / "port"
    serve = "accept check disconnect"
    server = hosts.start(MPIRUN, "-n", 2, *family(f"init open={port} {serve} {serve} finalize"))
    client = family(f"init connect={port} check disconnect finalize")
    hosts.output(*client, host="birch")
    hosts.output(MPIRUN, "--host", "cedar:2,ash", "-n", 3, *client)
    result = finish(server)
    assert (result.returncode, result.stdout, result.stderr) == (0, "2 of 3 here\n3 of 5 here\n", "")


def test_a_job_notices_the_death_of_a_connected_one_on_another_host(hosts, each_provider):
    port = hosts.folder / "port"
    server = hosts.start(*family(f"init open={port} accept receive"))
    hosts.run(*family(f"init connect={port} kill"), host="birch")
    errors = finish(server).stderr
    assert "cannot reach rank 0 of another job on host birch" in errors
    assert "it has ended without finalizing MPI" in errors


@pytest.mark.parametrize(
    ("transport", "reason"),
    [("shm", "need libfabric on birch: COHORT_TRANSPORT is shm"), ("ofi", "on birch open libfabric on loopback")],
)
def test_jobs_that_cannot_use_the_network_both_get_an_error(hosts, transport, reason):
    port = hosts.folder / "port"
    server = hosts.start(*family(f"init return open={port} accept finalize"))
    lines = hosts.output(
        *family(f"init return connect={port} finalize"), host="birch", env={"COHORT_TRANSPORT": transport}
    )
    for output in finish(server).stdout, *lines:
        assert reason in output


def test_rounds_of_spawning_over_libfabric_leave_nothing_behind(host, each_provider):
    child = "[ init barrier disconnect finalize ]"
    before, after = host.output(*family(f"init repeat=1 {child} resources repeat=10 {child} resources finalize"))
    assert after == before


def limit_ports(host, count):
    """Closed TCP connections must not use them up."""
    settings = f"net.ipv4.ip_local_port_range=40000 {40000 + count - 1}", "net.ipv4.tcp_max_tw_buckets=0"
    host.output("sysctl", "-w", *settings)


def test_children_do_not_get_the_ports_of_earlier_ones(host):
    """If the kernel picked these 128 ports from its 2,000, the parent would most often meet one twice."""
    limit_ports(host, 2000)
    rounds = "spawn=16 [ init barrier disconnect finalize ] barrier disconnect " * 8
    assert host.output(*family(f"init {rounds} finalize"), env={"FI_PROVIDER": "udp"}) == []


HOLD_UDP_PORTS = """
import socket
held = [socket.socket(type=socket.SOCK_DGRAM) for _ in range(98)]
for each in held:
    each.bind(("127.0.0.1", 0))
print(flush=True)
input()
"""


def test_a_client_with_the_udp_port_of_an_earlier_one_is_refused_with_the_cause(host):
    limit_ports(host, 100)
    holder = host.start(sys.executable, "-c", HOLD_UDP_PORTS, stdin=subprocess.PIPE)
    holder.stdout.readline()  # One port is left for the server, and one for its clients.
    host.environment["FI_PROVIDER"] = "udp"
    port = host.folder / "port"
    server = host.start(*family(f"init open={port} accept barrier disconnect accept barrier"))
    client = family(f"init connect={port} barrier disconnect finalize")
    host.output(*client)
    assert host.run(*client).returncode == 16
    assert "an earlier peer had the same address" in finish(server).stderr
    holder.communicate("\n")


def test_a_published_name_is_seen_on_all_hosts_of_its_job(hosts):
    actions = (
        "init return publish=name world_barrier look_up=name world_barrier unpublish=name world_barrier look_up=name"
    )
    assert hosts.output(*hosts.mpirun(3), *family(f"{actions} finalize")) == ["published"] * 3 + ["unknown"] * 3
