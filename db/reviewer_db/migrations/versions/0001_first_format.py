"""The first format."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

HISTORY = (
    *("events", "decisions", "checks", "skips", "undos", "reference_changes", "split_assignments", "name_changes"),
    *("terms", "proposals", "findings", "exchanges", "conversations", "setting_changes"),
)


def upgrade() -> None:
    op.create_table(
        "exchanges",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("task", sa.Text(), nullable=True),
        sa.Column("crop", sa.Text(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("general", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exchanges")),
    )
    op.create_table(
        "findings",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("crop", sa.Text(), nullable=True),
        sa.Column("disease", sa.Text(), nullable=True),
        sa.Column("pest", sa.Text(), nullable=True),
        sa.Column("further", sa.JSON(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=True),
        sa.Column("severity", sa.Text(), nullable=True),
        sa.Column("met", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_findings")),
    )
    op.create_index(op.f("ix_findings_met"), "findings", ["met"], unique=False)
    op.create_table(
        "left_out",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("row", sa.Integer(), nullable=True),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_left_out")),
    )
    op.create_index(op.f("ix_left_out_file"), "left_out", ["file"], unique=False)
    op.create_table(
        "project",
        sa.Column("uid", sa.Text(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("edition", sa.Integer(), nullable=False),
        sa.Column("waiting", sa.Integer(), nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("uid", name=op.f("pk_project")),
    )
    op.create_table(
        "reviewers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.Column("turns", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reviewers")),
        sa.UniqueConstraint("folded", name=op.f("uq_reviewers_folded")),
    )
    op.create_table(
        "roots",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("from_project", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_roots")),
        sa.UniqueConstraint("name", name=op.f("uq_roots_name")),
    )
    op.create_table(
        "sources",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("origin", sa.JSON(), nullable=False),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.Column("photos", sa.Integer(), nullable=False),
        sa.Column("ready", sa.Boolean(), nullable=False),
        sa.Column("members", sa.JSON(), nullable=False),
        sa.Column("quorum", sa.Integer(), nullable=False),
        sa.CheckConstraint("kind IN ('council', 'llm', 'dataset', 'model')", name=op.f("ck_sources_kind")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sources")),
        sa.UniqueConstraint("name", "version", name=op.f("uq_sources_name_version")),
    )
    op.create_table(
        "events",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("reviewer_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["reviewer_id"], ["reviewers.id"], name=op.f("fk_events_reviewer_id")),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_events")),
        sa.UniqueConstraint("key", name=op.f("uq_events_key")),
    )
    op.create_table(
        "source_findings",
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("finding_id", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name=op.f("fk_source_findings_finding_id")),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], name=op.f("fk_source_findings_source_id")),
        sa.PrimaryKeyConstraint("source_id", "finding_id", name=op.f("pk_source_findings")),
    )
    op.create_table(
        "imports",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("finished", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["seq"], ["events.seq"], name=op.f("fk_imports_seq")),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_imports")),
    )
    op.create_table(
        "name_changes",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("other", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=True),
        sa.Column("crop", sa.Text(), nullable=True),
        sa.CheckConstraint("action IN ('load', 'merge', 'rename', 'separate')", name=op.f("ck_name_changes_action")),
        sa.ForeignKeyConstraint(["seq"], ["events.seq"], name=op.f("fk_name_changes_seq")),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_name_changes")),
    )
    op.create_table(
        "reference_changes",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("for_captions", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["seq"], ["events.seq"], name=op.f("fk_reference_changes_seq")),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], name=op.f("fk_reference_changes_source_id")),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_reference_changes")),
    )
    op.create_table(
        "setting_changes",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["seq"], ["events.seq"], name=op.f("fk_setting_changes_seq")),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_setting_changes")),
    )
    op.create_table(
        "undos",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("undone_seq", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["seq"], ["events.seq"], name=op.f("fk_undos_seq")),
        sa.ForeignKeyConstraint(["undone_seq"], ["events.seq"], name=op.f("fk_undos_undone_seq")),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_undos")),
        sa.UniqueConstraint("undone_seq", name=op.f("uq_undos_undone_seq")),
    )
    op.create_table(
        "photos",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("root_id", sa.Integer(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("import_seq", sa.Integer(), nullable=False),
        sa.Column("draw", sa.BigInteger(), nullable=False),
        sa.Column("split", sa.Text(), nullable=True),
        sa.Column("metadata", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("condition", sa.Text(), nullable=False),
        sa.Column("fault", sa.Text(), nullable=True),
        sa.Column("sha256", sa.Text(), nullable=True),
        sa.Column("taken", sa.Text(), nullable=True),
        sa.CheckConstraint("condition IN ('unchecked', 'ok', 'missing', 'broken')", name=op.f("ck_photos_condition")),
        sa.ForeignKeyConstraint(["import_seq"], ["imports.seq"], name=op.f("fk_photos_import_seq")),
        sa.ForeignKeyConstraint(["root_id"], ["roots.id"], name=op.f("fk_photos_root_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_photos")),
        sa.UniqueConstraint("root_id", "path", name=op.f("uq_photos_root_id_path")),
    )
    op.create_index(op.f("ix_photos_condition"), "photos", ["condition"], unique=False)
    op.create_table(
        "terms",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("crop", sa.Text(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("synonyms", sa.JSON(), nullable=False),
        sa.Column("class_names", sa.JSON(), nullable=False),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("pathogen", sa.Text(), nullable=True),
        sa.Column("scientific_name", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["seq"], ["name_changes.seq"], name=op.f("fk_terms_seq")),
        sa.PrimaryKeyConstraint("seq", "place", name=op.f("pk_terms")),
    )
    op.create_table(
        "conversations",
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("exchanges", sa.JSON(), nullable=False),
        sa.Column("row", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_conversations_photo_id")),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], name=op.f("fk_conversations_source_id")),
        sa.PrimaryKeyConstraint("source_id", "photo_id", "key", name=op.f("pk_conversations")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "decisions",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("served", sa.Text(), nullable=False),
        sa.Column("started_id", sa.BigInteger(), nullable=False),
        sa.Column("started_caption", sa.Text(), nullable=True),
        sa.Column("saved_id", sa.BigInteger(), nullable=False),
        sa.Column("saved_caption", sa.Text(), nullable=True),
        sa.Column("caption_crop", sa.Text(), nullable=True),
        sa.Column("caption_problem", sa.Text(), nullable=True),
        sa.Column("examined", sa.Text(), nullable=False),
        sa.Column("seen", sa.JSON(), nullable=False),
        sa.Column("reference_id", sa.Integer(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("caption_reason", sa.Text(), nullable=True),
        sa.Column("probable", sa.Boolean(), nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("seconds", sa.Float(), nullable=True),
        sa.Column("sheet_row", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("asks_second", sa.Boolean(), nullable=False),
        sa.CheckConstraint("(verdict = 'reject') = (reason IS NOT NULL)", name=op.f("ck_decisions_reason")),
        sa.CheckConstraint("role IN ('answer', 'blind', 'ruling', 'caption')", name=op.f("ck_decisions_role")),
        sa.CheckConstraint("served IN ('queue', 'blind', 'grid', 'import')", name=op.f("ck_decisions_served")),
        sa.CheckConstraint("verdict IN ('accept', 'revise', 'reject')", name=op.f("ck_decisions_verdict")),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_decisions_photo_id")),
        sa.ForeignKeyConstraint(["reference_id"], ["sources.id"], name=op.f("fk_decisions_reference_id")),
        sa.ForeignKeyConstraint(["saved_id"], ["findings.id"], name=op.f("fk_decisions_saved_id")),
        sa.ForeignKeyConstraint(["seq"], ["events.seq"], name=op.f("fk_decisions_seq")),
        sa.ForeignKeyConstraint(["started_id"], ["findings.id"], name=op.f("fk_decisions_started_id")),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_decisions")),
    )
    op.create_index(op.f("ix_decisions_photo_id"), "decisions", ["photo_id"], unique=False)
    op.create_table(
        "finals",
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("finding_id", sa.BigInteger(), nullable=False),
        sa.Column("caption", sa.Text(), nullable=True),
        sa.Column("examined", sa.Text(), nullable=False),
        sa.Column("caption_state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("probable", sa.Boolean(), nullable=False),
        sa.Column("lacking", sa.Integer(), nullable=True),
        sa.Column("caption_digest", sa.BigInteger(), nullable=False),
        sa.Column("offered_digest", sa.BigInteger(), nullable=False),
        sa.CheckConstraint(
            "caption_state IN ('confirmed', 'revised', 'dropped', 'stale', 'unconfirmed', 'absent')",
            name=op.f("ck_finals_caption_state"),
        ),
        sa.CheckConstraint(
            "status IN ('settled', 'rejected', 'disputed', 'awaiting review')", name=op.f("ck_finals_status")
        ),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name=op.f("fk_finals_finding_id")),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_finals_photo_id")),
        sa.PrimaryKeyConstraint("photo_id", name=op.f("pk_finals")),
    )
    op.create_index(op.f("ix_finals_finding_id"), "finals", ["finding_id"], unique=False)
    op.create_index(op.f("ix_finals_status"), "finals", ["status"], unique=False)
    op.create_table(
        "handouts",
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("reviewer_id", sa.Integer(), nullable=False),
        sa.Column("blind", sa.Boolean(), nullable=False),
        sa.Column("until", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_handouts_photo_id")),
        sa.ForeignKeyConstraint(["reviewer_id"], ["reviewers.id"], name=op.f("fk_handouts_reviewer_id")),
        sa.PrimaryKeyConstraint("photo_id", "reviewer_id", name=op.f("pk_handouts")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "proposals",
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("import_seq", sa.Integer(), nullable=False),
        sa.Column("finding_id", sa.BigInteger(), nullable=False),
        sa.Column("caption", sa.Text(), nullable=True),
        sa.Column("confidence", sa.Float(), nullable=True),
        sa.Column("alternatives", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("raw", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("votes", sa.Text(), nullable=True),
        sa.Column("fallback", sa.Boolean(), nullable=False),
        sa.CheckConstraint("confidence BETWEEN 0 AND 1", name=op.f("ck_proposals_confidence")),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name=op.f("fk_proposals_finding_id")),
        sa.ForeignKeyConstraint(["import_seq"], ["imports.seq"], name=op.f("fk_proposals_import_seq")),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_proposals_photo_id")),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], name=op.f("fk_proposals_source_id")),
        sa.PrimaryKeyConstraint("source_id", "photo_id", name=op.f("pk_proposals")),
    )
    op.create_table(
        "queue",
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("place", sa.BigInteger(), nullable=False),
        sa.Column("lacking", sa.Integer(), nullable=True),
        sa.Column("begun_by", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_queue_photo_id")),
        sa.PrimaryKeyConstraint("photo_id", name=op.f("pk_queue")),
    )
    op.create_index(
        op.f("ix_queue_begun_by"), "queue", ["begun_by"], unique=False, sqlite_where=sa.text("begun_by IS NOT NULL")
    )
    op.create_index(op.f("ix_queue_place"), "queue", ["place"], unique=False)
    op.create_table(
        "skips",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("odd", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_skips_photo_id")),
        sa.ForeignKeyConstraint(["seq"], ["events.seq"], name=op.f("fk_skips_seq")),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_skips")),
    )
    op.create_index(op.f("ix_skips_photo_id"), "skips", ["photo_id"], unique=False)
    op.create_table(
        "split_assignments",
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("split", sa.Text(), nullable=False),
        sa.Column("stated", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_split_assignments_photo_id")),
        sa.ForeignKeyConstraint(["seq"], ["events.seq"], name=op.f("fk_split_assignments_seq")),
        sa.PrimaryKeyConstraint("photo_id", "seq", name=op.f("pk_split_assignments")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "checks",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("exchange_id", sa.BigInteger(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=True),
        sa.Column("answer", sa.Text(), nullable=True),
        sa.Column("crop", sa.Text(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("general", sa.Boolean(), nullable=False),
        sa.CheckConstraint("action IN ('confirmed', 'corrected', 'dropped')", name=op.f("ck_checks_action")),
        sa.ForeignKeyConstraint(["exchange_id"], ["exchanges.id"], name=op.f("fk_checks_exchange_id")),
        sa.ForeignKeyConstraint(["seq"], ["decisions.seq"], name=op.f("fk_checks_seq")),
        sa.PrimaryKeyConstraint("seq", "exchange_id", name=op.f("pk_checks")),
    )
    op.create_index(op.f("ix_checks_exchange_id"), "checks", ["exchange_id"], unique=False)
    op.create_index(op.f("ix_checks_general_seq"), "checks", ["general", "seq"], unique=False)
    op.create_table(
        "standing",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("reviewer_id", sa.Integer(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("voted", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_standing_photo_id")),
        sa.ForeignKeyConstraint(["reviewer_id"], ["reviewers.id"], name=op.f("fk_standing_reviewer_id")),
        sa.ForeignKeyConstraint(["seq"], ["decisions.seq"], name=op.f("fk_standing_seq")),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_standing")),
        sa.UniqueConstraint("photo_id", "reviewer_id", "role", name=op.f("uq_standing_photo_id_reviewer_id_role")),
    )
    op.create_index(op.f("ix_standing_reviewer_id_verdict"), "standing", ["reviewer_id", "verdict"], unique=False)
    op.execute(sa.text("INSERT INTO project VALUES (:uid, false, 0, 0, 0)").bindparams(uid=uuid.uuid4().hex))
    for table in HISTORY:
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table} "
                "BEGIN SELECT RAISE(ABORT, 'history is never rewritten'); END"
            )
