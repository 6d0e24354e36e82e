#!/usr/bin/env python3
"""Runs the stress program once for each seed. A seed also chooses the number of ranks, the settings and the victim."""

import argparse
import contextlib
import random
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "hosts"))

from cluster import BUILD, SKIPPED, TIME_LIMIT, Cluster, Unavailable, finish

STRESS = BUILD / "mpi_tests/stress/stress"
STEPS = 30
SECONDS_TO_END = 2


class Runner:
    """A cluster whose jobs have folders of their own for temporary files, so that what they leave can be seen."""

    def __init__(self, cluster, transport):
        self.cluster = cluster
        self.transport = transport
        self.folders = temporary, shared = cluster.folder / "tmp", cluster.folder / "shm"
        for folder in self.folders:
            folder.mkdir()
        cluster.configure(f"mount --bind {shlex.quote(str(shared))} /dev/shm")
        self.mark = f"TMPDIR={temporary}".encode()

    def leftovers(self):
        found = [str(path) for folder in self.folders for path in folder.iterdir()]
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if self.mark in (process / "environ").read_bytes():
                    found.append((process / "cmdline").read_text().replace("\0", " "))
        return found

    def expect_nothing_left_by(self, deadline):
        while left := self.leftovers():
            assert time.monotonic() < deadline, f"the job left {left}"
            time.sleep(0.01)

    def run_seed(self, seed, mode):
        generator = random.Random(seed)
        ranks = generator.choice([3, 4, 6] if self.transport == "hosts" else [2, 2, 3, 4, 5, 7])
        victim = generator.randrange(ranks)
        settings = {
            "COHORT_TRANSPORT": "ofi" if self.transport == "ofi" else "shm,ofi",
            "COHORT_SINGLE_COPY": generator.choice(["on", "off"]),
            "COHORT_UNEXPECTED_LIMIT": generator.choice(["64M", "100K", "0"]),
            "COHORT_ASYNC_PROGRESS": generator.choice(["on", "on", "on", "on", "off"]),
            "TMPDIR": str(self.folders[0]),
        }
        if mode == "survive":
            return self.survive(
                seed, ranks, generator.sample(range(ranks), generator.randint(1, min(3, ranks - 1))), settings
            )
        kills = mode == "kill"
        shared_file = self.cluster.folder / "absences"
        shared_file.unlink(missing_ok=True)
        absences = [f"--absences={shared_file}"] if settings["COHORT_ASYNC_PROGRESS"] == "on" else []
        command = [*self.cluster.mpirun(ranks), STRESS, *absences, seed, STEPS, *([victim] if kills else [])]
        job = finish(self.cluster.start(*command, env=settings))
        ended = time.monotonic()
        details = f"{settings} {shlex.join(map(str, command))}: status {job.returncode}\n{job.stdout}{job.stderr}"
        if not kills:
            assert (job.returncode, job.stdout, job.stderr) == (0, "", ""), details
            self.expect_nothing_left_by(ended + SECONDS_TO_END)
            return 0

        assert job.returncode == 137, details
        assert f"rank {victim}" in job.stderr, details
        assert "stress:" not in job.stderr, details
        death = float(job.stdout)
        assert ended - death < SECONDS_TO_END, f"it ended {ended - death:.2f} s after the kill: {details}"
        self.expect_nothing_left_by(death + SECONDS_TO_END)
        return ended - death

    def survive(self, seed, ranks, victims, settings):
        launch = [*self.cluster.mpirun(ranks), "--with-ft", "ulfm", "--timeout", TIME_LIMIT // 2]
        command = [*launch, "--initial-errhandler", "mpi_errors_return", STRESS, "--survive", seed, STEPS, *victims]
        job = finish(self.cluster.start(*command, env=settings))
        details = f"{settings} {shlex.join(map(str, command))}: status {job.returncode}\n{job.stdout}{job.stderr}"
        assert job.returncode == 0, details
        assert len(job.stdout.splitlines()) == len(victims), details
        for line in job.stderr.splitlines():
            assert re.fullmatch(r"cohort: ranks? [-\d, and]+ ha(s|ve) failed: .*SIGKILL.*", line), details
        self.expect_nothing_left_by(time.monotonic() + SECONDS_TO_END)
        return 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["check", "kill", "survive"])
    parser.add_argument("transport", choices=["shm", "ofi", "hosts"])
    parser.add_argument("--first", type=int, default=0, help="the first seed (default: %(default)s)")
    parser.add_argument("--seeds", type=int, default=1, help="how many (default: %(default)s)")
    parser.add_argument("--new-libfabric", action="store_true", help="use the one in external/libfabric")
    options = parser.parse_args()
    slowest = 0
    with Cluster(3 if options.transport == "hosts" else 1) as cluster:
        if options.new_libfabric:
            cluster.use_new_libfabric()
        runner = Runner(cluster, options.transport)
        for seed in range(options.first, options.first + options.seeds):
            try:
                slowest = max(slowest, runner.run_seed(seed, options.mode))
            except (AssertionError, subprocess.TimeoutExpired) as failure:
                sys.exit(f"seed {seed} failed: {failure}")
    ending = f"; the slowest job ended {slowest:.2f} s after its kill" if options.mode == "kill" else ""
    print(f"{options.seeds} seeds passed{ending}")


if __name__ == "__main__":
    try:
        main()
    except Unavailable as reason:
        print(f"skipped: {reason}", file=sys.stderr)
        sys.exit(SKIPPED)
