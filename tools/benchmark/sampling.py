"""Launches the benchmark's programs, and reads samples from what they print."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cells import Cell, Method
from implementations import Implementation
from results import Results, Sample

SECONDS_PER_JOB = 180  # Beyond the time that a job is asked to spend.


class JobError(Exception):
    """An implementation could not run a cell."""


@dataclass(frozen=True)
class Job:
    """A job that has ended."""

    status: int
    output: str
    errors: str
    seconds: float

    @property
    def complaint(self) -> str:
        lines = [line.strip() for line in (self.errors or self.output).splitlines() if re.search("[a-zA-Z]", line)]
        return f"status {self.status}: {' | '.join(lines[:3])[:300] or 'no message'}"

    def figure(self) -> float:
        if not (match := re.search(r"^figure (\S+)$", self.output, re.MULTILINE)):
            raise JobError(self.complaint)
        return float(match[1])


def run_job(command: list[str], environment: dict[str, str], time_limit: float) -> Job:
    pipe = subprocess.PIPE
    start = time.perf_counter()
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=True
    ) as launcher:
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                launcher.communicate(timeout=time_limit)
        finally:
            stop(launcher)
        output, errors = (text.decode(errors="replace") for text in launcher.communicate())
    return Job(launcher.returncode, output, errors, time.perf_counter() - start)


def stop(launcher: "subprocess.Popen[bytes]") -> None:
    """Asks first, since only the launcher knows where its ranks are."""
    if launcher.poll() is None:
        launcher.terminate()
        try:
            launcher.wait(5)
        except subprocess.TimeoutExpired:
            os.killpg(launcher.pid, signal.SIGKILL)


@dataclass(frozen=True)
class Sampler:
    results: Results
    folder: Path  # For the programs.
    seconds_per_cell: float
    disk: Path | None = None  # For the files of the group "disk", if not `folder`.
    peers: Sequence[Implementation] = ()  # For the cells in which Cohort runs their binaries.

    def program(self, implementation: Implementation, cell: Cell) -> str:
        by_method = {Method.BATCHES: "measure", Method.FAULT: "faults"}
        name = "cpp_api" if cell.group == "cpp" else by_method.get(cell.method, "job")
        builder = next((peer for peer in self.peers if peer.name == cell.binary_for), implementation)
        return str(builder.build(name, self.folder))

    def sample(self, implementation: Implementation, cells: list[Cell]) -> None:
        """Samples cells that share their method, rank count and transport. One that fails does not lose the others."""
        if cells[0].method is Method.BATCHES:
            together = [cell for cell in cells if not cell.needs_own_job]
            for job in together, *([cell] for cell in cells if cell.needs_own_job):
                while job:
                    job = self.time_batches(implementation, job)
            return
        for cell in cells:
            try:
                self.results.add(cell, implementation.name, [Sample(self.measure_job(implementation, cell))])
            except JobError as error:
                self.results.failures[cell][implementation.name] = str(error)

    def time_batches(self, implementation: Implementation, cells: list[Cell]) -> list[Cell]:
        """Runs the cells in one job, and returns those that it did not reach."""
        seconds = self.seconds_per_cell * (1 if cells[0].ranks == 2 else 3)
        arguments = [cells[0].mode, str(seconds), *(cell.argument for cell in cells)]
        command, environment = implementation.launch(cells[0], [self.program(implementation, cells[0]), *arguments])
        parents = {"tmpfs": Path("/dev/shm"), "disk": self.disk or self.folder}
        with tempfile.TemporaryDirectory(dir=parents.get(cells[0].group)) as files:
            job = run_job(command, environment | {"BENCHMARK_FILES": files}, SECONDS_PER_JOB + 2 * seconds * len(cells))

        reports = re.split(r"^cell .*$", job.output, flags=re.MULTILINE)[1:]
        finished = [report for report in reports if "done" in report.splitlines()]
        for cell, report in zip(cells, finished):
            rows = re.findall(r"^sample (\S+) (\S+) (\S+)$", report, re.MULTILINE)
            self.results.add(cell, implementation.name, [Sample(*map(float, row)) for row in rows])

        left = cells[len(finished) :]
        # A job that never began a cell would fail on the others too. One that ended badly after all blames the last.
        blamed = left[:1] if reports else left
        for cell in blamed or (cells[-1:] if job.status != 0 else []):
            self.results.failures[cell][implementation.name] = job.complaint
        return left[len(blamed) :]

    def measure_job(self, implementation: Implementation, cell: Cell) -> float:
        def run(*tool: str) -> Job:
            launch = implementation.launch(cell, [*tool, self.program(implementation, cell), cell.operation])
            job = run_job(*launch, SECONDS_PER_JOB)
            if job.status != 0 and cell.method is not Method.FAULT:  # There Open MPI has the victim's status.
                raise JobError(job.complaint)
            return job

        if cell.method is Method.WALL_CLOCK:
            return 1000 * run().seconds
        if cell.method in (Method.MEMORY, Method.FAULT):
            return run().figure()
        with tempfile.TemporaryDirectory() as folder:
            options = f"--toggle-collect=counted_{cell.operation}", f"--callgrind-out-file={folder}/%p"
            calls = run("valgrind", "--quiet", "--tool=callgrind", *options).figure()
            profiles = "".join(path.read_text() for path in Path(folder).iterdir())
        return sum(map(int, re.findall(r"^totals: (\d+)", profiles, re.MULTILINE))) / calls
