"""Whatever goes wrong in the target, `verify` exits 1 and says where."""

from datetime import datetime

import pytest

pytestmark = [pytest.mark.servers, pytest.mark.engines]

USER = "01KDVDNA008SF7TZETHE0JKCCY"
LOG = "t_user_expense_log"
KEYS = {
    "verify": {
        "t_user_expense": ["user_id"],
        "t_user_expense_school": ["user_id", "institution_id", "campus_id"],
        LOG: ["id"],
    },
    "verify2": {
        "t_user_divide_into": ["user_id"],
        "t_user_divide_into_log": ["id"],
        "t_user_balance_request": ["biz_no"],
        "t_expenditure": ["id"],
        "t_expenditure_log": ["biz_no"],
    },
}
# The least change that each type can hold. A NULL gets a value.
NUDGES = {
    "bigint": "IFNULL({0} + 1000, 0)",
    "int": "{0} + 1",
    "tinyint": "{0} + 1",
    "smallint": "{0} + 1",
    "decimal": "IFNULL({0} + 0.01, 0.00)",
    "datetime": "{0} + INTERVAL 1000 MICROSECOND",
    "varchar": "IFNULL(CONCAT(LEFT({0}, CHAR_LENGTH({0}) - 1), '#'), '')",
    "text": "CONCAT({0}, ' ')",
    "longtext": "CONCAT({0}, ' ')",
}


class Damage:
    """Calling it damages the target, verifies, and puts the rows back."""

    def __init__(self, site, command):
        self.site, self.command = site, command
        site.passes(command.replace("verify", "map"))
        self.tables = [*KEYS[command], "t_user", "t_legacy_mapping"]
        for table in self.tables:
            site.target(f"CREATE TEMPORARY TABLE saved_{table} SELECT * FROM {table}")

    def __call__(self, sql, flags=("--json",)):
        self.site.target(sql)
        outcome = self.site.run(self.command, *flags)
        assert outcome.code == 1, f"{sql}\n{outcome.out}{outcome.err}"
        restore = (f"DELETE FROM {t}; INSERT INTO {t} SELECT * FROM saved_{t}" for t in self.tables)
        self.site.target(f"BEGIN; {'; '.join(restore)}; COMMIT")
        return outcome


def examples(outcome):
    """(table, column, kind, key, values) of each example. Orphan checks only echo these."""
    return [
        (f["table"], f["column"], f["kind"], example["key"], example["values"])
        for f in outcome.json["findings"]
        for example in f["examples"]
        if f["kind"] != "check"
    ]


@pytest.mark.parametrize(
    ("command", "columns"), [("verify", 26), pytest.param("verify2", 45, marks=pytest.mark.sweep)]
)
def test_damage_to_any_mapped_column_is_named_by_table_key_and_column(any_site, command, columns):
    target, damage, done = any_site.target, Damage(any_site, command), 0
    for table, key_columns in KEYS[command].items():
        for column, kind, *_ in target(f"SHOW COLUMNS FROM {table}"):
            if column == "id" and key_columns != ["id"]:
                continue  # the target numbers it
            nudged = NUDGES[kind.partition("(")[0]].format(column)
            ((old, new, *values),) = target(
                f"SELECT {column}, {nudged}, {', '.join(key_columns)} FROM {table} "
                f"WHERE IFNULL(LENGTH(CONCAT({column}, '')), 0) < 200 "  # more is shown in part
                f"ORDER BY {column} IS NULL, {key_columns[-1]} DESC LIMIT 1"
            )
            key = dict(zip(key_columns, values, strict=True))
            where = " AND ".join(f"{name} = '{value}'" for name, value in key.items())
            found = examples(damage(f"UPDATE {table} SET {column} = {nudged} WHERE {where}"))
            if kind.startswith("datetime"):
                old, new = map(datetime.fromisoformat, (old, new))
                found = [
                    (*f[:4], {k: datetime.fromisoformat(v) for k, v in f[4].items()}) for f in found
                ]
            if column in key:
                assert found[0] == (table, None, "missing", key, {})
                assert found[1:] in ([], [(table, None, "extra", key | {column: new}, {})])
            else:
                assert found == [
                    (table, column, "differing", key, {"expected": old, "actual": new})
                ]
            done += 1
    assert done == columns
    any_site.passes(command)


