"""`init` drafts a join or a pivot for a column that the section's own table lacks."""

import re
import tomllib

import pytest
from sites import LEGACY, TARGET
from small_tables import migrates

OLD = """
CREATE TABLE wp_posts (ID int PRIMARY KEY, post_date datetime, customer_id int);
CREATE TABLE customers (id int PRIMARY KEY, email varchar(40), name varchar(40), status int);
CREATE TABLE wp_postmeta (meta_id int PRIMARY KEY, post_id int, meta_key varchar(40),
  meta_value longtext, KEY (post_id));
INSERT INTO wp_posts VALUES (1, '2025-01-01', 7), (2, '2025-01-02', 7);
INSERT INTO customers VALUES (7, 'ida@example.org', 'Ida', 1);
INSERT INTO wp_postmeta VALUES (1, 1, '_order_total', '4.250,75'), (2, 2, '_order_total', '2.300'),
  (3, 1, '_order_currency', 'EUR'), (4, 2, '_order_currency', 'JPY'), (5, 1, '_billing_city', 'Ulm')
"""
NEW = """CREATE TABLE orders (id int PRIMARY KEY, email varchar(40), customer_name varchar(40),
  status int, billing_city varchar(40), total_minor bigint NOT NULL)"""


@pytest.mark.parametrize("is_one_database", [False, True])
def test_a_shop_s_draft_maps_once_its_questions_are_answered(blank, is_one_database):
    blank.legacy(OLD)
    new = blank.legacy if is_one_database else blank.target
    new(NEW)
    target = [LEGACY, "--same-database"] if is_one_database else [TARGET]
    blank.passes("init", "--legacy", LEGACY, "--target", *target, "--pair", "wp_posts=orders")
    text = (blank.folder / "mapping.toml").read_text(encoding="utf-8")
    draft = tomllib.loads(text)
    section = draft["tables"]["orders"]
    assert section["join"] == {
        "postmeta": {
            "table": "wp_postmeta",
            "on": {"post_id": "ID"},
            "name": "meta_key",
            "value": "meta_value",
        },
        "customer": {"table": "customers", "on": {"id": "customer_id"}},
    }
    assert section["columns"]["total_minor"] == {
        "rule": "money",
        "from": "postmeta._order_total",
        "currency": "postmeta._order_currency",
    }
    assert "status" not in section["columns"]  # a customer's status is not an order's
    assert any("total_minor: 1 of 2 rows have a comma." in asked for asked in section["questions"])
    assert "no partner" not in text

    text = re.sub(r"^questions = \[.*?^\]\n", "", text, flags=re.M | re.S)
    text = text.replace('# ignore = ["post_date"]', 'ignore = "post_date"\ngenerated = "status"')
    marks = 'decimal_mark = ",", thousands_mark = "."'
    blank.use_mapping(text.replace('rule = "money"', f'rule = "money", {marks}'))
    migrates(blank, "--all")
    assert new("SELECT * FROM orders") == [
        ("1", "ida@example.org", "Ida", None, "Ulm", "425075"),
        ("2", "ida@example.org", "Ida", None, None, "2300"),
    ]
