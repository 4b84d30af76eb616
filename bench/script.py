"""What a team writes by hand: page, convert, upsert. It checks and records nothing."""

from decimal import ROUND_HALF_UP, Decimal

import pymysql
from ledger_sql import EXPECTED, LEDGER, LEGACY, ON_DUPLICATE, TARGET

from fixture.db.settings import Settings

CENT = Decimal("0.01")
PAGE = (
    "SELECT id, userid, schoolid, type, money, remark, create_userid, create_time "
    f"FROM {LEGACY}.{LEDGER} WHERE id > %s ORDER BY id LIMIT 10000"
)
WRITE = (
    f"INSERT INTO {LEDGER} ({', '.join(EXPECTED)}) VALUES ({', '.join(['%s'] * 10)}) {ON_DUPLICATE}"
)

endpoint = Settings.from_env().target
connection = pymysql.connect(
    host=endpoint.host,
    port=endpoint.port,
    user=endpoint.user,
    password=endpoint.password,
    database=TARGET,
)
cursor = connection.cursor()
cursor.execute("SELECT legacy_academic_user_id, canonical_user_id FROM t_legacy_mapping")
ulids, last = dict(cursor.fetchall()), 0
while cursor.execute(PAGE, (last,)):
    rows = []
    for last, user, school, kind, money, remark, creator, created in cursor.fetchall():
        amount = (money or Decimal(0)).quantize(CENT, ROUND_HALF_UP)
        remark = remark and remark[:1000]
        rows.append(
            (
                last,
                ulids[user],
                school,
                kind,
                amount,
                None,
                None,
                remark,
                ulids.get(creator),
                created,
            )
        )
    cursor.executemany(WRITE, rows)
    connection.commit()
