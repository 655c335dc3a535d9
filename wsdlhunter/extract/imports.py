"""For a registry that keeps a document's imports at other addresses than it gives them."""

from wsdlhunter.extract.formats import parse_page
from wsdlhunter.extract.overrides import Overrides
from wsdlhunter.extract.rules import Imports
from wsdlhunter.extract.selectors import plain_text
from wsdlhunter.urls import resolve
from wsdlhunter.wsdl.references import absolute


def read_imports(rule: Imports, document_url: str, body: bytes) -> dict[str, str]:
    """From each address that the document will ask for, to the one where it is kept."""
    try:
        rows = rule.rows(parse_page("json", document_url, body, "", Overrides()))
    except ValueError:
        return {}
    found = {}
    for row in rows:
        for name, place in zip(rule.name(row), rule.url(row), strict=False):
            asked = resolve("", absolute(plain_text(name), document_url))
            kept = resolve(document_url, plain_text(place))
            if asked and kept and asked not in (kept, document_url):
                found[asked] = kept
    return found
