"""What `ac15 init` drafts for money, ids, documents and times, and that the draft then runs."""

import pytest
from test_init import INIT, answer, drafted

pytestmark = pytest.mark.servers


def openings(section):
    return [question.split("?")[0] for question in section.get("questions", [])]


def migrated(site, *edits):
    answer(site, *edits)
    for command in ("check",), ("map", "--all"), ("verify", "--all"):
        site.passes(*command)
    contents = site.target.contents()
    return {table: rows for table, rows in contents.items() if not table.startswith("ac15_")}


def test_money_gets_its_currency_units_and_sides(blank):
    blank.legacy("""
        CREATE TABLE entry (id int PRIMARY KEY, amount bigint, currency varchar(4), fee double,
            fee_currency char(3), tax_rate decimal(6,4), total_usd decimal(9,2));
        INSERT INTO entry VALUES (1, 1999, 'USD', 10.5, 'JPY', 0.0725, 19.99),
            (2, -500, 'JPY', 1.005, 'usd', 0.1, 3.33), (3, 1234, 'KWD', 2, 'USD', 0, 4.01),
            (4, -150, 'GEMS', NULL, NULL, 0, 0);
        CREATE TABLE item (id int PRIMARY KEY, price_cents int, cost int, fee int, weight int);
        INSERT INTO item VALUES (1, 5, 1250, 3, 1200)""")
    blank.target("""
        CREATE TABLE entry (id int PRIMARY KEY, debit decimal(12,3), credit decimal(12,3),
            fee_minor bigint, tax_rate decimal(6,4), total_usd decimal(9,2));
        CREATE TABLE item (id int PRIMARY KEY, price decimal(9,2), cost decimal(9,2),
            fee decimal(9,2), weight decimal(9,2))""")
    draft = drafted(blank)
    entry, item = draft["tables"].values()
    assert draft["currencies"] == {"JPY": 0, "KWD": 3, "USD": 2, "usd": 2}
    assert openings(draft) == ["currencies: how many places has each of 'GEMS'"]
    assert openings(entry) == [
        "debit, credit: is a positive amount a debit",
        "debit, credit: does legacy count each currency's minor units, so that 1999 is 19.99",
        "fee_minor: does the target count each currency's own minor units",
        "fee_minor: round double half away from zero to each currency's places",
    ]
    assert "2 of 4 rows have more" in entry["questions"][-1]
    assert openings(item) == [
        "price, cost: does legacy count hundredths, so that 1999 is 19.99",
        "fee, weight: does legacy count whole units",
    ]
    text = (blank.folder / "mapping.toml").read_text()
    assert (text.count("half_even"), text.count("from_zone")) == (1, 0)
    assert migrated(blank, ("# GEMS = ?", "GEMS = 1")) == {
        "entry": [
            ("1", "19.990", "0.000", "11", "0.0725", "19.99"),
            ("2", "0.000", "500.000", "101", "0.1000", "3.33"),
            ("3", "1.234", "0.000", "200", "0.0000", "4.01"),
            ("4", "0.000", "15.000", None, "0.0000", "0.00"),
        ],
        "item": [("1", "0.05", "12.50", "3.00", "1200.00")],
    }


def test_uuids_documents_blobs_and_text_times_are_converted(blank):
    blank.legacy("""
        CREATE TABLE doc (id binary(16) PRIMARY KEY, token char(36), hash binary(16), meta text,
            raw blob, body blob, seen varchar(40), stamp binary(14), day int);
        INSERT INTO doc VALUES
            (X'1026BABA6CCD780C95645B8C656024DB', 'F47AC10B-58CC-4372-A567-0E02B2C3D479',
             X'D41D8CD98F00B204E9800998ECF8427E', '{"a": 1}', '[1]', 'été',
             '2024-03-01T12:00:00+02:00', '20180406034959', 20240229);
        INSERT INTO doc (id) VALUES
            (X'1026BABA6CCDF80C95645B8C656024DB'), (X'1026BABA6CCD080C95645B8C656024DB');
        CREATE TABLE page (id int PRIMARY KEY, doc_id binary(16));
        INSERT INTO page VALUES (1, X'1026BABA6CCD780C95645B8C656024DB')""")
    blank.target("""
        CREATE TABLE doc (id char(36) PRIMARY KEY, token binary(16), hash char(32), meta json,
            raw json, body varchar(3), seen datetime, stamp datetime, day date);
        CREATE TABLE page (id int PRIMARY KEY, doc_id char(36),
            FOREIGN KEY (doc_id) REFERENCES doc (id))""")
    doc, page = drafted(blank)["tables"].values()
    rules = [rule["rule"] for rule in doc["columns"].values()]
    assert rules == ["uuid"] * 3 + ["json", "json", "text"] + ["datetime"] * 3
    assert (openings(doc), openings(page)) == (["hash: did UUID_TO_BIN(x, 1) write these"], [])
    assert migrated(blank)["page"] == [("1", "6ccd780c-baba-1026-9564-5b8c656024db")]
    assert blank.target(
        "SELECT HEX(token), hash, meta, raw, body, seen, stamp, day FROM doc WHERE day"
    ) == [
        (
            *("F47AC10B58CC4372A5670E02B2C3D479", "d41d8cd98f00b204e9800998ecf8427e"),
            *('{"a": 1}', "[1]", "été", "2024-03-01 10:00:00", "2018-04-06 03:49:59", "2024-02-29"),
        )
    ]


