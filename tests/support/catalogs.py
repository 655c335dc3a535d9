"""CKAN's and Apicurio's APIs, as their documents describe them, for a `Web`'s fallback."""

import json
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import parse_qsl, unquote

from tests.support.web import Reply, xml


def as_json(data, status=200):
    return Reply(json.dumps(data), status, content_type="application/json")


def split(target):
    path, _, query = target.partition("?")
    return path, dict(parse_qsl(query))


def dataset(name, *resources, **more):
    listed = [{"id": f"{name}-{n}", **each} for n, each in enumerate(resources)]
    return {"id": name, "name": name, "title": name.title(), "resources": listed, **more}


@dataclass
class Ckan:
    datasets: list
    home: str = ""
    cap: int = 1000
    takes_wildcards: bool = True

    def __call__(self, handler):
        path, query = split(handler.path)
        if path != f"{self.home}/api/3/action/package_search":
            return Reply("<html>Not found", 404)
        if "*" in query.get("fq", "") and not self.takes_wildcards:
            error = {"__type": "Search Error", "message": "Leading wildcards are off"}
            return as_json({"success": False, "error": error}, 409)
        found = [each for each in self.datasets if self._fits(each, query.get("fq"))]
        rows = min(self.cap, int(query.get("rows", 10)))
        results = found[int(query.get("start", 0)) :][:rows]
        return as_json({"success": True, "result": {"count": len(found), "results": results}})

    def _fits(self, entry, filters):
        return not filters or any(
            fnmatchcase(resource.get(name) or "", term)
            for name, terms in re.findall(r"res_(\w+):\((.*?)\)", filters)
            for term in terms.split(" OR ")
            for resource in entry["resources"]
        )


@dataclass
class Artifact:
    id: str
    content: str
    group: str | None = None
    type: str = "WSDL"
    references: dict = field(default_factory=dict)  # From a name to an Artifact.
    more: dict = field(default_factory=dict)

    @property
    def ids(self):
        return {"artifactId": self.id} | ({"groupId": self.group} if self.group else {})


@dataclass
class Apicurio:
    artifacts: list
    cap: int = 1000

    def __call__(self, handler):
        path, query = split(handler.path)
        match [unquote(each) for each in path.removeprefix("/apis/registry/v3/").split("/")]:
            case ["search", "artifacts"]:
                found = [a for a in self.artifacts if query.get("artifactType") in (None, a.type)]
                rows = min(self.cap, int(query.get("limit", 20)))
                page = found[int(query.get("offset", 0)) :][:rows]
                listed = [{**a.ids, "artifactType": a.type, **a.more} for a in page]
                return as_json({"artifacts": listed, "count": len(found)})
            case ["groups", group, "artifacts", name, "versions", "branch=latest" | "1", part]:
                for each in self.artifacts:
                    if (each.group or "default", each.id) == (group, name):
                        return self._part(each, part)
        return self._part(None, "")

    def _part(self, artifact, part):
        if part == "content":
            return xml(artifact.content, ETag='"1"')
        if part == "references":
            named = artifact.references.items()
            listed = as_json([{**to.ids, "version": "1", "name": name} for name, to in named])
            listed.headers["ETag"] = '"1"'
            return listed
        return as_json({"title": "No such artifact", "status": 404}, 404)
