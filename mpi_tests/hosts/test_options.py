"""The options and variables of other MPIs' launchers mean the same on several hosts, under PRRTE and under Slurm."""

import os
import re
import shutil
import subprocess

import pytest
from cluster import BUILD, MPIRUN, SCRIPTED, TIME_LIMIT

POSITION = "$COHORT_RANK $COHORT_SIZE $COHORT_LOCAL_RANK $COHORT_LOCAL_SIZE"
OTHERS_POSITION = "$PMI_RANK $OMPI_COMM_WORLD_SIZE $MPI_LOCALRANKID $OMPI_COMM_WORLD_LOCAL_SIZE"
WHERE = ["sh", "-c", "echo $COHORT_RANK $(hostname)"]
SHOW_AUDIT = ["sh", "-c", "echo $PMI_RANK $PMI_SIZE ${LD_AUDIT-unset} ${PMI_PORT%% *}"]
CPUS = sorted(os.sched_getaffinity(0))


@pytest.fixture(params=["prrte", pytest.param("slurm", marks=pytest.mark.slow)])
def allocation(request, hosts):
    """What comes before mpirun."""
    if request.param == "prrte":
        return []
    request.getfixturevalue("slurm")
    return ["salloc", "--quiet", "--nodes=3"]


def hosts_of(lines):
    return " ".join(line.split()[1] for line in lines)


def test_each_rank_is_told_its_position(hosts, allocation):
    options = ["-H", "birch:2,cedar:2", "-n", 3, "--map-by", "node"]
    stale = dict.fromkeys(["COHORT_LOCAL_RANK", "PMI_RANK", "PMI_FD"], "9")
    for position in POSITION, OTHERS_POSITION:
        output = hosts.output(*allocation, MPIRUN, *options, "sh", "-c", f"echo {position} $PMI_FD", env=stale)
        assert output == ["0 3 0 2", "1 3 0 1", "2 3 1 2"]


