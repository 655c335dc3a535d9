from collections import Counter

import pytest

from wsdlhunter.scope.patterns import Chooser, Pattern, Tally
from wsdlhunter.scope.shapes import Shapes

NAMES = ("ant", "bee", "cat", "dog", "eel")


@pytest.mark.parametrize(
    ("template", "shape"),
    [
        ("/apps/{name}/spec", "/apps/*/spec"),
        ("/item/{number}.html", "/item/#.html"),
        ("/index.php?view=spec&id={number}", "/index.php?id=#?view=spec"),
        ("/{name}-interface/", "/*-interface/"),
        ("/d/{number}f00dcafe", "/d/%"),
        ("/{name}/?page=2", "/*/?page=#"),
    ],
)
def test_a_shape_keeps_what_the_urls_share(template, shape):
    urls = ["http://h" + template.format(name=name, number=n) for n, name in enumerate(NAMES)]
    assert Shapes().learn("h", "http://h/", urls) == [shape] * len(urls)


def test_another_process_gives_a_url_the_shape_that_the_first_found():
    shapes = Shapes()
    assert shapes.of("h", "http://h/apps/ant/spec") == "/*/*/*"
    shapes.adopt("h", "/apps/*/spec")
    assert shapes.of("h", "http://h/apps/ant/spec") == "/apps/*/spec"
    assert shapes.of("other", "http://other/apps/ant/spec") == "/*/*/*"


def test_what_one_pattern_shows_counts_for_those_that_share_a_feature():
    good, bad = Pattern("/a/#", place="tabs"), Pattern("/b/#", place="menu")
    chooser = Chooser({good: Tally(20, 10), bad: Tally(20, 0)})

    def promise(place):
        return chooser.promise(Pattern("/c/#", place=place))

    assert promise("tabs") > promise("footer") > promise("menu")


def test_the_best_pattern_gets_most_turns_but_not_all():
    good, bad, untried = Pattern("/a/#"), Pattern("/b/#"), Pattern("/c/#")
    tallies = {good: Tally(500, 250, True), bad: Tally(500, 0, True), untried: Tally(0, 0, True)}
    chooser, turns = Chooser(tallies), Counter()
    for _ in range(64):
        turns[chosen := chooser.choose(bad).pattern or bad] += 1
        chooser.note_try(chosen)

    assert turns[good] > 48
    assert turns[bad] > 0
    assert turns[untried] > 0
