"""Overrides of the `scrapy` tool's commands."""
