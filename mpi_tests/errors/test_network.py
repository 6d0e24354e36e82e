"""Aborts and fatal errors under PRRTE, and deadlocks over libfabric."""

import re

import pytest
from cluster import BUILD, MPIRUN, Cluster, Unavailable, finish

SCRIPTED = BUILD / "mpi_tests/launcher/scripted"
LONG_WAITS = BUILD / "mpi_tests/launcher/long_waits"
JOB_ENDS = r"job prterun-ash-\d+@1 ends with status"


def cluster_of(host_count):
    try:
        with Cluster(host_count) as cluster:
            yield cluster
    except Unavailable as reason:
        pytest.skip(str(reason))


@pytest.fixture(scope="module")
def host():
    yield from cluster_of(1)


@pytest.fixture(scope="module")
def hosts():
    yield from cluster_of(2)


def on_two_hosts(hosts, first, second, *options):
    on_ash = ["--host", "ash", "-n", 1, SCRIPTED, *first.split()]
    on_birch = ["--host", "birch", "-n", 1, SCRIPTED, *second.split()]
    return hosts.run(MPIRUN, *options, *on_ash, ":", *on_birch)


@pytest.mark.parametrize(
    ("others", "action", "place"),
    [
        ("", "abort", "MPI_COMM_WORLD"),
        ("init", "abort", "MPI_COMM_WORLD"),
        ("init finalize", "abort", "MPI_COMM_WORLD"),
        ("session", "abort", "MPI_COMM_WORLD"),
        ("init", "abort_self", "MPI_COMM_SELF"),
    ],
)
def test_an_abort_under_prrte_ends_the_job_with_its_code(hosts, others, action, place):
    result = on_two_hosts(hosts, f"{others} hang", f"{others} {action}=42")
    assert result.returncode == 42
    [line] = re.findall(r"^.*MPI_Abort was called.*$", result.stderr, re.MULTILINE)
    assert line == f"cohort: rank 1: MPI_Abort was called with code 42 on {place}"


def test_a_rank_without_an_agent_prints_the_jobs_status_itself(hosts):
    program = ["env", "--unset=PMIX_COHORT_AGENT", SCRIPTED, "init", "abort=42"]
    result = hosts.run(MPIRUN, "--host", "birch", *program)
    assert result.returncode == 42
    line = rf"^cohort: rank 0: MPI_Abort was called with code 42 on MPI_COMM_WORLD; {JOB_ENDS} 42$"
    assert re.search(line, result.stderr, re.MULTILINE)


def test_an_abort_under_prrte_loses_no_output(hosts):
    result = on_two_hosts(hosts, "init hang", "init lines=1000 abort=256")
    assert (result.returncode, len(result.stdout.splitlines())) == (1, 1000)


@pytest.mark.parametrize("handler", ["mpi_errors_are_fatal", "mpi_errors_abort"])
def test_under_prrte_a_rank_prints_its_fatal_error_as_one_line(hosts, handler):
    result = on_two_hosts(hosts, "init hang", "init send=99", "-initial-errhandler", handler)
    [line] = re.findall(r"^.*MPI_Send.*$", result.stderr, re.MULTILINE)
    error = "cohort: rank 1: MPI_Send: destination 99 is not in MPI_COMM_WORLD, which has ranks 0-1 (MPI_ERR_RANK)"
    assert line == error
    assert result.returncode == 6


def test_over_libfabric_only_a_job_with_nothing_in_flight_is_deadlocked(host):
    expected = {"wrong_tag": 123, "head_to_head": 123, "stopped_receiver": 0, "slow_chain": 0}
    environment = {"COHORT_TRANSPORT": "ofi"}
    jobs = {scenario: host.start(MPIRUN, "-n", 2, LONG_WAITS, scenario, env=environment) for scenario in expected}
    assert {scenario: finish(job).returncode for scenario, job in jobs.items()} == expected
