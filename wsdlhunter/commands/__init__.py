"""Our versions of the `scrapy` tool's commands.

Scrapy imports every module here before a crawl can start its writer process, so they import little.
"""
