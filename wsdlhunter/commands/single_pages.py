"""Let `scrapy shell`, `fetch` and `view` get a page with the guard and credentials, but no run."""

import argparse

from scrapy.exceptions import UsageError
from scrapy.settings import BaseSettings, Settings, default_settings

from wsdlhunter.commands.launch import quieten
from wsdlhunter.crawl.requirements import keep_handler
from wsdlhunter.errors import UserError

_HANDLER = "wsdlhunter.crawl.single_page_handler.SinglePageHandler"
_MIDDLEWARES = ("defaultheaders", "useragent", "redirect")


class WithoutRun:
    """A mixin, since Scrapy would list a subclass of its own base as a command."""

    settings: Settings | None

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        _leave_out_the_run(self.settings)
        super().process_options(args, opts)  # type: ignore[misc]
        quieten(self.settings)
        try:
            keep_handler(self.settings, _HANDLER)
        except UserError as error:
            raise UsageError(str(error), print_help=False) from None


def _leave_out_the_run(settings: BaseSettings) -> None:
    """Put Scrapy's own components in place of those that need a catalog."""
    changes = {
        "SCHEDULER": default_settings.SCHEDULER,
        "ITEM_PROCESSOR": default_settings.ITEM_PROCESSOR,
        "DOWNLOADER_MIDDLEWARES_BASE": {
            path: order
            for path, order in default_settings.DOWNLOADER_MIDDLEWARES_BASE.items()
            if path.split(".")[2] in _MIDDLEWARES
        },
        "DOWNLOAD_HANDLERS": settings.getdict("DOWNLOAD_HANDLERS")
        | dict.fromkeys(("http", "https"), _HANDLER),
        "SPIDER_MIDDLEWARES_BASE": {"scrapy.spidermiddlewares.referer.RefererMiddleware": 700},
        "ITEM_PIPELINES_BASE": {},
        "EXTENSIONS_BASE": {},
    }
    for name, value in changes.items():
        del settings[name]  # Setting a dict would only add to it.
        settings.set(name, value, "project")
