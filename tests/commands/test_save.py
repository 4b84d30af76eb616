"""What `save` takes, masks and refuses."""

from pathlib import Path

import pytest
from saving import add_to_mapping, files, loaded, saved_rows
from sites import LEGACY
from small_tables import cannot_run, edit_mapping, one_table, section, warned

from fixture.commands.save import run
from fixture.sandbox.mysql import mysql_server

SAMPLE = 'sample = { column = "id", param = "user" }'
PARAMS = "[params]\nuser = [1]\n"


def test_what_legacy_holds_equal_stays_equal_across_tables(blank):
    blank.use_mapping(
        section(
            blank,
            "code VARCHAR(9) COLLATE utf8mb4_unicode_520_ci PRIMARY KEY, phone BIGINT UNIQUE",
            rows="('Acme', 13800138000), ('acne', 13800138001), ('Søß', 5)",
            key=["code"],
        )
        + "[save.tables]\nbill = true\n[save.mask]\n"
        + "".join(f'{c} = "scramble"\n' for c in ("t.code", "t.phone", "bill.payer", "bill.phone"))
        + 'bill.note = { value = "x" }\nbill.born = "null"'
    )
    blank.legacy(
        "CREATE TABLE bill (payer VARCHAR(9) COLLATE utf8mb4_unicode_520_ci, phone CHAR(11), "
        "note TEXT, born DATE); INSERT INTO bill VALUES ('ACME ', '13800138000', 'hi', NOW()), "
        "('acmé', '13800138000', NULL, NULL), ('acne', '13800138001', '', NULL), "
        "('soss', '5', NULL, NULL)"
    )
    blank.passes("save", "sample", "--all")
    assert not any(b"138001380" in data or b"acme" in data.lower() for data in files().values())
    with loaded(blank) as copy:
        assert copy(
            "SELECT COUNT(*), COUNT(DISTINCT code), GROUP_CONCAT(note), MAX(born) FROM t "
            "JOIN bill ON payer = code AND bill.phone = t.phone"
        ) == [("4", "3", "x,x", None)]


@pytest.mark.parametrize(
    ("column", "mask", "message"),
    [
        ("no", '{ value = "x" }', "the copy would give t.no the fatal case bad_biz_no"),
        ("mail", '{ value = "secret" }', "with mail masked, t refuses a row: Duplicate entry '…'"),
        ("sum", '"scramble"', "t would have different money totals in the copy"),
        ("no", '"null"', "save.mask.t.no: this column cannot be NULL"),
        ("day", '{ by = "mial", keep = [], else = "null" }', "`by` must name another column"),
        ("day", '{ by = "mail", keep = ["a"] }', "else: this key is required"),
        ("mial", '"keep"', "Did you mean 't.mail'?"),
        ("mail", '"hide"', 'give "keep", "scramble", "null" or { value'),
    ],
)
def test_a_mask_that_would_spoil_the_sample_is_refused(blank, column, mask, message):
    one_table(
        blank,
        "id INT PRIMARY KEY, no CHAR(32) NOT NULL, mail CHAR(9) UNIQUE, sum CHAR(9), day DATE",
        "id INT PRIMARY KEY, no CHAR(32), mail CHAR(9), sum DECIMAL(9,2), day DATE",
        "(1, MD5(1), 'secret1', '1234.56', NULL), (2, MD5(2), 'secret2', '7', NULL)",
        no='rule = "biz_no"',
        sum='rule = "money"',
    )
    masks = dict.fromkeys(["no", "mail", "sum", "day"], '"keep"') | {column: mask}
    add_to_mapping(
        blank, "[save.mask]\n" + "".join(f'"t.{c}" = {toml}\n' for c, toml in masks.items())
    )
    said = cannot_run(blank, "save", "sample", "--all")
    assert message in said
    assert "secret" not in said and "c4ca4238" not in said
    assert [path.name for path in Path().iterdir()] == ["mapping.toml"]


def test_a_select_brings_the_rows_that_it_reads_and_no_others(blank):
    blank.legacy(
        "CREATE TABLE bill (id INT PRIMARY KEY, rate INT); INSERT INTO bill VALUES (1, 7), (2, 8);"
        "CREATE TABLE line (bill INT, sum INT); INSERT INTO line VALUES (1, 5), (2, 9), (1, 4);"
        "CREATE TABLE rate (id INT PRIMARY KEY, x INT); INSERT INTO rate VALUES (7, 2), (8, 3);"
        "CREATE TABLE cart (user INT, n INT); INSERT INTO cart VALUES (1, 10), (2, 20);"
        "CREATE TABLE other (secret TEXT); INSERT INTO other VALUES ('secret')"
    )
    blank.target("CREATE TABLE t (id INT PRIMARY KEY, sum INT)")
    blank.use_mapping(f'''{PARAMS}[tables.t]
        select = """SELECT bill.id, SUM(sum * x) AS sum FROM bill
            JOIN line ON line.bill = bill.id JOIN rate ON rate.id = bill.rate GROUP BY bill.id"""
        key = ["id"]
        {SAMPLE}
        columns = {{ id = "id", sum = {{ rule = "integer", from = "sum" }} }}
        [save.tables]
        cart = "user = :user"''')
    assert blank.passes("save", "sample", "--unmasked", "--json").json["saved_empty"] == ["other"]
    assert {table: saved_rows(table) for table in ("bill", "line", "rate", "cart", "other")} == {
        "bill": [[1, 7]],
        "line": [[1, 4], [1, 5]],
        "rate": [[7, 2]],
        "cart": [[1, 10]],
        "other": [],
    }