def test_ranks_are_told_a_size_that_prrte_chooses(hosts):
    options = ["-H", "birch:2,cedar:2", "--map-by", "ppr:1:package", "--bind-to", "none"]
    output = hosts.output(MPIRUN, *options, "sh", "-c", f"echo {POSITION}")
    assert len(output) >= 2
    assert {tuple(line.split()[1::2]) for line in output} == {(str(len(output)), str(len(output) // 2))}


@pytest.mark.slow
def test_an_allocation_of_slurm_gives_the_size_and_the_hosts(slurm):
    mpirun = ["salloc", "--quiet", "--nodes=3", "--ntasks-per-node=2", MPIRUN]
    output = slurm.output(*mpirun, "sh", "-c", f"echo {POSITION}")
    assert output == [f"{rank} 6 {rank % 2} 2" for rank in range(6)]
    assert hosts_of(slurm.output(*mpirun, "--nolocal", *WHERE)) == "birch birch cedar cedar"
    assert hosts_of(slurm.output(*mpirun, "-rankmap", "2,0,2", *WHERE)) == "cedar ash cedar"


def test_ranks_go_to_the_hosts_that_the_options_say(hosts, allocation):
    for options, expected in {
        "-H birch:3,cedar --rank-by node": "birch cedar birch birch",
        "-H birch:2,cedar:2 --bynode --rank-by slot -n 3": "birch birch cedar",
        "-H birch:2,cedar:2 -rr": "birch cedar birch cedar",
        "-hosts birch,cedar -grr 2 -n 5": "birch birch cedar cedar birch",
        "-H ash,birch,cedar --nolocal": "birch cedar",
        "-H cedar,birch,cedar,ash --map-by seq": "cedar birch cedar ash",
        "-hosts birch,cedar -rankmap 1,1,0": "cedar cedar birch",
    }.items():
        assert hosts_of(hosts.output(*allocation, MPIRUN, *options.split(), *WHERE)) == expected, options


def test_a_rank_file_places_and_binds_the_ranks_of_one_job(hosts, allocation):
    seats = hosts.folder / "seats"
    seats.write_text(f"rank 0=cedar slot=P{CPUS[-1]}\nrank 1=birch slot=P{CPUS[0]}\nrank 2=cedar slot=P{CPUS[0]}\n")
    show = "echo $COHORT_RANK $(hostname) $(sed -n s/Cpus_allowed_list://p /proc/self/status)"
    script = f"{show}; exec {SCRIPTED} init sum finalize"
    output = hosts.output(*allocation, MPIRUN, "--rankfile", seats, "sh", "-c", script)
    assert output == [f"0 cedar {CPUS[-1]}", f"1 birch {CPUS[0]}", f"2 cedar {CPUS[0]}", "sum 3"]


def test_a_sequence_of_hosts_runs_through_all_programs(hosts, allocation):
    options = ["-launcher", "ssh", "-H", "cedar,birch,cedar,birch", "--map-by", "seq", *WHERE, ":", "-n", 3, *WHERE]
    assert hosts_of(hosts.output(*allocation, MPIRUN, *options)) == "cedar birch cedar birch"


def test_a_sequence_may_name_this_host_as_localhost(hosts):
    options = ["-H", "cedar,localhost,cedar", "--map-by", "seq"]
    assert hosts_of(hosts.output(MPIRUN, *options, *WHERE)) == "cedar ash cedar"


def test_agents_bind_where_the_launcher_cannot(hosts, allocation):
    for options, cpus in {
        "-bind-to user:1,6+7": "1 6-7 1",
        "-bind-to core:2": "0-3 4-7 0-3",
        "--cpu-set 1,2": "2-5 2-5 2-5",
        "--use-hwthread-cpus --cpus-per-proc 1": "0 1 0",
        "--bind-to core --rank-by core": "0-1 2-3 0-1",
    }.items():
        topology = ["-x", "HWLOC_SYNTHETIC=package:2 core:2 pu:2"]
        command = [*allocation, MPIRUN, "-H", "birch:2,cedar", "--display-map", *topology, *options.split(), "true"]
        result = hosts.run(*command)
        found = sorted(re.findall(r"rank (\d) runs true on CPUs (\S+) of host (\w+)", result.stderr))
        assert found == list(zip("012", cpus.split(), ["birch", "birch", "cedar"])), (options, result.stderr)


@pytest.mark.parametrize(("readers", "counts"), [("2", [0, 0, 300_000]), ("all", [300_000] * 3), ("none", [0] * 3)])
def test_the_chosen_ranks_read_all_the_input(hosts, allocation, readers, counts):
    command = [*allocation, MPIRUN, "-H", "birch:2,cedar", "-l", "--stdin", readers, "wc", "-c"]
    output, errors = hosts.start(*command, stdin=subprocess.PIPE).communicate("x" * 300_000, TIME_LIMIT)
    assert (sorted(output.splitlines()), errors) == ([f"[{rank}] {count}" for rank, count in enumerate(counts)], "")


def test_output_is_merged_marked_and_copied_to_files(hosts, allocation):
    options = ["-H", "birch", "-prepend-pattern", "%r@%h ", "--output", f"merge,timestamp,dir={hosts.folder}/logs"]
    result = hosts.run(*allocation, MPIRUN, *options, "-print-all-exitcodes", "sh", "-c", "echo out; echo err >&2")
    assert re.fullmatch(r"\[[-\d :.]{23}\] 0@birch out\n\[[-\d :.]{23}\] 0@birch err\n", result.stdout)
    assert result.stderr == "cohort: rank 0: exit status 0\n"
    assert (hosts.folder / "logs/rank.0.out").read_text() == "out\nerr\n"


def test_a_rank_gets_its_path_its_umask_and_only_the_listed_variables(hosts, allocation):
    (hosts.folder / "show").write_text(f"#!/bin/sh\necho ${{A--}} ${{B--}} $(umask); exec {SCRIPTED} init finalize")
    (hosts.folder / "show").chmod(0o755)
    options = ["-H", "birch,cedar", "--path", hosts.folder, "-umask", "027", "-genvlist", "B,LSAN_OPTIONS", "show"]
    assert hosts.output(*allocation, MPIRUN, *options, env={"A": "a", "B": "b"}) == ["- b 0027"] * 2


def test_the_remote_shell_can_be_chosen_even_in_an_allocation(hosts, allocation):
    shell = hosts.environment.pop("PRTE_MCA_plm_ssh_agent")
    options = ["-launcher", "ssh", "-launcher-exec", shell, "-H", "birch,cedar"]
    output = hosts.output(*allocation, MPIRUN, *options, "sh", "-c", "echo $(hostname) ${SLURM_STEP_ID-alone}")
    assert output == ["birch alone", "cedar alone"]


def test_other_batch_systems_give_the_hosts(hosts):
    (hosts.folder / "pbs").write_text("cedar\ncedar\nbirch\n")
    (hosts.folder / "grid").write_text("cedar 2 all.q@cedar UNDEFINED\nbirch 1 all.q@birch UNDEFINED\n")
    for name, value in {
        "PBS_NODEFILE": f"{hosts.folder}/pbs",
        "LSB_MCPU_HOSTS": "cedar 2 birch 1",
        "PE_HOSTFILE": f"{hosts.folder}/grid",
    }.items():
        assert hosts_of(hosts.output(MPIRUN, *WHERE, env={name: value})) == "cedar cedar birch"


@pytest.fixture
def audited(hosts):
    """A copy of mpirun, and its auditor, which does nothing."""
    tools, library = hosts.folder / "tools", hosts.folder / "bindings/foreign/audit.so"
    tools.mkdir()
    library.parent.mkdir(parents=True)
    for file in "mpirun", "cohort-build-tree":
        shutil.copy(BUILD / "tools" / file, tools)
    source = b"unsigned la_version(unsigned version) { return version; }"
    subprocess.run(["cc", "-shared", "-fPIC", "-nostdlib", "-xc", "-", "-o", library], input=source, check=True)
    return tools / "mpirun", library


def test_ranks_without_agents_get_the_audit_library_and_their_rank(hosts, audited):
    mpirun, library = audited
    result = hosts.run("prlimit", "--nofile=64", mpirun, "-H", "birch:10,cedar:10", *SHOW_AUDIT)  # Too few for all.
    assert "runs without mpirun's agent" in result.stderr
    assert sorted(result.stdout.splitlines()) == sorted(f"{rank} 20 {library} [cohort]" for rank in range(20))


def test_ranks_get_the_audit_library_unless_binaries_keep_their_own_mpi(hosts, allocation, audited):
    mpirun, library = audited
    command = [*allocation, mpirun, "-H", "birch,cedar"]
    assert hosts.output(*command, *SHOW_AUDIT) == [f"{rank} 2 {library} [cohort]" for rank in range(2)]
    assert hosts.output(*command, "--own-mpi", "-n", 1, *SHOW_AUDIT, env={"LD_AUDIT": str(library)}) == ["0 1 unset"]
