"""Choosing a transport, and libfabric over loopback."""

import re
import subprocess

import pytest
from cluster import BUILD, HOSTS, MPIRUN, SCENARIOS, TIME_LIMIT, finish

SCRIPTED = BUILD / "mpi_tests/launcher/scripted"
NO_PROVIDER = {"FI_PROVIDER": "carrier-pigeon"}
STRICT_PROVIDER = ["-x", f"LD_PRELOAD={BUILD}/mpi_tests/hosts/libstrict_provider.so"]
WINDOWS_BY_RDMA = {"COHORT_SINGLE_COPY": "off", "REPORT_USE": "1"}  # Or ranks of one host would need none.
BOTH_RANKS = ["0 ash", "1 ash"]

without_sanitizers = pytest.mark.unsanitized("sanitizers need descriptors themselves")


def test_a_job_on_one_host_does_not_load_libfabric_unless_told_to(host):
    assert host.output(*host.mpirun(2), SCENARIOS, "load", env={"COHORT_TRANSPORT": ""}) == ["not loaded"] * 2


def test_loading_libfabric_leaves_the_signal_handlers_alone(host, each_provider):
    assert host.output(*host.mpirun(2), SCENARIOS, "load", env={"COHORT_TRANSPORT": "ofi,shm"}) == ["loaded"] * 2


def test_without_a_provider_shared_memory_is_the_fallback_with_one_warning(host):
    result = host.run(*host.mpirun(3), SCENARIOS, "exchange", env=NO_PROVIDER | {"COHORT_TRANSPORT": "ofi,shm"})
    assert result.returncode == 0
    [warning] = result.stderr.splitlines()
    assert "using shared memory" in warning
    assert "carrier-pigeon" in warning


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        (NO_PROVIDER, "COHORT_TRANSPORT=ofi needs libfabric: FI_PROVIDER is 'carrier-pigeon'"),
        ({"COHORT_INTERFACE": "eth9"}, "COHORT_INTERFACE=eth9 allows is usable; libfabric offers lo 127.0.0.1"),
        ({"COHORT_INTERFACE": "10.0.0.0/33"}, "COHORT_INTERFACE is '10.0.0.0/33', but must be"),
        ({"COHORT_TRANSPORT": "tcp"}, "COHORT_TRANSPORT is 'tcp', but must be shm,ofi"),
        ({"COHORT_NETWORK_TIMEOUT": "-1"}, "COHORT_NETWORK_TIMEOUT is '-1', but must be"),
    ],
)
def test_a_setting_that_cannot_be_met_stops_the_job_with_the_reason(host, settings, complaint):
    result = host.run(*host.mpirun(2), SCENARIOS, "exchange", env=settings)
    assert result.returncode != 0
    assert complaint in result.stderr


