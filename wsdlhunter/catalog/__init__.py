"""The database: its schema, the frontier, recording and queries."""
