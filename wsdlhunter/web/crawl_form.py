"""The crawl form: its fields, the spider arguments that they make, and which spider they run."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Self
from urllib.parse import urlencode

from wsdlhunter.crawl.choice import SITE_ONLY, choose_spider
from wsdlhunter.errors import UserError
from wsdlhunter.extract.profiles.loading import matching_profile
from wsdlhunter.text import printable
from wsdlhunter.urls import start_url, without_password

MAX_DEPTH = 100
SPIDERS = ("site", "seekda-like")

_ARGUMENTS = {"url", "keyword", "depth", "index_pages", "pace"}
_WHAT_THEY_DO = {
    "site": "follows the links of a site, and looks for services on every page",
    "seekda-like": "reads a directory of services, and keeps what it says of each",
    "uddi": "asks a UDDI registry for its services",
    "monitor": "checks the services that the catalog knows",
}


@dataclass(frozen=True, slots=True)
class CrawlForm:
    """The form's fields, as they were typed."""

    url: str = ""
    keyword: str = ""
    depth: str = ""
    index_pages: bool = False
    full_pace: bool = False
    spider: str = ""  # Empty leaves the choice to the same rule as the command's.

    @classmethod
    def of(cls, spider: str, arguments: Mapping[str, str]) -> Self | None:
        """The form that starts this job, if one can."""
        if spider not in SPIDERS or "url" not in arguments or arguments.keys() - _ARGUMENTS:
            return None
        return cls(
            *(arguments["url"], arguments.get("keyword", ""), arguments.get("depth", "")),
            *("index_pages" in arguments, arguments.get("pace") == "full"),
            "" if spider == choose_spider(arguments) else spider,
        )

    def address(self, depth: int | None = None) -> str:
        """Of the form's page, filled in like this."""
        values = asdict(replace(self, depth=str(min(depth, MAX_DEPTH))) if depth else self)
        return f"/crawl?{urlencode({name: value for name, value in values.items() if value})}"

    def job(self) -> tuple[str, dict[str, str]]:
        """The spider and its arguments."""
        url, keyword, depth = self.url.strip(), " ".join(self.keyword.split()), self.depth.strip()
        if not url:
            raise UserError("Give the address to start from, such as https://example.org/.")
        if without_password(url) != url:
            raise UserError(
                "Leave the user name and password out of the address: other programs could read "
                "them. Start the server with WSDLHUNTER_CREDENTIALS instead."
            )
        if printable(url + keyword) != url + keyword:
            raise UserError("The address and the keyword cannot hold control characters.")
        start_url(url)  # It is passed on as typed, since one without a scheme is tried with both.
        if depth and not (re.fullmatch("[0-9]{1,3}", depth) and int(depth) <= MAX_DEPTH):
            raise UserError(f"The depth must be a whole number from 0 to {MAX_DEPTH}, or empty.")
        if self.spider not in ("", *SPIDERS):
            raise UserError(f"The form runs only the spiders {' and '.join(SPIDERS)}.")
        if self.spider == "seekda-like" and (keyword or self.index_pages):
            raise UserError("Only the spider site takes a keyword or indexes pages. Choose it.")
        given = {"url": url, "keyword": keyword, "depth": depth}
        given |= {"index_pages": "1" * self.index_pages, "pace": "full" * self.full_pace}
        arguments = {name: value for name, value in given.items() if value}
        return self.spider or choose_spider(arguments), arguments


def describe_spider(spider: str, arguments: Mapping[str, str]) -> str:
    """What it does, and why it runs where the address alone would suggest the other."""
    if spider not in _WHAT_THEY_DO:
        return f"The spider is {spider}."
    words = f"The spider {spider} {_WHAT_THEY_DO[spider]}."
    can_differ = spider in SPIDERS and "url" in arguments and "profile" not in arguments
    if not (can_differ and (profile := matching_profile(start_url(arguments["url"])))):
        return words
    given = " and ".join(name for name in SITE_ONLY if name in arguments)
    if given:
        return f"{words} The profile {profile} fits this address, but is not used with {given}."
    unused = " Only seekda-like uses it." * (spider == "site")
    return f"{words} The profile {profile} fits this address.{unused}"
