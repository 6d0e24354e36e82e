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


def checked(folder, binding, options, declarations, statements, procedures=""):
    """HANDLE in the declarations stands for the binding's type of a datatype."""
    lines = ["program main", BINDINGS[binding], declarations, statements, "contains", procedures, "end", ""]
    handle = "type(MPI_Datatype)" if binding == "mpi_f08" else "integer"
    (folder / "main.f90").write_text("\n".join(lines).replace("HANDLE", handle))
    return run(BUILD / "bin/mpifort", *options.split(), "-c", "main.f90", cwd=folder)


def broadcast(variable, datatype, count=1):
    return f"call MPI_Bcast({variable}, {count}, {datatype}, 0, MPI_COMM_WORLD, ierror)"


@every_binding
@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        ("MPI_File_write_at", "0_MPI_OFFSET_KIND, x, 1, t, MPI_STATUS_IGNORE"),
        ("MPI_File_read_all_begin", "x, 1, t"),
    ],
)
def test_a_file_access_is_checked_even_if_its_datatype_is_also_the_views(binding, function, arguments, tmp_path):
    statements = f"""t = MPI_REAL
    call MPI_File_set_view(MPI_FILE_NULL, 0_MPI_OFFSET_KIND, t, t, "native", MPI_INFO_NULL, ierror)
    call {function}(MPI_FILE_NULL, {arguments}, ierror)"""
    built = checked(tmp_path, binding, "-fdefault-real-8", "HANDLE t", statements)
    assert f"passes x, which is REAL(8), to {function} as MPI_REAL" in built.stderr


def pair_of(old, new="t"):
    return f"call MPI_Type_contiguous(2, {old}, {new}, ierror)\ncall MPI_Type_commit({new}, ierror)\n"


def struct_of(members):
    return f"call MPI_Type_create_struct(2, [1, 1], [0_8, 8_8], {members}, t, ierror)\n"


CELL = "type cell\n{} mass\ninteger id\nend type\ntype(cell) x\nHANDLE t, members(2)"
SHARE = f"subroutine share(d)\nHANDLE d\n{broadcast('x', 'd')}\nend subroutine"
OUTGROWN = {
    "contiguous": ("real x(2)\nHANDLE t", pair_of("MPI_REAL") + broadcast("x", "t")),
    "nested": (
        "real x(9)\nHANDLE t, u",
        "call MPI_Type_vector(2, 1, 2, MPI_REAL, u, ierror)\n" + pair_of("u") + broadcast("x", "t"),
    ),
    "struct": (CELL.format("real"), struct_of("[MPI_REAL, MPI_INTEGER]") + broadcast("x", "t")),
    "struct from an array": (
        CELL.format("real"),
        "members(1) = MPI_REAL\nmembers(2) = MPI_INTEGER\n" + struct_of("members") + broadcast("x", "t"),
    ),
    "parameter": ("HANDLE, parameter :: t = MPI_REAL", broadcast("x", "t")),
    "initialized": ("HANDLE :: t = MPI_REAL", broadcast("x", "t")),
    "assigned": ("HANDLE :: t = MPI_DATATYPE_NULL, u", "u = MPI_REAL\nt = u\n" + broadcast("x", "t")),
    "argument": ("real x", "call share(MPI_REAL)", SHARE),
}
FITTING = {
    "unchanged type": ("integer(8) seed(9)", broadcast("seed", "MPI_INTEGER", "n")),
    "unchanged kind": ("real(4) x(9)", broadcast("x", "MPI_REAL8", "n")),
    "in halves": ("real(8) x(3)", broadcast("x", "MPI_REAL", 6)),
    "in a pair of halves": ("real(8) x\nHANDLE t", pair_of("MPI_REAL") + broadcast("x", "t")),
    "sized": ("real x(2)\nHANDLE t", pair_of("MPI_REAL8") + broadcast("x", "t")),
    "single": ("real(4) x(2)\nHANDLE t", pair_of("MPI_REAL") + broadcast("x", "t")),
    "struct": (CELL.format("real(4)"), struct_of("[MPI_REAL, MPI_INTEGER]") + broadcast("x", "t")),
    "chosen": ("HANDLE t", "t = MPI_REAL\nif (kind(x) == 8) t = MPI_REAL8\n" + broadcast("x", "t")),
    "set elsewhere": ("HANDLE t", "t = MPI_REAL\ncall choose(t)\n" + broadcast("x", "t")),
    "set by a function": ("HANDLE t", "t = MPI_REAL\nn = ichoose(t)\n" + broadcast("x", "t")),
    "common": ("HANDLE t\ncommon /types/ t", "t = MPI_REAL\ncall choose()\n" + broadcast("x", "t")),
    "matched": (
        "HANDLE t",
        "t = MPI_REAL\ncall MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, t, ierror)\n" + broadcast("x", "t"),
    ),
    "set through an argument": (
        "HANDLE t",
        "t = MPI_REAL\ncall choose(t)\n" + broadcast("x", "t"),
        "subroutine choose(d)\nHANDLE d\nd = MPI_REAL8\nend subroutine",
    ),
    "shadowed": ("", "block\nreal(4) x\nblock\nreal x\nend block\n" + broadcast("x", "MPI_REAL") + "\nend block"),
}


@every_binding
@pytest.mark.parametrize("case", OUTGROWN)
def test_the_check_follows_a_datatype_to_its_use(binding, case, tmp_path):
    built = checked(tmp_path, binding, "-fdefault-real-8", *OUTGROWN[case])
    assert built.returncode == 1
    assert re.search(r"passes x, which (is|holds) REAL\(8\), to MPI_Bcast as .*MPI_REAL, which", built.stderr)


@every_binding
@pytest.mark.parametrize("case", FITTING)
def test_a_call_that_may_be_right_builds(binding, case, tmp_path):
    built = checked(tmp_path, binding, "-fdefault-real-8", *FITTING[case])
    assert built.returncode == 0, built.stderr


@pytest.mark.parametrize(
    ("options", "declaration", "datatype", "status"),
    [
        ("-fdefault-real-8 -fdefault-double-8", "real(16) x(9)", "MPI_DOUBLE_PRECISION", 0),
        ("-fdefault-real-16", "real(8) x(9)", "MPI_REAL", 0),
        ("-fdefault-real-16", "real x(9)", "MPI_REAL", 1),
        ("-freal-4-real-8", "real(4) x(9)", "MPI_REAL4", 1),
        ("-freal-8-real-4", "real(8) x(9)", "MPI_REAL8", 1),
        ("-freal-8-real-16", "real(4) x(9)", "MPI_REAL8", 0),
    ],
)
def test_each_option_is_checked_for_the_kinds_that_it_changes(options, declaration, datatype, status, tmp_path):
    built = checked(tmp_path, "mpi", options, declaration, broadcast("x", datatype, "n"))
    assert (built.returncode, "passes x" in built.stderr) == (status, status == 1), built.stderr
