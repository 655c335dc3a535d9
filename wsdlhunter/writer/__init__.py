"""The child process of a crawl, which commits visits, resolves imports and records services."""
