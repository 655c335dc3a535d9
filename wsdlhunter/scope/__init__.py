"""Pure rules that decide where a crawl may go."""
