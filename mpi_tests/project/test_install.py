"""An installed tree that has been moved, and each way in which a project finds it."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from project import BIN, BUILD, CHECKOUT, EXAMPLES, MAIN_JOB, assert_is_main_jobs_output, man_page_found, run

pytestmark = pytest.mark.usefixtures("as_a_user")

without_the_wrappers = pytest.mark.unsanitized("only the wrappers link the sanitizers' runtime")

HAS_FORTRAN = (BIN / "mpifort").exists()
SOURCES = {"c": EXAMPLES / "halves.c", "cpp": MAIN_JOB}
if HAS_FORTRAN:
    SOURCES["fortran"] = EXAMPLES / "sessions.f90"


def assert_runs_on(tree, language, program):
    """The program loads no MPI but this tree's, and its ranks find each other."""
    loaded = re.findall(r"=> (.*/libmpi.*) \(", run("ldd", program).stdout)
    assert {Path(library).resolve().parent for library in loaded} == {tree / "lib"}
    output = run(tree / "bin/mpiexec", "-n", "32" if language == "cpp" else "4", program).stdout
    if language == "cpp":
        assert_is_main_jobs_output(output)
    else:
        assert ("rank 3: my half adds up to 4" if language == "c" else "Process 3 of 4") in output


@pytest.mark.unsanitized("the leak suppressions are in the checkout")
def test_the_main_job_needs_neither_the_checkout_nor_the_build(installed):
    private = ["unshare", "--map-root-user", "--mount"]
    if run(*private, "true", status=None).returncode != 0:
        pytest.skip("hiding the checkout needs a mount namespace")
    shutil.copy(MAIN_JOB, ".")
    # A build may have its compiler and its dependencies in external/, which holds nothing of Cohort.
    script = """
        mkdir external
        [ ! -d "$3/external" ] || mount --bind "$3/external" external
        mount -t tmpfs none "$2"
        mount -t tmpfs none "$3"
        mkdir "$3/external"
        mount --bind external "$3/external"
        "$1/bin/mpicxx" -std=c++20 -include mpi.hpp training_split.cpp -o training_split
        "$1/bin/mpirun" -n 32 ./training_split
    """
    assert_is_main_jobs_output(run(*private, "sh", "-ec", script, "sh", installed, BUILD, CHECKOUT).stdout)


def test_the_wrappers_answer_in_words_that_a_shell_can_read(installed):
    def answer(*question):
        return shlex.split(run(installed / "bin/mpicxx", *question, environment={"COHORT_CXX": "ccache c++"}).stdout)

    compile_flags, link_flags = answer("--showme:compile"), answer("--showme:link")
    assert compile_flags == [f"-I{installed}/include"]
    assert link_flags == [f"-L{installed}/lib", f"-Wl,-rpath,{installed}/lib", "-lmpi_abi"]
    assert answer("-show") == ["ccache", "c++", *compile_flags, *link_flags]
    assert answer("-show", "-c", "a 'b'.cpp") == ["ccache", "c++", *compile_flags, "-c", "a 'b'.cpp"]
    assert re.fullmatch(r"Cohort \d+\.\d+\.\d+", " ".join(answer("--showme:version")))


@pytest.mark.skipif(not shutil.which("man"), reason="man is not installed")
def test_man_finds_the_page_of_a_function_through_the_path(installed):
    pages = installed / "share/man/man3"
    assert man_page_found(installed / "bin", "MPI_Allreduce") == pages / "MPI_Allreduce.3"
    assert sorted(os.listdir(pages)) == sorted(os.listdir(BUILD / "share/man/man3"))


@without_the_wrappers
def test_plain_lmpi_links_it(installed, monkeypatch):
    run("cc", SOURCES["c"], f"-I{installed}/include", f"-L{installed}/lib", "-lmpi", "-o", "program")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{installed}/lib")
    assert_runs_on(installed, "c", "./program")


@pytest.mark.parametrize("language", SOURCES)
@without_the_wrappers
def test_pkg_config_finds_it(installed, language):
    compiler = {"c": "cc", "cpp": "c++", "fortran": "gfortran"}[language]
    package = "cohort-fortran" if language == "fortran" else "cohort"
    flags = run(
        "pkg-config", "--cflags", "--libs", package, environment={"PKG_CONFIG_PATH": f"{installed}/lib/pkgconfig"}
    )
    run(compiler, SOURCES[language], *shlex.split(flags.stdout), "-o", "program")
    assert_runs_on(installed, language, "./program")


@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
@without_the_wrappers
def test_cmake_finds_it(installed):
    names = {"c": "C", "cpp": "CXX", "fortran": "Fortran"}
    lines = [
        "cmake_minimum_required(VERSION 3.18)",
        f"project(user {' '.join(names[language] for language in SOURCES)})",
        "find_package(MPI 5.0 REQUIRED)",
        "add_custom_target(run ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 32 $<TARGET_FILE:cpp> >output)",
    ]
    for language, source in SOURCES.items():
        lines.append(f'add_executable({language} "{source}")')
        lines.append(f"target_link_libraries({language} MPI::MPI_{names[language]})")
    if HAS_FORTRAN:
        for interface in ("F77_HEADER", "F90_MODULE", "F08_MODULE"):
            lines += [f"if(NOT MPI_Fortran_HAVE_{interface})", f'message(FATAL_ERROR "no {interface}")', "endif()"]
    Path("CMakeLists.txt").write_text("\n".join(lines))

    run("cmake", "-GNinja", "-B", "by-path", environment={"PATH": f"{installed}/bin:{os.environ['PATH']}"})
    run("cmake", "-GNinja", "-B", "by-name", f"-DMPI_HOME={installed}")
    for folder in ("by-path", "by-name"):
        cache = Path(folder, "CMakeCache.txt").read_text()
        found = dict(re.findall(r"^(MPI\w+_COMPILER|MPIEXEC_EXECUTABLE):FILEPATH=(.*)", cache, re.MULTILINE))
        assert found["MPIEXEC_EXECUTABLE"] == f"{installed}/bin/mpiexec"
        assert [Path(command).parent for command in found.values()] == [installed / "bin"] * (1 + len(SOURCES))

    run("ninja", "-C", "by-name", "all", "run")
    assert_is_main_jobs_output(Path("by-name/output").read_text())
    for language in SOURCES:
        assert_runs_on(installed, language, f"by-name/{language}")


@without_the_wrappers
def test_meson_finds_it(installed):
    lines = [f"project('user', {list(SOURCES)})"]
    for language, source in SOURCES.items():
        shutil.copy(source, ".")
        lines.append(
            f"executable('{language}', '{source.name}', dependencies: dependency('mpi', language: '{language}'))"
        )
    Path("meson.build").write_text("\n".join(lines))
    # Later in PATH lies another MPI, with a higher version under every usual name.
    other = Path("other").resolve()
    other.mkdir()
    for name in ("mpicc", "mpicxx", "mpic++", "mpiCC", "mpifort", "mpif90", "mpif77"):
        (other / name).write_text("#!/bin/sh\necho 9.9.9\n")
        (other / name).chmod(0o755)
    # Older Mesons take an Open MPI that pkg-config knows of, whatever is in PATH.
    search = {
        "PATH": f"{installed}/bin:{other}:{os.environ['PATH']}",
        "PKG_CONFIG_LIBDIR": f"{installed}/lib/pkgconfig",
    }
    run("meson", "setup", "out", environment=search)
    run("ninja", "-C", "out")
    for language in SOURCES:
        assert_runs_on(installed, language, f"out/{language}")
