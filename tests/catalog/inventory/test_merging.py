import random
from dataclasses import replace

import pytest
from sqlalchemy import select

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.inventory import rows
from wsdlhunter.catalog.inventory.merging import Entry, kin_of, rows_of
from wsdlhunter.catalog.schema import inventory
from wsdlhunter.config import Config

TEMPURI = "http://tempuri.org/"


def live(id_, place=1, name="Crm", namespace="urn:crm", operations=("Get",), **more):
    entry = Entry(id_, name, "complete", f"http://host/{place}", [place], is_generated=True)
    known = {"contract": " ".join(operations), "kin": kin_of(name, namespace, operations)}
    return replace(entry, namespace=namespace, **known | more)


def copy(id_, place=1, **more):
    return live(id_, place, is_generated=False, **more)


def listed(id_, place=1, name="Listed", **more):
    return Entry(id_, name, "unavailable", f"http://host/{place}", [place], **more)


def shown(*entries):
    return {row["id"]: row for row in rows_of(entries) if not row["merged_into"]}


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([copy(1, operations=["Old"]), live(2)], {2}),
        ([live(1), live(2)], {1}),
        ([live(1), live(2, operations=["New"])], {1, 2}),
        ([live(1, environment="test"), live(2, environment="prod")], {1, 2}),
        ([live(1, environment="PROD"), copy(2, environment="prod")], {1}),
        ([live(1, state="gone"), live(2, operations=["New"])], {2}),
        ([live(1), live(2, place=2)], {1, 2}),
        ([live(1), live(2, name="Tax")], {1, 2}),
        ([listed(-1), listed(1), live(2)], {2}),
        ([listed(1, place=2), live(2, places=[1, 2])], {2}),
        ([listed(-1), listed(1), listed(2, place=2)], {1, 2}),
    ],
)
def test_which_entries_are_one_service(entries, expected):
    assert set(shown(*entries)) == set(shown(*reversed(entries))) == expected


def test_at_a_gateway_a_listing_joins_the_service_of_its_name():
    found = shown(live(1), live(2, name="Tax"), listed(3, name="TAX", owner="Finance"))

    assert {id_: row["owner"] for id_, row in found.items()} == {1: None, 2: "Finance"}


def test_requests_add_up_and_an_old_refusal_does_not_outweigh_an_answer():
    logged = listed(-1, requests=2, last_used="2026-03-09T08:00:00+00:00", up=False)

    [row] = shown(live(1, requests=3, last_used="2026-03-02T08:00:00+00:00"), logged).values()

    assert (row["requests"], row["last_used"].day, row["up"]) == (5, 9, None)
    assert shown(copy(1), logged)[1]["up"] is False


@pytest.mark.parametrize(
    ("name", "namespace", "first", "second", "is_family"),
    [
        ("Crm", "urn:crm", ["Get"], ["Put"], True),
        ("Service1", TEMPURI, ["Get", "List"], ["Get", "Merge", "Put"], True),
        ("Service1", TEMPURI, ["HelloWorld", "Pay"], ["HelloWorld", "Ship"], False),
        ("Service1", TEMPURI, ["HelloWorld"], ["HelloWorld"], True),
        ("Service1", "urn:corp", ["Pay"], ["Ship"], False),
        ("Crm", TEMPURI, ["A", "B", "C"], ["A", "D", "E"], False),
    ],
)
def test_a_toolkits_default_names_prove_no_family(name, namespace, first, second, is_family):
    found = shown(live(1, 1, name, namespace, first), live(2, 2, name, namespace, second))

    assert (found[1]["family"] == found[2]["family"]) == is_family


def test_a_family_needs_the_name_and_the_namespace_of_a_wsdl():
    found = shown(live(1), live(2, 2, "Tax"), live(3, 3, namespace="urn:2"), listed(4, 4, "Crm"))

    assert len({row["family"] for row in found.values()}) == 4
    assert found[4]["family"] is None


def any_entry(chance, id_):
    places = chance.sample(range(1, 9), chance.randint(1, 2))
    said = {"owner": chance.choice([None, "A", "B"]), "requests": chance.choice([None, 1, 2])}
    said["environment"] = chance.choice([None, None, "test", "prod"])
    name = chance.choice(["Crm", "Service1"])
    if chance.random() < 0.4:
        return listed(id_, places[0], name, **said)
    operations = sorted(chance.sample("ABCDEF", chance.randint(1, 3)))
    made = chance.choice([live, copy])(id_, name=name, operations=operations, **said)
    return replace(made, places=places, state=chance.choice(["complete", "complete", "gone"]))


def test_small_updates_give_the_same_rows_as_merging_everything(tmp_path, new_database):
    chance, entries = random.Random(1), {}

    def step(connection):
        ids = chance.sample(range(1, 21), chance.randint(1, 3))
        changed = {id_: any_entry(chance, id_) if chance.random() < 0.7 else None for id_ in ids}
        entries.update(changed)
        rows.update(connection, changed)
        expected = {row["id"]: row for row in rows_of(filter(None, entries.values()))}
        columns = [each for each in inventory.c if each.name != "entry"]
        assert {r.id: r._asdict() for r in connection.execute(select(*columns))} == expected

    with Catalog.open(Config(db=new_database() or str(tmp_path / "c.db")), create=True) as catalog:
        catalog.write(lambda connection: [step(connection) for _ in range(200)])
