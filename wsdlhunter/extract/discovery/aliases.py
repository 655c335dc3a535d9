"""Where else a service may be, when a page behind a proxy gives the address that only it knows."""

from wsdlhunter.scope.addresses import place_of
from wsdlhunter.urls import origin_of

_DEEPEST_ROOT = 2


def aliases(url: str, page: str) -> list[str]:
    """Addresses on the page's own host, the likeliest first."""
    origin, own = origin_of(page), _segments(page)
    target, theirs = url.removeprefix(origin_of(url)), _segments(url)
    found = [origin + target]
    if theirs[:1] != own[:1]:
        # The proxy has renamed the context root: the paths agree again from some segment on.
        if shared := next((name for name in theirs if name in own), None):
            root = "".join(f"/{name}" for name in own[: own.index(shared)])
            found.append(origin + root + target[target.index(f"/{shared}") :])
        elif own and len(theirs) > 1 and origin != origin_of(url):
            found.append(f"{origin}/{own[0]}{target.removeprefix('/' + theirs[0])}")
        # Or the server does not know that it has one.
        for depth in range(1, min(len(own), _DEEPEST_ROOT + 1) + page.endswith("/")):
            found.append(f"{origin}/{'/'.join(own[:depth])}{target}")
    return [each for each in dict.fromkeys(found) if each not in (url, page)]


def shares_root(url: str, page: str) -> bool:
    return bool(_segments(url)) and _segments(url)[0] in _segments(page)[:1]


def leaf_of(url: str) -> str:
    return place_of(url).rstrip("/").partition("/")[2].rpartition("/")[2]


def _segments(url: str) -> list[str]:
    return [name for name in url.partition("?")[0].split("/")[3:] if name]
