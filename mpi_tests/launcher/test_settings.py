"""One table of settings feeds the environment variables, cohort-info and the docs."""

import re

import pytest
from launching import BUILD, MPIRUN, SOURCE, scripted

INFO = BUILD / "bin/cohort-info"


def test_the_settings_page_is_current(shell):
    page = (SOURCE / "docs/settings.md").read_text()
    assert page == shell.output(INFO, "--markdown"), "run: build/bin/cohort-info --markdown > docs/settings.md"


def test_cohort_info_shows_the_build_the_topology_and_each_value(shell):
    environment = {"COHORT_UNEXPECTED_LIMIT": "1G", "HWLOC_SYNTHETIC": "package:2 core:4 pu:2"}
    output = shell.output(INFO, env=environment)
    assert re.match(r"Cohort \d+\.\d+\.\d+, MPI 5\.0", output)
    assert re.search(r"Packages +2\n.*Cores +8\n +Hardware threads +16\n", output, re.DOTALL)
    assert "  COHORT_UNEXPECTED_LIMIT=1G (default: '64M')\n      How much memory" in output
    assert "  COHORT_SINGLE_COPY=on\n" in output
    assert "  shm_eager_bytes_sent\n      Bytes sent eagerly over shared memory." in output
    assert "\nEvents\n  message_sent\n" in output
    assert "\nCategories\n  cohort " in output


@pytest.mark.parametrize("as_option", [False, True])
def test_a_bad_value_stops_the_job_before_it_starts(shell, as_option):
    options, environment = (
        (["-x", "COHORT_SINGLE_COPY=maybe"], {}) if as_option else ([], {"COHORT_SINGLE_COPY": "maybe"})
    )
    result = shell.run(MPIRUN, *options, "-n", 4, "echo", "started", env=environment)
    [line] = result.stderr.splitlines()
    assert line.startswith("cohort: COHORT_SINGLE_COPY is 'maybe', but must be on or off")
    assert (result.returncode, result.stdout) == (2, "")


def test_a_complaint_is_one_short_line_whatever_the_variable_holds(shell):
    noise = "\x1b[2J\n" + "x" * 100_000
    result = shell.run(MPIRUN, "true", env={"COHORT_BACKTRACE": noise, f"COHORT_{noise}": "on"})
    [warning, error] = result.stderr.splitlines()
    assert re.fullmatch(r"cohort: COHORT_\\x1b\[2J\\x0ax{,200}\.\.\. is not a setting; cohort-info lists them", warning)
    assert re.match(r"cohort: COHORT_BACKTRACE is '\\x1b\[2J\\x0ax{,200}\.\.\.', but must be", error)


def test_a_misspelt_name_gets_one_warning(shell):
    result = shell.run(MPIRUN, *scripted("2 init finalize", "2 init finalize"), env={"COHORT_SINGEL_COPY": "on"})
    assert result.stderr == "cohort: COHORT_SINGEL_COPY is not a setting; did you mean COHORT_SINGLE_COPY?\n"
    assert result.returncode == 0
