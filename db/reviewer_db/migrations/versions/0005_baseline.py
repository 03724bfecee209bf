"""The format of the first release. A migration never changes, so it imports nothing from the rest of the package."""

import uuid
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, DateTime, Float, ForeignKey, Integer, LargeBinary

revision = "0005"
down_revision = None

HISTORY = """
    events decisions checks skips undos reference_changes split_assignments name_changes terms proposals findings
    exchanges conversations setting_changes exports export_parts descriptions prompts replies scores
"""
Text = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def upgrade() -> None:
    for new_table in metadata.sorted_tables:
        op.execute(sa.schema.CreateTable(new_table))
        # SQLite chooses between equally good indexes by the order in which they were made.
        for index in sorted(new_table.indexes, key=lambda index: str(index.name)):
            op.execute(sa.schema.CreateIndex(index))
    op.execute(f"INSERT INTO project VALUES ('{uuid.uuid4().hex}', false, 0, 0, 0, 0, 0)")
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE FUNCTION refuse_rewriting() RETURNS trigger LANGUAGE plpgsql AS "
            "$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = 'history is never rewritten'; END $$"
        )
        for name in HISTORY.split():
            when = f"BEFORE UPDATE OR DELETE OR TRUNCATE ON {name}"
            op.execute(f"CREATE TRIGGER {name}_no_change {when} EXECUTE FUNCTION refuse_rewriting()")
        return
    for name in HISTORY.split():
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER {name}_no_{change} BEFORE {change} ON {name} "
                "BEGIN SELECT RAISE(ABORT, 'history is never rewritten'); END"
            )


def table(name: str, *items: Any, **options: Any) -> None:
    sa.Table(name, metadata, *items, **options)


def key(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, **options)


def required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def one_of(name: str, *choices: str) -> sa.CheckConstraint:
    return sa.CheckConstraint(sa.column(name).in_(choices), name=name)


