"""The compiler wrappers, and the build systems that ask them questions."""

import os
import re
import shlex
import shutil

import pytest
from launching import BUILD, Shell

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


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An installed tree, moved to a path with spaces."""
    shell = Shell(tmp_path_factory.mktemp("install"))
    shell.output("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", shell.directory / "stage")
    prefix = next(shell.directory.glob("stage/**/bin/mpicc")).parents[1]
    return prefix.rename(shell.directory / "my cohort")


@pytest.fixture
def project(shell):
    for name in ("hello.c", "hello.cpp"):
        (shell.directory / name).write_text(PROGRAM)
    return shell


def assert_runs(shell, prefix, program):
    assert shell.output(prefix / "bin/mpiexec", "-n", 2, program) == "Cohort\n" * 2


@pytest.mark.parametrize("name", ["mpicc", "mpicc_abi", "mpicxx", "mpic++", "mpicxx_abi"])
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


def test_questions_are_answered_in_words_that_a_shell_can_read(shell, installed):
    def answer(*question):
        return shlex.split(shell.output(installed / "bin/mpicxx", *question, env={"COHORT_CXX": "ccache c++"}))

    compile_flags, link_flags = answer("--showme:compile"), answer("--showme:link")
    assert compile_flags == [f"-I{installed}/include"]
    assert link_flags == [f"-L{installed}/lib", f"-Wl,-rpath,{installed}/lib", "-lmpi_abi"]
    assert answer("-show") == ["ccache", "c++", *compile_flags, *link_flags]
    assert answer("-show", "-c", "a 'b'.cpp") == ["ccache", "c++", *compile_flags, "-c", "a 'b'.cpp"]
    assert re.fullmatch(r"Cohort \d+\.\d+\.\d+", " ".join(answer("--showme:version")))


def test_the_compilers_status_is_the_wrappers(shell):
    assert shell.run(BIN / "mpicc", "a.c", env={"COHORT_CC": "false"}).returncode == 1
    result = shell.run(BIN / "mpicc", "a.c", env={"COHORT_CC": "absent-cc"})
    assert (result.returncode, result.stderr) == (127, "cohort: cannot run 'absent-cc': No such file or directory\n")


def test_the_build_tree_compiles_and_runs_a_program(project):
    project.output(BIN / "mpicc", "-c", "hello.c")
    project.output(BIN / "mpicxx", "hello.o", "-o", "hello")
    assert_runs(project, BUILD, "./hello")


def test_a_moved_tree_compiles_and_runs_a_program(project, installed):
    project.output(installed / "bin/mpicxx", "hello.cpp", "-o", "hello")
    assert f"{installed}/lib/libmpi_abi.so.1" in project.output("ldd", "hello")
    assert_runs(project, installed, "./hello")


def test_a_moved_tree_has_the_cpp_header(shell, installed):
    (shell.directory / "user.cpp").write_text("#include <mpi.hpp>\n")
    needed = shell.output(installed / "bin/mpicxx", "-std=c++20", "-MM", "user.cpp")
    assert "cohort/include/cohort/communicator.hpp" in needed


def test_pkg_config_finds_a_moved_tree(project, installed):
    search = {"PKG_CONFIG_PATH": f"{installed}/lib/pkgconfig"}
    flags = shlex.split(project.output("pkg-config", "--cflags", "--libs", "cohort", env=search))
    project.output("cc", "hello.c", *flags, "-o", "hello")
    assert_runs(project, installed, "./hello")


@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
def test_cmake_finds_a_moved_tree(project, installed):
    (project.directory / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\n"
        "project(hello C CXX)\n"
        "find_package(MPI 5.0 REQUIRED)\n"
        "add_executable(hello hello.cpp)\n"
        "target_link_libraries(hello MPI::MPI_CXX)\n"
        "add_custom_target(run ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:hello>)\n"
    )
    project.output("cmake", "-GNinja", "-B", "out", env={"PATH": f"{installed}/bin:{os.environ['PATH']}"})
    assert project.output("ninja", "-C", "out", "run").endswith("Cohort\n" * 3)


@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
@pytest.mark.skipif(not (BIN / "mpifort").exists(), reason="the Fortran binding is not built")
def test_cmake_finds_the_fortran_binding_of_a_moved_tree(shell, installed):
    (shell.directory / "hello.f90").write_text(
        "use mpi_f08\ncall MPI_Init()\nprint '(a)', 'Cohort'\ncall MPI_Finalize()\nend\n"
    )
    (shell.directory / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\n"
        "project(hello Fortran)\n"
        "find_package(MPI 5.0 REQUIRED)\n"
        "if(NOT (MPI_Fortran_HAVE_F77_HEADER AND MPI_Fortran_HAVE_F90_MODULE AND MPI_Fortran_HAVE_F08_MODULE))\n"
        '    message(FATAL_ERROR "an interface is missing")\n'
        "endif()\n"
        "add_executable(hello hello.f90)\n"
        "target_link_libraries(hello MPI::MPI_Fortran)\n"
    )
    shell.output("cmake", "-GNinja", "-B", "out", env={"PATH": f"{installed}/bin:{os.environ['PATH']}"})
    shell.output("ninja", "-C", "out")
    assert f"{installed}/lib/libmpifort_abi.so.1" in shell.output("ldd", "out/hello")
    assert_runs(shell, installed, "out/hello")


def test_meson_finds_a_moved_tree(project, installed):
    (project.directory / "meson.build").write_text(
        "project('hello', 'c')\n"
        "executable('hello', 'hello.c', dependencies: dependency('mpi', method: 'config-tool'))\n"
    )
    project.output("meson", "setup", "out", env={"PATH": f"{installed}/bin:{os.environ['PATH']}"})
    project.output("ninja", "-C", "out")
    assert_runs(project, installed, "out/hello")
