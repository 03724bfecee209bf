"""What programs may rely on is documented, and stays."""

import inspect
import re
from pathlib import Path

import typer

import reviewer
from reviewer.cli import app
from tests.support import REPOSITORY, run

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CONTRIBUTING.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def manual(name):
    return (REPOSITORY / "docs" / f"{name}.md").read_text(encoding="utf-8")


def commands():
    by_name = dict(typer.main.get_command(app).commands)
    for group, command in list(by_name.items()):
        by_name |= {f"{group} {name}": sub for name, sub in getattr(command, "commands", {}).items()}
    return by_name


def flags(command):
    return [flag for option in command.params for flag in option.opts if flag[0] == "-"]


def functions():
    methods = {f"Project.{name}": method for name, method in inspect.getmembers(reviewer.Project) if name[0] != "_"}
    return {"open": reviewer.open, "sample": reviewer.sample, **methods}


def surface():
    """For each name, what a caller can pass: first by position, in order, and then by name."""
    for name, command in commands().items():
        placed = [param for param in command.params if param.opts[0][0] != "-"]
        yield f"reviewer {name}", ["ARGUMENT" if param.required else "[ARGUMENT]" for param in placed], flags(command)
    for name, function in functions().items():
        taken = [param for param in inspect.signature(function).parameters.values() if param.name != "self"]
        placed, named = (
            [param.name + "=" * (param.default is not param.empty) for param in taken if param.kind == kind]
            for kind in (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
        )
        yield name, placed, named


def test_the_public_surface_is_the_one_written_down():
    """A line of public.txt may gain optional arguments at its end, and new lines may come. Nothing in it may go."""
    written = Path(__file__).with_name("public.txt").read_text(encoding="utf-8").splitlines()
    now = [f"{name}: {' '.join([*placed, '*', *named])}" for name, placed, named in surface()]
    assert sorted(now) == sorted(written)
    assert reviewer.__all__ == ["Project", "ReviewerError", "open", "sample"]


def test_every_command_and_flag_is_in_the_docs():
    text = manual("command-line")
    for name, command in commands().items():
        [line] = re.findall(rf"^\| `{name}(?:`| [^a-z]).*", text, re.MULTILINE)
        assert set(re.findall(r"--[a-z-]+", line.split("` |")[0])) == set(flags(command)), name
    assert [flag for flag in flags(typer.main.get_command(app)) if f"`{flag}" not in text] == []


def test_every_method_and_argument_is_in_the_docs():
    text = manual("python")
    common = re.search(r"`RUN` stands for `(.*?)`", text, re.DOTALL)[1]
    for name, function in functions().items():
        line = re.search(rf"^\|[^|]*[`.]{name.removeprefix('Project.')}\(.*", text, re.MULTILINE)
        assert line, name
        arguments = set(inspect.signature(function).parameters) - {"self", "progress"}
        assert arguments <= set(re.findall(r"\w+", line[0].replace("RUN", common))), name


def headings(page):
    text = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return re.findall(r"^(#+) ?(.*)", text, re.MULTILINE)


def test_every_page_has_one_title_and_no_empty_heading():
    for page in PAGES:
        assert [title for marks, title in headings(page)[1:] if marks == "#" or not title] == [], page.name


def anchors(page):
    slugs = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for _, title in headings(page)]
    assert len(slugs) == len(set(slugs)), f"{page.name} has a heading twice"
    return slugs


def test_every_link_in_the_docs_leads_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {file}#{anchor}"
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[2:] if f"](docs/{page.name}) |" not in readme] == []


def test_help_sorts_the_commands_by_job(tmp_path):
    printed = run(tmp_path, "--help").stdout
    assert re.findall(r"─ ([A-Z][a-z ]+) ─", printed)[1:] == [
        "Import and review",
        "See how it stands",
        "Export and retrain",
        "Ask hosted models",
        "Look after the project",
    ]
    assert re.fullmatch(r"\d+\.\d+\.\d+\n", run(tmp_path, "--version").stdout)
