"""An error that has no object goes to the handler that docs/troubleshooting.md names."""

import pytest
from project import BIN, HERE, run


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    executable = tmp_path_factory.mktemp("errors") / "program"
    run(BIN / "mpicc", HERE / "objectless_error.c", "-o", executable)
    return executable


def lines_under(initial_handler, program, steps):
    result = run(program, *steps.split(), environment={"COHORT_INITIAL_ERRHANDLER": initial_handler}, status=None)
    was_fatal = result.returncode != 0 and "MPI_Info_create" in result.stderr
    return result.stdout.splitlines() + (["fatal"] if was_fatal else [])


@pytest.mark.parametrize("steps", ["", "session", "init", "init world self finalize", "session init self finalize"])
def test_the_initial_handler_serves_until_a_predefined_communicator_has_another(program, steps):
    assert lines_under("mpi_errors_are_fatal", program, steps) == ["fatal"]
    assert lines_under("mpi_errors_return", program, steps) == ["returned"]


@pytest.mark.parametrize(
    ("steps", "handler"),
    [
        ("init world", "world"),
        ("session init world", "world"),
        ("init world self", "self"),
        ("init self world", "self"),
    ],
)
def test_the_worlds_handler_serves_until_self_is_given_one(program, steps, handler):
    assert lines_under("mpi_errors_are_fatal", program, steps) == [f"{handler}'s handler", "returned"]


def test_giving_self_the_handler_that_it_already_has_counts_too(program):
    assert lines_under("mpi_errors_are_fatal", program, "init world self-fatal") == ["fatal"]
