"""Where things are, and how to run them."""

import os
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
BUILD = Path(os.environ.get("MESON_BUILD_ROOT", CHECKOUT / "build")).resolve()
BIN = BUILD / "bin"
LIBRARY = BUILD / "src/libmpi_abi.so.1"
EXAMPLES = CHECKOUT / "examples"
MAIN_JOB = EXAMPLES / "training_split.cpp"
README = CHECKOUT / "README.md"
PAGES = [README, *sorted(CHECKOUT.glob("docs/*.md"))]


def run(*command, status=0, environment=None, timeout=500, **options):
    """Runs a command, which must end with `status` unless that is None."""
    result = subprocess.run(
        command, env=os.environ | (environment or {}), capture_output=True, text=True, timeout=timeout, **options
    )
    assert status in (None, result.returncode), f"status {result.returncode}\n{result.stdout}{result.stderr}"
    return result


def install(build, destination):
    """Installs a build under the prefix that it was given, and then moves the tree."""
    stage = destination.with_name("stage")
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", stage)
    return next(stage.glob("**/bin/mpirun")).parents[1].rename(destination)


def man_page_found(commands, *names):
    """The file that man shows to a user who has a folder of commands first in PATH."""
    search = {"PATH": f"{commands}:{os.environ['PATH']}", "MANPATH": ""}
    return Path(run("man", "--where", *names, environment=search).stdout.strip())


def repository_of(folder, destination, tag="tested"):
    """Commits the files of a folder to a new repository, and returns its URL."""
    git = ["git", f"--git-dir={destination}", f"--work-tree={folder}", "-c", "user.name=test", "-c", "user.email="]
    run("git", "init", "--bare", destination)
    run(*git, "add", "--all", cwd=folder)
    run(*git, "commit", "--message=test")
    run(*git, "tag", tag)
    return destination.as_uri()


def code_blocks(page, *languages):
    """The lines of each block in one of these languages on a page of Markdown."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [text.splitlines() for language, text in blocks if language in languages]


def commands_of(page, *, setting_up):
    """A page's blocks of shell, in one list. Those that set Cohort up need a fresh clone, and the others a build."""
    blocks = code_blocks(page, "sh")
    return [line for lines in blocks if lines[0].startswith("tools/setup") == setting_up for line in lines]


def assert_is_main_jobs_output(text):
    def expected_line(rank):
        data, model = range(rank % 4, 32, 4), range(rank // 4 * 4, rank // 4 * 4 + 4)
        return (
            f"world {rank:2}/32 | data: color {rank % 4}, rank {rank // 4}/8, sum {sum(data):3}"
            f" | model: color {rank // 4}, rank {rank % 4}/4, sum {sum(model):3}"
        )

    assert sorted(text.splitlines()) == [expected_line(rank) for rank in range(32)], text