def start_actors(host, first, second, **options):
    parts = ["-n", 1, SCRIPTED, *first.split(), ":", "-n", 1, SCRIPTED, *second.split()]
    return host.start(MPIRUN, "--timeout", TIME_LIMIT // 2, *parts, **options)


def expect_lack_of_descriptors(job, action):
    result = finish(job)
    assert result.returncode != 0
    assert re.search(rf"{action}.*: Too many open files \(ulimit -n is 64\)", result.stderr), result.stderr


def test_a_rank_with_too_few_descriptors_for_libfabric_names_the_limit(host):
    expect_lack_of_descriptors(start_actors(host, "use_up_files=12 init", "init hang"), "cannot open libfabric")


@without_sanitizers
def test_a_rank_with_no_descriptor_to_connect_names_the_limit(host):
    job = start_actors(host, "init use_up_files=0 send=1 finalize", "init receive=0")
    expect_lack_of_descriptors(job, "cannot reach rank 1")


@without_sanitizers
def test_a_rank_with_no_descriptor_to_accept_names_the_limit(host):
    job = start_actors(host, "init read send=1 finalize", "init use_up_files=0 ready receive=0", stdin=subprocess.PIPE)
    assert job.stderr.readline() == "ready\n"
    expect_lack_of_descriptors(job, "cannot accept a connection from another rank")  # This ends the input.


@without_sanitizers
def test_a_rank_with_no_descriptor_to_spare_keeps_the_connections_that_it_has(host):
    actions = "init barrier barrier {} barrier finalize"
    result = finish(start_actors(host, actions.format("use_up_files=0"), actions.format("nap=2500")))
    assert (result.returncode, result.stderr) == (0, "")


def test_a_rank_raises_its_soft_limit_on_open_files_for_its_connections(host):
    assert len(host.output(*host.mpirun(12), "prlimit", "--nofile=24:1024", SCENARIOS, "exchange")) == 12


def test_no_thread_of_a_provider_takes_a_signal_that_the_program_has_blocked(host):
    program = [BUILD / "mpi_tests/launcher/signals", "wait_for_blocked_signals"]
    settings = {"FI_PROVIDER": "tcp;ofi_rxm", "FI_OFI_RXM_DATA_AUTO_PROGRESS": "1"}  # This one then has a thread.
    assert host.run(*host.mpirun(2), *program, env=settings).returncode == 59


def run_pair(host, first, second):
    """Two ranks, each behind a command of its own."""
    return host.run(
        MPIRUN, "-n", 1, *first.split(), SCENARIOS, "exchange", ":", "-n", 1, *second.split(), SCENARIOS, "exchange"
    )


@pytest.mark.parametrize(("first", "second"), [("ofi", "ofi,shm"), ("ofi,shm", "shm"), ("shm,ofi", "ofi,shm")])
def test_a_pair_uses_what_both_ends_offer(host, first, second):
    result = run_pair(host, f"env COHORT_TRANSPORT={first}", f"env COHORT_TRANSPORT={second}")
    assert sorted(result.stdout.splitlines()) == BOTH_RANKS, result.stderr


@pytest.mark.parametrize(
    ("first", "second", "advice"),
    [
        ("env COHORT_TRANSPORT=ofi", "env COHORT_TRANSPORT=shm", "set COHORT_TRANSPORT=ofi for every rank"),
        ("env FI_PROVIDER=tcp", "env FI_PROVIDER=udp", "set FI_PROVIDER to one that both have"),
    ],
)
def test_a_pair_with_nothing_in_common_says_what_to_set(host, first, second, advice):
    result = run_pair(host, first, second)
    assert result.returncode != 0
    assert advice in result.stderr


@pytest.mark.parametrize("has_ethernet", [False, True])
def test_the_default_is_the_fastest_provider_on_loopback(host, has_ethernet):
    if has_ethernet:
        host.add_network("eth0", HOSTS)
    errors = run_pair(host, "env", "env FI_PROVIDER=udp").stderr  # Only a failure names them.
    assert re.search(r"(provider|uses) (tcp|net)(:|; set)", errors), errors
    assert "rank 0 on host ash (127.0.0.1)" in errors


def test_ranks_in_different_pid_namespaces_work(host):
    apart = "unshare --pid --fork --mount-proc"
    assert sorted(run_pair(host, apart, apart).stdout.splitlines()) == BOTH_RANKS
    del host.environment["COHORT_TRANSPORT"]
    assert sorted(run_pair(host, apart, apart).stdout.splitlines()) == BOTH_RANKS


@pytest.mark.parametrize("address", ["127.0.1.1", None])
def test_what_the_hosts_name_resolves_to_does_not_matter(host, each_provider, address):
    host.resolve_own_name("ash", address)
    assert host.output(*host.mpirun(2), SCENARIOS, "exchange") == BOTH_RANKS


def test_nothing_is_lost_when_the_sender_finalizes_and_exits_at_once(host, each_provider):
    assert host.output(*host.mpirun(2), SCENARIOS, "send-and-leave", 1) == ["received"]


def test_a_rank_holds_no_connection_to_ranks_that_it_has_not_contacted(host):
    [few], [many] = (host.output(*host.mpirun(ranks), SCENARIOS, "count-descriptors") for ranks in (2, 6))
    assert int(many) <= int(few) + 1  # A probe may be open.


def test_a_long_message_arrives_while_the_provider_still_holds_short_ones(host, each_provider):
    host.output(*host.mpirun(2), SCENARIOS, "long-behind-short")


def test_a_long_send_goes_ahead_of_its_receive_only_while_receives_have_been_posted_in_time(host):
    outcomes = host.output(*host.mpirun(2), SCENARIOS, "eager-long-sends")
    assert outcomes == ["first waits", "next waits", "predicted completes", "synchronous waits"]


def test_a_rank_can_exit_although_its_peer_has_gone(host, each_provider):
    host.output(*host.mpirun(2), SCENARIOS, "send-to-departed", 1)


@pytest.mark.parametrize("transport", ["shm", "ofi"])
@pytest.mark.parametrize("seconds", [0, 1])
def test_a_send_to_a_rank_that_has_finalized_can_be_cancelled(host, transport, seconds):
    job = [*host.mpirun(2), SCENARIOS, "cancel-to-departed", seconds]
    assert host.output(*job, env={"COHORT_TRANSPORT": transport}) == ["200 cancelled"]


@pytest.mark.parametrize("transport", ["shm", "ofi"])
def test_finalizing_a_session_completes_its_freed_receives(host, transport):
    job = [*host.mpirun(2), SCENARIOS, "freed-receives", 1]
    assert host.output(*job, env={"COHORT_TRANSPORT": transport}) == ["received"] * 4


@pytest.mark.parametrize(("chapter", "ranks"), [("p2p", 2), ("session", 4)])
def test_the_transport_works_with_the_strictest_provider(host, chapter, ranks):
    host.output(*host.mpirun(ranks), *STRICT_PROVIDER, BUILD / f"mpi_tests/{chapter}/{chapter}_tests")


def uses_of(result):
    """What the strict provider has seen in a job that must succeed."""
    assert result.returncode == 0, (result.stdout, result.stderr)
    return {line.removeprefix("uses ") for line in result.stderr.splitlines() if line.startswith("uses ")}


@pytest.mark.parametrize("provider", ["cxi", "efa", "opx", "psm3"])
def test_messages_keep_to_what_a_provider_for_special_hardware_demands(host, provider):
    job = [*host.mpirun(2), *STRICT_PROVIDER, BUILD / "mpi_tests/p2p/p2p_tests"]
    assert f"{provider}_0" in uses_of(host.run(*job, env={"POSE_AS": provider, "REPORT_USE": "1"}))


@pytest.mark.parametrize(
    ("settings", "operations"),
    [
        ({"FI_PROVIDER": "tcp;ofi_rxm", "COHORT_RDMA": "on"}, {"reads", "writes", "atomics"}),
        ({"POSE_AS": "cxi"}, {"reads", "writes", "atomics"}),
        ({"POSE_AS": "efa"}, {"reads", "writes", "atomics"}),
        ({"POSE_AS": "opx"}, {"reads", "writes"}),
        ({"POSE_AS": "efa", "COHORT_RDMA": "off"}, set()),
        ({"POSE_AS": "psm3"}, set()),
    ],
    ids=["strictest", "cxi", "efa", "opx", "efa without RDMA", "psm3 without an RDMA device"],
)
def test_windows_keep_to_what_a_provider_demands_of_rdma(host, settings, operations):
    job = [*host.mpirun(2), *STRICT_PROVIDER, BUILD / "mpi_tests/rma/rma_tests"]
    assert uses_of(host.run(*job, env=settings | WINDOWS_BY_RDMA)) & {"reads", "writes", "atomics"} == operations


def test_psm3_counts_as_special_hardware_on_an_rdma_device(host):
    port = "/sys/class/infiniband/psm3_0/ports/1"
    script = f'mount -t tmpfs none /sys/class; mkdir -p {port}; echo 4: ACTIVE >{port}/state; exec "$@"'
    job = [*host.mpirun(2), *STRICT_PROVIDER, BUILD / "mpi_tests/rma/rma_tests"]
    result = host.run("sh", "-ec", script, "sh", *job, env={"POSE_AS": "psm3"} | WINDOWS_BY_RDMA)
    assert uses_of(result) == {"psm3_0", "reads", "writes", "atomics"}
    assert "and not its RDMA device" not in result.stderr


@pytest.mark.parametrize("failure", ["FAIL_PAYLOADS", "FAIL_INJECTIONS"])
def test_an_error_completion_ends_the_job_with_its_reason(host, failure):
    result = host.run(*host.mpirun(2), *STRICT_PROVIDER, SCENARIOS, "exchange", env={failure: "1"})
    assert result.returncode != 0
    assert re.search("cannot reach rank .*: Remote I/O error", result.stderr), result.stderr
