"""What sessions get from a launcher, and the examples that show it."""

import os

import pytest
from launching import BUILD, MPIRUN, SOURCE, TIME_LIMIT, Shell, read_until

CASES = BUILD / "mpi_tests/session/session_tests"
PRTERUN = SOURCE / "external/openmpi/bin/prterun"
WITH_ONLY_LOOPBACK = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@pytest.fixture
def shell(tmp_path):
    shell = Shell(tmp_path)
    yield shell
    shell.kill_survivors()


@pytest.fixture(params=["mpirun", "prterun"])
def launcher(request, shell):
    if request.param == "mpirun":
        return [MPIRUN]
    if not PRTERUN.exists():
        pytest.skip("PRRTE is not installed")
    if shell.run(*WITH_ONLY_LOOPBACK, "true").returncode != 0:
        pytest.skip("network namespaces are not allowed")
    return [*WITH_ONLY_LOOPBACK, PRTERUN, "--allow-run-as-root", "--map-by", ":oversubscribe"]


def example(shell, name):
    program = shell.directory / name
    shell.output(BUILD / "bin/mpicc", "-Wall", "-Wextra", "-Werror", SOURCE / f"examples/{name}.c", "-o", program)
    return program


def test_process_sets_come_from_the_command_line(shell, launcher):
    cases = [CASES, "[sets]"]
    ocean, air = ["--pset", "ocean"], ["--pset", "air"]
    programs = [*ocean, "-n", 2, *cases, ":", *air, "-n", 1, *cases, ":", *ocean, "-n", 1, *cases, ":", "-n", 1, *cases]
    assert shell.output(*launcher, *programs).count("All tests passed") == 5


def test_two_ranks_work_while_the_others_never_call_mpi(shell):
    assert shell.output(MPIRUN, "-n", 2, CASES, "[pair]", ":", "-n", 2, "true").count("the pair is done") == 2


def test_two_ranks_work_before_the_others_start_and_then_wait_for_them(shell, launcher):
    gate = shell.directory / "gate"
    os.mkfifo(gate)
    with open(gate, "r+b", buffering=0) as opener:
        held_back = ["sh", "-c", 'head -c 1 "$1" > /dev/null && exec "$2" "[all]"', "sh", gate, CASES]
        job = shell.start(*launcher, "-n", 2, CASES, "[pair],[all]", ":", "-n", 2, *held_back)
        read_until(job.stdout, b"the pair is done", 2)
        opener.write(b"..")
        output, errors = job.communicate(timeout=TIME_LIMIT)
    assert job.returncode == 0, errors
    assert output.count(b"All tests passed") == 4


def test_the_sessions_hello_lists_the_process_sets(shell):
    hello = example(shell, "sessions_hello")
    assert sorted(shell.output(MPIRUN, "--pset", "all", "-n", 2, hello).splitlines()) == [
        "hello from process 0 of 2",
        "hello from process 1 of 2",
        "process set all has size 2",
        "process set mpi://SELF has size 1",
        "process set mpi://WORLD has size 2",
        "process set mpix://SHARED has size 2",
    ]
    assert shell.output(hello).splitlines()[-2:] == [
        "process set mpix://SHARED has size 1",
        "hello from process 0 of 1",
    ]


def test_a_member_that_comes_a_minute_late_is_waited_for(shell, launcher):
    late = ["sh", "-c", 'sleep 61 && exec "$1" "[all]"', "sh", CASES]
    assert shell.output(*launcher, "-n", 3, CASES, "[all]", ":", "-n", 1, *late).count("All tests passed") == 4


def test_the_coupled_models_draw_together(shell, launcher):
    models = example(shell, "coupled_models")
    output = shell.output(*launcher, "--pset", "ocean", "-n", 3, models, ":", "--pset", "air", "-n", 2, models)
    assert sorted(output.splitlines()) == [
        f"{model} after step {step}: {degrees:.1f} degrees"
        for model, history in {"air": (22, 20, 19), "ocean": (14, 16, 17)}.items()
        for step, degrees in enumerate(history, 1)
    ]


def test_every_process_reads_the_whole_shared_table(shell):
    total = sum(index * index for index in range(100_000))
    assert sorted(shell.output(MPIRUN, "-n", 3, example(shell, "shared_table")).splitlines()) == [
        f"process {rank} of 3 on its host: the squares add up to {total}" for rank in range(3)
    ]
