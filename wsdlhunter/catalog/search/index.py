"""Keep the full-text index in step with each commit."""

from sqlalchemy import Connection


def refresh(connection: Connection, service_ids: set[int], page_ids: set[int]) -> None:
    """Index these rows as they now are, and drop those that have been deleted."""
