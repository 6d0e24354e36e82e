"""A program's own signal handlers and sigwait work as they would without MPI."""

import pytest
from launching import BUILD, MPIRUN

SIGNALS = BUILD / "mpi_tests/launcher/signals"


@pytest.mark.parametrize(
    "scenario",
    [
        "crash_in_one_thread",
        "crash_after_second_thread",
        "crash_as_second_thread_arrives",
        "crash_beside_watchdog",
        "crash_beside_watchdog_after_second_thread",
    ],
)
def test_a_crash_inside_mpi_can_be_answered_with_mpi_abort(shell, scenario):
    result = shell.run(MPIRUN, "--timeout", 30, "-n", 1, SIGNALS, scenario)
    assert result.returncode == 59
    assert result.stderr.startswith("cohort: rank 0: MPI_Abort was called with code 59")


@pytest.mark.unsanitized("sanitizers have a malloc of their own")
def test_a_crash_inside_malloc_can_be_answered_with_mpi_abort(shell):
    result = shell.run(MPIRUN, "--timeout", 8, "-n", 1, SIGNALS, "crash_inside_malloc")
    assert result.returncode == 59
    assert "MPI_Abort was called with code 59" in result.stderr


def test_no_thread_of_the_library_takes_a_signal_that_the_program_has_blocked(shell):
    assert shell.run(MPIRUN, "-n", 2, SIGNALS, "wait_for_blocked_signals").returncode == 59
