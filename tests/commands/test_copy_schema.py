"""`init --copy-schema` writes a target that holds legacy's rows, on either engine."""

import re
import tomllib
from pathlib import Path

import pytest
from sites import LEGACY, TARGET
from small_tables import cannot_run, migrates, without_questions

SCHEMA = r"""
CREATE TABLE Account (
    id bigint unsigned AUTO_INCREMENT PRIMARY KEY, parent bigint unsigned,
    no char(8) NOT NULL DEFAULT 'it''s', kind enum('a', 'b\\\\c') DEFAULT 'a', flags set('x', 'y'),
    is_open bit(1) DEFAULT 1, big bigint unsigned, small tinyint unsigned DEFAULT 7, weight float,
    balance float(10,3), fee double DEFAULT 0, rate decimal(7,5), doc json, raw blob, notes text,
    born year, opens time, day date, at datetime(3) DEFAULT CURRENT_TIMESTAMP(3),
    seen timestamp NULL ON UPDATE CURRENT_TIMESTAMP, twice int AS (small * 2),
    UNIQUE KEY (no), KEY (notes(5), day DESC), FULLTEXT (notes),
    CONSTRAINT sane CHECK (small < 200),
    FOREIGN KEY (parent) REFERENCES Account (id) ON DELETE SET NULL
) AUTO_INCREMENT = 900;
INSERT INTO Account VALUES (2, NULL, 'b', 'b\\\\c', 'x,y', 0, 18446744073709551615, 199, 0.1,
    204527.05, 1.005, 0.5, '{"a": 1.5}', X'00FF', 'é😀', 2024, '09:30', '2024-02-29',
    '2024-01-01 00:00:00.5', '2024-01-01', DEFAULT);
INSERT INTO Account (id, parent) VALUES (1, 2);
CREATE VIEW open_accounts AS SELECT id FROM Account WHERE is_open;
CREATE PROCEDURE close_all() DO 0
"""
INIT = "init", "--copy-schema", "--legacy", LEGACY, "--target", TARGET


@pytest.fixture(params=["mysql", "postgres"])
def site(request):
    return request.getfixturevalue("blank" if request.param == "mysql" else "pg")


def questions():
    tables = tomllib.loads(Path("mapping.toml").read_text(encoding="utf-8"))["tables"]
    return [question for section in tables.values() for question in section.get("questions", ())]


def accept_all(site):
    text = Path("mapping.toml").read_text(encoding="utf-8")
    site.use_mapping(without_questions(text))


def test_every_type_key_default_and_counter_is_carried(site):
    site.legacy(SCHEMA)
    not_copied = site.passes(*INIT, "--json").json["not_copied"]
    assert not_copied[:2] == ["the procedure close_all", "the view open_accounts"]
    assert [re.sub(r"(numeric|decimal)", "", q.partition(" For more")[0]) for q in questions()] == [
        "balance: is it an amount? It is a float in legacy, and becomes (20,3), "
        "which rounds 0 of 2 rows.",
        "fee: is it an amount? It is a float in legacy, and becomes (19,2), "
        "which rounds 1 of 2 rows.",
    ]
    accept_all(site)
    site.passes("ddl")
    migrates(site, "--all")

    table = '"Account"' if "the CHECK sane of Account" in not_copied else "Account"
    assert site.target(f"SELECT big, balance, fee, twice FROM {table} WHERE id = 2") == [
        ("18446744073709551615", "204527.047", "1.01", "398")
    ]
    site.target(f"DELETE FROM {table} WHERE id = 2; UPDATE {table} SET no = 'c'")
    site.target(f"INSERT INTO {table} (notes) VALUES ('')")
    assert site.target(f"SELECT id, parent, no, kind, small FROM {table} ORDER BY id") == [
        ("1", None, "c", "a", "7"),
        ("900", None, "it's", "a", "7"),
    ]


def test_what_postgresql_cannot_take_is_listed_or_asked_about(pg):
    pg.legacy(SCHEMA)
    pg.legacy(r"""UPDATE Account SET day = 0, notes = 'a\0', opens = '-01:00' WHERE id = 1;
        CREATE TABLE log (n int)""")
    assert pg.passes(*INIT, "--json").json["not_copied"][2:] == [
        "ON UPDATE CURRENT_TIMESTAMP of Account.seen",
        "the expression of Account.twice, whose values are copied",
        "the index of Account on `notes`",
        "the CHECK sane of Account",
        "collations: in PostgreSQL, letter case and accents count",
        "the lower limit of UNSIGNED columns",
        "the lists of members of SET columns",
        "the names of indexes and foreign keys",
    ]
    asked = [re.sub(r" the value .* set_aside =", "", q) for q in questions() if "float" not in q]
    assert asked[:3] == [
        "notes: in 1 of 2 rows { forbidden_character = 1 }?",
        "opens: in 1 of 2 rows { out_of_range = 1 }?",
        "day: in 1 of 2 rows { bad_date = 1 }?",
    ]
    assert asked[3].startswith("key: which columns identify a row?")
    assert 'ON "Account" (substr("notes", 1, 5), "day" DESC)' in Path("target.sql").read_text()


def test_no_file_is_overwritten(blank):
    Path("target.sql").write_text("mine")
    assert "target.sql cannot be created" in cannot_run(blank, *INIT)
    assert not Path("mapping.toml").exists()


def test_names_and_ids_that_postgresql_treats_specially_are_carried(pg):
    pg.legacy("""CREATE TABLE c (id int AUTO_INCREMENT KEY, xmin int, t time(3) DEFAULT '30:00:00',
            KEY (xmin));
        CREATE TABLE c_pkey (id bigint unsigned KEY);
        CREATE TABLE c_id_seq (id bigint unsigned KEY, FOREIGN KEY (id) REFERENCES c_pkey (id));
        INSERT INTO c VALUES (1, 5, '01:00'); INSERT INTO c_pkey VALUES (18446744073709551615);
        INSERT INTO c_id_seq SELECT * FROM c_pkey""")
    assert pg.passes(*INIT, "--json").json["not_copied"] == [
        "the name of c.xmin, which becomes xmin_",
        "the default of c.t",
        "the lower limit of UNSIGNED columns",
        "the names of indexes and foreign keys",
    ]
    pg.use_mapping(Path("mapping.toml").read_text())
    pg.passes("ddl")
    migrates(pg, "--all")
    assert pg.target("SELECT xmin_, c_id_seq.id FROM c, c_id_seq") == [("5", str(2**64 - 1))]


def test_what_a_copy_in_mysql_would_change_is_asked_about(blank):
    blank.legacy("""CREATE TABLE t (id int KEY, price double, total double AS (price * 100) STORED,
        mood enum('😀', 'x')) CHARSET utf8mb4""")
    blank.passes(*INIT)
    assert [question.partition(":")[0] for question in questions()] == ["mood", "price", "total"]
