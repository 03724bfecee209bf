"""Making the tables, and bringing older ones up to the current format. Loaded on use, since Alembic is slow to."""

import uuid
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, insert

from reviewer_db import schema

MIGRATIONS = Path(__file__).parent / "migrations"
_REFUSE = """CREATE FUNCTION refuse_rewriting() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = 'history is never rewritten'; END $$"""


def is_known(revision: str) -> bool:
    return revision in {script.revision for script in ScriptDirectory(str(MIGRATIONS)).walk_revisions()}


def upgrade(conn: Connection, now: str | None, to: str) -> None:
    config = Config(attributes={"connection": conn})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    if now or conn.dialect.name == "sqlite":
        command.upgrade(config, to)
        return
    # The first four migrations are in SQLite's dialect, so PostgreSQL starts from the tables as they are today.
    schema.metadata.create_all(conn, checkfirst=False)
    conn.execute(insert(schema.project).values(uid=uuid.uuid4().hex, simulated=False, edition=0, waiting=0, done=0))
    conn.exec_driver_sql(_REFUSE)
    for table in schema.HISTORY:
        when = f"BEFORE UPDATE OR DELETE OR TRUNCATE ON {table.name}"
        conn.exec_driver_sql(f"CREATE TRIGGER {table.name}_no_change {when} EXECUTE FUNCTION refuse_rewriting()")
    command.stamp(config, to)
