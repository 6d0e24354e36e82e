"""The job that tools/setup builds and runs."""

from project import BIN, MAIN_JOB, assert_is_main_jobs_output, run


def test_each_of_32_ranks_prints_its_place_in_both_splits(tmp_path):
    program = tmp_path / "training_split"
    run(BIN / "mpicxx", MAIN_JOB, "-o", program)
    result = run(BIN / "mpirun", "-np", "32", program)
    assert_is_main_jobs_output(result.stdout)
    assert result.stderr == ""
