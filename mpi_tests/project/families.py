"""The other MPIs whose binaries Cohort runs, as tools/setup installs them."""

from dataclasses import dataclass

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

    def compile(self, wrapper, source, executable, *options):
        """With an RPATH, which beats LD_LIBRARY_PATH."""
        run_path = f"-Wl,-rpath,{self.prefix}/lib,--disable-new-dtags"
        run(self.prefix / "bin" / wrapper, *options, source, "-o", executable, run_path, environment=COMPILERS)
        return executable

    def launch(self, *command):
        return run(self.prefix / "bin/mpiexec", *self.launcher_options, "-n", "2", *command)


MPICH = Family("mpich", "MPICH")
OPEN_MPI = Family(
    "openmpi", "Open MPI", tuple("--allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,sm".split())
)
FAMILIES = [
    pytest.param(
        family,
        id=family.key,
        marks=pytest.mark.skipif(not family.prefix.exists(), reason=f"tools/setup test installs {family.name}"),
    )
    for family in (MPICH, OPEN_MPI)
]
