"""From a response's bytes to text, a tree, and the words a reader would see."""

import codecs
import re
from collections.abc import Iterator

from lxml import etree
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

from wsdlhunter.urls import resolve

Element = etree._Element

_PARSER = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
_DOCUMENT_END = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_LONE_ACCENT = re.compile(rb"(?<![\x80-\xff])[\xc0-\xff][A-Za-z]")
_PHRASE = re.compile(rb"[^<>]*")
_UNSEEN = frozenset({"script", "style", "template", "button", "select"})
_INLINE = frozenset(
    {"a", "abbr", "b", "big", "code", "em", "font", "i", "mark", "nobr", "small", "span"}
    | {"strong", "sub", "sup", "time", "tt", "u", "wbr"}
)
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


def decode(body: bytes, content_type: str = "") -> str:
    """Decode a page, trusting the bytes before what the server or the page says of them."""
    return _decode(body, content_type).replace("\0", "")


def _decode(body: bytes, content_type: str) -> str:
    encoding, mark = read_bom(body)
    if encoding and mark:
        body = body[len(mark) :]
        # Templates saved with a UTF-8 mark are often filled with text in another charset.
        if encoding != "utf-8":
            return body.decode(encoding, "replace")
    elif encoding := _unmarked_utf16(body):
        return body.decode(encoding, "replace")
    if b"\x1b$" in body and body.isascii():
        return body.decode("iso2022_jp_ext", "replace")
    try:
        return body.decode("utf-8")
    except UnicodeDecodeError:
        return _decode_legacy(body, content_type)


def _unmarked_utf16(body: bytes) -> str | None:
    head = body[:64]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) < max(2, len(head) // 4) or min(even, odd) > len(head) // 8:
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _decode_legacy(body: bytes, content_type: str) -> str:
    declared = list(_declared(body, content_type))
    # Servers announce Latin-1 or UTF-8 by default; any other label was somebody's choice.
    chosen = [name for name in declared if name != "cp1252" and not name.startswith("utf")]
    for name in chosen:
        text = body.decode(name, "replace")
        if _mostly_sound(text, 0.1) and not (name == "gb18030" and _has_lone_accents(body)):
            return text
    text = body.decode("utf-8", "replace")
    if _mostly_sound(text, 0.34):
        return text
    return body.decode(_guess(body), "replace")


def _declared(body: bytes, content_type: str) -> Iterator[str]:
    """The charsets that are claimed, each widened as browsers do (GB2312 to GB18030)."""
    for name in (http_content_type_encoding(content_type), html_body_declared_encoding(body)):
        if name:
            try:
                b"\xff".decode(name, "replace")
            except (LookupError, UnicodeError):  # Python also knows codecs such as base64.
                continue
            codec = codecs.lookup(name).name
            yield "gb18030" if codec in ("gb2312", "gbk") else codec


def _mostly_sound(text: str, tolerance: float) -> bool:
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") <= beyond_ascii * tolerance


def _has_lone_accents(body: bytes) -> bool:
    """An accent and the letter after it pass for one rare hanzi; real Chinese is rarely so."""
    return len(_LONE_ACCENT.findall(body)) * 2 > sum(map(len, _HIGH_RUN.findall(body)))


def _guess(body: bytes) -> str:
    """Settle the two usual cases by rule: detectors err on pages with little such text."""
    runs: list[bytes] = _HIGH_RUN.findall(body[:200_000])
    high = b"".join(runs)
    in_words = sum(len(run) for run in runs if len(run) > 2 and run.strip(b"\xa0"))
    if in_words <= len(high) * 0.25:
        return "cp1252"
    leads = [lead for run in runs if len(run) % 2 == 0 for lead in run[::2]]
    common = sum(0xB0 <= lead <= 0xD7 or lead in (0xA1, 0xA3) for lead in leads)
    # Hangul in EUC-KR overlaps the common hanzi, but stops at 0xC8.
    if common * 2 >= len(high) * 0.85 and (len(leads) < 6 or max(leads) > 0xC8):
        return "gb18030"

    from charset_normalizer import from_bytes

    phrases = (phrase for phrase in _PHRASE.findall(body[:200_000]) if not phrase.isascii())
    best = from_bytes(b"\n".join(phrases), cp_exclusion=["utf_16_be", "utf_16_le"]).best()
    return best.encoding if best else "cp1252"


def parse_html(text: str) -> Element:
    """Parse any text as HTML. What is not HTML gives an empty document."""
    # Browsers read on after a stray </html>; libxml2 does not.
    markup = _DOCUMENT_END.sub(b"", text.encode("utf-8", "replace"))
    try:
        root: Element | None = etree.fromstring(markup, _PARSER)
    except etree.LxmlError:
        root = None
    return etree.Element("html") if root is None else root


def base_url(root: Element, url: str) -> str:
    """The address that the page's relative links start from."""
    for base in root.iter("base"):
        if href := base.get("href"):
            return resolve(url, href) or url
    return url


def tidy(text: str) -> str:
    """Collapse white space, and drop the invisible characters that pages wrap long words with."""
    return " ".join((text if text.isascii() else _INVISIBLE.sub("", text)).split())


def text_of(element: Element) -> str:
    """An element's visible text on one line, with a space wherever a browser would break."""
    if not len(element):
        return tidy(element.text or "")
    parts = []
    walk = etree.iterwalk(element, events=("start", "end"))
    for event, node in walk:
        if node.tag not in _INLINE:
            parts.append(" ")
        if event == "end":
            if node is not element:
                parts.append(node.tail or "")
        elif node.tag in _UNSEEN:
            walk.skip_subtree()
        else:
            parts.append(node.text or "")
    return tidy("".join(parts))
