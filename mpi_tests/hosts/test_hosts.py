"""Jobs on three hosts under PRRTE, and what a network can do to them."""

import os
import re
import select
import shutil
import subprocess

import pytest
from cluster import BUILD, HOSTS, MPIRUN, PRRTE, SCENARIOS, TIME_LIMIT, finish
from skipping import skipping_if_unavailable

SCRIPTED = BUILD / "mpi_tests/launcher/scripted"
PLACES = ["0 ash", "1 ash", "2 birch", "3 cedar"]
SHORT_TIMEOUT = {"COHORT_NETWORK_TIMEOUT": "2"}

SECOND_NETWORK = {"ash": "10.2.0.1", "birch": "10.2.0.2", "cedar": "10.2.0.3"}
ON_ASH, ON_BIRCH = r"rank 0 on host ash \(10.2.0.1\)", r"rank 1 on host birch \(10.2.0.2\)"
CANNOT_REACH = f"({ON_ASH} cannot reach {ON_BIRCH}|{ON_BIRCH} cannot reach {ON_ASH}) through libfabric's provider "
NOTHING_ARRIVES = ".*it is inside MPI, but what was sent to it has not arrived"
LONGER_THAN_A_PROBE = "iifname fast0 meta length > 80"
RESET_ALL_TCP = ["tcp flags & rst == rst accept", "iifname fast0 meta l4proto tcp counter reject with tcp reset"]


def filter_input(cluster, *rules):
    """Applies nftables rules to what each host receives from the others."""
    for host in cluster.hosts:
        script = "table inet test { chain input { type filter hook input priority 0; iif lo accept; %s; }; }"
        cluster.output("nft", script % "; ".join(rules), host=host)


def add_fast_network(cluster):
    """One that the launcher does not use."""
    cluster.configure("ip link add name fast-switch up type bridge")
    cluster.add_network("fast0", SECOND_NETWORK, "fast-switch")
    cluster.environment |= SHORT_TIMEOUT | {"COHORT_INTERFACE": "fast0"}


def test_the_main_job_gives_the_same_output_on_three_hosts_as_on_one(hosts):
    program = BUILD / "mpi_tests/hosts/training_split"
    on_one = hosts.output(MPIRUN, "-np", 32, program)
    assert len(on_one) == 32
    assert hosts.output(*hosts.mpirun(32), program) == on_one


def test_a_host_file_as_people_write_it_places_the_ranks(hosts):
    path = hosts.folder / "machines"
    path.write_bytes("\ufeff# The lab\r\nash slots=1\r\n\r\nbirch:1\t# new\r\ncedar\r\nash\r\n".encode())
    assert hosts.output(MPIRUN, "--hostfile", path, SCENARIOS, "exchange") == PLACES


def test_the_library_runs_under_prterun_itself(hosts):
    command = ["prterun", "--allow-run-as-root", "--host", "ash:2,birch,cedar", "--bind-to", "none"]
    assert hosts.output(*command, SCENARIOS, "exchange-in-session") == PLACES


ON_LARGE_HOST = f"LD_PRELOAD={BUILD}/mpi_tests/hosts/liblarge_host.so"
PRTERUN_ON_ASH = ["prterun", "--allow-run-as-root", "--bind-to", "none", "--host", "ash:6"]


def test_ranks_agree_on_algorithms_although_a_bound_script_starts_some_of_them(hosts):
    program = ["env", ON_LARGE_HOST, BUILD / "mpi_tests/coll/coll_tests"]
    script = ["taskset", "--cpu-list", min(os.sched_getaffinity(0)), "sh", "-c", '"$@"; exit', "sh"]
    hosts.output(*PRTERUN_ON_ASH, "-n", 3, *program, ":", "-n", 2, *script, *program)


def test_hosts_may_differ_in_whether_they_are_oversubscribed(hosts):
    script = 'if [ "$(hostname)" = ash ]; then export COHORT_OVERSUBSCRIBED=off; fi; exec "$@"'
    job = [MPIRUN, "--host", "ash:3,birch:3", "sh", "-c", script, "sh", BUILD / "mpi_tests/coll/coll_tests"]
    hosts.output(*job, "-#", "[#call_test]~[.]", env={"COHORT_OVERSUBSCRIBED": "on"})


