"""A run's lost and stopping workers, temporary redirects, and whose a bundle is."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("wh_run", sa.Column("deaths", sa.Integer()))
    op.add_column("wh_worker", sa.Column("must_stop", sa.Boolean()))
    op.add_column("wh_url", sa.Column("temporary", sa.Boolean()))
    op.create_index("wh_root_bundle", "wh_root", ["bundle"])
    op.execute(
        """UPDATE wh_run SET deaths = (SELECT max(lost) FROM wh_url WHERE run_id = wh_run.id)
        WHERE finished_at IS NULL"""
    )
