"""Accounts, who is signed in, and failed tries to sign in."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "users",
        sa.Column("reviewer_id", sa.Integer(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password", sa.Text(), nullable=False),
        sa.Column("disabled", sa.Boolean(), nullable=False),
        sa.CheckConstraint("role IN ('reviewer', 'lead')", name=op.f("ck_users_role")),
        sa.ForeignKeyConstraint(["reviewer_id"], ["reviewers.id"], name=op.f("fk_users_reviewer_id")),
        sa.PrimaryKeyConstraint("reviewer_id", name=op.f("pk_users")),
    )
    op.create_table(
        "logins",
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("reviewer_id", sa.Integer(), nullable=False),
        sa.Column("until", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(["reviewer_id"], ["users.reviewer_id"], name=op.f("fk_logins_reviewer_id")),
        sa.PrimaryKeyConstraint("token", name=op.f("pk_logins")),
    )
    op.create_table(
        "failed_logins",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("until", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_failed_logins")),
    )
