"""Small WSDLs, schemas and registry pages for crawl tests."""

from html import escape

from tests.support.web import xml

XSD = "http://www.w3.org/2001/XMLSchema"


def schema(operations=("Get",), field_type="string", extra=""):
    elements = "".join(
        f"""<element name="{name}"><complexType><sequence>
        <element name="key" type="{field_type}"/></sequence></complexType></element>
        <element name="{name}Response" type="string"/>"""
        for name in operations
    )
    return f'<schema xmlns="{XSD}" targetNamespace="urn:types">{extra}{elements}</schema>'


def wsdl(name="Quotes", operations=("Get",), schema_at=None, address=None, documentation=""):
    """A document/literal WSDL 1.1. With `schema_at`, its schema is imported from there."""
    imported = f'<import namespace="urn:types" schemaLocation="{escape(schema_at or "")}"/>'
    types = f'<schema xmlns="{XSD}">{imported}</schema>' if schema_at else schema(operations)

    def each(template):
        return "".join(template.format(operation) for operation in operations)

    messages = each(
        '<message name="{0}In"><part name="p" element="t:{0}"/></message>'
        '<message name="{0}Out"><part name="p" element="t:{0}Response"/></message>'
    )
    abstract = each(
        '<operation name="{0}"><input message="s:{0}In"/><output message="s:{0}Out"/></operation>'
    )
    bound = each(
        '<operation name="{0}"><soap:operation soapAction="urn:{0}"/>'
        '<input><soap:body use="literal"/></input>'
        '<output><soap:body use="literal"/></output></operation>'
    )
    address = escape(address or f"http://soap.example/{name}")
    return f"""<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:t="urn:types"
    xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/" xmlns:s="urn:s" targetNamespace="urn:s">
    <types>{types}</types>{messages}<portType name="Port">{abstract}</portType>
    <binding name="Binding" type="s:Port">
    <soap:binding transport="http://schemas.xmlsoap.org/soap/http"/>{bound}</binding>
    <service name="{escape(name)}"><documentation>{escape(documentation)}</documentation>
    <port name="Soap" binding="s:Binding"><soap:address location="{address}"/></port></service>
    </definitions>"""


class Registry:
    """A registry in seekda's shape, with one provider, on a `Web`."""

    def __init__(self, web):
        self.web, self.url, self._names = web, web.url + "/providers", {}
        web.routes["/providers"] = '<ul><li><a href="/providers/acme">acme</a></li></ul>'

    def publish(self, name, answer=None, at=None, description="A service."):
        """List a service whose WSDL is `at` a URL; by default here, with `answer` as its route."""
        if at is None:
            at = f"{self.web.url}/{name}?wsdl"
            self.web.routes[f"/{name}?wsdl"] = answer or xml(wsdl(name))
        self._names[name] = f'<li class="web_service"><a href="/providers/acme/{name}">.</a></li>'
        self.web.routes["/providers/acme"] = f"<ul>{''.join(self._names.values())}</ul>"
        self.web.routes[f"/providers/acme/{name}"] = (
            f'<h1>{name}</h1><dl><dt>WSDL File:</dt><dd><input value="{escape(at)}"></dd>'
            f"<dt>Description:</dt><dd>{escape(description)}</dd></dl>"
        )
