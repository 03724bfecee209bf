"""Final labels and copies follow new rules, and are marked to be derived again. A lead can separate copies."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("project", sa.Column("outdated", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.execute("UPDATE project SET outdated = true WHERE EXISTS (SELECT 1 FROM photos)")
    op.execute("UPDATE project SET hashed = hashed + 1 WHERE EXISTS (SELECT 1 FROM contents)")
    _add_found_groups()
    op.create_table(
        "comparisons",
        sa.Column("one_id", sa.Integer(), nullable=False),
        sa.Column("other_id", sa.Integer(), nullable=False),
        sa.Column("cropped", sa.Boolean(), nullable=False),
        sa.Column("anywhere", sa.Float(), nullable=True),
        sa.Column("inner", sa.Float(), nullable=True),
        sa.ForeignKeyConstraint(["one_id"], ["contents.id"], name=op.f("fk_comparisons_one_id")),
        sa.ForeignKeyConstraint(["other_id"], ["contents.id"], name=op.f("fk_comparisons_other_id")),
        sa.PrimaryKeyConstraint("one_id", "other_id", "cropped", name=op.f("pk_comparisons")),
    )
    _add_separations()
    unstamped = sa.text("stamp IS NULL AND sha256 IS NOT NULL")
    op.create_index("ix_photos_unstamped", "photos", ["id"], sqlite_where=unstamped, postgresql_where=unstamped)
    # Deep TIFFs were embedded as black pictures. Embeddings are made again when they are next needed.
    op.execute(
        "DELETE FROM embeddings WHERE content_id IN (SELECT contents.id FROM contents JOIN photos USING (sha256) "
        "WHERE lower(path) LIKE '%.tif' OR lower(path) LIKE '%.tiff')"
    )


def _add_found_groups() -> None:
    op.add_column("copies", sa.Column("found_id", sa.Integer(), nullable=True))
    op.execute("UPDATE copies SET found_id = first_id")
    with op.batch_alter_table("copies") as copies:
        copies.alter_column("found_id", nullable=False)
        copies.alter_column("first_id", nullable=True)
        copies.create_foreign_key(op.f("fk_copies_found_id"), "photos", ["found_id"], ["id"])


def _add_separations() -> None:
    op.create_table(
        "separations",
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("photo_id", sa.Integer(), nullable=False),
        sa.Column("sha256", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["seq"], ["events.seq"], name=op.f("fk_separations_seq")),
        sa.ForeignKeyConstraint(["photo_id"], ["photos.id"], name=op.f("fk_separations_photo_id")),
        sa.PrimaryKeyConstraint("seq", "photo_id", name=op.f("pk_separations")),
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE TRIGGER separations_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON separations "
            "EXECUTE FUNCTION refuse_rewriting()"
        )
        return
    for change in ("update", "delete"):
        op.execute(
            f"CREATE TRIGGER separations_no_{change} BEFORE {change} ON separations "
            "BEGIN SELECT RAISE(ABORT, 'history is never rewritten'); END"
        )
