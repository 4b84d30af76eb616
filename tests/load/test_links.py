"""A link binds the rows of the section that declares it, and not those of its neighbours."""

import pytest
from small_tables import fails, migrates, section

PAYMENT = "id INT PRIMARY KEY, kind VARCHAR(9), settles INT"


def payments(site, more="", parents=""):
    """Payment 1 settles invoice 1, payment 2 bill 2. Number 5 is both an invoice and a bill."""
    rows = "(1, 'invoice', 1), (2, 'bill', 2), (3, 'invoice', 5)"
    site.legacy(f"CREATE TABLE payment ({PAYMENT}); INSERT INTO payment VALUES {rows}")
    site.target(f"CREATE TABLE payment ({PAYMENT})")
    site.use_mapping(
        "[params]\nuser = [3]\n"
        + "".join(
            section(site, "id INT PRIMARY KEY", rows=f"({row_id}), (5)", name=kind, more=parents)
            + f"""[tables.of_{kind}]
            from = "payment"
            into = "payment"
            key = ["id"]
            where = "kind = '{kind}'"
            target_where = "payment.kind = '{kind}'"
            links = [{{ columns = ["settles"], to = "{kind}" }}]
            columns = {{ id = "id", kind = "kind", settles = "settles" }}
            {more}
            """
            for kind, row_id in (("invoice", 1), ("bill", 2))
        )
    )
    return site


@pytest.mark.parametrize("more", ["", "set_aside = { orphan = 5 }"])
def test_no_payment_is_an_orphan_of_the_other_section_s_link(blank, more):
    migrates(payments(blank, more), "--all")
    assert blank.target("SELECT id FROM payment ORDER BY id") == [("1",), ("2",), ("3",)]
    blank.passes("clean", "--all")
    assert blank.target.contents() == {}


def test_a_real_orphan_is_found_once(blank):
    payments(blank).legacy("INSERT INTO payment VALUES (4, 'bill', 1)")
    assert blank.run("map", "--all", "--json").findings == [("of_bill", "settles", "orphan", 1)]


def test_a_sample_brings_only_the_parents_that_its_rows_point_to(blank):
    sample = 'sample = { column = "id", param = "user" }'
    migrates(payments(blank, sample, parents="sample = { referenced = true }"))
    assert (blank.target("SELECT * FROM invoice"), blank.target("SELECT * FROM bill")) == (
        [("5",)],
        [],
    )


def test_a_parent_is_kept_for_a_row_that_no_section_claims_and_not_for_a_neighbour_s(blank):
    migrates(payments(blank), "--all")
    blank.target("INSERT INTO payment VALUES (9, 'refund', 5)")
    blank.legacy("DELETE FROM bill WHERE id = 5")
    assert fails(blank, "map", "--all", "--prune") == [(None, "in_use", 1)]
    blank.target("DELETE FROM payment WHERE id = 9")
    blank.passes("map", "--all", "--prune")
    assert blank.target("SELECT * FROM bill") == [("2",)]
