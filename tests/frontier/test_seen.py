"""The links that a process remembers having sent."""

from wsdlhunter.frontier.seen import SeenLinks


def test_a_menus_link_outlasts_any_number_of_others_that_never_come_again():
    seen = SeenLinks()
    for name in ("menu", "once"):
        seen.add(name, None)
    for number in range(120_000):
        seen.add(str(number), None)
        if number % 10_000 == 0:
            assert seen.has("menu", None)

    assert not seen.has("once", None)
    assert not seen.has("menu", "public")
