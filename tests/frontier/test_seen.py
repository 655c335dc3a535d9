"""The links that a process remembers having sent."""

from types import SimpleNamespace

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


def test_links_near_the_start_are_kept_by_site_and_zone_and_go_with_the_rest():
    seen, task = SeenLinks(), SimpleNamespace(zone="private")
    seen.near_start("http://a.test", task).add("/about")

    assert seen.near_start("http://a.test", task) == {"/about"}
    assert not seen.near_start("http://b.test", task)
    assert not seen.near_start("http://a.test", SimpleNamespace(zone="public"))
    seen.clear()
    assert not seen.near_start("http://a.test", task)
