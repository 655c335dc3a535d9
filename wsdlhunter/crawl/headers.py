"""Response headers as text."""

from scrapy.http import Response

from wsdlhunter.items import KEPT_HEADERS
from wsdlhunter.text import storable

_SPELT = {name: name.title().encode() for name in KEPT_HEADERS}


def header(response: Response, name: str) -> str:
    return _last(response, _SPELT.get(name) or name.title().encode())


def kept_headers(response: Response) -> dict[str, str]:
    """With what is amiss with the connection, if anything is, under the key `tls`."""
    kept = {
        name: storable(value) for name, key in _SPELT.items() if (value := _last(response, key))
    }
    tls = response.request and response.request.meta.get("tls")
    return kept | {"tls": tls} if tls else kept


def _last(response: Response, key: bytes) -> str:
    """Scrapy's own look-up respells the name and the default each time."""
    values: list[bytes] | None = dict.get(response.headers, key)
    return values[-1].decode(errors="surrogateescape") if values else ""
