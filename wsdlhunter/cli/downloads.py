"""Download a WSDL and its imports for a command that needs no catalog."""

from functools import partial

from wsdlhunter.errors import UserError
from wsdlhunter.items import Zone
from wsdlhunter.net.failures import FetchError, failure
from wsdlhunter.net.fetcher import Fetcher
from wsdlhunter.text import charset_of, storable
from wsdlhunter.wsdl.closure import Missing
from wsdlhunter.wsdl.document import Document, Reference, Unreadable, parse
from wsdlhunter.wsdl.limits import Limits
from wsdlhunter.wsdl.loading import load_import

_REMEDIES = {
    "http-401": "; give a login in WSDLHUNTER_CREDENTIALS",
    "http-403": "; it may need a login, given in WSDLHUNTER_CREDENTIALS",
}


class Downloads:
    def __init__(self, fetcher: Fetcher, limits: Limits) -> None:
        self._fetcher, self._limits = fetcher, limits
        # The zone of the document that names a location. A local file has none.
        self._zones: dict[str, Zone | None] = {}
        self.notes: list[str] = []

    def read(self, url: str) -> tuple[Document, dict[str, str]]:
        """Return the document at an address that the user gave, and its response's headers."""
        self.notes = []
        hint = "" if "?" in url else "; if this is the endpoint, add ?wsdl to it"
        try:
            return self._get(url, None)
        except FetchError as error:
            reason = error.outcome.reason or ""
            remedy = _REMEDIES.get(reason, hint if reason.startswith("http-") else "")
            raise UserError(f"{error}{remedy}") from None
        except Unreadable as error:
            raise UserError(error.message + (hint if error.reason == "not-wsdl" else "")) from None

    def load(self, reference: Reference, root: Document) -> Document | Missing:
        fetch = partial(self._attempt, zone=self._zones.get(reference.location))
        return load_import(reference, root.url, fetch, self.notes)

    def _attempt(self, address: str, zone: Zone | None) -> Document | str:
        try:
            return self._get(address, zone)[0]
        except FetchError as error:
            return error.outcome.reason or "failed"
        except Unreadable as error:
            return error.reason

    def _get(self, url: str, zone: Zone | None) -> tuple[Document, dict[str, str]]:
        fetched = self._fetcher.get(url, zone)
        response = fetched.response
        headers = {
            name.decode("latin-1").lower(): storable(value.decode(errors="replace"))
            for name, value in response.headers
        }
        charset = charset_of(headers.get("content-type", ""))
        try:
            # A document is known by its root element, whatever the status says.
            document = parse(response.body, fetched.url, charset, self._limits)
        except Unreadable:
            if response.status < 300:
                raise
            detail = f"the server answered HTTP {response.status}"
            raise failure(f"http-{response.status}", detail) from None
        self._zones.update((each.location, fetched.zone) for each in document.references)
        return document, headers
