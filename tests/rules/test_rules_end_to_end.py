"""The rules and sources that the built-in mapping does not use, through map, verify and mutate."""

import re
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs" / "custom-rules.md").read_text(encoding="utf-8")
RULE, USE = re.findall(r"```(?:python|toml)\n(.*?)```", MANUAL, re.S)

LEGACY = r"""
CREATE TABLE sale (
  id int PRIMARY KEY, login varchar(9), price double, fee varchar(12), paid int, seen bigint,
  local datetime, kind varchar(4), done bit(1), extra text, name varchar(30) CHARSET latin1,
  rate varchar(9));
INSERT INTO sale VALUES
  (1, 'ann', 19.99, '1.23455', 1700000000, 1700000000123, '2024-03-01 07:30:00', '入库', 1,
   '{"tax": {"due": 2.675}, "by": "李"}', X'E5BCA0E4B889', '12.5%'),
  (2, 'Ann', -0.125, '-7', -1, 0, '2024-01-01 00:00:00', '出库', 0,
   '{"tax": {"due": "-3"}, "by": null}', 'plain', '100%'),
  (3, '王', NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
CREATE TABLE line (id int PRIMARY KEY, sale_id int, amount decimal(8,3));
INSERT INTO line VALUES (1, 1, 0.335), (2, 1, 1.5), (3, 2, -2.5);
CREATE VIEW sold AS SELECT line.id, login, amount FROM line JOIN sale ON sale.id = sale_id
"""
TARGET = """
CREATE TABLE logins (login varchar(9) COLLATE utf8mb4_bin PRIMARY KEY, account varchar(9));
INSERT INTO logins VALUES ('ann', 'A-1'), ('Ann', 'A-2'), ('王', 'A-3');
CREATE TABLE sale (
  id int PRIMARY KEY, account varchar(9), cents bigint, fee decimal(9,4), paid datetime,
  seen datetime(3), utc datetime, kind enum('inbound', 'outbound'), done boolean, tax decimal(6,2),
  clerk varchar(4), name varchar(9), rate_bp int);
CREATE TABLE line (id int PRIMARY KEY, account varchar(9), yen int);
CREATE TABLE total (sale_id int PRIMARY KEY, amount decimal(8,2))
"""
MAPPING = f"""
[params]
login = ["ann"]

[identities.account]
table = "logins"
legacy_id = "login"
canonical_id = "account"

[tables.line]
from = "sold"
key = ["id"]
sample = {{ column = "account", param = "login" }}
columns.id = "id"
columns.account = {{ rule = "identity", from = "login", of = "account" }}
columns.yen = {{ rule = "money", from = "amount", scale = 0 }}

[tables.total]
select = "SELECT sale_id, SUM(amount) AS amount FROM line GROUP BY sale_id; "
key = ["sale_id"]
columns = {{ sale_id = "sale_id", amount = {{ rule = "money", from = "amount" }} }}

[tables.sale]
from = "sale"
key = ["id"]
sample = {{ column = "account", param = "login" }}

[tables.sale.columns]
id = "id"
account = {{ rule = "identity", from = "login", of = "account" }}
cents = {{ rule = "money", from = "price", scale = 2 }}
fee = {{ rule = "money", from = "fee" }}
paid = {{ rule = "datetime", from = "paid", unit = "seconds", null_if = [0] }}
seen = {{ rule = "datetime", from = "seen", unit = "milliseconds", to_offset = "-03:30" }}
utc = {{ rule = "datetime", from = "local", from_offset = "+08:00" }}
kind = {{ rule = "code", from = "kind", codes = {{ "入库" = "inbound", "出库" = "outbound" }} }}
done = {{ rule = "boolean", from = "done" }}
tax = {{ rule = "money", from = "extra", path = "$.tax.due" }}
clerk = {{ rule = "text", from = "extra", path = "$.by" }}
name = {{ rule = "text", from = "name", repair = "latin1" }}
{USE}"""


def with_shop(site):
    site.legacy(LEGACY)
    site.target(TARGET)
    site.use_mapping(MAPPING)
    (site.folder / "rates.py").write_text(RULE)
    return site


@pytest.fixture
def shop(blank):
    return with_shop(blank)