def with_select(site, select, more=""):
    site.legacy(
        "CREATE TABLE o (n INT PRIMARY KEY, id INT, shop CHAR(2), day DATE);"
        "INSERT INTO o VALUES (1, 2, 'aa', '0000-00-00'), (2, 1, 'aa', '2020-01-01');"
        "CREATE TABLE shop (code CHAR(2) PRIMARY KEY, x INT); INSERT INTO shop VALUES ('aa', 7)"
    )
    site.target("CREATE TABLE t (id INT PRIMARY KEY, x INT, day DATE)")
    site.use_mapping(f"""{PARAMS}[tables.t]
        select = "SELECT id, day, {select}"
        key = ["id"]
        {SAMPLE}
        [tables.t.columns]
        id = "id"
        x = {{ rule = "integer", from = "x" }}
        day = {{ rule = "datetime", from = "day" }}
        [save.mask]
        o.shop = "scramble"
        o.day = "keep"
        shop.code = "keep"
        shop.x = "keep"
        {more}""")


@pytest.mark.parametrize(
    "select",
    ["ROW_NUMBER() OVER (ORDER BY n) AS x FROM o", "x FROM o LEFT JOIN shop ON code = shop"],
)
def test_a_select_that_would_give_different_values_in_the_copy_is_refused(blank, select):
    with_select(blank, select)
    blank.setenv(AC15_MASK_KEY="key")
    said = cannot_run(blank, "save", "sample")
    assert "t would have different values of x in the copy." in said


def test_save_warns_of_what_would_make_map_all_or_verify_fail_on_the_copy(blank):
    check = '[[checks]]\nname = "c"\non = "legacy"\ntables = ["t"]\nsql = "SELECT 1 FROM shop"'
    with_select(blank, "(SELECT COUNT(*) FROM o p WHERE p.shop = o.shop) AS x FROM o", check)
    blank.legacy("ALTER TABLE o ENGINE = MyISAM")
    assert warned(blank, "save", "sample") == [
        ("o", "no_snapshot"),
        ("shop", "saved_empty"),
        ("t", "other_rows"),
        ("t", "fatal_rows"),
    ]


@pytest.mark.sweep
def test_a_mariadb_sequence_continues_in_the_copy_and_an_inet6_column_needs_a_mask(make_site):
    with mysql_server("mariadb") as first:
        site = make_site(first)
        site.legacy("CREATE SEQUENCE z NOCACHE")
        one_table(site, "id INT PRIMARY KEY, ip INET6", rows="(NEXTVAL(z), '2001:db8::1')")
        site.legacy("ALTER TABLE t ALTER id SET DEFAULT NEXTVAL(z)")
        add_to_mapping(site, cannot_run(site, "save", "sample", "--all").split("\n\n")[1])
        site.passes("save", "sample", "--all")
    with loaded(site) as copy:
        rows = copy("INSERT INTO t VALUES (); SELECT id, ip = '2001:db8::1' FROM t")
    assert rows == [("1", "0"), ("2", None)]


def test_all_rows_come_from_one_snapshot(blank, monkeypatch):
    blank.use_mapping(
        "".join(section(blank, "id INT PRIMARY KEY, n INT", rows="(1, 5)", name=t) for t in "ab")
    )
    write_rows = run.write_rows

    def write_while_money_moves(*arguments):
        write_rows(*arguments)
        blank.legacy("UPDATE a, b SET a.n = a.n - 1, b.n = b.n + 1")

    monkeypatch.setattr(run, "write_rows", write_while_money_moves)
    blank.passes("save", "sample", "--all", "--unmasked")
    assert (saved_rows("a"), saved_rows("b")) == ([[1, 5]], [[1, 5]])


def test_too_many_rows_are_refused(blank, monkeypatch):
    one_table(blank, "id INT PRIMARY KEY", rows="(1), (2), (3)")
    monkeypatch.setattr("fixture.commands.save.rows.MAX_ROWS", 2)
    assert "at most 2 rows, and t takes it past" in cannot_run(blank, "save", "sample", "--all")


