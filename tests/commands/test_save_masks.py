"""What `save` suggests, what a scrambled column preserves, and the last search for leaks."""

import json
from pathlib import Path

import pytest
from saving import add_to_mapping, files, loaded, saved_as_suggested, saved_rows
from small_tables import cannot_run, one_table

from fixture.commands.save.masking.columns import as_mojibake

pytestmark = pytest.mark.long

SAMPLE = 'sample = { column = "id", param = "user" }'


@pytest.fixture(autouse=True)
def _one_key(blank):
    blank.setenv(AC15_MASK_KEY="key")


def text_of_folder():
    return b"".join(files().values()).decode()


def test_each_column_gets_the_suggestion_that_its_use_allows(blank):
    one_table(
        blank,
        "id INT PRIMARY KEY, sum DECIMAL(9,2), fee TEXT, state TINYINT, age TINYINT, shop_id INT, "
        "名 CHAR(9), sex ENUM('f', 'm'), no CHAR(32), due DATETIME, photo BLOB, pin INT NOT NULL",
        "id INT PRIMARY KEY, sum DECIMAL(9,2), fee DECIMAL(9,2), state TINYINT, age TINYINT, "
        "shop_id INT, 名 CHAR(9), sex ENUM('f', 'm'), no CHAR(32)",
        "(1, 1.5, '2.50', 2, 41, 70123, '张三', 'm', MD5(1), '2020-01-01', X'ffd8ff', 1234), "
        "(2, 0, 'ask Ann', 2, 41, 70123, NULL, 'm', MD5(2), '2999-01-01', NULL, 1234)",
        more='ignore = ["due", "photo", "pin"]\nwhere = "due < NOW()"',
        sum='rule = "money"',
        fee='rule = "money"',
        no='rule = "biz_no"',
        名=None,
    )
    add_to_mapping(blank, '"名" = "名"')
    suggested, _ = saved_as_suggested(blank, "--all")
    assert suggested == {
        "t.state": "keep",
        "t.age": "scramble",
        "t.shop_id": "keep",
        "t.名": "scramble",
        "t.sex": {"value": "f"},
        "t.no": "keep",
        "t.due": "scramble",
        "t.photo": "null",
        "t.pin": {"value": 0},
    }
    assert [row[:8] + row[10:] for row in saved_rows("t")] == [
        [1, "1.50", "2.50", 2, 48, 70123, "厮锓", "f", None, 0],
        [2, "0.00", "nni Vcq", 2, 48, 70123, None, "f", None, 0],
    ]
    first = files()
    blank.passes("save", "sample", "--all")
    assert files() == first
    assert [path.name for path in Path().iterdir() if "sample" in path.name] == ["sample"]


def test_what_sql_compares_with_stays_so_the_copy_takes_the_same_branches(blank):
    one_table(
        blank,
        "id INT PRIMARY KEY, tier CHAR(6), mail CHAR(20), points INT, born DATE, rate CHAR(9)",
        rows="(1, 'gold ', 'ann@example.org', 45000, '1984-07-23', 'rate_1'), "
        "(2, 'Ann', 'bob@test.example', 45001, '2000-01-02', 'Ann'), "
        "(3, 'B', 'cy@example.org', 44999, '1999-12-30', NULL)",
        more="where = \"mail NOT LIKE '%@test.example'\"",
    )
    blank.legacy("""CREATE FUNCTION kind(n INT) RETURNS TEXT READS SQL DATA BEGIN
        DECLARE v TEXT; SELECT TRIM(tier) INTO v FROM t WHERE id = n; -- through a variable
        RETURN (SELECT CONCAT_WS(' ', v = 'GOLD', points >= 45000, points = 45000,
            born < '2000-01-01', mail = 'ann@example.org', rate = CONCAT('rate_', n)) FROM t
            WHERE id = n); END""")
    branches = [("1 1 1 1 1 1",), ("0 1 0 0 0 0",), ("0 0 0 1 0",)]
    assert blank.legacy("SELECT kind(id) FROM t") == branches
    saved_as_suggested(blank, "--all")
    assert saved_rows("t") == [
        [1, "gold", "eqk@bmttwhl.rxy", 45000, "1983-07-07", "rate_1"],
        [2, "Cbm", "vpf@test.example", 58258, "2001-01-18", "Cbm"],
        [3, "P", "lx@lwwjvdf.xlj", 37558, "1998-12-13", None],
    ]
    assert "ann@" not in text_of_folder()
    with loaded(blank) as copy:
        assert copy("SELECT kind(id) FROM t") == branches


