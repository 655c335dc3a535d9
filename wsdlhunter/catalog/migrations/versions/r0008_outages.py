"""When services went down and came back, filled from the probes that are still kept."""

from itertools import groupby
from typing import Any

import sqlalchemy as sa
from alembic import op

from wsdlhunter.wsdl.reading.addresses import means_another_machine

revision = "0008"
down_revision = "0007"

_PROBES = """
    SELECT p.service_id, p.target, p.url, s.wsdl_url, p.up, p.reason, p.checked_at
    FROM wh_probe p JOIN wh_service s ON s.id = p.service_id
    WHERE s.kind != 'listing' AND p.service_id IN (SELECT service_id FROM wh_probe WHERE NOT up)
    ORDER BY p.service_id, p.target, p.url, p.checked_at"""


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    outage = op.create_table(
        "wh_outage",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("service_id", sa.BigInteger(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("down_at", moment, nullable=False),
        sa.Column("back_at", moment),
    )
    op.create_index("wh_outage_service", "wh_outage", ["service_id"])
    op.execute(
        """CREATE VIEW outages AS
        SELECT service_id, target, url, reason, down_at, back_at FROM wh_outage"""
    )
    probes = op.get_bind().execute(sa.text(_PROBES).columns(checked_at=moment))
    rows: list[dict[str, Any]] = []
    for (service_id, target, url, wsdl_url), checks in groupby(probes, lambda row: row[:4]):
        if target == "endpoint" and means_another_machine(url, wsdl_url):
            continue
        place, is_down = {"service_id": service_id, "target": target, "url": url}, False
        for up, [first, *_] in groupby(checks, lambda row: bool(row.up)):
            if not up:
                rows.append(place | {"reason": first.reason, "down_at": first.checked_at})
                rows[-1]["back_at"] = None
            elif is_down:
                rows[-1]["back_at"] = first.checked_at
            is_down = not up
    op.bulk_insert(outage, rows)
