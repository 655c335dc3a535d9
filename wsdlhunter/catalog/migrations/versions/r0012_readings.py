"""What a profile made of a kept page."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("wh_capture", sa.Column("reading", sa.Text()))
