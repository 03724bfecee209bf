"""The English catalogue against the code that names its entries, and against the fronts that it speaks of."""

import ast
import builtins
import inspect
import re
from string import Formatter

import pytest

from reviewer.messages import catalog
from reviewer.services.jobs import KINDS
from tests.support import REPOSITORY
from tests.test_public import commands, flags, functions

ENTRIES = catalog.entries()
FLAG = r"(?<![\w-])--[a-z][a-z-]+"


@pytest.fixture(scope="module")
def source():
    files = [file for folder in ("reviewer", "db", "models") for file in (REPOSITORY / folder).rglob("*.py")]
    return [(file, node) for file in files for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))]


def wordings(entry, front=None):
    """Every text of an entry, or those that one front can show."""
    if isinstance(entry, str):
        return [entry]
    if front and "other" not in entry:
        return wordings(entry.get(front, entry.get("default")), front)
    return [text for choice in entry.values() for text in wordings(choice, front)]


def fields(key, front=None):
    texts = wordings(ENTRIES[key], front)
    return [(name, spec) for text in texts for _, name, spec, _ in Formatter().parse(text) if name]


def values_needed(key):
    own = {name for name, _ in fields(key) if name[0] != "@"} | (
        {"count"} if "'other':" in repr(ENTRIES[key]) else set()
    )
    return own.union(*(values_needed(name[1:]) for name, _ in fields(key) if name[0] == "@"))


def shown_on(front):
    """The texts that a front can show, but for entries that only another front's wordings include."""
    included = {name[1:] for key in ENTRIES for name, _ in fields(key) if name[0] == "@"}
    reached = {name[1:] for key in ENTRIES for name, _ in fields(key, front) if name[0] == "@"}
    return [(key, text) for key in ENTRIES.keys() - (included - reached) for text in wordings(ENTRIES[key], front)]


def test_every_message_and_error_names_an_entry_and_gives_its_values(source):
    faults, checked = [], 0
    for file, node in source:
        name = getattr(getattr(node, "func", None), "id", "")
        if (name == "Message" or (name.endswith("Error") and not hasattr(builtins, name))) and node.args:
            key, given = node.args[0], {keyword.arg for keyword in node.keywords}
            if isinstance(key, ast.Constant):
                checked += 1
                is_right = key.value in ENTRIES and (None in given or given == values_needed(key.value))
            else:
                is_right = not isinstance(key, ast.JoinedStr) or " " not in getattr(key.values[0], "value", " ")
            faults += [] if is_right else [f"{file.name}:{node.lineno}"]
    assert checked > 400
    assert faults == []


def test_every_entry_is_used(source):
    named = {node.value for _, node in source if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    for folder in ("ui", "agreement"):
        for file in (REPOSITORY / "reviewer" / folder / "templates").glob("*.html"):
            named.update(re.findall(r'"([\w. ]+)"', file.read_text(encoding="utf-8")))
    named.update(name[1:] for key in ENTRIES for name, _ in fields(key) if name[0] == "@")
    families = tuple(text for text in named if re.fullmatch(r"\w+\.[\w.]+[._]", text))  # as in f"jobs.kind.{kind}"
    unused = [key for key in ENTRIES if key not in named and not key.startswith((*families, "screen.", "noun."))]
    assert not unused, " ".join(unused)


def test_every_format_in_an_entry_is_known():
    lists = {"", "and", "or", "some", "clauses", "sentences", "lines", "indented"}
    specs = {spec for key in ENTRIES for _, spec in fields(key)} - lists
    assert [
        spec for spec in specs if f"noun.{spec}" not in ENTRIES and not re.fullmatch(r"[\d.,+<>]*[dfg%]?", spec)
    ] == []


def test_every_kind_of_job_has_a_title():
    assert {key.removeprefix("jobs.kind.") for key in ENTRIES if key.startswith("jobs.kind.")} == set(KINDS)


@pytest.mark.parametrize("front", ["page", "python"])
def test_only_the_command_line_is_told_of_flags(front):
    assert [key for key, text in shown_on(front) if re.search(FLAG, text)] == []


def test_the_flags_and_commands_that_are_named_exist():
    known = {"--project", *(flag for command in commands().values() for flag in flags(command))}
    texts = " ".join(text for _, text in shown_on("cli"))
    assert set(re.findall(FLAG, texts)) - known == set()
    assert set(re.findall(r"`reviewer ([a-z][a-z-]+)", texts)) - set(commands()) == set()


def test_the_methods_and_keywords_that_are_named_exist():
    own = {text for _, text in shown_on("python")} - {text for _, text in shown_on("cli")}
    methods = {name.removeprefix("Project.") for name in functions()}
    keywords = {name for function in functions().values() for name in inspect.signature(function).parameters}
    assert set(re.findall(r"\b(\w+)\(", " ".join(own))) - methods == set()
    assert set(re.findall(r"\b(\w+)=", " ".join(own))) - keywords == set()
