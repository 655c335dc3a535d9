"""Tell a page that only scripts fill, and find the scripts of any page."""

import re
from collections.abc import Iterator

from wsdlhunter.extract.discovery.page import Page, label_of
from wsdlhunter.extract.html import Element, elements, text_of
from wsdlhunter.scope.safety import is_harmful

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
    r"(?:^|[\W_]|(?-i:(?=[A-Z])))(?:root|app|next|nuxt|main|content|view|catalog(?:ue)?|services?"
    r"|apis?|list|table|grid|registry|directory)$",
    re.I,
)
_WAITING = re.compile(
    r"(?:(?:loading|please wait|lädt|laden|chargement|cargando|加载).{0,30})?", re.I
)
# Vue, AngularJS and Knockout repeat an element for each item of their data.
_REPEATS = (" v-for=", "ng-repeat=", '="foreach:')
_REQUESTS = re.compile(r"\bfetch\(|[aA]jax|axios|XMLHttpRequest|\$\.(?:get|post)")
# htmx, table widgets and clickable rows.
_READING = ("hx-get", "data-hx-get", "data-url", "data-href")
_WRITING = ("hx-post", "hx-put", "hx-patch", "hx-delete")
_METHODS = ("data-method", "data-ajax-method", "data-turbo-method", *_WRITING)
_OPENS = re.compile(
    r"""(?:open|show|popup|go|load)\w*\(\s*["']([^"'\s]+\.(?:s?html?|aspx?|jsp|php)"""
    r"""(?:\?[^"']*)?)["']\s*[,)]""",
    re.I,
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


def inline_data(page: Page) -> list[str]:
    """The JSON that a page holds for its scripts."""
    scripts = page.root.iter("script")
    return [each.text for each in scripts if each.text and each.get("type") == "application/json"]


def read_by_markup(page: Page) -> Iterator[str]:
    """What elements load through a script."""
    if "hx-get=" in page.lower or "data-url=" in page.lower or "data-href=" in page.lower:
        loaders = page.root.iter()
    elif "onclick" in page.lower or "javascript:" in page.lower:
        loaders = page.root.iter("a")
    else:
        return
    for element in loaders:
        get = element.get
        addresses = [each for each in map(get, _READING) if each and re.search("[/.]", each)]
        if "(" in (code := get("onclick", "") + get("href", "")):
            addresses += _OPENS.findall(code)
        if not addresses or element.tag in ("button", "form", "input") or any(map(get, _METHODS)):
            continue
        if not is_harmful("", f"{label_of(element)} {get('class', '')}"):
            yield from addresses


def written_by_markup(page: Page) -> Iterator[str]:
    for element in page.root.iter() if " hx-" in page.lower else ():
        yield from filter(None, map(element.get, _WRITING))


def is_script_built(page: Page) -> bool:
    """It has scripts of its own, and either nothing else or an empty place for them to fill."""
    if "<script" not in page.lower or not ((inline := inline_scripts(page)) or script_files(page)):
        return False
    holes = [_name(each) for each in _named_containers(page) if _is_hole(each)]
    if any(map(_MOUNT.search, holes)) or any(each in page.lower for each in _REPEATS):
        return True
    if holes and "javascript to run" in page.lower:
        return True
    for script in inline:
        writes_links = "href" in script and re.search(r"innerHTML|append|\.html\(|\.write", script)
        if writes_links and ("document.write" in script or any(name in script for name in holes)):
            return True
        if holes and _REQUESTS.search(script) and any(_selects(script, name) for name in holes):
            return True
    if len(page.anchors) > (_FEW_LINKS if holes else 0):
        return False
    text = page.text.removeprefix(page.title).strip()
    if holes or "javascript" in text.lower():
        return len(text) < _LITTLE_TEXT
    return bool(_WAITING.fullmatch(text))


def _runs(script: Element) -> bool:
    return not re.search("json|template|html", script.get("type", ""))


def _named_containers(page: Page) -> Iterator[Element]:
    for each in page.root.iter(*_CONTAINERS):
        if each.get("id") or each.tag != "div":
            yield each


def _name(element: Element) -> str:
    parent = element.getparent()
    own = element.get("id") or (str(element.tag) if element.tag in _CONTAINERS[-2:] else "")
    return own or (parent.get("id", "") if element.tag == "tbody" and parent is not None else "")


def _selects(script: str, name: str) -> bool:
    return any(f"{mark}{name}{end}" in script for mark in "#'\"" for end in "'\" ")


def _is_hole(element: Element) -> bool:
    if len(element) > 2 or not _name(element):
        return False
    if element.tag == "table" and next(element.iter("td"), None) is None:
        return True  # It has headings at most.
    content = next(elements(element, "a", "img", "iframe", "input", "p", "td"), None)
    is_empty = content is None or (content.tag in ("p", "td") and bool(content.text))
    return is_empty and bool(_WAITING.fullmatch(text_of(element)))
