"""Other MPIs' packages on Cohort, and Cohort's programs under MPICH's launcher, on several hosts."""

import pytest
from cluster import MPIRUN, SCENARIOS, SOURCE

PROGRAM = """
from mpi4py import MPI
print(MPI.COMM_WORLD.allreduce(1), MPI.Get_processor_name(), MPI.Get_library_version()[:6])
"""


def external(path):
    if not (SOURCE / "external" / path).exists():
        pytest.skip(f"tools/setup test installs external/{path}")
    return SOURCE / "external" / path


@pytest.fixture(params=["mpich", "openmpi"])
def package(request):
    return [external(f"mpi4py-{request.param}/bin/python"), "-c", PROGRAM]


@pytest.mark.unsanitized("Python does not link the sanitizers' runtime")
def test_a_package_for_another_mpi_runs_under_mpirun(hosts, package):
    assert hosts.output(*hosts.mpirun(3), *package) == ["3 ash Cohort", "3 birch Cohort", "3 cedar Cohort"]


@pytest.mark.slow
@pytest.mark.unsanitized("Python does not link the sanitizers' runtime")
@pytest.mark.parametrize("interface", ["pmix", "pmi2"])
def test_a_package_for_another_mpi_runs_under_srun(slurm, package, interface):
    [auditor] = slurm.output(MPIRUN.with_name("cohort-info"), "--audit-library")
    lines = slurm.output("srun", f"--mpi={interface}", "--nodes=2", f"--export=ALL,LD_AUDIT={auditor}", *package)
    assert lines == ["2 ash Cohort", "2 birch Cohort"]


@pytest.mark.parametrize("scenario", ["exchange", "exchange-in-session"])
def test_a_program_runs_under_mpichs_launcher(hosts, scenario):
    remote_shell = hosts.environment["PRTE_MCA_plm_ssh_agent"]
    mpiexec = [external("mpich/bin/mpiexec"), "-launcher", "rsh", "-launcher-exec", remote_shell]
    places = hosts.output(*mpiexec, "-hosts", "ash:2,birch:1,cedar:1", "-n", 5, SCENARIOS, scenario)
    assert places == ["0 ash", "1 ash", "2 birch", "3 cedar", "4 ash"]
