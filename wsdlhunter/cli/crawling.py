"""Run a spider outside a Scrapy project folder, under a progress bar."""

import logging

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.conf import feed_process_params_from_cli

from wsdlhunter.cli import output
from wsdlhunter.commands.launch import INTERRUPTED, launch, quieten, require_spider
from wsdlhunter.crawl.choice import choose_spider
from wsdlhunter.errors import UserError
from wsdlhunter.frontier.run import PROGRESS
from wsdlhunter.text import counted


def run_spider(
    name: str | None, arguments: dict[str, str], overrides: dict[str, str], feeds: list[str]
) -> int:
    name = name or choose_spider(arguments)
    with output.progress() as bar:
        settings = _settings(overrides, feeds, has_bar=not bar.disable)
        quieten(settings)
        process = AsyncCrawlerProcess(settings)
        logging.getLogger("scrapy.extensions.feedexport").setLevel(logging.WARNING)
        require_spider(process, name)
        crawler, task = process.create_crawler(name), bar.add_task("Crawling", total=None)

        def advance(queues: dict[str, int]) -> None:
            services = counted(crawler.stats.get_value("item_scraped_count", 0), "service")
            ended = queues["done"] + queues["error"]
            bar.update(task, description=services, completed=ended, total=sum(queues.values()))

        crawler.signals.connect(advance, PROGRESS)
        status = launch(process, crawler, arguments)
    return status or (INTERRUPTED if crawler.stats.get_value("finish_reason") == "shutdown" else 0)


def _settings(overrides: dict[str, str], feeds: list[str], has_bar: bool) -> Settings:
    settings = Settings()
    settings.setmodule("wsdlhunter.settings", "project")
    settings.setdict({"STATS_DUMP": False, "LOG_FORMAT": "%(message)s"}, "project")
    if has_bar:
        settings.set("LOGSTATS_INTERVAL", 0, "project")
    settings.setdict(overrides, "cmdline")
    if feeds:
        try:
            settings.set("FEEDS", feed_process_params_from_cli(settings, feeds), "cmdline")
        except UsageError as error:
            raise UserError(str(error)) from None
    return settings
