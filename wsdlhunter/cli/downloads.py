"""Download a WSDL and its imports for a command that needs no catalog."""

from wsdlhunter.errors import UserError
from wsdlhunter.items import Zone
from wsdlhunter.net.failures import FetchError, failure
from wsdlhunter.net.fetcher import Fetcher
from wsdlhunter.text import charset_of, storable
from wsdlhunter.urls import resolve
from wsdlhunter.wsdl.document import Unreadable
from wsdlhunter.wsdl.loading import ClosureBuilder, Original

_REMEDIES = {
    "http-401": "; give a login in WSDLHUNTER_CREDENTIALS",
    "http-403": "; it may need a login, given in WSDLHUNTER_CREDENTIALS",
}


class Downloads:
    def __init__(self, fetcher: Fetcher, builder: ClosureBuilder) -> None:
        self._fetcher, self._builder = fetcher, builder
        # The zone of the document that names an address. A local file has none.
        self._zones: dict[str | None, Zone | None] = {}
        self._root_zone: Zone | None = None

    def read(self, url: str) -> tuple[Original, dict[str, str]]:
        """Return the document at an address that the user gave, and its response's headers."""
        hint = "" if "?" in url else "; if this is the endpoint, add ?wsdl to it"
        try:
            original, headers, self._root_zone = self._get(url, None)
        except FetchError as error:
            reason = error.outcome.reason or ""
            remedy = _REMEDIES.get(reason, hint if reason.startswith("http-") else "")
            raise UserError(f"{error}{remedy}") from None
        except Unreadable as error:
            raise UserError(error.message + (hint if error.reason == "not-wsdl" else "")) from None
        return original, headers

    def find(self, address: str) -> Original | str:
        # An address that no document names is a guess, on the root's own site.
        zone = self._zones.get(address, self._root_zone)
        try:
            return self._get(address, zone)[0]
        except FetchError as error:
            return error.outcome.reason or "failed"
        except Unreadable as error:
            return error.reason

    def _get(self, url: str, zone: Zone | None) -> tuple[Original, dict[str, str], Zone | None]:
        fetched = self._fetcher.get(url, zone)
        response = fetched.response
        headers = {
            name.decode("latin-1").lower(): storable(value.decode(errors="replace"))
            for name, value in response.headers
        }
        charset = charset_of(headers.get("content-type", ""))
        original = Original.of(fetched.url, response.body, charset)
        try:
            # A document is known by its root element, whatever the status says.
            document = self._builder.parse(original)
        except Unreadable:
            if response.status < 300:
                raise
            detail = f"the server answered HTTP {response.status}"
            raise failure(f"http-{response.status}", detail) from None
        for each in document.references:
            self._zones[resolve("", each.location)] = fetched.zone
        return original, headers, fetched.zone
