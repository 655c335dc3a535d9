"""Parsed documents that many roots are likely to import."""

from collections import OrderedDict
from collections.abc import Callable, Hashable

from wsdlhunter.config import MIB
from wsdlhunter.wsdl.document import Document

_BYTES = 4 * MIB  # Of source; the parsed trees are about ten times that.


class Recent:
    def __init__(self) -> None:
        self._documents: OrderedDict[Hashable, Document] = OrderedDict()
        self._size = 0

    def get(self, key: Hashable, read: Callable[[], Document]) -> Document:
        if key in self._documents:
            self._documents.move_to_end(key)
            return self._documents[key]
        document = self._documents[key] = read()
        self._size += document.size
        while self._size > _BYTES:
            self._size -= self._documents.popitem(last=False)[1].size
        return document
