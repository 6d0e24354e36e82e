"""An option that changes the default kinds either works or stops the build."""

import re

import pytest
from compiling import BUILD, run

BINDINGS = {"mpif.h": "include 'mpif.h'", "mpi": "use mpi", "mpi_f08": "use mpi_f08"}
every_binding = pytest.mark.parametrize("binding", BINDINGS)


def build(folder, binding, options, declarations, statements):
    lines = [BINDINGS[binding], declarations, "call MPI_Init(ierror)", statements, "call MPI_Finalize(ierror)"]
    (folder / "main.f90").write_text("\n".join(["program main", *lines, "end", ""]))
    return run(BUILD / "bin/mpifort", *options.split(), "main.f90", "-o", "main", cwd=folder)


def printed_by_two_ranks(folder, built):
    assert built.returncode == 0, built.stderr
    result = run(BUILD / "bin/mpirun", "-n", "2", "./main", cwd=folder)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def line_blamed(built):
    number = int(re.search(r"mpif\.h:(\d+)", built.stderr)[1])
    return (BUILD / "bindings/fortran/mpif.h").read_text().splitlines()[number - 1]


def total(variable, datatype):
    return f"call MPI_Allreduce(MPI_IN_PLACE, {variable}, 1, {datatype}, MPI_SUM, MPI_COMM_WORLD, ierror)"


@every_binding
@pytest.mark.parametrize("options", ["-fdefault-real-8", "-fdefault-real-16", "-freal-4-real-8"])
def test_the_clock_runs(binding, options, tmp_path):
    statements = """start = MPI_Wtime()
    call MPI_Barrier(MPI_COMM_WORLD, ierror)
    elapsed = PMPI_Wtime() - start
    print *, elapsed > 0 .and. elapsed < 100, MPI_Wtick() > 1e-12 .and. PMPI_Wtick() < 0.1"""
    assert printed_by_two_ranks(tmp_path, build(tmp_path, binding, options, "", statements)) == ["T"] * 4


@every_binding
@pytest.mark.parametrize(
    "options", ["-fdefault-integer-8", "-finteger-4-integer-8", "-fdefault-integer-8 -fallow-argument-mismatch"]
)
def test_wide_integers_do_not_build(binding, options, tmp_path):
    built = build(tmp_path, binding, options, "", "")
    assert built.returncode != 0
    if binding == "mpif.h":
        assert "MPI_needs_4_byte_INTEGER" in line_blamed(built)
    else:
        assert re.search("no specific subroutine for the generic .mpi_init|Type mismatch in argument", built.stderr)


@pytest.mark.parametrize("options", ["-freal-8-real-4", "-freal-8-real-16"])
def test_mpif_h_does_not_build_without_a_type_for_the_clock(options, tmp_path):
    assert "MPI_needs_8_byte_REAL_8" in line_blamed(build(tmp_path, "mpif.h", options, "", ""))


@every_binding
@pytest.mark.parametrize(
    ("declarations", "variable", "datatype", "complaint"),
    [
        ("", "x", "MPI_REAL", "main passes x, which is REAL(8), to MPI_Allreduce as MPI_REAL, which is REAL(4)"),
        ("double precision y(3)", "y(2:)", "MPI_DOUBLE_PRECISION", "passes y, which is REAL(16)"),
        ("type t\ncomplex z(2)\nend type\ntype(t) c(2)", "c(1)%z", "MPI_COMPLEX", "passes c%z, which is COMPLEX(8)"),
    ],
    ids=["real", "double precision", "component"],
)
def test_a_buffer_that_has_outgrown_its_datatype_does_not_build(
    binding, declarations, variable, datatype, complaint, tmp_path
):
    built = build(tmp_path, binding, "-fdefault-real-8", declarations, total(variable, datatype))
    assert built.returncode == 1
    assert complaint in built.stderr
    assert not (tmp_path / "main").exists()


def test_the_check_sees_keywords_blocks_and_nonblocking_calls(tmp_path):
    statements = """block
    real x
    10 if (n > 0) call MPI_Isend(datatype=MPI_REAL, buf=x, count=1, dest=0, tag=0, comm=MPI_COMM_SELF, request=request)
    end block"""
    built = build(tmp_path, "mpi_f08", "-fdefault-real-8", "real(4) x\ntype(MPI_Request) request", statements)
    assert "passes x, which is REAL(8), to MPI_Isend as MPI_REAL" in built.stderr


@every_binding
def test_datatypes_of_the_right_size_work_under_any_name(binding, tmp_path):
    statements = f"""a = 1.5; b = 2.5; c = 3.5; d = 4.5
    {total("a", "MPI_REAL8")}
    {total("b", "MPI_DOUBLE_PRECISION")}
    {total("c", "MPI_REAL")}
    if (kind(d) == 4) {total("d", "MPI_REAL")}
    if (kind(d) == 8) {total("d", "MPI_DOUBLE_PRECISION")}
    print "(4f5.1)", a, b, c, d"""
    built = build(tmp_path, binding, "-fdefault-real-8 -fallow-argument-mismatch", "real(4) c", statements)
    assert printed_by_two_ranks(tmp_path, built) == ["3.0", "5.0", "7.0", "9.0"] * 2