def test_a_scrambled_column_still_suits_its_rule(blank):
    doc = {"sum": 12.5, "to": "Ann", "on": "2020-03-29", "bob@example.org": {"iban": "DE89"}}
    one_table(
        blank,
        "id INT PRIMARY KEY, sum JSON, at TEXT, unix INT, who CHAR(20) CHARSET latin1, "
        "u BINARY(16), no CHAR(32), kind CHAR(5), tier CHAR(4), php TEXT, n DECIMAL(9,4)",
        "id INT PRIMARY KEY, sum DECIMAL(9,2), at DATETIME, unix TIMESTAMP, who CHAR(20), "
        "u CHAR(36), no CHAR(32), kind INT, tier ENUM('gold', 'iron'), php TEXT, "
        "n DECIMAL(4,2) CHECK (n < 13)",
        f"(1, '{json.dumps(doc)}', '2021-04-20T02:30:00', 86400000, BINARY 'Zoë 李雷', "
        """UNHEX(MD5(1)), MD5(1), 'sale', 'gold', 'a:1:{s:4:"name";s:4:"Zoë";}', 12.5)""",
        sum='rule = "money", path = "$.sum"',
        at='rule = "datetime", from_zone = "Europe/Berlin"',
        unix='rule = "datetime", unit = "seconds"',
        who='rule = "text", repair = "latin1"',
        u='rule = "uuid"',
        no='rule = "biz_no"',
        kind='rule = "code", codes = { sale = 1 }',
    )
    columns = ["sum", "at", "unix", "who", "u", "no", "kind", "tier", "php", "n"]
    add_to_mapping(blank, "[save.mask]\n" + "".join(f't.{c} = "scramble"\n' for c in columns))
    assert blank.passes("save", "sample", "--all", "--json").json["warnings"] == []
    assert dict(zip(columns, saved_rows("t")[0][1:], strict=True)) == {
        "sum": '{"on": "1304-03-12", "to": "Cbm", "sum": 12.5, '
        '"oup@auflymk.ppz": {"iban": "JT02"}}',
        "at": "2019-11-23T02:30:00",
        "unix": 41990400,
        "who": as_mojibake("Pná 珊湿"),
        "u": {"hex": "053e24e8e96d25f209a04c828569e3f4"},
        "no": "053e24e8e96d25f209a04c828569e3f4",
        "kind": "sale",
        "tier": "iron",
        "php": 'a:1:{s:4:"name";s:4:"Doí";}',
        "n": "11.8000",
    }


