"""Generated sites on which no word tells the way to the WSDLs, and a server for them.

A site maps each path to its links. A link is its address, its text and the class of its list.
"""

import math
import random
from collections import deque
from itertools import count, groupby

from tests.support.documents import wsdl
from tests.support.web import Reply, xml

TOPICS = ("products", "company", "stories", "regions", "people", "offers", "support", "reports")
HINTS = ("Developers", "Integration guide", "Partner API", "Technical documentation")
# Words that promise services, on pages that have none.
DECOYS = ("Customer service", "Our services", "Become a partner", "Product documentation")


class Site(dict):
    def __init__(self, seed):
        super().__init__({"/": []})
        self.chance, self.wsdls, self._ids = random.Random(seed), 0, count(1000)

    def word(self):
        pick = self.chance.choice
        return "".join(pick("bdfgklmnprtvz") + pick("aeiou") for _ in range(3))

    def slug(self):
        return f"{self.word()}-{self.word()}"

    def id(self):
        return next(self._ids)

    def add(self, parent, path, place="list", text=None):
        self[parent].append((path, text or self.word(), place))
        self.setdefault(path, [])
        return path

    def add_list(self, first, paths, size=20):
        """A list with a link to its next page."""
        page = first
        for n, path in enumerate(paths):
            if n and n % size == 0:
                address = f"{first}{'&' if '?' in first else '?'}page={n // size + 1}"
                page = self.add(page, address, "pager", "Next")
            self.add(page, path)
        return paths

    def publish(self, pages, each=1):
        for page in pages:
            for _ in range(each):
                self[page].append((f"/s/{self.wsdls}?wsdl", f"S{self.wsdls}", "body"))
                self.wsdls += 1

    def some(self, pages, number):
        return self.chance.sample(pages, min(number, len(pages)))

    def finish(self, related=2):
        """Give each page the home page's menu, and links to pages that were made before it."""
        paths, menu = list(self), [(href, text, "menu") for href, text, _ in self["/"][:12]]
        for n, path in enumerate(paths[1:], 1):
            others = (paths[self.chance.randrange(n)] for _ in range(related))
            self[path] += [(each, self.word(), "related") for each in others] + menu
        return self


def _sections(site, number):
    """The sections of a home page. The one with the services is any of them."""
    paths = [site.add("/", f"/{site.word()}/", "menu") for _ in range(number)]
    return site.some(paths, number)


