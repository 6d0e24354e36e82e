"""The manual's commands that build, install, pack and measure Cohort, as a new user types them.

They build all of Cohort again, so only `.ci/full fresh-clone` runs this.
"""

import re

import pytest
from project import CHECKOUT, PAGES, README, assert_is_main_jobs_output, commands_of, repository_of, run

# The test leaves the system's packages alone, so apt only says what it would do.
SUDO = 'sudo() { "$1" --simulate "${@:2}"; }'


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    run("git", "clone", repository_of(CHECKOUT, folder / "origin.git"), folder / "clone")
    (folder / "clone/external").symlink_to(CHECKOUT / "external")
    return folder / "clone"


def output_of(page, clone):
    lines = commands_of(page, setting_up=True)
    lines = [line for line in lines if not line.startswith("tools/setup test")]  # That is the step "tests".
    lines = [re.sub(r"run\.py", "run.py --rounds 1 --seconds 0.001", line) for line in lines]
    script = "\n".join([SUDO, *lines]).replace("$HOME", str(clone.parent))
    return run("bash", "-ec", script, cwd=clone, timeout=3000).stdout


def test_the_readmes_first_command_runs_the_main_job(clone):
    assert_is_main_jobs_output("\n".join(re.findall(r"^world .*", output_of(README, clone), re.MULTILINE)))


def test_it_installs_into_a_folder_and_as_a_package(clone):
    output = output_of(CHECKOUT / "docs/install.md", clone)
    assert re.search(rf"Libraries +{re.escape(str(clone.parent))}/cohort/lib\n", output)
    assert re.search(r"^Inst cohort ", output, re.MULTILINE)
    assert not re.search(r"^Remv ", output, re.MULTILINE)


def test_the_benchmark_compares_it_with_its_peers(clone):
    output_of(CHECKOUT / "docs/benchmark.md", clone)
    table = (clone / "build/benchmark/results.md").read_text()
    assert re.search(r"^\| Cell +\| Unit \| cohort +\| ucx +\| Ratio", table, re.MULTILINE)
    assert re.search(r"^\| shm/fresh:48K +\| µs +\|[^|]*\d[^|]*\|[^|]*\d[^|]*\|", table, re.MULTILINE)


def test_no_other_page_has_such_commands():
    assert {page.stem for page in PAGES if commands_of(page, setting_up=True)} == {"README", "install", "benchmark"}
