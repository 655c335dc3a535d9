"""Signals that wsdlhunter sends beside Scrapy's own."""

# About once a second. Arguments: `queues` (the run's URLs by state) and `workers`.
progress = object()