@pytest.mark.parametrize(
    "select",
    [
        "SELECT d.id, s.v AS total, m.v AS mail FROM doc d JOIN meta s ON s.doc = d.id "
        "AND s.k = '_total' LEFT JOIN meta m ON m.doc = d.id AND m.k = 'mail'",
        pytest.param(
            "SELECT doc AS id, MAX(CASE k WHEN '_total' THEN v END) AS total, "
            "MAX(IF(k = 'mail', v, NULL)) AS mail FROM meta GROUP BY doc",
        ),
        pytest.param(
            "SELECT id, (SELECT SUM(v) FROM meta WHERE doc = doc.id AND k LIKE '%total') + 0 "
            "AS total, '' AS mail FROM doc",
        ),
    ],
    ids=["joins", "pivot", "subquery"],
)
def test_a_key_value_table_keeps_only_its_amounts(blank, select):
    blank.legacy("""CREATE TABLE doc (id INT PRIMARY KEY); INSERT INTO doc VALUES (1);
        CREATE TABLE meta (n INT PRIMARY KEY, doc INT, k VARCHAR(9), v TEXT);
        INSERT INTO meta VALUES (1, 1, '_total', '7.50'), (2, 1, 'mail', 'ida@example.org'),
            (3, 1, 'phone', '13800138000')""")
    blank.target("CREATE TABLE t (id INT PRIMARY KEY, total DECIMAL(9,2), mail TEXT)")
    blank.use_mapping(f"""[tables.t]
        select = "{select}"
        key = ["id"]
        columns = {{ id = "id", mail = "mail", total = {{ rule = "money", from = "total" }} }}""")
    suggested, _ = saved_as_suggested(blank, "--all")
    assert suggested["meta.v"] == {"by": "k", "keep": ["_total"], "else": "scramble"}
    assert [row[3] for row in saved_rows("meta")] == ["7.50", "zrz@tubrrwf.zof", "64908001692"]


@pytest.mark.parametrize(
    ("source", "suggested"),
    [
        ("from = 'meta'\nwhere = \"kind = 'order' AND k = '_total'\"", ["_total"]),
        pytest.param("from = 'totals'", ["_total"]),
        ("from = 'meta'\nwhere = \"k NOT IN ('phone', 'name')\"", None),
    ],
    ids=["where", "view", "no key to go by"],
)
def test_only_the_numbers_that_are_read_as_amounts_stay(blank, source, suggested):
    blank.legacy("""CREATE TABLE meta (id INT PRIMARY KEY, kind CHAR(5), k CHAR(9), v TEXT);
        INSERT INTO meta VALUES (1, 'order', '_total', '7.50'),
            (2, 'order', 'phone', '13800138000'), (3, 'order', 'name', 'Ida');
        CREATE VIEW totals AS SELECT m.* FROM meta o
        JOIN meta m ON m.id = o.id AND m.k = '_total'""")
    blank.target("CREATE TABLE t (id INT PRIMARY KEY, total DECIMAL(9,2))")
    blank.use_mapping(f"""[tables.t]\n{source}
        key = ["id"]
        ignore = ["kind", "k"]
        columns = {{ id = "id", total = {{ rule = "money", from = "v" }} }}""")
    masks, _ = saved_as_suggested(blank, "--all")
    assert masks.get("meta.v", {}).get("keep") == suggested
    assert [row[3] for row in saved_rows("meta")] == ["7.50", "64908001692", "Ygw"]


# Each column with its two values, and SQL that tells them apart.
COMPUTED = [
    ("zip CHAR(5)", "'10115'", "'80331'", "LEFT(zip, 2) = '10'"),
    ("mail TEXT", "'ann@qa1.io'", "'bob@shop.io'", "SUBSTRING_INDEX(mail, '@', -1) = 'qa1.io'"),
    ("de CHAR(10)", "'17.05.2020'", "'27.11.2018'", "STR_TO_DATE(de, '%d.%m.%Y') > '2019-01-01'"),
    ("iso CHAR(10)", "'2020-05-17'", "'2018-11-27'", "iso >= '2019-01-01'"),
    ("tel CHAR(11)", "'13812345678'", "'20912345670'", "tel REGEXP '^1[3-9][0-9]{9}$'"),
    ("ref TEXT", "'DEMO-1'", "'Ann'", "ref REGEXP '^(TEST|DEMO)-[0-9]'"),
    ("payer TEXT", "'Hildegard'", "'Li'", "LENGTH(payer) > 2"),
    ("flags BIGINT", "70001", "70002", "flags & 1 = 1"),
    ("bday DATE", "'1961-03-14'", "'1990-04-15'", "MONTH(bday) = 3"),
    ("due DATE", "'2999-01-05'", "'2020-01-01'", "due > CURDATE()"),
]


