"""A filter ignores case and accents, so a facet must count `CRM` and `crm` as one value."""

from wsdlhunter.catalog.search.entries import NEXT_VALUE
from wsdlhunter.catalog.search.tokens import fold


class Spellings:
    """Of one facet. The spelling that is met first stands for the others."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def unify(self, cells: list[str]) -> list[str]:
        values = dict.fromkeys(NEXT_VALUE.join(cells).split(NEXT_VALUE))
        usual = {value: self._first.setdefault(fold(value), value) for value in values}
        if list(usual) == list(usual.values()):
            return cells
        return [
            NEXT_VALUE.join(dict.fromkeys(usual[value] for value in cell.split(NEXT_VALUE)))
            for cell in cells
        ]
