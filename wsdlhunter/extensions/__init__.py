"""What a crawl tells the outside: progress, the closing summary, webhooks and feeds."""
