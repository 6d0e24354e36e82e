"""Binaries for MPICH and Open MPI run on Cohort as they are."""

import pytest
from families import FAMILIES, FORTRAN_FAMILIES
from project import BIN, HERE, run

pytestmark = [
    pytest.mark.usefixtures("as_a_user"),
    pytest.mark.unsanitized("the binaries do not link the sanitizers' runtime"),
]

each_family = pytest.mark.parametrize("family", FAMILIES)
each_fortran_family = pytest.mark.parametrize("family", FORTRAN_FAMILIES)

PYTHON_PROGRAM = """
from mpi4py import MPI
world = MPI.COMM_WORLD
names = world.allgather({"rank": world.rank})
if world.rank == 0:
    print(names, world.allreduce(3), MPI.Get_library_version())
else:
    world.allreduce(4)
"""


def on_cohort(*command, commands=BIN, **options):
    return run(commands / "mpirun", "-n", "2", *command, **options)


@each_family
def test_a_c_program_gets_what_its_own_mpi_gives_it(family, tmp_path):
    program = family.compile("mpicc", HERE / "foreign.c", tmp_path / "program")
    assert family.launch(program).stdout.startswith(family.name)
    assert on_cohort(program).stdout.startswith("Cohort")


@pytest.mark.parametrize("interface", ["-DWITH_MODULE", "-UWITH_MODULE"])
@each_fortran_family
def test_a_fortran_program_gets_what_its_own_mpi_gives_it(family, tmp_path, interface):
    options = [interface, "-fallow-argument-mismatch"]
    program = family.compile("mpifort", HERE / "foreign.F90", tmp_path / "program", *options)
    assert family.launch(program).stdout.startswith(family.name)
    assert on_cohort(program).stdout.startswith("Cohort")


@each_family
def test_a_program_behind_a_script_runs_on_an_installed_cohort(family, tmp_path, installed):
    program = family.compile("mpicxx", HERE / "foreign.c", tmp_path / "program", "-xc")
    result = on_cohort("sh", "-c", f"{program}; true", commands=installed / "bin")
    assert (result.stdout[:6], result.stderr) == ("Cohort", "")


@each_family
def test_conda_forges_mpi4py_loads_cohort(family):
    if not family.python.exists():
        pytest.skip("tools/setup test installs mpi4py")
    assert on_cohort(family.python, "-c", PYTHON_PROGRAM).stdout.startswith("[{'rank': 0}, {'rank': 1}] 7 Cohort")


@each_family
def test_a_program_with_no_launcher_needs_one_variable(family, tmp_path):
    program = family.compile("mpicc", HERE / "foreign.c", tmp_path / "program")
    auditor = run(BIN / "cohort-info", "--audit-library").stdout.strip()
    result = run(program, environment={"LD_AUDIT": auditor}, status=3)
    assert "not size == 2" in result.stderr
    assert "cohort: MPI_Abort was called with code 3" in result.stderr


@each_fortran_family
def test_a_program_that_uses_mpi_f08_is_told_what_to_do(family, tmp_path):
    source = tmp_path / "modern.f90"
    source.write_text("use mpi_f08\ncall MPI_Init()\nprint *, 'started'\ncall MPI_Finalize()\nend\n")
    result = on_cohort(family.compile("mpifort", source, tmp_path / "program"), status=1)
    assert f"this program uses {family.name}'s module mpi_f08" in result.stderr
    assert "compile it again with Cohort's wrappers" in result.stderr
    assert result.stdout == ""
