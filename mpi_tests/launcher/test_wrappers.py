"""The compiler wrappers. The build systems that ask them questions are in project/test_install.py."""

import pytest
from launching import BUILD

BIN = BUILD / "bin"
PROGRAM = """
#include <mpi.h>
#include <stdio.h>
int main(void) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Init(NULL, NULL);
    MPI_Get_library_version(version, &length);
    printf("%.6s\\n", version);
    return MPI_Finalize();
}
"""


@pytest.mark.parametrize("name", ["mpicc", "mpicc_abi", "mpicxx", "mpic++", "mpiCC", "mpicxx_abi"])
def test_arguments_reach_the_chosen_compiler_untouched(shell, name):
    arguments = ['-DTEXT="two words"', "", "$HOME *.c", "-o", "a b"]
    variable = "COHORT_CC" if name.startswith("mpicc") else "COHORT_CXX"
    given = shell.output(BIN / name, *arguments, env={variable: r"printf %s\n"}).splitlines()
    library = BUILD / "src"
    assert given == [f"-I{BUILD}/include", *arguments, f"-L{library}", f"-Wl,-rpath,{library}", "-lmpi_abi"]


@pytest.mark.parametrize("arguments", ["-c a.c", "a.c -S", "-E a.c", "-M a.c", "-MM a.c", "-fsyntax-only a.c", "-v"])
def test_a_call_that_does_not_link_gets_no_link_flags(shell, arguments):
    assert (
        shell.output(BIN / "mpicc", *arguments.split(), env={"COHORT_CC": "echo"}) == f"-I{BUILD}/include {arguments}\n"
    )


@pytest.mark.parametrize("arguments", ["-MD a.c", "a.o -Xlinker -E", "-lmain"])
def test_a_call_that_only_looks_like_compiling_gets_link_flags(shell, arguments):
    assert shell.output(BIN / "mpicc", *arguments.split(), env={"COHORT_CC": "echo"}).endswith(" -lmpi_abi\n")


def test_the_compilers_status_is_the_wrappers(shell):
    assert shell.run(BIN / "mpicc", "a.c", env={"COHORT_CC": "false"}).returncode == 1
    result = shell.run(BIN / "mpicc", "a.c", env={"COHORT_CC": "absent-cc"})
    assert (result.returncode, result.stderr) == (127, "cohort: cannot run 'absent-cc': No such file or directory\n")


def test_the_build_tree_compiles_and_runs_a_program(shell):
    (shell.directory / "hello.c").write_text(PROGRAM)
    shell.output(BIN / "mpicc", "-c", "hello.c")
    shell.output(BIN / "mpicxx", "hello.o", "-o", "hello")
    assert shell.output(BIN / "mpiexec", "-n", 2, "./hello") == "Cohort\n" * 2
