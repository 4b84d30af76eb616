"""Text ids that legacy's collation treats as equal are one party or two, as the file says."""

import pytest
from small_tables import edit_mapping, fails, migrates, section, warned

pytestmark = pytest.mark.servers

IDENTITY = """
[params]
user = ["ACME"]
[identities.party]
table = "ids"
legacy_id = "old"
canonical_id = "new"
mint = { namespace = "party", at = 2026-01-01T00:00:00Z }
"""
CODE = "code VARCHAR(9) COLLATE utf8mb4_general_ci"
PARTIES = "SELECT COUNT(*), COUNT(DISTINCT code) FROM inv"


def customers(site, other, stored="COLLATE utf8mb4_bin", batch=1):
    site.target(f"CREATE TABLE ids (old VARCHAR(9) {stored} PRIMARY KEY, new CHAR(26) NOT NULL)")
    sides = f"id INT PRIMARY KEY, {CODE}", "id INT PRIMARY KEY, code CHAR(26)"
    sample = 'sample = { column = "code", param = "user" }'
    rule = 'rule = "identity", of = "party"'
    site.use_mapping(
        IDENTITY
        + section(site, *sides, "(1, 'ACME'), (2, 'solo')", name="cust", more=sample, code=rule)
        + section(
            site, *sides, f"(1, 'ACME'), (2, '{other}')",
            name="inv", more=f"{sample}\nbatch = {batch}", code=rule,
        )
    )  # fmt: skip


def choose(site, choice):
    edit_mapping(site, "mint =", f'equal_ids = "{choice}"\nmint =')


@pytest.mark.parametrize("other", ["acme", "ÁCME", "ACME "])
def test_equal_ids_are_refused_until_the_file_makes_them_one(blank, other):
    customers(blank, other, stored="")
    refused = blank.refuses(1, "map", "--all").out
    assert f"legacy {other!r}, equal to 'ACME'" in refused and 'equal_ids = "one"' in refused
    assert ("code", "equal_ids", 1) in fails(blank, "map")
    migrates(blank, "--user", "solo")
    choose(blank, "one")
    assert warned(blank, "map") == warned(blank, "verify") == [("inv", "respelled")]
    assert blank.target(PARTIES) == [("2", "1")]
    blank.passes("clean", "--all")
    assert blank.target.contents() == {}


def test_the_file_may_keep_them_apart_if_the_identitys_table_can(any_blank):
    site = any_blank
    customers(site, "acme", stored="")
    choose(site, "apart")
    assert fails(site, "map", "--all") == [("old", "clash", 1)]
    site.target("ALTER TABLE ids MODIFY old VARCHAR(9) COLLATE utf8mb4_bin")
    migrates(site, "--user", "acme")
    migrates(site, "--all")
    site.passes("clean", "--user", "acme")
    site.passes("verify", "--all")
    assert site.target(PARTIES) == [("2", "2")]


def test_an_equal_id_in_another_batch_is_found(blank):
    customers(blank, "acme", batch=2)
    assert fails(blank, "map", "--all") == [("code", "equal_ids", 1)]


def test_the_stored_id_wins_and_storing_every_variant_ends_the_refusal(any_blank):
    site = any_blank
    customers(site, "ACME")
    site.target("INSERT INTO ids VALUES ('acme', 'issued')")
    assert ("code", "equal_ids", 2) in fails(site, "map", "--all")
    site.target("INSERT INTO ids VALUES ('ACME', 'issued')")
    migrates(site, "--all")
    site.target("DELETE FROM ids WHERE old = 'ACME'")
    choose(site, "one")
    migrates(site, "--all")
    assert site.target("SELECT DISTINCT code FROM inv") == [("issued",)]


@pytest.mark.parametrize("key_rule", ["copy", "text"])
def test_a_reference_does_not_become_null_over_a_difference_in_case(blank, key_rule):
    numbered = f"id INT AUTO_INCREMENT PRIMARY KEY, {CODE} NOT NULL UNIQUE"
    parent = section(
        blank, f"{CODE} PRIMARY KEY", numbered, "('acme')",
        name="p", key=["code"], more='generated = "id"', id=None, code=f'rule = "{key_rule}"',
    )  # fmt: skip
    child = section(
        blank, f"id INT PRIMARY KEY, {CODE}", "id INT PRIMARY KEY, code INT",
        "(1, 'ACME'), (2, 'gone')", code='rule = "reference", of = "p", unmapped = "null"',
    )  # fmt: skip
    blank.use_mapping(parent + child)
    assert fails(blank, "map") == [("code", "equal_ids", 1)]
    edit_mapping(blank, 'of = "p"', 'of = "p", equal_ids = "one"')
    migrates(blank)
    assert blank.target("SELECT code FROM t ORDER BY id") == [("1",), (None,)]
