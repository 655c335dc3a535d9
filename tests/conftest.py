import pytest

from tests.support.company import Company
from tests.support.documents import Registry
from tests.support.hunter import Hunter
from tests.support.needs import need
from tests.support.postgres import Postgres, find_binaries
from tests.support.web import Web


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def registry(web):
    return Registry(web)


@pytest.fixture
def hunter(tmp_path):
    with Hunter(tmp_path) as product:
        yield product


@pytest.fixture(scope="session")
def postgres():
    with Postgres(need(find_binaries(), "PostgreSQL (initdb)")) as server:
        yield server


@pytest.fixture(
    scope="session", params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)]
)
def new_database(request):
    """A function that gives Hunter its `database`: None for SQLite, else an empty PostgreSQL's."""
    if request.param == "sqlite":
        return lambda: None
    return request.getfixturevalue("postgres").new_database


@pytest.fixture
def hunter_on_each_database(tmp_path, new_database):
    with Hunter(tmp_path, new_database()) as product:
        yield product


@pytest.fixture(scope="session")
def company(tmp_path_factory, new_database):
    """Surveyed once, so leave its catalog as it is."""
    with Company(tmp_path_factory.mktemp("company"), new_database()) as made:
        made.survey()
        yield made
