"""WARC digests, which writers spell in base 32, 16 or 64."""

import base64
import hashlib
from collections.abc import Iterable
from contextlib import suppress

from wsdlhunter.urls import text_key


def digest_key(label: str | None) -> int | None:
    """The same for all spellings of one digest. None for one that cannot be read."""
    found = _read(label)
    return text_key(found[1].hex()) if found else None


def body_key(body: bytes) -> int:
    """For a record that has no digest, the one that a revisit is most likely to name."""
    return text_key(hashlib.sha1(body, usedforsecurity=False).hexdigest())


def contradicts(label: str | None, blocks: Iterable[bytes]) -> bool:
    if not (found := _read(label)):
        return False
    state = hashlib.new(found[0], usedforsecurity=False)
    for block in blocks:
        state.update(block)
    return state.digest() != found[1]


def _read(label: str | None) -> tuple[str, bytes] | None:
    name, _, text = (label or "").strip().rpartition(":")
    name, text = name.lower().replace("-", "") or "sha1", text.rstrip("=")
    if name not in ("md5", "sha1", "sha256", "sha512"):
        return None
    size = hashlib.new(name, usedforsecurity=False).digest_size
    with suppress(ValueError):
        if len(text) == size * 2:
            return name, bytes.fromhex(text)
        if len(text) == -(-size * 8 // 5):
            return name, base64.b32decode(text + "=" * (-len(text) % 8), casefold=True)
        if len(text) == -(-size * 8 // 6):
            return name, base64.urlsafe_b64decode(text + "==")
    return None
