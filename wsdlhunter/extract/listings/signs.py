"""Quick looks at markup, which spare most pages and most menus any further reading."""

import json
import re
from typing import Any

from lxml import etree

from wsdlhunter.extract.html import Element

_SURE_SIGNS = "wsdl .asmx .svc .jws net.tcp: net.pipe: net.msmq: jms:".split()  # noqa: SIM905
_WEAK_SIGNS = re.compile(
    r"soap|web[ -]?(?:servi|dienst|服务)|servi\w+ web|://\S{1,200}(?:service|/ws\b)"
)
_WRITES_ADDRESS = etree.XPath(
    "boolean(.//text()[contains(., '://')][not(parent::script or parent::style)]"
    " | .//input[contains(@value, '://')])"
)
_HAS_LOOSE_TEXT = etree.XPath("boolean(.//text()[normalize-space()][not(ancestor::a[@href])])")
# A character reference, or markup before the slashes, can hide a sign from a search of the source.
_MAY_WRITE_ADDRESS = re.compile(r":/?[/<&]|&#|&colon")
_MOST_MENUS = 1000
_menus: dict[int, bool] = {}  # A site repeats its menus on every page.


def may_list_services(document: Any, source: str | None = None) -> bool:
    """`source` is the text of an HTML page in lower case, if the caller has it."""
    if not isinstance(document, Element):
        try:
            source = json.dumps(document, ensure_ascii=False).lower()
        except RecursionError:
            return True
        return _has_sure_sign(source) or bool(_WEAK_SIGNS.search(source))
    if source is not None and _has_sure_sign(source):
        return True
    if source is not None and not _MAY_WRITE_ADDRESS.search(source):
        return False
    if (source is None or "&#" in source) and _has_sure_sign(_markup(document).lower()):
        return True
    # Any other address is written out, and markup may split it.
    boxes = " ".join(box.get("value", "") for box in document.iter("input"))
    text = (etree.tostring(document, encoding="unicode", method="text") + boxes).lower()
    has_sign = "://" in text and (_has_sure_sign(text) or _WEAK_SIGNS.search(text))
    return bool(has_sign and _WRITES_ADDRESS(document))


def gives_no_address(element: Element) -> bool:
    return not (_has_sure_sign(_markup(element).lower()) or _WRITES_ADDRESS(element))


def is_menu(element: Element) -> bool:
    """Whether a list has nothing but links, and none of them is to a service."""
    key = hash(etree.tostring(element, encoding="utf-8", with_tail=False))
    if key not in _menus:
        if len(_menus) >= _MOST_MENUS:
            _menus.clear()
        _menus[key] = gives_no_address(element) and not _HAS_LOOSE_TEXT(element)
    return _menus[key]


def _markup(element: Element) -> str:
    return etree.tostring(element, encoding="unicode", with_tail=False)


def _has_sure_sign(text: str) -> bool:
    return any(sign in text for sign in _SURE_SIGNS)
