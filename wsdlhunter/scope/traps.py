"""Rules against URLs that go on for ever. Each gives the name of the limit that it hit."""

from collections import Counter

from wsdlhunter.config import Config


def trap(url: str, config: Config, max_length: int) -> str | None:
    if 0 < max_length < len(url):
        return "URLLENGTH_LIMIT"
    segments = [segment for segment in url.partition("?")[0].split("/")[3:] if segment]
    if len(segments) > config.max_segments:
        return "WSDLHUNTER_MAX_SEGMENTS"
    # Counting anywhere in the path catches /a/b/a/b/ as well as /a/a/.
    if len(segments) > config.max_repeats and max(Counter(segments).values()) > config.max_repeats:
        return "WSDLHUNTER_MAX_REPEATS"
    return None