def test_composite_keys_are_referred_to_and_uuids_minted(blank):
    blank.legacy("""
        CREATE TABLE account (bank char(2), number int, PRIMARY KEY (bank, number));
        INSERT INTO account VALUES ('DE', 1), ('FR', 1);
        CREATE TABLE card (id int PRIMARY KEY, bank char(2), account_number int, user_id int);
        INSERT INTO card VALUES (1, 'FR', 1, 7);
        CREATE TABLE transfer (id int PRIMARY KEY, payer_b char(2), payer_n int, payee_b char(2),
            payee_n int, shop_id int,
            FOREIGN KEY (payer_b, payer_n) REFERENCES account (bank, number),
            FOREIGN KEY (payee_b, payee_n) REFERENCES account (bank, number));
        INSERT INTO transfer VALUES (1, 'FR', 1, 'DE', 1, 7)""")
    blank.target("""
        CREATE TABLE account (id int AUTO_INCREMENT PRIMARY KEY, bank char(2) NOT NULL,
            number int NOT NULL, UNIQUE (number, bank));
        CREATE TABLE user_map (old int PRIMARY KEY, user_id char(36) NOT NULL);
        CREATE TABLE shop_map (old int PRIMARY KEY, shop_id binary(16) NOT NULL);
        CREATE TABLE card (id int PRIMARY KEY, account_id int NOT NULL, user_id char(36));
        CREATE TABLE transfer (id int PRIMARY KEY, payer_id int, payee_id int, shop_id binary(16),
            FOREIGN KEY (payer_id) REFERENCES account (id),
            FOREIGN KEY (payee_id) REFERENCES account (id))""")
    tables = drafted(blank)["tables"]
    assert tables["card"]["columns"]["account_id"]["from"] == ["account_number", "bank"]
    assert [openings(section) for section in tables.values()] == [[], [], []]
    migrated(blank, ("# mint", "mint"))
    assert blank.target("""
        SELECT own.bank, payer.bank, payee.bank, LEFT(user_id, 15), LEFT(HEX(shop_id), 13)
        FROM card, transfer, account own, account payer, account payee
        WHERE (own.id, payer.id, payee.id) = (account_id, payer_id, payee_id)""") == [
        ("FR", "FR", "DE", "019b76da-a800-7", "019B76DAA8007")
    ]


def test_matching_tables_keep_their_ids_and_no_view_is_a_target(blank):
    tables = """
        CREATE TABLE client (id int AUTO_INCREMENT PRIMARY KEY, email varchar(9) NOT NULL UNIQUE);
        CREATE TABLE sale (id {} AUTO_INCREMENT PRIMARY KEY, buyer int, ref int NOT NULL UNIQUE);
        CREATE TABLE tag ({} int AUTO_INCREMENT PRIMARY KEY);"""
    blank.legacy(f"""{tables.format("int", "tag_no")} CREATE TABLE report (id int PRIMARY KEY);
        INSERT INTO client VALUES (40, 'a@b.c'); INSERT INTO sale VALUES (7, 40, 1);
        INSERT INTO tag VALUES (9)""")
    blank.target(f"{tables.format('bigint', 'id')} CREATE VIEW report AS SELECT id FROM sale")
    assert "report is a view" in blank.refuses(2, *INIT, "--pair", "report=report").err
    assert openings(drafted(blank)) == ["Legacy tables with no partner: report. Leave them out"]
    assert migrated(blank) == {
        "client": [("40", "a@b.c")],
        "sale": [("7", "40", "1")],
        "tag": [("9",)],
    }


def test_no_key_is_offered_to_be_cut_and_bad_values_are_counted(blank):
    blank.legacy("""
        CREATE TABLE log (code varchar(9), at datetime(3), slug varchar(9), area varchar(9),
            note varchar(9), meta blob, seen varchar(30), token char(36), price decimal(9,2),
            currency char(3), base_price decimal(9,2));
        INSERT INTO log VALUES
            ('abc', '2024-01-01 00:00:00.5', 'abc', 'abc', 'abc', X'FF', '1/2/24', 'x', 1, NULL, 1),
            ('a', '2024-01-01', 'a', 'a', 'a', '{}', '', NULL, 1, 'BHD', 1)""")
    blank.target("""
        CREATE TABLE place (area varchar(2) PRIMARY KEY);
        CREATE TABLE log (code varchar(2), at datetime, slug varchar(2) UNIQUE, area varchar(2),
            note varchar(2), meta json, seen date, token binary(16), price decimal(9,2),
            base_price decimal(9,2), PRIMARY KEY (code, at),
            FOREIGN KEY (area) REFERENCES place (area))""")
    assert openings(drafted(blank)["tables"]["log"]) == [
        "code, slug, area: 1 of 2 rows are over 2 characters. A key must stay whole: widen it",
        "at: 1 of 2 rows do not fit datetime. A key must stay whole: widen it",
        'note: 1 of 2 rows are over 2 characters. Widen it, or add overflow = "truncate"',
        "meta: 1 of 2 rows are not UTF-8. Convert them in a `select`",
        'meta: 1 of 2 rows are not JSON. Add null_if, as in null_if = [""], or a `where`',
        'seen: 1 of 2 rows hold a zero date or are empty. Add null_if = [""]',
        "seen: 1 of 2 rows are not ISO 8601 times. Add null_if, or a `select`",
        "token: 1 of 2 rows are not UUIDs. Add null_if, or a `where`",
        "price: 1 of 2 rows have an amount and no currency. Give them one in a `select`, "
        "or a `where`",
        "price: decimal(9,2) has too few places for BHD. Widen it",
        "base_price: does currency name its currency",
    ]
