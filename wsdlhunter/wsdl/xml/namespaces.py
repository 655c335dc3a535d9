"""The XML namespaces that WSDLs use, and names within them."""

from typing import NamedTuple


class QName(NamedTuple):
    namespace: str
    local: str

    def __str__(self) -> str:
        return f"{{{self.namespace}}}{self.local}" if self.namespace else self.local


# `new_tuple(QName, pair)` takes half the time of `QName(*pair)`, for names made by the thousand.
new_tuple = tuple.__new__

WSDL11 = "http://schemas.xmlsoap.org/wsdl/"
WSDL20 = "http://www.w3.org/ns/wsdl"
WSDL20_ALL = (
    WSDL20,
    *(
        f"http://www.w3.org/{draft}/wsdl"
        for draft in (
            *("2003/03", "2003/06", "2003/11", "2004/03", "2004/08"),
            *("2005/05", "2005/08", "2006/01"),
        )
    ),
)
SOAP11 = "http://schemas.xmlsoap.org/wsdl/soap/"
SOAP12 = "http://schemas.xmlsoap.org/wsdl/soap12/"
HTTP = "http://schemas.xmlsoap.org/wsdl/http/"
MIME = "http://schemas.xmlsoap.org/wsdl/mime/"

XML = "http://www.w3.org/XML/1998/namespace"
XSD = "http://www.w3.org/2001/XMLSchema"
XSD_ALL = (XSD, "http://www.w3.org/2000/10/XMLSchema", "http://www.w3.org/1999/XMLSchema")
XSI = "http://www.w3.org/2001/XMLSchema-instance"
SOAP_ENCODING = "http://schemas.xmlsoap.org/soap/encoding/"
SOAP_ENCODING_ALL = (
    SOAP_ENCODING,
    "http://www.w3.org/2003/05/soap-encoding",
    "http://www.w3.org/2003/05/soap-encoding/",
)
SOAP11_ENVELOPE = "http://schemas.xmlsoap.org/soap/envelope/"
SOAP12_ENVELOPE = "http://www.w3.org/2003/05/soap-envelope"

POLICY = "http://schemas.xmlsoap.org/ws/2004/09/policy"
POLICY_ALL = (
    POLICY,
    "http://www.w3.org/ns/ws-policy",
    "http://www.w3.org/2006/07/ws-policy",
    "http://schemas.xmlsoap.org/ws/2002/12/policy",
)
WSU = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-utility-1.0.xsd"
WSSE = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd"
ADDRESSING_ALL = (
    "http://www.w3.org/2005/08/addressing",
    "http://www.w3.org/2006/05/addressing/wsdl",
    "http://www.w3.org/2006/02/addressing/wsdl",
    "http://www.w3.org/2007/05/addressing/metadata",
    "http://schemas.xmlsoap.org/ws/2004/08/addressing",
    "http://schemas.xmlsoap.org/ws/2004/03/addressing",
    "http://schemas.xmlsoap.org/ws/2003/03/addressing",
)

# Fixed by standards and built into SOAP toolkits, so a service is whole without a copy.
WELL_KNOWN = frozenset(
    {
        *XSD_ALL,
        *(f"{namespace}-instance" for namespace in XSD_ALL),
        *SOAP_ENCODING_ALL,
        *WSDL20_ALL,
        *POLICY_ALL,
        *ADDRESSING_ALL,
        *(WSDL11, SOAP11, SOAP12, HTTP, MIME, XML, WSU, WSSE, SOAP11_ENVELOPE, SOAP12_ENVELOPE),
        "http://ws-i.org/profiles/basic/1.1/xsd",
        "http://www.w3.org/1999/xlink",
        "http://www.w3.org/2000/09/xmldsig#",
        "http://www.w3.org/2001/04/xmlenc#",
        "http://www.w3.org/2004/08/xop/include",
        "http://www.w3.org/2004/11/xmlmime",
        "http://www.w3.org/2005/05/xmlmime",
        "http://www.w3.org/2009/xmldsig11#",
        "http://www.w3.org/2009/xmlenc11#",
    }
)

# What an author meant by a prefix that was never declared. Keys are in lower case.
CUSTOMARY = {
    "wsdl": WSDL11,
    "soap": SOAP11,
    "wsdlsoap": SOAP11,
    "soap11": SOAP11,
    "soap12": SOAP12,
    "wsdlsoap12": SOAP12,
    "http": HTTP,
    "mime": MIME,
    "s": XSD,
    "xs": XSD,
    "xsd": XSD,
    "xsi": XSI,
    "xml": XML,
    "soapenc": SOAP_ENCODING,
    "soap-enc": SOAP_ENCODING,
    "wsp": POLICY,
    "wsu": WSU,
}


def tags(namespaces: tuple[str, ...], *names: str) -> dict[object, str]:
    """Map each name's tag, in each of the namespaces, back to the name.

    Keys are `object` because lxml gives a comment a function for its tag.
    """
    return {str(QName(namespace, name)): name for namespace in namespaces for name in names}
