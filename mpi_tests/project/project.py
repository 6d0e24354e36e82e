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


def code_blocks(page, *languages):
    """The lines of each block in one of these languages on a page of Markdown."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [text.splitlines() for language, text in blocks if language in languages]


def assert_is_main_jobs_output(text):
    def expected_line(rank):
        data, model = range(rank % 4, 32, 4), range(rank // 4 * 4, rank // 4 * 4 + 4)
        return (
            f"world {rank:2}/32 | data: color {rank % 4}, rank {rank // 4}/8, sum {sum(data):3}"
            f" | model: color {rank // 4}, rank {rank % 4}/4, sum {sum(model):3}"
        )

    assert sorted(text.splitlines()) == [expected_line(rank) for rank in range(32)], text