table(
    "project",
    key("uid", Text),
    required("simulated", Boolean),
    required("edition", Integer),
    required("waiting", Integer),
    required("done", Integer),
    required("hashed", Integer, server_default="0"),
    required("searched", Integer, server_default="0"),
)
table(
    "events",
    key("seq", Integer),
    required("kind", Text),
    Column("key", Text, unique=True),
    required("at", DateTime),
    Column("reviewer_id", ForeignKey("reviewers.id")),
)
table("undos", key("seq", ForeignKey("events.seq")), required("undone_seq", ForeignKey("events.seq"), unique=True))
table("setting_changes", key("seq", ForeignKey("events.seq")), required("name", Text), required("value", JSON))
table(
    "reviewers",
    key("id", Integer),
    required("name", Text),
    required("folded", Text, unique=True),
    required("turns", Integer),
)
table(
    "users",
    key("reviewer_id", ForeignKey("reviewers.id")),
    required("role", Text),
    required("password", Text),
    required("disabled", Boolean),
    one_of("role", "reviewer", "lead"),
)
table("logins", key("token", Text), required("reviewer_id", ForeignKey("users.reviewer_id")), required("until", Float))
table("failed_logins", key("name", Text), required("tries", Integer), required("until", Float))
table(
    "imports",
    key("seq", ForeignKey("events.seq")),
    required("file", Text),
    required("fingerprint", Text),
    required("finished", Boolean),
)
table(
    "left_out",
    key("id", Integer),
    required("file", Text, index=True),
    Column("row", Integer),
    required("value", Text),
    required("reason", Text),
)
table(
    "roots",
    key("id", Integer),
    required("name", Text, unique=True),
    required("path", Text),
    Column("from_project", Text),
)
table(
    "photos",
    key("id", Integer),
    required("root_id", ForeignKey("roots.id")),
    required("path", Text),
    required("import_seq", ForeignKey("imports.seq")),
    required("draw", BigInteger),
    Column("split", Text),
    Column("metadata", JSON(none_as_null=True)),
    required("condition", Text, index=True),
    Column("fault", Text),
    Column("sha256", Text),
    Column("taken", Text),
    Column("stamp", Text),
    sa.UniqueConstraint("root_id", "path"),
    one_of("condition", "unchecked", "ok", "missing", "broken"),
)
table(
    "split_assignments",
    key("photo_id", ForeignKey("photos.id")),
    key("seq", ForeignKey("events.seq")),
    required("split", Text),
    required("stated", Boolean),
    sqlite_with_rowid=False,
)
table(
    "contents",
    key("id", Integer),
    required("sha256", Text, unique=True),
    Column("taken", Text),
    required("fingerprint", LargeBinary),
)
table("embeddings", key("content_id", ForeignKey("contents.id")), key("encoder", Text), required("vector", LargeBinary))
table("copies", key("photo_id", ForeignKey("photos.id")), required("first_id", ForeignKey("photos.id")))
table(
    "findings",
    key("id", BigInteger, autoincrement=False),
    Column("crop", Text),
    Column("disease", Text),
    Column("pest", Text),
    required("further", JSON),
    Column("stage", Text),
    Column("severity", Text),
    required("met", Integer, index=True),
)
table(
    "name_changes",
    key("seq", ForeignKey("events.seq")),
    required("action", Text),
    required("name", Text),
    required("other", Text),
    Column("kind", Text),
    Column("crop", Text),
    one_of("action", "load", "merge", "rename", "separate"),
)
table(
    "terms",
    key("seq", ForeignKey("name_changes.seq")),
    key("place", Integer),
    Column("crop", Text),
    Column("problem", Text),
    required("synonyms", JSON),
    required("class_names", JSON),
    Column("category", Text),
    Column("pathogen", Text),
    Column("scientific_name", Text),
    Column("description", Text),
)
table(
    "descriptions",
    key("seq", ForeignKey("events.seq")),
    Column("crop", Text),
    required("problem", Text),
    required("part", Text),
    required("text", Text),
    one_of("part", "early", "late", "knowledge"),
)
table(
    "sources",
    key("id", Integer),
    required("name", Text),
    required("version", Integer),
    required("kind", Text),
    required("fingerprint", Text),
    required("origin", JSON),
    required("fields", JSON),
    required("photos", Integer),
    required("ready", Boolean),
    required("members", JSON),
    required("quorum", Integer),
    sa.UniqueConstraint("name", "version"),
    one_of("kind", "council", "llm", "dataset", "model"),
)
table(
    "proposals",
    key("source_id", ForeignKey("sources.id")),
    key("photo_id", ForeignKey("photos.id")),
    required("import_seq", ForeignKey("imports.seq")),
    required("finding_id", ForeignKey("findings.id")),
    Column("caption", Text),
    Column("confidence", Float),
    Column("alternatives", JSON(none_as_null=True)),
    Column("raw", JSON(none_as_null=True)),
    Column("votes", Text),
    required("fallback", Boolean),
    sa.CheckConstraint("confidence BETWEEN 0 AND 1", name="confidence"),
)
table("source_findings", key("source_id", ForeignKey("sources.id")), key("finding_id", ForeignKey("findings.id")))
table(
    "trained_photos",
    key("source_id", ForeignKey("sources.id")),
    key("photo_id", ForeignKey("photos.id")),
    sqlite_with_rowid=False,
)
table(
    "reference_changes",
    key("seq", ForeignKey("events.seq")),
    required("source_id", ForeignKey("sources.id")),
    required("for_captions", Boolean),
)
table(
    "exchanges",
    key("id", BigInteger, autoincrement=False),
    required("question", Text),
    required("answer", Text),
    Column("options", JSON(none_as_null=True)),
    Column("task", Text),
    Column("crop", Text),
    Column("problem", Text),
    required("general", Boolean),
)
table(
    "conversations",
    key("source_id", ForeignKey("sources.id")),
    key("photo_id", ForeignKey("photos.id")),
    key("key", BigInteger),
    required("name", Text),
    required("exchanges", JSON),
    Column("row", Integer),
    sqlite_with_rowid=False,
)
table(
    "decisions",
    key("seq", ForeignKey("events.seq")),
    required("photo_id", ForeignKey("photos.id"), index=True),
    required("verdict", Text),
    required("served", Text),
    required("started_id", ForeignKey("findings.id")),
    Column("started_caption", Text),
    required("saved_id", ForeignKey("findings.id")),
    Column("saved_caption", Text),
    Column("caption_crop", Text),
    Column("caption_problem", Text),
    required("examined", Text),
    required("seen", JSON),
    Column("reference_id", ForeignKey("sources.id")),
    Column("reason", Text),
    Column("caption_reason", Text),
    required("probable", Boolean),
    Column("note", Text),
    Column("seconds", Float),
    Column("sheet_row", JSON(none_as_null=True)),
    required("role", Text),
    required("asks_second", Boolean),
    one_of("role", "answer", "blind", "ruling", "caption"),
    one_of("verdict", "accept", "revise", "reject"),
    one_of("served", "queue", "blind", "grid", "import"),
    sa.CheckConstraint("(verdict = 'reject') = (reason IS NOT NULL)", name="reason"),
)
table(
    "checks",
    key("seq", ForeignKey("decisions.seq")),
    key("exchange_id", ForeignKey("exchanges.id"), index=True),
    required("action", Text),
    Column("question", Text),
    Column("answer", Text),
    Column("crop", Text),
    Column("problem", Text),
    required("general", Boolean),
    sa.Index(None, "general", "seq"),
    one_of("action", "confirmed", "corrected", "dropped"),
)
table(
    "skips",
    key("seq", ForeignKey("events.seq")),
    required("photo_id", ForeignKey("photos.id"), index=True),
    required("odd", Boolean),
)
table(
    "standing",
    key("seq", ForeignKey("decisions.seq")),
    required("photo_id", ForeignKey("photos.id")),
    required("reviewer_id", ForeignKey("reviewers.id")),
    required("verdict", Text),
    required("role", Text),
    required("voted", Boolean),
    sa.UniqueConstraint("photo_id", "reviewer_id", "role"),
    sa.Index(None, "reviewer_id", "verdict"),
)
table(
    "finals",
    key("photo_id", ForeignKey("photos.id")),
    required("status", Text, index=True),
    required("finding_id", ForeignKey("findings.id"), index=True),
    Column("caption", Text),
    required("examined", Text),
    required("caption_state", Text),
    Column("reason", Text),
    required("probable", Boolean),
    Column("lacking", Integer),
    required("caption_digest", BigInteger),
    required("offered_digest", BigInteger),
    one_of("status", "settled", "rejected", "disputed", "awaiting review"),
    one_of("caption_state", "confirmed", "revised", "dropped", "stale", "unconfirmed", "absent"),
)
_BEGUN = sa.column("begun_by").is_not(None)
table(
    "queue",
    key("photo_id", ForeignKey("photos.id")),
    required("place", BigInteger, index=True),
    Column("lacking", Integer),
    Column("begun_by", Integer),
    sa.Index(None, "begun_by", sqlite_where=_BEGUN, postgresql_where=_BEGUN),
)
table(
    "handouts",
    key("photo_id", ForeignKey("photos.id")),
    key("reviewer_id", ForeignKey("reviewers.id")),
    required("blind", Boolean),
    required("until", Float),
    sqlite_with_rowid=False,
)
table(
    "exports",
    key("number", Integer),
    required("id", Text, unique=True),
    required("at", DateTime),
    required("folder", Text),
    required("manifest", JSON),
    required("card", Text),
    required("checksum", Text),
    required("state", LargeBinary),
)
table("export_parts", key("export_id", Text), key("place", Integer), required("rows", LargeBinary))
table("prompts", key("id", BigInteger, autoincrement=False), required("text", Text))
table(
    "replies",
    key("id", Integer),
    required("at", DateTime),
    required("key", BigInteger, index=True),
    required("task", Text),
    required("member", Text),
    required("model", Text),
    Column("photo_id", ForeignKey("photos.id")),
    required("prompt_id", ForeignKey("prompts.id")),
    required("text", Text),
    Column("abstention", Text),
    required("input_tokens", Integer),
    required("output_tokens", Integer),
    required("max_tokens", Integer),
    Column("flaw", Text),
)
table(
    "scores",
    key("subject", Text),
    key("target", BigInteger),
    key("digest", BigInteger),
    key("member", Text),
    key("source_id", ForeignKey("sources.id")),
    Column("photo_id", ForeignKey("photos.id")),
    required("score", Integer),
    Column("clarity", Integer),
    Column("relevance", Integer),
    required("reason", Text),
    required("text", Text),
    one_of("subject", "captions", "answers", "descriptions"),
    sa.CheckConstraint("score BETWEEN 1 AND 10", name="score"),
)
