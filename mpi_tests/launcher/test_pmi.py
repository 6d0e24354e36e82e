"""Cohort's programs under the real launchers of MPICH and Intel MPI, which speak PMI."""

import shutil

import pytest
from launching import BUILD, MPIRUN, SCRIPTED, SOURCE

INTEL = SOURCE / "external/impi"
LAUNCHERS = {
    "MPICH 5": SOURCE / "external/mpich/bin/mpiexec",
    "Debian's MPICH": "mpiexec.mpich",
    "Intel MPI": INTEL / "bin/mpiexec",
}


@pytest.fixture(params=LAUNCHERS)
def mpiexec(request, shell):
    path = shutil.which(LAUNCHERS[request.param])
    if not path:
        pytest.skip(f"{request.param} is not installed")
    if request.param == "Intel MPI":
        shell.environment["I_MPI_ROOT"] = str(INTEL)
    return [path, "-launcher", "fork", "-hosts", "localhost", "-localhost", "localhost"]


@pytest.mark.parametrize("ranks", [1, 5])
def test_the_ranks_are_one_job(shell, mpiexec, ranks):
    result = shell.run(*mpiexec, "-n", ranks, SCRIPTED, "init", "sum", "finalize")
    assert (result.returncode, result.stdout, result.stderr) == (0, f"sum {sum(range(ranks))}\n", "")


def test_each_program_knows_its_number(shell, mpiexec):
    program = [SCRIPTED, "init", "place", "finalize"]
    lines = shell.output(*mpiexec, "-n", 1, *program, ":", "-n", 2, *program).splitlines()
    assert sorted(lines) == [f"rank {rank} program {min(rank, 1)} universe 3" for rank in range(3)]


@pytest.mark.parametrize(("chapter", "ranks"), [("comm", 5), ("session", 4)])
def test_a_chapters_tests_pass(shell, mpiexec, chapter, ranks):
    shell.output(*mpiexec, "-n", ranks, BUILD / f"mpi_tests/{chapter}/{chapter}_tests")


@pytest.mark.racy
def test_an_abort_ends_the_job_with_its_code_and_says_why(shell, mpiexec):
    waiting, aborting = ([SCRIPTED, "init", "barrier", action] for action in ("hang", "abort=42"))
    result = shell.run(*mpiexec, "-n", 1, *waiting, ":", "-n", 1, *aborting)
    assert result.returncode == 42
    assert "cohort: rank 1: MPI_Abort" in result.stderr
    shell.wait_until_gone(shell.survivors())


def test_a_rank_that_exits_without_finalizing_ends_the_job(shell, mpiexec):
    waiting, leaving = ([SCRIPTED, "init", "barrier", action] for action in ("hang", "exit=0"))
    result = shell.run(*mpiexec, "-n", 1, *waiting, ":", "-n", 1, *leaving)
    assert result.returncode != 0
    assert "cohort: rank 1: exited with status 0 without finalizing MPI" in result.stderr
    shell.wait_until_gone(shell.survivors())


@pytest.mark.parametrize(("launcher", "total"), [("", 0), (f"{MPIRUN} -n 3", 3)], ids=["alone", "under mpirun"])
def test_a_program_that_a_rank_starts_is_a_job_of_its_own(shell, mpiexec, launcher, total):
    nested = {"NESTED": f"{launcher} {SCRIPTED} init sum finalize"}
    assert shell.output(*mpiexec, "-n", 2, SCRIPTED, "init", "nested", "finalize", env=nested) == f"sum {total}\n" * 2
