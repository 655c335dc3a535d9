"""The baseline: plain Scrapy on a registry, saving listings and root WSDLs and reading none.

python -m benchmarks._plain_spider URL FOLDER
"""

import sqlite3
import sys
from pathlib import Path

import scrapy
from scrapy.crawler import AsyncCrawlerProcess


class Save:
    def open_spider(self):
        self.folder = Path(sys.argv[2])
        self.database = sqlite3.connect(self.folder / "plain.db")
        self.database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE listings (url, facts)")

    def process_item(self, item):
        with self.database:
            row = self.database.execute("INSERT INTO listings VALUES (?, ?)", item["listing"])
        if "wsdl" in item:
            (self.folder / f"{row.lastrowid}.wsdl").write_bytes(item["wsdl"])
        return item


class Plain(scrapy.Spider):
    name = "plain"

    def parse(self, response):
        if address := response.css("dd input::attr(value)").get():
            listing = response.url, " ".join(response.css("dl ::text").getall())
            yield response.follow(address, self.save, errback=self.dead, meta={"listing": listing})
        else:
            yield from response.follow_all(css='a[href*="/providers"]')

    def save(self, response):
        yield {"listing": response.meta["listing"], "wsdl": response.body}

    def dead(self, failure):
        yield {"listing": failure.request.meta["listing"]}


if __name__ == "__main__":
    settings = {"LOG_LEVEL": "CRITICAL", "ITEM_PIPELINES": {Save: 1}}
    settings |= {"CONCURRENT_REQUESTS": 32, "CONCURRENT_REQUESTS_PER_DOMAIN": 16}
    settings |= {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    process = AsyncCrawlerProcess(settings)
    process.crawl(Plain, start_urls=[sys.argv[1]])
    process.start()
