"""Fortran programs as a user meets them: compiled with the wrappers, and judged by what they print."""

import os
import re
import socket
import time

import pytest
from compiling import BUILD, HERE, compiled, run


@pytest.fixture(scope="module")
def unflushed_output(tmp_path_factory):
    return compiled(HERE / "unflushed_output.f90", tmp_path_factory.mktemp("unflushed_output"))


@pytest.fixture(scope="module")
def many_units(tmp_path_factory):
    return compiled(HERE / "many_units.f90", tmp_path_factory.mktemp("many_units"))


def test_the_example_lists_versions_process_sets_and_processes(tmp_path):
    program = compiled(HERE.parent.parent / "examples/sessions.f90", tmp_path)
    # The C library fills fresh memory with junk, so the example's array of names holds some.
    result = run(BUILD / "bin/mpirun", "-n", "4", program, env={**os.environ, "MALLOC_PERTURB_": "165"})
    assert result.returncode == 0, result.stderr
    lines = result.stdout.splitlines()
    assert any(line.startswith("Compiler: GCC") for line in lines)
    assert any(line.startswith("Library: Cohort") for line in lines)
    assert {"MPI: 5.0", "Process set 0: mpi://WORLD", "Process set 1: mpi://SELF"} <= set(lines)
    greetings = sorted(line for line in lines if " is on " in line)
    assert greetings == [f"Process {rank} of 4 is on {socket.gethostname()}" for rank in range(4)]


@pytest.mark.parametrize("launcher", [[], [BUILD / "bin/mpirun", "-n", "1"]], ids=["alone", "mpirun"])
@pytest.mark.parametrize(("ending", "status"), [("abort", 42), ("error", 5), ("handler", 4)])
def test_output_written_before_the_job_is_ended_is_kept(unflushed_output, launcher, ending, status, tmp_path):
    with (tmp_path / "output").open("w") as output:  # Fortran buffers what it writes to a file, but not to a pipe.
        result = run(*launcher, unflushed_output, tmp_path / "file", ending, stdout=output)
    assert result.returncode == status
    assert (tmp_path / "output").read_text() == "to standard output\n"
    assert (tmp_path / "file").read_text() == "to the file\n"
    assert (tmp_path / "file.numbered").read_text() == "to the numbered unit\n"


def test_an_abort_inside_a_print_statement_does_not_hang(unflushed_output, tmp_path):
    result = run(BUILD / "bin/mpirun", "-n", "1", unflushed_output, tmp_path / "file", "inside")
    assert result.returncode == 43
    assert result.stdout.startswith("to standard output\n")
    assert (tmp_path / "file").read_text() == "to the file\n"
    assert (tmp_path / "file.numbered").read_text() == "to the numbered unit\n"


@pytest.mark.parametrize(
    ("statement", "status", "message"),
    [("call MPI_Abort(MPI_COMM_WORLD, 3)", 3, "MPI_Abort"), ("call MPI_Barrier(MPI_COMM_NULL)", 5, "MPI_ERR_COMM")],
    ids=["abort", "error"],
)
def test_a_program_that_opens_no_file_ends_with_its_message(statement, status, message, tmp_path):
    (tmp_path / "least.f90").write_text(f"use mpi_f08\ncall MPI_Init()\n{statement}\nend\n")
    result = run(BUILD / "bin/mpirun", "-n", "1", compiled(tmp_path / "least.f90", tmp_path))
    assert result.returncode == status
    assert message in result.stderr


@pytest.mark.parametrize("locked", ["none", "low", "middle", "first", "output", "internal"])
def test_only_the_unit_of_an_unfinished_statement_is_lost(many_units, locked, tmp_path):
    with (tmp_path / "output").open("w") as output:
        result = run(many_units, locked, stdout=output, cwd=tmp_path)
    ended = time.time()
    assert result.returncode == 43
    for name in {"low", "middle", "high", "first", "second", "shared", "output"} - {locked}:
        assert (tmp_path / name).read_text() == "kept\n", name
    assert ended - (tmp_path / "high").stat().st_mtime < 2


@pytest.mark.parametrize("failure", ["raise(SIGSEGV)", "abort()", "exit(9)"])
def test_a_failure_of_the_flush_changes_neither_message_nor_status(failure, tmp_path):
    (tmp_path / "broken.c").write_text(
        f"#include <signal.h>\n#include <stdlib.h>\nvoid _gfortran_flush_i4(int* unit) {{ {failure}; }}\n"
    )
    built = run(BUILD / "bin/mpifort", HERE / "many_units.f90", "broken.c", cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    result = run(tmp_path / "a.out", "none", cwd=tmp_path)
    assert result.returncode == 43
    assert "MPI_Abort" in result.stderr
    assert (tmp_path / "first").read_text() == "kept\n"


@pytest.mark.parametrize("wrapper", ["mpifort", "mpif90", "mpif77"])
def test_each_wrapper_takes_mpif_h_in_free_form(wrapper, tmp_path):
    (tmp_path / "free.f90").write_text(
        "include 'mpif.h'\ncall MPI_Get_version(i, j, ierror)\nprint *, i - MPI_VERSION\nend\n"
    )
    assert run(BUILD / "bin" / wrapper, "free.f90", cwd=tmp_path).stderr == ""
    assert run(tmp_path / "a.out").stdout.split() == ["0"]


def test_the_wrapper_obeys_cohort_fc():
    shown = run(BUILD / "bin/mpifort", "-show", env={**os.environ, "COHORT_FC": "another-compiler"}).stdout.split()
    assert shown[0] == "another-compiler"
    assert shown[-2:] == ["-lmpifort_abi", "-lmpi_abi"]


def test_a_handle_of_the_wrong_type_does_not_compile(tmp_path):
    (tmp_path / "wrong.f90").write_text("use mpi_f08\ncall MPI_Barrier(MPI_INTEGER)\nend\n")
    result = run(BUILD / "bin/mpifort", "-fsyntax-only", "wrong.f90", cwd=tmp_path)
    assert result.returncode != 0
    assert "mpi_barrier" in result.stderr


def test_every_procedure_that_the_modules_declare_is_in_the_library():
    folder = BUILD / "bindings/fortran"
    interfaces = (folder / "mpi.f90").read_text() + (folder / "mpi_f08.f90").read_text()
    declared = {f"{name.lower()}_" for name in re.findall(r"(?:subroutine|function) (P?MPI_\w+)\(", interfaces)}
    exported = set(run("nm", "-D", "--defined-only", folder / "libmpifort_abi.so").stdout.split())
    assert {"mpi_send_", "pmpi_send_f08ts_", "mpi_send_c_f08ts_", "mpi_alloc_mem_cptr_"} <= declared
    assert declared <= exported
