from datetime import date

import pytest

from wsdlhunter.extract.values import parse_date, parse_percent


@pytest.mark.parametrize(
    "text",
    [
        "2008-03-05",
        "2008-03-05T23:10:00+01:00",
        "2008/3/5",
        "20080305",
        "Mar 05, 2008",
        "March 5th, 2008 (2 years ago)",
        "the 5th of March 2008",
        "5 March 2008",
        "05-MAR-08",
        "2008-Mar-05",
        "05.03.2008",
        "5. März 2008",
        "5 de marzo de 2008",
        "2008年3月5日",
        "２００８年０３月０５日",
        "Wed, 05 Mar 2008 10:00:00 GMT",
        "Wed Mar 05 10:00:00 CET 2008",
    ],
)
def test_usual_spellings_of_a_date_agree(text):
    assert parse_date(text) == date(2008, 3, 5)


@pytest.mark.parametrize(
    ("text", "order", "expected"),
    [
        ("01/02/2008", "dmy", date(2008, 2, 1)),
        ("01/02/2008", "mdy", date(2008, 1, 2)),
        ("08/02/01", "ymd", date(2008, 2, 1)),
        ("13/02/2008", None, date(2008, 2, 13)),
        ("02/13/08", None, date(2008, 2, 13)),
        ("02/02/2008", None, date(2008, 2, 2)),
    ],
)
def test_order_of_day_and_month_is_given_or_evident(text, order, expected):
    assert parse_date(text, order) == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("01/02/2008", "date_order"),
        ("March 2008", "not a date"),
        ("March 5", "not a date"),
        ("3 days ago", "not a date"),
        ("2008-02-30", "calendar"),
    ],
)
def test_doubtful_date_is_never_guessed(text, reason):
    with pytest.raises(ValueError, match=reason):
        parse_date(text)


@pytest.mark.parametrize(
    "text",
    ["99.5%", "99,5 %", "99,5\u202f%", "%99,5", "99.5", "９９.５％", "30 days: 99.50 percent"],
)
def test_usual_spellings_of_a_percentage_agree(text):
    assert parse_percent(text) == 99.5


@pytest.mark.parametrize("text", ["good", "120%", "-1%", "down for 3 days"])
def test_other_text_is_not_a_percentage(text):
    with pytest.raises(ValueError, match="is not"):
        parse_percent(text)
