"""What a crawl requires of its spider and of Scrapy's settings, and which have no effect on it."""

import inspect
import logging
from typing import Any

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from wsdlhunter import settings as ours
from wsdlhunter.errors import UserError

logger = logging.getLogger("wsdlhunter")

_GUARDED = ours.DOWNLOAD_HANDLERS["http"]
_FRONTIER = "the catalog keeps each URL once, and the same command resumes a run"
_LOGINS = "give logins in WSDLHUNTER_CREDENTIALS"
_ORDER = "give a Link or a Request its `priority`"
_INSTEAD = {
    "JOBDIR": _FRONTIER,
    "DUPEFILTER_CLASS": _FRONTIER,
    "DEPTH_PRIORITY": _ORDER,
    "SCHEDULER_PRIORITY_QUEUE": _ORDER,
    "SCHEDULER_MEMORY_QUEUE": _ORDER,
    "HTTPAUTH_USER": _LOGINS,
    "RETRY_EXCEPTIONS": "timeouts and broken connections are retried, up to RETRY_TIMES",
    "METAREFRESH_ENABLED": "`site` takes a refresh for a link, which `exclude` can rule out",
    "REFERER_ENABLED": "no Referer is sent, unless DEFAULT_REQUEST_HEADERS or a request has one",
    "COMPRESSION_ENABLED": "set Accept-Encoding in DEFAULT_REQUEST_HEADERS",
}
# Without these nothing would reach the catalog.
_COMPONENTS = {
    "SPIDER_MIDDLEWARES": ours.SPIDER_MIDDLEWARES_BASE,
    "ITEM_PIPELINES": [path for path in ours.ITEM_PIPELINES_BASE if ".warc." not in path],
}
_HOOKS = ("configure", "read", "http_failure", "failed", "out_of_scope", "judge")


def require_chain(settings: BaseSettings) -> None:
    for name in ("SCHEDULER", "ITEM_PROCESSOR"):
        if not _derives(settings[name], getattr(ours, name)):
            raise _missing(name, getattr(ours, name))
    for name, paths in _COMPONENTS.items():
        enabled = [each for each, order in settings.getwithbase(name).items() if order is not None]
        for path in paths:
            if not any(_derives(each, path) for each in enabled):
                raise _missing(name, path)
    keep_handler(settings)
    for name, remedy in _INSTEAD.items():
        if is_set(settings, name):
            logger.warning("%s does not apply to wsdlhunter's spiders: %s.", name, remedy)


def require_hooks(spider: type, base: type) -> None:
    """An errback called `failed`, say, would break the crawl only at its first failure."""
    for name in _HOOKS:
        parameters = list(inspect.signature(getattr(base, name)).parameters)
        try:
            if inspect.isfunction(own := inspect.getattr_static(spider, name)):
                inspect.signature(own).bind(*parameters)
        except TypeError:
            raise UserError(
                f"{spider.__name__}.{name} replaces the hook {name}({', '.join(parameters)}), but "
                "does not take its arguments. If it is a callback or an errback, rename it."
            ) from None


def keep_handler(settings: BaseSettings, guarded: str = _GUARDED) -> None:
    """A user's DOWNLOAD_HANDLERS replaces ours whole, even if it is about another scheme."""
    name = "DOWNLOAD_HANDLERS"
    handlers = {"http": guarded, "https": guarded, **settings.getdict(name)}
    settings.set(name, handlers, settings.getpriority(name) or "project")
    require_handler(settings, guarded)


def require_handler(settings: BaseSettings, guarded: str = _GUARDED) -> None:
    """The fence and the address guard are in our handler, so no other may download."""
    for scheme, handler in settings.getwithbase("DOWNLOAD_HANDLERS").items():
        if handler is not None and not _derives(handler, guarded):
            raise UserError(
                f"DOWNLOAD_HANDLERS gives {scheme} to {handler}, which would download outside the "
                f"fence and the address guard. Leave that entry out, or derive it from {guarded}."
            )


def is_set(settings: BaseSettings, name: str) -> bool:
    """Did the user set it, if only to Scrapy's default?"""
    return bool(settings.getpriority(name))


def _derives(component: Any, path: str) -> bool:
    if component == path:
        return True
    found = component and load_object(component)
    # Not issubclass, by which any scheduler passes for any other.
    return load_object(path) in getattr(found, "__mro__", ())


def _missing(setting: str, path: str) -> UserError:
    return UserError(
        f"{setting} lacks {path}, which every wsdlhunter spider needs. Leave that setting as it "
        "is. Outside a Scrapy project, set the environment variable SCRAPY_SETTINGS_MODULE to "
        "wsdlhunter.settings; in one, begin settings.py with `from wsdlhunter.settings import *`."
    )
