"""The XML Schema of a sample service."""

from collections.abc import Iterable
from html import escape

from wsdlhunter.sample.model import Field, Operation, Service

XS = "http://www.w3.org/2001/XMLSchema"


def type_name(service: Service, field: Field) -> str:
    own = field.type in service.records or field.type in service.enumerations
    return f"{'data' if own else 'xs'}:{field.type}"


def array_name(field: Field) -> str:
    return f"ArrayOf{field.type[0].upper()}{field.type[1:]}"


def result_name(service: Service, operation: Operation) -> str:
    suffix = {"asmx": "Result", "wcf": "Result", "axis": "Return"}.get(service.stack)
    return operation.name + suffix if suffix else "return"


def schema(namespace: str, data_namespace: str, content: str) -> str:
    return (
        f'<xs:schema xmlns:xs="{XS}" xmlns:data="{data_namespace}"\n'
        f'    targetNamespace="{namespace}" elementFormDefault="qualified">\n'
        f"{content}</xs:schema>\n"
    )


def data_types(service: Service) -> str:
    parts = [_complex(service, name, fields) for name, fields in service.records.items()]
    for name, values in service.enumerations.items():
        facets = "".join(f'      <xs:enumeration value="{escape(each)}"/>\n' for each in values)
        parts.append(
            f'  <xs:simpleType name="{name}">\n    <xs:restriction base="xs:string">\n'
            f"{facets}    </xs:restriction>\n  </xs:simpleType>\n"
        )
    return "".join(parts)


def array_types(service: Service) -> str:
    """Types for the lists of an RPC service, whose message parts cannot repeat."""
    fields = (field for each in service.operations for field in (*each.inputs, each.output))
    arrays = {array_name(field): field.type for field in fields if field.repeated}
    return "".join(
        _complex(service, name, [Field("item", kind, repeated=True)])
        for name, kind in arrays.items()
    )


def wrappers(service: Service) -> str:
    """The request and response elements of the document/literal wrapped style."""
    parts = []
    for each in service.operations:
        result = Field(result_name(service, each), each.output.type, True, each.output.repeated)
        for name, fields in ((each.name, each.inputs), (f"{each.name}Response", (result,))):
            parts.append(
                f'  <xs:element name="{name}"><xs:complexType>\n'
                f"{_sequence(service, fields)}  </xs:complexType></xs:element>\n"
            )
    return "".join(parts)


def _complex(service: Service, name: str, fields: Iterable[Field]) -> str:
    return f'  <xs:complexType name="{name}">\n{_sequence(service, fields)}  </xs:complexType>\n'


def _sequence(service: Service, fields: Iterable[Field]) -> str:
    elements = ""
    for field in fields:
        occurs = ' minOccurs="0"' if field.optional or field.repeated else ""
        occurs += ' maxOccurs="unbounded"' if field.repeated else ""
        kind = type_name(service, field)
        elements += f'      <xs:element name="{field.name}" type="{kind}"{occurs}/>\n'
    return f"    <xs:sequence>\n{elements}    </xs:sequence>\n"
