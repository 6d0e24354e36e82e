"""Standard input, output and error."""

import os
import random
import re
import signal
import subprocess

import pytest
from launching import MPIRUN, TIME_LIMIT, python, read_until, scripted

NOISE = random.Random(1).randbytes(3_000_001)


@pytest.mark.racy
@pytest.mark.parametrize("ranks", [1, 3])
def test_binary_input_reaches_rank_zero_alone_and_comes_back_intact(shell, ranks):
    assert shell.output(MPIRUN, "-n", ranks, "cat", input=NOISE, text=False) == NOISE


def test_input_that_no_rank_reads_is_left_for_the_next_command(shell):
    assert shell.output("sh", "-c", '"$0" -n 2 true; cat', MPIRUN, input="next\n") == "next\n"


def test_a_job_runs_with_its_standard_streams_closed(shell):
    assert shell.run("sh", "-c", '"$0" -n 2 sh -c "cat; echo lost; exit 7" <&- >&- 2>&-', MPIRUN).returncode == 7


@pytest.mark.racy
def test_lines_of_buffered_output_stay_whole_and_in_order(shell):
    lines = shell.output(MPIRUN, *scripted("4 init buffer lines=5000 finalize")).splitlines()
    assert len(lines) == 20000
    for rank in range(4):
        own = [line for line in lines if line.startswith(f"rank {rank} ")]
        assert own == [f"rank {rank} line {number} {'x' * (number % 100)}" for number in range(5000)]


@pytest.mark.parametrize(("piece", "pieces"), [(1, 200), (100_000, 20)])
def test_lines_that_are_written_in_pieces_stay_whole_across_both_streams(shell, piece, pieces):
    program = python(
        "stream = 1 + rank % 2\n"
        "for _ in range(3):\n"
        f"    for _ in range({pieces}): os.write(stream, b'%d' % rank * {piece})\n"
        "    os.write(stream, b'\\n')"
    )
    lines = shell.output(MPIRUN, "-n", 3, *program, stderr=subprocess.STDOUT).splitlines()
    shapes = sorted(("".join(set(line)), len(line)) for line in lines)
    assert shapes == [(rank, piece * pieces) for rank in "000111222"]


def test_a_prompt_shows_before_its_answer_and_holds_up_no_other_rank(shell):
    os.mkfifo(shell.directory / "prompted")
    asks = ["sh", "-c", "printf 'name? '; read name; echo hello $name"]
    job = shell.start(MPIRUN, *asks, ":", "cat", "prompted", stdin=subprocess.PIPE)
    assert read_until(job.stdout, b"? ") == b"name? "
    (shell.directory / "prompted").write_text("meanwhile\n")
    assert read_until(job.stdout, b"\n") == b"meanwhile\n"
    assert job.communicate(b"you\n", TIME_LIMIT)[0] == b"hello you\n"


@pytest.mark.parametrize(
    "update",
    ["b'\\r%d' % step", "b'%d\\r' % step", "b'.'", "b'.' if step % 50 else b'\\n'"],
    ids=["bar", "trailing return", "dots", "rows of dots"],
)
def test_a_progress_bar_does_not_hold_up_another_ranks_log(shell, update):
    """The bar runs for as long as the log does. A wait for it after each 64 KiB would outlast the time limit."""
    program = python(
        "if rank == 1:\n"
        "    open('started').read()\n"
        "    for _ in range(1000): os.write(1, (b'x' * 79 + b'\\n') * 500)\n"
        "    open('done', 'w')\n"
        "for step in range(1, 1 << 30):\n"
        "    if os.path.exists('done'): break\n"
        f"    os.write(1, {update})\n"
        "    if step == 2: open('started', 'w').close()\n"
        "    time.sleep(0.01)"
    )
    os.mkfifo(shell.directory / "started")
    assert shell.output(MPIRUN, "--timeout", 60, "-n", 2, *program).count("x" * 79 + "\n") == 500_000


def test_on_a_terminal_lines_show_unflushed_and_rank_zero_can_read(terminal):
    job, screen = terminal(*scripted("1 init lines=1 read barrier finalize", "1 init lines=1 barrier finalize"))
    shown = read_until(screen, b"\n", 2)
    assert sorted(shown.splitlines(keepends=True)) == [b"rank 0 line 0 \r\n", b"rank 1 line 0 \r\n"]
    screen.write(b"\n")
    assert job.wait(TIME_LIMIT) == 0


