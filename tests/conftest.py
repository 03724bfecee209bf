import os
import shutil
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import reviewer
from reviewer_db import Database, migrate
from reviewer_db.engine import REVISION
from tests import tiny
from tests.browsing import Screen, chromium
from tests.scripted import ScriptedServer
from tests.support import Job, unavailable

os.environ["HF_DATASETS_OFFLINE"] = "1"
SLOW = {"data", "postgres", "backbone", "speaker", "processor", "days", "modelling"}
"""Fixtures and folders: the real photos, PostgreSQL, torch, and the users' days."""


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("REVIEWER_TEST_DATA", "unset"))
    if not (folder / "plantdoc").is_dir():
        unavailable("REVIEWER_TEST_DATA does not name a folder that holds plantdoc (see CONTRIBUTING.md)")
    return folder.resolve()


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="Keep every test's project in PostgreSQL.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test is in the slow tier if it is marked so, or needs what the quick tier does without."""
    for item in items:
        needs = {*item.fixturenames, item.path.parent.name}
        is_long_in_browser = "browser" in needs and not item.get_closest_marker("quick")
        if needs & SLOW or is_long_in_browser:
            item.add_marker("slow")


@pytest.fixture(scope="session")
def postgres():
    from tests import postgres as postgres_server

    with postgres_server.running() as server:
        yield server


@pytest.fixture
def backend(request):
    return "postgresql" if request.config.getoption("--postgresql") else "sqlite"


@pytest.fixture(scope="session")
def empty_tables(tmp_path_factory):
    """The statements that make what the migrations make in a new SQLite file."""
    file = tmp_path_factory.mktemp("empty") / "review.db"
    with closing(Database(file)) as database:
        database.upgrade()
    with closing(sqlite3.connect(file)) as conn:
        return list(conn.iterdump())[1:-1]  # without BEGIN and COMMIT


@pytest.fixture
def migrations_replayed(empty_tables, monkeypatch):
    """Alembic would take a third of a small test's time, so its result is replayed. tests/db runs it for real."""
    upgrade = migrate.upgrade

    def replay(conn, to):
        if to != REVISION or conn.dialect.name != "sqlite" or conn.exec_driver_sql("PRAGMA schema_version").scalar():
            upgrade(conn, to)
            return
        for statement in (*empty_tables, f"UPDATE project SET uid = '{uuid.uuid4().hex}'"):
            conn.connection.cursor().execute(statement)

    monkeypatch.setattr(migrate, "upgrade", replay)


@pytest.fixture
def project(tmp_path, backend, migrations_replayed, request):
    if backend == "postgresql":
        request.getfixturevalue("postgres").name_in(tmp_path / "project")
    with reviewer.open(tmp_path / "project") as opened:
        yield opened


@pytest.fixture
def job(project, tmp_path):
    return Job(project, tmp_path / "photos")


@pytest.fixture
def provider():
    with ScriptedServer() as server:
        yield server


@pytest.fixture(scope="session")
def plantdoc_template(data, tmp_path_factory):
    """The PlantDoc project is built once, and each test gets a copy of it."""
    with reviewer.open(tmp_path_factory.mktemp("plantdoc") / "project") as built:
        built.import_labels(data / "plantdoc" / "council.csv")
        built.import_labels(data / "plantdoc" / "model_probabilities.csv", source="model")
    return built.folder


@pytest.fixture
def plantdoc(project, plantdoc_template, backend, request):
    if backend == "postgresql":
        data = request.getfixturevalue("data")
        project.import_labels(data / "plantdoc" / "council.csv")
        project.import_labels(data / "plantdoc" / "model_probabilities.csv", source="model")
    else:
        shutil.copytree(plantdoc_template, project.folder, dirs_exist_ok=True)
    return project


@pytest.fixture
def load_imagefolder(tmp_path):
    import datasets

    return lambda folder: datasets.load_dataset("imagefolder", data_dir=str(folder), cache_dir=str(tmp_path / "hf"))


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    return tiny.transformer(tmp_path_factory.mktemp("models") / "tiny-vit")


@pytest.fixture(scope="session")
def speaker(tmp_path_factory):
    return tiny.vision_language(tmp_path_factory.mktemp("models") / "tiny-vlm")


@pytest.fixture
def export(job, tmp_path):
    return tiny.coloured(job).project.export(tmp_path / "export", format="four-head", include="all").folder


@pytest.fixture
def classifier(project, export, backbone, tmp_path):
    """Trained on the coloured photos of `job`."""
    return project.train(export, tmp_path / "classifier", base=backbone).folder


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield chromium(playwright)


@pytest.fixture
def visit(browser):
    """Opens a tab. Tabs of one test share a browser profile; none may raise an error or call outside.

    The app's own address is opened at the Review page, unless `at` names another.
    """
    contexts, trouble = [], []

    def open_tab(url, at="review", **options):
        if not contexts:
            contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options}))
        page = contexts[0].new_page()
        page.on("pageerror", lambda error: "/reviewer/" in (error.stack or "") and trouble.append(error.stack))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or trouble.append(request.url))
        page.goto(f"{url}#{at}" if url.endswith("/") and at else url)
        return Screen(page)

    yield open_tab
    for context in contexts:
        context.close()
    assert trouble == []
