"""Input as large as the system lets through is read in a time that grows only with its length."""

import resource

import pytest
from launching import MPIRUN


def with_little_processor_time():
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.parametrize("words", ["-H host{}", "-pset set{}", "true :"])
def test_a_command_line_of_very_many_words_is_refused_without_delay(shell, words):
    arguments = [word for number in range(40_000) for word in words.format(number).split()]
    result = shell.run(MPIRUN, *arguments, "-n", 0, "true", preexec_fn=with_little_processor_time)
    assert (result.returncode, result.stderr) == (2, "cohort: -n is '0', but must be a number from 1 to 16777216\n")


def test_more_ranks_than_one_machine_can_have_are_refused(shell):
    result = shell.run(MPIRUN, "-n", 65536, "true")
    assert result.stderr == "cohort: 65536 ranks are too many for one machine, where the limit is 65535\n"
    assert result.returncode == 2


def test_a_host_file_may_be_as_large_as_its_limit_and_no_larger(shell):
    text = "localhost:2 #".ljust(16 << 20, "x")
    (shell.directory / "hosts").write_text(text)
    assert shell.output(MPIRUN, "-f", "hosts", "echo") == "\n\n"
    (shell.directory / "hosts").write_text(text + "x")
    assert shell.run(MPIRUN, "-f", "hosts", "echo").stderr.endswith("is larger than the limit of 16 MiB\n")
