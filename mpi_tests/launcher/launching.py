"""Runs Cohort's commands as a user would, and finds every process that they leave behind."""

import contextlib
import os
import re
import select
import signal
import subprocess
import sys
import uuid
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MESON_BUILD_ROOT", SOURCE / "build"))
MPIRUN = BUILD / "bin/mpirun"
SCRIPTED = BUILD / "mpi_tests/launcher/scripted"
LONG_WAITS = BUILD / "mpi_tests/launcher/long_waits"
FAMILY = BUILD / "mpi_tests/dynamic/family"
TIME_LIMIT = 120


def scripted(*parts):
    """mpirun's arguments for parts such as "2 init finalize": a number of ranks, and their actions."""
    words = []
    for part in parts:
        ranks, *actions = part.split()
        words += [":", "-n", ranks, SCRIPTED, *actions]
    return words[1:]


def family(actions):
    return [FAMILY, *actions.split()]


def python(code):
    return [sys.executable, "-ISc", "import os, sys, time\nrank = int(os.environ['PMIX_RANK'])\n" + code]


def with_named_lines(text):
    """Replaces each place in the tests' own programs by the comment that ends its line, as in <receive>."""

    def name(place):
        line = (Path(__file__).parent / place[1]).read_text().splitlines()[int(place[2]) - 1]
        return f"<{line.partition('// ')[2]}>"

    return re.sub(r"\S*\b((?:scripted|long_waits)\.cpp):(\d+)", name, text)


def read_until(stream, wanted, count=1):
    """Reads from a pipe or a terminal until the bytes have come so many times."""
    seen = b""
    while seen.count(wanted) < count:
        assert select.select([stream], [], [], TIME_LIMIT)[0], f"got only {seen}"
        more = os.read(stream.fileno(), 1)
        assert more, f"got only {seen}"
        seen += more
    return seen


class Shell:
    """A working directory and an environment, with a mark in it that every descendant inherits."""

    def __init__(self, directory):
        self.directory = directory
        foreign = (
            "COHORT_",
            "SLURM_",
            "PMIX_",
            "PMI_",
            "PBS_",
            "LSB_",
            "PE_HOSTFILE",
            "MPIEXEC_",
            "MPIRUN_",
            "LD_LIBRARY_PATH",
        )  # Meson sets the last.
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        self.environment["LAUNCHER_TEST"] = self.mark = uuid.uuid4().hex

    def _options(self, options):
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.directory}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        return defaults | options | {"env": self.environment | options.get("env", {})}

    def run(self, *command, text=True, **options):
        return subprocess.run(list(map(str, command)), text=text, timeout=TIME_LIMIT, **self._options(options))

    def output(self, *command, **options):
        """Of a command that must succeed."""
        result = self.run(*command, **options)
        assert result.returncode == 0, (result.stdout, result.stderr)
        return result.stdout

    def start(self, *command, **options):
        return subprocess.Popen(list(map(str, command)), bufsize=0, **self._options(options))

    def survivors(self):
        found = []
        for path in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if self.mark.encode() in (path / "environ").read_bytes():
                    found.append(int(path.name))
        return found

    def wait_until_gone(self, processes):
        for process in processes:
            with contextlib.suppress(ProcessLookupError), os.fdopen(os.pidfd_open(process)) as handle:
                assert select.select([handle], [], [], TIME_LIMIT)[0], f"process {process} lives on"

    def kill_survivors(self):
        for process in self.survivors():
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
