"""Hostile server settings, names and values change nothing about the result."""

import json
import os
from string import Template

import pytest
from small_tables import cannot_run, migrates, one_table, section, small_chunks

from fixture.db.sql import name
from fixture.sandbox.mysql import mysql_server

pytestmark = pytest.mark.servers

ODD_MODES = "ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PIPES_AS_CONCAT,PAD_CHAR_TO_FULL_LENGTH"
HOSTILE = [
    "--sql-mode=",
    "--default-time-zone=+08:00",
    "--character-set-server=latin1",
    "--collation-server=latin1_swedish_ci",
    "--max-allowed-packet=32768",
    "--transaction-isolation=SERIALIZABLE",
    "--default-storage-engine=MyISAM",
    "--default-tmp-storage-engine=MyISAM",
    "--explicit-defaults-for-timestamp=0",
    "--div-precision-increment=0",
]
# These are set once the test's own connections are open.
HOSTILE_GLOBALS = (
    "autocommit = 0",
    "sql_select_limit = 1",
    "sql_safe_updates = 1",
    "sql_auto_is_null = 1",
    "sql_notes = 0",
    "sql_quote_show_create = 0",
    "max_error_count = 0",
    "group_concat_max_len = 4",
    "auto_increment_increment = 7",
    "foreign_key_checks = 0",
    "unique_checks = 0",
    "completion_type = 2",
)


@pytest.fixture(scope="module")
def hostile_server():
    with mysql_server(os.environ.get("AC15_TEST_SERVER"), HOSTILE) as running:
        yield running


@pytest.fixture
def hostile_site(make_site, hostile_server, request):
    """`hostile_site(sides)`. The other side, if there is one, is an ordinary server."""
    undo = []

    def make(sides, sql_mode="", fill=lambda site: None):
        other = hostile_server if sides == "both" else request.getfixturevalue("server")
        site = make_site(*(other, hostile_server)[:: 1 if sides == "legacy" else -1])
        fill(site)
        admin = site.legacy if sides == "legacy" else site.target
        for setting in (*HOSTILE_GLOBALS, f"sql_mode = '{sql_mode}'"):
            variable = setting.split()[0]
            undo.append((admin, f"SET GLOBAL {variable} = DEFAULT"))
            admin(f"SET GLOBAL {setting}")
        return site

    yield make
    for admin, statement in undo:
        admin(statement)


NAMES = ("owners", "entries", "ids", "people", "id", "owner", "old", "new", "cash", "note", "at")
PLAIN = {key: f"x_{key}" for key in NAMES} | {"old_db": "finance_bk", "db": "yuansiwei_2026"}
ODD = {
    "old_db": "旧 `库` %s",
    "db": "新 `库` :a%",
    "owners": "order",
    "entries": "账 `目` %s :a",
    "ids": 'id\'s "map"',
    "people": "a.b\\c",
    "id": "select",
    "owner": "用户 %(a)s",
    "old": "`",
    "new": "100% :new ?",
    "cash": "金额, `元`",
    "note": "[bold]it's\\ -- /* {0}",
    "at": "1e3",
}
LEGACY_TABLES = """
CREATE TABLE $owners ($id INT PRIMARY KEY, $note CHAR(20));
CREATE TABLE $entries (
    $id INT PRIMARY KEY, $owner INT, $old INT, $cash DOUBLE, $note TEXT, $at TIMESTAMP NULL
);
INSERT INTO $owners VALUES (0, 'zero'), (7, '中😀'), (8, 'it''s');
INSERT INTO $entries VALUES
    (0, 7, 0, 1.005, 'a\\\\b''c"d\\0\\n%s', '2021-11-07 05:30:00'),
    (1, 7, 7, -2.675, '中😀\\\\', '2021-11-07 06:30:00'),
    (2, 7, NULL, NULL, '', NULL),
    (3, 8, 8, 3, NULL, '1970-01-01 00:00:01')
"""
TARGET_TABLES = """
CREATE TABLE $people ($id CHAR(26) PRIMARY KEY) ENGINE=InnoDB;
CREATE TABLE $ids ($old INT PRIMARY KEY, $new CHAR(26) NOT NULL) ENGINE=InnoDB;
CREATE TABLE $owners ($id INT AUTO_INCREMENT PRIMARY KEY, $note CHAR(20) UNIQUE) ENGINE=InnoDB;
CREATE TABLE $entries (
    $id INT AUTO_INCREMENT PRIMARY KEY, $owner CHAR(26), $old INT, $cash DECIMAL(9,2),
    $note VARCHAR(20), $at DATETIME, CONSTRAINT parent FOREIGN KEY ($old) REFERENCES $owners ($id)
) ENGINE=InnoDB;
"""
MAPPING = """
format = 1
[databases]
legacy = $old_db
target = $db
[params]
user = [7]
[identities.user]
table = $ids
legacy_id = $old
canonical_id = $new
mint = { namespace = "it's \\\\ 用户", at = 2026-01-01T00:00:00Z }
entity = { table = $people, id = $id }
[tables.$owners]
from = $owners
key = $id
sample = { referenced = true }
columns = { $id = $id, $note = $note }
[tables.$entries]
from = $entries
key = $id
sample = { column = $owner, param = "user" }
[tables.$entries.columns]
$id = $id
$owner = { rule = "identity", from = $owner, of = "user" }
$old = $old
$cash = { rule = "money", from = $cash }
$note = $note
$at = $at
"""
ENTRIES = [
    ("0", "1.01", "a\\b'c\"d\0\n%s", "2021-11-07 05:30:00"),
    ("1", "-2.68", "中😀\\", "2021-11-07 06:30:00"),
    ("2", None, "", None),
    ("3", "3.00", None, "1970-01-01 00:00:01"),
]


