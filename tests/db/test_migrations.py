import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.exc import IntegrityError

import reviewer
from reviewer_db import Database, engine, migrate, schema
from tests.db.formats import make

SQLITE = pytest.mark.parametrize("backend", ["sqlite"])


def test_the_migrations_build_the_schema(job):
    with job.usual().store.read() as conn:
        assert compare_metadata(MigrationContext.configure(conn), schema.metadata) == []


def test_the_named_revision_is_the_newest_migration():
    assert ScriptDirectory(str(migrate.MIGRATIONS)).get_heads() == [engine.REVISION]


def described(db):
    """Return each table's clauses and options, in any order, with the order of its columns and of its indexes."""
    schema_rows = db.execute("SELECT type, name, tbl_name, sql FROM sqlite_master ORDER BY tbl_name, rowid").fetchall()
    clauses, indexes = {}, [name for kind, name, _, sql in schema_rows if kind == "index" and sql]
    for kind, name, _, sql in schema_rows:
        if kind == "table":
            body, _, options = sql.partition("(")[2].rpartition(")")
            parts = sorted(part.strip() for part in re.split(r", \s*(?![^()]*\))", body))
            clauses[name] = parts, options.strip(), db.execute(f"PRAGMA table_info({name})").fetchall()
        elif sql:
            clauses[name] = sql
    return clauses, indexes


def test_the_baseline_builds_the_schema_of_the_first_release(tmp_path):
    with closing(Database(tmp_path / "new.db")) as database:
        database.upgrade(to="0005")
    with closing(sqlite3.connect(tmp_path / "new.db")) as new, closing(sqlite3.connect(":memory:")) as released:
        released.executescript((make.HERE / "0005.sql").read_text(encoding="utf-8"))
        assert described(new) == described(released)


def test_no_migration_imports_code_that_can_change():
    for file in migrate.MIGRATIONS.rglob("*.py"):
        assert not re.search(r"(from|import) reviewer", file.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE decisions SET note = 'x'",
        "DELETE FROM decisions",
        "DELETE FROM events",
        "UPDATE proposals SET caption = ''",
    ],
)
def test_history_cannot_be_rewritten(job, statement):
    job.usual().decide("a.jpg")
    with pytest.raises(IntegrityError, match="never rewritten"), job.store.write() as conn:
        conn.exec_driver_sql(statement)


@SQLITE
@pytest.mark.parametrize(
    ("revision", "message"), [("9999", "newer Crop Reviewer"), ("0004", "before the first release")]
)
def test_a_project_in_an_unknown_format_is_refused_untouched(job, revision, message):
    job.usual().project.close()
    (job.project.folder / "reviewer.toml").unlink()
    file = job.project.folder / "review.db"
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE alembic_version SET version_num = ?", [revision])
    before = file.read_bytes()
    with pytest.raises(reviewer.ReviewerError, match=message):
        job.project.status()
    assert file.read_bytes() == before
    assert not {"reviewer.toml", "backups"} & {path.name for path in job.project.folder.iterdir()}


def test_an_open_project_takes_no_more_once_a_newer_version_has_upgraded_it(job):
    answer = job.usual().answer("a.jpg")
    with job.store.write() as conn:
        conn.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    before = job.dump()
    with pytest.raises(reviewer.ReviewerError, match="newer Crop Reviewer"):
        job.send(answer)
    with pytest.raises(reviewer.ReviewerError, match="newer Crop Reviewer"):
        reviewer.open(job.project.folder).status()
    assert job.dump() == before


def test_triggers_guard_every_table_of_the_history(job, backend):
    query = {
        "sqlite": "SELECT tbl_name FROM sqlite_master WHERE type = 'trigger'",
        "postgresql": "SELECT event_object_table FROM information_schema.triggers",
    }
    with job.usual().store.read() as conn:
        guarded = set(conn.exec_driver_sql(query[backend]).scalars())
    assert guarded == {table.name for table in schema.HISTORY}


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "review.db").write_text("not a database, but long enough to be read as one" * 9)
    with pytest.raises(reviewer.ReviewerError, match=r"review\.db cannot be used: file is not a database"):
        reviewer.open(tmp_path).status()


@pytest.mark.parametrize("moved", [["project"], ["project", "photos"]])
def test_a_project_survives_a_move_alone_or_with_its_photos(job, tmp_path, moved):
    job.usual().decide("a.jpg", disease="leaf mold")
    job.project.close()
    elsewhere = tmp_path / "deep" / "100% else?where"
    elsewhere.mkdir(parents=True)
    for name in moved:
        shutil.move(tmp_path / name, elsewhere / name)
    with reviewer.open(elsewhere / "project") as project:
        assert project.export(tmp_path / "out", format="imagefolder", include="all").photos == 4
        table = (elsewhere if "photos" in moved else tmp_path) / "photos" / "council.csv"
        assert "Nothing changed" in str(project.import_labels(table))


def test_a_later_migration_is_preceded_by_a_backup_and_can_alter_any_table(job, backend, tmp_path, monkeypatch):
    job.usual().decide("a.jpg")
    before = job.project.report()
    job.project.close()
    remade = "always" if backend == "sqlite" else "auto"  # SQLite alters a table by making it anew
    migrations = shutil.copytree(migrate.MIGRATIONS, tmp_path / "migrations")
    (migrations / "versions" / "next.py").write_text(
        f"from alembic import op\nrevision, down_revision = 'next', {engine.REVISION!r}\n"
        f"def upgrade():\n    with op.batch_alter_table('photos', recreate={remade!r}) as it:\n"
        "        it.create_index('by_fault', ['fault'])\n"
    )
    monkeypatch.setattr(migrate, "MIGRATIONS", migrations)
    monkeypatch.setattr(engine, "REVISION", "next")
    assert job.project.report() == before
    with job.store.read() as conn:
        assert conn.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() == "next"
        assert backend != "sqlite" or conn.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1
    monkeypatch.undo()
    [backup] = (job.project.folder / "backups").iterdir()
    assert backup.name.endswith(f"-format-{engine.REVISION}")
    with reviewer.open(tmp_path / "restored") as restored:
        restored.restore(backup)
        assert restored.report() == before
