"""A changed row of a joined table leads `follow` to just the rows that took it."""

import pytest
from following import all_verifies, did, following, resyncs

pytestmark = pytest.mark.servers

MAPPING = """
[tables.bill]
from = "doc"
key = "id"
join.fact = { table = "fact", on = { doc = "id" }, name = "name", value = "said" }
join.buyer = { table = "person", on = { login = "fact.buyer" }, optional = true }
join.lines = { table = "line", on = { doc = "id" }, many = true }
columns.id = "id"
columns.mail = "buyer.mail"
columns.cents = { rule = "money", from = "lines.price", aggregate = "sum", scale = 2 }

[tables.sold]
from = "line"
group_by = "item"
key = "item"
ignore = ["n", "doc"]
columns.item = "item"
columns.cents = { rule = "money", from = "price", aggregate = "sum", scale = 2 }
"""


@pytest.fixture
def bills(logged):
    logged.legacy("""
    CREATE TABLE doc (id int PRIMARY KEY);
    CREATE TABLE fact (n int PRIMARY KEY, doc int, name varchar(9), said text, KEY (doc));
    CREATE TABLE person (login varchar(9) PRIMARY KEY, mail text);
    CREATE TABLE line (n int PRIMARY KEY, doc int, item int, price decimal(9,2), KEY (doc));
    INSERT INTO doc VALUES (1), (2), (3);
    INSERT INTO fact VALUES (1, 1, 'buyer', 'ida'), (2, 2, 'buyer', 'ida'), (3, 3, 'stock', '5');
    INSERT INTO person VALUES ('ida', 'ida@'), ('olaf', 'olaf@');
    INSERT INTO line VALUES (1, 1, 7, 1.5), (2, 1, 8, 2), (3, 2, 8, 4)""")
    logged.target("""
    CREATE TABLE bill (id int PRIMARY KEY, mail text, cents int);
    CREATE TABLE sold (item int PRIMARY KEY, cents int)""")
    logged.use_mapping(MAPPING)
    return logged


def test_a_change_reaches_the_rows_that_took_it_before_and_after(bills):
    with following(bills) as after:
        for sql, done in [
            ("UPDATE person SET mail = 'new@' WHERE login = 'ida'", (0, 2, 0, 0)),
            ("UPDATE fact SET doc = 3 WHERE n = 2", (0, 2, 0, 0)),
            ("UPDATE fact SET said = 'olaf' WHERE n = 1", (0, 1, 0, 0)),
            ("DELETE FROM person WHERE login = 'ida'", (0, 1, 0, 0)),
            ("UPDATE line SET doc = 3, item = 9 WHERE n = 1", (1, 2, 1, 0)),
        ]:
            round_ = after(sql)
            assert (did(round_), resyncs(round_)) == (done, {}), sql
    assert bills.target("SELECT * FROM bill") == [
        ("1", "olaf@", "200"),
        ("2", None, "400"),
        ("3", None, "150"),
    ]
    assert bills.target("SELECT * FROM sold") == [("8", "600"), ("9", "150")]
    all_verifies(bills, [1])


def test_a_name_that_no_rule_reads_costs_nothing(bills):
    with following(bills) as after:
        round_ = after("UPDATE fact SET said = '4' WHERE name = 'stock'")
    assert (did(round_), round_.verified, resyncs(round_)) == ((0, 0, 0, 0), 0, {})


def test_a_row_waits_while_its_name_stands_twice(bills):
    with following(bills) as after:
        assert did(after("INSERT INTO fact VALUES (4, 1, 'buyer', 'olaf')")) == (0, 0, 0, 1)
        assert did(after("DELETE FROM fact WHERE n = 1")) == (0, 1, 0, 0)
    assert bills.target.value("SELECT mail FROM bill WHERE id = 1") == "olaf@"


def test_rows_that_go_by_a_cascade_leave_their_sums(bills):
    bills.legacy("ALTER TABLE line ADD FOREIGN KEY (doc) REFERENCES doc (id) ON DELETE CASCADE")
    with following(bills) as after:
        assert list(resyncs(after("DELETE FROM doc WHERE id = 1"))) == ["sold"]
    assert bills.target("SELECT * FROM sold") == [("8", "400")]


def test_a_cascade_that_goes_on_into_another_joined_table_is_seen(bills):
    bills.legacy("""
    ALTER TABLE line ADD FOREIGN KEY (doc) REFERENCES doc (id) ON DELETE CASCADE;
    ALTER TABLE fact ADD line int, ADD FOREIGN KEY (line) REFERENCES line (n) ON DELETE CASCADE;
    UPDATE fact SET line = 1 WHERE doc = 2""")
    with following(bills) as after:
        assert "bill" in resyncs(after("DELETE FROM doc WHERE id = 1"))
    assert bills.target("SELECT mail FROM bill WHERE id = 2") == [(None,)]


def test_a_name_is_read_as_its_collation_reads_it(bills):
    bills.legacy("ALTER TABLE fact MODIFY name varchar(9) COLLATE latin1_swedish_ci")
    bills.legacy("UPDATE fact SET name = 'buüer' WHERE n = 1")  # in Swedish, ü is y
    bills.use_mapping(MAPPING.replace('"said"', '"said", equal_ids = "one"'))
    with following(bills) as after:
        assert did(after("UPDATE fact SET said = 'olaf' WHERE n = 1")) == (0, 1, 0, 0)
