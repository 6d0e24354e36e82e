"""MPI-IO on file systems that the tests mount in namespaces of their own, and the cases that need a job each."""

import os
import re
import shutil
import subprocess

import pytest
from cluster import BUILD, MPIRUN, SOURCE, Cluster, Unavailable

PROGRAM = BUILD / "mpi_tests/io/io_tests"


@pytest.fixture(params=[1, 3], ids=["one host", "three hosts"])
def cluster(request):
    try:
        with Cluster(request.param) as made:
            yield made
    except Unavailable as reason:
        pytest.skip(str(reason))


def mount(cluster, kind, mebibytes):
    folder, image = cluster.folder / "mounted", cluster.folder / "image"
    folder.mkdir()
    if kind != "ext4":
        cluster.configure(f"mount -t {kind} -o size={mebibytes}m none {folder}")
        return folder
    if os.getuid() != 0 or not os.path.exists("/dev/loop-control") or not shutil.which("mkfs.ext4"):
        pytest.skip("a loop device needs root, and mkfs.ext4")
    try:
        cluster.configure(f"mkfs.ext4 -q {image} {mebibytes}m", f"mount -o loop {image} {folder}")
    except subprocess.CalledProcessError:
        pytest.skip("loop devices are not allowed here")
    return folder


def run_cases(cluster, folder, *arguments):
    cluster.output(*cluster.mpirun(4), PROGRAM, *arguments, env={"TEST_DIRECTORY": str(folder)})


@pytest.mark.parametrize("kind", ["tmpfs", "ext4"])
def test_a_full_disk_is_reported_and_hangs_nobody(cluster, kind):
    run_cases(cluster, mount(cluster, kind, 8), "[full]")


@pytest.mark.parametrize("cluster", [1], indirect=True)
def test_a_file_system_in_the_page_cache_takes_scattered_writes(cluster):
    run_cases(cluster, mount(cluster, "tmpfs", 256), "[local],random accesses leave*")


@pytest.mark.parametrize("cluster", [1], indirect=True)
def test_an_unknown_file_system_is_treated_as_a_remote_one(cluster):
    run_cases(cluster, mount(cluster, "ramfs", 256), "random accesses leave*,what another writer*")


def run(ranks, *command, **options):
    return subprocess.run([MPIRUN, "-n", str(ranks), *command], capture_output=True, text=True, timeout=300, **options)


@pytest.mark.parametrize("tag", ["[large]", "[forbidden]", "[slow storage]"])
def test_a_case_with_a_job_of_its_own(tag):
    job = run(2, PROGRAM, tag)
    assert job.returncode == 0, job.stdout + job.stderr


def test_finalizing_completes_the_writes_that_the_program_has_forgotten(tmp_path):
    assert run(2, PROGRAM, "[unended]", cwd=tmp_path).returncode == 0
    is_whole = (tmp_path / "unended").read_bytes() == b"aaaaaaaabbbbbbbb" * 1_000_000
    assert is_whole


def test_a_hang_report_names_the_call_and_the_file(tmp_path):
    job = run(2, PROGRAM, "[deadlock]", env=os.environ | {"TEST_DIRECTORY": str(tmp_path)})
    assert job.returncode == 123
    assert "MPI_File_write_at_all" in job.stderr
    assert re.search(r"in a collective write on the file '.*/data'", job.stderr), job.stderr


def test_the_example_reads_its_checkpoint_on_any_number_of_ranks(tmp_path):
    subprocess.run([BUILD / "bin/mpicc", SOURCE / "examples/checkpoint.c", "-o", tmp_path / "checkpoint"], check=True)
    missing = run(2, "./checkpoint", "read", "field.dat", cwd=tmp_path)
    assert missing.returncode != 0
    assert "'field.dat': No such file or directory" in missing.stderr
    assert run(6, "./checkpoint", "write", "field.dat", cwd=tmp_path).returncode == 0
    for ranks in 1, 5:
        job = run(ranks, "./checkpoint", "read", "field.dat", cwd=tmp_path)
        assert (job.returncode, job.stdout) == (0, f"{ranks} ranks read step 42 from field.dat: 0 wrong values\n")
