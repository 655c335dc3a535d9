"""What large documents cost in memory, and a large shared schema or many services in CPU time."""

import resource
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks._measure import crawl
from tests.support.documents import wsdl
from tests.support.growth import large_schema, padded, with_services
from tests.support.web import Reply, Web, xml


def night(web: Web, folder: str, count: int, document: Callable[[str], str]) -> tuple[float, float]:
    """Crawl `count` WSDLs, and give the CPU seconds and the peak memory."""

    def answer(handler) -> Reply:
        is_wsdl = handler.path.endswith(".wsdl")
        return xml(document(handler.path[1:-5])) if is_wsdl else Reply(status=404)

    web.routes["/"] = "".join(f'<a href="S{n}.wsdl">S{n}</a>' for n in range(count))
    web.fallback = answer
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    usage = crawl("site", Path(folder, "catalog.db"), url=web.url + "/", pace="full")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), usage.peak_mb


def main() -> None:
    with Web() as web:
        for count, size in ((20, 4), (200, 4), (64, 30)):
            with TemporaryDirectory() as folder:
                _, peak = night(web, folder, count, lambda name, mb=size: padded(name, mb * 10**6))
            print(f"{count} WSDLs of {size} MB: {peak:.0f} MB", flush=True)

        web.routes["/types.xsd"] = xml(large_schema(4_800_000))
        for count in (1, 20):
            with TemporaryDirectory() as folder:
                cpu, _ = night(web, folder, count, lambda name: wsdl(name, schema_at="types.xsd"))
            print(f"{count} on one schema of 4.8 MB: {cpu:.1f} s of CPU", flush=True)

        operations = [f"Op{n}" for n in range(30)]
        with TemporaryDirectory() as folder:
            first, _ = night(web, folder, 1, lambda _: with_services(200, operations))
            second, _ = night(web, folder, 1, lambda _: with_services(200, operations, "int"))
        print(f"A WSDL of 200 services: {first:.1f} s of CPU, and {second:.1f} s after a change")
