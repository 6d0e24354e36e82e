"""The compiler wrappers. The build systems that ask them questions are in project/test_install.py."""

import re

import pytest
from launching import BUILD

BIN = BUILD / "bin"
INCLUDE = f"-I{BUILD}/include"
FOLDERS = f"-L{BUILD}/src -Wl,-rpath,{BUILD}/src"
LINK = f"{FOLDERS} -lmpi_abi"
with_fortran = pytest.mark.skipif(not (BIN / "mpifort").exists(), reason="the binding is not built")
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


@pytest.mark.parametrize(
    "arguments", ["-c a.c", "a.c -S", "-E a.c", "-M a.c", "-MM a.c", "-fsyntax-only a.c", "--version", "-v -E a.c"]
)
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


def answer(shell, command_line, **variables):
    name, *arguments = command_line.split()
    return shell.output(BIN / name, *arguments, env=variables).removesuffix("\n")


@pytest.mark.parametrize("dashes", ["-", "--"])
@pytest.mark.parametrize(
    ("query", "expected"),
    {
        "showme": f"ccache cc {INCLUDE} {LINK}",
        "showme:command": "ccache cc",
        "showme:compile": INCLUDE,
        "showme:link": LINK,
        "showme:incdirs": f"{BUILD}/include",
        "showme:libdirs": f"{BUILD}/src",
        "showme:libdirs_static": f"{BUILD}/src",
        "showme:libs": "mpi_abi",
        "showme:libs_static": "mpi_abi",
    }.items(),
)
def test_open_mpis_queries_are_answered(shell, dashes, query, expected):
    assert answer(shell, f"mpicc {dashes}{query}", COHORT_CC="ccache cc") == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    {
        "-show": f"cc {INCLUDE} {LINK}",
        "-compile_info": f"cc {INCLUDE} {LINK}",
        "-compile-info -c a.c": f"cc {INCLUDE} -c a.c",
        "-link_info": f"cc {INCLUDE} {LINK}",
        "a.o -link-info": f"cc {INCLUDE} a.o {LINK}",
        "-show-compile-info": INCLUDE,
        "-show-link-info": LINK,
        "-show -nativelinking a.o": f"cc {INCLUDE} a.o",
        "-show -profile=tracer a.o": f"cc {INCLUDE} a.o {FOLDERS} -ltracer -lmpi_abi",
        "-show -mpi-abi -mpi_abi -mt_mpi --openmpi:linkall": f"cc {INCLUDE} {LINK}",
        "-show -c --config=clang.cfg -Xclang -echo": f"cc {INCLUDE} -c --config=clang.cfg -Xclang -echo",
    }.items(),
)
def test_mpichs_options_shape_the_command(shell, options, expected):
    assert answer(shell, f"mpicc {options}", COHORT_CC="cc") == expected


@pytest.mark.parametrize("option", ["-help", "--showme:help"])
def test_the_help_names_only_queries_that_are_answered(shell, option):
    text = answer(shell, f"mpicxx {option}")
    assert text.startswith("Usage: mpicxx ") and "-cxx=COMMAND" in text
    queries = re.findall(r"--showme:\w+", text)
    assert len(queries) == 8 and all(answer(shell, f"mpicxx {query}") for query in queries)


def test_v_alone_names_cohort_and_then_asks_the_compiler(shell):
    version = answer(shell, "mpicc --showme:version").split()[1]
    assert answer(shell, "mpicc -v", COHORT_CC="echo") == f"mpicc for Cohort version {version}\n{INCLUDE} -v"


def test_echo_prints_the_command_and_runs_it(shell):
    result = shell.run(BIN / "mpicc", "-echo", "-cc=echo", "-c", "a.c")
    assert (result.stderr, result.stdout) == (f"echo {INCLUDE} -c a.c\n", f"{INCLUDE} -c a.c\n")


@pytest.mark.parametrize(
    ("option", "reason"),
    {
        "-static-mpi": "only shared libraries",
        "-config=icc": "configuration files are not read",
        "-profile=tracer": "configuration files are not read",
        "--showme:flags": "no query '--showme:flags'",
    }.items(),
)
def test_what_cannot_be_done_is_refused_with_the_reason(shell, option, reason):
    (shell.directory / "tracer.conf").write_text("PROFILE_PRELIB=-ltracer\n")
    result = shell.run(BIN / "mpicc", option, "a.c", env={"COHORT_CC": "echo"})
    assert (result.returncode, result.stdout) == (2, "")
    assert reason in result.stderr


@pytest.mark.parametrize(
    ("name", "option", "own", "suffixes"),
    [
        ("mpicc", "-cc", "CC", ["CC"]),
        ("mpic++", "-cxx", "CXX", ["CXX"]),
        pytest.param("mpifort", "-fc", "FC", ["FC", "F90"], marks=with_fortran),
        pytest.param("mpif90", "-f90", "FC", ["F90", "FC"], marks=with_fortran),
        pytest.param("mpif77", "-f77", "FC", ["F77", "FC"], marks=with_fortran),
    ],
)
def test_the_compiler_is_chosen_by_an_option_then_cohorts_variable_then_the_others(shell, name, option, own, suffixes):
    order = [f"COHORT_{own}"] + [f"{family}_{suffix}" for family in ("OMPI", "MPICH", "I_MPI") for suffix in suffixes]
    variables = {variable: variable.lower() for variable in order}
    assert answer(shell, f"{name} {option}=chosen --showme:command", **variables) == "chosen"
    for variable in order:
        assert answer(shell, f"{name} --showme:command", **variables) == variable.lower()
        variables[variable] = ""


def test_open_mpis_flag_variables_follow_cohorts_flags(shell):
    flags = {"CPPFLAGS": "-I/a -DA", "CFLAGS": "-O1", "CXXFLAGS": "-O2", "LDFLAGS": "-L/b", "LIBS": "-lm"}
    variables = {f"OMPI_{name}": value for name, value in flags.items()}
    shown = answer(shell, "mpicc -cc=cc -show a.c", **variables)
    assert shown == f"cc {INCLUDE} -I/a -DA -O1 a.c {FOLDERS} -L/b -lmpi_abi -lm"
    assert answer(shell, "mpicxx --showme:compile", **variables) == f"{INCLUDE} -I/a -DA -O2"
    assert answer(shell, "mpicc --showme:libs", **variables) == "mpi_abi m"


def test_a_missing_compiler_is_traced_to_another_mpis_variable(shell):
    result = shell.run(BIN / "mpicc", "a.c", env={"I_MPI_CC": "absent-cc"})
    assert result.returncode == 127
    assert result.stderr == "cohort: cannot run 'absent-cc': No such file or directory (named by I_MPI_CC)\n"


def test_a_variable_that_names_the_wrapper_itself_does_not_loop(shell):
    assert answer(shell, "mpicc -c a.c", MPICH_CC=str(BIN / "mpicc"), I_MPI_CC="echo") == f"{INCLUDE} {INCLUDE} -c a.c"
