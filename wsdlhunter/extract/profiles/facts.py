"""The labelled values of a page: definition lists and tables of labels and values."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from wsdlhunter.extract.html import Element, text_of, tidy
from wsdlhunter.extract.listings.labels import LONGEST_LABEL, Label, label_of

_COLONS = (":", "：")
_NOT_VALUES = frozenset({"hidden", "submit", "button", "reset", "image", "checkbox", "radio"})


@dataclass(slots=True)
class Facts:
    """`texts` has every label as written; `cells` has the first of each, by both its keys."""

    texts: dict[str, str] = field(default_factory=dict)
    cells: dict[str, list[Element]] = field(default_factory=dict)


@lru_cache(maxsize=1024)
def label_key(label: str) -> str:
    """What two spellings of a label have in common: no case, spacing or punctuation."""
    return "".join(filter(str.isalnum, label)).casefold()


def synonym_key(label: str) -> str | None:
    """What a label has in common with its synonyms, in any language."""
    meaning = label_of(label)
    # These cover labels that mean different things, such as "Version" and "Status".
    return None if meaning in (None, Label.OTHER, Label.LINK) else str(meaning)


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
            for key in filter(None, (label_key(label), synonym_key(label))):
                facts.cells.setdefault(key, cells)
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
        elif len(node) in (2, 4):
            pairs = [(node[at], node[at + 1]) for at in range(0, len(node), 2)]
            if _is_pair(*pairs[0]):
                yield from ((label, [value]) for label, value in pairs if _is_pair(label, value))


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


def _is_pair(label: Element, value: Element) -> bool:
    if value.tag != "td":
        return False
    if label.tag == "th":
        return True
    if not 0 < len(text := text_of(label)) < LONGEST_LABEL:
        return False
    if text.endswith(_COLONS):
        return True
    # Two bold cells, or two labels, are a heading row.
    if _is_bold(label):
        return not _is_bold(value)
    return label_of(text) is not None and label_of(text_of(value)) is None


def _is_bold(cell: Element) -> bool:
    bold = next(cell.iter("b", "strong"), None)
    return bold is not None and text_of(bold) == text_of(cell)
