"""mpi.hpp as a user meets it: what its programs print, and what the compiler says."""

import os
import re
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["MESON_BUILD_ROOT"])
EXAMPLE = Path(__file__).parents[2] / "examples/heat.cpp"

# Each line has types of its own, since a compiler complains of an instantiation only once.
MISUSES = {
    "world.send(std::list<int>(), 0);": "a range must be contiguous",
    "world.send(std::vector<bool>(), 0);": "a range must be contiguous",
    "int* pointer = nullptr; world.send(pointer, 0);": "a pointer has no length",
    "world.send(std::vector<std::string>(), 0);": "mpi: elements must be trivially copyable",
    "world.send(std::vector<std::string_view>(), 0);": "mpi: elements must be trivially copyable",
    "const short fixed = 0; world.receive(fixed, 0);": "cannot receive into something const",
    "world.receive(std::vector<float>(3), 0);": "cannot receive into a temporary",
    "auto request = world.isend(1.5, 0);": "a temporary would be gone",
    'auto request = mpi::File(world, "", mpi::Mode::WriteOnly).iwrite(1U);': "a temporary would be gone",
    "long sum = 0; world.allreduce(1, sum, std::plus());": "input and output must have the same elements",
    "auto sum = world.allreduce(1, [](int one) { return one; });": "must take two elements and return one",
    "int n = 0; auto request = world.iallreduce(n, n, [n](int, int) { return n; });": "a lambda without captures",
    "auto sum = world.allreduce(std::span<int>(), std::plus());": "a view cannot be returned",
    "auto view = world.receive<std::span<char>>(0);": "a view owns nothing",
    "mpi::SharedWindow<std::string> window(world, 1);": "shared elements must be trivially copyable",
    "auto& parent = mpi::WorldModel().parent();": "deleted",
    "auto orphan = mpi::Session().communicator();": "deleted",
}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False, **options)


def launch(ranks, program, *arguments):
    return run(BUILD / "bin/mpirun", "-n", str(ranks), BUILD / "mpi_tests/cpp" / program, *arguments)


def check_syntax(source, *options):
    return run(BUILD / "bin/mpicxx", "-fsyntax-only", *options, "-x", "c++", "-", input=source)


def test_the_example_conserves_heat():
    result = launch(4, "heat")
    assert result.returncode == 0, result.stderr
    lines = result.stdout.splitlines()
    assert lines[0] == "the ring holds 10.000, and cell 399 is the hottest"
    assert lines[-1] == "rank 3 of its host peaks at 0.318"


def test_the_example_collects_from_its_workers():
    result = launch(1, "workers")
    assert (result.returncode, result.stdout) == (0, "1 squared is 1\n2 squared is 4\n3 squared is 9\n"), result.stderr


@pytest.mark.parametrize("scenario", ["spawn", "spawn_multiple", "failures", "ports", "join", "sessions"])
def test_dynamic_processes(scenario):
    result = launch(2, "dynamic", scenario)
    assert result.returncode == 0, result.stderr


def test_an_exception_in_a_child_ends_its_waiting_parents():
    result = launch(2, "dynamic", "unwinding")
    assert (result.returncode, result.stdout) == (3, "the child gives up\n"), result.stderr


def test_an_exception_on_one_rank_reaches_its_handler_and_ends_the_job(tmp_path):
    result = launch(3, "unwinding", "objects", tmp_path)
    assert (result.returncode, result.stdout) == (3, "rank 0 gives up\n")


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ("collective", "destroying the buffers of a nonblocking collective"),
        ("dropped", "MPI_ERR_TRUNCATE"),
        ("unclosable", "MPI_ERR_BAD_FILE"),
    ],
)
def test_what_a_destructor_cannot_finish_ends_the_job(scenario, message, tmp_path):
    result = launch(2, "unwinding", scenario, tmp_path)
    assert result.returncode != 0
    assert message in result.stderr


def test_each_misuse_draws_one_short_error():
    source = "#include <list>\n#include <mpi.hpp>\n"
    source += "".join(f"void f{n}(mpi::Communicator& world) {{ {line} }}\n" for n, line in enumerate(MISUSES))
    errors = re.findall(r"error: (.*)", check_syntax(source, "-std=c++20").stderr)
    assert len(errors) == len(MISUSES), errors
    for message in set(MISUSES.values()):
        assert sum(message in error for error in errors) == list(MISUSES.values()).count(message), (message, errors)


def test_an_older_standard_draws_one_error():
    errors = re.findall(r"error: (.*)", check_syntax("#include <mpi.hpp>\n", "-std=c++17").stderr)
    assert len(errors) == 1
    assert "-std=c++20" in errors[0]


def test_the_header_draws_no_warning():
    warnings = ["-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wsign-conversion", "-Wold-style-cast"]
    result = check_syntax(EXAMPLE.read_text(), "-std=c++20", *warnings)
    assert (result.returncode, result.stderr) == (0, "")
