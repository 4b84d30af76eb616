"""The example in examples/chinook, on the public database."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.long

EXAMPLE = Path(__file__).parents[2] / "examples/chinook"


@pytest.fixture
def store(any_blank, public_data):
    any_blank.legacy((public_data / "chinook.sql").read_text(encoding="utf-8-sig"))
    any_blank.setenv(AC15_MAPPING=EXAMPLE / "mapping.toml")
    any_blank.passes("ddl")
    any_blank.target("USE music_store")
    yield any_blank
    any_blank.legacy("DROP DATABASE Chinook")
    any_blank.target("DROP DATABASE music_store")


def test_the_readme_moves_every_invoice_to_the_cent_and_undoes_it(store):
    *commands, last = re.findall(r"^ac15 (.+)", (EXAMPLE / "README.md").read_text(), re.M)
    *_, verified = [store.passes(*command.split(), "--json") for command in commands]
    assert verified.tables("rows") == {
        "employee": (8,),
        "customer": (59,),
        "product": (3503,),
        "invoice": (412,),
        "invoice_line": (2240,),
    }
    for table in ("invoice", "invoice_line"):
        ((total,),) = verified.tables("money")[table]
        assert (total["legacy"], total["target"], total["drift"]) == ("2328.60", "2328.60", "0.00")
    assert store.target("SELECT COUNT(*), SUM(total_cents), MAX(id) FROM invoice") == [
        ("412", "232860", "412")
    ]
    assert store.target(
        "SELECT last_name, LEFT(customer.id, 10), issued_at, street, state, total_cents "
        "FROM invoice JOIN customer ON customer.id = customer_id WHERE invoice.id = 1"
    ) == [
        ("Köhler", "01KDVDNA00", "2021-01-01 00:00:00.000", "Theodor-Heuss-Straße 34", None, "198")
    ]
    store.passes(*last.split())
    assert store.target.contents() == {}


def test_a_customer_brings_its_parent_rows_and_shares_them_with_other_samples(store):
    def staff():
        return store.target("SELECT id, manager_id FROM employee ORDER BY id")

    assert store.passes("map", "--json").tables("inserted") == {
        "employee": (3,),
        "customer": (1,),
        "product": (38,),
        "invoice": (7,),
        "invoice_line": (38,),
        "legacy_customer": (1,),
    }
    assert staff() == [("1", None), ("2", "1"), ("3", "2")]
    store.passes("idem")
    store.passes("map", "--param", "customer=2")
    store.passes("verify")
    store.passes("clean")
    assert staff() == [("1", None), ("2", "1"), ("5", "2")]
    store.passes("verify", "--param", "customer=2")

    store.target("UPDATE employee SET title = 'general manager' WHERE id = 1")
    failed = store.refuses(1, "verify", "--param", "customer=2", "--json")
    assert failed.findings == [("employee", "title", "differing", 1)]
    store.passes("map", "--param", "customer=2", "--overwrite")

    # Deleting the invoice would cascade into this line.
    store.target("INSERT INTO product VALUES (9000, 'Gift card', 500)")
    store.target("INSERT INTO invoice_line VALUES (9000, 1, 9000, 500, 1)")
    refused = store.refuses(1, "clean", "--param", "customer=2", "--force", "--json")
    assert refused.findings == [("invoice", None, "in_use", 1)]
    store.target("DELETE FROM invoice_line WHERE id = 9000")
    store.passes("clean", "--param", "customer=2")
    assert store.target.contents() == {"product": [("9000", "Gift card", "500")]}
