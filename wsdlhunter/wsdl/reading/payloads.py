"""Read how a WSDL 1.1 binding lays out one message: SOAP body and headers, MIME, or a URL."""

from collections.abc import Callable

from wsdlhunter.wsdl.model import Attachment, Message, Payload
from wsdlhunter.wsdl.reading.context import Context
from wsdlhunter.wsdl.schema.fields import Field
from wsdlhunter.wsdl.xml.namespaces import HTTP, MIME, SOAP11, SOAP12, QName, tags
from wsdlhunter.wsdl.xml.repair import Element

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
_LITERAL = [("use", "literal")]

FindHeader = Callable[[Element], tuple[Message, int] | None]
"""Gives the message that a `soap:header` names, and the position of its part."""


class PayloadReader:
    def __init__(self, context: Context, soap: bool, find_header: FindHeader) -> None:
        self._context, self.soap, self._find_header = context, soap, find_header

    def read(
        self, node: Element | None, message: Message | None, wrapper: QName | None
    ) -> Payload | None:
        """Read a binding's `input` or `output`. `wrapper` is the default one, in the rpc style."""
        if not (message and self._context.afford(len(message.parts))):
            return None
        nodes = [] if node is None else node[:]
        # Most hold a literal body and nothing else.
        if len(nodes) == 1 and nodes[0].items() == _LITERAL and self.soap:
            return Payload(message.fields, "literal", wrapper, (), (), (), (), message.action)
        return _payload(nodes, message, wrapper, self.soap, self._find_header)


def _payload(
    nodes: list[Element],
    message: Message,
    wrapper: QName | None,
    soap: bool,
    find_header: FindHeader,
) -> Payload:
    use = "literal" if soap else ""
    chosen: str | None = None
    headers: list[Field] = []
    header_faults: list[Field] = []
    elsewhere: set[str] = set()
    media: dict[str, list[str]] = {}
    for child in nodes:  # Grows, since `mime:multipartRelated` wraps the same elements.
        kind = _EXTENSIONS.get(child.tag)
        if kind == "body":
            for key, value in child.items():
                if key == "use":
                    use = value.strip() or use
                elif key == "parts":
                    chosen = value
                elif key == "namespace" and wrapper and value:
                    wrapper = QName(value.strip(), wrapper.local)
            continue
        nodes += child[:]
        if kind in ("header", "headerfault"):
            if found := find_header(child):
                home, position = found
                (headers if kind == "header" else header_faults).append(home.fields[position])
                if home.fields is message.fields:
                    elsewhere.add(home.parts[position])
        elif kind:
            content_type = _CONTENT_TYPES.get(kind) or child.get("type", "*/*")
            media.setdefault(child.get("part", ""), []).append(content_type)
    if not soap:
        content_types = tuple(sorted({each for types in media.values() for each in types}))
        return Payload(message.fields, content_types=content_types, action=message.action)
    body: tuple[Field, ...] = message.fields
    attachments: tuple[Attachment, ...] = ()
    if chosen is not None or elsewhere or media:
        parts = list(zip(message.parts, message.fields, strict=True))
        names = (
            set(message.parts) - elsewhere - set(media) if chosen is None else set(chosen.split())
        )
        body = tuple([field for name, field in parts if name in names])
        attachments = tuple(
            [
                Attachment(field, tuple(sorted(media[name])))
                for name, field in parts
                if name in media
            ]
        )
    return Payload(
        body, use, wrapper, tuple(headers), tuple(header_faults), attachments, (), message.action
    )
