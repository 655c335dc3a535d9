"""Changes whose verdict cannot be read off their spelling."""

import re

import pytest

from tests.wsdl.samples import element, extension, sequence
from tests.wsdl.test_diff import (
    BASE,
    BREAKING,
    COMPATIBLE,
    WARNING,
    A,
    B,
    C,
    changes,
    choice,
    seq,
    service,
    typed,
    verdicts,
)

MAYBE_A, MAYBE_B = (element(name, more='minOccurs="0"') for name in "ab")


def simple(base, *more, **facets):
    """`base` is a built-in type, or another result of this function."""
    pairs = (*facets.items(), *more)
    body = "".join(f'<xs:{name} value="{value}"/>' for name, value in pairs)
    inner = f">{base}" if base.startswith("<") else f' base="xs:{base}">'
    return f"<xs:simpleType><xs:restriction{inner}{body}</xs:restriction></xs:simpleType>"


def of(kind, *members):
    return f"<xs:simpleType><xs:{kind}>{''.join(members)}</xs:{kind}></xs:simpleType>"


def wildcard(namespace="##any", process="lax", kind="any"):
    return f'<xs:{kind} namespace="{namespace}" processContents="{process}"/>'


def keyed(kind=None, *fields):
    paths = "".join(f'<xs:field xpath="{path}"/>' for path in fields)
    rule = f'<xs:{kind} name="k"><xs:selector xpath="t:row"/>{paths}</xs:{kind}>' if kind else ""
    return seq(f'<xs:element name="a" type="t:R">{rule}</xs:element>')


def content(text):
    return seq(f'<xs:element name="a">{text}</xs:element>') if "simpleType" in text else text


def worst(old, new):
    """The worst severity in a request, and in a response."""
    old, new = content(old), content(new)
    found = changes(service(old), service(new)), changes(service(None, old), service(None, new))
    return tuple(each[0].severity if each else COMPATIBLE for each in found)


WORDS = simple("string", pattern="[A-Z]+")
WIDENINGS = {
    "length to maxLength": (simple("string", length=5), simple("string", maxLength=10)),
    "pattern to maxLength": (simple("string", pattern=".{1,8}"), simple("string", maxLength=8)),
    "inclusive to exclusive": (simple("int", maxInclusive=9), simple("int", maxExclusive=11)),
    "digits to bounds": (simple("int", totalDigits=2), simple("int", minInclusive=-100)),
    "bounds to a smaller type": (simple("long", minInclusive=0, maxInclusive=9), simple("byte")),
    "integer to decimal": (simple("short"), simple("decimal", totalDigits=7, fractionDigits=2)),
    "date bound": (
        simple("date", minExclusive="2020-01-01"),
        simple("date", minInclusive="2020-01-01"),
    ),
    "duration": (simple("duration", maxInclusive="P9D"), simple("duration", maxInclusive="P10D")),
    "zones": (
        simple("dateTime", maxInclusive="2020-01-01T12:00:00+05:00"),
        simple("dateTime", maxInclusive="2020-01-01T11:00:00Z"),
    ),
    "pattern included": (simple("string", pattern="[0-9]{5}"), simple("string", pattern=r"\d+")),
    "second pattern": (WORDS, simple("string", ("pattern", "[0-9]+"), pattern="[A-Z]+")),
    "second step dropped": (simple(WORDS, pattern=".{3}"), WORDS),
    "inherited pattern": (
        simple(simple("string", pattern="[A-C]+"), pattern=".{3}"),
        simple(WORDS, pattern=".{3}"),
    ),
    "white space": (simple("string", maxLength=3), simple("token", maxLength=3)),
    "union": (simple("date"), of("union", simple("date"), simple("string", enumeration=""))),
    "union member": (of("union", simple("int"), WORDS), of("union", WORDS, simple("long"))),
    "list": (simple("int"), of("list", simple("int"))),
    "list item": (of("list", simple("int")), of("list", simple("long"))),
    "fields unpaired": (seq(seq(A, B, more='minOccurs="0"')), seq(MAYBE_A, MAYBE_B)),
    "repeats unpaired": (seq(A, B, more='maxOccurs="2"'), choice(A, B, more='maxOccurs="4"')),
    "one of two no longer needed": (choice(seq(A, MAYBE_B), B), seq(MAYBE_A, MAYBE_B)),
    "group repeats": (seq(A, B, more='maxOccurs="999"'), seq(A, B, more='maxOccurs="1000"')),
    "strict to lax": (seq(wildcard(process="strict")), seq(wildcard())),
    "lax to skip": (seq(wildcard()), seq(wildcard(process="skip"))),
    "other to any": (seq(wildcard("##other")), seq(wildcard())),
    "listed to other": (seq(wildcard("urn:a urn:b")), seq(wildcard("##other"))),
    "attribute wildcard": tuple(
        seq(A) + wildcard(n, kind="anyAttribute") for n in ("urn:a", "##any")
    ),
    "unique dropped": (keyed("unique", "@id"), keyed()),
    "key to unique": (keyed("key", "@id"), keyed("unique", "@id")),
    "unique in more fields": (keyed("unique", "@id"), keyed("unique", "@id", "t:kind")),
}