@pytest.mark.racy
def test_ctrl_c_is_not_blamed_on_a_rank(shell, terminal):
    job, screen = terminal(*scripted("3 init ready hang"))
    read_until(screen, b"ready\r\n", 3)
    screen.write(b"\x03")
    assert job.wait(TIME_LIMIT) == 130
    assert read_until(screen, b"\n").removeprefix(b"^C") == b"cohort: the job was ended by SIGINT\r\n"
    assert shell.survivors() == []


def test_a_reader_that_does_not_read_stops_the_writer_and_loses_nothing(shell):
    program = python(
        "import select\n"
        "os.set_blocking(1, False)\n"
        "sent = 0\n"
        "while sent < 1 << 26 and select.select([], [1], [], 0.5)[1]: sent += os.write(1, b'x' * 4095 + b'\\n')\n"
        "open('sent', 'w').write(str(sent))"
    )
    os.mkfifo(shell.directory / "sent")
    job = shell.start(MPIRUN, "-n", 1, *program)
    sent = int((shell.directory / "sent").read_text())
    assert sent < 4 << 20
    assert len(job.communicate(timeout=TIME_LIMIT)[0]) == sent


def test_a_reader_that_does_not_read_cannot_keep_a_failed_job_alive(shell):
    os.mkfifo(shell.directory / "writer")
    writes = ["sh", "-c", "echo $$ > writer; exec yes"]
    job = shell.start(MPIRUN, "sh", "-c", "read line; exit 3", ":", *writes, stdin=subprocess.PIPE)
    writer = int((shell.directory / "writer").read_text())
    job.stdin.close()
    shell.wait_until_gone([writer])
    job.terminate()
    assert job.wait(TIME_LIMIT) == 3


@pytest.mark.racy
def test_a_closed_pipe_ends_the_job_quietly(shell):
    job = shell.start(MPIRUN, "-n", 2, "yes", ":", "sleep", 1000)
    read_until(job.stdout, b"y\n")
    job.stdout.close()
    assert job.wait(TIME_LIMIT) == 128 + signal.SIGPIPE
    assert job.stderr.read() == b""
    assert shell.survivors() == []


def test_output_that_cannot_be_written_is_a_failure(shell):
    with open("/dev/full", "w") as full:
        result = shell.run(MPIRUN, "-n", 1, "echo", "lost", stdout=full)
    assert (result.returncode, result.stderr) == (1, "cohort: cannot write the job's output: No space left on device\n")


@pytest.mark.parametrize(("option", "tag"), [("-l", "[{0}] "), ("--tag-output", "[1,{0}]<{1}>: ")])
def test_every_line_can_be_tagged_with_its_rank(shell, option, tag):
    result = shell.run(MPIRUN, option, "-n", 2, "sh", "-c", r"printf 'a\n\nb'; printf c; echo d >&2")
    expected = [tag.format(rank, "stdout") + line for rank in range(2) for line in ("a", "", "bc")]
    assert sorted(result.stdout.splitlines()) == sorted(expected)
    assert sorted(result.stderr.splitlines()) == [tag.format(rank, "stderr") + "d" for rank in range(2)]


def test_each_rank_can_have_its_own_files(shell):
    says = ["-n", 2, "sh", "-c", "echo out $PMIX_RANK; echo err $PMIX_RANK >&2"]
    assert shell.output(MPIRUN, "--output-filename", "new/logs", *says) == ""
    files = {path.name: path.read_text() for path in (shell.directory / "new/logs").iterdir()}
    assert files == {f"rank.{rank}.{stream}": f"{stream} {rank}\n" for rank in "01" for stream in ("out", "err")}

    assert shell.output(MPIRUN, "--output-filename", "a%r%%b", *says) == ""
    assert (shell.directory / "a%r%%b/rank.1.err").read_text() == "err 1\n"

    assert shell.output(MPIRUN, "-outfile-pattern", "%h.%r.%%h", *says) == ""
    assert (shell.directory / f"{os.uname().nodename}.1.%h").read_text() == "out 1\n"

    (shell.directory / "all").write_text("stale\n" * 10)
    assert shell.output(MPIRUN, "-outfile-pattern", "out-%r", "-errfile-pattern", "all", *says) == ""
    assert (shell.directory / "out-1").read_text() == "out 1\n"
    assert re.fullmatch("err 0\nerr 1\n|err 1\nerr 0\n", (shell.directory / "all").read_text())
