"""mpirun says what waiting ranks do, ends a job that is deadlocked, and leaves alone one that is only slow."""

import signal
import subprocess
import termios
import textwrap

import pytest
from launching import BUILD, LONG_WAITS, MPIRUN, TIME_LIMIT, Shell, read_until, scripted, with_named_lines

CYCLE = """
    ranks 0-3: in MPI_Recv at <receive>
      waits for a message from ranks 1-3,0 respectively with tag 7 on MPI_COMM_WORLD"""

# For each scenario, the number of ranks and the report.
DEADLOCKS = {
    "cycle": (4, "\n    deadlock: ranks 0-3 can never go on" + CYCLE),
    "cycle_beside_idle_pool": (4, "\n    deadlock: ranks 0-3 can never go on" + CYCLE),
    "cycle_after_second_thread": (4, "\n    deadlock: ranks 0-3 can never go on" + CYCLE),
    "cycle_at_highest_thread_level": (2, """
        deadlock: ranks 0-1 can never go on
        ranks 0-1: in MPI_Recv at <receive>
          waits for a message from ranks 1,0 respectively with tag 7 on a communicator of 2"""),
    "head_to_head": (2, """
        deadlock: ranks 0-1 can never go on
        ranks 0-1: in MPI_Send at <send>
          waits for a receive of its 1048576 bytes by ranks 1,0 respectively with tag 7 on MPI_COMM_WORLD
          holds an unmatched message of 1048576 bytes from ranks 1,0 respectively with tag 7 on MPI_COMM_WORLD"""),
    "wrong_tag": (2, """
        deadlock: ranks 0-1 can never go on
        rank 0: in MPI_Recv at <receive>
          waits for a message from rank 1 with tag 7 on MPI_COMM_WORLD
        rank 1: in MPI_Recv at <receive>
          waits for a message from rank 0 with tag 7 on MPI_COMM_WORLD
          holds an unmatched message of 4 bytes from rank 0 with tag 8 on MPI_COMM_WORLD"""),
    "cycle_beside_busy_rank": (3, """
        deadlock: ranks 1-2 can never go on
        rank 0: running: computing, polling or communicating
        ranks 1-2: in MPI_Recv at <receive>
          waits for a message from ranks 2,1 respectively (there ranks 1,0 respectively) with tag 7 on pair"""),
    "absent_from_flags": (5, """
        deadlock: ranks 0-4 can never go on
        ranks 0-1,3-4: in MPI_Barrier at <last_barrier>
          waits for a message from rank 2 in barrier on MPI_COMM_WORLD
        rank 2: in MPI_Recv at <receive>
          waits for a message from rank 0 with tag 7 on MPI_COMM_WORLD"""),
    "lock_never_released": (3, """
        deadlock: ranks 0-2 can never go on
        ranks 0,2: in MPI_Recv at <receive>
          waits for a message from rank 1 with tag 7 on MPI_COMM_WORLD
        rank 1: in MPI_Win_lock at <lock>"""),
    "private_lock_never_released": (3, """
        deadlock: ranks 0-2 can never go on
        ranks 0,2: in MPI_Recv at <receive>
          waits for a message from rank 1 with tag 7 on MPI_COMM_WORLD
        rank 1: in MPI_Win_lock at <lock>"""),
    "finalized_session": (2, """
        deadlock: rank 0 can never go on
        rank 0: in MPI_Recv at <receive>
          waits for a message from rank 1 with tag 7 on a communicator of 2, which has been finalized there
        rank 1: running, after MPI is finalized"""),
    "exited_member": (2, """
        deadlock: rank 0 can never go on
        rank 0: in MPI_Comm_create_from_group at <create>
          waits for a message from rank 1 in comm_create_from_group
        rank 1: finalized and exited"""),
}  # fmt: skip

# The messages of a collective depend on its algorithm, so here only each rank's call is pinned.
DEADLOCKS_IN_COLLECTIVES = {
    "mismatched_collectives": (2, ["rank 0: in MPI_Barrier at <barrier>", "rank 1: in MPI_Allreduce at <allreduce>"]),
    "finalizing_sender": (2, ["rank 0: in MPI_Probe at <probe>", "rank 1: in MPI_Finalize at <finalize>"]),
}

SLOW = {
    "slow_chain": 3,
    "slow_wildcard": 3,
    "slow_alternative": 3,
    "slow_root": 4,
    "late_for_flags": 5,
    "slow_partition": 2,
    "slow_receiver_of_buffered_send": 3,
    "slow_holder_of_shared_memory": 3,
    "slow_holder_of_private_memory": 3,
    "slow_generalized_request": 1,
    "slow_generalized_alternative": 2,
    "slow_thread": 2,
    "late_thread": 2,
    "sleeping_sender": 2,
    "sender_with_time_limit": 2,
    "sender_woken_by_signal": 2,
    "slow_between_sessions": 2,
    "slow_in_second_session": 2,
    "stopped_receiver": 2,
}


def report_in(errors):
    return [line.removeprefix("cohort: ") for line in with_named_lines(errors.decode()).splitlines()]


def lines_of(text):
    return textwrap.dedent(text).strip().splitlines()


