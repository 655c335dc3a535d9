"""Certificate files, in the forms that OpenSSL and Windows export."""

import re
import secrets
import ssl
from base64 import b64decode
from pathlib import Path
from tempfile import TemporaryDirectory

from wsdlhunter.errors import UserError
from wsdlhunter.net.credentials import Certificate

_PEM = re.compile(rb"-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----")


def read_authorities(name: str) -> bytes:
    """The certificates of WSDLHUNTER_CA_FILE, as DER."""
    data = _read(Path(name), "WSDLHUNTER_CA_FILE")
    try:
        der = b"".join(map(b64decode, _PEM.findall(_as_text(data)))) or data
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=der)
    except (ssl.SSLError, ValueError):
        raise UserError(
            f"WSDLHUNTER_CA_FILE names {name}, which holds no certificate. "
            "Give a PEM or DER file (.pem, .crt or .cer)."
        ) from None
    return der


def load_identity(context: ssl.SSLContext, certificate: Certificate) -> None:
    data = _read(certificate.file, "`certificate` in WSDLHUNTER_CREDENTIALS")
    key = _read(certificate.key, "`key` in WSDLHUNTER_CREDENTIALS") if certificate.key else b""
    try:
        pem, password = _sealed(data, key, (certificate.password or "").encode() or None)
        # The ssl module reads only files. The password of this one never leaves memory.
        with TemporaryDirectory() as folder:
            (file := Path(folder, "identity.pem")).write_bytes(pem)
            context.load_cert_chain(file, password=password)
    except (ssl.SSLError, ValueError, TypeError):
        raise UserError(
            f"The client certificate {certificate.file} cannot be used. It must be PEM or PKCS#12 "
            "(.pfx, .p12), with its own private key in that file or in `key`, and with the right "
            "`key_password` if the key has one."
        ) from None


def _sealed(data: bytes, key_data: bytes, password: bytes | None) -> tuple[bytes, bytes]:
    """The chain and its key as one PEM file, and the new password of that key."""
    from cryptography import x509
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.serialization.pkcs12 import load_key_and_certificates

    if _PEM.search(text := _as_text(data)):
        chain, key_text = x509.load_pem_x509_certificates(text), _as_text(key_data) or text
        key = forms.load_pem_private_key(key_text, password if b"ENCRYPTED" in key_text else None)
    else:
        bundled, own, others = load_key_and_certificates(data, password)
        if bundled is None or own is None:
            raise ValueError
        key, chain = bundled, [own, *others]
    seal = secrets.token_hex().encode()
    pem = key.private_bytes(
        forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.BestAvailableEncryption(seal)
    )
    return b"".join(each.public_bytes(forms.Encoding.PEM) for each in chain) + pem, seal


def _as_text(data: bytes) -> bytes:
    """PEM is ASCII, so this undoes byte order marks and UTF-16."""
    return data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")


def _read(path: Path, setting: str) -> bytes:
    try:
        return path.expanduser().read_bytes()
    except OSError as error:
        raise UserError(
            f"{setting} names {path}, which cannot be read: {error.strerror}. Correct the path."
        ) from None
