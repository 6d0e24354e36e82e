"""The manual's programs are real ones, its commands work, and its links and man pages are sound."""

import os
import re
import shutil
from pathlib import Path

import interface
import pytest
from project import BIN, BUILD, CHECKOUT, EXAMPLES, PAGES, README, code_blocks, commands_of, run

CONTRIBUTING = CHECKOUT / "CONTRIBUTING.md"
MAN = CHECKOUT / "docs/man"
SKIPPED = 77  # The status of a test's tool that this machine cannot run.


def has_usable_openmp():
    """Clang's runtime is a package of its own, and no runtime is built with the sanitizers."""
    program = "#include <omp.h>\nint main(void) { return omp_get_max_threads(); }"
    compiler = run(BIN / "mpicc", "-fopenmp", "-xc", "-", "-o", "probe", input=program, status=None)
    return compiler.returncode == 0 and os.environ.get("SANITIZED") != "true"


def output_of(lines):
    commands = {Path(line.split()[0]).name for line in lines}
    if any(name in commands and not (BIN / name).exists() for name in ("mpifort", "mpijavac")):
        pytest.skip("the binding is not built")
    if any("-fopenmp" in line for line in lines) and not has_usable_openmp():
        pytest.skip("this build cannot use OpenMP")
    result = run("sh", "-ec", "\n".join(lines), environment={"PATH": f"{BIN}:{os.environ['PATH']}"}, status=None)
    if result.returncode == SKIPPED:
        pytest.skip(result.stderr)
    # PRRTE warns of a harmless race of its own, whenever its ssh has started before it gets to run again.
    errors = re.sub(r".* plm:ssh: Warning: setpgid.*\n", "", result.stderr)
    assert (result.returncode, errors) == (0, ""), result.stdout
    return result.stdout.replace(f"{Path.cwd()}/", "").splitlines()  # Clang records a source's whole path.


@pytest.mark.usefixtures("as_a_user")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands_of(page, setting_up=False)], ids=lambda page: page.name
)
def test_the_commands_of_a_page_work(page):
    """test_fresh_clone.py runs the rest. A block marked bash needs Slurm, bubblewrap or mpi4py."""
    if page.name == "benchmark.md" and os.environ.get("SANITIZED") == "true":
        pytest.skip("a sanitized build is not for measuring")
    for name, folder in {"examples": EXAMPLES, "mpi_tests": CHECKOUT / "mpi_tests", "build": BUILD}.items():
        Path(name).symlink_to(folder)
    output = output_of(commands_of(page, setting_up=False))
    assert output
    for shown in code_blocks(page, "output"):
        assert set(shown) <= set(output)


@pytest.mark.usefixtures("as_a_user")
@pytest.mark.parametrize(
    "name", [pytest.param("mpicc.1", marks=pytest.mark.unsanitized("it chooses another compiler")), "mpirun.1"]
)
def test_the_examples_of_a_man_page_work(name):
    [examples] = re.findall(r"^\.EX\n(.*?)^\.EE$", (MAN / name).read_text(), re.MULTILINE | re.DOTALL)
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    output_of(examples.replace("\\-", "-").splitlines())


def test_every_line_of_a_program_comes_from_an_example():
    examples = [{line.strip() for line in path.read_text().splitlines()} for path in EXAMPLES.iterdir()]
    for page in PAGES:
        for block in code_blocks(page, "c", "cpp", "fortran", "java", "python"):
            lines = {line.strip() for line in block}
            assert any(lines <= example for example in examples), (page.name, block)


def test_the_guides_to_the_source_name_real_files_and_quote_real_code():
    for page in (CONTRIBUTING, CHECKOUT / "docs/architecture.md"):
        paths = re.findall(r"`((?!build/)\w+/[\w/]+\.\w+)`", page.read_text())
        assert len(paths) > 10
        assert [path for path in paths if not ((CHECKOUT / path).exists() or (CHECKOUT / "src" / path).exists())] == []
    sources = [path.read_text().split() for path in (CHECKOUT / "src").rglob("*.cpp")]
    quotes = re.findall(r"```cpp\n(.*?)```", CONTRIBUTING.read_text(), re.DOTALL)
    assert quotes
    for quote in quotes:
        assert any(" ".join(quote.split()) in " ".join(words) for words in sources), quote


def test_every_link_leads_somewhere():
    for page in [*PAGES, CONTRIBUTING]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], page.name


def test_the_readme_links_to_every_page():
    assert set(re.findall(r"\(docs/(\w+\.md)", README.read_text())) == {page.name for page in PAGES[1:]}


def test_every_command_has_a_man_page_with_all_its_options(installed):
    for command, option, *_ in map(str.split, interface.recorded("commands")):
        if (installed / "bin" / command).exists():
            text = (installed / f"share/man/man1/{command}.1").read_text().replace("\\-", "-")
            assert command == "mpijavac" or re.search(rf" {re.escape(option)}\s", text), (command, option)


@pytest.mark.skipif(not shutil.which("mandoc"), reason="mandoc is not installed")
def test_the_man_pages_draw_no_warning():
    assert run("mandoc", "-T", "lint", "-W", "warning", *MAN.glob("*.[0-9]")).stdout == ""