def test_damage_to_the_identity_and_entity_tables_is_named(any_site):
    damage, key = Damage(any_site, "verify"), {"legacy_academic_user_id": "53691"}
    mapping, other = "t_legacy_mapping", USER[:-1] + "Z"
    of_legacy_id, of_user = "WHERE legacy_academic_user_id = 53691", f"WHERE id = '{USER}'"
    unmapped = (mapping, "canonical_user_id", "missing_identity", key)
    wrong = (mapping, "canonical_user_id", "wrong_identity", key)
    no_user = ("t_user", "id", "missing_entity", key)
    everywhere = "; ".join(
        f"UPDATE {table} SET {column} = '{{0}}' WHERE {column} = '{USER}'"
        for table, column in [
            (mapping, "canonical_user_id"),
            ("t_user", "id"),
            *((table, "user_id") for table in KEYS["verify"]),
        ]
    )
    for sql, expected in {
        f"DELETE FROM {mapping} {of_legacy_id}": unmapped,
        f"UPDATE {mapping} SET legacy_academic_user_id = 1 {of_legacy_id}": unmapped,
        f"UPDATE {mapping} SET canonical_user_id = '{other}' {of_legacy_id}": wrong,
        everywhere.format(other): wrong,
        everywhere.format(USER.lower()): wrong,
        f"DELETE FROM t_user {of_user}": no_user,
        f"UPDATE t_user SET id = LOWER(id) {of_user}": no_user,
        **{
            f"UPDATE t_user SET {column} = {NUDGES['datetime'].format(column)} {of_user}": (
                *("t_user", column, "differing", key),
            )
            for column in ("created_at", "updated_at")
        },
    }.items():
        assert examples(damage(sql))[0][:4] == expected, sql
    any_site.passes("verify")


def test_the_smallest_differences_are_caught(any_site):
    damage = Damage(any_site, "verify")
    cent = damage("UPDATE t_user_expense SET balance = 204527.04")
    values = {"expected": "204527.05", "actual": "204527.04"}
    assert examples(cent) == [("t_user_expense", "balance", "differing", {"user_id": USER}, values)]
    total = cent.tables("money")["t_user_expense"][0][0]
    assert (total["expected"], total["target"]) == ("204527.05", "204527.04")

    for row, expected, actual in (
        ("104", "", None),
        ("107", None, ""),
        ("125", "NULL", None),
        ("101", "Tuition Fee", "Tuition fee"),
        ("101", "Tuition Fee", "Tuition Fee "),
        ("110", "trailing space ", "trailing space"),
        ("128", "café", "cafe"),
        ("134", "奖学金 😀", "奖学金 😁"),
    ):
        written = any_site.legacy.connection.escape(actual)
        assert examples(damage(f"UPDATE {LOG} SET remark = {written} WHERE id = {row}")) == [
            (LOG, "remark", "differing", {"id": row}, {"expected": expected, "actual": actual})
        ]

    any_site.target(f"ALTER TABLE {LOG} MODIFY amount decimal(12,2)")
    assert examples(damage(f"UPDATE {LOG} SET amount = NULL WHERE id = 110")) == [
        (LOG, "amount", "differing", {"id": "110"}, {"expected": "0.00", "actual": None})
    ]
    for sql, findings in {
        # These two swaps leave a total as it was.
        f"UPDATE {LOG} SET amount = IF(id = 101, -2.63, 0.13) WHERE id IN (101, 104)": [
            (LOG, "amount", "differing", 2)
        ],
        "UPDATE t_user_expense SET balance = 74570.19, spend = 204527.05": [
            ("t_user_expense", "balance", "differing", 1),
            ("t_user_expense", "spend", "differing", 1),
        ],
        f"UPDATE {LOG} SET request_id = 'Tuition', remark = ' Fee' WHERE id = 101": [
            (LOG, "request_id", "differing", 1),
            (LOG, "remark", "differing", 1),
        ],
        f"UPDATE {LOG} SET remark = CONCAT(LEFT(remark, 999), '空') WHERE id = 140": [
            (LOG, "remark", "differing", 1)
        ],
        f"UPDATE {LOG} SET create_user_id = IFNULL(create_user_id, '0')": [
            (LOG, "create_user_id", "differing", 8)
        ],
        f"UPDATE {LOG} SET create_user_id = user_id WHERE id = 101": [
            (LOG, "create_user_id", "differing", 1)
        ],
    }.items():
        assert damage(sql).findings == findings

    shown = damage(
        f"UPDATE {LOG} SET remark = CASE id WHEN 101 THEN 'Tuition Fee ' WHEN 107 THEN 'NULL' END "
        "WHERE id IN (101, 104, 107)",
        flags=(),
    ).out.splitlines()
    assert shown[-5].startswith("t_user_expense_log.remark (3 rows): ")
    assert shown[-4:] == [
        "    id='101': expected 'Tuition Fee', actual 'Tuition Fee '",
        "    id='104': expected '', actual NULL",
        "    id='107': expected NULL, actual 'NULL'",
        "FAIL  batch 1, user=53691: the target is not what the mapping gives.",
    ]
    any_site.passes("verify")


