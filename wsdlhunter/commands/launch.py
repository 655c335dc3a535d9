"""Run one spider to its end, with a message and a failing exit status instead of a traceback."""

import asyncio
import logging
import os
import re
import signal
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from wsdlhunter.errors import FAILED, UserError
from wsdlhunter.gc_tuning import collect_rarely
from wsdlhunter.text import printable

logger = logging.getLogger("wsdlhunter")

INTERRUPTED = 130

_CHATTY = ("utils.log", "addons", "middleware", "crawler", "core.engine", "extensions.memusage")


def quieten(settings: BaseSettings) -> None:
    """Hide Scrapy's lists of versions and components, unless a log level was asked for."""
    if (settings.getpriority("LOG_LEVEL") or 0) <= SETTINGS_PRIORITIES["project"]:
        for name in _CHATTY:
            # Filters, since Scrapy resets the levels of its loggers.
            logging.getLogger(f"scrapy.{name}").addFilter(_is_news)


def require_spider(process: AsyncCrawlerProcess, name: str) -> None:
    if name not in (names := process.spider_loader.list()):
        guess = get_close_matches(name, names, 1)
        hint = f"Did you mean {guess[0]}? " if guess else ""
        raise UserError(
            f"There is no spider {name!r}. {hint}There are: {', '.join(sorted(names))}."
        )


def require_writable_feeds(settings: BaseSettings) -> None:
    """Scrapy finds out with the first item, and then logs a traceback for each."""
    for name in map(str, settings.getdict("FEEDS")):
        if "%(" in name or re.match(r"\w{2,}:", name):
            continue  # Not a plain path.
        path = Path(name)
        nearest = next(
            each for each in (path, *path.absolute().parents) if os.access(each, os.F_OK)
        )
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise UserError(f"Cannot write the feed {name}. Give -o a file in a folder of yours.")


def launch(process: AsyncCrawlerProcess, crawler: Crawler, arguments: Mapping[str, str]) -> int:
    """Return the exit status."""

    def failed() -> bool:
        run = getattr(crawler.spider, "run", None)
        return run is None or bool(run.failure or not run.joined)

    # One clear message, not one under a page of statistics.
    logging.getLogger("scrapy.statscollectors").addFilter(lambda record: not failed())
    try:
        require_writable_feeds(crawler.settings)
    except UserError as refusal:
        logger.error("%s", refusal)
        return FAILED
    task: asyncio.Task[None] = process.crawl(crawler, **arguments)
    crawler.signals.connect(collect_rarely, signals.engine_started)
    _handle_signals(process, task.get_loop())
    process.start(install_signal_handlers=False)
    error = task.exception()
    if isinstance(error, UserError):
        logger.error("%s", printable(str(error)))
    elif error:
        raise error
    if error or failed():
        return FAILED
    if any(name.startswith("feedexport/failed_count") for name in crawler.stats.get_stats()):
        logger.error("A feed could not be written. `wsdlhunter export services FILE` gives them.")
        return FAILED
    return 0


def _handle_signals(process: AsyncCrawlerProcess, loop: asyncio.AbstractEventLoop) -> None:
    """As Scrapy does, but for the second: its forced stop logs a traceback for each request."""
    stopping: list[object] = []

    def stop(number: int, _: object) -> None:
        if stopping:
            logger.warning("Stopped at once. The same command resumes the run.")
            os._exit(INTERRUPTED)
        stopping.append(asyncio.run_coroutine_threadsafe(process.stop(), loop))
        notice = f"Received {signal.Signals(number).name}: stopping. Send it again to stop at once."
        loop.call_soon_threadsafe(logger.info, notice)

    # Only Windows has the last: Ctrl-Break, or a closed console.
    for name in {"SIGINT", "SIGTERM", "SIGBREAK"}.intersection(dir(signal)):
        signal.signal(getattr(signal, name), stop)


def _is_news(record: logging.LogRecord) -> bool:
    return record.levelno > logging.INFO
