"""Profiles that agents, or under srun the ranks themselves, bring from other hosts."""

import pytest
from cluster import MPIRUN
from profiles import KNOWN, LATENESS, Profile, is_about, place


def profile_on(hosts, launcher, *arguments, status=0, **settings):
    directory = hosts.folder / "out"
    result = hosts.run(*launcher, *arguments, env={"COHORT_PROFILE_DIR": str(directory), **settings})
    assert result.returncode == status, result.stderr
    return Profile(directory, result)


def assert_rank_0_waited_for_the_last(profile):
    assert (profile["hosts"], profile["missing_ranks"]) == (3, [])
    wait = profile.longest_wait(profile.site("MPI_Recv", place("early receive")))
    assert (wait["late_rank"], wait["waiting_ranks"]) == (profile["size"] - 1, [[0, 0]])
    assert is_about(wait["time"], LATENESS)
    [receive], [send] = profile.calls(place("early receive")), profile.calls(place("late send"))
    slack = 50_000
    assert receive["ts"] < send["ts"] < receive["ts"] + receive["dur"] + slack


def test_a_long_profile_comes_whole_from_a_host_whose_clock_differs(hosts):
    if hosts.run("unshare", "--time", "--fork", "true").returncode != 0:
        pytest.skip("there are no time namespaces")
    shell = hosts.folder / "remote-shell"
    shell.write_text(shell.read_text().replace("env -i", "unshare --time --fork --monotonic 86400 env -i"))
    profile = profile_on(hosts, hosts.mpirun(3), KNOWN, "many-calls")  # A rank's calls are too many for one frame.
    assert_rank_0_waited_for_the_last(profile)
    assert [rank["clock"] for rank in profile["ranks"]] == ["same", "sampled", "sampled"]
    assert profile["duration"] < 200e9
    assert profile["trace"]["events"] > 180_000


@pytest.mark.parametrize("arguments", [["abort", "ignoring SIGTERM"], pytest.param(["kill"], marks=pytest.mark.slow)])
def test_ranks_that_are_killed_leave_profiles(hosts, arguments):
    profile = profile_on(hosts, hosts.mpirun(4), KNOWN, *arguments, status=42 if "abort" in arguments else 137)
    assert [rank["cut_short"] for rank in profile["ranks"]] == [True] * 4
    assert profile.site("MPI_Recv", place("never ends"))["calls"] == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    "launcher",
    [["srun", "--mpi=pmix", "--nodes=3"], ["srun", "--mpi=pmi2", "--nodes=3"], ["salloc", "--nodes=3", MPIRUN]],
)
def test_the_setting_gives_a_profile_under_slurm(slurm, launcher):
    profile = profile_on(slurm, launcher, KNOWN, "late-sender")
    assert_rank_0_waited_for_the_last(profile)
    assert profile.screen.count("Profile of known") == 1