def whole_flow(site, names, mutate):
    def sql(text):
        return Template(text).substitute({key: name(value) for key, value in names.items()})

    in_toml = {key: json.dumps(value, ensure_ascii=False) for key, value in names.items()}
    site.use_mapping(Template(MAPPING).substitute(in_toml))
    (site.folder / "target.sql").write_text(sql(TARGET_TABLES), encoding="utf-8")
    site.target(sql("DROP DATABASE IF EXISTS $db"))
    site.legacy(sql("DROP DATABASE IF EXISTS $old_db; CREATE DATABASE $old_db CHARSET utf8mb4"))
    site.legacy(sql(f"USE $old_db; {LEGACY_TABLES}"))
    site.passes("ddl")
    site.target(sql("USE $db"))
    for scope, rows in (((), 3), (("--all",), 4)):
        for command in ("plan", "map", "verify", "idem", "count"):
            site.passes(command, *scope)
        stored = site.target(sql("SELECT $id, $cash, $note, $at FROM $entries ORDER BY $id"))
        assert stored == ENTRIES[:rows]
    site.target(sql("UPDATE $entries SET $note = 'x' WHERE $id = 1"))
    differing = (names["entries"], names["note"], "differing", 1)
    assert site.run("verify", "--json").findings == [differing]
    site.passes("map", "--all", "--overwrite", "--prune")
    if mutate:
        site.passes("mutate")
    site.passes("clean", "--all")
    assert site.target.contents() == {}
    site.target(sql("DROP DATABASE $db"))
    site.legacy(sql("DROP DATABASE $old_db"))


@pytest.mark.parametrize(
    ("sides", "sql_mode"),
    [("both", ""), ("target", ODD_MODES), ("legacy", ODD_MODES)],
    ids=["both", "target", "legacy"],
)
@pytest.mark.long
def test_the_whole_flow_holds_under_hostile_settings(hostile_site, sides, sql_mode):
    whole_flow(hostile_site(sides, sql_mode), PLAIN, mutate=sides != "legacy")


def test_the_whole_flow_holds_with_odd_names(any_blank, monkeypatch):
    small_chunks(monkeypatch, 3)
    whole_flow(any_blank, ODD, mutate=any_blank.server is any_blank.legacy_server)


@pytest.mark.long
def test_the_built_in_mapping_holds_under_hostile_settings(hostile_site):
    site = hostile_site("both", ODD_MODES, lambda site: site.with_sample())
    for scope in (("--batch", 1, "--all"), ("--batch", 2)):
        for command in ("map", "verify", "idem"):
            site.passes(command, *scope)
    site.passes("clean", "--batch", 2)
    site.passes("clean", "--all")
    assert site.target.contents() == {}


