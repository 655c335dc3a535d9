"""The outline of a JSON document: an object is a record, and its keys are labels."""

import re
from typing import Any

from wsdlhunter.extract.html import tidy
from wsdlhunter.extract.listings.labels import Label, label_of, spaced
from wsdlhunter.extract.listings.outline import (
    BOX,
    DEEPEST,
    FIELD,
    LINE,
    RECORD,
    Block,
    Link,
    finished,
)

_REFERENCE = re.compile(r"(?:https?://|\.{0,2}/)\S+|[\w./-]+[.?]wsdl", re.I)
_PAIR_KEYS = ("key", "name", "label")


def json_outline(data: Any) -> Block:
    return finished(Block(BOX, children=_blocks(data, DEEPEST // 2)))


def _blocks(value: Any, depth: int, is_sole: bool = True) -> list[Block]:
    if value is None or not depth:
        return []
    if isinstance(value, list):
        if depth > 1 and value and all(isinstance(each, list) for each in value):
            return [Block(RECORD, children=_blocks(row, depth - 1)) for row in value]
        return [block for each in value for block in _blocks(each, depth - 1, is_sole=False)]
    if isinstance(value, dict):
        key = next((value[name] for name in _PAIR_KEYS if name in value), None)
        if len(value) == 2 and "value" in value and isinstance(key, str):
            return [_field(key, value["value"], depth)]
        fields = [_field(str(name), each, depth) for name, each in value.items()]
        return [Block(RECORD, children=[each for each in fields if each.children], is_sole=is_sole)]
    text = tidy(value) if isinstance(value, str) else str(value).lower()
    links = [Link(text, text)] if _REFERENCE.fullmatch(text) else []
    return [Block(LINE, text, links=links)] if text else []


def _field(key: str, value: Any, depth: int) -> Block:
    # A key that is a fact's label, or a service's name, is kept as it is written.
    label = label_of(words := spaced(key), loosely=not isinstance(value, dict | list))
    title = key if label in (None, Label.SERVICE, Label.OTHER) else words
    return Block(FIELD, tidy(title), _blocks(value, depth - 1), is_column=True)
