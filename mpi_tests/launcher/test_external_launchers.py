"""How mpirun's options are put to prterun and srun. Stand-ins show what those are asked; mpi_tests/hosts runs them."""

import json
import re
import signal
import sys

import pytest
from launching import MPIRUN, read_until

ALLOCATION = {"SLURM_JOB_NUM_NODES": "2"}
LOST_HOST = "PRTE has lost communication with a remote daemon."


def install(shell, *launchers):
    shell.environment["PATH"] = str(shell.directory)
    for name in launchers:
        path = shell.directory / name
        path.write_text(
            f"#!{sys.executable} -IS\nimport json, os, sys\nprint(json.dumps([sys.argv, {{**os.environ}}]))"
        )
        path.chmod(0o755)


def request(shell, *arguments, env=None):
    """The launcher's name, its arguments between spaces, and its environment."""
    install(shell, "prterun", "srun")
    (path, *words), environment = json.loads(shell.output(MPIRUN, *arguments, env=env or {}))
    return path.rpartition("/")[2], f" {' '.join(words)} ", environment


@pytest.mark.parametrize(
    ("options", "translations"),
    [
        ("--host a:2,b,a", ["-n 4 --host a:3,b:1", "--map-by slot:OVERSUBSCRIBE", "--bind-to none"]),
        ("-hosts a,b -ppn 3", ["-n 6 --host a:3,b:3"]),
        ("-H a,localhost -np 5 --map-by node", ["-n 5 --host a:1,localhost:1", "--map-by node:OVERSUBSCRIBE"]),
        ("-H a --map-by ppr:2:socket:PE=4", ["--map-by ppr:2:package:PE=4:OVERSUBSCRIBE --host a:1"]),
        ("-H a", ["--prtemca odls_base_max_threads 0"]),
        ("-H a --bind-to core --report-bindings", ["--bind-to core:overload-allowed --display bind"]),
        ("-H a -wdir /w -genv A 1", ["--wdir /w", "-x A=1"]),
        ("-H a --pset sea -n 2 first : -H b --pset air", ["--pset sea", "first : -n 1 --host b:1 --pset air"]),
    ],
)
def test_a_job_on_other_hosts_goes_to_prterun(shell, options, translations):
    launcher, arguments, _ = request(shell, *options.split(), "program", "-n", "argument")
    assert launcher == "prterun"
    assert arguments.endswith(" program -n argument ")
    for translation in translations:
        assert f" {translation} " in arguments


def test_the_environment_travels_by_name_and_prrtes_own_settings_stay_with_prrte(shell):
    variables = {"FI_PROVIDER": "tcp", "TOKEN": "secret", "HOSTNAME": "here", "PRTE_MCA_plm_ssh_agent": "agent"}
    _, arguments, environment = request(shell, "-H", "a", "-x", "TOKEN", "program", env=variables)
    assert [name for name in variables if f" -x {name} " in arguments] == ["FI_PROVIDER", "TOKEN"]
    assert "secret" not in arguments
    assert variables.items() <= environment.items()


@pytest.mark.parametrize(
    ("options", "translations"),
    [
        ("-n 6", ["--mpi=pmix", "--kill-on-bad-exit=1", "--ntasks=6"]),
        ("-ppn 3 --map-by node:PE=2", ["--ntasks-per-node=3", "--distribution=cyclic", "--cpus-per-task=2"]),
        ("-H a:2,b -n 4", ["--ntasks=4", "--distribution=arbitrary"]),
        ("-n 8 --map-by package", ["--ntasks=8", "--cpu-bind=sockets"]),
        ("--bind-to core --report-bindings", ["--cpu-bind=verbose,cores"]),
        ("--bind-to numa -wdir /w", ["--cpu-bind=ldoms", "--chdir=/w"]),
    ],
)
def test_a_job_in_a_slurm_allocation_goes_to_srun(shell, options, translations):
    launcher, arguments, environment = request(shell, *options.split(), "-x", "A=1,2", "program", env=ALLOCATION)
    assert (launcher, environment["A"]) == ("srun", "1,2")
    assert re.search(r" -- .*/mpirun program $", arguments)
    for translation in translations:
        assert f" {translation} " in arguments


