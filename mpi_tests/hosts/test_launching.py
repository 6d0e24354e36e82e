"""What mpirun promises of a job's streams and of its end holds on several hosts, under PRRTE and under Slurm."""

import filecmp
import os
import pty
import random
import re
import select
import signal
import subprocess
import sys
import termios

import pytest
from cluster import HOSTS, LONG_WAITS, MPIRUN, PRRTE, SCENARIOS, SCRIPTED, TIME_LIMIT, finish


class Launcher:
    """Runs mpirun on ash. Unless told otherwise, ranks 0 and 1 are on birch, rank 2 on cedar and rank 3 on ash."""

    def __init__(self, cluster, allocation):
        self.cluster = cluster
        self.folder = cluster.folder
        self._allocation = allocation

    def start(self, *arguments, before=(), mpirun=MPIRUN, **options):
        noting_pid = ["bash", "-c", 'echo $$ >"$0"; exec "$@"', self.folder / "pid"]
        command = [*before, *self._allocation, *noting_pid, mpirun, "--host", "birch:2,cedar,ash", *arguments]
        return self.cluster.start(*command, **options)

    def run(self, *arguments, **options):
        return finish(self.start(*arguments, **options))

    def output(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    def signal(self, name, whole_group=False):
        mpirun = int((self.folder / "pid").read_text())
        self.cluster.output("kill", f"-{name}", "--", -mpirun if whole_group else mpirun)

    def ranks_left(self):
        return self.cluster.output("ps", "-eo", "comm=").count("scripted")

    def fifo(self, name):
        os.mkfifo(self.folder / name)
        return self.folder / name


@pytest.fixture(params=["prrte", pytest.param("slurm", marks=pytest.mark.slow)])
def launcher(request, hosts):
    if request.param == "prrte":
        return Launcher(hosts, [])
    return Launcher(request.getfixturevalue("slurm"), ["salloc", "--quiet", "--nodes=3"])


def python(code):
    return [sys.executable, "-ISc", "import os, select, sys\nrank = int(os.environ['PMIX_RANK'])\n" + code]


def scripted(others, **by_rank):
    """As in scripted("init hang", rank2="init crash")."""
    cases = "".join(f'{name.removeprefix("rank")}) exec "$0" {actions};; ' for name, actions in by_rank.items())
    return ["sh", "-c", f'case $PMIX_RANK in {cases}*) exec "$0" {others}; esac', SCRIPTED]


def read_until(stream, wanted, count=1):
    seen = b""
    while seen.count(wanted) < count:
        assert select.select([stream], [], [], TIME_LIMIT)[0], f"got only {seen}"
        more = os.read(stream.fileno(), 1)
        assert more, f"got only {seen}"
        seen += more
    return seen


@pytest.mark.parametrize(("length", "count"), [(80, 20_000), (100_000, 20)])
def test_lines_of_busy_ranks_stay_whole_and_in_order(launcher, length, count):
    program = python(
        "output = open(1, 'w', buffering=4096)\n"
        f"for line in range({count}): output.write(f'{{rank}} {{line}} '.ljust({length - 1}, str(rank)) + '\\n')\n"
        "output.flush()"
    )
    lines = launcher.output(*program).splitlines()
    assert len(lines) == 4 * count
    for rank in "0123":
        expected = [f"{rank} {line} ".ljust(length - 1, rank) for line in range(count)]
        assert sum(one != other for one, other in zip(expected, (it for it in lines if it[0] == rank))) == 0


def test_binary_input_reaches_rank_zero_alone_and_comes_back_intact(launcher):
    (launcher.folder / "in").write_bytes(random.Random(1).randbytes(3_000_001))
    with (launcher.folder / "in").open() as source, (launcher.folder / "out").open("w") as copy:
        launcher.output("cat", "/dev/stdin", stdin=source, stdout=copy)
    assert filecmp.cmp(launcher.folder / "in", launcher.folder / "out", shallow=False)


def test_a_prompt_shows_before_its_answer(launcher):
    script = "[ $PMIX_RANK = 0 ] || exit 0; printf 'name? '; read name; echo hello $name"
    job = launcher.start("sh", "-c", script, stdin=subprocess.PIPE)
    assert read_until(job.stdout, b"? ") == b"name? "
    assert job.communicate("you\n", TIME_LIMIT) == ("hello you\n", "")


def test_a_reader_that_does_not_read_stops_the_writer_and_loses_nothing(launcher):
    note = launcher.fifo("sent")
    program = python(
        "os.set_blocking(1, False)\n"
        "sent = 0\n"
        "while sent < 1 << 26 and select.select([], [1], [], 1)[1]: sent += os.write(1, b'x' * 4095 + b'\\n')\n"
        f"open('{note}', 'w').write(str(sent))"
    )
    job = launcher.start("-n", 1, *program)
    [sent] = launcher.cluster.output("cat", note)
    assert int(sent) < 4 << 20
    assert len(finish(job).stdout) == int(sent)


def test_a_rank_that_does_not_read_stops_the_writer_of_its_input(launcher):
    cue = launcher.fifo("cue")
    job = launcher.start("-n", 1, "sh", "-c", 'echo ready; cat "$0"; wc -c', cue, stdin=subprocess.PIPE)
    read_until(job.stdout, b"ready\n")
    sent = 0
    while sent < 1 << 26 and select.select([], [job.stdin], [], 1)[1]:
        sent += os.write(job.stdin.fileno(), b"x" * 4096)
    assert sent < 4 << 20
    cue.write_text("")
    assert int(finish(job).stdout) == sent


def test_a_reader_that_does_not_read_cannot_keep_a_failed_job_alive(launcher):
    lock = launcher.folder / "lock"
    script = '[ $PMIX_RANK != 0 ] || { read cue; exit 3; }; exec flock "$0" yes'
    job = launcher.start("-n", 2, "sh", "-c", script, lock, stdin=subprocess.PIPE)
    read_until(job.stdout, b"y\n")
    os.write(job.stdin.fileno(), b"\n")
    launcher.cluster.output("flock", "--timeout", 60, lock, "true")
    assert finish(job).returncode == 3


def test_a_reader_that_leaves_ends_the_job_quietly(launcher):
    job = launcher.start("yes")
    read_until(job.stdout, b"y\n")
    job.stdout.close()
    assert (job.wait(TIME_LIMIT), job.stderr.read()) == (128 + signal.SIGPIPE, "")


def test_output_that_cannot_be_written_is_a_failure(launcher):
    with open("/dev/full", "w") as full:
        result = launcher.run("echo", "lost", stdout=full)
    assert (result.returncode, result.stderr) == (1, "cohort: cannot write the job's output: No space left on device\n")


@pytest.mark.parametrize(("option", "tag"), [("-l", "[{0}] "), ("--tag-output", "[1,{0}]<{1}>: ")])
def test_every_line_can_be_tagged_with_its_rank(launcher, option, tag):
    result = launcher.run(option, "sh", "-c", r"printf 'a\n\nb'; printf c; echo d >&2")
    expected = [tag.format(rank, "stdout") + line for rank in range(4) for line in ("a", "", "bc")]
    assert sorted(result.stdout.splitlines()) == sorted(expected)
    assert sorted(result.stderr.splitlines()) == [tag.format(rank, "stderr") + "d" for rank in range(4)]


def test_files_can_be_named_after_ranks_and_hosts(launcher):
    (launcher.folder / "err.birch").write_text("stale\n" * 10)
    patterns = ["-outfile-pattern", launcher.folder / "out.%r.%h", "-errfile-pattern", launcher.folder / "err.%h"]
    assert launcher.output(*patterns, "sh", "-c", "echo out $PMIX_RANK; echo err $PMIX_RANK >&2") == ""
    assert (launcher.folder / "out.2.cedar").read_text() == "out 2\n"
    assert sorted((launcher.folder / "err.birch").read_text().splitlines()) == ["err 0", "err 1"]


def test_ranks_write_to_a_terminal_only_if_mpirun_does(launcher):
    program = python("print(os.isatty(1) and tuple(os.get_terminal_size()))")
    assert launcher.output("-n", 1, *program) == "False\n"
    master, slave = pty.openpty()
    with os.fdopen(master, "rb", buffering=0) as screen, os.fdopen(slave) as terminal:
        termios.tcsetwinsize(terminal, (30, 100))
        launcher.output("-n", 1, *program, stdout=terminal)
        assert read_until(screen, b"\n") == b"(100, 30)\r\n"


@pytest.mark.parametrize(
    ("failure", "status", "message"),
    [
        (f"raise={signal.SIGKILL:d}", 137, "killed by SIGKILL (Killed)"),
        ("exit=3", 3, "exited with status 3 without finalizing MPI"),
        ("exit=0", 1, "exited with status 0 without finalizing MPI"),
        ("abort=42", 42, "MPI_Abort was called with code 42 on MPI_COMM_WORLD"),
    ],
)
def test_a_failing_rank_ends_the_job_with_its_status_and_one_line_after_all_output(launcher, failure, status, message):
    start = "daemon init lines=1000 barrier"
    result = launcher.run(*scripted(f"{start} hang", rank2=f"{start} {failure}"), stderr=subprocess.STDOUT)
    *output, last = result.stdout.splitlines()
    assert (result.returncode, len(output), last) == (status, 4000, f"cohort: rank 2: {message}")
    assert launcher.ranks_left() == 0


def test_a_rank_may_leave_through_exit_without_handlers_after_finalizing(launcher):
    assert (
        launcher.output(*scripted("init sum finalize _exit=0", rank1="init sum finalize nap=2000 say"))
        == "sum 6\nsaid\n"
    )


def test_a_bad_exit_after_finalizing_sets_the_status_and_kills_nobody(launcher):
    result = launcher.run(*scripted("init finalize nap=2000 say", rank2="init finalize exit=5"))
    assert (result.returncode, result.stdout) == (5, "said\n" * 3)
    assert result.stderr == "cohort: rank 2: exited with status 5\n"


def test_a_rank_without_mpi_is_a_failure_only_when_another_waits_for_it(launcher):
    result = launcher.run(*scripted("init finalize", rank2="exit=0"))
    assert re.fullmatch(r"cohort: rank 2: exited without initializing MPI, but rank \d waits for it\n", result.stderr)
    assert result.returncode == 1
    launcher.output(*scripted("meet=2", rank2="nap=1000", rank3="psets"))


@pytest.mark.parametrize(("program", "status"), [("./absent", 127), ("/etc/passwd", 126)])
def test_a_program_that_cannot_be_run_is_named(launcher, program, status):
    result = launcher.run(program)
    assert re.fullmatch(rf"cohort: ranks? [-,\d]+: cannot run '{program}': .*\n", result.stderr)
    assert result.returncode == status


def test_the_time_limit_ends_the_job_and_says_what_the_ranks_were_doing(launcher):
    result = launcher.run("--timeout", 8, *scripted("init receive=2", rank2="init hang"))
    assert result.returncode == 124
    assert result.stderr.startswith("cohort: the job was ended by its time limit of 8 s\n")
    assert "cohort: rank 2: running" in result.stderr


@pytest.mark.parametrize("scenario", ["cycle", "wrong_tag", "head_to_head"])
def test_a_deadlock_across_hosts_ends_the_job(launcher, scenario):
    ranks = 4 if scenario == "cycle" else 2
    result = launcher.run("-n", ranks, "-ppn", 1, LONG_WAITS, scenario)
    first = "rank 0" if scenario == "wrong_tag" else f"ranks 0-{ranks - 1}"
    assert result.stderr.startswith(f"cohort: deadlock: ranks 0-{ranks - 1} can never go on\ncohort: {first}: in MPI_")
    assert result.returncode == 123


def test_a_wait_for_a_local_lock_that_a_remote_rank_never_releases_is_a_deadlock(launcher):
    result = launcher.run("-n", 3, LONG_WAITS, "private_lock_never_released")
    assert result.stderr.startswith("cohort: deadlock: ranks 0-2 can never go on\n")
    assert "cohort: rank 1: in MPI_Win_lock" in result.stderr


def test_ranks_that_wait_long_for_one_that_is_outside_mpi_are_not_deadlocked(launcher):
    launcher.output(*scripted("init receive=3 finalize", rank3="init nap=8000 send=0 send=1 send=2 finalize"))


def test_sigquit_says_what_the_ranks_are_doing_and_ends_nothing(launcher):
    waiting = "init ready receive=0 finalize"
    job = launcher.start(
        *scripted(waiting, rank0="init ready read send=1 send=2 send=3 finalize"), stdin=subprocess.PIPE
    )
    read_until(job.stderr, b"ready\n", 4)
    report = b""
    while b"ranks 1-3: in MPI_Recv at " not in report:  # A rank shows its call once it has been idle for a while.
        launcher.signal("QUIT")
        report = read_until(job.stderr, b"what the ranks are doing:\n") + os.read(job.stderr.fileno(), 4096)
    assert b"cohort: rank 0: running" in report
    assert b"waits for a message from rank 0 with tag 0 on MPI_COMM_WORLD\n" in report
    assert finish(job).returncode == 0


def test_sigusr1_reaches_each_rank_once(launcher):
    program = python(
        "import signal\n"
        "numbers = {signal.SIGUSR1, signal.SIGUSR2}\n"
        "signal.pthread_sigmask(signal.SIG_BLOCK, numbers)\n"
        "os.write(1, b'ready\\n')\n"
        "for _ in numbers: os.write(1, signal.sigwait(numbers).name.encode() + b'\\n')"
    )
    job = launcher.start(*program)
    read_until(job.stdout, b"ready\n", 4)
    launcher.signal("USR1")
    read_until(job.stdout, b"SIGUSR1\n", 4)
    launcher.signal("USR2")
    assert job.communicate(timeout=TIME_LIMIT) == ("SIGUSR2\n" * 4, "")


@pytest.mark.parametrize("wrapper", [[], ["sh", "-c", '"$@"; echo unreached', "sh"]], ids=["plain", "wrapped"])
def test_ranks_may_finish_their_checkpoints_after_sigterm(launcher, wrapper):
    job = launcher.start(*wrapper, *scripted("init checkpoint=3", rank2="init ready hang"))
    read_until(job.stderr, b"ready\n", 4)
    launcher.signal("TERM")
    assert job.communicate(timeout=TIME_LIMIT) == ("saved\n" * 3, "cohort: the job was ended by SIGTERM\n")
    assert job.returncode == 128 + signal.SIGTERM


def test_a_second_signal_ends_the_job_at_once(launcher):
    job = launcher.start(*scripted("init checkpoint=20", rank2="init checkpoint=2"))
    read_until(job.stderr, b"ready\n", 4)
    launcher.signal("TERM")
    read_until(job.stdout, b"saved\n")
    launcher.signal("TERM")
    assert (finish(job).stdout, job.returncode) == ("", 128 + signal.SIGTERM)
    assert launcher.ranks_left() == 0


def test_a_terminals_keys_reach_only_mpirun(launcher):
    master, slave = pty.openpty()
    with os.fdopen(master, "r+b", buffering=0) as screen, os.fdopen(slave) as terminal:
        streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
        job = launcher.start(
            *scripted("init checkpoint=2", rank0="init read checkpoint=2"),
            before=["setsid", "--ctty", "--wait"],
            **streams,
        )
        screen.write(b"\n")
        read_until(screen, b"ready\r\n", 4)
        screen.write(b"\x1c")
        read_until(screen, b"ranks 0-3: running")
        screen.write(b"\x03")
        assert read_until(screen, b"the job was ended by SIGINT").count(b"saved") == 4
        assert job.wait(TIME_LIMIT) == 128 + signal.SIGINT


@pytest.mark.parametrize("wrapper", [[], ["sh", "-c", '"$@"; exit', "sh"]], ids=["plain", "wrapped"])
def test_the_ranks_stop_and_go_on_with_mpiruns_process_group(hosts, wrapper):
    launcher = Launcher(hosts, [])
    as_shells_job = [sys.executable, "-ISc", "import subprocess, sys; subprocess.run(sys.argv[1:], process_group=0)"]
    job = launcher.start(
        *wrapper,
        *scripted("init ready barrier finalize", rank0="init ready read barrier finalize"),
        before=as_shells_job,
        stdin=subprocess.PIPE,
    )
    read_until(job.stderr, b"ready\n", 4)
    launcher.signal("TSTP", whole_group=True)
    all_stopped = """until [ "$(ps -C scripted -o state= | grep -c T)" = 4 ]; do sleep 0.05; done"""
    hosts.output("sh", "-c", all_stopped)
    launcher.signal("CONT", whole_group=True)
    assert job.communicate("\n", TIME_LIMIT) == ("", "")


def test_no_descendant_survives_a_sigkill_of_mpirun(launcher):
    lock = launcher.folder / "lock"
    job = launcher.start("flock", "--shared", lock, *scripted(f"ignore={signal.SIGTERM:d} daemon init ready hang"))
    read_until(job.stderr, b"ready\n", 4)
    launcher.signal("KILL")
    launcher.cluster.output("flock", "--timeout", 60, lock, "true")


def test_a_job_needs_more_open_files_than_the_soft_limit_and_its_ranks_get_that_limit(launcher):
    limits = launcher.output("-n", 40, "sh", "-c", "ulimit -Sn; sleep 2", before=["prlimit", "--nofile=60:"])
    assert limits == "60\n" * 40


def test_a_library_that_the_command_line_preloads_is_for_the_ranks_alone(launcher):
    result = launcher.run("-n", 1, "-x", "LD_PRELOAD=/absent.so", "printenv", "LD_PRELOAD")
    assert (result.stdout, result.stderr.count("cannot be preloaded")) == ("/absent.so\n", 1)


def test_ranks_get_the_shells_functions(launcher):
    defining = ["bash", "-c", 'greet() { echo hello; }; export -f greet; exec "$@"', "bash"]
    assert launcher.output("bash", "-c", "greet", before=defining) == "hello\n" * 4


def test_a_variable_is_set_for_its_own_program_alone(hosts):
    show = ["sh", "-c", "echo $PMIX_RANK ${A-unset} ${B-unset}"]
    command = [MPIRUN, "--host", "birch:3", "-x", "A=1", "-x", "B=1", *show, ":", *show, ":", "-x", "A=2", *show]
    assert hosts.output(*command, env={"B": "0"}) == ["0 1 1", "1 unset 0", "2 2 0"]


def test_a_program_that_a_rank_runs_is_a_singleton(launcher):
    on_one_cpu = f"taskset -c {min(os.sched_getaffinity(0))} {SCRIPTED} init place finalize"
    output = launcher.output(*scripted("init nested sum finalize"), env={"NESTED": on_one_cpu})
    assert sorted(output.splitlines()) == ["rank 0 program 0 universe 1"] * 4 + ["sum 6"]


@pytest.mark.unsanitized("AddressSanitizer must be the first library")
def test_a_rank_may_run_an_mpirun_of_its_own(launcher):
    # With PRRTE's own PMIx, the inner server has the version by which a rank tells PRRTE 3.
    preload = PRRTE.parent / "lib/libpmix.so.2"
    inner = ["env", f"LD_PRELOAD={preload}", MPIRUN, "-n", 2, "env", "LD_PRELOAD=", SCRIPTED, "init", "sum", "finalize"]
    assert launcher.output("-n", 3, *inner) == "sum 1\n" * 3


def test_a_nested_mpirun_may_span_hosts(hosts):
    inner = [MPIRUN, "--host", "ash,cedar", SCENARIOS, "exchange"]
    assert hosts.output(MPIRUN, "--host", "birch", *inner) == ["0 ash", "1 cedar"]


def test_a_host_without_mpirun_still_runs_its_ranks(launcher):
    folder = launcher.folder / "only-here"
    folder.mkdir()
    copy = 'mount -t tmpfs tmpfs "$0" && cp "$1" "$0" && shift && exec "$@"'
    shell = launcher.folder / "remote-shell"  # It would take the mount along.
    shell.write_text(shell.read_text().replace('sh -c "$*"', f'sh -c "umount {folder}; $*"'))
    job = launcher.start(
        "sh",
        "-c",
        "cat; hostname",
        mpirun=folder / "mpirun",
        before=["sh", "-c", copy, folder, MPIRUN],
        stdin=subprocess.PIPE,
    )
    output, errors = job.communicate("input\n", TIME_LIMIT)
    assert (job.returncode, sorted(output.split())) == (0, ["ash", "birch", "birch", "cedar", "input"])
    assert re.fullmatch(r"cohort: rank \d runs without mpirun's agent, since its host has no .*\n", errors)


def test_a_host_that_cannot_connect_to_mpirun_still_runs_its_ranks(launcher):
    """Here the reason is that mpirun has no descriptors left."""
    hosts = ["--host", "birch:8,cedar:8"]
    result = launcher.run(*hosts, "sh", "-c", "sleep 2; echo ran", before=["prlimit", "--nofile=64"])
    assert (result.returncode, result.stdout) == (0, "ran\n" * 20)
    assert re.fullmatch(
        r"cohort: rank \d+ runs without mpirun's agent, since its host cannot connect .*\n", result.stderr
    )


def test_an_address_of_mpiruns_host_that_leads_nowhere_is_passed_over(hosts):
    hosts.add_network("a0", {"ash": "10.1.0.1", "birch": "10.1.0.2", "cedar": "10.1.0.3"})
    hosts.configure(*(f"ip link delete {host}-eth0" for host in hosts.hosts))
    hosts.add_network("eth0", HOSTS, "switch")
    assert Launcher(hosts, []).output("-n", 1, "-l", "hostname") == "[0] birch\n"


def test_the_ranks_get_nothing_from_a_start_up_file_of_bash(hosts):
    """Debian's bash reads ~/.bashrc whenever it seems to have been started by sshd."""
    shell = hosts.folder / "remote-shell"
    shell.write_text(shell.read_text().replace("env -i", "env -i SSH_CLIENT='10.77.0.1 50000 22'"))
    (hosts.folder / ".bashrc").write_text("echo welcome; export OMP_NUM_THREADS=1\n")
    settings = {"HOME": str(hosts.folder), "OMP_NUM_THREADS": "8"}
    assert Launcher(hosts, []).output("printenv", "OMP_NUM_THREADS", env=settings) == "8\n" * 4


def test_an_agents_connections_are_kept_alive_for_firewalls_that_forget_silent_ones(launcher):
    job = launcher.start("-n", 1, "sh", "-c", "echo ready >&2; cat", stdin=subprocess.PIPE)
    read_until(job.stderr, b"ready\n")
    sockets = [line for line in launcher.cluster.output("ss", "-tnpo", host="birch") if '"mpirun"' in line]
    assert finish(job).returncode == 0
    # One that has just sent something shows its retransmission timer instead.
    assert len(sockets) == 4
    assert all(re.search(r"timer:\((keepalive|on),", line) for line in sockets), sockets


def start_and_reset(launcher, channel, end, *program):
    """Once rank 0 is ready on birch, a firewall resets one of its agent's connections at the next packet of `end`."""
    job = launcher.start("-n", 2, "-ppn", 1, *program, stdin=subprocess.PIPE)
    read_until(job.stderr, b"ready\n", 2)
    sockets = "\n".join(launcher.cluster.output("ss", "-tnp", host="birch"))
    ports = {int(fd): port for port, fd in re.findall(r':(\d+) +\S+ +users:\(\("mpirun",pid=\d+,fd=(\d+)', sockets)}
    port = ports[max(ports) if channel == "control" else 1]
    host, match = {"agent": ("birch", "sport"), "mpirun": ("ash", "dport")}[end]
    rule = f"type filter hook output priority 0; tcp {match} {port} reject with tcp reset"
    launcher.cluster.output("nft", f"table inet test {{ chain output {{ {rule}; }}; }}", host=host)
    return job


def test_output_that_is_lost_with_its_connection_is_a_failure(launcher):
    job = start_and_reset(launcher, "output", "agent", "sh", "-c", "echo ready >&2; read cue; echo lost")
    result = finish(job)
    assert (result.returncode, result.stderr) == (1, "cohort: rank 0: lost the connection that carries its output\n")


@pytest.mark.parametrize("end", ["agent", "mpirun"])
def test_the_loss_of_an_agents_own_connection_is_a_failure(launcher, end):
    job = start_and_reset(launcher, "control", end, SCRIPTED, "ready", "hang")
    launcher.signal("QUIT")  # Makes both ends send.
    result = finish(job)
    assert result.returncode in (1, 128 + signal.SIGTERM)  # srun's is the highest of its tasks'.
    assert "cohort: rank 0: lost the connection between mpirun and host birch\n" in result.stderr


def close_mpiruns_port(launcher):
    """To the other hosts, so that only the rank on ash has an agent. Returns the variables that do it."""
    rule = "type filter hook input priority 0; iifname eth0 tcp dport ${MPIRUN_CONTACT%%,*} reject with tcp reset"
    firewall = f'nft "table inet test {{ chain input {{ {rule}; }}; }}"'
    (folder := launcher.folder / "bin").mkdir()
    for name in "prterun", "srun":
        (folder / name).write_text(f'#!/bin/bash\n{firewall}\nPATH=${{PATH#*:}} exec {name} "$@"\n')
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}:{launcher.cluster.environment['PATH']}"}


@pytest.mark.parametrize(("code", "status"), [(0, 1), (3, 3)])
def test_a_rank_without_an_agent_that_exits_without_finalizing_ends_the_job(hosts, code, status):
    launcher = Launcher(hosts, [])
    program = scripted("init receive=2", rank2=f"init exit={code}")
    result = launcher.run("--timeout", 30, *program, env=close_mpiruns_port(launcher))
    assert "runs without mpirun's agent" in result.stderr
    assert result.returncode == status


def test_sigusr1_reaches_ranks_with_and_without_an_agent(launcher):
    program = python(
        "import signal\n"
        "signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})\n"
        "os.write(2, b'ready\\n')\n"
        "os.write(1, b'got it\\n' if signal.sigtimedwait({signal.SIGUSR1}, 20) else b'nothing\\n')"
    )
    job = launcher.start(*program, env=close_mpiruns_port(launcher))
    assert b"runs without mpirun's agent" in read_until(job.stderr, b"ready\n", 4)
    launcher.signal("USR1")
    assert (finish(job).stdout, job.returncode) == ("got it\n" * 4, 0)
