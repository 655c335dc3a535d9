"""TLS per host: the strictest terms that a server can meet, and a note of how it falls short."""

import ssl
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

import aiohttp

from wsdlhunter.net.certificates import load_identity, read_authorities
from wsdlhunter.net.credentials import Certificate

_LEGACY_SERVER_CONNECT = 0x4  # The ssl module names it from Python 3.12.
_WEAK_CERTIFICATE = (66, 67, 68)  # X509_V_ERR_EE_KEY_TOO_SMALL, CA_KEY_TOO_SMALL, CA_MD_TOO_WEAK
_WRONG_NAME = (62, 64)  # X509_V_ERR_HOSTNAME_MISMATCH, IP_ADDRESS_MISMATCH
_WEAKNESSES = {
    "UNSAFE_LEGACY_RENEGOTIATION_DISABLED": "legacy renegotiation",
    "DH_KEY_TOO_SMALL": "weak key exchange",
    "WRONG_SIGNATURE_TYPE": "weak signature",
}


@dataclass(frozen=True, slots=True)
class Terms:
    legacy: bool = False  # Old protocol versions and weak ciphers will do.
    weakness: str = ""
    distrust: str = ""  # Why the certificate goes unchecked.

    def eased_for(self, error: aiohttp.ClientConnectorError) -> "Terms | None":
        """The terms to try after a handshake that failed so, if any could help."""
        if self.distrust or isinstance(error, aiohttp.ClientProxyConnectionError):
            return None
        match cause := error.os_error:
            case ssl.SSLCertVerificationError():
                if cause.verify_code in _WEAK_CERTIFICATE and not self.legacy:
                    return Terms(True, "weak certificate")
                why = "certificate of another host" if cause.verify_code in _WRONG_NAME else None
                return replace(self, legacy=True, distrust=why or cause.verify_message)
            # IIS hangs up on a greeting that it cannot match.
            case ssl.SSLError() | ConnectionResetError() if not self.legacy:
                return Terms(True, _WEAKNESSES.get(getattr(cause, "reason", ""), ""))
        return None


_STRICT = Terms()


class Tls:
    def __init__(self, ca_file: str, certificates: Iterable[Certificate]) -> None:
        self._authorities = read_authorities(ca_file) if ca_file else None
        self._contexts: dict[tuple[bool, bool, Certificate | None], ssl.SSLContext] = {}
        self._eased: dict[tuple[str, int], Terms] = {}
        for certificate in certificates:
            # A bad file stops the command at its start, not at the first page of that host.
            load_identity(_new_context(legacy=True), certificate)

    def terms(self, place: tuple[str, int]) -> Terms:
        return self._eased.get(place, _STRICT)

    def context(self, terms: Terms, certificate: Certificate | None) -> ssl.SSLContext:
        if (key := (terms.legacy, bool(terms.distrust), certificate)) not in self._contexts:
            context = _new_context(terms.legacy)
            if terms.distrust:
                context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            else:
                context.load_default_certs()
                if self._authorities:
                    context.load_verify_locations(cadata=self._authorities)
            if certificate:
                load_identity(context, certificate)
            self._contexts[key] = context
        return self._contexts[key]

    def settle(self, place: tuple[str, int], terms: Terms, secured: ssl.SSLObject | None) -> str:
        """Remember the terms that worked, and say what is amiss with the connection."""
        if terms is _STRICT:
            return ""
        self._eased[place] = terms
        faults = [terms.distrust and f"unverified ({terms.distrust})", terms.weakness]
        if secured and (cipher := secured.cipher()):
            if (version := secured.version()) in ("SSLv3", "TLSv1", "TLSv1.1"):
                faults.append(f"old protocol {version}")
            elif cipher[0] not in _sound_ciphers():
                faults.append(f"weak cipher {cipher[0]}")
        return "TLS: " + ", ".join(filter(None, faults)) if any(faults) else ""


def _new_context(legacy: bool) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # The CA file may hold an intermediate, or the server's own certificate.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if legacy:
        context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
        context.options |= _LEGACY_SERVER_CONNECT
        context.set_ciphers("ALL:!aNULL:!eNULL:@SECLEVEL=0")
    return context


@cache
def _sound_ciphers() -> frozenset[str]:
    return frozenset(cipher["name"] for cipher in _new_context(legacy=False).get_ciphers())
