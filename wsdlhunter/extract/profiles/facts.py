"""The labelled values of a page: definition lists and two-column tables."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from wsdlhunter.extract.html import Element, text_of, tidy

_COLONS = (":", "：")
_NOT_VALUES = frozenset({"hidden", "submit", "button", "reset", "image", "checkbox", "radio"})


@dataclass(slots=True)
class Facts:
    """`texts` has every label as written; `cells` has the first of each, by `label_key`."""

    texts: dict[str, str] = field(default_factory=dict)
    cells: dict[str, list[Element]] = field(default_factory=dict)


@lru_cache(maxsize=1024)
def label_key(label: str) -> str:
    """What two spellings of a label have in common: no case, spacing or punctuation."""
    return "".join(filter(str.isalnum, label)).casefold()


def read_facts(root: Element) -> Facts:
    facts = Facts()
    for heading, cells in _pairs(root):
        label = value_of(heading).rstrip(":： ")
        if not label:
            continue
        if len(cells) == 1 and label not in facts.texts:
            facts.texts[label] = value_of(cells[0])
        else:
            values = [facts.texts.get(label, ""), *map(value_of, cells)]
            facts.texts[label] = "; ".join(dict.fromkeys(filter(None, values)))
        if cells:
            facts.cells.setdefault(label_key(label), cells)
    return facts


def value_of(element: Element) -> str:
    """An element's text; or, when it has none, what its text box or picture says."""
    # Most values are one link or one span, which need no walk.
    is_wrapper = len(element) == 1 and not element.text and not element[0].tail
    if text := text_of(element[0] if is_wrapper and element[0].tag in ("a", "span") else element):
        return text
    for node in element.iter("input", "img", "meta"):
        if node.get("type", "").lower() not in _NOT_VALUES:
            for name in ("value", "content", "alt", "title"):
                if text := tidy(node.get(name, "")):
                    return text
    return ""


def _pairs(root: Element) -> Iterator[tuple[Element, list[Element]]]:
    for node in root.iter("dt", "tr"):
        if node.tag == "dt":
            yield node, list(_definitions(node)) or _loose_value(node)
        elif len(node) == 2 and node[1].tag == "td" and _is_label(node[0]):
            yield node[0], [node[1]]


def _definitions(term: Element) -> Iterator[Element]:
    """The `dd`s up to the next `dt`, so that a missing value never takes its neighbour's."""
    sibling = term.getnext()
    while sibling is not None and (tag := sibling.tag) != "dt":
        if tag == "dd":
            yield sibling
        sibling = sibling.getnext()


def _loose_value(term: Element) -> list[Element]:
    """With no `dd` beside it, a label's value is the element or the text that follows it."""
    following, text, parent = term.getnext(), tidy(term.tail or ""), term.getparent()
    if text:
        cell = term.makeelement("dd")
        cell.text = "".join(filter(str.isprintable, text))  # lxml reads more than it will take.
        return [cell]
    if parent is not None and len(parent) == 1 and parent.tag != "dl":
        following = parent.getnext()  # Labels and values each have a box of their own.
    is_value = following is not None and next(following.iter("dt", "dl"), None) is None
    return [following] if following is not None and is_value else []


def _is_label(cell: Element) -> bool:
    if cell.tag == "th":
        return True
    text = text_of(cell)
    return len(text) < 60 and text.endswith(_COLONS)