@pytest.mark.parametrize("launcher", [[MPIRUN], PRTERUN_ON_ASH], ids=["mpirun", "prterun"])
def test_a_rank_behind_a_script_admits_the_launcher_as_its_tracer(hosts, launcher):
    script = ["sh", "-c", 'echo "tracer $PPID"; "$@"; exit', "sh"]
    result = hosts.run(*launcher, "-n", 1, *script, "env", ON_LARGE_HOST, SCRIPTED, "init", "finalize")
    assert result.stderr == result.stdout != ""


@pytest.mark.unsanitized("valgrind does the same job")
def test_pmix_uses_no_freed_memory_while_a_rank_looks_up_many_others(hosts):
    with skipping_if_unavailable():
        hosts.require("valgrind")
    with_pmix_5 = ["env", f"LD_PRELOAD={PRRTE.parent}/lib/libpmix.so.2", "valgrind", "--quiet", "--read-inline-info=no"]
    late = ["sh", "-c", '[ "$PMIX_RANK" != 1 ] || sleep 3; exec "$@"', "sh"]
    result = hosts.run(*PRTERUN_ON_ASH, "-n", 5, *late, *with_pmix_5, SCENARIOS, "exchange-in-session")
    assert len(result.stdout.splitlines()) == 5
    assert "Invalid read" not in result.stderr


def test_a_first_message_of_32_kib_needs_no_receive(hosts):
    hosts.output(*hosts.mpirun(2), SCENARIOS, "head-to-head")


def test_the_code_of_an_abort_on_another_host_is_the_jobs_status(hosts):
    assert hosts.run(*hosts.mpirun(3), SCENARIOS, "abort").returncode == 42


@pytest.mark.parametrize(
    ("ending", "status", "reason"),
    [("kill -9 $$", 137, "killed by SIGKILL (Killed)"), ("exit 3", 3, "exited with status 3")],
)
def test_a_rank_that_fails_at_once_ends_the_job_and_is_named(hosts, ending, status, reason):
    script = f'[ "$PMIX_RANK" != 0 ] || {ending}; exec "$@"'
    result = hosts.run(*hosts.mpirun(3), "sh", "-c", script, "sh", SCENARIOS, "exchange")
    assert result.returncode == status
    assert f"cohort: rank 0: {reason}\n" in result.stderr
    assert not re.search("errmgr|Comm failure", result.stderr)


@pytest.mark.slow
def test_each_of_many_ranks_that_crash_at_once_decides_the_status(hosts):
    """The order to end the job then races with the start of the other ranks, and with the leaving of the daemons."""
    job = [
        *hosts.mpirun(3),
        "sh",
        "-c",
        '[ "$PMIX_RANK" != 0 ] || kill -SEGV $$; exec "$@"',
        "sh",
        SCENARIOS,
        "exchange",
    ]
    assert {hosts.run(*job).returncode for _ in range(50)} == {139}


@pytest.mark.parametrize("places", ["ash", "ash,birch"])
def test_a_failed_job_ends_what_has_detached_itself_but_for_an_ssh_master(hosts, places):
    for name in "ssh", "stray":
        shutil.copy(shutil.which("sleep"), hosts.folder / name)
    detach = 'setsid -f "$0/$name" 60 >/dev/null 2>&1; until pgrep -x "$name"; do :; done'
    script = f'[ "$PMIX_RANK" = 0 ] || exec sleep 60; for name in ssh stray; do {detach}; done; exit 3'
    assert hosts.run(MPIRUN, "--host", places, "-n", 2, "sh", "-c", script, hosts.folder).returncode == 3
    assert {"ssh", "stray"} & set(hosts.output("ps", "-eo", "comm=")) == {"ssh"}


def test_the_orphan_of_a_rank_is_reaped_while_the_job_runs(hosts):
    script = 'orphan=$(sleep 0.1 & echo $!); while [ -e "/proc/$orphan" ]; do sleep 0.05; done'
    hosts.output(*hosts.mpirun(2), "sh", "-c", '[ "$PMIX_RANK" != 0 ] || timeout 30 sh -c "$0"', script)


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["abort", "abort-in-session"])
def test_each_of_many_aborts_at_first_contact_ends_the_job(hosts, scenario):
    assert {hosts.run(*hosts.mpirun(3), SCENARIOS, scenario).returncode for _ in range(50)} == {42}


