"""Reference descriptions, members' replies with their prompts, and judges' scores."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "descriptions",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("crop", sa.Text(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.CheckConstraint("part IN ('early', 'late', 'knowledge')", name=op.f("ck_descriptions_part")),
        sa.ForeignKeyConstraint(["seq"], ["events.seq"], name=op.f("fk_descriptions_seq")),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_descriptions")),
    )
    op.create_table(
        "prompts",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_prompts")),
    )
    op.create_table(
        "replies",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("member", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("photo_id", sa.Integer(), nullable=True),
        sa.Column("prompt_id", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("abstention", sa.Text(), nullable=True),
        sa.Column("input_tokens", sa.Integer(), nullable=False),
        sa.Column("output_tokens", sa.Integer(), nullable=False),
        sa.Column("max_tokens", sa.Integer(), nullable=False),
        sa.Column("flaw", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_replies_photo_id")),
        sa.ForeignKeyConstraint(["prompt_id"], ["prompts.id"], name=op.f("fk_replies_prompt_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_replies")),
    )
    op.create_index(op.f("ix_replies_key"), "replies", ["key"], unique=False)
    op.create_table(
        "scores",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("target", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("member", sa.Text(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("photo_id", sa.Integer(), nullable=True),
        sa.Column("score", sa.Integer(), nullable=False),
        sa.Column("clarity", sa.Integer(), nullable=True),
        sa.Column("relevance", sa.Integer(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.CheckConstraint("subject IN ('captions', 'answers', 'descriptions')", name=op.f("ck_scores_subject")),
        sa.CheckConstraint("score BETWEEN 1 AND 10", name=op.f("ck_scores_score")),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_scores_photo_id")),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], name=op.f("fk_scores_source_id")),
        sa.PrimaryKeyConstraint("subject", "target", "digest", "member", "source_id", name=op.f("pk_scores")),
    )
    for table in ("descriptions", "prompts", "replies", "scores"):
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table} "
                "BEGIN SELECT RAISE(ABORT, 'history is never rewritten'); END"
            )
