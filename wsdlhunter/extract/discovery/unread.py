"""What a page shows to be there, and no GET of its links will read."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from urllib.parse import unquote

from wsdlhunter.extract.discovery.page import Anchor, Page, label_of
from wsdlhunter.extract.html import Element, elements, text_of
from wsdlhunter.extract.menus import markup_of
from wsdlhunter.items import Gap
from wsdlhunter.urls import resolve, without_password

_NAMES_SOAP = re.compile(r"soap|wsdl|web[\W_]?(?:servi|dienst)|servi[cç]i?os?[\W_]web|web服务")
_NAMES_INTERFACES = re.compile(
    r"interfa[cz]|schnittstelle|koppeling|endpoint|integra[tc]i|(?<![a-z])(?:apis?|esb|soa)(?![a-z])"
    r"|services?[\W_]?(?:list|catalog|katalog|regist|inventory|director)|接口"
)
_OFFICE_FILE = re.compile(r"\.(?:pdf|docx?|xls[mx]?|csv|od[pst]|pptx?|rtf|vsdx?)$")
_PACKAGE = re.compile(r"\.(?:7z|rar|tar|tgz|gz|jar|war|ear|aar)$")
_PLUG_IN = re.compile(r"x-silverlight|<applet|\.swf\b")
_LOADS_MORE = re.compile(r"(?:load|show) more</button>")
_SEEKS = re.compile(r"search|find|filter|show|such|cherch|busca|zoek|搜索")
_SERVICES = re.compile(r"services|servicios|dienste|interfaces|schnittstellen|endpoints")
_SEVERAL = re.compile(r",| (?:and|or|&|und|oder|et|ou|y|en) ")


def may_list(text: str) -> bool:
    """Are these the words of a list of services, or of a service's manual?"""
    return bool(_NAMES_SOAP.search(text := text.lower()) or _NAMES_INTERFACES.search(text))


def document(url: str) -> Gap:
    return Gap("limit", url, "document", "it may name services, and such a file is not read")


def gaps_of(
    page: Page, unfollowed: Sequence[Anchor], has_services: bool, is_first: Callable[[int], bool]
) -> Iterator[Gap]:
    """`is_first` tells whether this is the first page to have a form, given its hash."""
    if unfollowed:
        headed = cache(partial(_under_soap_headings, page))
        for href, element in unfollowed:
            if gap := _of_link(page, (href.strip(), element), has_services, headed):
                yield gap
    if has_services:
        if "more</button>" in page.lower and _LOADS_MORE.search(page.lower):
            yield Gap("limit", page.url, "form", "only a button shows the rest of its list")
    elif "<form" in page.lower and (form := _search_for_services(page)):
        # A search box may be on every page. The first stands for them.
        if is_first(hash(form)):
            yield Gap("limit", page.url, "form", "it has a form that searches for services")
    elif len(page.anchors) <= 1 and _PLUG_IN.search(page.lower):
        yield Gap("limit", page.url, "plug-in", "only a browser's plug-in shows it")


def _of_link(
    page: Page, link: Anchor, has_services: bool, headed: Callable[[], set[Element]]
) -> Gap | None:
    href, element = link
    if "__doPostBack" in href and "Page$" in href:
        return Gap("limit", page.url, "form", "its further pages are shown only by POST")
    name = unquote(href.partition("#")[0].partition("?")[0].rpartition("/")[2]).lower()
    if name.endswith(".wsdl") and href.lower().startswith(("file:", "ftp:", "smb:")):
        return Gap("no-metadata", without_password(href), "not-http")
    if _PACKAGE.search(name):
        # Where the page has its services, these are their clients.
        words = f"{name} {label_of(element).lower()}"
        is_wanted = not has_services and bool(_NAMES_SOAP.search(words))
    elif _OFFICE_FILE.search(name):
        is_wanted = may_list(f"{name} {label_of(element)}") or (
            not has_services and element in headed()
        )
    else:
        return None
    return document(url) if is_wanted and (url := resolve(page.base, href)) else None


def _under_soap_headings(page: Page) -> set[Element]:
    """The links whose nearest heading, or whose page's title, speaks of SOAP."""
    links, is_under = set(), False
    is_titled = _NAMES_SOAP.search(page.title.lower())
    for each in elements(page.root, "h1", "h2", "h3", "h4", "a"):
        if each.tag != "a":
            is_under = bool(_NAMES_SOAP.search(text_of(each).lower()))
        elif is_titled or is_under:
            links.add(each)
    return links


def _search_for_services(page: Page) -> tuple[object, ...] | None:
    """What tells such a form from others.

    It is found by its own controls: ASP.NET wraps a whole page in one, and any page has a search.
    """
    for control in page.root.iter("input", "button"):
        get = control.get
        words = f"{get('placeholder', '')} {get('value', '')} {control.text or ''}".lower()
        if get("type") == "hidden" or not _SEEKS.search(words):
            continue
        is_sitewide = _SEVERAL.search(words) or [*control.iterancestors("header", "nav")]
        if _NAMES_SOAP.search(words) or (_SERVICES.search(words) and not is_sitewide):
            form = next(control.iterancestors("form"), page.root)
            return resolve(page.base, form.get("action") or page.url), markup_of(form)
    # A list that is shown once something has been chosen.
    is_choice = "<select" in page.lower and _NAMES_SOAP.search(page.title.lower())
    return (page.url,) if is_choice else None
