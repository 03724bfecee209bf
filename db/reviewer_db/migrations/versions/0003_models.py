"""Image embeddings, and the photos that a source's model was trained on."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "embeddings",
        sa.Column("content_id", sa.Integer(), nullable=False),
        sa.Column("encoder", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["content_id"], ["contents.id"], name=op.f("fk_embeddings_content_id")),
        sa.PrimaryKeyConstraint("content_id", "encoder", name=op.f("pk_embeddings")),
    )
    op.create_table(
        "trained_photos",
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], name=op.f("fk_trained_photos_source_id")),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_trained_photos_photo_id")),
        sa.PrimaryKeyConstraint("source_id", "photo_id", name=op.f("pk_trained_photos")),
        sqlite_with_rowid=False,
    )
