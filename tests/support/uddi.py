"""A UDDI registry, with the quirks that the specifications leave to each.

When UDDI_SPEC names the folder of the OASIS schemas, every request and reply is validated.
"""

import os
import re
import threading
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from tests.support.web import xml

SOAP = "http://schemas.xmlsoap.org/soap/envelope/"
_VALIDATING = threading.Lock()


class _LocalOnly(etree.Resolver):
    def resolve(self, url, public_id, context):
        return None if Path(url).is_file() else self.resolve_string("", context)


@cache
def _schema(version):
    if not (folder := os.environ.get("UDDI_SPEC")):
        return None
    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(_LocalOnly())
    return etree.XMLSchema(etree.parse(str(Path(folder) / f"uddi_v{version}.xsd"), parser))


def key_of(name):
    return str(uuid5(NAMESPACE_URL, name))


@dataclass
class Model:
    name: str
    url: str
    types: tuple = ("wsdlSpec",)


@dataclass
class Binding:
    address: str = ""
    use: str = "endPoint"
    models: tuple = ()  # Keys.
    key: str = ""
    points_to: str = ""


@dataclass
class Service:
    name: str
    bindings: list = field(default_factory=list)
    description: str = ""
    categories: tuple = ()  # Of (tModel key, name, value).


@dataclass
class Business:
    name: str
    services: list = field(default_factory=list)
    categories: tuple = ()
    key: str = ""

    def __post_init__(self):
        self.key = self.key or key_of("business " + self.name)


class Fault(Exception):
    pass


