"""The hand-written SQL that the benchmark compares ac15 with."""

LEGACY, TARGET = "finance_bk", "yuansiwei_2026"
LEDGER, EXPENDITURES = "t_user_expense_log", "t_expenditure_log"

_USERS = """JOIN t_legacy_mapping u ON u.legacy_academic_user_id = l.userid
    LEFT JOIN t_legacy_mapping c ON c.legacy_academic_user_id = NULLIF(l.create_userid, 0)"""
_FROM = f"{LEGACY}.{LEDGER} l {_USERS}"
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
_TEXT = ("user_id", "request_id", "remark", "create_user_id", "biz_no")


def _same(expected: dict[str, str]) -> str:
    return " AND ".join(
        f"CAST(t.{column} AS BINARY) <=> CAST({sql} AS BINARY)"
        if column in _TEXT
        else f"t.{column} <=> {sql}"
        for column, sql in expected.items()
    )


ON_DUPLICATE = "ON DUPLICATE KEY UPDATE " + ", ".join(
    f"{column} = VALUES({column})" for column in list(EXPECTED)[1:]
)
EXPECTED_ROWS = f"SELECT {', '.join(f'{v} AS {k}' for k, v in EXPECTED.items())} FROM {_FROM}"
UPSERT = f"INSERT INTO {LEDGER} ({', '.join(EXPECTED)}) {EXPECTED_ROWS} {ON_DUPLICATE}"
JOIN = f"SELECT l.id FROM {_FROM} LEFT JOIN {LEDGER} t ON t.id = l.id WHERE NOT ({_same(EXPECTED)})"
ANTI_JOIN = (
    f"SELECT t.id FROM {LEDGER} t LEFT JOIN {LEGACY}.{LEDGER} l USING (id) WHERE l.id IS NULL"
)

_EXPENDITURE = {
    "biz_no": "l.id",
    "user_id": "u.canonical_user_id",
    "expenditure_id": "l.expenditureid",
    "cost": "COALESCE(ROUND(CAST(l.cost AS DECIMAL(20,3)), 2), 0)",
    "year": "l.year",
    "remark": "l.remark",
    "create_user_id": "c.canonical_user_id",
    "created_at": "l.create_time",
    "updated_at": "l.create_time",
}
# Each converts to the character set of the side that it looks up, so that the index is used.
BIZ_NO_JOIN = f"""SELECT l.id FROM {LEGACY}.{EXPENDITURES} l {_USERS}
    LEFT JOIN {EXPENDITURES} t ON t.biz_no = CONVERT(l.id USING utf8mb4)
    WHERE NOT ({_same(_EXPENDITURE)})"""
BIZ_NO_ANTI_JOIN = f"""SELECT t.biz_no FROM {EXPENDITURES} t LEFT JOIN {LEGACY}.{EXPENDITURES} l
    ON l.id = CONVERT(t.biz_no USING utf8mb3) AND CAST(l.id AS BINARY) = CAST(t.biz_no AS BINARY)
    WHERE l.id IS NULL"""
