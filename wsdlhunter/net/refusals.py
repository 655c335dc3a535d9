"""Tell the user why a host did not get its credentials."""

import logging

from yarl import URL

from wsdlhunter.net.credentials import Keyring
from wsdlhunter.net.exchange import HttpResponse
from wsdlhunter.net.tls import Terms

logger = logging.getLogger("wsdlhunter")

_MOST_WARNINGS = 20
_OPT_OUT = "`insecure = true` in the host's entry in WSDLHUNTER_CREDENTIALS"


class Refusals:
    def __init__(self, keyring: Keyring) -> None:
        self._keyring = keyring
        self._warned: set[str] = set()

    def withheld(self, response: HttpResponse, url: URL, terms: Terms | None) -> None:
        if terms:
            self._say(
                response,
                f"the credentials for {url.origin()} were not sent, since its certificate is not "
                f"trusted ({terms.distrust}); name its CA in WSDLHUNTER_CA_FILE, or set {_OPT_OUT}",
            )
        elif not response.header(b"location").startswith("https:"):
            self._say(
                response,
                f"the credentials for {url.origin()} were not sent, since plain http would expose "
                f"them; use https, or set {_OPT_OUT}",
            )

    def anonymous(self, response: HttpResponse, url: URL) -> None:
        if self._keyring.on_another_port(url.raw_host or ""):
            self._say(
                response,
                f"the credentials for {url.host_subcomponent} are for another port; add the entry "
                f'["{url.host_subcomponent}:{url.port}"] to WSDLHUNTER_CREDENTIALS',
            )

    def _say(self, response: HttpResponse, text: str) -> None:
        if response.status in (401, 403):
            response.refusal = text
        if text not in self._warned and len(self._warned) < _MOST_WARNINGS:
            self._warned.add(text)
            logger.warning("T%s.", text[1:])
