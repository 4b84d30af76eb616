"""`ac15 init`, and the page that introduces it."""

import re
import shlex
import socket
import tomllib

from manual_pages import assert_shows, blocks
from sites import LEGACY, TARGET

from fixture.commands.init.pairing import pair_tables
from fixture.mapping.file import BUILTIN

INIT = ("init", "--legacy", LEGACY, "--target", TARGET)
QUESTIONS = re.compile(r"^questions = \[.*?^\]\n", re.M | re.S)


def drafted(site, *flags):
    site.passes(*INIT, *flags)
    site.setenv(AC15_MAPPING="mapping.toml")
    return tomllib.loads((site.folder / "mapping.toml").read_text(encoding="utf-8"))


def answer(site, *edits):
    path = site.folder / "mapping.toml"
    text = QUESTIONS.sub("", path.read_text(encoding="utf-8"))
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text, encoding="utf-8")


def first_sources(document):
    found = {}
    for table, section in document["tables"].items():
        for column, rule in section["columns"].items():
            source = rule if isinstance(rule, str) else rule.get("from")
            if source:
                first = source if isinstance(source, str) else source[0]
                found[table, column] = (section["from"], first)
    return found


def test_nine_in_ten_ac15_columns_are_paired_and_none_wrongly(site):
    draft, truth = drafted(site), tomllib.loads(BUILTIN.read_text())
    paired, built_in = first_sources(draft), first_sources(truth)
    assert paired.items() <= built_in.items()
    assert (len(paired), len(built_in)) == (58, 63)
    for table, section in truth["tables"].items():
        for key in ("key", "generated"):
            assert draft["tables"][table].get(key) == section.get(key)
        for column, rule in draft["tables"][table]["columns"].items():
            true = section["columns"][column]
            if isinstance(true, dict) and true["rule"] in ("money", "identity", "biz_no"):
                for key in ("rule", "of", "null_if"):
                    assert rule.get(key) == true.get(key)
                assert not {"via_scale", "if_null", "unmapped"} & {*rule}
    assert draft["identities"]["user"].items() < truth["identities"]["user"].items()
    assert len(draft["identities"]["user"]) == 3
    assert (
        "cost: round to legacy's 3 places first (via_scale = 3)? That changes 12 of 734 rows."
        in draft["tables"]["t_expenditure_log"]["questions"]
    )
    refused = site.run("map", "--all")
    assert refused.code == 2
    assert re.search(r"t_user_expense.questions: balance\b.*: round float\(10,3\)", refused.err)
    assert site.target.contents() == {}


def test_odd_names_give_valid_toml_and_one_question_stops_every_write(blank):
    for database, kind in (blank.legacy, "double"), (blank.target, "decimal(9,2)"):
        columns = f"`编号` int PRIMARY KEY, `a\\ ``b\n#\x7f` text, `金 额` {kind}"
        database(f"CREATE TABLE `账 \"单'.x` ({columns})")
    blank.legacy("INSERT INTO `账 \"单'.x` VALUES (1, 'é', 1.5)")
    blank.target("ALTER TABLE `账 \"单'.x` ADD `x\n= 1` enum('\n\"')")
    (section,) = drafted(blank, "--host", 'db".example')["tables"].values()
    assert [*section["columns"]] == ["编号", "a\\ `b\n#\x7f", "金 额"]
    blank.target("ALTER TABLE `账 \"单'.x` DROP `x\n= 1`")
    assert "half away from zero?" in blank.refuses(2, "map", "--all").err
    answer(blank, ('hosts = ["db\\".example"]', ""))
    blank.passes("map", "--all")
    assert blank.target.contents()["账 \"单'.x"] == [("1", "é", "1.50")]


