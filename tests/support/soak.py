"""A changing site, crawled each night twice: in peace, and through outages, redirects and kills."""

import random
import threading
import time
from collections import Counter
from contextlib import ExitStack

from tests.support.documents import schema, wsdl
from tests.support.hunter import Hunter
from tests.support.visits import check_index
from tests.support.web import Reply, Web, redirect, xml
from wsdlhunter.config import Config

OUTAGES = (502, 503, 504, 429, "hang up")
_COMPARED = {
    "services": "SELECT name, wsdl_url, kind, complete, gone_at IS NULL FROM services",
    "operations": "SELECT s.name, o.name FROM operations o JOIN services s ON s.id = o.service_id",
    "endpoints": "SELECT s.name, e.address FROM endpoints e JOIN services s ON s.id = e.service_id",
    "versions": "SELECT s.name FROM versions v JOIN services s ON s.id = v.service_id",
    "changes": "SELECT s.name, c.run_id, c.severity, c.description"
    " FROM changes c JOIN services s ON s.id = c.service_id",
    "runs": "SELECT id, outcome, services, message FROM runs",
    "gaps": "SELECT run_id, kind, count FROM gaps",
}


class Site:
    """Sections of ten services. Each section has a page and a schema of its own."""

    def __init__(self, web, services, seed):
        # How many numbers the troubles draw depends on timing, so the changes have their own.
        self.random, self._editor = random.Random(seed), random.Random(seed)
        self.tally, self.asked = Counter(), 0
        self._lock, self._size, self._names = threading.Lock(), services, iter(range(10**6))
        self._sections = {f"part{n}": {} for n in range(services // 10)}  # Operations by service.
        self._types = dict.fromkeys(self._sections, "string")
        self._moved, self._known = {}, set()
        for section in self._sections.values():
            section.update({f"S{next(self._names)}": ["Get", "Put"] for _ in range(10)})
        self.calm()
        web.fallback = self._serve

    def change(self):
        self._known = {name for section in self._sections.values() for name in section}
        for _ in range(max(1, self._size // 30)):
            edited, grown, shrunk = self._editor.choices(list(self._sections.values()), k=3)
            name = self._editor.choice(list(edited))
            edited[name] = ["Get"] if "Put" in edited[name] else ["Get", "Put"]
            grown[f"S{next(self._names)}"] = ["Get"]
            del shrunk[self._editor.choice(list(shrunk))]
        retyped, moved = self._editor.choices(list(self._sections), k=2)
        self._types[retyped] = "int" if self._types[retyped] == "string" else "string"
        self._moved[moved] = self._moved.get(moved, 0) + 1

    def calm(self):
        self._outages, self._on_standby, self._down_until, self._down_as = 0, set(), 0.0, None

    def roughen(self, outages):
        self._outages = outages
        self._on_standby = set(self.random.sample(sorted(self._known), len(self._known) // 10))

    def _serve(self, handler):
        with self._lock:
            self.asked += 1
            # Only a server that has answered is waited for, so none begins before the first WSDL.
            is_due = handler.path.endswith(".wsdl") and time.monotonic() > self._down_until + 1
            if is_due and self._outages and self.random.random() < 8 / self._size:
                self._outages -= 1
                self.tally["outages"] += 1
                self._down_until = time.monotonic() + self.random.uniform(0.3, 3)
                self._down_as = self.random.choice(OUTAGES)
        if time.monotonic() < self._down_until:
            return None if self._down_as == "hang up" else Reply(status=self._down_as)
        time.sleep(0.02)
        return self._answer(handler.path)

    def _answer(self, path):
        if path == "/":
            return "".join(f'<a href="/v0/{name}/">{name}</a>' for name in self._sections)
        place, section, file = [*path[1:].split("/"), "", ""][:3]
        name = file.removesuffix(".wsdl")
        if section not in self._sections:
            return Reply(status=404)
        if place not in ("standby", home := f"v{self._moved.get(section, 0)}"):
            return redirect(f"/{home}/{section}/{file}", 301)
        if not file:
            return "".join(f'<a href="{each}.wsdl">{each}</a>' for each in self._sections[section])
        if file == "types.xsd":
            return xml(schema(("Get", "Put"), self._types[section]))
        if name not in self._sections[section]:
            return Reply(status=404)
        # A standby for a WSDL whose new address is not known yet would hide that address.
        if name in self._on_standby and place != "standby" and section not in self._moved:
            self.tally["temporary redirects"] += 1
            return redirect(f"/standby/{section}/{file}", 302 if len(name) % 2 else 307)
        return xml(wsdl(name, self._sections[section][name], schema_at="types.xsd"))


def soak(folder, services, nights, kills, seed, databases=(None, None)):
    """Fail unless both catalogs are equal after every night. Give a tally of what was endured."""
    with ExitStack() as stack:
        web = stack.enter_context(Web())
        site, ids = Site(web, services, seed), {}
        for name in ("calm", "rough"):
            (folder / name).mkdir()
        calm = stack.enter_context(Hunter(folder / "calm", databases[0]))
        rough = stack.enter_context(Hunter(folder / "rough", databases[1]))
        for night in range(nights):
            if night:
                site.change()
            site.calm()
            before = site.asked
            calm.crawl("site", url=web.url + "/")
            share = (kills - site.tally["kills"]) // (nights - night)
            site.roughen(outages=2 + share // 5)
            _kill(rough, site, web.url + "/", share, site.asked - before)
            rough.crawl("site", url=web.url + "/")

            for name, sql in _COMPARED.items():
                ours, theirs = Counter(rough.rows(sql)), Counter(calm.rows(sql))
                assert ours == theirs, (
                    f"night {night + 1}, {name}: {ours - theirs}, {theirs - ours}"
                )
            assert _bundles(rough) == _bundles(calm)
            check_index(Config(db=rough.db))
            for name, id_ in rough.rows("SELECT name, id FROM services"):
                assert ids.setdefault(name, id_) == id_, f"the id of {name} has changed"
        [site.tally["changes"]] = rough.column("SELECT count(*) FROM changes")
        return site.tally


def _kill(hunter, site, url, kills, requests):
    """Kill the crawl as often as asked, but leave the run unfinished."""
    first = site.asked
    for left in range(kills, 0, -1):
        # Requests are repeated after each kill, so these come short of the end.
        room = max(2, (first + requests - site.asked) // (left + 1))
        job, goal = hunter.start("site", url=url), site.asked + site.random.randint(1, 2 * room - 2)
        while site.asked < goal and job.process.poll() is None:
            time.sleep(0.002)
        assert job.process.poll() is None, job.log
        job.kill()
        site.tally["kills"] += 1


def _bundles(hunter):
    return {
        path.relative_to(hunter.files): path.read_bytes()
        for path in hunter.files.rglob("[!.]*")
        if path.is_file()
    }
