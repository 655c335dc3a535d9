"""`scrapy crawl`, with an exit status that tells whether the run failed."""

import argparse
import gc
import logging

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess

from wsdlhunter.commands.launch import launch, quieten, require_spider
from wsdlhunter.errors import FAILED, UserError
from wsdlhunter.frontier.writer_process import start_early


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        start_early()
        gc.disable()  # Until the crawl begins: imports make much, and little of it is garbage.
        assert self.settings is not None
        quieten(self.settings)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        if len(args) != 1 or not isinstance(process, AsyncCrawlerProcess):
            gc.enable()
            super().run(args, opts)
            return
        try:
            require_spider(process, args[0])
        except UserError as error:
            logging.getLogger("wsdlhunter").error("%s", error)
            self.exitcode = FAILED
            return
        self.exitcode = launch(process, process.create_crawler(args[0]), opts.spargs)
