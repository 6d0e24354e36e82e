"""Jobs under a real Slurm, whose controller and nodes run on the cluster's hosts."""

import os
import shutil
import subprocess

import pytest
from cluster import HOSTS, MPIRUN, SCENES

pytestmark = pytest.mark.slow

CONFIGURATION = """
ClusterName=test
SlurmctldHost=ash({controller})
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
MailProg=/bin/true
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
TmpFS={folder}/%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
{nodes}
PartitionName=all Nodes=ALL Default=YES
"""


@pytest.fixture
def slurm(hosts):
    if os.getuid() != 0 or not all(shutil.which(name, path=hosts.environment["PATH"]) for name in ("srun", "slurmd")):
        pytest.skip("needs root, and Debian's slurmctld, slurmd and slurm-client")
    nodes = "\n".join(f"NodeName={host} NodeAddr={address} CPUs=2" for host, address in HOSTS.items())
    path = hosts.folder / "slurm.conf"
    path.write_text(CONFIGURATION.format(controller=HOSTS["ash"], folder=hosts.folder, nodes=nodes))
    hosts.environment["SLURM_CONF"] = str(path)
    quietly = {"stdout": subprocess.DEVNULL, "stderr": None}
    hosts.start("slurmctld", "-D", **quietly)
    for host in hosts.hosts:
        (hosts.folder / host).mkdir()
        hosts.start("slurmd", "-D", host=host, **quietly)
    return hosts


def test_the_library_runs_under_srun(slurm):
    for scene in "exchange", "exchange-in-session":
        places = slurm.output("srun", "--mpi=pmix", "--nodes=3", "--ntasks=4", SCENES, scene)
        assert places == ["0 ash", "1 ash", "2 birch", "3 cedar"]


def test_mpirun_in_an_allocation_hands_over_to_srun(slurm):
    def places(*options):
        return slurm.output("salloc", "--nodes=3", "--ntasks=6", MPIRUN, *options, SCENES, "exchange")

    assert places() == ["0 ash", "1 ash", "2 birch", "3 birch", "4 cedar", "5 cedar"]
    assert places("-n", 4, "--map-by", "node") == ["0 ash", "1 birch", "2 cedar", "3 ash"]
    assert places("-n", 3, "-ppn", 1) == ["0 ash", "1 birch", "2 cedar"]
    assert places("--host", "cedar:2,ash") == ["0 cedar", "1 cedar", "2 ash"]
    assert places("-n", 2) == ["0 ash", "1 birch"]
    assert places("-n", 1) == ["0 ash"]


def test_the_code_of_an_abort_is_the_jobs_status(slurm):
    for launcher in ["srun", "--mpi=pmix", "--nodes=3"], ["salloc", "--nodes=3", MPIRUN]:
        assert slurm.run(*launcher, SCENES, "abort").returncode == 42


def test_process_sets_in_an_allocation_go_to_prterun(slurm):
    ocean, air = (["--pset", name, "-n", 3, SCENES, "add-up-sets"] for name in ("ocean", "air"))
    lines = slurm.output("salloc", "--nodes=3", "--ntasks=6", MPIRUN, *ocean, ":", *air)
    sets = [line for line in lines if "SHARED" not in line]
    assert sets == ["0 ocean 3", "1 ocean 3", "2 ocean 3", "3 air 12", "4 air 12", "5 air 12"]
