"""Load an import from the web, also one that names its server's back-end host or path."""

from collections.abc import Callable
from urllib.parse import urlsplit

from wsdlhunter.urls import IN_ZIP, canonical, origin_of, resolve
from wsdlhunter.wsdl.closure import Missing
from wsdlhunter.wsdl.document import Document, Reference

PENDING = "pending"

# At the root's own site these say that the address may be right, and the moment wrong.
_PASSING = ("timeout", "refused", "connection", "cut-off", "http-429", "http-503", "robots")


def load_import(
    reference: Reference, root_url: str, fetch: Callable[[str], Document | str], notes: list[str]
) -> Document | Missing:
    """`fetch` gives the document at a URL, or why not, or PENDING. A repair is added to `notes`."""
    if reference.needs_no_download:
        return Missing(reference.location, "well-known")
    if (address := resolve("", reference.location)) is None:
        return Missing(reference.location, "bad-url")
    if isinstance(found := fetch(address), Document):
        return found
    if _may_be_back_end(reference, found, root_url):
        for guess in public_addresses(address, root_url):
            if (other := fetch(guess)) == PENDING:
                break
            # The same query may well name another schema there.
            if isinstance(other, Document) and (reference.namespace or "") in (
                "",
                other.target_namespace,
            ):
                notes.append(f"the import {address} could not be had, and was read at {guess}")
                return other
    return Missing(reference.location, found)


def _may_be_back_end(reference: Reference, failure: str, root_url: str) -> bool:
    if failure == PENDING or reference.well_known:
        return False
    if IN_ZIP in root_url or not root_url.startswith("http"):
        return False
    if origin_of(reference.location) == origin_of(root_url) and failure in _PASSING:
        return False
    # A relative import is at the public address already.
    return "://" in reference.written or reference.written.startswith("/")


def public_addresses(location: str, root_url: str) -> list[str]:
    """Guesses at `location` as seen from where its root WSDL was fetched, the likeliest first."""
    wanted, root = urlsplit(location), urlsplit(root_url)
    query = "?" + wanted.query if wanted.query else ""
    if query:
        # `?xsd=1` belongs to the endpoint, whatever path a proxy has given that.
        paths = [root.path, wanted.path]
        if _name(wanted.path) != _name(root.path):
            paths.reverse()
    else:
        paths = [wanted.path, root.path.rpartition("/")[0] + "/" + wanted.path.rpartition("/")[2]]
    guesses = dict.fromkeys(origin_of(root_url) + path + query for path in paths)
    tried = (canonical(location), canonical(root_url))
    return [guess for guess in guesses if canonical(guess) not in tried]


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2].lower()
