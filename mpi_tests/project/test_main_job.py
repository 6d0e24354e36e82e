"""The README's example, built and run as it says."""

from project import BIN, CHECKOUT, run


def expected_line(rank):
    data, model = range(rank % 4, 32, 4), range(rank // 4 * 4, rank // 4 * 4 + 4)
    return (
        f"world {rank:2}/32 | data: color {rank % 4}, rank {rank // 4}/8, sum {sum(data):3}"
        f" | model: color {rank // 4}, rank {rank % 4}/4, sum {sum(model):3}"
    )


def test_each_of_32_ranks_prints_its_place_in_both_splits(tmp_path):
    program = tmp_path / "training_split"
    run(BIN / "mpicxx", CHECKOUT / "examples/training_split.cpp", "-o", program)
    result = run(BIN / "mpirun", "-np", "32", program)
    assert sorted(result.stdout.splitlines()) == [expected_line(rank) for rank in range(32)]
    assert result.stderr == ""


def test_the_readme_shows_real_lines():
    shown = [line for line in (CHECKOUT / "README.md").read_text().splitlines() if line.startswith("world ")]
    assert shown
    assert set(shown) <= {expected_line(rank) for rank in range(32)}
