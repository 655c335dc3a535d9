"""The messages of an NTLM handshake. Windows takes them under the name Negotiate too."""

import hashlib
import logging
import ssl
import struct
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from importlib.util import find_spec

from wsdlhunter.net.credentials import Login
from wsdlhunter.net.exchange import HttpResponse
from wsdlhunter.net.failures import failure

Send = Callable[[str | None], Awaitable[HttpResponse]]

MISSING = 'NTLM needs the package pyspnego: pip install "wsdlhunter[ntlm]"'


def is_installed() -> bool:
    return find_spec("spnego") is not None


class Handshake:
    def __init__(self, login: Login, host: str, secured: ssl.SSLObject | None) -> None:
        if not is_installed():
            raise failure("login", f"{host} asks for NTLM. {MISSING}")
        import spnego
        from spnego.channel_bindings import GssChannelBindings

        # At DEBUG it logs each message, from which a password can be guessed offline.
        logging.getLogger("spnego").setLevel(logging.INFO)
        certificate = secured.getpeercert(binary_form=True) if secured else None
        self._context = spnego.client(
            login.username,
            login.password,
            hostname=host,
            service="HTTP",
            channel_bindings=GssChannelBindings(application_data=_end_point(certificate))
            if certificate
            else None,
            protocol="ntlm",
            options=spnego.NegotiateOptions.use_ntlm,
        )

    def opening(self) -> str:
        return b64encode(self._context.step() or b"").decode()

    def reply(self, challenge: str) -> str | None:
        """None if the server's message makes no sense."""
        from spnego.exceptions import SpnegoError

        try:
            return b64encode(self._context.step(b64decode(challenge)) or b"").decode()
        except (SpnegoError, ValueError, LookupError, TypeError, struct.error):
            return None


def _end_point(certificate: bytes) -> bytes:
    """Ties the handshake to this server's TLS, as IIS's Extended Protection demands (RFC 5929)."""
    from cryptography import x509
    from cryptography.exceptions import UnsupportedAlgorithm

    try:
        signed_with = x509.load_der_x509_certificate(certificate).signature_hash_algorithm
    except (UnsupportedAlgorithm, ValueError):
        signed_with = None
    name = signed_with.name if signed_with and signed_with.digest_size > 32 else "sha256"
    return b"tls-server-end-point:" + hashlib.new(name.replace("-", "_"), certificate).digest()
