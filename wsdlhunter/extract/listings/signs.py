"""A quick look at a page, which spares most pages any further reading."""

import json
import re
from typing import Any

from lxml import etree

from wsdlhunter.extract.html import Element, menu_at
from wsdlhunter.extract.menus import has_sure_sign, markup_of, writes_address

_WEAK_SIGNS = re.compile(
    r"soap|web[ -]?(?:servi|dienst|服务)|servi\w+ web|://\S{1,200}(?:service|/ws\b)"
)
# A character reference, or markup before the slashes, can hide a sign from a search of the source.
_MAY_WRITE_ADDRESS = re.compile(r":/?[/<&]|&#|&colon")


def may_list_services(document: Any, source: str | None = None) -> bool:
    """`source` is the text of an HTML page in lower case, if the caller has it."""
    if not isinstance(document, Element):
        try:
            source = json.dumps(document, ensure_ascii=False).lower()
        except RecursionError:
            return True
        return has_sure_sign(source) or bool(_WEAK_SIGNS.search(source))
    if source is not None and has_sure_sign(source):
        return True
    if source is not None and not _MAY_WRITE_ADDRESS.search(source):
        return False
    if (source is None or "&#" in source) and has_sure_sign(markup_of(document).lower()):
        return True
    # Any other address is written out, and markup may split it.
    boxes = " ".join(box.get("value", "") for box in document.iter("input"))
    text = (_text(document) + boxes).lower()
    if "://" not in text or not writes_address(document):
        return False
    menus = filter(None, map(menu_at, document.iter("ul")))
    text += " ".join(_text(each.root) for each in menus).lower()
    return has_sure_sign(text) or bool(_WEAK_SIGNS.search(text))


def _text(element: Element) -> str:
    return etree.tostring(element, encoding="unicode", method="text")
