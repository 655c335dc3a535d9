"""Tell a page that only scripts fill, and find the scripts of any page."""

import re

from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.extract.html import Element, text_of

# They are large, the same on every site, and name none of its addresses.
_LIBRARY = re.compile(
    r"(?:^|/)(?:jquery|bootstrap|popper|modernizr|lodash|underscore|moment|polyfills?|html5shiv"
    r"|react(?:-dom)?|vue|angular|gtag|gtm|analytics|matomo|piwik|swagger-ui-bundle)"
    r"(?:[.-](?:\d\w*|min|slim|ui|bundle|global|prod(?:uction)?))*\.js(?:\?|$)"
    r"|/(?:Web|Script)Resource\.axd",
    re.I,
)
_CONTAINERS = ("div", "main", "section", "ul", "ol", "table", "tbody", "app-root", "ng-view")
_MOUNT = re.compile(
    r"(?:^|[\W_])(?:root|app|next|nuxt|main|content|view|catalog(?:ue)?|services?|apis?|list)$",
    re.I,
)
_WAITING = re.compile(
    r"(?:(?:loading|please wait|lädt|laden|chargement|cargando|加载).{0,30})?", re.I
)
_LITTLE_TEXT = 200
_FEW_LINKS = 3


def is_library(url: str) -> bool:
    return bool(_LIBRARY.search(url))


def script_files(page: Page) -> list[str]:
    named = [each.get("src") for each in page.root.iter("script")]
    if "modulepreload" in page.lower:
        links = page.root.iter("link")
        named += [each.get("href") for each in links if each.get("rel") == "modulepreload"]
    return [each for each in named if each and not is_library(each)]


def inline_scripts(page: Page) -> list[str]:
    return [each.text for each in page.root.iter("script") if each.text and _runs(each)]


def is_script_built(page: Page) -> bool:
    """It has scripts of its own, and either nothing else or an empty place for them to fill."""
    if "<script" not in page.lower or not ((inline := inline_scripts(page)) or script_files(page)):
        return False
    holes = [_name(each) for each in page.root.iter(*_CONTAINERS) if _is_hole(each)]
    if any(_MOUNT.search(name) for name in holes):
        return True
    for script in inline:
        writes_links = "href" in script and re.search(r"innerHTML|append|\.html\(|\.write", script)
        if writes_links and ("document.write" in script or any(name in script for name in holes)):
            return True
    if len(page.anchors) > (_FEW_LINKS if holes else 0):
        return False
    text = page.text.removeprefix(page.title).strip()
    if holes or "javascript" in text.lower():
        return len(text) < _LITTLE_TEXT
    return bool(_WAITING.fullmatch(text))


def _runs(script: Element) -> bool:
    return not re.search("json|template|html", script.get("type", ""))


def _name(element: Element) -> str:
    parent = element.getparent()
    own = element.get("id") or (str(element.tag) if element.tag in _CONTAINERS[-2:] else "")
    return own or (parent.get("id", "") if element.tag == "tbody" and parent is not None else "")


def _is_hole(element: Element) -> bool:
    if len(element) > 2 or not _name(element):
        return False
    content = next(element.iter("a", "img", "iframe", "input", "p", "td"), None)
    is_empty = content is None or (content.tag in ("p", "td") and bool(content.text))
    return is_empty and bool(_WAITING.fullmatch(text_of(element)))
