"""Whether a pair's answer was unsure, so that the served one can be held against the one that is tested."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("pairs", sa.Column("unsure", sa.Boolean))
