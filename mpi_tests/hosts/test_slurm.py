"""Jobs under a real Slurm, whose controller and nodes run on the cluster's hosts."""

import re

import pytest
from cluster import MPIRUN, SCENARIOS, SCRIPTED

pytestmark = pytest.mark.slow


def test_the_library_runs_under_srun(slurm):
    for scenario in "exchange", "exchange-in-session":
        places = slurm.output("srun", "--mpi=pmix", "--nodes=3", "--ntasks=4", SCENARIOS, scenario)
        assert places == ["0 ash", "1 ash", "2 birch", "3 cedar"]


def test_a_rank_may_start_later_than_slurm_waits_for_its_address(slurm):
    late = ["sh", "-c", '[ "$PMIX_RANK" != 1 ] || sleep 15; exec "$@"', "sh"]
    job = ["srun", "--mpi=pmix", "--nodes=2", *late, SCENARIOS, "exchange-in-session"]
    assert slurm.output(*job, env={"SLURM_PMIX_TIMEOUT": "2"}) == ["0 ash", "1 birch"]


def test_mpirun_in_an_allocation_hands_over_to_srun(slurm):
    def places(*options):
        return slurm.output("salloc", "--nodes=3", "--ntasks=6", MPIRUN, *options, SCENARIOS, "exchange")

    assert places() == ["0 ash", "1 ash", "2 birch", "3 birch", "4 cedar", "5 cedar"]
    assert places("-n", 4, "--map-by", "node") == ["0 ash", "1 birch", "2 cedar", "3 ash"]
    assert places("-n", 3, "-ppn", 1) == ["0 ash", "1 birch", "2 cedar"]
    assert places("--host", "cedar:2,ash") == ["0 cedar", "1 cedar", "2 ash"]
    assert places("-n", 2) == ["0 ash", "1 birch"]
    assert places("-n", 1) == ["0 ash"]


def test_the_code_of_an_abort_is_the_jobs_status(slurm):
    for launcher in ["srun", "--mpi=pmix", "--nodes=3"], ["salloc", "--nodes=3", MPIRUN]:
        assert slurm.run(*launcher, SCENARIOS, "abort").returncode == 42


def test_process_sets_in_an_allocation_go_to_prterun(slurm):
    ocean, air = (["--pset", name, "-n", 3, SCENARIOS, "add-up-sets"] for name in ("ocean", "air"))
    lines = slurm.output("salloc", "--nodes=3", "--ntasks=6", MPIRUN, *ocean, ":", *air)
    sets = [line for line in lines if "SHARED" not in line]
    assert sets == ["0 ocean 3", "1 ocean 3", "2 ocean 3", "3 air 12", "4 air 12", "5 air 12"]


@pytest.mark.parametrize("node", ["ash", "cedar"])
def test_ranks_run_on_the_one_node_of_an_allocation_and_not_on_the_login_node(slurm, node):
    allocation = ["salloc", "--nodes=1", "--ntasks=2", f"--nodelist={node}"]
    assert slurm.output(*allocation, MPIRUN, "-n", 2, SCENARIOS, "exchange") == [f"0 {node}", f"1 {node}"]


def test_the_nodes_of_a_host_list_are_filled_in_turn_and_round_again(slurm):
    places = slurm.output("salloc", "--nodes=3", MPIRUN, "--host", "birch:2,ash", "-n", 4, SCENARIOS, "exchange")
    assert places == ["0 birch", "1 birch", "2 ash", "3 birch"]


@pytest.mark.parametrize(
    ("options", "bindings"),
    [
        ("-n 5 --map-by ppr:2:package", ["0-3 ash", "0-3 ash", "4-7 ash", "4-7 ash", "0-3 birch"]),
        ("-n 3 --map-by ppr:1:package --bind-to core", ["0 ash", "4 ash", "0 birch"]),
        ("-n 3 --host birch:3 --bind-to l3cache", ["0-1 birch", "2-3 birch", "4-5 birch"]),
        ("-n 2 --host birch:2 --map-by l3cache --bind-to core", ["0 birch", "2 birch"]),
    ],
)
def test_ranks_are_placed_by_packages_and_caches(slurm, options, bindings):
    topology = {"HWLOC_SYNTHETIC": "package:2 l3:2 core:2 pu:1"}
    result = slurm.run("salloc", "--nodes=3", MPIRUN, *options.split(), "--report-bindings", "true", env=topology)
    assert result.returncode == 0, result.stderr
    reports = sorted(re.findall(r"rank (\d) is bound to CPUs (\S+) of host (\w+)", result.stderr))
    assert [f"{cpus} {host}" for _, cpus, host in reports] == bindings


def test_a_binding_that_srun_has_no_word_for_takes_effect(slurm):
    options = ["-n", 1, "--map-by", "ppr:1:core", "--bind-to", "hwthread"]
    assert slurm.output("salloc", "--nodes=3", MPIRUN, *options, "nproc") == ["1"]


def test_too_few_cores_for_pe_are_named(slurm):
    result = slurm.run("salloc", "--nodes=2", "--ntasks=4", MPIRUN, "-n", 3, "--map-by", "slot:PE=2", "true")
    assert "too few cores for 3 ranks with PE=2 on the allocation's 4 CPUs" in result.stderr


def test_an_allocation_of_this_node_alone_gives_the_number_of_ranks_too(slurm):
    assert slurm.output("salloc", "--ntasks=1", "--nodelist=ash", MPIRUN, SCENARIOS, "exchange") == ["0 ash"]


def test_the_universe_is_the_step_and_not_the_allocation(slurm):
    for launcher in ["srun", "--mpi=pmix", "--nodes=2"], [MPIRUN]:
        lines = slurm.output(
            "salloc", "--nodes=3", "--ntasks=6", *launcher, "-n", 2, SCRIPTED, "init", "place", "finalize"
        )
        assert lines == [f"rank {rank} program 0 universe 2" for rank in range(2)]


def test_the_library_runs_under_sruns_pmi(slurm):
    srun = ["srun", "--mpi=pmi2", "--nodes=3", "--ntasks=4"]
    for scenario in "exchange", "exchange-in-session":
        assert slurm.output(*srun, SCENARIOS, scenario) == ["0 ash", "1 ash", "2 birch", "3 cedar"]
    places = slurm.output(*srun, "--distribution=cyclic", SCENARIOS, "exchange")
    assert places == ["0 ash", "1 birch", "2 cedar", "3 ash"]
    assert slurm.run(*srun, SCENARIOS, "abort").returncode != 0
