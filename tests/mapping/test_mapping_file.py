"""A mistake in a mapping file is reported with the file, the key and the remedy."""

import pytest
from sites import HEADER

GOOD = f"""{HEADER}
[params]
user = [7]

[identities.user]
table = "ids"
legacy_id = "old"
canonical_id = "new"
mint = {{ namespace = "test", at = 2026-01-01T00:00:00Z }}

[tables.pay]
from = "pay"
key = ["id"]
sample = {{ column = "user_id", param = "user" }}

[tables.pay.columns]
id = "id"
user_id = {{ rule = "identity", from = "userid", of = "user" }}
amount = {{ rule = "money", from = "money", via_scale = 3 }}
note = "note"
"""
KEY, NOTE = 'key = ["id"]', 'note = "note"'
CHECK = f'{NOTE}\n[[checks]]\nname = "c"\non = "target"\ntables = ["pay"]\nsql = "SELECT 1"'
AMOUNT = "tables.pay.columns.amount"

# The text to replace, its replacement, the key that is named, and part of the message.
MISTAKES = [
    ("format = 1", "format = 2", "format", "needs a newer ac15"),
    ("format = 1", "", "format", "this key is required"),
    ("user = [7]", "user = [7, 'x']", "params.user", "a list of whole numbers or of texts"),
    (KEY, "", "tables.pay.key", "this key is required"),
    (KEY, f"{KEY}\nwher = 'id > 0'", "tables.pay.wher", "Did you mean 'where'?"),
    (KEY, f"{KEY}\nbatch = '1'", "tables.pay.batch", "valid integer"),
    (KEY, f"{KEY}\nselect = 'SELECT 1'", "tables.pay", "either `from` or `select`"),
    (KEY, f"{KEY}\nwhere = 'gone = 0'", "tables.pay.where", "Unknown column 'gone'"),
    (KEY, f"{KEY}\ntarget_where = 'id >'", "tables.pay.target_where", "SQL syntax"),
    (KEY, f"{KEY}\nenabled_by = 'user'", "tables.pay.enabled_by", "no boolean param 'user'"),
    (KEY, f"{KEY}\nignore = ['notes']", "tables.pay.ignore", "Did you mean 'note'?"),
    (KEY, f"{KEY}\ngenerated = ['id']", "tables.pay.columns.id", "Remove it from `columns`, or"),
    (KEY, 'key = ["user_id"]', "tables.pay.key", "Add one, or use one that it has: id"),
    (KEY, 'key = ["ref"]', "tables.pay.key", "ref must be mapped under `columns`"),
    ('from = "pay"', 'from = "pays"', "tables.pay.from", "Did you mean 'pay'?"),
    ('param = "user"', 'param = "users"', "tables.pay.sample", "Did you mean 'user'?"),
    (', param = "user"', "", "tables.pay.sample", "give `column` and `param`"),
    ('column = "user_id"', 'column = "amount"', "tables.pay.sample", "Give `legacy` and `target`"),
    (
        'column = "user_id", param = "user"',
        'legacy = "userid = :user", target = "TRUE"',
        "tables.pay.sample",
        "must use the same :params",
    ),
    (
        'column = "user_id", param = "user"',
        'legacy = "note = \'open", target = "TRUE"',
        "tables.pay.sample",
        "never closed",
    ),
    ('rule = "money"', 'rule = "monie"', AMOUNT, "Did you mean 'money'?"),
    ('rule = "money", ', "", AMOUNT, "the key 'rule' is required"),
    ("via_scale = 3", "viascale = 3", f"{AMOUNT}.viascale", "Did you mean 'via_scale'?"),
    ("via_scale = 3", "via_scale = 2", AMOUNT, "must be above the target's scale, 2"),
    ("via_scale = 3", "if_null = '0.005'", AMOUNT, "has digits that the column would lose"),
    ("via_scale = 3", "null_if = ['none']", f"{AMOUNT}.null_if", "not a value of type float"),
    ('from = "money"', 'from = "mony"', f"{AMOUNT}.from", "Did you mean 'money'?"),
    ('{ rule = "money", from = "money", via_scale = 3 }', '"money"', AMOUNT, "Name a rule"),
    ('of = "user"', 'of = "users"', "tables.pay.columns.user_id.of", "Did you mean 'user'?"),
    ('id = "id"', 'id = { rule = "null" }', "tables.pay.columns.id", "cannot be NULL"),
    (NOTE, "note = 5", "tables.pay.columns.note", "a legacy column's name, or a rule"),
    (NOTE, 'notes = "note"', "tables.pay.columns.notes", "Did you mean 'note'?"),
    (NOTE, "", "tables.pay.columns", "nothing fills note. Map each, or list it in `generated`"),
    (NOTE, "", "tables.pay.columns", "legacy's note. Map each, or list it in `ignore`"),
    ('legacy_id = "old"', 'legacy_id = "olds"', "identities.user.legacy_id", "Did you mean 'old'?"),
    ("00:00:00Z", "00:00:00", "identities.user.mint.at", "timezone"),
    (NOTE, CHECK.replace('"target"', '"both"'), "checks.1.on", "'legacy' or 'target'"),
    (NOTE, CHECK.replace('"pay"', '"pays"'), "checks.1.tables", "Did you mean 'pay'?"),
    (NOTE, CHECK.replace("SELECT 1", "SELECT gone"), "checks.1.sql", "Unknown column 'gone'"),
]