@pytest.mark.parametrize("name", WIDENINGS)
def test_widening_breaks_only_a_response_and_its_reverse_only_a_request(name):
    narrow, wide = WIDENINGS[name]
    assert worst(narrow, wide) == (COMPATIBLE, BREAKING)
    assert worst(wide, narrow) == (BREAKING, COMPATIBLE)


EQUALS = {
    "bounds": (simple("int", minExclusive=0), simple("int", minInclusive="01")),
    "lengths": (simple("string", length=2), simple("string", minLength=2, maxLength=2)),
    "type for a bound": (simple("integer", minInclusive=1), simple("positiveInteger")),
    "patterns": (simple("string", pattern="[0-9]{2}"), simple("string", pattern="[0-9][0-9]")),
    "steps": (simple(WORDS, maxLength=3), simple("string", pattern="[A-Z]{1,3}")),
    "numbers": (simple("decimal", enumeration="1.0"), simple("decimal", enumeration="1")),
    "optional group": (seq(seq(A, more='minOccurs="0"'), B), seq(MAYBE_A, B)),
    "shared start": (seq(A, choice(B, C)), choice(seq(A, B), seq(A, C))),
    "namespaces": (seq(wildcard("##targetNamespace urn:a")), seq(wildcard("urn:a urn:t"))),
}


@pytest.mark.parametrize("name", EQUALS)
def test_respelling_breaks_nobody(name):
    one, other = EQUALS[name]
    assert worst(one, other) == worst(other, one) == (COMPATIBLE, COMPATIBLE)


def test_pattern_that_cannot_be_compared_stays_breaking():
    old, new = (simple("string", pattern=text) for text in ("(?i)a", "(?i)a|b"))
    assert worst(old, new) == (BREAKING, BREAKING)


def test_enumeration_is_judged_value_by_value():
    codes = simple("string", ("enumeration", "AB"), enumeration="C1")
    assert worst(codes, simple("string", pattern=r"\w+")) == (COMPATIBLE, WARNING)
    [lost, _] = changes(service(content(codes)), service(content(WORDS)))
    assert (lost.severity, lost.description) == (BREAKING, "enumeration value C1 removed")


def test_trimming_text_is_a_warning():
    assert worst(typed("string"), typed("token")) == (WARNING, WARNING)


def test_element_that_loses_its_default_may_no_longer_be_empty():
    assert worst(seq(element("a", "xs:int", 'default="1"')), typed("int")) == (BREAKING, WARNING)


def test_field_that_a_wildcard_takes_over_is_a_warning():
    assert worst(seq(A, B), seq(A, wildcard()))[0] == WARNING
    assert worst(seq(A, B), seq(A, wildcard("##other")))[0] == BREAKING


def test_large_unordered_group_that_changes_is_not_passed():
    fields = "".join(element(f"f{n}", more='minOccurs="0"') for n in range(30))
    assert worst(choice(fields), f'<xs:all minOccurs="0">{fields}</xs:all>')[0] != COMPATIBLE


def test_blocking_a_subtype_breaks_and_moving_it_does_not():
    def shapes(more="", base="Shape"):
        types = sequence("Shape", A) + extension("Flat", "Shape") + extension("Ring", base, B)
        return service(seq(element("s", "t:Shape", more)), None, types)

    assert verdicts(shapes(), shapes('block="extension"')) == [(BREAKING, "Get/request/s")]
    assert verdicts(shapes(), shapes('block="restriction"')) == []
    assert BREAKING not in dict(verdicts(shapes(), shapes(base="Flat")))


def policy(*assertions):
    return f'<p:Policy xmlns:p="http://www.w3.org/ns/ws-policy">{"".join(assertions)}</p:Policy>'


def one_of(*assertions):
    return f"<p:ExactlyOne>{''.join(assertions)}</p:ExactlyOne>"


def bound(text):
    return BASE.replace("<soap:binding", text + "<soap:binding")


