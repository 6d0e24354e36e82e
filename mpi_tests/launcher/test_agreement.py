"""Ranks that differ in what they see or are told still choose the same algorithms."""

import pytest
from launching import BUILD, MPIRUN


@pytest.mark.parametrize("chapter", ["coll", "comm", "session"])
@pytest.mark.parametrize("settings", ["on off off off", "off off on off"])
def test_ranks_may_disagree_on_whether_their_host_is_oversubscribed(shell, chapter, settings):
    program = [BUILD / f"mpi_tests/{chapter}/{chapter}_tests"]
    if chapter == "comm":
        program += ["--thread-multiple", "~[.],[threads]"]
    words = []
    for setting in settings.split() + ["off"] * (chapter != "session"):
        words += [":", "-n", 1, "env", f"COHORT_OVERSUBSCRIBED={setting}", *program]
    shell.output(MPIRUN, *words[1:])
