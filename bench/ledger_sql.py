"""The hand-written SQL that the benchmark holds ac15 to."""

LEGACY, TARGET = "finance_bk", "yuansiwei_2026"
LEDGER = "t_user_expense_log"

_FROM = f"""{LEGACY}.{LEDGER} l
    JOIN t_legacy_mapping u ON u.legacy_academic_user_id = l.userid
    LEFT JOIN t_legacy_mapping c ON c.legacy_academic_user_id = NULLIF(l.create_userid, 0)"""
EXPECTED = {
    "id": "l.id",
    "user_id": "u.canonical_user_id",
    "institution_id": "l.schoolid",
    "type": "l.type + 0",
    "amount": "COALESCE(ROUND(CAST(l.money AS DECIMAL(20,3)), 2), 0)",
    "balance_after": "NULL",
    "request_id": "NULL",
    "remark": "LEFT(l.remark, 1000)",
    "create_user_id": "c.canonical_user_id",
    "created_at": "l.create_time",
}
_TEXT = ("user_id", "request_id", "remark", "create_user_id")
_SAME = " AND ".join(
    f"CAST(t.{column} AS BINARY) <=> CAST({sql} AS BINARY)"
    if column in _TEXT
    else f"t.{column} <=> {sql}"
    for column, sql in EXPECTED.items()
)
ON_DUPLICATE = "ON DUPLICATE KEY UPDATE " + ", ".join(
    f"{column} = VALUES({column})" for column in list(EXPECTED)[1:]
)
EXPECTED_ROWS = f"SELECT {', '.join(f'{v} AS {k}' for k, v in EXPECTED.items())} FROM {_FROM}"
UPSERT = f"INSERT INTO {LEDGER} ({', '.join(EXPECTED)}) {EXPECTED_ROWS} {ON_DUPLICATE}"
JOIN = f"SELECT l.id FROM {_FROM} LEFT JOIN {LEDGER} t ON t.id = l.id WHERE NOT ({_SAME})"
ANTI_JOIN = (
    f"SELECT t.id FROM {LEDGER} t LEFT JOIN {LEGACY}.{LEDGER} l USING (id) WHERE l.id IS NULL"
)
