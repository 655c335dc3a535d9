"""HTTP behind the address guard, for crawls and for commands that fetch a URL."""
