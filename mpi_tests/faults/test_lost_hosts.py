"""Failures in jobs on three hosts, of ranks and of whole hosts."""

import subprocess

import pytest
from cluster import MPIRUN, TIME_LIMIT
from surviving import SCENARIOS, SURVIVORS, TOLERANT, assert_survival

USUAL = "named-calls", "collectives", "allocated-windows", "session"


@pytest.mark.parametrize(
    "scenario", [pytest.param(each, marks=[] if each in USUAL else pytest.mark.slow) for each in SCENARIOS]
)
def test_the_survivors_finish(hosts, scenario):
    assert_survival(hosts.run(*hosts.mpirun(6), *TOLERANT, SURVIVORS, scenario, 3), 6, [3])


def test_a_rank_that_is_stopped_or_computes_has_not_failed(hosts):
    result = hosts.run(*hosts.mpirun(4), *TOLERANT, SURVIVORS, "slow-ranks", 2, env={"COHORT_NETWORK_TIMEOUT": "1"})
    assert_survival(result, 4, [2])


def test_an_abort_ends_just_the_ranks_of_its_communicator(hosts):
    result = hosts.run(*hosts.mpirun(6), *TOLERANT, SURVIVORS, "abort-half", 3)
    assert (result.returncode, result.stdout) == (0, "survived\n" * 3), result.stderr


def test_a_job_grows_back_and_survives_the_next_failure(hosts):
    result = hosts.run(*hosts.mpirun(4), *TOLERANT, SURVIVORS, "regrow", 2)
    assert (result.returncode, result.stdout) == (0, "survived\n" * 4), result.stderr


def lose_birch(hosts, launcher, comes_back, **settings):
    """Returns the job's status and errors."""
    log = hosts.folder / "errors"
    with log.open("w") as errors:  # A pipe would stay open in a daemon that is cut off.
        settings["COHORT_NETWORK_TIMEOUT"] = "2"
        job = hosts.start(*launcher, SURVIVORS, "lose-host", 2, env=settings, stdin=subprocess.PIPE, stderr=errors)
    assert job.stdout.readline() == "ready\n", log.read_text()
    hosts.configure("ip link set birch-eth0 nomaster")
    assert job.stdout.readline() == "shrunk\n", log.read_text()
    if comes_back:
        hosts.configure("ip link set birch-eth0 master switch")
        hosts.output("sleep", 3, host="birch")  # TCP sends again what it has kept.
    job.stdin.close()
    assert [job.stdout.readline() for _ in range(3)] == ["survived\n"] * 3, log.read_text()
    return job.wait(TIME_LIMIT), log.read_text()


@pytest.mark.parametrize("comes_back", [pytest.param(False, marks=pytest.mark.slow), True])
def test_a_lost_host_takes_only_its_own_ranks_with_it(hosts, comes_back):
    status, errors = lose_birch(hosts, [*hosts.mpirun(4), *TOLERANT], comes_back)
    assert (status, errors) == (0, "cohort: rank 2 has failed: host birch is lost\n")


@pytest.mark.slow
def test_mpirun_in_an_allocation_of_slurms(slurm):
    launcher = ["salloc", "--quiet", "--no-kill", "--nodes=3", "--ntasks=6", MPIRUN, *TOLERANT]
    assert_survival(slurm.run(*launcher, SURVIVORS, "long-after", 2), 6, [2])
    status, errors = lose_birch(slurm, [*launcher, "--host", "ash:2,birch,cedar"], comes_back=True)
    assert (status, errors) == (0, "cohort: rank 2 has failed: host birch is lost\n")


@pytest.mark.slow
def test_srun_needs_a_setting_and_three_options(slurm):
    srun = ["srun", "--mpi=pmi2", "--no-kill", "--kill-on-bad-exit=0", "--nodes=3"]
    for scenario in "named-calls", "collectives", "long-after":
        job = slurm.run(*srun, "--ntasks=6", SURVIVORS, scenario, 2, env={"COHORT_FAULT_TOLERANCE": "on"})
        assert job.stdout == "survived\n" * 5, job.stderr
    lose_birch(slurm, [*srun, "--ntasks=4", "--input=0"], comes_back=True, COHORT_FAULT_TOLERANCE="on")