def test_missing_extra_and_doubled_rows_are_counted(any_site):
    damage = Damage(any_site, "verify")
    add = f"INSERT INTO {LOG} VALUES ({{}}, '{USER}', 1, 1, 0, NULL, NULL, NULL, NULL, NOW())"
    # Row 110 has no money, so no total shows that it is gone.
    assert examples(damage(f"DELETE FROM {LOG} WHERE id = 110")) == [
        (LOG, None, "missing", {"id": "110"}, {})
    ]
    assert examples(damage(add.format(0))) == [(LOG, None, "extra", {"id": "0"}, {})]
    assert damage(f"DELETE FROM {LOG} WHERE id = 110; {add.format(-5)}").findings == [
        (LOG, None, "missing", 1),
        (LOG, None, "extra", 1),
    ]
    # In legacy, row 102 is another user's.
    assert (LOG, "user_id", "differing", 1) in damage(add.format(102)).findings
    emptied = damage(f"DELETE FROM {LOG}")
    assert (emptied.findings, len(examples(emptied))) == ([(LOG, None, "missing", 40)], 3)

    any_site.legacy(
        "INSERT INTO t_user_expense_school SELECT 9000, userid, schoolid, campusid, balance, spend,"
        " total_income, total_expenditure, create_time, update_time "
        "FROM t_user_expense_school WHERE id = 501"
    )
    key = {"user_id": USER, "institution_id": "63317", "campus_id": "11"}
    assert examples(any_site.refuses(1, "verify", "--json")) == [
        ("t_user_expense_school", ", ".join(key), "clash", key, {"legacy": "id = 501 and 9000"})
    ]


def test_a_business_number_in_another_case_joins_nothing(any_site):
    damage = Damage(any_site, "verify2")
    failed = damage("UPDATE t_expenditure_log SET biz_no = UPPER(biz_no) WHERE id = 1")
    assert failed.findings == [
        ("t_expenditure_log", None, "missing", 1),
        ("t_expenditure_log", None, "extra", 1),
    ]
    assert [(c["name"], c["detail"]) for c in failed.json["checks"] if c["status"] == "failed"] == [
        ("biz_no", "23 of 24 join, 1 extra, 0 malformed")
    ]
