"""The generated AC-15 tables that the benchmark moves."""

from ledger_sql import LEDGER, LEGACY, TARGET

from fixture import Migration, Settings
from fixture.db.mysql.session import MySQLSession
from fixture.db.settings import Endpoint
from fixture.mapping.file import BUILTIN, MappingFile
from fixture.sandbox.mysql import MySQLServer
from fixture.twins.ids import ulid_sql
from fixture.usersql.script import statements

_TO_FOLLOW = "REPLICATION SLAVE, REPLICATION CLIENT, PROCESS"


def run(endpoint: Endpoint, database: str | None, *sql: str) -> list[tuple[str, ...]]:
    """Returns the rows of all the statements."""
    with MySQLSession("benchmark", endpoint, database, writer=True) as session:
        rows = [row for text in sql for row in session.rows(text, tolerate=range(10_000))]
        session.commit()
    return rows


def numbers(rows: int) -> str:
    digits = " UNION ALL ".join(f"SELECT {digit} d" for digit in range(10))
    places = range(len(str(rows - 1)))
    number = " + ".join(f"t{place}.d * {10**place}" for place in places)
    tables = ", ".join(f"({digits}) t{place}" for place in places)
    return f"(SELECT {number} + 1 AS n FROM {tables}) numbers WHERE n <= {rows} ORDER BY n"


def create_legacy(endpoint: Endpoint, rows: int, users: int, *, has_gaps: bool = False) -> None:
    """Users are spread at random over the rows, as in a ledger that grew over time.

    With `has_gaps`, one id in ten is missing, at random.
    """
    ids = numbers(rows)
    if has_gaps:
        is_kept = "AND CRC32(n + 3) % 10 > 0 ORDER BY"
        ids = f"{numbers(rows * 6 // 5).replace('ORDER BY', is_kept)} LIMIT {rows}"
    schema = BUILTIN.with_name("legacy.sql").read_text(encoding="utf-8")
    run(endpoint, None, f"DROP DATABASE IF EXISTS {LEGACY}", f"CREATE DATABASE {LEGACY}")
    run(
        endpoint,
        LEGACY,
        *(statement.sql for statement in statements(schema)),
        f"""INSERT INTO {LEDGER} SELECT n, 1 + CRC32(n) % {users}, 60000 + n % 300, 1 + n % 9,
            (CAST(CRC32(-n) % 4000000 AS SIGNED) - 800000) / 1000,
            IF(n % 50 = 0, NULL, CONCAT('课时费 order ', CRC32(n + 1))),
            IF(n % 100 = 0, 0, 1 + CRC32(n + 2) % 200),
            '2018-01-01' + INTERVAL n * 37 SECOND FROM {ids}""",
    )


def add_expenditures(endpoint: Endpoint, rows: int, users: int) -> None:
    """A table keyed by biz_no, in utf8mb3 where the target is utf8mb4."""
    run(
        endpoint,
        LEGACY,
        "INSERT INTO t_expenditure VALUES (1, 0, 'rent')",
        f"""INSERT INTO t_expenditure_log SELECT LEFT(SHA2(n, 256), 32), 1 + CRC32(n) % {users}, 1,
            CRC32(-n) % 4000000 / 1000, 2020, CONCAT('房租 ', n), 1 + n % 200,
            '2018-01-01' + INTERVAL n * 37 SECOND FROM {numbers(rows)}""",
    )


def add_wide_requests(endpoint: Endpoint, rows: int, users: int) -> None:
    """Each request has 50 kB of TEXT, which the target keeps whole."""
    run(
        endpoint,
        LEGACY,
        f"""INSERT INTO t_user_balance_request (id, userid, type, status, money, item, request_time)
            SELECT LEFT(SHA2(n, 256), 32), 1 + CRC32(n) % {users}, 1, 1, n / 1000,
            REPEAT(CONCAT('附件', LPAD(n, 19, '0')), 2000), '2018-01-01' FROM {numbers(rows)}""",
    )


def create_target(endpoint: Endpoint, stored_users: int = 0) -> None:
    run(endpoint, None, f"DROP DATABASE IF EXISTS {TARGET}")
    Migration(settings=Settings(endpoint, endpoint)).ddl()
    mint = MappingFile.read(BUILTIN).document.identities["user"].mint
    assert mint
    if stored_users:
        run(
            endpoint,
            TARGET,
            f"INSERT INTO t_legacy_mapping SELECT n, {ulid_sql(mint, 'n')} "
            f"FROM {numbers(stored_users)}",
            "INSERT INTO t_user SELECT canonical_user_id, '1970-01-01', '1970-01-01' "
            "FROM t_legacy_mapping",
        )


def ordinary_env(target: MySQLServer, legacy: MySQLServer) -> dict[str, str]:
    """The variables of an account that has the target database, and one that may read legacy."""
    env = {}
    for prefix, server, account, grants in (
        ("AC15_DB_", target, "writer", [f"ALL ON {TARGET}.*", f"SELECT ON {LEGACY}.*"]),
        ("AC15_LEGACY_", legacy, "reader", [f"SELECT ON {LEGACY}.*", f"{_TO_FOLLOW} ON *.*"]),
    ):
        run(
            server.endpoint,
            None,
            f"CREATE USER IF NOT EXISTS {account} IDENTIFIED BY '{server.endpoint.password}'",
            *(f"GRANT {grant} TO {account}" for grant in grants),
        )
        env |= {name.replace("AC15_DB_", prefix): value for name, value in server.env().items()}
        env[f"{prefix}USER"] = account
    return env
