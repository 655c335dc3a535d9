"""What a profile has made of a page, as text, so that an unchanged page need not be read again.

The text begins with a digest of all that the result depends on. Any other digest is a miss.
"""

import json
from collections.abc import Iterator
from dataclasses import fields
from datetime import date
from functools import cache
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from operator import attrgetter

from lxml import etree

from wsdlhunter import __version__
from wsdlhunter.extract.profiles.links import RegistryLink
from wsdlhunter.extract.profiles.rules import Profile
from wsdlhunter.extract.registry import RegistryPage
from wsdlhunter.items import Listing, Provider
from wsdlhunter.urls import without_passwords

_READERS = ("extract", "wsdl/xml", "items.py", "text.py", "urls.py")
_dumps = json.JSONEncoder(separators=(",", ":"), default=date.isoformat).encode
_link, _listing, _provider = (
    attrgetter(*(each.name for each in fields(kind))) for kind in (RegistryLink, Listing, Provider)
)


def digest_of(profile: Profile, body: bytes, *given: object) -> str | None:
    """`given` are the other arguments of `read_page`. None if the result may not be kept."""
    if profile.overrides.steps:  # A user's Python may depend on anything.
        return None
    digest = sha256(_dumps([_code_digest(), profile.fingerprint, *given]).encode())
    digest.update(body)
    return digest.hexdigest()[:24]


def dump(page: RegistryPage, digest: str) -> str | None:
    """None if it holds a password, which must not be stored as plain text."""
    records = [*map(_link, page.links)], [*map(_listing, page.listings)]
    rest = [*map(_provider, page.providers)], page.warnings, page.error
    text = _dumps([page.page_type, *records, *rest])
    unescaped = text.replace("\\", "")
    return digest + text if without_passwords(unescaped) == unescaped else None


def load(text: str, digest: str) -> RegistryPage | None:
    if not text.startswith(digest):
        return None
    page_type, links, listings, providers, warnings, error = json.loads(text[len(digest) :])
    page = RegistryPage(page_type, warnings=warnings, error=error)
    page.links = [RegistryLink(*each) for each in links]
    page.listings = [Listing(*each) for each in listings]
    page.providers = [Provider(*each) for each in providers]
    for each in page.listings:
        if each.monitored_since:
            each.monitored_since = date.fromisoformat(str(each.monitored_since))
    return page


@cache
def _code_digest() -> str:
    """The source itself counts, so that no correction can leave an old mistake in place."""
    digest = sha256(f"{__version__} {etree.LXML_VERSION} {etree.LIBXML_VERSION}".encode())
    for name in _READERS:
        for source in _sources(files("wsdlhunter").joinpath(name)):
            digest.update(source)
    return digest.hexdigest()


def _sources(place: Traversable) -> Iterator[bytes]:
    if place.name.endswith(".py") and place.is_file():
        yield place.read_bytes()
    elif place.name != "__pycache__" and place.is_dir():
        for each in sorted(place.iterdir(), key=attrgetter("name")):
            yield from _sources(each)
