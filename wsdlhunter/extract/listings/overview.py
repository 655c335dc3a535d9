"""What a page says apart from its services: its title, its subject, and its rows of links."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from urllib.parse import parse_qsl, unquote

from wsdlhunter.extract.html import Element, text_of
from wsdlhunter.extract.listings.html_outline import is_site_name
from wsdlhunter.extract.listings.labels import Label, label_of, own_words, words_of
from wsdlhunter.extract.listings.layout import Layout
from wsdlhunter.extract.listings.outline import (
    BOX,
    FIELD,
    LINE,
    PERMALINK,
    RECORD,
    SECTION,
    Block,
)
from wsdlhunter.extract.listings.records import HANDED_DOWN, ListedService, prose_of, read_values
from wsdlhunter.extract.listings.titles import (
    DIRECTORY,
    Source,
    Title,
    block_titles,
    labelled_subject,
)
from wsdlhunter.urls import resolve

_SITE_NAME = re.compile(r" (?:[-–—|·»]|::) ")
_PATH_END = re.compile(
    r"(?:/(?:page|p|seite|pagina)/\d+)?(?:/index)?(?:\.(?:html?|php|aspx?|jsp))?/?$"
)
_SERVICE_KEY = re.compile(r"s?id|name|(?:service|ws|api)_?(?:id|name|key)?", re.I)
_LONGEST_TITLE = 200


def title_of(root: Element, url: str) -> str | None:
    """What a page calls itself, as against what the site is called."""
    title = next((text_of(each) for each in root.iter("title")), "")[:_LONGEST_TITLE]
    site = [text_of(each) for each in islice(root.iter("h1"), 8) if is_site_name(each)]
    title = title.removeprefix(f"{site[0]}: ") if site else title
    parts = [part for part in _SITE_NAME.split(title) if part not in site]
    main, others = _headings(root, "h1"), _headings(root, "h2", "h3")
    # The address often repeats it, and so does a heading. The `title` has both, in either order.
    slug = "".join(words_of(_steps(url)[-1][:_LONGEST_TITLE]))
    texts = (each for each in (*main, *parts, *others) if own_words(each))
    if as_in_url := next((each for each in texts if "".join(words_of(each)) == slug), None):
        return as_in_url
    for text in (*parts[:1], title, *parts[1:] * (len(main) > 1)):
        if text in main:
            return text
    repeated = next((part for part in parts if part in others), None)
    if len(main) == 1 and not (repeated and main[0] in parts):
        return main[0]
    return repeated or next(iter(parts), None) or None


def _headings(root: Element, *tags: str) -> list[str]:
    headings = (each for each in islice(root.iter(*tags), 8) if not is_site_name(each))
    texts = (text_of(each).strip(PERMALINK + ":：") for each in headings)
    return [text for text in texts if 0 < len(text) <= _LONGEST_TITLE]


@lru_cache(maxsize=1)
def _steps(url: str) -> Sequence[str]:
    """The steps of a page's path, without a page number or a file's ending."""
    return _PATH_END.sub("", unquote(url[:500].partition("?")[0])).split("/")[3:] or [""]


def subject_of(
    layout: Layout, url: str, title: str | None, rows: Container[Block]
) -> ListedService:
    """The provider, country and category that a page as a whole is about."""
    subject = read_values(list(_page_fields(layout.root, layout, rows)))
    subject.environment = None
    label, value = titled_subject(url, title)
    if label and not getattr(subject, HANDED_DOWN[label]):
        setattr(subject, HANDED_DOWN[label], value)
    return subject


def _page_fields(block: Block, layout: Layout, rows: Container[Block]) -> Iterator[Block]:
    """The fields outside every record, in the page itself and under its main heading."""
    for part in layout.parts(block):
        if part.kind is FIELD and not any(each in rows for each in part.lineage()):
            yield part
    for child in block.children:
        if child.rank == 1 and child not in rows:
            yield from _page_fields(child, layout, rows)


def titled_subject(url: str, title: str | None) -> tuple[Label | None, str | None]:
    """From a title such as "Category: Finance", or from one at /vendors/acme or ?country=de."""
    if not title:
        return None, None
    if (labelled := labelled_subject(title))[0]:
        return labelled
    keys = [key for key, _ in parse_qsl(url.partition("?")[2][:500])]
    # In ?vendor=7&id=3 the provider only helps to find a service.
    is_service = any(_SERVICE_KEY.fullmatch(key) for key in keys)
    for step in (*([] if is_service else keys), *_steps(url)[-2:-1]):
        if (label := label_of(step)) in HANDED_DOWN:
            is_list = DIRECTORY.search(title) or any(
                label_of(word) is label for word in words_of(title)[:2]
            )
            return (label if own_words(title) and not is_list else None), title
    return None, title


def link_rows(layout: Layout, url: str, base: str) -> dict[Block, ListedService]:
    """The records that give no address, but whose name is a link."""
    rows: dict[Block, ListedService] = {}
    stack = [layout.root]
    while stack:
        block = stack.pop()
        row = None
        if block.kind is not FIELD and not layout.count(block) and not _is_list(block):
            row = _row(block, layout, base)
        if row and row.page_url != url:
            rows[block] = row
        else:
            stack += (each for each in reversed(block.children) if each.kind is not LINE)
    return rows


def _is_list(block: Block) -> bool:
    """Whether a block is around records, and is not one itself."""
    if not block.parent or block.rank == 1:
        return True
    if block.kind is BOX and block.children[0].kind in (RECORD, SECTION):
        return True
    inner = (each for child in block.children if not child.label for each in child.children[:3])
    return sum(each.kind is RECORD and _has_link(each) for each in inner) > 1


def _has_link(block: Block) -> bool:
    return any(each.links for each in islice(block.walk(), 30))


def _row(block: Block, layout: Layout, base: str) -> ListedService | None:
    titles = (each for each in block_titles(block, layout) if each.source is not Source.CELL)
    if not (title := next(titles, None) or _linked_subject(block)) or not title.name:
        return None
    parts = layout.parts(block)
    href = title.href
    if not href and (block.kind is RECORD or title.source is not Source.LINE):
        cells = (each for each in parts if each.label in (None, Label.LINK))
        links = (link for each in cells for line in islice(each.walk(), 5) for link in line.links)
        href = next((to for to, text in links if to == text or not own_words(text[:80])), None)
    if not href or not (link := resolve(base, href)):
        return None
    row = ListedService(title.name, page_url=link)
    if len(parts) > 1 or block.text or len(parts[0].text if parts else "") > len(title.text):
        row.complete(read_values(parts), title.holder)
        row.description = row.description or prose_of(parts, title.name)
    # Under "Categories", each row is a category.
    above = (each.text for each in islice(block.lineage(), 1, 6) if each.text)
    if (label := label_of(next(above, ""))) in HANDED_DOWN:
        setattr(row, HANDED_DOWN[label], getattr(row, HANDED_DOWN[label]) or row.name)
    return row


def _linked_subject(block: Block) -> Title | None:
    """A table of providers has no column of names: its column "Provider" has the links."""
    for cell in block.children[:3]:
        line = cell.children[0] if cell.is_column and cell.label in HANDED_DOWN else None
        if line and line.links and line.text:
            return Title(line.text[:_LONGEST_TITLE], block, Source.LABEL, line.links[0].href)
    return None