def test_rules_follow_the_data_and_each_loss_is_asked_with_its_count(blank):
    blank.legacy("""
        CREATE TABLE tbl_Orders (OrderId int PRIMARY KEY, Paid bit(1), Sent bigint, Day int,
            Due datetime, Note text, Fee int, Tip varchar(9), tax_cents int, user_id int,
            userId_ int, Kind int, Spot point, Who varchar(9) CHARSET latin1, Age int);
        INSERT INTO tbl_Orders VALUES
            (5, 1, 1700000000123, 20240101, '2024-01-01 10:00', 'abcd', 5, '1.005', 1, 1, 1, 1,
             POINT(1, 1), 'Ã©', 3),
            (6, 0, 0, 20240102, '2024-01-02', 'abc', 6, 'n/a', 1, 1, 1, 1, NULL, 'é', 4);
        CREATE TABLE tbl_Lines (id int PRIMARY KEY, OrderId int, HeadId int);
        CREATE TABLE tbl_Heap (n int)""")
    blank.target("""
        CREATE TABLE `order` (id int AUTO_INCREMENT PRIMARY KEY, legacy_id int NOT NULL UNIQUE,
            is_paid boolean, sent datetime(3), day date, age date, due date, note varchar(3),
            fee decimal(9,2), tip_cents int, tax decimal(9,2), UserID int, kind enum('a', 'b'),
            spot int, who text);
        CREATE TABLE line (id int PRIMARY KEY, order_id int, head_id int);
        CREATE TABLE heap (n int)""")
    tables = drafted(blank)["tables"]
    order, line = tables["order"], tables["line"]
    assert (order["key"], order["generated"]) == (["legacy_id"], ["id"])
    assert order["columns"] == {
        "legacy_id": "OrderId",
        "is_paid": {"rule": "boolean", "from": "Paid"},
        "sent": {"rule": "datetime", "from": "Sent", "unit": "milliseconds"},
        "day": {"rule": "datetime", "from": "Day", "unit": "digits"},
        "age": {"rule": "datetime", "from": "Age"},
        "due": {"rule": "datetime", "from": "Due"},
        "note": {"rule": "text", "from": "Note"},
        "fee": {"rule": "money", "from": "Fee"},
        "tip_cents": {"rule": "money", "from": "Tip"},
        "tax": {"rule": "money", "from": "tax_cents", "from_scale": 2},
        "kind": {"rule": "code", "from": "Kind", "codes": {"1": "?"}},
        "spot": "Spot",
        "who": "Who",
    }
    assert [re.split(r"[.?] ", question)[0] for question in order["questions"]] == [
        "sent: 1 of 2 rows hold 0",
        "age: are these Unix times",
        "due: 1 of 2 rows do not fit date",
        "note: 1 of 2 rows are over 3 characters",
        "fee: does legacy count whole units",
        "tip_cents: 1 of 2 rows are not plain numbers",
        "tip_cents: which minor units",
        "tax: does legacy count hundredths, so that 1999 is 19.99",
        "kind: which of a, b is each code",
        "spot: point cannot be copied exactly into int",
        "who: 1 of 2 rows look like UTF-8 stored as latin1",
        "What fills UserID",
        "Leave the columns in `ignore` behind",
    ]
    assert line["columns"]["order_id"] == {"rule": "reference", "from": "OrderId", "of": "order"}
    assert line["questions"][0].startswith("head_id: does it point to order, whose ids change?")
    assert tables["heap"]["questions"][0].startswith("key: which columns identify a row?")


def test_tables_are_paired_across_prefixes_but_never_between_two_candidates():
    assert pair_tables(["jsh_Categories", "jsh_log"], ["erp_category", "erp_x"], {}) == {
        "erp_category": "jsh_Categories"
    }
    assert pair_tables(["t_user", "users"], ["user"], {}) == {}
    assert pair_tables(["order_log", "order_item"], ["user_log", "user_item"], {}) == {}


def test_no_file_is_overwritten_and_bad_input_is_named(blank):
    assert "pair them with --pair" in blank.refuses(2, *INIT).err
    assert "has no table 'a'" in blank.refuses(2, *INIT, "--pair", "a=b").err
    assert "--builtin alone" in blank.refuses(2, *INIT, "--builtin").err
    assert "same database" in blank.refuses(2, *INIT, "--target", LEGACY).err
    assert [*blank.folder.iterdir()] == []

    assert blank.passes("init", "--builtin", "--json").json["files"] == [
        "mapping.toml",
        "target.sql",
    ]
    assert (blank.folder / "mapping.toml").read_text() == BUILTIN.read_text()
    blank.passes("ddl", "--mapping", "mapping.toml")
    blank.legacy("CREATE TABLE t_user (id int)")
    for file in blank.folder.iterdir():
        file.write_text("mine")
    for command in (INIT, ("init", "--builtin")):
        assert "mapping.toml cannot be created: File exists" in blank.refuses(2, *command).err
    assert blank.passes("init", "--builtin", "b.toml", "--json").json["files"] == ["b.toml"]
    assert {(blank.folder / f).read_text() for f in ("mapping.toml", "target.sql")} == {"mine"}


def test_an_unlisted_host_is_refused_before_any_connection(blank, monkeypatch):
    attempts = []
    for function in ("create_connection", "getaddrinfo"):
        monkeypatch.setattr(socket, function, lambda *given, **_: attempts.append(given))
    blank.setenv(AC15_DB_HOST="db.invalid")
    assert "--host NAME" in blank.refuses(2, *INIT).err
    assert attempts == []


