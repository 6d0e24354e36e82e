"""Runs profiled jobs, and reads what they have written."""

import json
from pathlib import Path

from launching import BUILD, MPIRUN

HERE = Path(__file__).resolve().parent
KNOWN = BUILD / "mpi_tests/analysis/known"
MILLISECOND = 1_000_000
LATENESS = 400 * MILLISECOND  # That of known.c.
FILES = ["index.html", "profile.json", "trace.json"]


def place(comment, file="known.c"):
    """That of the line which ends with this comment."""
    lines = (HERE / file).read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if line.endswith((f"// {comment}", f"! {comment}"))]
    return f"{file}:{number}"


def is_about(time, expected):
    """A busy machine can delay either side of a wait."""
    return expected / 2 < time < expected * 5


def assert_fits_a_screen(text):
    lines = text.splitlines()
    assert 0 < len(lines) <= 40
    assert [line for line in lines if not line.startswith("cohort: ") or len(line) > 120] == []


class Profile(dict):
    def __init__(self, directory, result=None):
        super().__init__(json.loads((directory / "profile.json").read_text()))
        self.directory = directory
        self.screen = result and result.stderr

    def site(self, function, where):
        [site] = [site for site in self["sites"] if (site["function"], Path(site["place"]).name) == (function, where)]
        return site

    def longest_wait(self, site):
        return next(wait for wait in self["waits"] if self["sites"][wait["site"]] is site)

    def findings(self):
        return {finding["kind"] for finding in self["findings"]}

    def trace(self):
        return json.loads((self.directory / "trace.json").read_text())

    def calls(self, where=None):
        calls = [event for event in self.trace()["traceEvents"] if event["ph"] == "X"]
        return [call for call in calls if where in (None, Path(call["args"]["place"]).name)]


def profile_of(shell, *arguments, status=0, **options):
    result = shell.run(MPIRUN, "--profile-dir", "out", *arguments, **options)
    assert result.returncode == status, result.stderr
    return Profile(shell.directory / "out", result)