def test_a_list_of_nodes_may_be_longer_than_an_argument(shell):
    install(shell, "srun")
    (shell.directory / "srun").write_text(
        '#!/bin/sh\nfor word; do case $word in --nodelist=*) /bin/cat "${word#*=}"; esac; done'
    )
    places = shell.output(MPIRUN, "-H", "first:50000,second", "-n", 50_002, "program", env=ALLOCATION)
    assert places.split() == ["first"] * 50_000 + ["second", "first"]


def test_a_list_of_hosts_for_prterun_may_be_longer_than_an_argument(shell):
    hosts = [f"host-{number}.example:2" for number in range(10_000)]
    (shell.directory / "hosts").write_text("\n".join(hosts))
    _, arguments, _ = request(shell, "-f", "hosts", "program")
    assert ",".join(re.findall(r"--host (\S+)", arguments)) == ",".join(hosts)


@pytest.mark.parametrize("options", ["--pset sea", "-H a,b --map-by ppr:2:package", "-n 4 --map-by ppr:1:numa"])
def test_what_srun_cannot_express_goes_to_prterun(shell, options):
    assert request(shell, *options.split(), "program", env=ALLOCATION)[0] == "prterun"


@pytest.mark.parametrize(
    ("options", "environment"),
    [
        ([], {"SLURM_JOB_NUM_NODES": "1"}),
        ([], {"SLURM_JOB_NUM_NODES": "1", "SLURM_JOB_NODELIST": "alias", "SLURMD_NODENAME": "alias"}),
        (["-H", "localhost"], ALLOCATION),
        ([], ALLOCATION | {"PMIX_RANK": "3"}),
    ],
)
def test_a_job_for_one_node_of_an_allocation_stays_here(shell, options, environment):
    install(shell, "prterun", "srun")
    assert shell.output(MPIRUN, *options, "-n", 1, "/bin/echo", "here", env=environment) == "here\n"


@pytest.mark.parametrize(
    ("options", "ranks"),
    [("", 7), ("-n 2", 2), ("-ppn 3", 3), ("-H localhost:4", 4), ("--map-by ppr:5:package", 5)],
)
def test_an_allocation_of_one_node_gives_the_default_number_of_ranks(shell, options, ranks):
    environment = {"SLURM_JOB_NUM_NODES": "1", "SLURM_NTASKS": "7", "HWLOC_SYNTHETIC": "package:1 core:8 pu:1"}
    assert shell.output(MPIRUN, *options.split(), "echo", env=environment) == "\n" * ranks


def install_prterun(shell, script):
    install(shell, "prterun")
    (shell.directory / "prterun").write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}")


@pytest.mark.parametrize(
    ("errors", "own_status", "status"), [("a warning", 0, 0), ("a failure", 7, 7), (LOST_HOST, 0, 1), (LOST_HOST, 7, 7)]
)
def test_prteruns_errors_and_status_are_passed_on_and_a_lost_host_is_a_failure(shell, errors, own_status, status):
    install_prterun(shell, f"echo {errors} >&2; exit {own_status}")
    result = shell.run(MPIRUN, "--host", "a,b", "program")
    assert (result.returncode, result.stderr) == (status, errors + "\n")


@pytest.mark.parametrize(("process", "status"), [("$$", 42), ("1$$", 0)], ids=["its own job", "another job"])
def test_an_abort_that_prterun_forgets_decides_the_status(shell, process, status):
    install_prterun(shell, f"printf 'job prterun-a-%s@1 ends with status 4' {process} >&2; sleep 0.05; echo 2 >&2")
    assert shell.run(MPIRUN, "--host", "a,b", "program").returncode == status


def test_ranks_that_prterun_leaves_running_after_a_failure_are_ended(shell):
    log = "[a:$$] [prterun-a-$$@0,0] errmgr:dvm: for proc [prterun-a-$$@1,7] state ABORTED BY SIGNAL"
    script = f"trap 'echo >&2; exit 139' ALRM; echo \"[x] open{log}\" >&2; while :; do sleep 0.05; done"
    install_prterun(shell, script)
    result = shell.run(MPIRUN, "--host", "a,b", "program")
    assert (result.returncode, result.stderr) == (139, "[x] open\ncohort: rank 7: killed by a signal\n")


