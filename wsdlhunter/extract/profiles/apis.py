"""For a registry with an API: where it is asked, and where it keeps a document's imports."""

from wsdlhunter.extract.profiles.formats import parse_page
from wsdlhunter.extract.profiles.overrides import Overrides
from wsdlhunter.extract.profiles.paging import with_parameters
from wsdlhunter.extract.profiles.rules import Imports, Profile, target_of
from wsdlhunter.extract.profiles.selectors import plain_text
from wsdlhunter.urls import origin_of, resolve
from wsdlhunter.wsdl.references import absolute


def entry_urls(profile: Profile, url: str) -> list[str]:
    """Where to start. Each after the first is for when the registry refuses the one before."""
    if profile.entry is None:
        return [url]
    path, _, query = target_of(url).partition("?")
    if profile.entry.cut and (inner := profile.entry.cut.search(path)):
        path = path[: inner.start()]
    home = f"{origin_of(url)}{path.rstrip('/')}/"
    # Whoever gives the API's own address with a query means that query.
    own = query if profile.start and profile.page_type(url) == profile.start else ""
    found = filter(None, (resolve(home, each) for each in profile.entry.paths))
    return list(dict.fromkeys(with_parameters(each, own) for each in found)) or [url]


def read_imports(rule: Imports, document_url: str, body: bytes) -> dict[str, str]:
    """From each address that the document will ask for, to the one where it is kept."""
    try:
        rows = rule.rows(parse_page("json", document_url, body, "", Overrides()))
    except ValueError:
        return {}
    found = {}
    for row in rows:
        for name, place in zip(rule.name(row), rule.url(row), strict=False):
            asked = resolve("", absolute(plain_text(name), document_url))
            kept = resolve(document_url, plain_text(place))
            if asked and kept and asked not in (kept, document_url):
                found[asked] = kept
    return found
