"""Start URLs from files."""
