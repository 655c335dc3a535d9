"""Reasons in words, for the report and the browser. The catalog stores short codes."""

import re
from collections.abc import Sequence
from http import HTTPStatus

from wsdlhunter.text import counted
from wsdlhunter.wsdl.closure import Missing

_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_WORDS = {
    "dns": "its host name is not known",
    "refused": "the server refused the connection",
    "timeout": "the server did not answer in time",
    "connection": "the connection failed",
    "tls": "no secure connection could be made",
    "proxy": "the proxy did not pass the request on",
    "cut-off": "the answer ended early",
    "bad-http": "the answer was not valid HTTP",
    "too-large": "the answer was over the size limit",
    "robots": "robots.txt forbids it",
    "guard": "the address guard kept the crawl from a private address",
    "fence": "it is outside the fence",
    "retry-after": "the server asked for too long a wait",
    "bad-url": "its address is not valid",
    "no-address": "no address was given for it",
    "bad-redirect": "it redirects to no usable address",
    "redirect-loop": "it redirects in a circle",
    "trap": "its address looks like one of an endless series",
    "not-http": "its address is not on HTTP, so it is never contacted",
    "not-tried": "a rule or a limit kept the crawl from asking for it",
    "not-fetched": "it is on the web, and was not downloaded",
    "not-wsdl": "the answer was not a WSDL",
    "not-xml": "the answer was not XML",
    "unexpected-page": "the page is not of the kind that the profile expects",
    "truncated": "its XML ends early",
    "malformed": "its XML is beyond repair",
    "unsafe-xml": "its XML is not safe to read",
    "too-deep": "its XML is nested too deeply",
    "login": "it asks for a sign-in",
    "parked": "its domain is for sale",
    "soft-404": "the server gave an error page",
    "api-error": "the registry's API refused the query",
    "soap-fault": "the registry answered with a SOAP fault",
    "not-uddi": "it is not a UDDI registry",
    "no-details": "the registry did not describe what it had listed",
    "not-archived": "the archive does not have it",
    "not-in-zip": "the zip file does not have it",
    "crash": "workers kept dying while they held it",
    "refused-request": "the spider made a request that cannot be stored",
    "dropped": "a component of the crawl dropped it",
    "spider-error": "the spider met a fault",
    "download-error": "the download met a fault",
    "internal-error": "wsdlhunter met a fault",
    "endpoint": "it answers as a SOAP endpoint, but publishes no WSDL",
    "no-wsdl": "it gave no WSDL",
    "out-of-scope": "it is outside the scope",
    "script": "only scripts fill the page",
    "size": "it is too long to be searched for addresses",
    "depth": "it lies deeper than the depth allows",
    "unfinished": "the run has not ended",
    "repeat": "links like it showed nothing new",
    "operation": "asking for it might run an operation",
    "truncated-list": "the registry did not give its whole list",
    "well-known": "it could not be had, and is not needed",
}
_CODE = "|".join([r"http-\d{3}", *_WORDS])
_IN_TEXT = re.compile(rf"(?<= \()(?:(?:{_CODE})(?:, )?)+(?=\))|(?<=: )(?:{_CODE})$")


def in_words(reason: str) -> str:
    """A clause. Some reasons are one already."""
    if status := re.fullmatch(r"http-(\d{3})", reason):
        return f"the server answered {status[1]} {_PHRASES.get(int(status[1]), '')}".rstrip()
    if re.fullmatch(r"[A-Z]+_[A-Z_]+", reason):
        return f"it is over the limit {reason}"
    return _WORDS.get(reason, reason)


def all_in_words(reasons: str) -> str:
    """For a list with commas, as a gap has."""
    return "; ".join(map(in_words, reasons.split(", ")))


def imports_in_words(missing: Sequence[Missing]) -> str:
    first, *others = missing
    more = f" {counted(len(others), 'more import is', 'more imports are')} missing." * bool(others)
    return f"Missing {first.location}: {in_words(first.reason)}.{more}"


def explained(text: str) -> str:
    """Spell out the reasons that a stored message has in brackets or at its end."""
    return _IN_TEXT.sub(lambda codes: all_in_words(codes[0]), text)


def sentence(clause: str) -> str:
    first, space, rest = clause.rstrip(".").partition(" ")
    return f"{first.capitalize() if first.isalpha() and first.islower() else first}{space}{rest}."