def test_no_address_is_fetched_from_another_host_after_mpi_init(hosts):
    if not re.search(r"OpenPMIx [45]\.", "".join(hosts.output(BUILD / "bin/cohort-info"))):
        pytest.skip("PMIx 6 cannot have PRRTE 3 collect the addresses")

    def fetches(scenario):
        result = hosts.run(*hosts.mpirun(3), SCENARIOS, scenario, env={"PRTE_MCA_prte_pmix_server_verbose": "2"})
        assert result.returncode == 0, result.stderr
        return "DMODX REQ" in result.stderr

    assert not fetches("exchange")
    assert fetches("exchange-in-session")


def test_ranks_do_not_outlive_a_prrte_that_is_killed(hosts):
    lock = hosts.folder / "held-by-ranks"
    job = ["prterun", "--allow-run-as-root", "--bind-to", "none", "--host", "ash:2", "flock", "--shared", lock]
    shell = hosts.start(
        "sh",
        "-c",
        '"$@" & read go; kill -KILL $!',
        "sh",
        *job,
        SCENARIOS,
        "wait-for-unconnected-peer",
        stdin=subprocess.PIPE,
    )
    assert select.select([shell.stdout], [], [], TIME_LIMIT)[0], "the job did not start"
    assert shell.stdout.readline() == "ready\n"
    shell.stdin.close()
    hosts.output("flock", "--timeout", 60, lock, "true")


def test_output_files_get_both_streams_of_ranks_on_every_host(hosts):
    folder = hosts.folder / "output"
    assert (
        hosts.output(*hosts.mpirun(2), "--output-filename", folder, "-l", "sh", "-c", "hostname; echo oops >&2") == []
    )
    for rank, host in enumerate(["ash", "birch"]):
        assert (folder / f"rank.{rank}.out").read_text() == host + "\n"
        assert (folder / f"rank.{rank}.err").read_text() == "oops\n"


def test_process_sets_span_hosts(hosts):
    ocean = ["--pset", "ocean", "--host", "ash,birch", "-n", 2, SCENARIOS, "add-up-sets"]
    air = ["--pset", "air", "--host", "birch,cedar", "-n", 2, SCENARIOS, "add-up-sets"]
    lines = hosts.output(MPIRUN, *ocean, ":", *air)
    assert [line for line in lines if "SHARED" not in line] == ["0 ocean 1", "1 ocean 1", "2 air 5", "3 air 5"]
    assert [line.split()[2] for line in lines if "SHARED" in line] == ["0", "3", "3", "3"]


@pytest.mark.slow
@pytest.mark.parametrize("chapter", ["p2p", "coll", "session"])
def test_a_chapters_tests_pass_with_each_provider(hosts, each_provider, chapter):
    hosts.output(*hosts.mpirun(4), BUILD / f"mpi_tests/{chapter}/{chapter}_tests")


def test_hosts_whose_names_resolve_to_loopback_or_to_nothing_reach_each_other(hosts, each_provider):
    hosts.resolve_own_name("birch", "127.0.1.1")
    hosts.resolve_own_name("cedar", None)
    assert hosts.output(*hosts.mpirun(4), SCENARIOS, "exchange") == PLACES


def test_interfaces_that_lead_nowhere_are_passed_over(hosts, each_provider):
    hosts.add_network("docker0", dict.fromkeys(hosts.hosts, "172.17.0.1"))
    hosts.add_network("a0", dict.fromkeys(hosts.hosts, "10.1.0.1"))  # Only its address shows that this one is a decoy.
    hosts.configure(*(f"ip link delete {host}-eth0" for host in hosts.hosts))
    hosts.add_network("eth0", HOSTS, "switch")  # Now the last in every list.
    assert hosts.output(*hosts.mpirun(4), SCENARIOS, "exchange") == PLACES