PROGRAMS = f"""
CREATE TABLE t_config (rate INT); CREATE TABLE log (n INT);
CREATE TRIGGER logged AFTER INSERT ON t FOR EACH ROW INSERT INTO log VALUES (NEW.id);
CREATE FUNCTION rate() RETURNS INT READS SQL DATA RETURN (SELECT COUNT(*) + 2 FROM t_config);
CREATE VIEW z AS SELECT id * rate() AS n FROM t; CREATE VIEW a AS SELECT MAX(n) FROM z;
SET sql_mode = 'PIPES_AS_CONCAT';
CREATE PROCEDURE pay() BEGIN INSERT INTO {LEGACY}.t VALUES (4); SELECT '余' || '额'; END"""
DUMP = """/*!50003 SET sql_mode = 'PIPES_AS_CONCAT' */ ;
DROP DATABASE mysql;
DELIMITER ;;
CREATE DEFINER=`gone`@`%` PROCEDURE `pay`() BEGIN SELECT 'a' || ';'; END ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`gone`@`%`*/ /*!50003 TRIGGER `doubled` BEFORE INSERT ON `t`
FOR EACH ROW SET NEW.id = NEW.id * 2 */;;
DELIMITER ;
"""


@pytest.mark.servers
def test_routines_views_and_triggers_work_in_the_copy_and_fire_on_no_saved_row(blank):
    one_table(blank, "id INT PRIMARY KEY", rows="(1)")
    blank.legacy(PROGRAMS)
    report = blank.passes("save", "sample", "--all", "--json").json
    assert [report[kind] for kind in ("routines", "triggers", "views")] == ["saved"] * 3
    assert [(w["table"], w["kind"]) for w in report["warnings"]] == [
        ("log", "saved_empty"),
        ("t_config", "saved_empty"),
    ]
    assert b"DEFINER=" not in files()["schema.toml"]
    with loaded(blank) as copy:
        release = "SELECT SUBSTRING_INDEX(@@version, '-log', 1)"
        assert copy.value(release) == blank.legacy.value(release)
        assert copy("SELECT * FROM log") == []
        with copy.connection.cursor() as cursor:
            cursor.execute("CALL pay()")
            assert cursor.fetchall() == (("余额",),)
        assert copy("SELECT * FROM log, a") == [("4", "8")]
    assert blank.legacy("SELECT * FROM t") == [("1",)]


@pytest.mark.servers
@pytest.mark.long
def test_routines_that_the_account_cannot_see_are_unknown_until_a_dump_supplies_them(blank):
    one_table(blank, "id INT PRIMARY KEY", rows="(1)")
    blank.legacy(PROGRAMS)
    blank.legacy("DROP USER IF EXISTS reader; CREATE USER reader IDENTIFIED BY 'reader'")
    blank.legacy(f"GRANT SELECT ON {LEGACY}.* TO reader")
    blank.setenv(AC15_LEGACY_USER="reader", AC15_LEGACY_PASS="reader")
    said = blank.passes("save", "sample", "--all").out
    assert "routines: unknown; triggers: unknown; views: unknown" in said
    assert 'routines = "unknown"' in Path("sample/sample.toml").read_text()
    Path("dump.sql").write_text(DUMP)
    said = blank.passes("save", "sample", "--all", "--routines", "dump.sql").out
    assert "routines: saved; triggers: saved; views: unknown" in said
    with loaded(blank) as copy, copy.connection.cursor() as cursor:
        assert copy("INSERT INTO t VALUES (3); SELECT * FROM t") == [("1",), ("6",)]
        cursor.execute("CALL pay()")
        assert cursor.fetchall() == (("a;",),)


def test_rows_that_are_already_mapped_do_not_stand_in_the_way_of_a_masked_copy(blank):
    one_table(blank, "code CHAR(6) PRIMARY KEY, no INT UNIQUE", rows="('abcdef', 1)", key=["code"])
    add_to_mapping(blank, '[save.mask]\nt.code = "scramble"\nt.no = "keep"')
    blank.passes("map", "--all")
    blank.passes("save", "sample", "--all")
    ((code, number),) = saved_rows("t")
    assert (len(code), code == "abcdef", number) == (6, False, 1)


def test_only_a_folder_that_save_made_is_replaced_and_only_by_a_complete_one(blank):
    one_table(blank, "id INT PRIMARY KEY, n CHAR(3)", rows="(1, 'a'), (2, 'b')", more=SAMPLE)
    edit_mapping(blank, "[tables.t]\n", f"{PARAMS}[tables.t]\n")
    assert "`ac15 save` did not make it" in cannot_run(blank, "save", ".", "--unmasked")
    assert "1 row saved in sample, NOT masked" in blank.passes("save", "sample", "--unmasked").out
    before = files()
    assert b"masked = false" in before["sample.toml"]
    assert "no rows for" in cannot_run(blank, "save", "sample", "--unmasked", "--user", 3)
    Path("sample/rows/notes.txt").write_text("mine")
    assert "would delete sample/rows/notes.txt" in cannot_run(blank, "save", "sample", "--unmasked")
    assert files() == before | {"rows/notes.txt": b"mine"}