def passes_as_shown(site, block):
    for transcript in block.split("$ ac15 ")[1:]:
        command, _, shown = transcript.partition("\n")
        assert_shows(shown, site.passes(*shlex.split(command)).out)


def test_the_first_migration_page_runs_as_written(blank):
    page = "docs/first-migration.md"
    (sql,), (shown, edited) = blocks(page, "sql"), blocks(page, "toml")
    init, copy, verify, mutate_and_clean = blocks(page, "console")
    blank.target(sql)
    passes_as_shown(blank, init)
    blank.setenv(AC15_MAPPING="mapping.toml")
    assert (blank.folder / "mapping.toml").read_text().endswith(shown)
    assert blank.run("check").code != 0
    answer(blank, ('price = { rule = "money", from = "Price" }\n', edited))
    passes_as_shown(blank, copy + verify)
    assert blank.target("SELECT price, created_at FROM new_shop.payment") == [
        ("19.99", "2023-11-14 22:13:20"),
        ("-2.68", "2023-11-14 22:14:20"),
        ("0.00", "2023-11-14 22:15:20"),
    ]
    assert "17.31" in (blank.folder / "report.html").read_text()
    passes_as_shown(blank, mutate_and_clean)
    assert blank.target("SELECT * FROM new_shop.payment") == []
    blank.target("DROP DATABASE old_shop; DROP DATABASE new_shop")


def test_a_name_that_implies_cents_or_a_time_is_asked_about_whatever_the_type(blank):
    blank.legacy("""
        CREATE TABLE t_pay (id int PRIMARY KEY, price decimal(10,2), fee decimal(10,0),
            tip decimal(10,0), tax_cents int, updated tinyint, created int);
        INSERT INTO t_pay VALUES (1, 19.99, 5, 5, 5, 1, 1700000000)""")
    blank.target("""
        CREATE TABLE pay (id int PRIMARY KEY, price_cents decimal(14,2), fee_cents decimal(18,0),
            tip_cents varchar(20), tax_cents int, updated_at int, created_at int)""")
    questions = drafted(blank)["tables"]["pay"]["questions"]
    assert [question.split("?")[0] for question in questions] == [
        "price_cents: is legacy's price in minor units too",
        "fee_cents: is legacy's fee in minor units too",
        "tip_cents: is legacy's tip in minor units too",
        "updated_at: is this legacy's updated",
    ]


def test_a_missing_target_is_created_from_a_script_as_advised(blank):
    blank.legacy("CREATE TABLE note (id int PRIMARY KEY); INSERT INTO note VALUES (1)")
    blank.target(f"DROP DATABASE {TARGET}")
    refused = blank.run(*INIT)
    assert (refused.code, "ddl" in refused.err) == (2, False)
    assert "add --create-from SCRIPT" in refused.err

    (blank.folder / "new.sql").write_text("CREATE TABLE note (id int PRIMARY KEY)")
    creating = (*INIT, "--create-from", "new.sql")
    assert "File exists" in blank.run(*creating, "new.sql").err
    assert "Check the legacy name" in blank.run(*creating, "--legacy", "nowhere").err
    assert blank.target(f"SHOW DATABASES LIKE '{TARGET}'") == []

    assert blank.passes(*creating).out.startswith(f"{TARGET}, created: note\nWrote mapping.toml.")
    blank.passes("map", "--all", "--mapping", "mapping.toml")
    assert blank.target(f"SELECT * FROM {TARGET}.note") == [("1",)]


def test_an_identity_without_a_table_for_its_ids_is_asked_about(blank):
    blank.legacy("CREATE TABLE customer (id int PRIMARY KEY); INSERT INTO customer VALUES (1)")
    blank.target("CREATE TABLE customer (id char(26) PRIMARY KEY)")
    draft = drafted(blank)
    assert draft["identities"]["customer"]["table"] == "?"
    assert "identities.customer: which target table pairs the old ids" in draft["questions"][0]


def test_a_target_table_that_cannot_roll_back_is_asked_about(blank):
    blank.legacy("CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b LIKE a")
    blank.legacy("ALTER TABLE b ENGINE=MyISAM")
    blank.target("CREATE TABLE a (id int PRIMARY KEY) ENGINE=MyISAM; CREATE TABLE b (id int KEY)")
    tables = drafted(blank)["tables"]
    assert tables["a"]["questions"] == [
        "a cannot roll back. Make it an InnoDB table: ALTER TABLE `a` ENGINE=InnoDB."
    ]
    assert "questions" not in tables["b"]