def logged(*entries, daemon=0):
    """A command that writes these lines of PRRTE's log."""
    lines = "".join(rf"[a:$$] [prterun-a-$$@0,{daemon}] {entry}\n" for entry in entries)
    return f'printf "{lines}" >&2; '


def exit_of(rank, code):
    name = f"proc [prterun-a-$$@1,{rank}]"
    entries = f"for {name} state EXITED WITH NON-ZERO STATUS", f"{name} exited with non-zero status {code}"
    return logged(*(f"errmgr:dvm: {entry}" for entry in entries))


CRASH = logged("errmgr:dvm: for proc [prterun-a-$$@1,7] state ABORTED BY SIGNAL")
A_DAEMON_LEAVES = logged(
    "errmgr:dvm: for proc [prterun-a-$$@0,1] state COMMUNICATION FAILURE",
    "Comm failure: daemons terminating - recording daemon [prterun-a-$$@0,1] as gone",
)
ALL_HAVE_LEFT = logged("errmgr_dvm: all routes and children gone - ordering exit")


@pytest.mark.parametrize(
    ("failure", "status"),
    [
        (CRASH + exit_of(2, 16) + r"printf 'exited on\nsignal 11 (Segfault).\n' >&2; ", 139),
        (exit_of(7, 3) + exit_of(2, 16), 3),
    ],
    ids=["crash", "exit"],
)
def test_a_prterun_that_hangs_in_its_exit_is_killed_and_the_first_failure_decides_the_status(shell, failure, status):
    install_prterun(shell, failure + A_DAEMON_LEAVES + ALL_HAVE_LEFT + "exec sleep 1000")
    assert shell.run(MPIRUN, "--host", "a,b", "program").returncode == status


def test_prterun_may_wait_for_a_daemon_that_leaves_later_than_the_others(shell):
    install_prterun(shell, CRASH + A_DAEMON_LEAVES + "sleep 1.2; " + A_DAEMON_LEAVES + ALL_HAVE_LEFT + "exit 139")
    result = shell.run(MPIRUN, "--host", "a,b", "program")
    assert (result.returncode, result.stderr) == (139, "cohort: rank 7: killed by a signal\n")


def test_only_the_log_that_mpirun_has_asked_for_is_kept_from_the_user(shell):
    install_prterun(shell, logged("plm:ssh: launching") + logged("errmgr:prted lifeline lost", daemon=2))
    assert re.fullmatch(r".*@0,0\] plm:ssh: launching\n", shell.run(MPIRUN, "--host", "a,b", "program").stderr)


def test_a_harmless_race_in_prterun_is_kept_from_the_user(shell):
    warning = "[a:00123] plm:ssh: Warning: setpgid(130,130) failed in parent with errno=Permission denied(13)"
    install_prterun(shell, f"echo '{warning}' >&2; echo other >&2")
    assert shell.run(MPIRUN, "--host", "a,b", "program").stderr == "other\n"


def test_after_a_failure_nothing_that_prterun_has_left_keeps_the_output_open(shell):
    install_prterun(shell, "sleep 1000 & echo job prterun-a-$$@1 ends with status 42 >&2; exit 42")
    reader = "2> >(/bin/cat; echo spared)"  # A child of mpirun's, but no part of the job.
    result = shell.run("/bin/bash", "-c", f'exec "$@" {reader}', "bash", MPIRUN, "--host", "a,b", "program")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (42, "spared")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_prterun_is_told_when_mpirun_is_ended(shell, ending):
    install_prterun(shell, "trap 'echo told; exit 1' TERM; echo ready; while :; do sleep 0.05; done")
    with shell.start(MPIRUN, "--host", "a,b", "program") as mpirun:
        read_until(mpirun.stdout, b"ready\n")
        mpirun.send_signal(ending)
        read_until(mpirun.stdout, b"told\n")


def test_without_a_launcher_mpirun_says_what_to_install(shell):
    install(shell)
    result = shell.run(MPIRUN, "--host", "a,b", "program")
    assert result.returncode == 127
    assert "install PRRTE" in result.stderr
