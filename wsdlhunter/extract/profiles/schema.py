"""The keys of a profile: checks them, and compiles them into rules."""

from collections.abc import Collection

from wsdlhunter.extract.profiles.facts import label_key, synonym_key
from wsdlhunter.extract.profiles.links import every_link
from wsdlhunter.extract.profiles.rules import ApiStart, Imports, LinkRule, PageRule, Paging, Source
from wsdlhunter.extract.profiles.selectors import FORMATS, Selector, chained, compile_selector
from wsdlhunter.extract.profiles.table import Table
from wsdlhunter.items import SUBJECTS

PAGE_KEYS = (
    *("url", "format", "ignore_query", "links", "next", "paging"),
    *("record", "rows", "where", "error", "fields"),
)
LINK_KEYS = ("select", "template", "to", "pattern", "text", "text_as", "unless", "offsite")
SOURCE_KEYS = ("label", "select", "template", "url", "pattern", "reject", "like_url")
PAGING_KEYS = ("offset", "page", "first", "total")
ENTRY_KEYS = ("paths", "cut")
IMPORTS_KEYS = ("list", "rows", "name", "template")
_ADDRESSES = ("url", "wsdl_url", "endpoint")
FIELDS = (
    *SUBJECTS,
    *_ADDRESSES,
    *("name", "description", "tags", "availability", "monitored_since"),
)


def compile_pages(profile: Table, start: str | None) -> dict[str, PageRule]:
    table = profile.table("pages", None)
    pages = {name: _page(table.table(name, PAGE_KEYS), table.data) for name in table.data}
    if not any(page.record == "listing" for page in pages.values()):
        table.fail("", 'has no page with services. Add [pages.service] with record = "listing".')
    reached = {start} | {link.to for page in pages.values() for link in page.links}
    for name, page in pages.items():
        if not page.url and name not in reached and "python" not in profile.data:
            table.fail(name, "is never reached. Give it a url pattern, or a link that leads to it.")
    return pages


def compile_entry(profile: Table) -> ApiStart | None:
    table = profile.table("entry", ENTRY_KEYS)
    if table.data and not table.texts("paths"):
        table.fail("paths", 'is missing. Add where the API is, say paths = ["api/services"].')
    return ApiStart(table.url_regex("cut"), tuple(table.texts("paths"))) if table.data else None


def compile_imports(profile: Table) -> Imports | None:
    table = profile.table("imports", IMPORTS_KEYS)
    if not table.data:
        return None
    address, name = table.text("list"), table.selector("name", "json")
    url = table.template("template", "json", is_url=True)
    if not (address and name and url):
        table.fail("", "needs list, name and template.")
    rows = table.selector("rows", "json") or compile_selector("@", "json")
    return Imports(address, rows, name, url)


def _page(table: Table, page_types: Collection[str]) -> PageRule:
    kind = table.choice("format", FORMATS) or "html"
    fields = table.table("fields", FIELDS)
    sources = {key: _sources(fields, key, kind) for key in fields.data}
    checks = {key: _sources(table, key, kind) for key in ("where", "error") if table.data.get(key)}
    page = PageRule(
        url=table.url_regex("url"),
        format=kind,
        ignore_query=table.flag("ignore_query"),
        links=tuple(_link(link, page_types, kind) for link in table.tables("links", LINK_KEYS)),
        next=table.selector("next", kind),
        paging=_paging(table.table("paging", PAGING_KEYS), kind),
        record=table.choice("record", ("listing", "provider")),
        rows=table.selectors("rows", kind),
        fields=sources | checks,
    )
    for key in ("rows", "where"):
        if table.data.get(key) and not page.record:
            table.fail(key, 'needs record = "listing" or "provider" beside it.')
    if page.paging and page.next:
        table.fail("paging", 'cannot go with next. Keep one, or clear the other with next = "".')
    if page.paging and not (page.rows or page.links):
        table.fail("paging", "needs rows or links beside it, to tell when a page is empty.")
    if page.record == "listing" and not sources.keys() & {"wsdl_url", "endpoint"}:
        example = '{ label = "WSDL" }' if kind == "html" else '"wsdl"'
        fields.fail("wsdl_url", f"is missing. Add, say, wsdl_url = {example}.")
    for key in sources:
        if page.record != "listing" and key not in (*SUBJECTS, "url"):
            fields.fail(key, 'needs record = "listing". A provider\'s name is called "provider".')
    return page


def _paging(table: Table, kind: str) -> Paging | None:
    if not table.data:
        return None
    offset, page = table.text("offset"), table.text("page")
    if not (parameter := offset or page) or (offset and page):
        table.fail("", 'must name one parameter of the query: offset = "start" or page = "p".')
    first = table.number("first", 0 if offset else 1)
    return Paging(parameter, bool(offset), first, table.selector("total", kind))


def _link(table: Table, page_types: Collection[str], kind: str) -> LinkRule:
    to = table.choice("to", page_types)
    if to is None:
        table.fail("to", f"is missing. Name the page type it leads to: {', '.join(page_types)}.")
    select = _select(table, kind, is_url=True)
    if select is None and kind != "html":
        table.fail("select", f"is missing. A page of {kind.upper()} has no links but those named.")
    return LinkRule(
        select=select or every_link,
        to=to,
        pattern=table.url_regex("pattern"),
        text=table.regex("text"),
        text_as=table.choice("text_as", (*SUBJECTS, "name")),
        unless=table.choice("unless", ("links", "next")),
        offsite=table.flag("offsite"),
    )


def _sources(table: Table, key: str, kind: str) -> tuple[Source, ...]:
    return tuple(_source(each, kind, key in _ADDRESSES) for each in table.tables(key, SOURCE_KEYS))


def _source(table: Table, kind: str, is_url: bool) -> Source:
    source = Source(
        labels=tuple(map(label_key, table.texts("label"))),
        synonyms=tuple(filter(None, map(synonym_key, table.texts("label")))),
        select=_select(table, kind, is_url),
        url=table.url_regex("url"),
        pattern=table.regex("pattern"),
        reject=table.regex("reject"),
        like_url=table.flag("like_url"),
    )
    if source.labels and kind != "html":
        table.fail("label", f"is for HTML. In {kind.upper()}, use select.")
    if bool(source.url) == bool(source.labels or source.select):
        table.fail("", "must say where to look: give label, select or template, or else url.")
    return source


def _select(table: Table, kind: str, is_url: bool) -> Selector | None:
    select, template = table.selector("select", kind), table.template("template", kind, is_url)
    return chained(select, template) if select and template else select or template
