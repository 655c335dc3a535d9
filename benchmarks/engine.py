"""What our replacements for parts of Scrapy save, in CPU time of the Scrapy process."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks._measure import crawl, sample

ROUNDS, SERVICES = 5, 500
_STATS = '{"wsdlhunter.frontier.engine.RequestStats": null, "%s.DownloaderStats": 850}'
STOCK = {
    "ours": [],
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
    with sample(SERVICES) as url:
        rounds = [{name: seconds(url, each) for name, each in STOCK.items()} for _ in range(ROUNDS)]
    for name in list(STOCK)[1:]:
        ratios = sorted(each[name] / each["ours"] for each in rounds)
        print(
            f"With {name}: {median(ratios):.2f} times the CPU ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        )
