"""A sample service's WSDL and schemas, laid out in the manner of its SOAP stack."""

from html import escape

from wsdlhunter.sample import schemas
from wsdlhunter.sample.model import DOCUMENTS, Field, Service

_ENCODING = "http://schemas.xmlsoap.org/soap/encoding/"
_PORT_TYPES = {"asmx": "{}Soap", "wcf": "I{}", "axis": "{}Port", "cxf": "{}PortType", "metro": "{}"}
# For each port: the pattern of its name and its binding's, and the prefix of its SOAP version.
_PORTS = {
    "asmx": (("{}Soap", "soap"), ("{}Soap12", "soap12")),
    "wcf": (("BasicHttpBinding_I{}", "soap"),),
    "axis": (("{}SoapBinding", "soap"),),
    "cxf": (("{}Soap12Port", "soap12"),),
    "metro": (("{}Port", "soap"),),
}


def document(service: Service, query: str, origin: str) -> bytes | None:
    """The document that the service's endpoint gives for a query such as `wsdl` or `xsd=1`."""
    query = query.lower()
    if query not in map(str.lower, DOCUMENTS[service.stack]):
        return None
    here = escape(origin + service.endpoint_path)
    text = _wcf(service, query, here) if service.stack == "wcf" else _other(service, query, here)
    declaration = f'<?xml version="1.0" encoding="{service.encoding}"?>\n'
    return (declaration + text).encode(service.encoding, "xmlcharrefreplace")


def _namespace(service: Service) -> str:
    return service.namespace or f"http://{service.provider.name}/{service.name}/"


def _wcf(service: Service, query: str, here: str) -> str:
    """WCF keeps the service, the contract, the messages and the data types in a file each."""
    contract = _namespace(service)
    data = f"{contract}data"
    if query == "xsd=xsd1":
        return schemas.schema(data, data, schemas.data_types(service))
    if query == "xsd=xsd0":
        content = _import(data, f"{here}?xsd=xsd1") + schemas.wrappers(service)
        return schemas.schema(contract, data, content)
    if query == "wsdl=wsdl0":
        types = schemas.schema(f"{contract}imports", data, _import(contract, f"{here}?xsd=xsd0"))
        return _definitions(service, contract, _interface(service, types))
    reference = f'<wsdl:import namespace="{contract}" location="{here}?wsdl=wsdl0"/>\n'
    return _definitions(service, "http://tempuri.org/", reference + _implementation(service))


def _other(service: Service, query: str, here: str) -> str:
    namespace = _namespace(service)
    extra = schemas.array_types if service.stack == "axis" else schemas.wrappers
    types = schemas.schema(namespace, namespace, extra(service) + schemas.data_types(service))
    if query == "xsd=1":
        return types
    if service.stack == "metro":
        reference = _import(namespace, f"{here}?xsd=1")
        types = schemas.schema(f"{namespace}imports", namespace, reference)
    return _definitions(service, namespace, _interface(service, types) + _implementation(service))


def _import(namespace: str, location: str) -> str:
    return f'  <xs:import namespace="{namespace}" schemaLocation="{location}"/>\n'


def _definitions(service: Service, namespace: str, content: str) -> str:
    return f"""<wsdl:definitions name="{service.name}" targetNamespace="{namespace}"
    xmlns:wsdl="http://schemas.xmlsoap.org/wsdl/" xmlns:xs="{schemas.XS}"
    xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/"
    xmlns:soap12="http://schemas.xmlsoap.org/wsdl/soap12/"
    xmlns:tns="{namespace}" xmlns:api="{_namespace(service)}" xmlns:data="{_namespace(service)}">
{content}</wsdl:definitions>
"""


def _interface(service: Service, types: str) -> str:
    messages = operations = ""
    for each in service.operations:
        if service.stack == "axis":
            request = "".join(_part(service, field.name, field) for field in each.inputs)
            response = _part(service, schemas.result_name(service, each), each.output)
        else:
            request = f'  <wsdl:part name="parameters" element="api:{each.name}"/>\n'
            response = f'  <wsdl:part name="parameters" element="api:{each.name}Response"/>\n'
        messages += f'<wsdl:message name="{each.name}Request">\n{request}</wsdl:message>\n'
        messages += f'<wsdl:message name="{each.name}Response">\n{response}</wsdl:message>\n'
        operations += f"""  <wsdl:operation name="{each.name}">
    <wsdl:documentation>{escape(each.documentation, quote=False)}</wsdl:documentation>
    <wsdl:input message="api:{each.name}Request"/>
    <wsdl:output message="api:{each.name}Response"/>
  </wsdl:operation>
"""
    name = _PORT_TYPES[service.stack].format(service.name)
    port_type = f'<wsdl:portType name="{name}">\n{operations}</wsdl:portType>\n'
    return f"<wsdl:types>\n{types}</wsdl:types>\n{messages}{port_type}"


def _part(service: Service, name: str, field: Field) -> str:
    array = f"data:{schemas.array_name(field)}"
    kind = array if field.repeated else schemas.type_name(service, field)
    return f'  <wsdl:part name="{name}" type="{kind}"/>\n'


def _implementation(service: Service) -> str:
    bindings = ports = ""
    for pattern, soap in _PORTS[service.stack]:
        name = pattern.format(service.name)
        bindings += _binding(service, name, soap)
        ports += f"""  <wsdl:port name="{name}" binding="tns:{name}">
    <{soap}:address location="{service.address}"/>
  </wsdl:port>
"""
    return f"""{bindings}<wsdl:service name="{service.name}">
  <wsdl:documentation>{escape(service.description, quote=False)}</wsdl:documentation>
{ports}</wsdl:service>
"""


def _binding(service: Service, name: str, soap: str) -> str:
    namespace = _namespace(service)
    style, use = "document", 'use="literal"'
    if service.stack == "axis":
        style, use = "rpc", f'use="encoded" encodingStyle="{_ENCODING}" namespace="{namespace}"'
    operations = ""
    for each in service.operations:
        action = namespace + each.name if service.stack in ("asmx", "wcf") else ""
        operations += f"""  <wsdl:operation name="{each.name}">
    <{soap}:operation soapAction="{action}"/>
    <wsdl:input><{soap}:body {use}/></wsdl:input>
    <wsdl:output><{soap}:body {use}/></wsdl:output>
  </wsdl:operation>
"""
    port_type = _PORT_TYPES[service.stack].format(service.name)
    return f"""<wsdl:binding name="{name}" type="api:{port_type}">
  <{soap}:binding style="{style}" transport="http://schemas.xmlsoap.org/soap/http"/>
{operations}</wsdl:binding>
"""
