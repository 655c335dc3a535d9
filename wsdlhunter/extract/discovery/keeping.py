"""Choose the pages that `keyword` and `index_pages` keep."""

from dataclasses import dataclass
from unicodedata import normalize

from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.extract.html import tidy
from wsdlhunter.items import KeptPage
from wsdlhunter.urls import resolve

_MOST_TEXT = 500_000


@dataclass(frozen=True, slots=True)
class Keeper:
    keyword: str | None = None
    every_page: bool = False

    def keep(self, page: Page) -> KeptPage | None:
        if not (self.keyword or self.every_page) or page.is_code:
            return None
        holds = self.keyword is not None and _folded(tidy(self.keyword)) in _folded(page.text)
        if not (holds or (self.every_page and (page.text or page.anchors))):
            return None
        hrefs = {href for href, _ in page.anchors} if self.every_page else set()
        links = {resolve(page.base, href) for href in hrefs} - {page.url}
        text = page.text[:_MOST_TEXT]
        return KeptPage(page.url, page.title, text, sorted(filter(None, links)), holds)


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    # Case folding leaves the dot of a Turkish İ behind.
    return normalize("NFKC", text).casefold().replace("i\u0307", "i")
