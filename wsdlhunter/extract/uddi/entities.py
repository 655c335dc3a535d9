"""What is kept of a registry's businesses, services, bindings and tModels, as plain JSON."""

from collections.abc import Iterator
from typing import TypedDict

from wsdlhunter.extract.html import Element, tidy
from wsdlhunter.extract.uddi.replies import attribute, texts

_WSDL_TYPES = frozenset({"wsdlspec", "wsdldeployment", "binding", "porttype"})
# jUDDI spells the last one so.
_POINTERS = frozenset({"bindingtemplate", "hostingredirector", "hostingdirector"})


class Category(TypedDict):
    scheme: str  # The key of its tModel.
    name: str
    value: str


class Overview(TypedDict):
    url: str
    use: str


class Business(TypedDict):
    key: str
    name: str | None
    categories: list[Category]
    services: list[str]


class Binding(TypedDict):
    address: str
    use: str
    points_to: str | None  # The key of the binding that has its address.
    description: str | None
    models: list[str]
    overviews: list[Overview]


class Service(TypedDict):
    key: str
    names: list[str]
    descriptions: list[str]
    categories: list[Category]
    bindings: list[Binding]
    business: Business


class Model(TypedDict):
    name: str
    types: list[str]  # Those that say that it stands for a WSDL, or for a part of one.
    overviews: list[Overview]


def read_business(element: Element) -> Business:
    """From a businessInfo or a businessEntity. A projected service is left to its owner."""
    key = attribute(element, "businessKey")
    offered = [*element.iterfind("*/serviceInfo"), *element.iterfind("*/businessService")]
    own = (each for each in offered if attribute(each, "businessKey").lower() in ("", key.lower()))
    return Business(
        key=key,
        name=next(iter(texts(element, "name")), None),
        categories=list(_categories(element)),
        services=[found for each in own if (found := attribute(each, "serviceKey"))],
    )


def read_service(element: Element, business: Business) -> Service:
    return Service(
        key=attribute(element, "serviceKey"),
        names=texts(element, "name"),
        descriptions=texts(element, "description"),
        categories=list(_categories(element)),
        bindings=[read_binding(each) for each in element.iterfind("*/bindingTemplate")],
        business=business,
    )


def read_binding(element: Element) -> Binding:
    address, use, points_to = "", "", None
    if (point := element.find("accessPoint")) is not None:
        address, use = tidy(point.text or ""), attribute(point, "useType").lower()
    if (redirector := element.find("hostingRedirector")) is not None and not address:
        points_to = attribute(redirector, "bindingKey") or None
    if use in _POINTERS:
        # An address here is another registry's, not the service's.
        address, points_to = "", None if "://" in address else address or None
    instances = element.iterfind("*/tModelInstanceInfo")
    return Binding(
        address=address,
        use=use,
        points_to=points_to,
        description=next(iter(texts(element, "description")), None),
        models=[key for each in instances if (key := attribute(each, "tModelKey"))],
        overviews=list(_overviews(element)),
    )


def read_model(element: Element) -> Model:
    values = {category["value"].lower() for category in _categories(element)}
    return Model(
        name=next(iter(texts(element, "name")), ""),
        types=sorted(values & _WSDL_TYPES),
        overviews=list(_overviews(element)),
    )


def _categories(element: Element) -> Iterator[Category]:
    for node in element.iterfind("categoryBag//keyedReference"):
        name, value = attribute(node, "keyName"), attribute(node, "keyValue")
        if name or value:
            yield Category(scheme=attribute(node, "tModelKey").lower(), name=name, value=value)


def _overviews(element: Element) -> Iterator[Overview]:
    for node in element.iter("overviewURL"):
        if url := tidy(node.text or ""):
            yield Overview(url=url, use=attribute(node, "useType").lower())