def ids(pages, seed=1):
    """Twelve paged lists of /name/123. In the shortest, one page in three has a WSDL."""
    site = Site(seed)
    for n, section in enumerate(_sections(site, 12)):
        items = [f"{section}{site.id()}" for _ in range(pages * 8 // 100 if n else pages // 33)]
        site.add_list(section, items)
        site.publish(site.some(items, 0 if n else pages // 100))
    return site.finish()


def slugs(pages, seed=1):
    """Items with eight tabs each, as /name/some-slug/tab. One tab of one section has WSDLs."""
    site, leaves = Site(seed), []
    for section in _sections(site, 5):
        tabs = [site.word() for _ in range(8)]
        items = site.add_list(section, [section + site.slug() for _ in range(pages // 45)])
        leaves = [site.add(item, f"{item}/{tab}", "tabs") for tab in tabs for item in items]
    tab = site.chance.choice(tabs)
    site.publish(site.some([each for each in leaves if each.endswith(tab)], pages // 100))
    return site.finish()


def queries(pages, seed=1):
    """One script, as /index.php?view=name&id=123. The lists mix the views, and one has WSDLs."""
    site = Site(seed)
    views, good = [site.word() for _ in range(30)], []
    for _ in range(pages // 100):
        folder = site.add("/", f"/index.php?folder={site.id()}")
        items = [f"/index.php?view={site.chance.choice(views)}&id={site.id()}" for _ in range(95)]
        good += [each for each in site.add_list(folder, items) if f"={views[0]}&" in each]
    site.publish(site.some(good, pages // 100))
    return site.finish()


def hubs(pages, seed=1):
    """A tree of /topic/123. Ten of its leaves have a shape of their own, and ten WSDLs each."""
    site = _tree(pages, seed)
    folder, parents = site.word(), list(site)[pages // 100 : pages // 10]
    paths = [site.add(each, f"/{folder}/{site.slug()}.html") for each in site.some(parents, 10)]
    site.publish(paths, pages // 1000 or 1)
    return site.finish()


def levels(pages, seed=1):
    """Eight trees, with a shape for each level. One has its WSDLs five links from the start."""
    site = Site(seed)
    for section in _sections(site, 8):
        level = [section]
        for fanout in (4, 4, 5, max(1, pages // 700)):
            folder = site.word()
            level = [site.add(p, f"/{folder}/{site.id()}") for p in level for _ in range(fanout)]
    # Only one link in five of the last level is to a page of the kind that has them.
    parents = list(site)[-len(level) - 80 : -len(level)]
    kind = site.word()
    good = [site.add(p, f"/{kind}/{site.id()}") for p in parents for _ in range(pages // 4000 + 1)]
    site.publish(site.some(good, pages // 100))
    return site.finish()


def places(pages, seed=1):
    """All URLs are /node/123. Only the box that a link stands in tells."""
    site, good = Site(seed), []
    boxes = [site.word() for _ in range(6)]
    for section in _sections(site, 8):
        for item in site.add_list(section, [f"/node/{site.id()}" for _ in range(pages // 320)]):
            for box in boxes[1:]:
                for _ in range(8):
                    site.add(item, f"/node/{site.id()}", box)
            good.append(site.add(item, f"/node/{site.id()}", boxes[0]))
            site[item].sort(key=lambda link: link[2])
    site.publish(site.some(good, pages // 100))
    return site.finish()


def scattered(pages, seed=1):
    """Nothing to learn: a tree in which any page is as likely as another to have a WSDL."""
    site = _tree(pages, seed)
    site.publish(site.some(list(site), pages // 100))
    return site.finish()


def shallow(pages, seed=1):
    """Breadth first at its best: the WSDLs are on the tenth of the pages that is nearest."""
    site = _tree(pages, seed)
    site.publish(site.some(list(site)[: pages // 10], pages // 100))
    return site.finish()


def hinted(pages, seed=1):
    """Five leaves have all WSDLs. The last two links to each say so, and 2% of the rest mislead."""
    site = _tree(pages, seed).finish()
    paths = list(site)
    texts = {path: site.chance.choice(DECOYS) for path in paths[7::50]}
    for n in site.some(range(pages // 10, pages), 5):
        texts |= {paths[n]: "Web services", paths[(n - 1) // 10]: site.chance.choice(HINTS)}
        site.publish([paths[n]], pages // 500)
    for links in site.values():
        links[:] = [(href, texts.get(href, text), place) for href, text, place in links]
    return site


def _tree(pages, seed):
    site, paths = Site(seed), ["/"]
    for n in range(1, pages):
        paths.append(site.add(paths[(n - 1) // 10], f"/{site.chance.choice(TOPICS)}/{n}"))
    return site


def serve(web, site):
    def answer(handler):
        if handler.path.endswith("?wsdl"):
            return xml(wsdl("S" + handler.path[3:-5]))
        if handler.path not in site:
            return Reply(status=404)
        return "".join(
            f'<ul class="{place}">'
            + "".join(f'<li><a href="{href}">{text}</a></li>' for href, text, _ in links)
            + "</ul>"
            for place, links in groupby(site[handler.path], lambda link: link[2])
        )

    web.fallback = answer


def breadth_first(site):
    """The order of a crawl that also fetches each WSDL as soon as it has seen its link."""
    order, queue, seen = [], deque(["/"]), {"/"}
    while queue:
        order.append(path := queue.popleft())
        new = [href for href, *_ in site.get(path, ()) if href not in seen]
        seen.update(new)
        for href in dict.fromkeys(new):
            (order if href.endswith("?wsdl") else queue).append(href)
    return order


def requests_needed(site, order):
    """How many of these requests it took to fetch 90% of the WSDLs. None if they do not."""
    found = [number for number, path in enumerate(order, 1) if path.endswith("?wsdl")]
    goal = math.ceil(0.9 * site.wsdls)
    return found[goal - 1] if len(found) >= goal else None
