"""Random schemas, random edits of them, and random documents that lxml can judge."""

import copy
import itertools

from lxml import etree

from tests.wsdl.samples import XS

NS = "{http://www.w3.org/2001/XMLSchema}"
TEXTS = [
    *("", " ", "a", "A", "ab", "AB", "abc", " ab ", "a b", "a  b", "a\nb", "ABCDE", "abcdef", "a1"),
    *(
        "0",
        "1",
        "01",
        "+1",
        "-1",
        "2",
        "5",
        "9",
        "10",
        "11",
        "99",
        "100",
        "255",
        "256",
        "40000",
        " 5",
    ),
    *("1.0", "0.5", "1.25", "9.99", "10.5", "-0.5", "1e1", "INF", "NaN", "true", "1 2", "1 2 3"),
    *(
        "2020-01-01",
        "2020-01-02",
        "2020-06-30Z",
        "2021-01-01",
        "2020-01-02+14:00",
        "AAAA",
        "\u0663",
    ),
]
_PATTERNS = [
    r"\d+",
    "[0-9]{1,2}",
    "[a-z]*",
    "[A-Za-z]+",
    ".{0,3}",
    "a.*",
    r"\S*",
    "ab|AB",
    ".*",
    r"\w+",
]
_LENGTHS = dict.fromkeys(("length", "minLength", "maxLength"), "0 1 2 3 5")
_BOUNDS = ("minInclusive", "minExclusive", "maxInclusive", "maxExclusive")
_TEXT = _LENGTHS | {"enumeration": "a ab AB 1 true", "whiteSpace": "collapse"}
_NUMBER = dict.fromkeys(_BOUNDS, "0 1 9 10 11 100") | {"enumeration": "1 2 5 10"}
_DIGITS = _NUMBER | {"totalDigits": "1 2 3", "fractionDigits": "0 1 2"}
_FACETS = {
    **dict.fromkeys(("string", "token", "normalizedString", "NCName", "NMTOKEN"), _TEXT),
    **dict.fromkeys(("int", "short", "unsignedByte", "positiveInteger", "decimal"), _DIGITS),
    **dict.fromkeys(("double", "float"), _NUMBER),
    "date": dict.fromkeys((*_BOUNDS, "enumeration"), "2020-01-01 2020-01-02 2021-01-01"),
    "hexBinary": _LENGTHS,
    "boolean": {},
}
_OCCURS = {"minOccurs": "0 1 1 2", "maxOccurs": "1 1 2 3 unbounded"}
_WILDCARD = {
    "namespace": "##any ##other ##local urn:x ##targetNamespace",
    "processContents": "lax skip strict",
}
_ATTRIBUTES = {
    **dict.fromkeys(("sequence", "choice"), _OCCURS),
    "all": {"minOccurs": "0 1"},
    "element": _OCCURS | {"nillable": "true false", "default": "1 a", "fixed": "1 a"},
    "attribute": {"use": "optional required", "fixed": "1 a"},
    "any": _OCCURS | _WILDCARD,
    "anyAttribute": _WILDCARD,
}


def node(kind, *children, **attributes):
    made = etree.Element(NS + kind, attributes)
    made.extend(children)
    return made


def facet(rng, builtin):
    choices = {name: values.split() for name, values in _FACETS[builtin].items()}
    name, values = rng.choice([*choices.items(), *[("pattern", _PATTERNS)] * 2])
    return node(name, value=rng.choice(values))


def simple_type(rng, depth=0):
    builtin = rng.choice(["string"] * 5 + ["int", "decimal"] * 2 + list(_FACETS))
    if depth < 1 and (roll := rng.random()) < 0.25:
        members = [simple_type(rng, depth + 1) for _ in range(1 if roll < 0.08 else 2)]
        return node("simpleType", node("list" if roll < 0.08 else "union", *members))
    made = node("simpleType", node("restriction", base=f"xs:{builtin}"))
    for step in range(rng.choice([1, 1, 2])):
        made = node("simpleType", node("restriction", made)) if step else made
        made[0].extend(facet(rng, builtin) for _ in range(rng.randrange(3)))
    return made


def particle(rng, depth=0):
    if depth and (depth > 2 or rng.random() < 0.75):
        leaf = node("element", name=rng.choice("abcde"), type="xs:int")
        made = (
            leaf if rng.random() < 0.9 else node("any", namespace="##other", processContents="lax")
        )
    else:
        kind = rng.choice(["sequence", "sequence", "choice", *["all"] * (not depth)])
        deeper = 3 if kind == "all" else depth + 1
        made = node(kind, *(particle(rng, deeper) for _ in range(rng.randint(1, 3))))
    if rng.random() < 0.5:
        made.set(*rng.choice([("minOccurs", "0"), ("minOccurs", "0"), ("maxOccurs", "2")]))
    return made


