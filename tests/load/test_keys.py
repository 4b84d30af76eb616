"""UUIDs, binary canonical ids, and references to a key of several columns."""

import pytest
from small_tables import cannot_run, edit_mapping, fails, migrates, section, warned

pytestmark = pytest.mark.servers

UUID = "6ccd780c-baba-1026-9564-5b8c656024db"
SWAPPED = "1026BABA6CCD780C95645B8C656024DB"
IDENTITY = """[identities.user]
table = "ids"
legacy_id = "old"
canonical_id = "new"
entity = {{ table = "users", id = "id" }}
mint = {{ namespace = "ac15-fixture:user", at = 2026-01-01T00:00:00Z, format = "{}" }}
"""


def minting(site, form, stored):
    user = "REFERENCES users (id)"
    site.target(
        f"CREATE TABLE users (id {stored} PRIMARY KEY);"
        f"CREATE TABLE ids (old int PRIMARY KEY, new {stored}, FOREIGN KEY (new) {user})"
    )
    text = section(
        site, "id int PRIMARY KEY, who int",
        f"id int PRIMARY KEY, who {stored}, UNIQUE (who, id), FOREIGN KEY (who) {user}",
        "(1, 53691), (2, 395)", more='sample = { column = "who", param = "user" }',
        who='rule = "identity", of = "user"',
    )  # fmt: skip
    site.use_mapping(f"[params]\nuser = [53691]\n{IDENTITY.format(form)}{text}")


@pytest.mark.parametrize(
    ("form", "stored", "minted"),
    [
        ("ulid", "binary(16)", "019B76DAA800465E7D7DDA8B8129B19E"),
        ("uuid7", "binary(16)", "019B76DAA800765EBD7DDA8B8129B19E"),
        ("uuid7", "char(36)", "019b76da-a800-765e-bd7d-da8b8129b19e"),
    ],
)
def test_a_minted_id_takes_its_columns_form(any_blank, form, stored, minted):
    site, shown = any_blank, "HEX({})" if "binary" in stored else "{}"
    minting(site, form, stored)
    assert migrates(site)["identities"][0]["verified"] == 1
    assert site.target(f"SELECT {shown.format('who')} FROM t") == [(minted,)]
    migrates(site, "--all")
    site.target("SET foreign_key_checks = 0")
    for table, column in (("ids", "new"), ("users", "id"), ("t", "who")):
        site.target(
            f"UPDATE {table} SET {column} = CONCAT(LEFT({column}, LENGTH({column}) - 1), 'f')"
        )
    assert fails(site, "verify", "--all") == [("new", "wrong_identity", 2)]


def test_a_ulid_in_a_column_for_uuids_warns(blank):
    minting(blank, "ulid", "char(36)")
    assert warned(blank, "check") == warned(blank, "map") == [("ids", "not_a_uuid")]


def test_a_sample_brings_a_parent_whose_uuid_legacy_writes_in_another_form(blank):
    more = 'sample = { column = "id", param = "n" }\nlinks = [{ columns = "up", to = "p" }]'
    blank.use_mapping(
        "[params]\nn = [1]\n"
        + section(
            blank, "id binary(16) PRIMARY KEY", "id char(36) PRIMARY KEY",
            f"(X'{SWAPPED}'), (X'{'00' * 16}')", name="p", more="sample.referenced = true",
            id='rule = "uuid", swapped = true',
        )
        + section(
            blank, "id int PRIMARY KEY, up text", "id int PRIMARY KEY, up char(36)",
            f"(1, '{UUID.upper()}'), (2, '{'1' * 32}')", more=more, up='rule = "uuid"',
        )
    )  # fmt: skip
    migrates(blank)
    assert blank.target("SELECT p.id, t.up FROM p, t") == [(UUID, UUID)]
    assert fails(blank, "map", "--all") == [("up", "orphan", 1)]
    blank.target("ALTER TABLE t MODIFY up char(36) CHARSET latin1")
    assert "the same collation" in cannot_run(blank, "map")


KEY = "firm varchar(9), day date, no int, tag varbinary(2)"


