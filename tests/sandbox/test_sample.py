"""The generated legacy database has the shape and the hard cases that other tests rely on."""

import json
from decimal import Decimal

import pytest
from sqlalchemy import NullPool, create_engine

from fixture.errors import Ac15Error
from fixture.sandbox.mysql import mysql_server
from fixture.sandbox.sample import fill_legacy

TABLES = [
    "t_user_expense",
    "t_user_expense_school",
    "t_user_expense_log",
    "t_user_divide_into",
    "t_user_divide_into_log",
    "t_user_balance_request",
    "t_expenditure",
    "t_expenditure_log",
]
LEDGER = "t_user_expense_log WHERE userid = 53691"
TREE = "t_user_divide_into WHERE root_userid = 395"
TREE_LEDGER = f"t_user_divide_into_log WHERE userid IN (SELECT userid FROM {TREE})"
REQUESTS = "t_user_balance_request WHERE userid = 31348"
EXPENDITURES = "t_expenditure_log WHERE userid = 395"
# A difference, as in a WHERE the optimiser takes the two casts for one, and makes `a <> b` false.
ROUTES_DISAGREE = "ROUND(CAST(cost AS DECIMAL(20,3)), 2) - ROUND(CAST(cost AS DECIMAL(65,30)), 2)"


@pytest.fixture(scope="module")
def server():
    hostile = ["--max-allowed-packet=32768", "--sql-mode=ANSI_QUOTES,NO_BACKSLASH_ESCAPES"]
    with mysql_server(options=hostile) as server:
        fill_legacy(server.endpoint, ledger_rows=300)
        yield server


@pytest.fixture(scope="module")
def rows(server):
    engine = create_engine(server.url("finance_bk"), poolclass=NullPool)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        yield lambda sql: [tuple(row) for row in connection.exec_driver_sql(sql)]


@pytest.fixture(scope="module")
def values(rows):
    return lambda sql: {value for (value,) in rows(sql)}


def test_tables_and_default_samples_have_their_sizes(rows):
    def sizes(sources):
        return [rows(f"SELECT COUNT(*) FROM {source}")[0][0] for source in sources]

    assert sizes(TABLES) == [233, 203, 300, 30, 137, 82, 10, 734]
    assert sizes([LEDGER, TREE, TREE_LEDGER, REQUESTS, EXPENDITURES]) == [40, 7, 28, 16, 24]


def test_a_longer_ledger_only_adds_other_users_rows(server, rows):
    fill_legacy(server.endpoint, "longer", ledger_rows=1000)
    for table in TABLES:
        short, long = (set(rows(f"SELECT * FROM {db}.{table}")) for db in ("finance_bk", "longer"))
        assert short <= long
        assert len(long - short) == (700 if table == "t_user_expense_log" else 0)
        assert not {row[1] for row in long - short} & {53691, 53692}


def test_the_default_user_has_the_four_floats_one_school_and_four_creators(rows, values):
    columns = ("balance", "spend", "total_income", "total_expenditure")
    stored = ", ".join(f"CAST({column} AS DECIMAL(20,6))" for column in columns)
    [amounts] = rows(f"SELECT {stored} FROM t_user_expense WHERE userid = 53691")
    assert list(map(str, amounts)) == [
        "204527.046875",
        "74570.187500",
        "10274.366211",
        "3326.354980",
    ]
    assert values("SELECT schoolid FROM t_user_expense_school WHERE userid = 53691") == {63317}
    assert values(f"SELECT create_userid FROM {LEDGER}") == {7001, 7002, 7003, 7004, 0, None}
    assert values("SELECT create_userid FROM t_user_expense_log WHERE userid = 53692") == {
        7001,
        7005,
    }


def test_the_rounding_routes_disagree_on_twelve_expenditures(rows):
    sql = f"SELECT COUNT(*), SUM(userid = 395) FROM t_expenditure_log WHERE {ROUTES_DISAGREE} <> 0"
    assert rows(sql) == [(12, 3)]


@pytest.mark.parametrize(
    ("source", "amount", "creator"),
    [
        (LEDGER, "money", "create_userid"),
        (TREE_LEDGER, "money", "create_userid"),
        (REQUESTS, "money", "response_userid"),
        (EXPENDITURES, "cost", "create_userid"),
    ],
)
def test_each_default_sample_has_the_hard_cases(values, source, amount, creator):
    amounts = {None, *map(Decimal, ["0", "0.125", "-2.625", "-0.004", "-2160.49"])}
    assert amounts <= values(f"SELECT CAST({amount} AS DECIMAL(20,3)) FROM {source}")
    assert {0, None} <= values(f"SELECT {creator} FROM {source}")
    texts = {None, "", "Tuition Fee", "trailing space ", 'it\'s "quoted" \\ C:\\new', "费" * 255}
    assert texts <= values(f"SELECT remark FROM {source}")


def test_long_text_emoji_and_json_arrive_whole(values):
    assert {"奖学金 😀", "超长备注" * 300} <= values(f"SELECT remark FROM {LEDGER}")
    assert values("SELECT CHAR_LENGTH(name) FROM t_expenditure WHERE LENGTH(name) > 100") == {60}
    items = [json.loads(item) for item in values(f"SELECT item FROM {REQUESTS}") if item]
    assert {"toSchoolId": 63317, "toCampusId": 12, "note": '转账 "A"'} in items


def test_no_row_is_an_orphan_and_every_biz_no_is_well_formed(rows, values):
    users = values("SELECT userid FROM t_user_expense") | {0, None}
    for table in TABLES:
        for column, *_ in rows(f"SHOW COLUMNS FROM {table}"):
            if column.endswith("userid"):
                assert values(f"SELECT {column} FROM {table}") <= users
    kinds = values("SELECT id FROM t_expenditure")
    assert values("SELECT expenditureid FROM t_expenditure_log") == kinds
    assert values("SELECT parentid FROM t_expenditure") - kinds == {0}
    ids = values("SELECT id FROM t_expenditure_log UNION SELECT id FROM t_user_balance_request")
    assert {len(biz_no) for biz_no in ids} == {32}
    assert set("".join(ids)) == set("0123456789abcdef")


def test_an_existing_database_is_refused(server):
    with pytest.raises(Ac15Error, match=r"Could not create finance_bk .* database exists"):
        fill_legacy(server.endpoint)