@pytest.mark.parametrize("account", ["root", "plain"])
def test_lax_settings_do_not_let_the_server_make_up_or_round_a_value(hostile_site, account):
    site = hostile_site("both")
    if account == "plain":
        site.target("CREATE USER plain@localhost IDENTIFIED BY 'plain'")
        site.target(f"GRANT ALL ON {site.target.name}.* TO plain@localhost")
        site.target(f"GRANT SELECT ON {site.legacy.name}.* TO plain@localhost")
        site.setenv(AC15_DB_USER="plain", AC15_DB_PASS="plain")
    site.target("SET default_storage_engine = InnoDB")
    legacy = "id INT PRIMARY KEY"
    for unfilled in ("n INT NOT NULL", "n DECIMAL(6,2) AS (id * 0.333) STORED"):
        one_table(site, legacy, f"{legacy}, {unfilled}", "(1)", more='generated = "n"', n=None)
        outcome = site.run("map")
        # An account that may not raise max_error_count cannot see what the server objected to.
        assert outcome.code == 1 or "Raise its max_error_count" in outcome.err
        assert site.target.contents() == {}
    where = 'where = "CAST(n AS DECIMAL) > 2"'
    one_table(site, f"{legacy}, n VARCHAR(9)", rows="(1, '5'), (2, '1,250.00')", more=where)
    site.target("INSERT INTO t VALUES (1, '5')")
    assert "warn" in cannot_run(site, "verify")


VALUES = [
    "' OR '1'='1",
    "\\' OR 1 -- ",
    "'); DROP TABLE t; -- ",
    "%s %(a)s :user ? {0}",
    "a,b c&user=d",
    "\\",
    "%",
    "中\n😀",
]


@pytest.mark.parametrize(
    "sample",
    [
        'column = "owner", param = "user"',
        'legacy = "owner = :user", target = "owner IN (:user)"',
    ],
    ids=["column", "sql"],
)
def test_a_param_selects_its_own_rows_and_never_becomes_sql(blank, sample):
    columns = "owner VARCHAR(40) COLLATE utf8mb4_bin PRIMARY KEY"
    text = section(blank, columns, rows="('other')", key=["owner"], more=f"sample = {{ {sample} }}")
    blank.use_mapping(f'[params]\nuser = ["other"]\n{text}')
    flags = [f"--param=user={value}" for value in VALUES]
    assert "has no rows for" in cannot_run(blank, "map", *flags)
    for value in VALUES:
        blank.legacy("INSERT INTO t VALUES (%s)", value)
    migrates(blank, *flags)
    assert sorted(blank.target("SELECT * FROM t")) == sorted((value,) for value in VALUES)
    blank.passes("clean", *flags[1:])
    assert blank.target("SELECT * FROM t") == [(VALUES[0],)]


def test_a_param_that_the_owner_column_cannot_hold_selects_nothing(blank):
    text = section(
        blank,
        "id INT PRIMARY KEY, owner VARCHAR(9) CHARSET latin1",
        rows="(0, '?'), (1, '1')",
        more='sample = { column = "COLUMN", param = "user" }',
    )
    for column, value in (("id", "1 OR 1"), ("id", "x"), ("owner", "中")):
        blank.use_mapping('[params]\nuser = ["1"]\n' + text.replace("COLUMN", column))
        assert f"has no rows for user={value}" in cannot_run(blank, "map", "--user", value)


def test_a_param_that_is_not_utf8_is_a_plain_error(blank):
    more = 'sample = { column = "id", param = "user" }'
    text = section(blank, "id VARCHAR(9) PRIMARY KEY", rows="('a')", more=more)
    blank.use_mapping(f'[params]\nuser = ["a"]\n{text}')
    assert "user" in cannot_run(blank, "map", "--user", os.fsdecode(b"\xff"))


def test_data_and_params_reach_the_terminal_as_plain_text(blank):
    nasty = "[red]x[/b]\x1b[2J\x9b\r\u202e\nPASS  "
    text = section(
        blank,
        "id VARCHAR(40) PRIMARY KEY, note VARCHAR(40) UNIQUE",
        more='sample = { column = "id", param = "user" }',
    )
    blank.use_mapping(f'[params]\nuser = ["a"]\n{text}')
    outcomes = [blank.run("map", "--user", nasty)]
    blank.legacy("INSERT INTO t VALUES (%s, %s)", nasty, nasty)
    blank.target("INSERT INTO t VALUES (%s, %s)", f"other {nasty}", nasty)
    outcomes += [
        blank.run(command, "--user", nasty) for command in ("plan", "map", "verify", "count")
    ]
    assert [outcome.code for outcome in outcomes] == [2, 1, 1, 1, 0]
    for outcome in outcomes:
        lines = (outcome.out + outcome.err).split("\n")
        assert r"[red]x[/b]\x1b[2J\x9b" in outcome.out + outcome.err
        assert all(line.isprintable() for line in lines)
        assert outcome.code == 0 or not any(line.startswith("PASS") for line in lines)
