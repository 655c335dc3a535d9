"""WARC output."""