USER, X509, MAYBE_USER = "<UsernameToken/>", "<X509Token/>", '<UsernameToken p:Optional="true"/>'
USING = '<a:UsingAddressing xmlns:a="http://www.w3.org/2006/05/addressing/wsdl" w:required="true"/>'
MAY_USE = USING.replace("true", "false")
ADDRESSING = '<a:Addressing xmlns:a="http://www.w3.org/2007/05/addressing/metadata"/>'
OLDER = '<a:UsingAddressing xmlns:a="http://schemas.xmlsoap.org/ws/2004/08/addressing/policy"/>'
SIGNED = '<SignedParts><Body/><Header Name="To"/></SignedParts>'
POLICIES = {
    "alternative lost": (policy(one_of(USER, X509)), policy(X509), BREAKING),
    "alternative gained": (policy(X509), policy(one_of(USER, X509)), COMPATIBLE),
    "either becomes both": (policy(one_of(USER, X509)), policy(USER, X509), BREAKING),
    "optional added": ("", policy(MAYBE_USER), COMPATIBLE),
    "optional withdrawn": (policy(MAYBE_USER), "", BREAKING),
    "made optional": (policy(USER), policy(MAYBE_USER), COMPATIBLE),
    "made required": (policy(MAYBE_USER), policy(USER), BREAKING),
    "nested made required": (
        *(policy(f"<T>{policy(t)}</T>") for t in (MAYBE_USER, USER)),
        BREAKING,
    ),
    "dropped": (policy(USER), "", WARNING),
    "optional spelled out": (policy(MAYBE_USER), policy(one_of(USER, "<p:All/>")), None),
    "reordered": (policy(USER, X509), policy(X509) + policy(USER), None),
    "ignorable": ("", policy('<Logging p:Ignorable="true"/>'), None),
    "algorithm": (
        *(policy(f"<Suite>{policy(f'<Basic{n}/>')}</Suite>") for n in (128, 256)),
        BREAKING,
    ),
    "more is signed": (policy(SIGNED.replace("<Body/>", "")), policy(SIGNED), BREAKING),
    "undefined": (policy(USER), policy(USER, '<p:PolicyReference URI="#lost"/>'), WARNING),
    "addressing required": (MAY_USE, USING, BREAKING),
    "addressing offered": ("", MAY_USE, COMPATIBLE),
    "addressing by policy": (USING, policy(ADDRESSING), None),
    "addressing version": (policy(OLDER), policy(ADDRESSING), BREAKING),
    "required extension": ("", '<x:Session xmlns:x="urn:x" w:required="true"/>', BREAKING),
    "too many alternatives": (
        *(policy(*(f'<A{n} p:Optional="1"/>' for n in range(50)), last) for last in ("", USER)),
        BREAKING,
    ),
}


@pytest.mark.parametrize("name", POLICIES)
def test_policy_is_judged_by_its_alternatives(name):
    old, new, severity = POLICIES[name]
    assert verdicts(bound(old), bound(new))[:1] == ([(severity, "Quote")] if severity else [])


@pytest.mark.parametrize(
    "place", ["<soap:address", "<soap:operation", '<operation name="Get"><input m']
)
def test_policy_counts_wherever_it_is_attached(place):
    assert changes(BASE, BASE.replace(place, policy(USER) + place))[0].severity == BREAKING


def test_policy_may_move_from_a_binding_to_its_port():
    assert (
        changes(bound(policy(USER)), BASE.replace("<soap:addr", policy(USER) + "<soap:addr")) == []
    )


def test_port_type_name_counts_where_addressing_makes_the_action_of_it():
    old = bound(USING)
    assert verdicts(old, old.replace('Port"', 'Quotes"')) == [(BREAKING, "Get/response")]
    spelled = old.replace(
        '<output message="t:Out"',
        '<output xmlns:a="http://www.w3.org/2007/05/addressing/metadata" '
        'a:Action="urn:t:Port:GetResponse" message="t:Out"',
    )
    assert verdicts(old, spelled) == [(COMPATIBLE, "Get/response")]


def test_transport_counts_but_not_its_spelling():
    def over(transport):
        return re.sub('transport="[^"]*"', f'transport="{transport}"', BASE)

    http = over("http://schemas.xmlsoap.org/soap/http")
    assert verdicts(http, over("http://www.w3.org/2010/soapjms/")) == [(BREAKING, "Quote")]
    assert verdicts(http, over("http://www.w3.org/2003/05/soap/bindings/HTTP/")) == []


def test_second_address_of_a_port_is_no_second_port():
    two = BASE.replace("</port>", '<soap:address location="http://spare.com/"/></port>', 1)
    assert verdicts(BASE, two) == [(COMPATIBLE, "P")]
    assert verdicts(two, BASE) == [(WARNING, "P")]
