import pytest

from tests.support.hunter import Hunter
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.config import Config
from wsdlhunter.ingest.events import Problem
from wsdlhunter.ingest.paths import import_paths


class Desk(Hunter):
    """Imports in this process, which is many times cheaper than a command."""

    def write(self, files):
        for name, body in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(body.encode() if isinstance(body, str) else body)

    def events(self, *names, fresh=False, **settings):
        with Catalog.open(Config(self.db, files=str(self.files), **settings), True) as catalog:
            yield from import_paths(catalog, [self.folder / name for name in names], fresh)

    def take(self, *names, **options):
        """Import, and return the problems."""
        return [each for each in self.events(*names, **options) if isinstance(each, Problem)]

    def services(self):
        return {name: bool(flag) for name, flag in self.rows("SELECT name, complete FROM services")}


@pytest.fixture
def desk(tmp_path):
    with Desk(tmp_path) as product:
        yield product


@pytest.fixture
def desk_on_each_database(tmp_path, new_database):
    with Desk(tmp_path, new_database()) as product:
        yield product
