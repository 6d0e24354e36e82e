"""The other MPIs whose binaries Cohort runs, as tools/setup installs them."""

from dataclasses import dataclass
from pathlib import Path

import pytest
from project import CHECKOUT, run

# conda-forge's wrappers would look for conda-forge's compilers.
COMPILERS = {
    f"{prefix}_{language}": compiler
    for prefix in ("MPICH", "OMPI")
    for language, compiler in {"CC": "cc", "CXX": "c++", "FC": "gfortran"}.items()
}


@dataclass(frozen=True)
class Family:
    key: str
    name: str
    launcher_options: tuple = ()

    @property
    def prefix(self):
        return (CHECKOUT / "external" / self.key).resolve()

    @property
    def python(self):
        """One that has mpi4py for this MPI."""
        return self.prefix.with_name(f"mpi4py-{self.key}") / "bin/python"

    def command(self, name):
        return self.prefix / "bin" / name

    def compile(self, wrapper, source, executable, *options):
        """With an RPATH, which beats LD_LIBRARY_PATH."""
        run_path = f"-Wl,-rpath,{self.prefix}/lib,--disable-new-dtags"
        run(self.command(wrapper), *options, source, "-o", executable, run_path, environment=COMPILERS)
        return executable

    def launch(self, *command):
        return run(self.command("mpiexec"), *self.launcher_options, "-n", "2", *command)


class DebianFamily(Family):
    """Its libraries have other names than conda-forge's, and its Fortran modules suit the system's gfortran."""

    prefix = Path("/usr")

    def command(self, name):
        return self.prefix / "bin" / f"{name}.{self.key}"


def if_installed(*families):
    missing = pytest.mark.skip(reason="tools/setup test installs this MPI")
    return [
        pytest.param(each, id=each.key, marks=[] if each.command("mpicc").exists() else missing) for each in families
    ]


OPEN_MPI = Family(
    "openmpi",
    "Open MPI",
    ("--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,sm"),
)
FAMILIES = if_installed(Family("mpich", "MPICH"), OPEN_MPI)
FORTRAN_FAMILIES = if_installed(DebianFamily("mpich", "MPICH"), OPEN_MPI)
