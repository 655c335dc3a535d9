"""Response headers as text."""

from scrapy.http import Response

from wsdlhunter.items import KEPT_HEADERS
from wsdlhunter.text import storable


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode(errors="surrogateescape")


def kept_headers(response: Response) -> dict[str, str]:
    """With what is amiss with the connection, if anything is, under the key `tls`."""
    kept = {name: storable(value) for name in KEPT_HEADERS if (value := header(response, name))}
    tls = response.request and response.request.meta.get("tls")
    return kept | {"tls": tls} if tls else kept