@pytest.mark.parametrize("within", ["where", "routine"])
def test_sql_that_computes_with_a_column_gives_the_same_answers_after_masking(blank, within):
    columns, ones, others, conditions = zip(*COMPUTED, strict=True)
    one_table(
        blank,
        f"id INT PRIMARY KEY, {', '.join(columns)}",
        rows=f"(1, {', '.join(ones)}), (2, {', '.join(others)})",
        more=f'where = "{" OR ".join(conditions)}"' if within == "where" else "",
    )
    asked = f"SELECT CONCAT({', '.join(f'({sql})' for sql in conditions)}) FROM t ORDER BY id"
    if within == "routine":
        blank.legacy(f"CREATE PROCEDURE p() {asked}")
    suggested, _ = saved_as_suggested(blank, "--all")
    assert set(suggested.values()) == {"scramble"}
    assert [value for value in ones + others if value.strip("'") in str(saved_rows("t"))] == []
    with loaded(blank) as copy:
        assert copy(asked) == blank.legacy(asked) == [("1" * 10,), ("0" * 10,)]


def test_the_mapping_s_checks_still_pass_on_the_copy(blank):
    one_table(
        blank,
        "id INT PRIMARY KEY, n INT, price DECIMAL(9,2), sum DECIMAL(9,2), years INT",
        "id INT PRIMARY KEY, sum DECIMAL(9,2), born INT",
        "(1, 1200, 1.25, 1500, 1984)",
        more='ignore = ["n", "price"]',
        sum='rule = "money"',
        born=None,
    )
    check = '[[checks]]\nname = "{0}"\non = "{0}"\ntables = ["t"]\n'
    check += 'sql = "SELECT id FROM t WHERE {1}"\n'
    add_to_mapping(blank, 'born = "years"\n' + check.format("legacy", "n * price <> sum"))
    add_to_mapping(blank, check.format("target", "born NOT BETWEEN 1900 AND 2020"))
    saved_as_suggested(blank, "--all")
    ((*kept, year),) = saved_rows("t")
    assert kept == [1, 1200, "1.25", "1500.00"] and 1900 < year < 2020 and year != 1984


def test_constraints_hold_and_give_nothing_away(blank):
    one_table(
        blank,
        "id BIGINT PRIMARY KEY, a DATE, b DATE, CHECK (b >= a), g CHAR(1) CHECK (g IN ('M', 'F')), "
        "taxid BIGINT, mail CHAR(9) NOT NULL, UNIQUE ((LOWER(mail)))",
        "id BIGINT PRIMARY KEY, a DATE, g CHAR(1), taxid BIGINT",
        "(1, '2020-01-09', '2020-12-20', 'M', 55512345, 'x'), "
        "(2, '2020-06-01', '2020-06-03', 'F', 55512346, 'y')",
        more='ignore = ["b", "mail"]\nwhere = "a BETWEEN \'2020-01-01\' AND \'2020-12-31\'"',
    )
    suggested, _ = saved_as_suggested(blank, "--all")
    assert suggested == dict.fromkeys(["t.a", "t.b", "t.taxid", "t.mail"], "scramble") | {
        "t.g": {"value": "M"}
    }
    assert [row[1:3] for row in saved_rows("t")] == [
        ["2020-01-19", "2020-12-30"],
        ["2020-06-11", "2020-06-13"],
    ]


