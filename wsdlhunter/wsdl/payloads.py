"""Read how a WSDL 1.1 binding lays out one message: SOAP body and headers, MIME, or a URL."""

from collections.abc import Callable

from wsdlhunter.wsdl.model import Attachment, Message, Part, Payload
from wsdlhunter.wsdl.namespaces import HTTP, MIME, SOAP11, SOAP12, QName, tags
from wsdlhunter.wsdl.repair import Element

_EXTENSIONS = {
    **tags((SOAP11, SOAP12, SOAP11[:-1], SOAP12[:-1]), "body", "header", "headerfault"),
    **tags((MIME,), "content", "mimeXml"),
    **tags((HTTP,), "urlEncoded", "urlReplacement"),
}
_CONTENT_TYPES = {
    "mimeXml": "text/xml",
    "urlEncoded": "url-encoded",
    "urlReplacement": "url-replacement",
}


def read_payload(
    node: Element | None,
    message: Message,
    wrapper: QName | None,
    soap: bool,
    find_header: Callable[[Element], Part | None],
) -> Payload:
    """Read a binding's `input` or `output`. `wrapper` is the default one, in the rpc style."""
    use = "literal" if soap else ""
    chosen: str | None = None
    headers: list[Part] = []
    header_faults: list[Part] = []
    media: dict[str, list[str]] = {}
    # At any depth, since `mime:multipartRelated` wraps the same elements.
    for child in () if node is None else node.iterdescendants():
        kind = _EXTENSIONS.get(child.tag)
        if kind == "body":
            use, chosen = child.get("use", "").strip() or use, child.get("parts")
            if wrapper and (namespace := child.get("namespace")):
                wrapper = QName(namespace.strip(), wrapper.local)
        elif kind in ("header", "headerfault"):
            if part := find_header(child):
                (headers if kind == "header" else header_faults).append(part)
        elif kind:
            content_type = _CONTENT_TYPES.get(kind) or child.get("type", "*/*")
            media.setdefault(child.get("part", ""), []).append(content_type)
    if not soap:
        content_types = tuple(sorted({each for types in media.values() for each in types}))
        return Payload(message.fields, content_types=content_types, action=message.action)
    if chosen is None and not headers and not media:
        return Payload(message.fields, use, wrapper, action=message.action)
    if chosen is None:
        elsewhere = {id(part) for part in headers}
        body = [p for p in message.parts if id(p) not in elsewhere and p.name not in media]
    else:
        names = set(chosen.split())
        body = [part for part in message.parts if part.name in names]
    return Payload(
        body=tuple(part.field for part in body),
        use=use,
        wrapper=wrapper,
        headers=tuple(part.field for part in headers),
        header_faults=tuple(part.field for part in header_faults),
        attachments=tuple(
            Attachment(part.field, tuple(sorted(media[part.name])))
            for part in message.parts
            if part.name in media
        ),
        action=message.action,
    )
