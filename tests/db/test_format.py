import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine
from sqlalchemy.exc import IntegrityError

import reviewer
from reviewer_db import engine, migrate, schema

SQLITE = pytest.mark.parametrize("backend", ["sqlite"])


def test_the_migrations_build_the_schema(job):
    with job.usual().store.read() as conn:
        assert compare_metadata(MigrationContext.configure(conn), schema.metadata) == []


def test_the_named_revision_is_the_newest_migration():
    assert ScriptDirectory(str(migrate.MIGRATIONS)).get_heads() == [engine.REVISION]


@SQLITE
def test_commits_are_durable(job):
    with job.usual().store.read() as conn:
        pragmas = [conn.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("journal_mode", "synchronous")]
    assert pragmas == ["wal", 2]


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
def test_a_newer_project_is_refused_untouched(job):
    job.usual().project.close()
    (job.project.folder / "reviewer.toml").unlink()
    file = job.project.folder / "review.db"
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9999'")
    before = file.read_bytes()
    with pytest.raises(reviewer.ReviewerError, match="newer Crop Reviewer"):
        job.project.status()
    assert file.read_bytes() == before
    assert not {"reviewer.toml", "backups"} & {its.name for its in job.project.folder.iterdir()}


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


@SQLITE
def test_both_databases_guard_the_same_tables(job):
    with job.usual().store.read() as conn:
        guarded = set(conn.exec_driver_sql("SELECT tbl_name FROM sqlite_master WHERE type = 'trigger'").scalars())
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


@SQLITE
def test_a_project_of_the_first_format_opens_whole_and_still_notices_a_changed_photo(job, tmp_path):
    job.usual().decide("a.jpg", disease="leaf mold")
    job.project.check()
    before = job.project.report(), job.project.labels().to_dict(), job.project.decisions().to_dict()
    job.project.close()
    old = create_engine(f"sqlite:///{tmp_path / 'first.db'}")
    with old.begin() as conn:
        config = Config(attributes={"connection": conn})
        config.set_main_option("script_location", str(migrate.MIGRATIONS))
        command.upgrade(config, "0001")
    old.dispose()
    with closing(sqlite3.connect(tmp_path / "first.db")) as db, db:
        db.execute("ATTACH ? AS filled", [str(job.project.folder / "review.db")])
        db.execute("DELETE FROM project")
        for (table,) in db.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'").fetchall():
            columns = ", ".join(f'"{row[1]}"' for row in db.execute(f"PRAGMA main.table_info({table})"))
            if table != "alembic_version":
                db.execute(f"INSERT INTO main.{table} SELECT {columns} FROM filled.{table}")
    (tmp_path / "first.db").replace(job.project.folder / "review.db")
    shutil.copy(job.folder / "c.jpg", job.folder / "b.jpg")
    assert (job.project.report(), job.project.labels().to_dict(), job.project.decisions().to_dict()) == before
    assert "1 changed" in str(job.project.export(tmp_path / "out", format="csv", include="all"))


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
