"""Where a UDDI service's WSDL may be."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum

from wsdlhunter.extract.uddi.entities import Binding, Model, Overview
from wsdlhunter.extract.values import wsdl_at
from wsdlhunter.urls import host_of, location_of, origin_of, resolve

_LOOKS_LIKE_WSDL = re.compile(r"\.wsdl\b|[?&](?:single)?wsdl\d?\b|/wsdl/?$", re.IGNORECASE)
_PROSE = re.compile(r"\.(?:html?|pdf|docx?|txt|md|xsd|wadl|json|ya?ml)(?:\?|$)", re.IGNORECASE)
_STANDARDS = (".uddi.org", ".w3.org", ".oasis-open.org", ".xmlsoap.org", ".ietf.org", ".ws-i.org")
# tModels, by key or name, which say that an HTTP address is not a SOAP endpoint.
_NOT_SOAP = re.compile(r"protocol:(?:rest|http)$|:homepage$|hostingredirector", re.IGNORECASE)
_MOST = 8


class _Trust(IntEnum):
    DEPLOYMENT = 1
    OVERVIEW = 2
    PORT_TYPE = 3  # Its WSDL may lack the binding, and the service too.
    ENDPOINT = 4
    UNMARKED = 5


def wsdl_addresses(bindings: Sequence[Binding], models: Mapping[str, Model | None]) -> list[str]:
    """The likeliest first."""
    found = [each for binding in bindings for each in _candidates(binding, models)]
    distinct: dict[str, str] = {}
    for _, url in sorted(found, key=lambda each: each[0]):
        distinct.setdefault(location_of(url), url)
    return list(distinct.values())[:_MOST]


def other_deployments(bindings: Sequence[Binding]) -> list[str]:
    """WSDLs deployed besides the first. The same path on another host is only its mirror."""
    by_path: dict[str, str] = {}
    for binding in bindings:
        if binding["use"] == "wsdldeployment" and (url := resolve("", binding["address"])):
            by_path.setdefault(location_of(url).removeprefix(origin_of(url)), url)
    return list(by_path.values())[1:]


def _candidates(
    binding: Binding, models: Mapping[str, Model | None]
) -> Iterator[tuple[_Trust, str]]:
    known = [model for key in binding["models"] if (model := models.get(key.lower()))]
    if address := resolve("", binding["address"]):
        if binding["use"] == "wsdldeployment" or _LOOKS_LIKE_WSDL.search(address):
            yield _Trust.DEPLOYMENT, address
        elif _may_be_soap(binding["models"] + [model["name"] for model in known]):
            yield _Trust.ENDPOINT, wsdl_at(address)
    yield from _documents(binding["overviews"], [])
    for model in known:
        yield from _documents(model["overviews"], model["types"])


def _may_be_soap(models: list[str]) -> bool:
    says_soap = any(each.lower().endswith("protocol:soap") for each in models)
    return says_soap or not any(map(_NOT_SOAP.search, models))


def _documents(overviews: list[Overview], types: list[str]) -> Iterator[tuple[_Trust, str]]:
    for overview in overviews:
        # Its fragment, which names a binding within the WSDL, is dropped here.
        url, use = resolve("", overview["url"]), overview["use"]
        if url is None or f".{host_of(url)}".endswith(_STANDARDS):
            continue
        is_prose = use == "text" or _PROSE.search(url)
        if use.startswith("wsdl") or _LOOKS_LIKE_WSDL.search(url) or (types and not is_prose):
            yield _Trust.PORT_TYPE if "porttype" in types else _Trust.OVERVIEW, url
        elif not is_prose:
            yield _Trust.UNMARKED, url
