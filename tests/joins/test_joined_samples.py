"""A masked sample keeps a joined table's amounts, and nothing else of it."""

from decimal import Decimal

import pytest
from bills import FACT, LINES, SUM, TOTAL, with_bills
from saving import add_to_mapping, saved_as_suggested, saved_rows
from small_tables import edit_mapping


def test_a_masked_sample_keeps_no_number_of_a_name_that_holds_no_money(blank):
    with_bills(
        blank, FACT, TOTAL, 'columns.mail = { rule = "text", from = "fact.prefs", path = "$.a" }'
    )
    edit_mapping(blank, 'columns.id = "id"', 'columns.id = "id"\ncolumns.phone = "fact.phone"')
    blank.target("ALTER TABLE bill ADD phone text")
    blank.legacy(
        """INSERT INTO fact VALUES (8, 1, 'prefs', '{"a": 1}'), (9, 1, 'phone', '4917155501')"""
    )
    saved_as_suggested(blank, "--all")
    said = {name: value for _, _, name, value in saved_rows("fact")}
    assert (said["total"], len(said["phone"])) == ("4", 10)
    assert said["phone"] != "4917155501"


@pytest.mark.parametrize("kind", ["bigint", "decimal(20,0)", "text"])
def test_each_name_is_masked_like_a_column_of_its_own(blank, kind):
    rules = [
        'columns.mail = { rule = "text", from = "fact.phone" }',
        'columns.dob = { rule = "datetime", from = "fact.dob", unit = "seconds" }',
        'columns.paid = { rule = "datetime", from = "fact.paid", unit = "seconds" }',
    ]
    with_bills(blank, FACT, TOTAL, *rules[: 3 if kind == "bigint" else 1])
    if kind == "bigint":
        blank.target("ALTER TABLE bill ADD dob datetime, ADD paid datetime")
    blank.legacy(
        f"DELETE FROM fact; ALTER TABLE fact MODIFY said {kind}; INSERT INTO fact VALUES "
        "(1, 1, 'total', 714), (2, 1, 'phone', 4917155501), (3, 1, 'dob', 864000000), "
        "(4, 1, 'paid', 864000000)"
    )
    blank.setenv(AC15_MASK_KEY="a key that repeats")
    masks, _ = saved_as_suggested(blank, "--all")
    assert masks["fact.said"] == {"by": "name", "keep": ["total"], "else": "scramble"}
    said = {name: int(value) for _, _, name, value in saved_rows("fact")}
    assert said["total"] == 714
    assert (said["phone"] - 4917155501) % 86400  # it is not moved like a date
    if kind == "bigint":
        assert (said["dob"] % 86400, said["paid"] % 86400) == (0, 0)
        assert len({said["dob"], said["paid"], 864000000}) == 3


@pytest.mark.parametrize("kind", ["bigint", "float"])
def test_a_number_that_another_join_reads_from_the_column_of_amounts_is_masked(blank, kind):
    joins = (
        f'join.{name} = {{ table = "fact", on = {{ doc = "id" }}, where = "{where}" }}'
        for name, where in (("fact", "name > 'p'"), ("pin", "name < 'p'"))
    )
    pin = 'columns.pin = { rule = "integer", from = "pin.said" }'
    with_bills(blank, *joins, TOTAL.replace("total", "said"), pin)
    blank.target("ALTER TABLE bill ADD pin int")
    blank.legacy(
        f"DELETE FROM doc WHERE id > 1; DELETE FROM fact; ALTER TABLE fact MODIFY said {kind};"
        "INSERT INTO fact VALUES (1, 1, 'total', 204527.05), (2, 1, 'code', 491715)"
    )
    saved_as_suggested(blank, "--all")
    total, pin = (Decimal(row[3]) for row in saved_rows("fact"))
    assert (int(total), pin == 491715) == (204527, False)


def test_amounts_in_text_that_are_added_up_stay_in_a_masked_sample(blank):
    with_bills(blank, LINES, SUM)
    blank.legacy("ALTER TABLE line MODIFY price text")
    blank.target("CREATE TABLE sold (doc int PRIMARY KEY, cents int)")
    add_to_mapping(
        blank,
        """
        [tables.sold]
        from = "line"
        group_by = "doc"
        key = "doc"
        ignore = ["n", "money"]
        columns.doc = "doc"
        columns.cents = { rule = "money", from = "price", aggregate = "sum", scale = 2 }""",
    )
    saved_as_suggested(blank, "--all")
    assert [row[2] for row in saved_rows("line")] == ["0.005", "0.005", "1.5"]
