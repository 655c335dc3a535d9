"""What our replacements for parts of Scrapy save, in CPU time of the Scrapy process."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks._measure import crawl, sample

ROUNDS, SERVICES = 4, 500
_STATS = '{"wsdlhunter.frontier.engine.RequestStats": null, "%s.DownloaderStats": 850}'
STOCK = {
    "Scrapy's downloader": ["-sDOWNLOADER=scrapy.core.downloader.Downloader"],
    "Scrapy's statistics": [
        "-sSTATS_CLASS=scrapy.statscollectors.MemoryStatsCollector",
        "-sDOWNLOADER_MIDDLEWARES=" + _STATS % "scrapy.downloadermiddlewares.stats",
    ],
}


class CpuClock:
    """An extension that writes the CPU seconds from the opening to the closing of the spider."""

    @classmethod
    def from_crawler(cls, crawler):
        from scrapy import signals

        clock = cls()
        clock.file = Path(crawler.settings["CPU_FILE"])
        crawler.signals.connect(clock.start, signals.spider_opened)
        crawler.signals.connect(clock.stop, signals.spider_closed)
        return clock

    def start(self):
        self.started = time.process_time()

    def stop(self):
        self.file.write_text(str(time.process_time() - self.started))


def seconds(url: str, options: list[str]) -> float:
    with TemporaryDirectory() as folder:
        file = Path(folder, "cpu")
        clock = '-sEXTENSIONS={"benchmarks.engine.CpuClock": 0}', f"-sCPU_FILE={file}"
        crawl("seekda-like", Path(folder, "catalog.db"), *clock, *options, url=url, pace="full")
        return float(file.read_text())


def main() -> None:
    """The two of a pair run at once, so that they meet the same noise."""
    with sample(SERVICES) as url, ThreadPoolExecutor(2) as pool:
        for name, options in STOCK.items():
            pairs = (pool.map(partial(seconds, url), (options, [])) for _ in range(ROUNDS))
            ratios = sorted(theirs / ours for theirs, ours in pairs)
            spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
            print(f"With {name}: {median(ratios):.2f} times the CPU ({spread})")