@pytest.mark.parametrize("choice", ["dead0", "10.2.0.0/16"])
def test_an_unreachable_rank_is_an_error_that_names_both_ends(hosts, choice):
    hosts.add_network("dead0", SECOND_NETWORK)
    settings = SHORT_TIMEOUT | {"COHORT_INTERFACE": choice, "FI_PROVIDER": "tcp"}
    result = hosts.run(*hosts.mpirun(2), SCENARIOS, "exchange", env=settings)
    assert result.returncode != 0
    assert re.search(CANNOT_REACH + "tcp", result.stderr), result.stderr


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"COHORT_INTERFACE": "lo"}, "COHORT_INTERFACE=lo allows can reach another host"),
        ({"COHORT_TRANSPORT": "shm"}, "shared memory does not join hosts"),
    ],
)
def test_settings_that_cannot_join_hosts_are_refused(hosts, settings, complaint):
    result = hosts.run(*hosts.mpirun(2), SCENARIOS, "exchange", env=settings)
    assert result.returncode != 0
    assert complaint in result.stderr


@pytest.mark.lengthy
def test_a_rank_that_computes_for_three_timeouts_is_not_taken_for_dead(hosts, each_provider):
    hosts.output(*hosts.mpirun(2), SCENARIOS, "compute", 3, env={"COHORT_NETWORK_TIMEOUT": "1"})


@pytest.mark.lengthy
@pytest.mark.parametrize("scenario", ["exchange", "exchange-in-session"])
def test_a_rank_may_start_seconds_late(hosts, each_provider, scenario):
    late = ["sh", "-c", '[ "$PMIX_RANK" != 3 ] || sleep 3; exec "$@"', "sh"]
    assert hosts.output(*hosts.mpirun(4), *late, SCENARIOS, scenario, env=SHORT_TIMEOUT) == PLACES


@pytest.mark.parametrize("scenario", ["exchange-many-times", "send-and-leave"])
def test_losing_two_packets_in_a_hundred_loses_no_message(hosts, each_provider, scenario):
    filter_input(hosts, "numgen random mod 100 < 2 counter drop")
    hosts.output(*hosts.mpirun(3), SCENARIOS, scenario)
    counters = [hosts.run("nft", "list ruleset", host=host).stdout for host in hosts.hosts]
    assert any(re.search(r"counter packets [1-9]", text) for text in counters)


def cut_link_during(hosts, scenario, interface, timeout=2):
    """Returns the status and the errors of a job on ash and birch."""
    log = hosts.folder / "errors"
    with log.open("w") as errors:  # A pipe would stay open in a daemon that is cut off.
        settings = {"COHORT_NETWORK_TIMEOUT": str(timeout), "COHORT_INTERFACE": interface}
        job = hosts.start(*hosts.mpirun(2), SCENARIOS, scenario, env=settings, stderr=errors)
    assert job.stdout.readline() == "ready\n"
    hosts.configure(f"ip link set birch-{interface} nomaster")
    return job.wait(TIME_LIMIT), log.read_text()


@pytest.mark.lengthy
@pytest.mark.parametrize("scenario", ["exchange-for-ever", "wait-for-unconnected-peer"])
def test_a_link_cut_in_mid_run_is_an_error_and_no_hang(hosts, each_provider, scenario):
    add_fast_network(hosts)
    status, errors = cut_link_during(hosts, scenario, "fast0")
    assert status != 0
    assert re.search(CANNOT_REACH, errors), errors


@pytest.mark.lengthy
def test_a_firewall_that_lets_only_the_probes_through_is_an_error_and_no_hang(hosts, each_provider):
    add_fast_network(hosts)
    filter_input(hosts, f"{LONGER_THAN_A_PROBE} drop")
    result = hosts.run(*hosts.mpirun(2), SCENARIOS, "exchange")
    assert result.returncode != 0
    assert re.search(CANNOT_REACH + NOTHING_ARRIVES, result.stderr), result.stderr


def start_and_filter(hosts, scenario, *rules):
    """The scenario goes on when `finish` ends its input."""
    add_fast_network(hosts)
    job = hosts.start(*hosts.mpirun(2), SCENARIOS, scenario, stdin=subprocess.PIPE)
    assert job.stdout.readline() == "ready\n"
    filter_input(hosts, *rules)
    return job


