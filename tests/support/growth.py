"""Documents that are large in one way or another."""

from tests.support.documents import schema, wsdl


def with_services(count, operations=("Get",), field_type="string"):
    """One WSDL whose services S0, S1... share a binding, each at its own address."""
    text = wsdl("S0", operations).replace('"key" type="string"', f'"key" type="{field_type}"')
    head, mark, service = text.removesuffix("</definitions>").partition("<service ")
    services = (mark + service.replace("S0", f"S{number}") for number in range(count))
    return head + "".join(services) + "</definitions>"


def large_schema(size, field_type="string"):
    """About `size` bytes of types, of which the operation Get uses none."""
    fields = "".join(f'<element name="field{n}" type="string" minOccurs="0"/>\n' for n in range(12))
    template = '<complexType name="Type{}"><sequence>\n' + fields + "</sequence></complexType>\n"
    types = "".join(template.format(number) for number in range(size // len(template)))
    return schema(field_type=field_type, extra=types)


def padded(name, size):
    return wsdl(name).replace("<types>", f"<!-- {'x' * 1000} -->\n" * (size // 1010) + "<types>")
