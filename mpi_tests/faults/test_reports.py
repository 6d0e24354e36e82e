"""What turns fault tolerance on, what mpirun says of failures, and the job's status."""

import re
import shutil
import subprocess

import pytest
from launching import MPIRUN, SOURCE, read_until, scripted
from surviving import SURVIVORS, TOLERANT, assert_survival, failed_ranks


def run(shell, scenario, *options):
    return shell.run(MPIRUN, *(options or TOLERANT), "-n", 4, SURVIVORS, scenario, 1)


@pytest.mark.parametrize("options", ["--with-ft ulfm", "--with-ft mpi", "--with-ft=ulfm", "--mca mpi_ft_enable true"])
def test_open_mpis_options_turn_it_on(shell, options):
    assert_survival(run(shell, "killed", *options.split()), 4, [1])


def test_a_setting_turns_it_on(shell):
    shell.environment["COHORT_FAULT_TOLERANCE"] = "on"
    assert_survival(run(shell, "killed", "--timeout", 90), 4, [1])


@pytest.mark.parametrize("options", ["--timeout 90", "--with-ft no"])
def test_without_it_a_failure_ends_the_job(shell, options):
    result = run(shell, "killed", *options.split())
    assert (result.returncode, result.stdout) == (137, "")


def test_an_unknown_kind_is_refused(shell):
    result = run(shell, "killed", "--with-ft", "cr")
    assert result.returncode == 2
    assert "ulfm" in result.stderr


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [("killed", "SIGKILL"), ("exit-0", "without finalizing MPI"), ("exit-5", "status 5"), ("abort-self", "42")],
)
def test_mpirun_says_why(shell, scenario, cause):
    result = run(shell, scenario)
    assert (result.returncode, result.stdout) == (0, "survived\n" * 3)
    assert re.search(f"cohort: rank 1 has failed: .*{cause}", result.stderr), result.stderr


def test_mpirun_says_it_as_it_happens(shell):
    job = shell.start(MPIRUN, *TOLERANT, *scripted("1 init barrier hang", "1 init barrier exit=3"))
    assert failed_ranks(read_until(job.stderr, b"\n").decode()) == [1]
    assert job.poll() is None
    job.terminate()
    assert job.wait() == 143


def test_a_job_with_no_survivor_has_failed(shell):
    result = shell.run(MPIRUN, *TOLERANT, *scripted("2 init exit=3"))
    assert (result.returncode, failed_ranks(result.stderr)) == (3, [0, 1])


def test_a_survivor_that_ends_badly_gives_the_job_its_status(shell):
    assert shell.run(MPIRUN, *TOLERANT, *scripted("1 init finalize exit=4", "1 init finalize")).returncode == 4


def test_a_crash_after_finalizing_is_a_bad_end(shell):
    programs = scripted("1 init finalize crash", "1 init finalize")
    assert shell.run(MPIRUN, *TOLERANT, *programs, env={"ASAN_OPTIONS": "handle_segv=0"}).returncode == 139


def test_a_spawned_job_that_has_ended_before_the_failures_is_no_survivor(shell):
    assert run(shell, "outlive-child").returncode == 137


@pytest.mark.parametrize("option", ["--check", "--profile"])
def test_the_survivors_finish_under_analysis(shell, option):
    result = run(shell, "agreement", *TOLERANT, option)
    assert (result.returncode, result.stdout) == (0, "survived\n" * 3), result.stderr


def test_a_failure_before_mpi_init_has_ended_ends_the_job(shell):
    result = shell.run(MPIRUN, *TOLERANT, *scripted("2 init finalize", "1 exit=3"))
    assert result.returncode != 0
    assert "rank 2 has failed before the end of MPI_Init" in result.stderr


def test_an_abort_of_the_world_ends_the_job(shell):
    assert run(shell, "abort-all").returncode == 42


def test_the_default_error_handler_ends_the_job_and_names_the_failed_rank(shell):
    result = run(shell, "fatal-error")
    assert (result.returncode, result.stdout) == (101, "")
    assert re.search("MPI_Barrier.*rank 1 has failed", result.stderr), result.stderr


@pytest.mark.parametrize("transport", ["shm", "ofi"])
@pytest.mark.parametrize("scenario", ["named-calls", "wildcards", "agreement", "allocated-windows", "abort-half"])
def test_ranks_find_a_failure_by_themselves_under_another_launcher(host, scenario, transport):
    prterun = shutil.which(SOURCE / "external/openmpi/bin/prterun") or pytest.skip("PRRTE is not installed")
    options = "recoverable,error-nonzero-status=false"
    launcher = [prterun, "--allow-run-as-root", "--map-by", ":oversubscribe", "--runtime-options", options]
    settings = {"COHORT_FAULT_TOLERANCE": "on", "COHORT_TRANSPORT": transport}
    job = host.run(*launcher, "-n", 4, SURVIVORS, scenario, 1, env=settings, stderr=subprocess.STDOUT)
    assert job.stdout.count("survived\n") == (2 if scenario == "abort-half" else 3), job.stdout
