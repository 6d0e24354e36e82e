"""Every kind of call comes back from a failure, over shared memory and over libfabric."""

import pytest
from cluster import MPIRUN
from surviving import SCENARIOS, SURVIVORS, TOLERANT, assert_survival


@pytest.fixture(params=["shm", "ofi"])
def run(request, tmp_path):
    machine = request.getfixturevalue("shell" if request.param == "shm" else "host")

    def run(ranks, scenario, victim, **settings):
        command = [MPIRUN, *TOLERANT, "-n", ranks, SURVIVORS, scenario, victim]
        return machine.run(*command, env={"TMPDIR": str(tmp_path), **settings})

    return run


@pytest.mark.parametrize(("ranks", "victim"), [(4, 0), (5, 4), pytest.param(19, 9, marks=pytest.mark.slow)])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_survivors_finish(run, scenario, ranks, victim):
    settings = {"COHORT_OVERSUBSCRIBED": "off" if victim == 0 else "on"}
    assert_survival(run(ranks, scenario, victim, **settings), ranks, [victim])


@pytest.mark.parametrize("run", ["shm"], indirect=True)
@pytest.mark.parametrize(
    "what", ["short-message", "eager-message", "long-message", "short-collective", "long-collective"]
)
def test_a_rank_that_dies_in_the_middle_of_a_write_blocks_nobody(run, what):
    assert_survival(run(4, f"mid-{what}", 2, COHORT_SINGLE_COPY="off"), 4, [2])


@pytest.mark.parametrize("run", ["ofi"], indirect=True)
def test_the_root_stops_accepting(run):
    assert_survival(run(4, "accepting", 2), 4, [2])


def test_a_rank_that_is_stopped_or_computes_has_not_failed(run):
    assert_survival(run(4, "slow-ranks", 2, COHORT_NETWORK_TIMEOUT="1"), 4, [2])


@pytest.mark.parametrize("scenario", ["abort-half", "errors-abort"])
def test_an_abort_ends_just_the_ranks_of_its_communicator(run, scenario):
    result = run(6, scenario, 3)
    assert (result.returncode, result.stdout) == (0, "survived\n" * 3), result.stderr
    assert "rank 3 has failed: " in result.stderr
    assert "failed: ended by rank 3: " in result.stderr


@pytest.mark.parametrize("victim", [0, 2])
def test_a_job_grows_back_and_survives_the_next_failure(run, victim):
    result = run(4, "regrow", victim)
    assert (result.returncode, result.stdout) == (0, "survived\n" * 4), result.stderr
    assert result.stderr.count("has failed: ") == len(result.stderr.splitlines()) == 3
