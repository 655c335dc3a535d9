from datetime import UTC, date, datetime

import pytest

from tests.catalog.search.catalogs import add_service, new_catalog
from wsdlhunter.catalog import sql
from wsdlhunter.errors import UserError

GONE = datetime(2020, 1, 2, 3, 4, 5, tzinfo=UTC)


@pytest.fixture(scope="module")
def catalog(tmp_path_factory, new_database):
    with new_catalog(tmp_path_factory.mktemp("odd ?#% name"), new_database()) as catalog:
        listing = {"tags": ["天气"], "facts": {"zz": "1", "aaa": "2"}}
        add_service(
            catalog, "Fax", [], listing | {"monitored_since": date(2009, 5, 1)}, gone_at=GONE
        )
        yield catalog


def rows(catalog, statement):
    with sql.query(catalog, statement) as result:
        return [dict(zip(result.columns, row, strict=True)) for row in result.rows]


def test_values_are_the_same_on_both_databases(catalog):
    [row] = rows(
        catalog,
        """SELECT s.name, l.name, complete, has_details, gone_at, monitored_since, tags, facts,
            1.5 AS half FROM services s JOIN listings l ON l.service_id = s.id; -- the end""",
    )

    assert repr(row) == repr(
        {"name": "Fax", "name_2": "Fax", "complete": True, "has_details": True, "gone_at": GONE}
        | {"monitored_since": date(2009, 5, 1), "tags": ["天气"], "facts": {"aaa": "2", "zz": "1"}}
        | {"half": 1.5}
    )


def test_colons_and_percent_signs_are_left_alone(catalog):
    statement = "SELECT ':name %s %% ?; system' AS a, 7 % 4 AS b FROM services WHERE name LIKE 'F%'"

    assert rows(catalog, statement) == [{"a": ":name %s %% ?; system", "b": 3}]


def test_recursion_and_json_functions_work(catalog):
    each = "json_each" if catalog.path else "jsonb_array_elements_text"
    statement = f"""WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2)
        SELECT value FROM listings, {each}(tags), n ORDER BY random()"""

    assert rows(catalog, statement) == [{"value": "天气"}] * 2


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM wh_service",
        "UPDATE services SET name = 'x'",
        "DROP VIEW services",
        "CREATE TEMP TABLE t (x int)",
        "SELECT 1; DELETE FROM wh_service",
        "SELECT 1; COMMIT; DELETE FROM wh_service",
        "WITH d AS (DELETE FROM wh_service RETURNING id) SELECT * FROM d",
        "WITH d AS (SELECT 1) DELETE FROM wh_service",
        "SELECT * INTO copied FROM services",
        "ATTACH '{file}' AS other",
        "VACUUM INTO '{file}'",
        "PRAGMA journal_mode = DELETE",
        "PRAGMA writable_schema = ON",
        "UPDATE sqlite_master SET sql = ''",
        "COPY services TO '{file}'",
        "COPY (SELECT 1) TO PROGRAM 'touch {file}'",
        "SELECT lo_export(lo_from_bytea(0, 'x'), '{file}')",
        "SELECT query_to_xml('SELECT 1', true, true, '')",
        "SELECT setval('wh_service_id_seq', 99)",
        "SELECT U&\"s\\0065t_config\"('transaction_read_only', 'off', false)",
        "SET TRANSACTION READ WRITE",
        "SELECT 1\0; DELETE FROM wh_service",
        "",
    ],
)
def test_nothing_but_a_query_runs(catalog, tmp_path, statement):
    with pytest.raises(UserError):
        rows(catalog, statement.format(file=tmp_path / "made"))

    assert rows(catalog, "SELECT name FROM services") == [{"name": "Fax"}]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("statement", "message"),
    [("SELECT nope FROM services", "nope.*lists the views"), ("DELETE FROM pages", "only reads")],
)
def test_an_error_names_the_cause_and_the_remedy(catalog, statement, message):
    with pytest.raises(UserError, match=message):
        rows(catalog, statement)
