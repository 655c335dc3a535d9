"""Find the start URLs in a file of seeds: a list, or a spreadsheet with other columns too."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from hashlib import sha256
from ipaddress import ip_address

from wsdlhunter.errors import UserError
from wsdlhunter.extract.listings.labels import Label, label_of, spaced, words_of
from wsdlhunter.extract.seeds.rows import Row, Sheet, read_sheets
from wsdlhunter.extract.usages.logs import looks_like_log
from wsdlhunter.items import SeedFacts
from wsdlhunter.text import storable
from wsdlhunter.urls import host_of, resolve, without_password, without_passwords

_ADDRESS_HEADING = re.compile(
    r"\b(?:ur[li]|host(?:name)?|servers?(?:name)?|serveur|servidor|address(?:es)?|adresse"
    r"|(?:web)?site|domain|fqdn|endpoint|wsdl|seed|link|ip|dns)s?\b|网址|地址|主机|域名",
    re.I,
)
_PLAIN_HEADING = re.compile(r"(?i:ur[li]s?|host(?:name)?s?|address(?:es)?|fqdn|ip|seeds)")
_ADDRESS_LABELS = frozenset({Label.WSDL, Label.ENDPOINT, Label.LINK})
_OTHER_HEADING = re.compile(r"mail|owner|contact|admin|doc|wiki|ticket|type|\bos\b|street", re.I)
_SECRET_HEADING = re.compile(
    r"pass(?:w|e\b|\b|phrase)|\bpwd?\b|secret|token|credential|\b(?:api)?key\b|kennwort"
    r"|contrase|senha|密码|口令",
    re.I,
)
# As hosts are written, and titles are not.
_SHORT_NAME = re.compile(r"[a-z][a-z-]+|[A-Za-z][A-Za-z-]*\d[\w-]*")
_NO_HOST = re.compile(
    r"n/?a|tb[acd]|todo|none|null|nan|unknown|total|retired|yes|no|[\d.]+\.0/\d\d?", re.I
)
_FILE_TYPES = frozenset({"csv", "doc", "docx", "pdf", "txt", "xls", "xlsx", "wsdl", "asmx", "svc"})
_TRAILING_COMMENT = re.compile(r"\s+(?:#|//\s).*")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_BETWEEN = re.compile(r"[,;]?\s+|[,;](?=https?://)")


class _Form(IntEnum):
    """How sure it is that some text is an address."""

    WORD = 1  # `intranet` is a host, or just a word.
    NUMBER = 2
    NAME = 3
    URL = 4


@dataclass(frozen=True, slots=True)
class SeedRow:
    row: int
    url: str  # On https, if it is bare.
    bare: bool  # No scheme was given.
    raw: str = field(repr=False)  # As written, with any password.
    facts: SeedFacts | None = None


@dataclass(frozen=True, slots=True)
class SkippedRow:
    row: int
    text: str
    sheet: str | None = None

    def __str__(self) -> str:
        return f"row {self.row}{f' of sheet {self.sheet}' if self.sheet else ''} ({self.text!r})"


@dataclass(frozen=True, slots=True)
class SeedFile:
    rows: list[SeedRow]
    skipped: list[SkippedRow]  # Titles, headings, comments and blank rows are not among them.
    digest: str  # Of the addresses and their rows, so that saving the file again changes nothing.


@dataclass(frozen=True, slots=True)
class _Address:
    form: _Form
    url: str
    raw: str
    in_prose: bool = False


def load_seeds(path: str) -> SeedFile:
    sheets = read_sheets(path)
    # Its clients would be taken for the hosts.
    if any(looks_like_log("", ["\t".join(cells) for _, cells in s.rows[:200]]) for s in sheets):
        raise UserError(
            f"{path} is an access log, not a list of hosts. The spider site reads a log from a "
            "text or CSV file, though not from a pipe or a workbook."
        )
    found = [each for sheet in sheets for each in _read(sheet)]
    rows = [each for each in found if isinstance(each, SeedRow)]
    skipped = [each for each in found if isinstance(each, SkippedRow)]
    if not rows:
        first = f", such as {skipped[0]}" if skipped else ""
        raise UserError(
            f"No row of the seeds file {path} holds an address{first}. "
            "Give one a row, such as https://example.org/ or host.corp.example."
        )
    content = "\n".join(f"{each.row} {each.url} {each.bare}" for each in rows)
    return SeedFile(rows, skipped, sha256(content.encode()).hexdigest())


def _read(sheet: Sheet) -> Iterator[SeedRow | SkippedRow]:
    above, headings, rows = _split_headings(sheet.rows)
    yield from _read_above(above, len(headings) == 1, sheet.name)
    table = [[_addresses(cell) for cell in cells] for _, cells in rows]
    columns = _address_columns(headings, table)
    forms = Counter(a.form for row in table for n in columns for c in row[n : n + 1] for a in c)
    # Among full names a lone word is a remark; under a heading, words can be most of the list.
    words = forms[_Form.WORD] * 2 + bool(headings)
    words_are_hosts = words > forms.total() and bool(headings or not sheet.name)
    port = next((n for n, heading in enumerate(headings) if heading.lower() == "port"), None)
    for (number, cells), row in zip(rows, table, strict=True):
        found = [each for n in columns for cell in row[n : n + 1] for each in cell]
        if cells == headings or (len(cells) == 1 and _PLAIN_HEADING.fullmatch(cells[0])):
            found = []
        elif not words_are_hosts:
            found = [a for a in found if a.form > _Form.WORD or re.search(r"\d|intranet", a.raw)]
        if not found and not headings:
            found = [each for cell in row for each in cell if each.form == _Form.URL]
        if not found and cells != headings:
            yield _skipped(number, cells, headings, sheet.name)
        surest = max((each.form for each in found), default=None)
        used = {
            n
            for n, cell in enumerate(row)
            if n in columns and any(a in found for a in cell if a.form == surest)
        }
        facts = _facts(headings, cells, {port, *used})
        for each in {each.url: each for each in found if each.form == surest}.values():
            url = _with_port(each, "".join(cells[port : port + 1]) if port is not None else "")
            yield SeedRow(number, url, each.form != _Form.URL, each.raw, facts)


def _read_above(
    rows: list[Row], is_list: bool, sheet: str | None
) -> Iterator[SeedRow | SkippedRow]:
    """Titles and headings are passed over, but not what may be a host."""
    for number, cells in rows:
        words = [cell for cell in cells if cell]
        host = _address(words[0]) if len(words) == 1 else None
        if host and re.search(r"\d", host.raw):
            yield SeedRow(number, host.url, True, host.raw)
        elif not host or _PLAIN_HEADING.fullmatch(host.raw):
            continue
        elif host.raw.islower() or (is_list and not _is_heading_row(cells)):
            yield _skipped(number, cells, [], sheet)


def _skipped(number: int, cells: list[str], headings: list[str], sheet: str | None) -> SkippedRow:
    secret = {n for n, heading in enumerate(headings) if _SECRET_HEADING.search(spaced(heading))}
    words = (word for n, cell in enumerate(cells) if n not in secret for word in cell.split())
    return SkippedRow(number, " ".join(map(without_password, words))[:60], sheet)


def _facts(headings: list[str], cells: list[str], used: set[int | None]) -> SeedFacts | None:
    """The cells that have a heading and are not the address."""
    if not headings:
        return None
    facts = {
        storable(heading): storable(without_passwords(cell))
        for n, (heading, cell) in enumerate(zip(headings, cells, strict=False))
        if heading and cell and n not in used and not _SECRET_HEADING.search(spaced(heading))
    }

    def take(label: Label) -> str | None:
        names = [name for name in facts if _label(name) == label]
        # `Owner` says it better than `Team` or `Vendor`.
        best = min(names, key=lambda name: "owner" not in words_of(spaced(name)), default=None)
        return facts.pop(best) if best else None

    return SeedFacts(take(Label.PROVIDER), take(Label.ENVIRONMENT), facts)


def _label(heading: str, loosely: bool = True) -> Label | None:
    return label_of(spaced(heading), loosely=loosely)


def _split_headings(rows: list[Row]) -> tuple[list[Row], list[str], list[Row]]:
    """The rows down to the headings, the headings, and the rows below them.

    Titles may speak of hosts too, so the headings are the last such row above the first host.
    """
    at, is_plain, host_row = None, False, list[str]()
    for index, (_, cells) in enumerate(rows[:20]):
        if any(each.form > _Form.WORD for cell in cells for each in _addresses(cell)):
            break
        # Below a plain `Host`, a `Web server` is the name of a system.
        plain = any(_ADDRESS_HEADING.fullmatch(cell.replace(" ", "")) for cell in cells)
        if not _is_heading_row(cells):
            if any(map(_SHORT_NAME.fullmatch, cells)) and not _is_wider(host_row, cells):
                host_row = cells
        elif _is_wider(cells, host_row) and (
            plain or not is_plain or _is_wider(cells, rows[at or 0][1])
        ):
            at, is_plain = index, plain
    return ([], [], rows) if at is None else (rows[: at + 1], rows[at][1], rows[at + 1 :])


def _is_heading_row(cells: list[str]) -> bool:
    if cells == ["dns"]:  # Many a network has a host of that name.
        return False
    known = {_label(cell, loosely=False) for cell in cells}
    has_labels = len(known - {None}) > 1 and bool(known & {Label.PROVIDER, Label.ENVIRONMENT})
    return has_labels or bool(known & _ADDRESS_LABELS) or any(map(_heads_addresses, cells))


def _is_wider(cells: list[str], other: list[str]) -> bool:
    return sum(map(bool, cells)) > sum(map(bool, other))


def _heads_addresses(cell: str) -> bool:
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", cell)
    is_host = re.fullmatch(r"[a-z-]+\d+|[a-z]+-[a-z]+", cell)
    return bool(_ADDRESS_HEADING.search(words)) and not (is_host or _OTHER_HEADING.search(words))


def _address_columns(headings: list[str], table: list[list[list[_Address]]]) -> list[int]:
    """Columns headed as addresses, else those like the likeliest: `j.smith` is no host to call."""
    scores: Counter[int] = Counter()
    endings: dict[int, set[str]] = {}
    for row in table:
        for n, cell in enumerate(row):
            for each in cell:
                scores[n] += 2 if each.in_prose else each.form**4 + host_of(each.url).count(".")
                if each.form == _Form.NAME:
                    endings.setdefault(n, set()).add(host_of(each.url).rpartition(".")[2])
    headed = [n for n, heading in enumerate(headings) if n in scores and _heads_addresses(heading)]
    if (headed and len(headings) > 1) or not scores:
        return headed
    best = scores.most_common(1)[0][0]
    alike = {n for n, theirs in endings.items() if theirs <= endings.get(best, set())}
    urls = {n for row in table for n, cell in enumerate(row) for a in cell if a.form == _Form.URL}
    return sorted({best} | alike | (urls if best in urls else set()))


def _addresses(cell: str) -> list[_Address]:
    text = _BULLET.sub("", _TRAILING_COMMENT.sub("", cell))
    found = [_address(word) for word in _BETWEEN.split(text)]
    if len(found) > 1:
        # In prose, only a full URL or a name at the very start is meant as an address.
        least = _Form.NUMBER if found[0] and found[0].form > _Form.WORD else _Form.URL
        return [replace(a, in_prose=least == _Form.URL) for a in found if a and a.form >= least]
    return [each for each in found if each]


def _address(word: str) -> _Address | None:
    raw = word.strip("\"'“”‘’<>").rstrip(",;")
    if "://" in raw:
        return _Address(_Form.URL, url, raw) if (url := resolve("", raw)) else None
    is_mail = re.match(r"(?:mailto:)?[^:/]*@", raw)
    if is_mail or _NO_HOST.fullmatch(raw) or not (url := resolve("", "https://" + raw)):
        return None
    form = _form(host_of(url), has_port=bool(re.search(r":\d+(?:/|$)", raw)))
    return _Address(form, url, raw) if form else None


def _form(host: str, has_port: bool) -> _Form | None:
    try:
        ip_address(host)
    except ValueError:
        *before, last = host.split(".")
        if not re.fullmatch(r"[a-z][\w-]+", last) or (before and last in _FILE_TYPES):
            return None
        return _Form.NAME if before or has_port or host == "localhost" else _Form.WORD
    return _Form.NUMBER


def _with_port(address: _Address, port: str) -> str:
    port = re.sub(r"[.,]0+$", "", port)  # A spreadsheet's 8443.0.
    scheme, _, authority, path = address.url.split("/", 3)
    if address.form == _Form.URL or not port.isdecimal() or re.search(r":\d+$", authority):
        return address.url
    return resolve("", f"{scheme}//{authority}:{port}/{path}") or address.url
