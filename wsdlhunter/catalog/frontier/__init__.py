"""Runs and their URLs, as they are stored."""
