"""Where else to look for an import that names a server's back-end host or path."""

from urllib.parse import urlsplit

from wsdlhunter.urls import canonical, origin_of


def public_addresses(location: str, root_url: str) -> list[str]:
    """Guesses at `location` as seen from where its root WSDL was fetched, the likeliest first."""
    wanted, root = urlsplit(location), urlsplit(root_url)
    query = "?" + wanted.query if wanted.query else ""
    if query:
        # `?xsd=1` belongs to the endpoint, whatever path a proxy has given that.
        paths = [root.path, wanted.path]
        if _name(wanted.path) != _name(root.path):
            paths.reverse()
    else:
        paths = [wanted.path, root.path.rpartition("/")[0] + "/" + wanted.path.rpartition("/")[2]]
    guesses = dict.fromkeys(origin_of(root_url) + path + query for path in paths)
    tried = (canonical(location), canonical(root_url))
    return [guess for guess in guesses if canonical(guess) not in tried]


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2].lower()