@pytest.fixture(scope="module")
def outcome_of(tmp_path_factory):
    """Gives a scenario's status and report. The scenarios mostly sleep, so they all run at once."""
    shell = Shell(tmp_path_factory.mktemp("scenarios"))
    sizes = {scenario: ranks for scenario, (ranks, _) in (DEADLOCKS | DEADLOCKS_IN_COLLECTIVES).items()} | SLOW
    jobs = {scenario: shell.start(MPIRUN, "-n", ranks, LONG_WAITS, scenario) for scenario, ranks in sizes.items()}

    def outcome(scenario):
        errors = jobs[scenario].communicate(timeout=TIME_LIMIT)[1]
        return jobs[scenario].returncode, report_in(errors)

    yield outcome
    shell.kill_survivors()


@pytest.mark.parametrize("scenario", DEADLOCKS)
def test_a_deadlock_reports_itself(outcome_of, scenario):
    assert outcome_of(scenario) == (123, lines_of(DEADLOCKS[scenario][1]))


@pytest.mark.parametrize("scenario", DEADLOCKS_IN_COLLECTIVES)
def test_a_deadlock_in_a_collective_reports_itself(outcome_of, scenario):
    status, report = outcome_of(scenario)
    calls = [line for line in report if not line.startswith(" ")]
    assert (status, calls) == (123, ["deadlock: ranks 0-1 can never go on", *DEADLOCKS_IN_COLLECTIVES[scenario][1]])


@pytest.mark.parametrize("scenario", SLOW)
def test_a_job_that_can_go_on_is_left_alone(outcome_of, scenario):
    assert outcome_of(scenario) == (0, [])


@pytest.mark.parametrize("options", [[], ["--thread-multiple"]], ids=["MPI_Init", "MPI_THREAD_MULTIPLE"])
def test_a_catch2_case_that_deadlocks_is_reported(shell, options):
    """So a suite that hangs fails within seconds, and says where. A case that passes runs first."""
    cases = "a wildcard receive matches*,[deadlock]"
    result = shell.run(MPIRUN, "-n", 2, BUILD / "mpi_tests/p2p/p2p_tests", *options, cases, text=False)
    headline, call, wait = report_in(result.stderr)
    assert (result.returncode, headline) == (123, "deadlock: ranks 0-1 can never go on")
    assert call.startswith("ranks 0-1: in MPI_Recv")
    assert wait == "  waits for a message from ranks 1,0 respectively with tag 7 on MPI_COMM_WORLD"


def test_a_report_is_not_held_up_by_many_communicators_and_sends(shell):
    result = shell.run(MPIRUN, "-n", 1, LONG_WAITS, "many_communicators", text=False)
    assert report_in(result.stderr)[1:3] == [
        "rank 0: in MPI_Wait at <wait>",
        "  waits for a receive of its 0 bytes by rank 0 with tag 7 on copy 0",
    ]


def test_with_detection_off_the_time_limit_tells_what_the_ranks_do(shell):
    environment = {"COHORT_DEADLOCK_DETECTION": "off"}
    result = shell.run(MPIRUN, "--timeout", 5, "-n", 4, LONG_WAITS, "cycle", env=environment, text=False)
    assert report_in(result.stderr) == ["the job was ended by its time limit of 5 s", *lines_of(CYCLE)]
    assert result.returncode == 124


WAITING_FOR_INPUT = scripted("1 init ready read send=1 finalize", "1 init receive=0 finalize")
WHILE_WAITING_FOR_INPUT = [
    "what the ranks are doing:",
    "rank 0: running: computing, polling or communicating",
    "rank 1: in MPI_Recv at <receive>",
    "  waits for a message from rank 0 with tag 0 on MPI_COMM_WORLD",
]


def first_report_of_a_wait(stream, ask):
    """A rank shows its call only when it has been idle for a moment."""
    read_until(stream, b"ready")
    read_until(stream, b"\n")
    while True:
        ask()
        start = read_until(stream, b"\n", 2)
        if b"rank 0: " in start and b"rank 1: in " in (start := start + read_until(stream, b"\n")):
            return report_in(start + read_until(stream, b"\n"))


def test_sigquit_tells_what_the_ranks_do_and_the_job_goes_on(shell):
    job = shell.start(MPIRUN, *WAITING_FOR_INPUT, stdin=subprocess.PIPE)
    assert first_report_of_a_wait(job.stderr, lambda: job.send_signal(signal.SIGQUIT)) == WHILE_WAITING_FOR_INPUT
    job.communicate(b"\n", timeout=TIME_LIMIT)
    assert job.returncode == 0


def test_the_terminals_quit_key_tells_what_the_ranks_do(terminal):
    job, screen = terminal(*WAITING_FOR_INPUT)
    settings = termios.tcgetattr(screen)
    settings[3] = settings[3] & ~termios.ECHO | termios.NOFLSH  # Or the key would show, and discard output.
    termios.tcsetattr(screen, termios.TCSANOW, settings)
    assert first_report_of_a_wait(screen, lambda: screen.write(b"\x1c")) == WHILE_WAITING_FOR_INPUT
    screen.write(b"\n")
    assert job.wait(TIME_LIMIT) == 0
