"""TLS and NTLM for a `Web`."""

import hashlib
import ssl
from base64 import b64decode, b64encode

import spnego
import trustme
from spnego.channel_bindings import GssChannelBindings
from spnego.exceptions import SpnegoError

from tests.support.web import Reply

CA = trustme.CA()
CERTIFICATE = CA.issue_cert("127.0.0.1", "localhost")


def tls(certificate=CERTIFICATE, wants_client=False):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    if wants_client:
        context.verify_mode = ssl.CERT_REQUIRED
        CA.configure_trust(context)
    return context


def stranger():
    """A certificate that no trusted CA has signed."""
    return trustme.CA().issue_cert("127.0.0.1")


def ca_file(folder):
    CA.cert_pem.write_to_path(folder / "ca.pem")
    return str(folder / "ca.pem")


def behind_header(name, value, reply, challenge='Basic realm="staff, only"'):
    refusal = Reply("Sign in", 401, {"WWW-Authenticate": challenge})
    return lambda handler: reply if handler.headers.get(name) == value else refusal


class Ntlm:
    """Signs a connection in as IIS does. NTLM_USER_FILE names the accounts."""

    def __init__(self, scheme="NTLM", extended_protection=False):
        self.scheme, self.accepted, self.rejected, self._bindings = scheme, 0, 0, None
        if extended_protection:
            der = ssl.PEM_cert_to_DER_cert(CERTIFICATE.cert_chain_pems[0].bytes().decode())
            data = b"tls-server-end-point:" + hashlib.sha256(der).digest()
            self._bindings = GssChannelBindings(application_data=data)

    def guard(self, reply):
        return lambda handler: self._challenge(handler) or reply

    def _challenge(self, connection):
        scheme, _, token = connection.headers.get("Authorization", "").partition(" ")
        if scheme != self.scheme:
            return None if getattr(connection, "signed_in", False) else self._refusal()
        message = b64decode(token)
        if message[8] == 1:
            connection.ntlm = spnego.server(
                hostname="server",
                protocol="ntlm",
                channel_bindings=self._bindings,
                options=spnego.NegotiateOptions.use_ntlm,
            )
            return self._refusal(" " + b64encode(connection.ntlm.step(message)).decode())
        try:
            connection.ntlm.step(message)
        except (SpnegoError, AttributeError):
            self.rejected += 1
            return self._refusal()
        self.accepted += 1
        connection.signed_in = True
        return None

    def _refusal(self, token=""):
        return Reply("Unauthorized " * 999, 401, {"WWW-Authenticate": self.scheme + token})
