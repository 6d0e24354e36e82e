"""Reads bindings/api/descriptions.txt, whose head explains its notation, and finds the words for each function.

It refuses a function or an argument that has no words, and words that name something which does not exist.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from string import Template

import table
from table import Function, Parameter

FILE = table.TABLE / "descriptions.txt"
DOCS = table.TABLE.parents[1] / "docs"
MPI_NAME = r"\bMPIX?_\w+"
ARGUMENT = r"\*(\w+)\*"

OBJECTS = {
    "Comm": "communicator",
    "Errhandler": "error handler",
    "File": "file",
    "Group": "group",
    "Info": "info object",
    "Message": "message",
    "Op": "operation",
    "Request": "request",
    "Session": "session",
    "Type": "datatype",
    "Win": "window",
}

# The forms that take their words from another function. The groups of each pattern spell that function's name.
FORMS = {
    "nonblocking": r"I(.*)|(\w+?_)i(.*)",
    "persistent": r"(.*)_init",
    "split_begin": r"(.*)_begin",
    "split_end": r"(.*)_end",
    "with_request": r"R(.*)",
    "old_large_count": r"(.*)_x",
}


@dataclass
class Words:
    """What an entry says. The glossary and the head of a section have only arguments and choices."""

    summary: str = ""
    text: str = ""
    arguments: dict[str, str] = field(default_factory=dict)
    choices: list[str] = field(default_factory=list)
    docs_page: str = ""


@dataclass(frozen=True)
class Description:
    summary: str
    paragraphs: list[str]
    arguments: list[tuple[Parameter, str]]
    choices: list[str]
    docs_page: str
    base: str  # The function whose entry this comes from: itself, unless it is one of the FORMS.


def _family(entry: str) -> Iterator[str]:
    """An entry for {Comm,Win}_set_name stands for two."""
    family = re.match(r"\{(.*?)\}", entry)
    if family is None:
        yield entry
        return
    for kind in family[1].split(","):
        yield Template(kind + entry[family.end() :]).substitute(Kind=kind, object=OBJECTS[kind])


def _add_items(words: Words, text: str) -> None:
    description, *items = re.split(r"\n *(?=[-+] )", "\n" + text)
    words.text = " ".join(description.split())
    for item in (" ".join(item.split()) for item in items):
        if item.startswith("+"):
            words.choices.append(item[2:])
        else:
            names, _, meaning = item[2:].partition(": ")
            words.arguments |= dict.fromkeys(names.split(", "), meaning)


def _entries(text: str) -> Iterator[tuple[str, Words]]:
    """Each entry by its name, with what the head of its section adds."""
    section = Words()
    for block in re.split(r"\n(?=\S)", re.sub(r"(?m)^#.*\n", "", text).strip()):
        for entry in _family(block):
            heading, _, rest = entry.partition("\n")
            if heading.startswith("["):
                section = Words(docs_page=heading.partition("]")[2].strip())
                _add_items(section, rest)
                if heading == "[Glossary]":
                    yield "Glossary", section
            else:
                name, _, summary = heading.partition(": ")
                words = Words(summary, arguments=dict(section.arguments), docs_page=section.docs_page)
                _add_items(words, rest)
                words.choices += section.choices
                yield name, words


def _form_of(stem: str, entries: dict[str, Words]) -> tuple[str, Words]:
    """The entry that a function with none of its own derives from, and the words of its form."""
    for form, pattern in FORMS.items():
        if match := re.fullmatch(pattern, stem):
            base = "".join(match.groups("")).capitalize()
            if base in entries:
                return base, entries[form]
    raise ValueError(f"{FILE.name} has no entry for MPI_{stem}")


def _describe(functions: list[Function], entries: dict[str, Words]) -> Description:
    stem = functions[0].stem
    base, form = (stem, None) if stem in entries else _form_of(stem, entries)
    words = entries[base]
    if not (words.summary and words.text):
        raise ValueError(f"{FILE.name} does not say what MPI_{base} does")
    summary, paragraphs = words.summary, [words.text]
    if form:
        summary = Template(form.summary).substitute(summary=summary)
        what_base_does = f"MPI_{base} {words.text[0].lower()}{words.text[1:]}"
        paragraphs = [Template(form.text).substitute(base=f"MPI_{base}"), what_base_does]

    meanings = entries["Glossary"].arguments | words.arguments | (form.arguments if form else {})
    arguments = []
    for parameter in functions[-1].parameters:  # A large-count form has every argument of the plain one.
        if not meanings.get(parameter.name):
            raise ValueError(f"{FILE.name} has no words for the argument {parameter.name} of MPI_{stem}")
        arguments.append(
            (parameter, meanings[parameter.name] + " Matters only at the root." * ("root" in parameter.notes))
        )
    return Description(summary, paragraphs, arguments, words.choices, words.docs_page, f"MPI_{base}")


def _check(entries: dict[str, Words], pages: dict[str, list[Function]]) -> None:
    known = {each.name for each in (*table.all_functions(), *table.callbacks())}
    known |= {constant.name for constant in table.constants() + table.extension_constants()}
    known |= {"MPI_Aint", "MPI_Count", "MPI_ERROR"}
    by_stem = {functions[0].short_name: functions for functions in pages.values()}
    for name, words in entries.items():
        text = " ".join([words.text, *words.choices, *words.arguments.values()])
        unknown = set(re.findall(MPI_NAME, text)) - known
        if words.docs_page and not (DOCS / words.docs_page).exists():
            unknown.add(words.docs_page)
        if name in by_stem:
            parameters = {parameter.name for parameter in by_stem[name][-1].parameters}
            shown = [words.text, *words.choices, *(words.arguments.get(each, "") for each in parameters)]
            unknown |= set(re.findall(ARGUMENT, " ".join(shown))) - parameters
        elif name not in (*FORMS, "Glossary"):
            unknown.add(f"MPI_{name}")
        if unknown:
            raise ValueError(f"the entry for {name} in {FILE.name} names what does not exist: {sorted(unknown)}")


def pages() -> dict[str, list[Function]]:
    """Each function by its name, with its large-count form if it has one."""
    found: dict[str, list[Function]] = {}
    for function in table.all_functions():
        found.setdefault(function.name.removesuffix("_c"), []).append(function)
    return found


def descriptions(text: str) -> dict[str, Description]:
    entries: dict[str, Words] = {}
    for name, words in _entries(text):
        if entries.setdefault(name, words) is not words:
            raise ValueError(f"{FILE.name} has two entries for {name}")
    by_name = pages()
    _check(entries, by_name)
    return {name: _describe(functions, entries) for name, functions in by_name.items()}
