"""Scrapy's scheduler, the queue and pace of each host, and the link to the writer."""
