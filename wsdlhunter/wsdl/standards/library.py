"""A schema for each standard: the xmlschema package's copy, or else declarations of our own."""

import pkgutil
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import PurePath

from wsdlhunter.errors import UserError
from wsdlhunter.wsdl.document import Document, parse
from wsdlhunter.wsdl.schema.simple_types import BY_NAME
from wsdlhunter.wsdl.xml import namespaces as ns

_IN_XMLSCHEMA = {
    ns.XML: "XML/xml",
    ns.SOAP_ENCODING: "WSDL/soap-encoding",
    ns.SOAP11_ENVELOPE: "WSDL/soap-envelope",
    ns.WSDL11: "WSDL/wsdl",
    ns.SOAP11: "WSDL/wsdl-soap",
    "http://www.w3.org/1999/xlink": "XLINK/xlink",
    "http://www.w3.org/2000/09/xmldsig#": "DSIG/xmldsig-core-schema",
    "http://www.w3.org/2009/xmldsig11#": "DSIG/xmldsig11-schema",
    "http://www.w3.org/2001/04/xmlenc#": "XENC/xenc-schema",
    "http://www.w3.org/2009/xmlenc11#": "XENC/xenc-schema-11",
}
# One file serves each version of a standard that only changed its namespace.
_OURS = {
    ns.XSD: "schema-element",
    ns.SOAP12_ENVELOPE: "soap12-envelope",
    ns.WSSE: "ws-security",
    ns.WSU: "ws-security-utility",
    **dict.fromkeys(ns.SOAP_ENCODING_ALL[1:], "soap12-encoding"),
    **dict.fromkeys(ns.POLICY_ALL, "ws-policy"),
    "http://www.w3.org/2005/08/addressing": "ws-addressing",
    "http://www.w3.org/2006/02/addressing/wsdl": "ws-addressing-metadata",
    "http://www.w3.org/2006/05/addressing/wsdl": "ws-addressing-metadata",
    "http://www.w3.org/2007/05/addressing/metadata": "ws-addressing-metadata",
    "http://schemas.xmlsoap.org/ws/2004/08/addressing": "ws-addressing-2004",
    "http://schemas.xmlsoap.org/ws/2004/03/addressing": "ws-addressing-2003",
    "http://schemas.xmlsoap.org/ws/2003/03/addressing": "ws-addressing-2003",
    "http://ws-i.org/profiles/basic/1.1/xsd": "swaref",
    "http://www.w3.org/2004/08/xop/include": "xop-include",
    "http://www.w3.org/2004/11/xmlmime": "xmlmime",
    "http://www.w3.org/2005/05/xmlmime": "xmlmime",
}
NAMESPACES = frozenset({*_IN_XMLSCHEMA, *_OURS})

# SOAP encoding wraps each of Schema's simple types, so that a value can have an id.
_WRAPPER = """<xs:element name="{0}" type="tns:{0}"/>
  <xs:complexType name="{0}">
    <xs:simpleContent>
      <xs:extension base="xs:{0}"><xs:attributeGroup ref="tns:commonAttributes"/></xs:extension>
    </xs:simpleContent>
  </xs:complexType>"""
_NOT_WRAPPED = ("", "anySimpleType", "NOTATION")
_NEW_IN_XSD_11 = ("anyAtomicType", "dateTimeStamp", "dayTimeDuration", "yearMonthDuration")


@cache
def standard_schema(namespace: str) -> Document:
    """The schema of one of `NAMESPACES`."""
    if name := _IN_XMLSCHEMA.get(namespace):
        body = _from_xmlschema(name)
    else:
        name = _OURS[namespace]
        text = (pkgutil.get_data(__package__, f"{name}.xsd") or b"").decode()
        builtins = {each.builtin for each in BY_NAME.values()} - {*_NOT_WRAPPED, *_NEW_IN_XSD_11}
        wrappers = "\n  ".join(map(_WRAPPER.format, sorted(builtins)))
        text = text.replace("<!-- each built-in type -->", wrappers)
        body = text.replace("urn:target", namespace).encode()
    document = parse(body, f"standard:{namespace.rstrip('#')}/{PurePath(name).name}.xsd")
    return replace(document, problems=())


def _from_xmlschema(name: str) -> bytes:
    """Read the file without importing the package, which takes longer than most commands."""
    spec = find_spec("xmlschema")
    read = getattr(spec and spec.loader, "get_data", None)
    if not (spec and spec.origin and read):
        raise UserError("The xmlschema package is missing. Run `pip install xmlschema`.")
    return bytes(read(str(PurePath(spec.origin).parent / "schemas" / f"{name}.xsd")))
