import re

import pytest

from tests.support.hunter import PROJECT
from wsdlhunter.report.reasons import explained, imports_in_words, in_words, sentence
from wsdlhunter.wsdl.closure import Missing


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        ("http-404", "The server answered 404 Not Found."),
        ("http-599", "The server answered 599."),
        ("robots", "robots.txt forbids it."),
        ("WSDLHUNTER_MAX_LINKS", "It is over the limit WSDLHUNTER_MAX_LINKS."),
        ("no such file", "No such file."),
    ],
)
def test_a_reason_becomes_a_sentence(reason, expected):
    assert sentence(in_words(reason)) == expected


def test_each_error_in_the_manual_has_words():
    table = (PROJECT / "docs" / "views.md").read_text("utf-8").split("| Reason | Meaning |")[1]
    reasons = re.findall("`(.+?)`", " ".join(re.findall(r"(?m)^\|(.+?)\|", table)))

    assert len(reasons) > 30 and [each for each in reasons if in_words(each) == each] == []


def test_only_the_reasons_in_a_message_are_spelt_out():
    assert explained("http://a/login (dns, tls) on (Monday)") == (
        "http://a/login (its host name is not known; no secure connection could be made) "
        "on (Monday)"
    )


def test_the_first_missing_import_is_named_and_the_others_are_counted():
    missing = [Missing(f"{name}.xsd", "robots") for name in "abc"]

    assert imports_in_words(missing) == (
        "Missing a.xsd: robots.txt forbids it. 2 more imports are missing."
    )
