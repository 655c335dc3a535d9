"""Which spider runs when none is named."""

from collections.abc import Mapping

from wsdlhunter.extract.profiles.loading import matching_profile
from wsdlhunter.urls import start_url

SITE_ONLY = ("seeds", "scope", "exclude", "depth", "keyword", "index_pages", "probe")


def choose_spider(arguments: Mapping[str, str]) -> str:
    undecided = "url" in arguments and not arguments.keys() & {"profile", *SITE_ONLY}
    if "every_page" in arguments or (undecided and matching_profile(start_url(arguments["url"]))):
        return "seekda-like"
    has_start = arguments.keys() & {"url", "seeds"}
    return "site" if has_start and "profile" not in arguments else "seekda-like"
