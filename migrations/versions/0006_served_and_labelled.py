"""How a pair's requests were answered, and which ticket its label is for."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("pairs", sa.Column("unsure", sa.Boolean))
    op.add_column("pairs", sa.Column("unanswered", sa.Integer, nullable=False, server_default="0"))
    op.add_column("pairs", sa.Column("labelled_for", sa.Text))