@pytest.mark.lengthy
def test_a_short_message_that_is_lost_with_its_connection_is_an_error_and_no_hang(hosts, each_provider):
    rules = [f"{LONGER_THAN_A_PROBE} {action}" for action in ("reject with tcp reset", "drop")]
    result = finish(start_and_filter(hosts, "ask-after-input", *rules))
    assert result.returncode != 0
    assert re.search(CANNOT_REACH, result.stderr), result.stderr


@pytest.mark.lengthy
def test_a_long_message_that_is_lost_to_a_wrong_mtu_is_an_error_and_no_hang(hosts, each_provider):
    result = finish(start_and_filter(hosts, "ask-at-length-after-input", "iifname fast0 meta length > 1000 drop"))
    assert result.returncode != 0
    assert re.search(CANNOT_REACH + NOTHING_ARRIVES, result.stderr), result.stderr


@pytest.mark.slow
def test_a_long_message_may_take_several_timeouts_on_a_slow_link(hosts, each_provider):
    job = start_and_filter(hosts, "ask-at-length-after-input", "counter")
    hosts.output(
        "tc", "qdisc", "add", "dev", "fast0", "root", "tbf", "rate", "10mbit", "burst", "8k", "latency", "20ms"
    )
    result = finish(job)
    assert result.returncode == 0, result.stderr


def test_a_firewall_that_rejects_the_probes_does_not_pass_for_a_rank_that_has_exited(hosts):
    add_fast_network(hosts)
    filter_input(hosts, "iifname fast0 meta l4proto tcp reject")
    result = hosts.run(*hosts.mpirun(2), SCENARIOS, "keep-waiting", 30, env={"FI_PROVIDER": "udp"})
    assert result.returncode != 0
    assert re.search(CANNOT_REACH + ".*its host has not answered", result.stderr), result.stderr


def test_a_rank_is_not_taken_for_exited_when_a_firewall_resets_only_the_probes(hosts):
    add_fast_network(hosts)
    filter_input(hosts, *RESET_ALL_TCP)
    hosts.output(
        *hosts.mpirun(2), SCENARIOS, "keep-waiting", 5, env={"FI_PROVIDER": "udp", "COHORT_NETWORK_TIMEOUT": "8"}
    )
    assert re.search(r"counter packets [1-9]", hosts.run("nft", "list ruleset", host="birch").stdout)


def test_a_rank_is_not_taken_for_exited_when_a_firewall_resets_everything(hosts):
    result = finish(start_and_filter(hosts, "ask-after-input", *RESET_ALL_TCP))
    assert result.returncode != 0
    assert re.search(CANNOT_REACH + ".*a firewall refuses connections to it", result.stderr), result.stderr


@pytest.mark.lengthy
def test_a_message_that_has_arrived_is_not_taken_for_lost_when_no_reply_comes(hosts, each_provider):
    hosts.output(*hosts.mpirun(2), SCENARIOS, "keep-waiting", 5, env={"COHORT_NETWORK_TIMEOUT": "1"})


def test_ranks_with_no_connection_notice_a_cut_link_that_the_launcher_needs_too(hosts):
    # By itself PRRTE would wait a quarter of an hour for its own connection.
    status, errors = cut_link_during(hosts, "wait-for-unconnected-peer", "eth0")
    assert status != 0
    assert re.search(r"rank 0 on host ash .*cannot reach rank 1 on host birch", errors), errors


@pytest.mark.slow
def test_a_host_that_only_prrte_has_lost_fails_the_job(hosts):
    hosts.environment |= {f"PRTE_MCA_oob_tcp_keepalive_{name}": "1" for name in ("time", "intvl", "probes")}
    hosts.output("sh", "-c", "echo 3 > /proc/sys/net/ipv4/tcp_retries2")  # For a connection that is not idle.
    shell = hosts.folder / "remote-shell"  # An ssh that has been cut off does not learn of its command's failure.
    shell.write_text(shell.read_text().replace('sh -c "$*"', 'sh -c "$* || true"'))
    status, errors = cut_link_during(hosts, "wait-for-unconnected-peer", "eth0", timeout=0)
    assert status == 1
    assert "lost communication" in errors


def test_a_rank_that_waits_for_both_transports_sleeps(hosts, each_provider):
    [percent] = hosts.output(MPIRUN, "--host", "ash:2,birch", SCENARIOS, "idle", 1)
    assert float(percent) < 5
