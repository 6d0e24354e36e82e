"""What a rank finds in its environment: its position, and what binaries for other MPIs need."""

import shutil

import pytest
from launching import BUILD, FAMILY, MPIRUN, SCRIPTED, SOURCE, family

RANK_NAMES = "COHORT_RANK COHORT_LOCAL_RANK OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_LOCAL_RANK PMI_RANK MPI_LOCALRANKID"
SIZE_NAMES = "COHORT_SIZE COHORT_LOCAL_SIZE OMPI_COMM_WORLD_SIZE OMPI_COMM_WORLD_LOCAL_SIZE PMI_SIZE MPI_LOCALNRANKS"
OPEN_MPI = SOURCE / "external/openmpi"
SHOW_AUDIT = ["sh", "-c", "echo ${LD_AUDIT-unset}"]


def test_each_rank_is_told_its_position_whatever_mpirun_has_inherited(shell):
    names = f"{RANK_NAMES} {SIZE_NAMES} PMI_FD PMI_ID".split()
    show = ["sh", "-c", "echo " + " ".join(f"${name}" for name in names)]
    output = shell.output(MPIRUN, "-n", 2, *show, ":", *show, env=dict.fromkeys(names, "9"))
    assert sorted(output.splitlines()) == [" ".join([rank] * 6 + ["3"] * 6) for rank in "012"]


def test_the_position_is_no_misspelt_setting(shell):
    result = shell.run(SCRIPTED, "init", "finalize", env={"COHORT_LOCAL_RANK": "0", "COHORT_SIZE": "1"})
    assert (result.returncode, result.stderr) == (0, "")


def copy_of_commands(shell, name):
    """A build tree of mpirun and cohort-info, whose auditor does nothing. Returns them and it."""
    tools, library = shell.directory / name / "tools", shell.directory / name / "bindings/foreign/audit.so"
    tools.mkdir(parents=True)
    library.parent.mkdir(parents=True)
    for file in "mpirun", "cohort-info", "cohort-build-tree":
        shutil.copy(BUILD / "tools" / file, tools)
    source = "unsigned la_version(unsigned version) { return version; }"
    shell.output("cc", "-shared", "-fPIC", "-nostdlib", "-xc", "-", "-o", library, input=source)
    return tools / "mpirun", tools / "cohort-info", library


def test_the_audit_library_comes_first_and_once_unless_binaries_keep_their_own_mpi(shell):
    mpirun, info, library = copy_of_commands(shell, "tree")
    other = shutil.copy(library, shell.directory / "other.so")

    def audit(*options, **environment):
        return shell.output(mpirun, "-n", 1, *options, *SHOW_AUDIT, env=environment).strip()

    assert shell.output(info, "--audit-library") == f"{library}\n"
    assert audit() == audit("-genvnone", LD_AUDIT=str(other)) == str(library)
    assert audit(LD_AUDIT=f"{other}:{library}") == audit("-x", f"LD_AUDIT={other}") == f"{library}:{other}"
    assert audit("--own-mpi") == audit("--own-mpi", LD_AUDIT=str(library)) == "unset"
    assert audit("--own-mpi", LD_AUDIT=f"{library}:{other}") == str(other)
    library.unlink()
    assert audit() == "unset"
    assert shell.run(info, "--audit-library").returncode == 1


def test_an_audit_library_whose_path_has_a_colon_is_left_out(shell):
    mpirun, _, _ = copy_of_commands(shell, "a:b")
    assert shell.output(mpirun, "-n", 1, *SHOW_AUDIT) == "unset\n"


@pytest.mark.parametrize("options", [[], ["--own-mpi"]])
def test_a_spawned_job_follows_its_parents_choice_of_mpi(shell, options):
    mpirun, _, library = copy_of_commands(shell, "tree")
    script = shell.directory / "child"  # A binary for Cohort would get no audit library either way.
    script.write_text(f'#!/bin/sh\nexec {FAMILY} "$@"\n')
    script.chmod(0o755)
    actions = family(f"init command={script} spawn=1 [ init variable=LD_AUDIT finalize ] finalize")
    output = shell.output(mpirun, "-n", 1, *options, "env", "-u", "LD_AUDIT", *actions)
    assert output == ("unset\n" if options else f"{library}\n")


@pytest.mark.skipif(not shutil.which("mpicc.mpich"), reason="MPICH is not installed")
def test_a_program_on_its_own_mpich_never_runs_as_several_jobs_of_one(shell):
    source = '#include <mpi.h>\n#include <stdio.h>\nint main() { MPI_Init(0, 0); puts("ran"); return MPI_Finalize(); }'
    shell.output("mpicc.mpich", "-xc", "-", "-o", "program", input=source)
    result = shell.run(MPIRUN, "--own-mpi", "-n", 2, "./program")
    assert "Start it with the mpiexec of that MPI" in result.stderr
    assert (result.returncode != 0, result.stdout) == (True, "")
    assert shell.output(MPIRUN, "--own-mpi", "-n", 1, "./program") == "ran\n"


@pytest.mark.skipif(not (OPEN_MPI / "include/mpi.h").exists(), reason="Open MPI is not in external/openmpi")
def test_a_program_may_stay_on_its_own_open_mpi(shell):
    source = """#include <mpi.h>
    #include <stdio.h>
    int main() {
        int one = 1, sum = 0, length;
        char version[MPI_MAX_LIBRARY_VERSION_STRING];
        MPI_Init(0, 0);
        MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Get_library_version(version, &length);
        printf("%.8s %d\\n", version, sum);
        return MPI_Finalize();
    }"""
    link = [f"-L{OPEN_MPI}/lib", f"-Wl,-rpath,{OPEN_MPI}/lib", "-lmpi"]
    shell.output("cc", f"-I{OPEN_MPI}/include", "-xc", "-", "-o", "program", *link, input=source)
    on_this_host = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,sm"}
    assert shell.output(MPIRUN, "--own-mpi", "-n", 2, "./program", env=on_this_host) == "Open MPI 2\n" * 2
