"""`scrapy parse`, which would start a real run in the catalog, names what to use instead."""

import argparse
import sys

from scrapy.commands import parse

from wsdlhunter.errors import FAILED


class Command(parse.Command):
    requires_crawler_process = False

    def short_desc(self) -> str:
        return "Does not apply here: use `wsdlhunter profile check` or `scrapy shell`"

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        print(
            "`scrapy parse` does not apply to wsdlhunter's spiders, whose callbacks are part of a "
            "run in the catalog. Nothing was fetched.\n"
            "To see what is read from a page:  wsdlhunter profile check auto URL\n"
            "To try selectors on it:           scrapy shell URL\n"
            "To try a spider on a few pages:   scrapy crawl SPIDER -s WSDLHUNTER_DB=trial.db "
            "-s CLOSESPIDER_PAGECOUNT=5",
            file=sys.stderr,
        )
        self.exitcode = FAILED
