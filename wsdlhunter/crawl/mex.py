"""The one POST that `site` and `monitor` send: a WS-Transfer Get, which calls no operation."""

from uuid import NAMESPACE_URL, uuid5
from xml.sax.saxutils import escape

from scrapy import Request

from wsdlhunter.items import MEX

_GET = "http://schemas.xmlsoap.org/ws/2004/09/transfer/Get"
_ADDRESSING = "http://www.w3.org/2005/08/addressing"
_VERSIONS = {
    "1.2": (
        "http://www.w3.org/2003/05/soap-envelope",
        {"Content-Type": f'application/soap+xml; charset=utf-8; action="{_GET}"'},
    ),
    "1.1": (
        "http://schemas.xmlsoap.org/soap/envelope/",
        {"Content-Type": "text/xml; charset=utf-8", "SOAPAction": f'"{_GET}"'},
    ),
}


def for_metadata(request: Request, soap_version: str) -> Request:
    namespace, headers = _VERSIONS[soap_version]
    # The answer repeats the message's id, so a new one would make every answer a new document.
    body = (
        f'<s:Envelope xmlns:s="{namespace}" xmlns:a="{_ADDRESSING}"><s:Header>'
        f"<a:Action>{_GET}</a:Action>"
        f"<a:MessageID>{uuid5(NAMESPACE_URL, request.url).urn}</a:MessageID>"
        f"<a:ReplyTo><a:Address>{_ADDRESSING}/anonymous</a:Address></a:ReplyTo>"
        f"<a:To>{escape(request.url)}</a:To></s:Header><s:Body/></s:Envelope>"
    )
    meta = {**request.meta, MEX: soap_version, "dont_redirect": True}  # It goes nowhere else.
    return request.replace(method="POST", headers=headers, body=body, meta=meta)
