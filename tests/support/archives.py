"""Zip files and WARC records, written byte by byte so that they can be given any fault."""

import base64
import gzip
import hashlib
import io
import uuid
import zipfile

WSDL = "http://schemas.xmlsoap.org/wsdl/"


def importing(*locations, service=None):
    """A WSDL that does little but import others."""
    imports = "".join(f'<import namespace="urn:s" location="{each}"/>' for each in locations)
    offered = f'<service name="{service}"/>' if service else ""
    return f'<definitions xmlns="{WSDL}" targetNamespace="urn:i">{imports}{offered}</definitions>'


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, body in members.items():
            archive.writestr(name, body)
    return buffer.getvalue()


def encoded(body):
    return body.encode() if isinstance(body, str) else body


def digest(body):
    return "sha1:" + base64.b32encode(hashlib.sha1(encoded(body)).digest()).decode()


def record(kind, url, block, year=2010, fields=None):
    block = encoded(block)
    header = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<{uuid.uuid4().urn}>",
        "WARC-Date": f"{year}-06-01T12:00:00Z",
        "WARC-Target-URI": url,
        "WARC-Block-Digest": digest(block),
        "Content-Type": "application/http; msgtype=response",
        "Content-Length": len(block),
    } | (fields or {})
    return _message("WARC/1.0", header, block) + b"\r\n\r\n"


def response(url, body, year=2010, status=200, headers=None, fields=None):
    message = _message(
        f"HTTP/1.1 {status} X", {"Content-Type": "text/html"} | (headers or {}), body
    )
    return record(
        "response", url, message, year, {"WARC-Payload-Digest": digest(body)} | (fields or {})
    )


def moved(url, location, year=2010, status=301):
    return response(url, "", year, status, {"Location": location})


def revisit(url, body, year):
    message = _message("HTTP/1.1 200 OK", {"Content-Type": "text/xml"}, "")
    return record("revisit", url, message, year, {"WARC-Payload-Digest": digest(body)})


def packed(records):
    return b"".join(gzip.compress(each, mtime=0) for each in records)


def _message(first_line, headers, body):
    lines = [first_line, *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    return "\r\n".join(lines).encode() + encoded(body)
