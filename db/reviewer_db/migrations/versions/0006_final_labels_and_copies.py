"""Final labels follow new rules, so those that are stored are marked to be derived again."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("project", sa.Column("outdated", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.execute("UPDATE project SET outdated = true WHERE EXISTS (SELECT 1 FROM photos)")
