"""Turn a document into UTF-8, believing its bytes before its labels."""

import codecs
import re

from wsdlhunter.wsdl.xml.prolog import wide_encoding

_DECLARED = re.compile(rb"""<\?xml\s[^>]{0,100}?encoding\s*=\s*["']\s*([\w.:-]{1,40})""")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_ASCII_PROBE = rb"<a b='\u0041 +AGE-'/>"
_SAMPLE = 16 * 1024

# Authors name the standard and type with the vendor's superset, as browsers assume too.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_ALIASES = {"x-gbk": "gbk", "x-sjis": "shift_jis", "windows-31j": "cp932", "windows-874": "cp874"}
_MULTIBYTE = frozenset({"gb18030", "cp950", "big5hkscs", "cp932", "cp949", "euc_jp"})
_COMMON = (*sorted(_MULTIBYTE), "cp1250", "cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "cp874")
_WINDOWS_1252 = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]


def to_utf8(body: bytes, header: str | None, problems: list[str]) -> bytes:
    """Return the text in UTF-8, without a byte-order mark. `header` is HTTP's charset."""
    if wide := wide_encoding(body):
        return _from_wide(body, wide, problems)
    if body.startswith(codecs.BOM_UTF8):
        problems.append("starts with a byte-order mark")
        body = body[len(codecs.BOM_UTF8) :]
    label = _label(body)
    declared = _codec(label or "utf-8")
    if body.isascii():
        if declared and declared.startswith("iso2022"):
            return body.decode(declared, "replace").encode()
        used = declared or "utf-8"
    else:
        text, used = _decode(body, declared, _codec(header))
        body = body if used == "utf-8" else text.encode(errors="replace")
    if used != declared and (label or used != _codec(header)):
        problems.append(f"declares {label or 'no charset'}, but was read as {used}")
    return body


def _from_wide(body: bytes, encoding: str, problems: list[str]) -> bytes:
    text = body.decode(encoding, "replace").encode()
    label = _label(text)
    if label and not label.lower().startswith((encoding[:6], "unicode", "ucs", "iso-10646")):
        problems.append(f"declares {label}, but was read as {encoding}")
    return text


def _label(body: bytes) -> str | None:
    match = _DECLARED.search(body, 0, _SAMPLE)
    return match[1].decode() if match else None


def _codec(label: str | None) -> str | None:
    """Return the codec for a label, if it is a real charset that leaves ASCII alone."""
    if not label:
        return None
    label = label.strip("\"' ").lower()
    try:
        name = codecs.lookup(_ALIASES.get(label, label)).name
        if _ASCII_PROBE.decode(name).encode() != _ASCII_PROBE:
            return None
    except (LookupError, ValueError):
        return None
    return _SUPERSETS.get(name, name)


def _strictly(body: bytes, codec: str) -> str | None:
    try:
        return body.decode(codec)
    except ValueError:
        return None


def _decode(body: bytes, declared: str | None, header: str | None) -> tuple[str, str]:
    labels = [codec for codec in (declared, header) if codec]
    if (text := _strictly(body, "utf-8")) is not None:
        # A few Chinese characters can pass for two-byte UTF-8, but hardly ever for longer forms.
        ambiguous = declared in _MULTIBYTE and max(text) < "\u0800"
        if declared and ambiguous and (as_declared := _strictly(body, declared)):
            return as_declared, declared
        return text, "utf-8"
    if "utf-8" in labels and (text := _mostly_utf8(body)):
        return text, "utf-8 mixed with cp1252"
    # A single-byte charset accepts anything, so it proves less. Latin-1 is also the label that
    # servers give by default, so it has to fit the bytes as a guess would.
    for codec in sorted(labels, key=lambda codec: codec not in _MULTIBYTE):
        if codec != "cp1252" and (text := _strictly(body, codec)):
            return text, codec
    if declared and declared in _MULTIBYTE:
        text = body.decode(declared, "replace")
        if text.count("\ufffd") * 50 < len(body) - len(text):
            return text, f"{declared} with invalid bytes"
    codec = _guess(body)
    if codec == "cp1252":
        return body.decode("latin-1").translate(_WINDOWS_1252), codec
    return body.decode(codec, "replace"), codec


def _mostly_utf8(body: bytes) -> str | None:
    """Read UTF-8 into which some Latin-1 text was pasted."""
    text = body.decode(errors="surrogateescape")
    stray = len(body) - len(text.encode(errors="ignore"))
    sound = len(text) - stray - len(text.encode("ascii", "ignore"))
    if sound < stray:
        return None
    return _ESCAPED_BYTE.sub(lambda match: _WINDOWS_1252[ord(match[0]) - 0xDC00], text)


def _guess(body: bytes) -> str:
    # Markup is ASCII in every charset, and would drown the few words that tell them apart.
    sample = b" ".join(piece for piece in re.split(rb'[<>"]', body) if not piece.isascii())
    sample = sample[:_SAMPLE]
    runs = _HIGH_RUN.findall(sample)
    if sum(map(len, runs)) < 2 * len(runs) or max(map(len, runs), default=0) < 4:
        return "cp1252"  # Accents stand alone among ASCII letters.
    if _is_everyday_chinese(runs) and _strictly(body, "gb18030"):
        return "gb18030"
    from charset_normalizer import from_bytes  # Slow to import, and seldom needed.

    best = from_bytes(sample, cp_isolation=list(_COMMON), preemptive_behaviour=False).best()
    return best.encoding if best else "cp1252"


def _is_everyday_chinese(runs: list[bytes]) -> bool:
    """Spot GB2312's punctuation and common characters, in texts too short for statistics."""
    leads = b"".join(run[::2] for run in runs)
    common = sum(0xB0 <= lead <= 0xD7 or lead in (0xA1, 0xA3) for lead in leads)
    # Korean's syllables share the first of these rows.
    korean = len(leads) >= 8 and max(leads) <= 0xC8
    return common >= 0.9 * len(leads) and not korean
