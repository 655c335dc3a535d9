"""Captures from WARC files, and how they become services."""