@pytest.mark.parametrize(
    "value", ["Ida@Example.org", "DE89 3704 0044 0532 0130 00", "4111-1111-1111-1111"]
)
def test_an_address_an_iban_or_a_card_that_a_mask_lets_through_is_refused(blank, value):
    one_table(blank, "id INT PRIMARY KEY, k TEXT, v TEXT", rows=f"(1, 'a', 'to {value} now')")
    mask = '{ by = "k", keep = ["a"], else = "null" }'
    add_to_mapping(blank, f'[save.mask]\nt.k = "keep"\n"t.v" = {mask}')
    said = cannot_run(blank, "save", "sample", "--all")
    assert said.startswith("Nothing was saved: t.v would hold") and value[:4] not in said
    assert not Path("sample").exists()


def test_a_key_that_is_a_card_number_has_to_be_listed_and_may_be_kept(blank):
    one_table(blank, "id BIGINT PRIMARY KEY", rows="(4111111111111111)")
    assert cannot_run(blank, "save", "sample", "--all").endswith('"t.id" = "scramble"\n')
    add_to_mapping(blank, '[save.mask]\nt.id = "keep"')
    blank.passes("save", "sample", "--all")
    assert saved_rows("t") == [[4111111111111111]]


def test_neither_a_two_column_join_nor_an_unsampled_section_saves_other_owners_rows(blank):
    blank.legacy("""CREATE TABLE bill (id INT PRIMARY KEY, shop INT, user INT);
        CREATE TABLE pay (id INT, shop INT, bill INT); CREATE TABLE back (pay INT, shop INT, n INT);
        CREATE TABLE note (id INT PRIMARY KEY, user INT); INSERT INTO note VALUES (1, 1), (2, 2);
        INSERT INTO bill VALUES (1, 7, 1), (2, 7, 2); INSERT INTO pay VALUES (5, 7, 1), (6, 7, 2);
        INSERT INTO back VALUES (5, 7, 50), (6, 7, 60)""")
    blank.target("CREATE TABLE t (id INT PRIMARY KEY, user INT, n INT); CREATE TABLE note LIKE t")
    blank.use_mapping("""[params]\nuser = [1]\n[tables.t]
        select = '''SELECT b.id, user, n FROM bill b JOIN back r ON r.shop = b.shop
            JOIN pay p ON p.shop = b.shop AND p.bill = b.id AND r.pay = p.id'''
        key = ["id"]
        sample = { column = "user", param = "user" }
        columns = { id = "id", user = "user", n = "n" }
        [tables.note]
        from = "note"
        key = ["id"]
        columns = { id = "id", user = "user", n = "id" }\n""")
    assert "would take all of note" in cannot_run(blank, "save", "sample", "--unmasked")
    add_to_mapping(blank, "[save.tables]\nnote = true")
    blank.passes("save", "sample", "--unmasked")
    assert (saved_rows("pay"), saved_rows("back")) == ([[5, 7, 1]], [[5, 7, 50]])


def test_a_table_that_no_join_leads_to_has_to_be_listed(blank):
    blank.legacy("""CREATE TABLE pay (id INT PRIMARY KEY, payer INT);
        CREATE TABLE person (id INT PRIMARY KEY, n INT);
        INSERT INTO pay VALUES (1, NULL), (2, NULL); INSERT INTO person VALUES (1, 7), (2, 8)""")
    blank.target("CREATE TABLE t (id INT PRIMARY KEY, n INT)")
    blank.use_mapping(f"""[params]\nuser = [1]\n[tables.t]
        select = "SELECT pay.id, n FROM pay JOIN person ON person.id = COALESCE(payer, pay.id)"
        key = ["id"]
        {SAMPLE}
        columns = {{ id = "id", n = "n" }}\n""")
    said = cannot_run(blank, "save", "sample", "--unmasked")
    assert "t reads person, and no join on equal columns" in said
    add_to_mapping(blank, '[save.tables]\nperson = "id = :user"')
    blank.passes("save", "sample", "--unmasked")
    assert saved_rows("person") == [[1, 7]]
    modes = {path.stat().st_mode & 0o777 for path in (Path("sample"), *Path("sample").rglob("*"))}
    assert modes == {0o700, 0o600}
