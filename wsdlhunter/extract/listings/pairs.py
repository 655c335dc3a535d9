"""The labels and values that a line of text holds, as in `Owner: Acme`."""

import re

from wsdlhunter.extract.listings.labels import LONGEST_LABEL, Label, label_of
from wsdlhunter.extract.listings.outline import FIELD, Block, is_phrase

_LABELLED = re.compile(rf"(.{{1,{LONGEST_LABEL}}}?) ?(?::(?= |https?:)|：) ?(.+)")
_NEXT_LABEL = re.compile(r" ?[|·•;,，；] ?(?=([^|·•;,，；:：]{1,30})(?:: |：))")
_INNER_COLON = re.compile(": |：")
_LONGEST_PAIRS = 2000
_BYLINE = re.compile(r"(by|von|par|por) (.{1,60})", re.I)


def parted(line: Block) -> list[Block]:
    """A line such as `Owner: Acme | Country: Peru` as a line for each label."""
    if line.is_code or len(line.text) > _LONGEST_PAIRS or not _INNER_COLON.search(line.text):
        return [line]
    cuts = [match for match in _NEXT_LABEL.finditer(line.text) if label_of(match[1])]
    if not cuts:
        return [line]
    starts, ends = [0, *(each.end() for each in cuts)], [*(each.start() for each in cuts), None]
    texts = [line.text[start:end] for start, end in zip(starts, ends, strict=True)]
    lines = [line.copy_of_line(text, []) for text in texts]
    for link in line.links:
        next((each for each in lines if link.text in each.text), lines[0]).links.append(link)
    return lines


def labelled(line: Block) -> Block:
    """Part `Label: value`, or a line that starts with a known label in an element of its own."""
    if line.is_code:
        return line
    lead = line.lead
    if (match := _LABELLED.fullmatch(line.text)) and is_phrase(match[1]):
        label, line.text = match.groups()
        if line.links and line.links[0].text.startswith(label):
            line.text = match[0]  # The link is a name, and no label.
            return line
    elif (
        len(line.links) == 1
        and (match := _BYLINE.fullmatch(line.text))
        and match[2] == line.links[0].text
    ):
        label, line.text = match.groups()
    elif (
        lead != line.text
        and line.text.startswith(lead)
        and label_of(lead) not in (None, Label.SERVICE)
        and all(link.text != lead for link in line.links)
        and (value := line.text[len(lead) :].strip(" :：-–"))
    ):
        label, line.text = lead, value
    else:
        return line
    return Block(FIELD, label, [line])
