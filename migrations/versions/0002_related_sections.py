"""Keep the sections that a decline points to"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("exchanges", sa.Column("related", sa.JSON(), server_default="[]", nullable=False))