@pytest.fixture
def pay(blank):
    blank.legacy("CREATE TABLE pay (id int PRIMARY KEY, userid int, money float, note text)")
    blank.legacy("INSERT INTO pay VALUES (1, 7, 1.5, 'x')")
    blank.target(
        "CREATE TABLE ids (old int PRIMARY KEY, new char(26));"
        "CREATE TABLE pay (id int PRIMARY KEY, user_id char(26), amount decimal(8,2), note text)"
    )
    return blank


def test_each_mistake_names_the_file_the_key_and_the_remedy(pay):
    unclear = []
    for good, bad, key, remedy in MISTAKES:
        assert GOOD.count(good) == 1, good
        path = pay.use_mapping(GOOD.replace(good, bad))
        lines = pay.refuses(2, "map").err.splitlines()
        if not any(line.startswith(f"{path}: {key}: ") and remedy in line for line in lines):
            unclear.append((bad, lines))
    assert unclear == []
    pay.use_mapping(GOOD)
    pay.passes("map")


def test_one_run_lists_every_column_left_out_and_every_other_mistake(pay):
    pay.legacy("ALTER TABLE pay ADD fee int, ADD tax int")
    pay.target("ALTER TABLE pay ADD rate int, ADD due date, ENGINE = MyISAM")
    path = pay.use_mapping(GOOD)
    assert pay.refuses(2, "map").err.replace(f"{path}: ", "").splitlines() == [
        "tables.pay.columns: nothing reads legacy's fee, tax. Map each, or list it in `ignore`.",
        "tables.pay.columns: nothing fills rate, due. Map each, or list it in `generated`.",
        "tables.pay.key: pay cannot roll back. Make it an InnoDB table: "
        "ALTER TABLE `pay` ENGINE=InnoDB.",
    ]


def test_a_file_that_cannot_be_read_is_named(blank):
    path = blank.folder / "broken.toml"
    assert f"{path} cannot be read: No such file" in blank.refuses(2, "map", "--mapping", path).err
    for content, message in (
        (b"format = 1\n[databases\n", "is not valid TOML: Expected ']'"),
        ("# 财务".encode("gbk"), "is not UTF-8 text. Save it as UTF-8."),
    ):
        path.write_bytes(content)
        assert f"{path} {message}" in blank.refuses(2, "map", "--mapping", path).err


def test_a_file_saved_on_windows_is_read_and_the_flag_wins_over_the_variable(pay):
    pay.use_mapping("not = 'a mapping'")
    (pay.folder / "windows.toml").write_text(GOOD, encoding="utf-8-sig", newline="\r\n")
    pay.passes("map", "--mapping", "windows.toml")
    assert pay.target("SELECT id, amount, note FROM pay") == [("1", "1.50", "x")]


def test_where_and_target_where_bound_the_rows_that_are_ours(pay):
    pay.legacy("INSERT INTO pay VALUES (2, 7, 2, 'void'), (3, 7, 3, NULL)")
    pay.target("INSERT INTO pay VALUES (1000, 'new', 9, 'made by the new system')")
    bounds = "where = \"NOT note <=> 'void' -- a comment\"\ntarget_where = 'id < 1000'"
    pay.use_mapping(GOOD.replace(KEY, f"{KEY}\n{bounds}"))
    pay.passes("map", "--all")
    assert pay.passes("verify", "--all", "--json").tables("rows", "not_ours") == {"pay": (2, 1)}
    pay.legacy("UPDATE pay SET note = 'void' WHERE id = 3")
    for flags in ((), ("--all",)):
        assert pay.refuses(1, "verify", *flags, "--json").findings == [("pay", None, "extra", 1)]