def test_each_rule_writes_the_right_value_and_verify_notices_any_other(any_blank):
    shop = with_shop(any_blank)
    shop.passes("check")
    shop.passes("map")
    sampled = shop.passes("verify", "--json").tables("rows")
    assert sampled == {"line": (2,), "total": (2,), "sale": (1,)}
    shop.passes("map", "--all")
    assert shop.target("SELECT account, cents, fee, tax, rate_bp FROM sale ORDER BY id") == [
        ("A-1", "1999", "1.2346", "2.68", "1250"),
        ("A-2", "-13", "-7.0000", "-3.00", "10000"),
        ("A-3", None, None, None, None),
    ]
    assert shop.target("SELECT paid, seen, utc FROM sale ORDER BY id") == [
        ("2023-11-14 22:13:20", "2023-11-14 18:43:20.123", "2024-02-29 23:30:00"),
        ("1969-12-31 23:59:59", "1969-12-31 20:30:00.000", "2023-12-31 16:00:00"),
        (None, None, None),
    ]
    assert shop.target("SELECT kind, done, clerk, name FROM sale ORDER BY id") == [
        ("inbound", "1", "李", "张三"),
        ("outbound", "0", None, "plain"),
        (None, None, None, None),
    ]
    lines = [("1", "A-1", "0"), ("2", "A-1", "2"), ("3", "A-2", "-3")]
    assert shop.target("SELECT * FROM line ORDER BY id") == lines
    assert shop.target("SELECT * FROM total ORDER BY sale_id") == [("1", "1.84"), ("2", "-2.50")]
    cents = shop.passes("verify", "--all", "--json").tables("money")["sale"][0][0]
    assert (cents["legacy"], cents["target"], cents["drift"]) == ("19.865", "19.86", "-0.005")
    assert shop.passes("map", "--all", "--json").tables("inserted", "updated")["sale"] == (0, 0)

    shop.target(
        "UPDATE sale SET account = 'a-1', cents = 1998, fee = 1.2345, paid = paid + INTERVAL 1 "
        "SECOND, seen = '2023-11-14 18:43:20', utc = '2024-03-01 07:30:00', kind = 'outbound', "
        "done = 2, tax = 2.67, clerk = '\"李\"', name = '张三 ', rate_bp = 125 WHERE id = 1;"
        "UPDATE line SET yen = -2 WHERE id = 3; DELETE FROM total WHERE sale_id = 2"
    )
    changed = "account cents fee paid seen utc kind done tax clerk name rate_bp"
    assert shop.refuses(1, "verify", "--all", "--json").findings == [
        ("line", "yen", "differing", 1),
        ("total", None, "missing", 1),
        *(("sale", column, "differing", 1) for column in changed.split()),
    ]


@pytest.mark.long
def test_mutate_kills_a_mutant_of_every_column_outside_the_key(shop):
    mutants = shop.passes("mutate", "--all", "--json").json["mutants"]
    assert [mutant for mutant in mutants if mutant["outcome"] == "survived"] == []
    killed = {m["column"] for m in mutants if (m["table"], m["outcome"]) == ("sale", "killed")}
    assert killed >= {column for column, *_ in shop.target("SHOW COLUMNS FROM sale")} - {"id"}


def test_a_value_that_a_rule_cannot_convert_stops_map_before_it_writes(shop):
    shop.legacy(
        "UPDATE sale SET price = 1e18, fee = '1,000', seen = 999999999999999999, kind = '入库 ', "
        "local = '0000-00-00', extra = '{', name = 'café', rate = '12' WHERE id = 1;"
        "UPDATE sale SET rate = '5%\\n' WHERE id = 2"
    )
    assert shop.refuses(1, "map", "--all", "--json").findings == [
        ("sale", "cents", "out_of_range", 1),
        ("sale", "fee", "not_a_number", 1),
        ("sale", "seen", "out_of_range", 1),
        ("sale", "utc", "bad_date", 1),
        ("sale", "kind", "unlisted", 1),
        ("sale", "tax", "bad_json", 1),
        ("sale", "clerk", "bad_json", 1),
        ("sale", "name", "not_mojibake", 1),
        ("sale", "rate_bp", "rejected", 2),
    ]


def test_a_custom_rule_needs_two_sound_halves_that_agree(shop):
    def use(name, good, bad):
        assert RULE.count(good) == 1
        (shop.folder / name).write_text(RULE.replace(good, bad))
        shop.use_mapping(MAPPING.replace("rates.py", name))

    assert len(RULE.splitlines()) <= 20
    for name, good, bad, command, message in (
        ("no_sql.py", "def sql", "def other", "map", "BasisPoints lacks its SQL half"),
        ("no_python.py", "def convert", "def other", "verify", "lacks its Python half"),
        ("no_class.py", "BasisPoints", "Other", "map", "no_class.py:BasisPoints cannot be loaded"),
        ("raises.py", "shape = ", "other = ", "map", "`sql` failed: NameError"),
        ("silent.py", 'return f"CAST', 'f"CAST', "map", "`sql` must return SQL text, not None"),
        ("typo.py", "AS SIGNED", "AS SINGED", "check", "rate_bp: The legacy server"),
        ("number.py", "str(int", "(int", "map", "must return text, not 1250"),
    ):
        use(name, good, bad)
        outcome = shop.refuses(2, command)
        assert message in outcome.out + outcome.err
    use("strict.py", r"(\.[0-9]{1,2})?", "")
    (finding,) = shop.refuses(1, "map", "--json").json["findings"]
    assert (finding["column"], finding["kind"]) == ("rate_bp", "rejected")
    assert finding["examples"] == [{"key": {"id": "1"}, "values": {"legacy": "12.5%"}}]
    use("wrong.py", "]) * 100", "]) * 10")
    shop.passes("map")
    assert shop.refuses(1, "verify", "--json").findings == [("sale", "rate_bp", "differing", 1)]