def constraint(rng):
    selector = node("selector", xpath=rng.choice(["a", "b", "a|b", "*"]))
    return node(
        rng.choice(["unique", "key"]), selector, node("field", xpath="."), name=f"k{rng.random()}"
    )


def text_element(rng):
    return node("element", simple_type(rng), name="Get")


def structured_element(rng):
    content = node("complexType", particle(rng))
    if rng.random() < 0.3:
        content.append(node("attribute", name="id", type="xs:int"))
    if rng.random() < 0.2:
        content.append(node("anyAttribute", processContents="lax"))
    return node("element", content, *[constraint(rng)] * (rng.random() < 0.2), name="Get")


def edited(rng, element):
    element = copy.deepcopy(element)
    for _ in range(rng.choice([1, 1, 2])):
        _edit(rng, element, rng.choice(list(element.iter())))
    return element


def _edit(rng, root, target):
    kind, parent, roll = target.tag.removeprefix(NS), target.getparent(), rng.random()
    bases = root.xpath(".//@base")
    builtin = rng.choice(bases)[3:] if bases else "string"
    if parent is None:
        if bases:
            target.set(rng.choice(["default", "fixed"]), "1")
        else:
            target.append(constraint(rng))
    elif kind == "simpleType":
        other = simple_type(rng, 1)
        union = node("simpleType", node("union", copy.deepcopy(target), other))
        parent.replace(target, other if roll < 0.4 else union)
    elif kind == "restriction":
        if target.get("base") and roll < 0.5:
            target.set("base", f"xs:{rng.choice(list(_FACETS))}")
        else:
            target.append(facet(rng, builtin))
    elif roll < 0.15 and kind != "complexType":
        parent.remove(target)
    elif "value" in target.attrib:
        parent.replace(target, facet(rng, builtin))
    elif kind in ("unique", "key"):
        parent.replace(target, constraint(rng))
    elif kind in ("sequence", "choice", "all") and roll < 0.7:
        start = rng.randrange(len(target) + 1)
        if roll < 0.3:
            target.tag = NS + rng.choice(["sequence", "choice", "all"])
        elif roll < 0.45:
            target.insert(start, particle(rng, 2))
        elif roll < 0.5:
            target[:] = target[start:] + target[:start]
        elif inner := target[start : start + 2]:
            group = node(rng.choice(["sequence", "choice"]), *inner, minOccurs=rng.choice("01"))
            target.insert(start, group)
    elif kind in _ATTRIBUTES:
        name, values = rng.choice(list(_ATTRIBUTES[kind].items()))
        target.set(name, rng.choice(values.split()))


def is_fair(element):
    """libxml2 compiles a step that repeats a facet, and skips those of a union within a union."""
    for step in element.iter(NS + "restriction"):
        names = [each.tag for each in step if each.tag not in (NS + "pattern", NS + "enumeration")]
        nested = next(step.iterancestors(NS + "union"), None) is not None
        if len(set(names)) < len(names) or (nested and step.find(f".//{NS}union") is not None):
            return False
    return True


def declaration(element):
    """As text that uses the prefix `xs`."""
    holder = etree.XML(f"<xs:schema {XS}/>")
    holder.append(copy.deepcopy(element))
    return etree.tostring(holder[0], encoding="unicode")


def documents(rng, element):
    """Yield documents that the element is likely to accept."""
    content = element.find(NS + "complexType")
    for text in TEXTS if content is None else itertools.repeat(None, 60):
        root = etree.Element("{urn:t}Get")
        root.text = text or None
        for each in () if content is None else content:
            _fill(rng, root, each)
        yield root


def _fill(rng, into, declared):
    kind, value = declared.tag.removeprefix(NS), rng.choice(["1", "1", "2", "3", ""])
    stranger = rng.choice(["{urn:x}z", "{urn:y}z", "{urn:t}z", "z", "a", "id"])
    if kind in ("attribute", "anyAttribute"):
        if rng.random() < 0.6:
            into.set(declared.get("name", stranger), value or "x")
        return
    low, high = int(declared.get("minOccurs", "1")), declared.get("maxOccurs", "1")
    for _ in range(rng.randint(low, max(low, 4 if high == "unbounded" else int(high)))):
        members = list(declared)
        if kind in ("element", "any"):
            child = etree.SubElement(into, declared.get("name", stranger))
            if declared.get("nillable") == "true" and not value:
                child.set("{http://www.w3.org/2001/XMLSchema-instance}nil", "true")
            else:
                child.text = (
                    "x" if kind == "any" else value or ("" if declared.get("default") else "4")
                )
        elif kind != "sequence":
            members = rng.sample(
                members, min(1, len(members)) if kind == "choice" else len(members)
            )
        for member in members:
            _fill(rng, into, member)
