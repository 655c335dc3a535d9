"""The catalog's side of a crawl: the frontier, and what its visits become."""
