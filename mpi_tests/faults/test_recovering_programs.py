"""Programs that recover, as users compile them: for Cohort in each language, and for Open MPI."""

from pathlib import Path

import pytest
from families import FAMILIES, OPEN_MPI, if_installed
from launching import BUILD, MPIRUN
from surviving import TOLERANT, failed_ranks

HERE = Path(__file__).parent
for_open_mpi = pytest.mark.parametrize("family", if_installed(OPEN_MPI))


def assert_recovery(shell, *program):
    result = shell.run(MPIRUN, *TOLERANT, "-n", 3, *program)
    assert (result.returncode, result.stdout) == (0, "2 agree on 2\n" * 2), result.stderr


def test_a_c_program(shell):
    shell.output(BUILD / "bin/mpicc", "-Wall", "-Wextra", "-Werror", HERE / "recover.c", "-o", "recover")
    assert_recovery(shell, "./recover")


@pytest.mark.skipif(not (BUILD / "bin/mpifort").exists(), reason="the Fortran binding is not built")
@pytest.mark.parametrize("interface", ["-DWITH_F08", "-DWITH_MODULE", "-DWITH_HEADER"])
def test_a_fortran_program(shell, interface):
    shell.output(BUILD / "bin/mpifort", interface, HERE / "recover.F90", "-o", "recover")
    assert_recovery(shell, "./recover")


@for_open_mpi
@pytest.mark.unsanitized("the binary does not link the sanitizers' runtime")
def test_a_binary_for_open_mpi(shell, family):
    assert_recovery(shell, family.compile("mpicc", HERE / "recover.c", shell.directory / "recover"))


@for_open_mpi
@pytest.mark.unsanitized("the binary does not link the sanitizers' runtime")
def test_a_fortran_binary_for_open_mpi(shell, family):
    program = family.compile("mpifort", HERE / "recover.F90", shell.directory / "recover", "-DWITHOUT_ISHRINK")
    assert_recovery(shell, program)


@pytest.mark.parametrize("family", FAMILIES[:1])
@pytest.mark.unsanitized("the binary does not link the sanitizers' runtime")
def test_a_binary_for_mpich(shell, family):
    assert_recovery(shell, family.compile("mpicc", HERE / "recover_mpich.c", shell.directory / "recover"))


def test_the_solver_gets_the_answer_of_an_undisturbed_run(shell):
    solver = BUILD / "mpi_tests/faults/resilient"
    ranks, answer = shell.output(MPIRUN, "-n", 1, solver).split(maxsplit=1)
    assert (ranks, answer[:25]) == ("1", "ranks found the peak 80.3")
    for seed in range(8):
        failures = 1 + seed % 4
        result = shell.run(MPIRUN, *TOLERANT, "-n", 6, solver, failures, seed)
        assert (result.returncode, result.stdout) == (0, f"{6 - failures} {answer}"), result.stderr
        assert len(failed_ranks(result.stderr)) == failures
