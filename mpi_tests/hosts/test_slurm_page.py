"""The batch scripts of docs/slurm.md run as they are printed, and with the other launcher that the page offers."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from cluster import BUILD, SOURCE

pytestmark = pytest.mark.slow

PAGE = (SOURCE / "docs/slurm.md").read_text()
PLAIN, HYBRID = re.findall(r"^```bash\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)


def compile_example(name, *options):
    return subprocess.run([BUILD / "bin/mpicc", *options, SOURCE / f"examples/{name}.c", "-o", name]).returncode


def variants(script, program):
    """The script itself, and then with its last line replaced by each command for its program in the page's text."""
    commands = re.findall(rf"`([^`]* \./{program})`", PAGE)
    assert commands
    return [script, *("\n".join([*script.splitlines()[:-1], command, ""]) for command in commands)]


def submit(slurm, script):
    Path("job.sh").write_text(script)
    path = {"PATH": f"{BUILD}/bin{os.pathsep}{slurm.environment['PATH']}"}
    result = slurm.run("sbatch", "--wait", "--output=job.out", "job.sh", env=path)
    assert result.returncode == 0, result.stderr + Path("job.out").read_text()
    return sorted(Path("job.out").read_text().splitlines())


def test_the_batch_script_starts_a_rank_for_each_task(slurm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert compile_example("halves") == 0
    for script in variants(PLAIN, "halves"):
        assert submit(slurm, script) == [f"rank {rank}: my half adds up to {2 + rank % 2 * 2}" for rank in range(4)]


@pytest.mark.unsanitized("the OpenMP runtime is not built with them")
def test_the_hybrid_script_gives_each_rank_its_threads(slurm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if compile_example("hybrid", "-fopenmp") != 0:
        pytest.skip("the compiler has no OpenMP")
    for script in variants(HYBRID, "hybrid"):
        assert submit(slurm, script) == [f"rank {rank}: 2 threads, sum 499999500000" for rank in range(2)]