@pytest.fixture
def composite(any_blank):
    site, parts = any_blank, '["firm", "day", "no", "tag"]'
    text = section(
        site, f"{KEY}, PRIMARY KEY (firm, day, no, tag)",
        f"id int AUTO_INCREMENT PRIMARY KEY, {KEY}, UNIQUE (firm, day, no, tag)",
        "('a,%2C', '2020-01-01', 1, X'FF'), ('b', '2020-01-01', -2, '')", name="p",
        key=("firm", "day", "no", "tag"), id=None,
        more='generated = "id"\nsample.referenced = true',
    )  # fmt: skip
    text += section(
        site, f"id int PRIMARY KEY, {KEY}",
        "id int PRIMARY KEY, up int, UNIQUE (up, id), FOREIGN KEY (up) REFERENCES p (id)",
        "(1, 'b', '2020-01-01', -2, ''), (2, 'a,%2C', '2020-01-01', 1, X'FF'), "
        "(3, 'b', NULL, 1, '')", more='sample = { column = "id", param = "n" }', up=None,
    )  # fmt: skip
    site.use_mapping(
        f'[params]\nn = [1]\n{text}up = {{ rule = "reference", from = {parts}, of = "p" }}\n'
    )
    return site


def test_a_reference_finds_a_parent_by_all_of_its_key(composite):
    site, pairs = composite, "SELECT t.id, firm FROM t LEFT JOIN p ON p.id = up ORDER BY 1"
    migrates(site)
    assert site.target("SELECT firm FROM p") == [("b",)]
    migrates(site, "--all")
    assert site.target(pairs) == [("1", "b"), ("2", "a,%2C"), ("3", None)]
    site.target("UPDATE t SET up = 3 - up")
    assert fails(site, "verify", "--all") == [("up", "differing", 2)]
    site.legacy("INSERT INTO t VALUES (4, 'B', '2020-01-01', -2, '')")
    assert fails(site, "plan", "--all") == [("up", "unmapped", 1)]
    edit_mapping(site, ', of = "p"', ', of = "p", unmapped = "null"')
    assert "differs from its parent's only in case" in cannot_run(site, "map")
    edit_mapping(site, '"no", "tag"], of', '"no"], of')
    assert "one column for each key column of p, in order" in cannot_run(site, "map")


@pytest.mark.parametrize("key", [("bank", "no"), ("bank",)])
def test_a_reference_follows_a_key_that_was_itself_looked_up(any_blank, key):
    site, numbered = any_blank, "id int AUTO_INCREMENT PRIMARY KEY"
    pointing = f'{{ rule = "reference", from = {list(key)}, of = "account" }}'
    site.use_mapping(
        section(
            site, "no int PRIMARY KEY", f"{numbered}, no int NOT NULL UNIQUE", "(-5), (1), (2)",
            name="bank", key=("no",), more='generated = "id"', id=None,
        )
        + section(
            site, "bank int PRIMARY KEY, no int",
            f"{numbered}, bank int, no int, UNIQUE ({','.join(key)})",
            "(-5, 7), (1, 7), (2, 7)", name="account", key=key, more='generated = "id"', id=None,
            bank='rule = "reference", of = "bank"',
        )
        + section(
            site, f"id int PRIMARY KEY, {' int, '.join(key)} int", "id int PRIMARY KEY, up int",
            f"({', '.join('127'[: len(key) + 1])})", more="batch = 2", up=None,
        )
        + f"up = {pointing}\n"
    )  # fmt: skip
    migrates(site, "--all")
    migrates(site, "--all", "--batch", 2)
    path = "t JOIN account a ON a.id = up JOIN bank ON bank.id = a.bank"
    assert site.target(f"SELECT bank.no FROM {path}") == [("2",)]
    site.passes("mutate", "--all", "--batch", 2)
    site.target("UPDATE t SET up = up - 1")
    assert fails(site, "verify2", "--all") == [("up", "differing", 1)]


@pytest.mark.parametrize(
    ("kind", "value", "rule"),
    [
        ("binary(16)", f"X'{SWAPPED}'", 'rule = "uuid", swapped = true'),
        ("char(32)", f"'{UUID.upper().replace('-', '')}'", 'rule = "uuid"'),
    ],
    ids=["swapped", "text"],
)
def test_a_reference_follows_a_key_that_is_a_converted_uuid(any_blank, kind, value, rule):
    site = any_blank
    site.use_mapping(
        "[params]\nn = [1]\n"
        + section(
            site, f"id {kind} PRIMARY KEY", "n int AUTO_INCREMENT PRIMARY KEY, id char(36) UNIQUE",
            f"({value})", name="p", more='generated = "n"\nsample.referenced = true', id=rule,
            n=None,
        )
        + section(
            site, f"id int PRIMARY KEY, up {kind}", "id int PRIMARY KEY, up int", f"(1, {value})",
            more='sample = { column = "id", param = "n" }',
            up='rule = "reference", of = "p", unmapped = "null"',
        )
    )  # fmt: skip
    migrates(site)
    assert site.target("SELECT p.id FROM t JOIN p ON n = up") == [(UUID,)]
    site.target("UPDATE t SET up = NULL")
    assert fails(site, "verify") == [("up", "differing", 1)]
