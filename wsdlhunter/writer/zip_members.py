"""Turn the members of a crawled zip into finished URLs, which are then recorded like any other."""

from collections.abc import Sequence
from io import BytesIO

from sqlalchemy import Connection, select

from wsdlhunter.catalog.recording import blobs
from wsdlhunter.catalog.schema import url
from wsdlhunter.catalog.statements import AnyRow, Values, update_by_id, upsert
from wsdlhunter.config import Config
from wsdlhunter.extract.zips import BadZip, Zip
from wsdlhunter.items import IMPORT, WSDL, Found, ZipFile
from wsdlhunter.text import counted, storable
from wsdlhunter.urls import url_key


def store(
    connection: Connection, run_id: int, found: Sequence[Found[ZipFile]], config: Config
) -> None:
    for each in found:
        row = connection.execute(select(url).where(url.c.id == each.visit.task.id)).one()
        try:
            archive = Zip(BytesIO(each.item.body), row.url, config)
        except BadZip as error:
            ending = {"state": "error", "reason": error.reason, "detail": storable(str(error))}
        else:
            blobs.store(connection, {m.sha256: m.body for m in archive.members.values()})
            rows = [{**_finished(row, at), **values} for at, values in _endings(archive).items()]
            upsert(connection, url, rows, "run_id", "key")
            ending = {"reason": "zip", "detail": f"it holds {counted(len(archive.roots), 'WSDL')}"}
        update_by_id(connection, url, [{**ending, "row_id": row.id}])


def _endings(archive: Zip) -> dict[str, Values]:
    endings: dict[str, Values] = {
        at: {"reason": "redirect", "target": url_key(to)}
        for at, to in archive.aliases.items()
        if url_key(at) != url_key(to)
    }
    for at, error in archive.problems.items():
        endings[at] = {"state": "error", "reason": error.reason, "detail": storable(str(error))}
    for at, member in archive.members.items():
        endings[at] = {"content": member.kind, "sha256": member.sha256, "headers": {}}
    for at in archive.roots:
        endings[at] |= {"kind": WSDL, "unsettled": True}
    return endings


def _finished(zip_row: AnyRow, address: str) -> Values:
    inherited = ("run_id", "host", "rank", "depth", "seed", "zone", "via", "worker", "fetched_at")
    return {
        **{name: getattr(zip_row, name) for name in inherited},
        **dict.fromkeys(
            ("reason", "detail", "target", "content", "sha256", "headers", "unsettled")
        ),
        "key": url_key(address),
        "url": address,
        "kind": IMPORT,
        "state": "done",
        "attempts": 0,
        "lost": 0,
        "due_at": 0.0,
    }
