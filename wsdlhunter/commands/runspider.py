"""`scrapy runspider`, with the messages and the exit status of `scrapy crawl`."""

import argparse
from pathlib import Path

from scrapy.commands import runspider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError

from wsdlhunter.commands.launch import launch, quieten


class Command(runspider.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        quieten(self.settings)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from wsdlhunter.frontier import engine

        process = self.crawler_process
        if len(args) != 1 or not isinstance(process, AsyncCrawlerProcess):
            super().run(args, opts)
            return
        if not (spiders := engine.spiders_in(Path(args[0]))):
            raise UsageError(f"{args[0]} is not a Python file with a spider that has a name.")
        self.exitcode = launch(process, process.create_crawler(spiders[-1]), opts.spargs)
