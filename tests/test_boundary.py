"""What import-linter cannot see of the boundary between the fronts and the services."""

import ast
import re

from tests.support import REPOSITORY

PACKAGE = REPOSITORY / "reviewer"
FRONTS = [PACKAGE / "project.py", *(PACKAGE / "cli").rglob("*.py"), *(PACKAGE / "ui").rglob("*.py")]


def nodes(files):
    return [(file.name, node) for file in files for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))]


def test_no_front_opens_the_store_of_a_project():
    used = [(name, node) for name, node in nodes(FRONTS) if isinstance(node, ast.Attribute)]
    inner = [(name, ast.unparse(node)) for name, node in used if node.attr in ("store", "store_if_made", "ranker")]
    assert inner == []


def test_no_script_lives_in_a_python_string():
    texts = [(name, node.value) for name, node in nodes(FRONTS) if isinstance(node, ast.Constant)]
    assert [name for name, text in texts if re.search(r"=>|\bwindow\.\w|\bdocument\.\w", str(text))] == []
