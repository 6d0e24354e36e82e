"""A function that is not implemented says so, and the docs list it."""

import sys

import pytest
from project import BIN, CHECKOUT, HERE, run


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    executable = tmp_path_factory.mktemp("unsupported") / "program"
    run(BIN / "mpicc", HERE / "unsupported.c", "-o", executable)
    return executable


def test_each_call_is_refused_and_the_program_goes_on(program):
    assert run(program).stdout.splitlines() == ["MPI_Comm_accept refused"] * 2


def test_each_function_complains_once(program):
    (line,) = run(program).stderr.splitlines()
    assert "MPI_Comm_accept" in line


def test_the_default_handler_ends_the_job(program):
    job = run(BIN / "mpirun", "-n", "2", program, "fatal", status=None)
    assert job.returncode != 0
    assert job.stdout == ""
    assert "MPI_Comm_accept" in job.stderr
    assert "MPI_ERR_UNSUPPORTED_OPERATION" in job.stderr


@pytest.mark.skipif(not (BIN / "mpifort").exists(), reason="the binding is not built")
@pytest.mark.parametrize("binding", ["use mpi_f08", "use mpi", "include 'mpif.h'"])
def test_a_call_from_fortran_does_not_link(tmp_path, binding):
    (tmp_path / "main.f90").write_text(f"{binding}\ncall MPI_Close_port('port', ierror)\nend\n")
    assert "mpi_close_port_" in run(BIN / "mpifort", "main.f90", cwd=tmp_path, status=1).stderr


def test_the_docs_list_the_functions_that_have_no_body():
    page = run(sys.executable, CHECKOUT / "bindings/generator/unsupported.py").stdout
    advice = "run: bindings/generator/unsupported.py > docs/unsupported.md"
    assert (CHECKOUT / "docs/unsupported.md").read_text() == page, advice
