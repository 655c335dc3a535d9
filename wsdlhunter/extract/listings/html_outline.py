"""The outline of an HTML page: its lines, and the elements that keep them together."""

import re
from dataclasses import dataclass, field

from lxml import etree

from wsdlhunter.extract.html import Element, menu_at, text_of, tidy
from wsdlhunter.extract.listings.labels import environment_in, label_of, own_words
from wsdlhunter.extract.listings.outline import (
    BOLD,
    BOX,
    DEEPEST,
    FIELD,
    GAP,
    LINE,
    PERMALINK,
    RECORD,
    SECTION,
    Block,
    Link,
    boxed,
    finished,
    nested,
)
from wsdlhunter.extract.listings.pairs import labelled, parted
from wsdlhunter.extract.listings.tables import Cell, record_of, table_blocks
from wsdlhunter.extract.menus import gives_no_address, is_menu

# Not `head`, where the parser leaves a `main` that follows the `title` if there is no `body` tag.
_UNSEEN = frozenset({"title", "script", "style", "template", "select", "svg", "button", "iframe"})
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details dir div dl dt fieldset figure
    figcaption footer form h1 h2 h3 h4 h5 h6 header legend li main menu nav ol p pre section summary
    table td textarea th tr ul""".split()  # noqa: SIM905
)
_RANKS = {f"h{rank}": rank for rank in range(1, 7)} | dict.fromkeys(
    ("caption", "legend", "summary"), BOLD
)
_BOLD = frozenset({"b", "strong", "label"})
_CODE = frozenset({"pre", "textarea"})
_AROUND_CONTENT = frozenset({"nav", "aside", "footer"})
_NO_VALUE = "-"  # An empty form field, lest its label take the next line for its value.
_COLONS = (":", "：")
_MENU_ENTRIES = 3
_HOME = re.compile(r"https?://[^/]+/?|(?:/|(?:\.\./)+)(?:(?:index|default|home)(?:\.\w+)?)?", re.I)
_ENDS_ADDRESS = re.compile(r"(?:[?.]wsdl|\.asmx|\.svc)$", re.I)
_OPEN_ADDRESS = re.compile(r"://\S*[/?_=-]\s*$")
_REST_OF_ADDRESS = re.compile(r"\s*(?![\w.]+://)\S*(?:wsdl|\.asmx|\.svc)\s*$", re.I)
_CALL = re.compile(r"""(?:\w\(|= ?)["']https?:|^(?:curl|wget|wsimport|wsdl2java) """)
_PROGRAM = re.compile(
    r"""[<{};"']|^\s*[$>] |\w\(|= ?http| --?[a-z]|^\s*(?:curl|wget|svcutil|wsimport)""", re.M
)


@dataclass(slots=True)
class _Frame:
    """An open element, with what has been read of it."""

    element: Element
    tag: str
    blocks: list[Block] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    rows: list[list[Cell]] = field(default_factory=list)


def html_outline(root: Element, whole_menus: bool) -> Block:
    return finished(Block(BOX, children=_Reader(root, whole_menus).read()))


def is_site_name(heading: Element) -> bool:
    """A main heading that links to the home page."""
    if heading.tag != "h1":
        return False
    links = (*heading.iter("a"), *heading.iterancestors("a"))
    return any(_HOME.fullmatch(link.get("href", "")) for link in links)


class _Reader:
    def __init__(self, root: Element, whole_menus: bool) -> None:
        self.root, self.whole_menus = root, whole_menus
        self.heading = ""  # The latest.
        self.frames = [_Frame(root, str(root.tag))]
        self.parts: list[str] = []  # Of the line that is being read.
        self.links: list[Link] = []
        self.pieces: list[str] = []
        self.lead = ""  # The text of the element with which that line starts.
        self.is_bold = True
        self.bold_depth = 0
        self.anchor: tuple[str, int] | None = None  # An open link, and where its text starts.
        self.pre: Element | None = None
        self.is_code = False
        self.grid: tuple[int, list[str]] = (0, [])  # The depth and labels of a heading row.

    def read(self) -> list[Block]:
        self._walk(self.root, skips_menus=not self.whole_menus)
        self._end_line()
        return nested(self.frames[0].blocks)

    def _walk(self, top: Element, skips_menus: bool, is_known_menu: bool = False) -> None:
        walk = etree.iterwalk(top, events=("start", "end"))
        for event, node in walk:
            tag = str(node.tag)
            if event == "end":
                self._close(node, tag)
                if (tail := node.tail) and (self.parts or self.pre is not None or tail.strip()):
                    self._write(tail)
            elif tag in _UNSEEN:
                walk.skip_subtree()
                self._write(f" {_NO_VALUE} " if tag == "select" else "")
            elif tag == "li" and (item := _plain_link(node)):
                walk.skip_subtree()
                self._end_line()
                self.frames[-1].blocks.append(item)
            elif tag in ("nav", "footer") and gives_no_address(node):
                walk.skip_subtree()
            elif tag == "ul" and (menu := menu_at(node)):
                self._walk(menu.root, skips_menus, is_known_menu=True)
            else:
                self._open(node, tag)
                self._write(node.text)
                is_idle = skips_menus and tag in ("ul", "ol") and self._is_unlabelled(node)
                if is_idle and (is_known_menu or is_menu(node)):
                    walk.skip_subtree()
                    for entry in node[:_MENU_ENTRIES]:
                        self._walk(entry, skips_menus=False)  # They show what the list is.

    def _is_unlabelled(self, node: Element) -> bool:
        """A long list that is no label's value."""
        if len(node) <= _MENU_ENTRIES or label_of(self.heading):
            return False
        for frame in self.frames:
            last = next((each for each in frame.blocks[:-3:-1] if each.kind is not GAP), None)
            if frame.tag == "dd" or frame.cells or frame.rows:
                return False
            if last and (last.kind is FIELD or label_of(last.text)):
                return False
        return True

    def _open(self, node: Element, tag: str) -> None:
        if tag in _BLOCKS:
            self._end_line()
            if len(self.frames) < DEEPEST or tag in _RANKS:
                self.frames.append(_Frame(node, tag))
            if tag in _CODE and self.pre is None:
                self.pre = node
                self.is_code = bool(_PROGRAM.search("".join(map(str, node.itertext()))))
        elif tag in ("br", "hr"):
            if not self._continues_address(node.tail):
                self._break_line(is_rule=tag == "hr")
        elif tag == "a" and (href := node.get("href", "").strip()):
            self._end_link()
            self.anchor = (href, len(self.parts))
        elif tag == "input" and node.get("type", "text").lower() in ("text", "url"):
            self._write(f" {node.get('value') or _NO_VALUE} ")
        elif tag == "img" and self._is_value(node):
            self._write(node.get("alt") or node.get("title"))
        elif self.parts and self.pre is None and _is_label(node):
            self._end_line()
        self.bold_depth += tag in _BOLD

    def _close(self, node: Element, tag: str) -> None:
        self.bold_depth -= tag in _BOLD
        if tag in _BLOCKS:
            self._end_line()
            if node is self.pre:
                self.pre, self.is_code = None, False
            if len(self.frames) > 1 and self.frames[-1].element is node:
                frame = self.frames.pop()
                if tag != "div" or not self._is_grid_row(frame.blocks):
                    _hand_up(frame, self.frames[-1])
                if tag in _RANKS and frame.blocks:
                    self.heading = frame.blocks[0].text
            return
        if tag in ("a", "span") and node.text and not len(node):
            self.pieces.append(tidy(node.text))
        if tag == "a":
            self._end_link()
            self.anchor = None
        elif tag == "label" and self.parts and not self.parts[-1].rstrip().endswith(_COLONS):
            self.parts.append(": " if not (node.tail or "").lstrip().startswith(_COLONS) else "")
        if not self.lead and 0 < len(self.parts) < 4:
            self.lead = tidy("".join(self.parts))

    def _is_grid_row(self, blocks: list[Block]) -> bool:
        """Take a row of a table that is made of `div`s, and that starts with a row of labels."""
        if len(blocks) < 3:
            return False
        if all(each.kind is LINE and not each.links and label_of(each.text) for each in blocks):
            self.grid = (len(self.frames), [each.text for each in blocks])
            return True
        depth, headings = self.grid
        if len(blocks) != len(headings) or not 0 <= len(self.frames) - depth <= 1:
            return False
        if any(each.kind is RECORD for each in blocks):
            return False
        self.frames[-1].blocks.append(record_of([Cell([each]) for each in blocks], headings))
        return True

    def _is_value(self, image: Element) -> bool:
        """A flag, or another picture that is all there is after a label."""
        return self.frames[-1].tag in ("td", "dd") and not (
            self.parts or self.anchor or (image.tail or "").strip() or image.getnext() is not None
        )

    def _continues_address(self, text: str | None) -> bool:
        return bool(
            text
            and self.parts
            and _REST_OF_ADDRESS.match(text[:300])
            and _OPEN_ADDRESS.search(self.parts[-1][-300:])
        )

    def _write(self, text: str | None) -> None:
        if not text:
            return
        if self.pre is None:
            self._append(text)
            return
        first, *others = text.split("\n")
        self._append(first)
        for line in others:
            self._break_line(is_rule=False)
            self._append(line)

    def _append(self, text: str) -> None:
        if not text.strip():
            if self.parts and text:
                self.parts.append(" ")
            return
        if self.parts:
            last = self.parts[-1]
            if "://" in last and self._continues_address(text):
                self.parts[-1], text = last.rstrip(), text.lstrip()
            # Style sheets part elements that the markup runs together.
            elif text[0].isalnum() and _ENDS_ADDRESS.search(last[-6:]):
                text = " " + text
        self.parts.append(text)
        if not self.bold_depth and text.strip(" :：\n\t\r"):
            self.is_bold = False

    def _end_link(self) -> None:
        if self.anchor:
            href, start = self.anchor
            self.links.append(Link(href, tidy("".join(self.parts[start:]))))

    def _break_line(self, is_rule: bool) -> None:
        is_gap = is_rule or not (self.parts or self.links)
        self._end_line()
        blocks = self.frames[-1].blocks
        if is_gap and blocks and blocks[-1].kind is not GAP:
            blocks.append(Block(GAP))

    def _end_line(self) -> None:
        if self.anchor and self.parts:
            self._end_link()
            self.anchor = (self.anchor[0], 0)
        if self.parts or self.links:
            line = Block(LINE, tidy("".join(self.parts)), links=self.links, lead=self.lead)
            line.is_bold, line.is_code = self.is_bold and bool(self.parts), self.is_code
            if "://" in line.text:
                line.is_code = bool((_PROGRAM if self.is_code else _CALL).search(line.text))
            line.pieces, frame = self.pieces, self.frames[-1]
            if frame.tag in _RANKS or not (line.lead or ":" in line.text or "：" in line.text):
                frame.blocks.append(line)
            else:
                frame.blocks += map(labelled, parted(line))
            self.parts, self.links, self.pieces = [], [], []
        self.lead, self.is_bold = "", True


def _plain_link(item: Element) -> Block | None:
    """A list item that is one link. Menus make up most of a page, so they get this short way."""
    if len(item) != 1 or (link := item[0]).tag != "a" or len(link):
        return None
    href = link.get("href", "").strip()
    if not href or (item.text or "").strip() or (link.tail or "").strip():
        return None
    text = tidy(link.text or "")
    return Block(RECORD, children=[Block(LINE, text, links=[Link(href, text)])])


def _is_label(node: Element) -> bool:
    """Whether an element in the middle of a line starts a further `Label: value`."""
    text = (node.text or "").strip()
    has_colon = text.endswith(_COLONS) or (node.tail or "").startswith(_COLONS)
    return has_colon and label_of(text) is not None


def _hand_up(frame: _Frame, parent: _Frame) -> None:
    """Give what a closed element held to the element around it."""
    tag, blocks = frame.tag, frame.blocks
    if blocks and blocks[-1].kind is GAP:
        blocks.pop()
    if tag in ("td", "th") and parent.tag in ("tr", "table"):
        parent.cells.append(Cell.of(frame.element, blocks))
    elif tag == "tr" and parent.tag == "table":
        parent.rows.append(frame.cells or [Cell(blocks)])
    elif frame.rows or frame.cells:
        parent.blocks += _boxed(blocks + table_blocks([*frame.rows, frame.cells]))
    elif not blocks:
        return
    elif tag in _RANKS or tag == "dt":
        if not is_site_name(frame.element):
            parent.blocks.append(_heading(frame.element, blocks))
    elif tag == "dd":
        is_term = parent.tag != "dd" and parent.blocks and parent.blocks[-1].kind is FIELD
        (parent.blocks[-1].children if is_term else parent.blocks).extend(nested(blocks))
    elif tag == "li":
        parent.blocks.append(Block(RECORD, children=nested(blocks)))
    elif tag not in _AROUND_CONTENT or _tells_of_service(blocks, is_aside=tag == "aside"):
        parent.blocks += _boxed(blocks)


def _tells_of_service(blocks: list[Block], is_aside: bool) -> bool:
    within = (each for block in blocks for each in block.walk())
    return any(
        each.has_address or (is_aside and each.kind is FIELD and each.label) for each in within
    )


def _heading(element: Element, blocks: list[Block]) -> Block:
    is_plain = len(blocks) == 1 and not blocks[0].children
    lines = blocks if is_plain else [each for block in blocks for each in block.walk()]
    text = " ".join(each.text for each in lines if each.text).strip(PERMALINK + ":：")
    links = [link for each in lines for link in each.links if link.href[0] != "#"]
    if element.tag == "dt":
        return Block(FIELD, text, links=links)
    rank = _RANKS[str(element.tag)]
    # Small headings also serve to print a label and its value in bold.
    if rank > 3 and (pair := labelled(Block(LINE, text, links=links))).label:
        return pair
    is_last = len(element) and not (element[-1].tail or "").strip()
    if is_last and (badge := text_of(element[-1])[:80]) != text:
        is_badge = not (own_words(badge) or label_of(badge) or environment_in(badge))
        text = text.removesuffix(badge).rstrip() if is_badge else text  # As "[edit]" or "SOAP".
    return Block(SECTION, text, links=links, rank=rank)


def _boxed(blocks: list[Block]) -> list[Block]:
    """An element keeps its content together, unless it only wraps a line or a title."""
    if len(blocks) < 2 and not any(each.kind is RECORD for each in blocks):
        return blocks
    is_title = any(each.kind is SECTION for each in blocks) and len(blocks) <= 3
    if is_title and not any(each.children or each.has_address for each in blocks):
        return blocks
    return [boxed(blocks)]
