"""The manual's programs are real ones, its commands work, and its links and man pages are sound."""

import os
import re
import shutil
from pathlib import Path

import interface
import pytest
from project import BIN, BUILD, CHECKOUT, EXAMPLES, code_blocks, run

README = CHECKOUT / "README.md"
PAGES = [README, *sorted(CHECKOUT.glob("docs/*.md"))]
MAN = CHECKOUT / "docs/man"


def name_of(page):
    return page.name


def scripts_of(page):
    """The blocks of Cohort's own commands. The others build, install or measure it."""
    return [lines for lines in code_blocks(page, "sh") if re.match(r"(build/bin/)?(mpi[a-z]+|cohort-info)\b", lines[0])]


@pytest.mark.usefixtures("as_a_user")
@pytest.mark.parametrize("page", filter(scripts_of, PAGES), ids=name_of)
def test_the_commands_of_a_page_work(page):
    lines = [line for script in scripts_of(page) for line in script]
    if not all((BIN / Path(line.split()[0]).name).exists() for line in lines):
        pytest.skip("the binding is not built")
    Path("examples").symlink_to(EXAMPLES)
    Path("build").symlink_to(BUILD)
    result = run("sh", "-ec", "\n".join(lines), environment={"PATH": f"{BIN}:{os.environ['PATH']}"})
    assert result.stdout
    assert result.stderr == ""
    for shown in code_blocks(page, "output"):
        assert set(shown) <= set(result.stdout.splitlines())


def test_every_line_of_a_program_comes_from_an_example():
    examples = [{line.strip() for line in path.read_text().splitlines()} for path in EXAMPLES.iterdir()]
    for page in PAGES:
        for block in code_blocks(page, "c", "cpp", "fortran", "java"):
            lines = {line.strip() for line in block}
            assert any(lines <= example for example in examples), (page.name, block)


def test_every_link_leads_somewhere():
    for page in PAGES:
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
    assert run("mandoc", "-T", "lint", "-W", "warning", *MAN.iterdir()).stdout == ""
