"""How a profile is asked for, and that it comes however the job ends."""

import os
import resource
import signal

import pytest
from launching import MPIRUN, TIME_LIMIT, read_until
from profiles import FILES, KNOWN, LATENESS, Profile, assert_fits_a_screen, place, profile_of

SHOW_SETTINGS = ["sh", "-c", 'echo "$COHORT_PROFILE,$COHORT_PROFILE_DIR,$COHORT_CHECK,${PMIX_COHORT_PROFILE:+record}"']


@pytest.mark.parametrize(
    ("options", "environment", "expected"),
    [
        ("", {}, ",,,"),
        ("--check", {}, ",,on,"),
        ("-x COHORT_CHECK=1", {}, ",,on,"),
        ("--profile", {"COHORT_PROFILE": "off"}, "on,,,record"),
        ("-x COHORT_PROFILE=on", {}, "on,,,record"),
        ("--profile-dir a/b", {"COHORT_PROFILE_DIR": "c"}, "on,{}/a/b,,record"),
        ("", {"COHORT_PROFILE_DIR": "c"}, "on,{}/c,,record"),
        ("--profile --check -genvnone", {}, "on,,on,record"),
    ],
)
def test_every_program_gets_the_jobs_settings(shell, options, environment, expected):
    job = [*options.split(), "-n", 1, *SHOW_SETTINGS, ":", "-n", 1, "-wdir", "/", *SHOW_SETTINGS]
    assert shell.output(MPIRUN, *job, env=environment).split() == [expected.format(shell.directory)] * 2


def test_profile_alone_writes_no_file_and_leaves_the_output_alone(shell):
    result = shell.run(MPIRUN, "--profile", "-n", 2, KNOWN, "traffic")
    assert (result.returncode, result.stdout, os.listdir(shell.directory)) == (0, "", [])
    assert result.stderr.startswith("cohort: Profile of known: 2 ranks on 1 host")
    assert_fits_a_screen(result.stderr)


def test_a_job_without_mpi_gets_one_line(shell):
    result = shell.run(MPIRUN, "--profile-dir", "out", "-n", 2, "true")
    assert (result.returncode, result.stderr) == (0, "cohort: there is no profile, since no rank has used MPI\n")
    assert os.listdir(shell.directory / "out") == []


@pytest.mark.parametrize(("directory", "complaint"), [("file/out", "cannot create"), ("/proc", "cannot write")])
def test_a_bad_directory_is_refused_before_the_job_starts(shell, directory, complaint):
    (shell.directory / "file").touch()
    result = shell.run(MPIRUN, "--profile-dir", directory, "-n", 1, "echo", "started")
    assert (result.returncode, result.stdout) == (1, "")
    assert complaint in result.stderr
    assert directory in result.stderr


def test_a_file_that_cannot_be_written_fails_the_job_and_spares_the_others(shell):
    (shell.directory / "out/trace.json").mkdir(parents=True)
    profile = profile_of(shell, "-n", 2, KNOWN, "traffic", status=1)
    assert "out/trace.json': Is a directory" in profile.screen
    assert "Costliest calls" in profile.screen
    assert sorted(os.listdir(profile.directory)) == FILES


def test_the_records_count_against_the_limit_on_open_files(shell):
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))}
    assert shell.run(MPIRUN, "-n", 50, "true", **limited).returncode == 0
    assert shell.run(MPIRUN, "--profile", "-n", 40, "true", **limited).returncode == 0
    assert "50 ranks on this machine need 23" in shell.run(MPIRUN, "--profile", "-n", 50, "true", **limited).stderr


def assert_ends_in_the_receive(profile, message):
    assert profile.screen.index(message) < profile.screen.index("Profile of known")
    assert "Cut short before MPI_Finalize: ranks 0-1." in profile.screen
    assert profile.site("MPI_Barrier", place("before the end"))["calls"] == 2
    assert profile.site("MPI_Recv", place("never ends"))["longest"] > LATENESS / 2
    assert 0 in [call["pid"] for call in profile.calls(place("never ends"))]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([KNOWN, "abort"], 42, "MPI_Abort"),
        ([KNOWN, "abort", "ignoring SIGTERM"], 42, "MPI_Abort"),
        ([KNOWN, "kill"], 137, "SIGKILL"),
        (["--timeout", 3, KNOWN, "sleep"], 124, "time limit"),
        ([KNOWN, "deadlock"], 123, "deadlock"),
    ],
)
def test_the_profile_follows_the_jobs_failure(shell, arguments, status, message):
    profile = profile_of(shell, "-n", 2, *arguments, status=status)
    assert_ends_in_the_receive(profile, message)
    assert "relies on buffering" not in profile.screen


def test_the_profile_follows_an_interrupt(shell):
    mpirun = shell.start(MPIRUN, "--profile-dir", "out", "-n", 2, KNOWN, "sleep")
    read_until(mpirun.stdout, b"asleep")
    mpirun.send_signal(signal.SIGINT)
    screen = mpirun.communicate(timeout=TIME_LIMIT)[1].decode()
    profile = Profile(shell.directory / "out")
    profile.screen = screen
    assert_ends_in_the_receive(profile, "SIGINT")


def test_a_deadlock_under_check_mentions_buffering(shell):
    result = shell.run(MPIRUN, "--check", "-n", 2, KNOWN, "deadlock")
    assert result.returncode == 123
    assert "relies on buffering" in result.stderr.splitlines()[-1]


def test_a_spawned_job_has_a_directory_of_its_own(shell):
    parent = profile_of(shell, "-n", 1, KNOWN, "spawn")
    assert (parent["size"], Profile(parent.directory / "job.2")["size"]) == (1, 3)
    assert "cohort: spawned job 2: Profile of known: 3 ranks" in parent.screen


def test_a_singleton_reports_by_the_setting(shell):
    result = shell.run(KNOWN, "traffic", env={"COHORT_PROFILE_DIR": "out"})
    assert result.returncode == 0
    assert "Profile of known: 1 rank on 1 host" in result.stderr
    assert Profile(shell.directory / "out").site("MPI_Isend", place("short sends"))["calls"] == 10
