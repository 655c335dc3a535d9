"""Businesses as providers, and services as listings."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from urllib.parse import quote

from wsdlhunter.extract.uddi.addresses import wsdl_addresses
from wsdlhunter.extract.uddi.entities import Binding, Business, Category, Model, Service
from wsdlhunter.items import Listing, Provider

# ISO 3166, by its key in v3 and in v2.
_GEOGRAPHY = re.compile(r"iso-?3166|4e49a8d6-d5a2-4fc2-93a0-0411d8d19e88")
# These describe the WSDL, not what the service is for. The last is v2's uddi-org:types.
_TECHNICAL = re.compile(
    r"^uddi[:-](?:uddi\.)?org:(?:wsdl|xml|(?:categorization:)?(?:types|nodes))\b"
    r"|c1acf26d-9672-4404-9d70-39b756e62ab4"
)
_CODE = re.compile(r"[\d\W]*|[A-Z]{0,3}[\d.-]+[A-Z]?")


def provider_of(registry: str, business: Business) -> Provider:
    url = _address(registry, "businessKey", business["key"])
    return Provider(business["name"] or business["key"], _country(business["categories"]), url)


def listing_of(
    registry: str, service: Service, bindings: Sequence[Binding], models: Mapping[str, Model | None]
) -> Listing:
    """`bindings` are the service's own and those that they point to."""
    business, addresses = service["business"], wsdl_addresses(bindings, models)
    labels = _labels(service["categories"])
    descriptions = [*service["descriptions"], *(binding["description"] for binding in bindings)]
    facts: dict[str, list[str]] = {}
    for label, value in _facts(service, bindings, models):
        if value and value not in facts.setdefault(label, []):
            facts[label].append(value)
    return Listing(
        url=_address(registry, "serviceKey", service["key"]),
        name=next(iter(service["names"]), service["key"]),
        provider=business["name"] or business["key"],
        country=_country(service["categories"] + business["categories"]),
        description=next(filter(None, descriptions), None),
        tags=labels,
        category=next(iter(labels or _labels(business["categories"])), None),
        wsdl_url=next(iter(addresses), None),
        fallback_urls=addresses[1:],
        facts={label: "; ".join(values) for label, values in facts.items()},
    )


def _address(registry: str, name: str, key: str) -> str:
    """An entry has no page, so this is only its name. Keys are blind to case."""
    return f"{registry}{'&' if '?' in registry else '?'}{name}={quote(key.lower(), safe=':')}"


def _country(categories: Iterable[Category]) -> str | None:
    codes = (each["value"] for each in categories if _is(_GEOGRAPHY, each))
    return next((code.partition("-")[0] for code in codes if code), None)


def _labels(categories: Iterable[Category]) -> list[str]:
    """A taxonomy's value is a code and its name the meaning; a keyword's value is the word."""
    return list(
        dict.fromkeys(
            each["name"] if each["name"] and _CODE.fullmatch(each["value"]) else each["value"]
            for each in categories
            if not (_is(_GEOGRAPHY, each) or _is(_TECHNICAL, each))
        )
    )


def _is(kind: re.Pattern[str], category: Category) -> bool:
    return bool(kind.search(category["scheme"]) or kind.search(category["name"].lower()))


def _facts(
    service: Service, bindings: Sequence[Binding], models: Mapping[str, Model | None]
) -> Iterator[tuple[str, str]]:
    yield "Service key", service["key"]
    yield "Business key", service["business"]["key"]
    yield from (("Other names", name) for name in service["names"][1:])
    yield from (("Other descriptions", text) for text in service["descriptions"][1:])
    for title, owner in (("Category", service), ("Business category", service["business"])):
        for each in owner["categories"]:
            yield f"{title}: {each['name'] or each['scheme']}", each["value"]
    for binding in bindings:
        yield "Access points", binding["address"]
        for key in binding["models"]:
            model = models.get(key.lower())
            yield "tModels", (model and model["name"]) or key
