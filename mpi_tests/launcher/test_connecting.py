"""Jobs that are started separately, and meet through a port or a socket."""

import socket
import struct

import pytest
from launching import MPIRUN, TIME_LIMIT, family, read_until

CLIENT = "init connect=port check disconnect finalize"


def start(shell, ranks, actions, **options):
    """With no launcher, if there are 0 ranks."""
    return shell.start(*([MPIRUN, "-n", ranks] if ranks else []), *family(actions), **options)


def finish(job):
    output, errors = job.communicate(timeout=TIME_LIMIT)
    return job.returncode, output.decode(), errors.decode()


@pytest.mark.racy
@pytest.mark.parametrize(("servers", "clients"), [(0, 0), (2, 3), (0, 2)])
def test_two_jobs_connect_through_a_name_in_a_file(shell, servers, clients):
    server = start(shell, servers, "init open=port accept check disconnect finalize")
    assert finish(start(shell, clients, CLIENT)) == (0, "", "")
    total = max(servers, 1) + max(clients, 1)
    assert finish(server) == (0, f"{total} of {total} here\n", "")


@pytest.mark.racy
def test_clients_that_come_at_once_are_all_served_and_then_forgotten(shell):
    serve = "accept check disconnect "
    server = start(shell, 0, f"init open=port {serve} resources touch=warm {serve * 8} resources finalize")
    assert finish(start(shell, 0, CLIENT))[0] == 0
    clients = [start(shell, 0, f"await=warm {CLIENT}") for _ in range(8)]
    assert [finish(client) for client in clients] == [(0, "", "")] * 8
    lines = finish(server)[1].splitlines()
    assert lines == ["2 of 2 here", lines[1], *["2 of 2 here"] * 8, lines[1]]


def test_jobs_meet_again_and_so_do_the_successive_programs_of_a_script(shell):
    server = start(shell, 2, f"init open=port {'accept check disconnect ' * 3} finalize")
    twice = "init connect=port check disconnect connect=port check disconnect finalize"
    shell.output(MPIRUN, "-n", 2, "sh", "-c", f'"$0" {twice} && "$0" {CLIENT}', *family(""))
    assert finish(server) == (0, "4 of 4 here\n" * 3, "")


def test_a_long_accept_is_no_deadlock_and_shows_in_a_hang_report(shell):
    result = shell.run(MPIRUN, "-n", 2, "--timeout", 4, *family("init open=port accept"))
    assert result.returncode == 124
    assert "rank 0: in MPI_Comm_accept" in result.stderr


def test_who_lacks_the_password_is_dropped_and_holds_nobody_up(shell):
    server = start(shell, 0, "init open=port complain=ready accept check disconnect finalize")
    read_until(server.stderr, b"ready\n")
    address = "127.0.0.1", int((shell.directory / "port").read_text().removeprefix("cohort:").split(",")[0])
    with socket.create_connection(address, TIME_LIMIT), socket.create_connection(address, TIME_LIMIT) as guessing:
        guessing.sendall(struct.pack("!I", 32) + b"0" * 32)
        assert b"Cohort" not in guessing.makefile("rb").read()
        assert finish(start(shell, 0, CLIENT))[0] == 0
    assert finish(server) == (0, "2 of 2 here\n", "")


def test_the_port_of_a_process_that_has_gone_is_refused_at_once(shell):
    shell.run(*family("init open=port kill"))
    status, output, _ = finish(start(shell, 2, "init return connect=port say=alive finalize"))
    assert (status, output.count("alive")) == (0, 2)
    assert "has been closed, its process has ended" in output
    assert "MPI_ERR_PORT" in output


def test_a_connect_that_nobody_accepts_ends_at_the_set_time(shell):
    result = shell.run(*family("init open=port connect=port"), env={"COHORT_CONNECT_TIMEOUT": "1"})
    assert "nobody has accepted" in result.stderr
    assert "within 1 s (COHORT_CONNECT_TIMEOUT, or the info key timeout) (MPI_ERR_PORT)" in result.stderr


@pytest.mark.parametrize("progress_thread", ["on", "off"])
def test_a_job_ends_if_one_that_it_is_connected_to_dies(shell, progress_thread):
    server = start(shell, 2, "init open=port accept receive", env={"COHORT_ASYNC_PROGRESS": progress_thread})
    client = start(shell, 0, "init connect=port kill")  # Not reaped for now: a zombie counts as dead.
    status, _, errors = finish(server)
    assert status != 0
    assert "rank 0 of another job, on host" in errors
    assert "has ended without finalizing MPI (MPI_ERR_PROC_ABORTED)" in errors
    finish(client)


def test_a_server_outlives_a_client_that_dies_after_its_disconnect(shell):
    server = start(shell, 0, "init open=port accept disconnect resources accept check disconnect finalize")
    assert finish(start(shell, 2, "init connect=port disconnect kill"))[0] == 137
    assert finish(start(shell, 0, CLIENT))[0] == 0
    status, _, errors = finish(server)
    assert (status, errors) == (0, "")


def test_two_processes_join_over_a_socket(shell):
    jobs = []
    for end in socket.socketpair():
        with end:
            jobs.append(start(shell, 0, f"init join={end.fileno()} check disconnect finalize", pass_fds=[end.fileno()]))
    assert sorted(map(finish, jobs)) == [(0, "", ""), (0, "2 of 2 here\n", "")]
