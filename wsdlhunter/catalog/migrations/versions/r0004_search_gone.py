"""Let search rank a service that has gone below a live copy of it."""

import sqlalchemy as sa
from alembic import op

from wsdlhunter.catalog import touched

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("wh_search_entry", sa.Column("gone", sa.Boolean()))
    connection = op.get_bind()
    gone = sa.text("SELECT id FROM wh_service WHERE gone_at IS NOT NULL")
    touched.services(connection, connection.scalars(gone))
