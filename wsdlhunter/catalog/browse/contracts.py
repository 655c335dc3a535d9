"""A service's current contract: its documents, and its operations with their fields."""

from dataclasses import dataclass

from sqlalchemy import Connection

from wsdlhunter.catalog.browse.documents import DocumentRow, list_documents, stored_version
from wsdlhunter.catalog.browse.paging import Paged, sliced
from wsdlhunter.catalog.recording.readings import restore
from wsdlhunter.wsdl.closure import Missing
from wsdlhunter.wsdl.model import Message, Operation, Service
from wsdlhunter.wsdl.outline import Node, outline, signature
from wsdlhunter.wsdl.samples.request import SampleRequest, sample_request


@dataclass(frozen=True, slots=True)
class Fault:
    name: str
    fields: list[Node]


@dataclass(frozen=True, slots=True)
class OperationDetail:
    name: str
    signature: str
    documentation: str | None
    pattern: str
    soap_action: str | None
    input: list[Node] | None
    output: list[Node] | None
    faults: list[Fault]
    sample_request: SampleRequest | None


@dataclass(frozen=True, slots=True)
class Documents:
    stored: list[DocumentRow]
    missing: list[Missing]


@dataclass(frozen=True, slots=True)
class Contract:
    service: Service
    documents: Documents

    def operations(self, text: str, limit: int, offset: int) -> Paged[OperationDetail]:
        """Those with `text` in their name. Only one page of them is unfolded."""
        text = text.strip().casefold()
        named = [each for each in self.service.operations if text in each.name.casefold()]
        page = sliced(named, limit, offset)
        return Paged(page.total, limit, offset, [self.describe(each) for each in page.items])

    def describe(self, operation: Operation) -> OperationDetail:
        return OperationDetail(
            name=operation.name,
            signature=signature(operation),
            documentation=operation.documentation or None,
            pattern=operation.pattern,
            soap_action=next((each.action for each in operation.bindings if each.action), None),
            input=_outline(operation.input),
            output=_outline(operation.output),
            faults=[Fault(each.name, outline(each)) for each in operation.faults],
            sample_request=sample_request(self.service, operation),
        )


def contract_of(connection: Connection, service_id: int) -> Contract:
    """Empty for a service whose WSDL was never had."""
    if not (stored := stored_version(connection, service_id)):
        return Contract(Service("interface", "", "", (), ()), Documents([], []))
    reading = restore(connection, stored)
    documents = Documents(list_documents(reading), list(reading.closure.missing))
    return Contract(reading.named(stored.name).service, documents)


def _outline(message: Message | None) -> list[Node] | None:
    return None if message is None else outline(message)
