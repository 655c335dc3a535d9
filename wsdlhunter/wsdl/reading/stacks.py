"""Name the toolkit that generated a WSDL, from the strongest sign to the weakest."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from lxml import etree

from wsdlhunter.wsdl.closure import Closure
from wsdlhunter.wsdl.document import Document
from wsdlhunter.wsdl.model import Service

Signs = tuple[tuple[str, str], ...]

_COMMENTS: Signs = (
    ("created by apache axis", "Axis"),
    ("jax-ws ri", "Metro"),
    ("jaxws-ri", "Metro"),
    ("xml-ws runtime", "Metro"),
    ("gsoap", "gSOAP"),
    ("soapcpp2", "gSOAP"),
    ("nusoap", "NuSOAP"),
    ("coldfusion", "ColdFusion"),
    ("zend studio", "PHP"),
    ("created by tibco", "TIBCO"),
    ("salesforce.com", "Salesforce"),
)
_HEADERS: Signs = (
    ("nusoap", "NuSOAP"),
    ("gsoap", "gSOAP"),
    ("soap::lite", "SOAP::Lite"),
    ("sap netweaver", "SAP"),
)
_NAMESPACES: Signs = (
    ("schemas.microsoft.com/ws/2005/12/wsdl/contract", "WCF"),
    ("microsoft.com/wsdl/mime/textmatching", "ASMX"),
    ("org.apache.axis2", "Axis2"),
    ("ws.apache.org/axis2", "Axis2"),
    ("cxf.apache.org", "CXF"),
    ("xml.apache.org/xml-soap", "Axis"),
    ("urn:sap-com:", "SAP"),
    ("www.borland.com/namespaces", "Delphi"),
    ("schemas.microsoft.com/soap-toolkit", "SOAP Toolkit"),
    ("www.themindelectric.com", "GLUE"),
    ("xmlns.oracle.com", "Oracle"),
)
_LOCATIONS = (
    (re.compile(r"\.asmx\b", re.IGNORECASE), "ASMX"),
    (re.compile(r"\.svc\b|\?xsd=xsd\d|\?wsdl=wsdl\d", re.IGNORECASE), "WCF"),
    (re.compile(r"/axis2/"), "Axis2"),
    (re.compile(r"/axis/|\.jws\b"), "Axis"),
    (re.compile(r"/sap/bc/"), "SAP"),
    (re.compile(r"/soa-infra/services/"), "Oracle"),
    (re.compile(r"/jbossws/|jbossws\.undefined\.host"), "JBossWS"),
    (re.compile(r"\.(?:exe|dll)/(?:soap|wsdl)/I[A-Z]"), "Delphi"),
    (re.compile(r"\.cfc\b"), "ColdFusion"),
    (re.compile(r"/cxf/|\?wsdl=\w+\.wsdl"), "CXF"),
    (re.compile(r"\.php\b"), "PHP"),
)
# Prefixes that one generator always declares together.
_PREFIXES = (
    ({"soap11env", "soap12env", "plink"}, "spyne"),
    ({"senv", "senc", "plink"}, "spyne"),
    ({"SOAP-ENV", "SOAP-ENC", "SOAP", "DIME", "WSDL"}, "gSOAP"),
    ({"soapenc11", "soapenc12", "wsdlsoap"}, "XFire"),
    ({"SOAP-ENV", "SOAP-ENC", "xsi", "tns", "soap", "wsdl", ""}, "NuSOAP"),
    ({"sch", "tns", "soap", "wsdl"}, "Spring-WS"),
)


def name_stack(
    closure: Closure, services: Sequence[Service], headers: Mapping[str, str]
) -> str | None:
    root = closure.root
    server = " ".join(headers.get(name, "") for name in ("server", "x-powered-by", "x-soap-server"))
    namespaces = " ".join(" ".join(bound) for bound in root.prefixes.values())
    return (
        _first(_COMMENTS, _banner(root))
        or _first(_HEADERS, server)
        or _first(_NAMESPACES, namespaces)
        or _by_habit(root, services)
        or _by_location(root, services)
        or _by_platform(services, server, headers)
    )


def _first(signs: Signs, text: str) -> str | None:
    text = text.lower()
    return next((stack for sign, stack in signs if sign in text), None)


def _banner(document: Document) -> str:
    """Generators sign just before the root element, or just inside it."""
    nodes = (*document.tree.itersiblings(preceding=True), *islice(document.tree, 3))
    return " ".join(node.text or "" for node in nodes if isinstance(node, etree._Comment))


def _by_habit(root: Document, services: Sequence[Service]) -> str | None:
    for service in services:
        for endpoint in service.endpoints:
            if endpoint.name.endswith(("HttpSoap11Endpoint", "SOAP11port_http")):
                return "Axis2"
            if endpoint.name.startswith(("BasicHttpBinding_", "WSHttpBinding_", "NetTcpBinding_")):
                return "WCF"
            binding = endpoint.binding.local if endpoint.binding else ""
            if binding == f"{service.name}SoapBinding" and "ns1" in root.prefixes:
                return "CXF"
    return next((stack for prefixes, stack in _PREFIXES if prefixes <= root.prefixes.keys()), None)


def _by_location(root: Document, services: Sequence[Service]) -> str | None:
    # A local file's path says where it was saved, not what served it.
    urls = [root.url, *(reference.location for reference in root.references)]
    urls = [url for url in urls if not url.startswith("file:")]
    urls += [endpoint.address for service in services for endpoint in service.endpoints]
    text = " ".join(urls)
    return next((stack for pattern, stack in _LOCATIONS if pattern.search(text)), None)


def _by_platform(
    services: Sequence[Service], server: str, headers: Mapping[str, str]
) -> str | None:
    if "x-aspnet-version" in headers:
        ports = (endpoint.name for service in services for endpoint in service.endpoints)
        return "ASMX" if any(port.endswith(("Soap", "Soap12")) for port in ports) else "ASP.NET"
    return "PHP" if "php" in headers.get("x-powered-by", server).lower() else None