@dataclass
class Uddi:
    businesses: list
    version: int = 3
    models: dict = field(default_factory=dict)
    cap: int = 1000  # On the rows of a list...
    detail_cap: int = 1000  # ...and on the entities of a detail.
    order: object = str
    folds_case: bool = True
    sql_wildcards: bool = False
    sorts_descending: bool = True
    pages: bool = True
    counts: bool = True
    admits_cap: bool = True
    lists_services: bool = True
    faults: dict = field(default_factory=dict)  # From an operation or a key to a code and a text.
    asked: list = field(default_factory=list)
    invalid: list = field(default_factory=list)

    def __call__(self, handler):
        seen = handler.seen
        if seen.method != "POST" or not seen.headers["Content-Type"].startswith("text/xml"):
            return xml("", 405)
        return xml(*self.answer(seen.body, seen.headers["SOAPAction"]))

    def answer(self, body, action=None):
        request = etree.fromstring(body).find(f"{{{SOAP}}}Body")[0]
        name = etree.QName(request)
        self._validate(request, name.namespace[-1])
        if action not in (None, f'"{name.localname}"'):
            self.invalid.append(f"SOAPAction {action}")
        self.asked.append(name.localname)
        try:
            if name.namespace != f"urn:uddi-org:api_v{self.version}":
                raise Fault("E_unrecognizedVersion", "Only one version is spoken here.")
            self._raise_for(name.localname)
            payload, wrapper, status = self._reply(name.localname, request), "{}", 200
        except Fault as fault:
            code, text = fault.args
            result = f'<result errno="10500"><errInfo errCode="{code}">{text}</errInfo></result>'
            payload, status = self._top("dispositionReport", result), 500
            wrapper = "<s:Fault><faultcode>s:Client</faultcode><faultstring>Client Error"
            wrapper += "</faultstring><detail>{}</detail></s:Fault>"
        self._validate(etree.fromstring(payload), self.version)
        content = wrapper.format(payload)
        return f'<s:Envelope xmlns:s="{SOAP}"><s:Body>{content}</s:Body></s:Envelope>', status

    def _validate(self, element, version):
        with _VALIDATING:
            if (schema := _schema(int(version))) and not schema.validate(element):
                self.invalid.append(str(schema.error_log))

    def _raise_for(self, cause):
        if cause in self.faults:
            raise Fault(*self.faults[cause])

    def _top(self, tag, content, truncated=False):
        extra = ' generic="2.0" operator="test"' * (self.version == 2)
        extra += ' truncated="true"' * truncated
        return f'<{tag} xmlns="urn:uddi-org:api_v{self.version}"{extra}>{content}</{tag}>'

    def _reply(self, operation, request):
        entity = operation.partition("_")[2].removesuffix("Detail")
        if operation.startswith("find"):
            return self._find(entity, request)
        offered = [(b, s) for b in self.businesses for s in b.services]
        known = {
            "business": lambda: {b.key: (self._business, b) for b in self.businesses},
            "service": lambda: {self._key(b, s): (self._service, b, s) for b, s in offered},
            "binding": lambda: {t.key: (self._binding, t) for _, s in offered for t in s.bindings},
            "tModel": lambda: {key: (self._model, key, m) for key, m in self.models.items()},
        }[entity]()
        keys = [node.text for node in request]
        for key in keys:
            self._raise_for(key)
            if key not in known:
                raise Fault("E_invalidKeyPassed", f"No such key: {key}")
        content = "".join(
            write(*parts) for write, *parts in map(known.get, keys[: self.detail_cap])
        )
        return self._top(f"{entity}Detail", content, len(keys) > self.detail_cap)

    def _find(self, entity, request):
        qualifiers = {node.text for node in request.iter("{*}findQualifier")}
        patterns = [self._pattern(node.text, qualifiers) for node in request.iterfind("{*}name")]
        if len(patterns) > 5:
            raise Fault("E_tooManyOptions", "At most five names.")
        rows = [(b.name, b, None) for b in self.businesses]
        if entity == "service":
            owners = [b for b in self.businesses if request.get("businessKey") in (None, b.key)]
            rows = [(s.name, b, s) for b in owners for s in b.services]
        rows = [row for row in rows if not patterns or any(p.fullmatch(row[0]) for p in patterns)]
        turned = self.sorts_descending and "sortByNameDesc" in qualifiers
        rows.sort(key=lambda row: self.order(row[0]), reverse=turned)
        head = int(request.get("listHead", 1)) if self.pages else 1
        shown = rows[head - 1 :][: min(self.cap, int(request.get("maxRows", self.cap)))]
        infos = "".join(self._info(b, s) for _, b, s in shown)
        content = f"<{entity}Infos>{infos}</{entity}Infos>" if infos or self.version == 2 else ""
        if self.version == 2 or not self.counts:
            return self._top(
                f"{entity}List", content, self.admits_cap and head - 1 + len(shown) < len(rows)
            )
        numbers = {"includeCount": len(shown), "actualCount": len(rows), "listHead": head}
        described = "".join(_tag(name, str(number)) for name, number in numbers.items())
        return self._top(
            f"{entity}List", f"<listDescription>{described}</listDescription>{content}"
        )

    def _pattern(self, name, qualifiers):
        name = " ".join(name.split())
        wild = {"%": ".*", "_": "."} if self.sql_wildcards or self.version == 3 else {"%": ".*"}
        pieces = re.findall(r"\\.|." if "_" in wild else ".", name)
        source = "".join(wild.get(piece) or re.escape(piece[-1]) for piece in pieces)
        is_exact = "exactNameMatch" in qualifiers
        if is_exact or (self.version == 3 and "approximateMatch" not in qualifiers):
            source = re.escape(name)
        return re.compile(source, re.IGNORECASE * self.folds_case)

    def _key(self, business, service):
        return key_of(f"{business.key} {service.name}")

    def _info(self, business, service):
        if service:
            keys = f'serviceKey="{self._key(business, service)}" businessKey="{business.key}"'
            return f"<serviceInfo {keys}>{_tag('name', service.name)}</serviceInfo>"
        infos = "".join(self._info(business, s) for s in business.services if self.lists_services)
        listed = f"<serviceInfos>{infos}</serviceInfos>" if infos or self.version == 2 else ""
        content = _tag("name", business.name) + listed
        return f'<businessInfo businessKey="{business.key}">{content}</businessInfo>'

    def _business(self, business):
        services = _group(
            "businessServices", (self._service(business, s) for s in business.services)
        )
        content = _tag("name", business.name) + services + _bag(business.categories)
        return f'<businessEntity businessKey="{business.key}">{content}</businessEntity>'

    def _service(self, business, service):
        content = _tag("name", service.name) + _tag("description", service.description)
        content += _group("bindingTemplates", map(self._binding, service.bindings))
        keys = f'serviceKey="{self._key(business, service)}" businessKey="{business.key}"'
        return f"<businessService {keys}>{content}{_bag(service.categories)}</businessService>"

    def _binding(self, binding):
        kind = f'useType="{binding.use}"' if self.version == 3 else 'URLType="other"'
        point = f"<accessPoint {kind}>{escape(binding.address)}</accessPoint>"
        if binding.points_to:
            point = f'<hostingRedirector bindingKey="{binding.points_to}"/>'
        models = (f'<tModelInstanceInfo tModelKey="{key}"/>' for key in binding.models)
        details = _group("tModelInstanceDetails", models)
        details = details or "<tModelInstanceDetails/>" * (self.version == 2)
        key = binding.key or key_of(repr(binding))
        return f'<bindingTemplate bindingKey="{key}">{point}{details}</bindingTemplate>'

    def _model(self, key, model):
        types = [("uddi:uddi.org:categorization:types", "uddi-org:types", t) for t in model.types]
        overview = _group("overviewDoc", [_tag("overviewURL", model.url)])
        return (
            f'<tModel tModelKey="{key}">{_tag("name", model.name)}{overview}{_bag(types)}</tModel>'
        )


def _tag(name, text):
    return f"<{name}>{escape(text)}</{name}>" if text else ""


def _group(name, members):
    content = "".join(members)
    return f"<{name}>{content}</{name}>" if content else ""


def _bag(categories):
    reference = "<keyedReference tModelKey={} keyName={} keyValue={}/>"
    return _group("categoryBag", (reference.format(*map(quoteattr, each)) for each in categories))
