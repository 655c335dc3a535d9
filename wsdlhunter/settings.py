"""Scrapy settings. The chain is in the *_BASE settings, so users' own components add to it."""

from scrapy.settings import default_settings as _scrapy

from wsdlhunter import config as _defaults

BOT_NAME = "wsdlhunter"
SPIDER_MODULES = ["wsdlhunter.spiders"]
COMMANDS_MODULE = "wsdlhunter.commands"

# Frontier: the queue, the pace and the retries live in the catalog.
SCHEDULER = "wsdlhunter.frontier.scheduler.FrontierScheduler"

# Filter, before the download. The address guard is in the handler, where the address is known.
DOWNLOADER_MIDDLEWARES_BASE = {
    "wsdlhunter.downloadermiddlewares.backoff.BackoffMiddleware": 80,
    "wsdlhunter.downloadermiddlewares.retry_after.RetryAfterMiddleware": 90,
    "wsdlhunter.downloadermiddlewares.robots.RobotsMiddleware": 100,
    "wsdlhunter.downloadermiddlewares.sessions.RootSessionMiddleware": 150,
    "wsdlhunter.downloadermiddlewares.conditional.ConditionalMiddleware": 200,
    "wsdlhunter.downloadermiddlewares.replay.ReplayMiddleware": 700,
    "wsdlhunter.frontier.engine.RequestStats": 850,
    # Scrapy's redirects and retries are left out: both are rows of the frontier here.
    **{
        path: order
        for path, order in _scrapy.DOWNLOADER_MIDDLEWARES_BASE.items()
        if path.split(".")[2] in ("defaultheaders", "useragent", "httpproxy", "httpcache")
    },
}
DOWNLOADER = "wsdlhunter.frontier.engine.DirectDownloader"
# Scrapy writes its own http handlers into the base, so ours go on top, and spiders check them.
DOWNLOAD_HANDLERS_BASE: dict[str, str] = {}
DOWNLOAD_HANDLERS = dict.fromkeys(("http", "https"), "wsdlhunter.crawl.handler.GuardedHandler")

# Extract is the spider's callback. Its links are filtered, then all that is left is folded.
SPIDER_MIDDLEWARES_BASE = {
    "wsdlhunter.spidermiddlewares.visit.VisitMiddleware": 10,
    "wsdlhunter.spidermiddlewares.links.LinkFilterMiddleware": 20,
}

# Write. Visits end at the commit; later pipelines get only the services that come of them.
ITEM_PIPELINES_BASE = {
    "wsdlhunter.pipelines.clean.CleanPipeline": -30,
    "wsdlhunter.pipelines.warc.pipeline.WarcPipeline": -20,
    "wsdlhunter.pipelines.commit.CommitPipeline": -10,
}
ITEM_PROCESSOR = "wsdlhunter.frontier.engine.WriteChain"

EXTENSIONS_BASE = {
    "wsdlhunter.extensions.logs.ServiceStats": 0,
    "wsdlhunter.extensions.progress.Report": 0,
    **{
        path: order
        for path, order in _scrapy.EXTENSIONS_BASE.items()
        if path.split(".")[2] not in ("corestats", "logstats", "telnet", "remote_control")
    },
}
# Both consoles run Python code for whoever connects.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

USER_AGENT = _defaults.USER_AGENT
ROBOTSTXT_OBEY = True
DOWNLOAD_MAXSIZE = _defaults.MAX_BYTES
DOWNLOAD_TIMEOUT = _defaults.TIMEOUT
CONCURRENT_REQUESTS = 160
CONCURRENT_REQUESTS_PER_DOMAIN = 16

TWISTED_REACTOR_ENABLED = False
# Scrapy starts this many tasks for every response, and a visit is a single item.
CONCURRENT_ITEMS = 1
WARN_ON_GENERATOR_RETURN_VALUE = False

LOG_LEVEL = "INFO"
STATS_CLASS = "wsdlhunter.frontier.engine.PlainStats"
LOG_FORMATTER = "wsdlhunter.extensions.logs.QuietFormatter"
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {
    "csv": "wsdlhunter.extensions.feeds.TextCsvExporter",
    "xml": "wsdlhunter.extensions.feeds.TextXmlExporter",
}
FEED_STORAGES = dict.fromkeys(("", "file", "stdout"), "wsdlhunter.extensions.feeds.CheckedStorage")
