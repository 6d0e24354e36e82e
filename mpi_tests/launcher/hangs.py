"""The scenarios of long_waits.cpp, and what mpirun says of them on one host and on several."""

import textwrap

from launching import with_named_lines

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
    "cycle_behind_join": (4, "\n    deadlock: ranks 0-3 can never go on" + CYCLE),
    "cycle_on_two_threads": (2, """
        deadlock: ranks 0-1 can never go on
        ranks 0-1: in MPI on several threads
          a thread in MPI_Recv at <receive>
            waits for a message from ranks 1,0 respectively with tag 7 on MPI_COMM_WORLD
          a thread in MPI_Probe at <thread_probe>
            waits for a message from ranks 1,0 respectively with tag 8 on MPI_COMM_WORLD"""),
    "cycle_on_many_threads": (1, """
        deadlock: rank 0 can never go on
        rank 0: in MPI on several threads""" + 8 * """
          a thread in MPI_Recv at <receive>
            waits for a message from rank 0 with tag 7 on MPI_COMM_WORLD""" + """
          has 2 more in MPI"""),
    "message_to_exited_rank": (2, """
        deadlock: rank 0 can never go on
        rank 0: in MPI_Recv at <receive>
          waits for a message from rank 1 with tag 7 on a communicator of 2, which has been finalized there
        rank 1: finalized and exited"""),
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

STALL = """
    possible deadlock: ranks 0-1 can go on only if a thread outside MPI acts; the job is left running
    ranks 0-1: in MPI_Recv at <receive>
      waits for a message from ranks 1,0 respectively with tag 7 on MPI_COMM_WORLD
      has another thread that may yet call MPI"""

# The messages of a collective depend on its algorithm, so here only each rank's call is pinned.
DEADLOCKS_IN_COLLECTIVES = {
    "mismatched_collectives": (2, ["rank 0: in MPI_Barrier at <barrier>", "rank 1: in MPI_Allreduce at <allreduce>"]),
    "absent_from_nonblocking_collective": (
        2,
        ["rank 0: in MPI_Wait at <wait_for_barrier>", "rank 1: in MPI_Recv at <receive>"],
    ),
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
    "slow_peer_of_second_thread": 3,
    "slow_third_thread": 2,
    "slow_behind_join": 2,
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
