"""The HTML pages. Each module has a `router`."""
