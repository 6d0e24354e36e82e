"""What MPI 3 removed still works, with a warning that names its replacement."""

import pytest
from project import BIN, HERE, run

pytestmark = pytest.mark.usefixtures("as_a_user")

OUTPUT = ["-4 8 12", "-4 108 112", "-4 12 16", "0 8 8", "1 4 20", "handled"]
REPLACEMENTS = ["MPI_Get_address", "MPI_Type_get_extent", "MPI_Type_create_struct", "MPI_Comm_set_errhandler"]


@pytest.mark.parametrize(
    ("wrapper", "source", "options"),
    [
        ("mpicc", "removed.c", "-ansi -pedantic"),
        ("mpicxx", "removed.c", "-xc++"),
        ("mpifort", "removed.F90", "-DWITH_MODULE"),
        ("mpifort", "removed.F90", "-UWITH_MODULE"),
    ],
)
def test_an_old_program_builds_with_warnings_and_runs(wrapper, source, options):
    if not (BIN / wrapper).exists():
        pytest.skip("this build has no Fortran")
    warnings = run(BIN / wrapper, *options.split(), HERE / source, "-o", "program").stderr
    for replacement in REPLACEMENTS:
        assert f"removed in MPI 3; use {replacement}" in warnings
    assert run("./program").stdout.splitlines() == OUTPUT


def test_a_program_that_defines_them_itself_can_leave_them_out():
    source = "#include <mpi.h>\nint MPI_Address(void* location, MPI_Aint* address);\nenum { MPI_UB };\n"
    run(BIN / "mpicc", "-DCOHORT_OMIT_REMOVED", "-Werror", "-fsyntax-only", "-xc", "-", input=source)
