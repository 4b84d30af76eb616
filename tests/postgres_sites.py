"""A PostgreSQL target, as hard on ac15 as a real one may be.

Its account is no superuser, and owns only its schema. Its time zone, date style, collation and
digits of a float are not the defaults.
"""

import os
import re
import signal
from contextlib import suppress

import psycopg
import sqlglot
from psycopg.adapt import AdaptersMap
from psycopg.types.string import ByteaLoader, TextLoader
from sites import TARGET, Database, Site
from sqlglot import exp
from waiting import wait_until

from fixture.db.mysql.session import MySQLSession
from fixture.db.postgres.columns import nearest_mysql_type
from fixture.db.postgres.dialect import POSTGRES
from fixture.db.postgres.from_mysql import postgres_type
from fixture.sandbox.postgres import WITHOUT_ICU
from fixture.usersql.script import statements

ACCOUNT = PASSWORD = "bookkeeper"
HAS_ICU = os.environ.get("AC15_TEST_POSTGRES") not in WITHOUT_ICU
ANY_CASE = """CREATE COLLATION any_case
    (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"""
SCRATCH = "public_ac15_scratch"
SHADOW = "shadow"  # the MySQL database that parses each CREATE TABLE for us
ODD_SETTINGS = {
    "TimeZone": "Asia/Shanghai",
    "DateStyle": "SQL, DMY",
    "extra_float_digits": "0",
    "bytea_output": "escape",
    "standard_conforming_strings": "off",
    "transform_null_equals": "on",
    "client_min_messages": "error",
    "synchronous_commit": "off",
}
name, literal = POSTGRES.name, POSTGRES.literal


def connect(server, database):
    adapters = AdaptersMap(types=psycopg.postgres.types)
    adapters.register_loader(0, TextLoader)
    adapters.register_loader("bytea", ByteaLoader)
    endpoint = server.endpoint
    return psycopg.connect(
        host=endpoint.host,
        port=endpoint.port,
        user=endpoint.user,
        password=endpoint.password,
        dbname=database,
        autocommit=True,
        prepare_threshold=None,
        context=adapters,
        options="-cTimeZone=UTC -cDateStyle=ISO -cextra_float_digits=1 -cbytea_output=hex "
        "-cstandard_conforming_strings=on -ctransform_null_equals=off",
    )


def reset_database(server, database=TARGET):
    """Leaves the database with an empty schema, and with no other session."""
    with connect(server, "postgres") as admin:
        if not admin.execute(f"SELECT FROM pg_roles WHERE rolname = '{ACCOUNT}'").rowcount:
            admin.execute(f"CREATE ROLE {ACCOUNT} LOGIN PASSWORD '{PASSWORD}'")
        if not admin.execute(f"SELECT FROM pg_database WHERE datname = '{database}'").rowcount:
            locale = "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'" if HAS_ICU else ""
            admin.execute(f"CREATE DATABASE {database} TEMPLATE template0 {locale}")
        admin.execute(f"ALTER ROLE {ACCOUNT} RESET ALL; ALTER DATABASE {database} RESET ALL")
        for setting, value in ODD_SETTINGS.items():
            admin.execute(f"ALTER DATABASE {database} SET {setting} = '{value}'")
        admin.execute(
            f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{database}'"
        )
    with connect(server, database) as admin:
        for (schema,) in admin.execute(
            "SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema)'"
        ).fetchall():
            admin.execute(f"DROP SCHEMA {name(schema)} CASCADE")
        for (publication,) in admin.execute("SELECT pubname FROM pg_publication").fetchall():
            admin.execute(f"DROP PUBLICATION {publication}")
        for schema in ("public", SCRATCH):
            admin.execute(f"CREATE SCHEMA {schema} AUTHORIZATION {ACCOUNT}")


class PostgresDatabase:
    """Calling it runs PostgreSQL's SQL as the account, and returns the last rows as MySQL would."""

    def __init__(self, server, database=TARGET):
        self.name, self.connection = database, connect(server, database)
        self.connection.execute(f"SET ROLE {ACCOUNT}")

    def __call__(self, sql):
        cursor = self.connection.execute(sql)
        while cursor.nextset():
            pass
        self.row_count = cursor.rowcount
        fields = cursor.description or ()
        return [tuple(map(as_mysql_text, fields, row)) for row in cursor] if fields else []

    native = __call__

    def as_superuser(self, sql):
        self.native("RESET ROLE")
        try:
            return self.native(sql)
        finally:
            self.native(f"SET ROLE {ACCOUNT}")

    def value(self, sql):
        ((value,),) = self(sql)
        return value

    def column_names(self, table):
        return [c.name for c in self.connection.execute(f"TABLE {table} LIMIT 0").description]

    def contents(self):
        tables = self.native("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        rows = {table: self.as_superuser(f"TABLE {name(table)}") for (table,) in tables}
        return {table: sorted(rows[table], key=repr) for table in rows if rows[table]}

    def close(self):
        self.connection.close()


def as_mysql_text(field, value):
    sql_type = field.type_display.partition("(")[0]
    if value is not None and sql_type in ("timestamp", "timestamptz") and field.precision:
        seconds, _, fraction = value.removesuffix("+00").partition(".")
        return f"{seconds}.{fraction.ljust(field.precision, '0')}"
    if value is not None and sql_type in ("bool", "bpchar", "timestamptz"):
        is_flag = sql_type == "bool"
        return str(int(value == "t")) if is_flag else value.removesuffix("+00").rstrip(" ")
    return value


class TranslatingDatabase(PostgresDatabase):
    """It takes MySQL's SQL, so that one test serves both engines."""

    def __init__(self, server, mysql):
        super().__init__(server)
        self._mysql, self._shadow = mysql, Database(mysql.endpoint)
        self._shadow(f"CREATE DATABASE IF NOT EXISTS {SHADOW} CHARSET utf8mb4; USE {SHADOW}")
        self._shadow("SET foreign_key_checks = 0")

    def __call__(self, script, *parameters):
        if parameters:
            script %= tuple(map(self._shadow.connection.escape, parameters))
        rows = []
        for statement in statements(script):
            rows = self._run(statement.sql)
        return rows

    def close(self):
        super().close()
        self._shadow.close()

    def _run(self, sql):
        if created := re.match(r"CREATE TABLE `?(\w+)`? *\(", sql):
            self._shadow(f"DROP TABLE IF EXISTS `{created[1]}`; {sql}")
            return self.native(self._create_table(created[1]))
        if shown := re.fullmatch(r"SHOW COLUMNS FROM (\w+)", sql):
            return self._columns(shown[1])
        if checks := re.fullmatch("SET foreign_key_checks = ([01])(, sql_log_bin = .)?", sql):
            role = "origin" if checks[1] == "1" else "replica"
            return self.as_superuser(f"SET session_replication_role = {role}")
        if sql == "SELECT ROW_COUNT()":
            return [(str(self.row_count),)]
        if modify := re.fullmatch(r"(ALTER TABLE \w+) MODIFY (\w+) (\S+)", sql):
            alter = f"ALTER {modify[2]}"
            return self.native(f"{modify[1]} {alter} TYPE {modify[3]}, {alter} DROP NOT NULL")
        if counter := re.fullmatch(r"(ALTER TABLE \w+) AUTO_INCREMENT = (\d+)", sql):
            return self.native(f"{counter[1]} ALTER id RESTART {counter[2]}")
        if sql == "DO 0":
            return []
        if sql == "SHOW TABLES":
            return self.native("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        if like := re.fullmatch(r"CREATE TABLE (\w+) LIKE (\w+)", sql):
            self._shadow(f"DROP TABLE IF EXISTS {like[1]}; {sql}")
            return self.native(self._create_table(like[1]))
        if sql.startswith("DROP TABLE"):
            return self.native(f"{sql} CASCADE")
        sql = re.sub(r"^(CREATE (TEMPORARY )?TABLE \w+) SELECT", r"\1 AS SELECT", sql)
        sql = re.sub(
            r"^(ALTER TABLE \w+ ADD) (?!UNIQUE|CONS|FOREIGN|PRIM|CHECK|COL)", r"\1 COLUMN ", sql
        )
        tree = self._adapted(sqlglot.parse_one(sql, "mysql"))
        is_foreign_key = " ADD FOREIGN KEY " in sql
        rows = self.native(tree.sql("postgres", identify=True) + " DEFERRABLE" * is_foreign_key)
        if isinstance(tree, exp.Insert):
            self._raise_sequence(tree.find(exp.Table).name)
        return rows

    def _columns(self, table):
        columns = self.native(
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute "
            f"WHERE attrelid = '{name(table)}'::regclass AND attnum > 0 ORDER BY attnum"
        )
        return [(column, nearest_mysql_type(declared)[0]) for column, declared in columns]

    def _create_table(self, table_name):
        with MySQLSession("shadow", self._mysql.endpoint, SHADOW) as shadow:
            table = shadow.catalog.read_target_table(table_name)
            keys = [key for key in shadow.catalog.visible_foreign_keys() if key.child == table_name]
            expressions = shadow.catalog.expressions(SHADOW, table_name)
            definition, next_id = (
                shadow.catalog.definition(table_name),
                shadow.catalog.next_id(table_name),
            )

        before, lines = [], []
        for column in table.columns.values():
            sql_type = postgres_type(column, is_id=column.auto_increment)
            if column.base == "char":
                sql_type = column.type
            if column.members:
                sql_type = name(f"{table_name}_{column.name}")
                labels = ", ".join(map(literal, column.members))
                before.append(
                    f"DROP TYPE IF EXISTS {sql_type}; CREATE TYPE {sql_type} AS ENUM ({labels})"
                )
            line = f"{name(column.name)} {sql_type}{'' if column.nullable else ' NOT NULL'}"
            if column.auto_increment:
                line += f" GENERATED BY DEFAULT AS IDENTITY (START {next_id})"
            elif column.computed:
                expression = translated(expressions.computed[column.name].sql)
                line += f" GENERATED ALWAYS AS {expression} STORED"
            elif column.default is not None:
                is_expression = "default_generated" in column.extra
                line += f" DEFAULT {(translated if is_expression else literal)(column.default)}"
            lines.append(line)
        for index in table.unique:
            kind = "PRIMARY KEY" if index.name == "PRIMARY" else "UNIQUE"
            lines.append(f"{kind} ({POSTGRES.names(index.columns)})")
        lines += (f"CHECK {translated(check.sql)}" for check in expressions.checks.values())
        for key in keys:
            columns = re.escape(", ".join(f"`{column}`" for column in key.columns))
            actions = re.search(rf"FOREIGN KEY \({columns}\) .*?\)([ A-Z]*)", definition)[1]
            lines.append(
                f"FOREIGN KEY ({POSTGRES.names(key.columns)}) REFERENCES {name(key.parent)} "
                f"({POSTGRES.names(key.parent_columns)}){actions} DEFERRABLE"
            )
        return "; ".join([*before, f"CREATE TABLE {name(table_name)} ({', '.join(lines)})"])

    def _adapted(self, tree):
        """Rewrites what sqlglot would leave in a form that PostgreSQL refuses."""
        for node in list(tree.find_all(exp.HexString)):
            node.replace(exp.Literal.string(rf"\x{node.name}"))
        for node in list(tree.find_all(exp.Literal)):
            if node.is_number and isinstance(node.parent, exp.Tuple | exp.EQ | exp.In):
                node.replace(exp.Literal.string(node.name))
        if isinstance(tree, exp.Insert):
            for node in list(tree.find_all(exp.Null)):
                if isinstance(node.parent, exp.Tuple) and node.index == 0:
                    node.replace(exp.var("DEFAULT"))  # as MySQL numbers a row whose id is NULL
        if isinstance(tree, exp.Update | exp.Delete) and tree.args.get("limit"):
            clauses = {key: tree.args.pop(key, None) for key in ("where", "order", "limit")}
            rows = exp.select("ctid").from_(tree.this.copy())
            rows.args |= {key: clause for key, clause in clauses.items() if clause}
            tree.set("where", exp.Where(this=exp.column("ctid").isin(query=rows)))
        return tree

    def _raise_sequence(self, table):
        row_count = self.row_count
        for (column,) in self.native(
            f"SELECT attname FROM pg_attribute WHERE attrelid = '{name(table)}'::regclass "
            "AND attidentity <> ''"
        ):
            sequence = self.native(f"SELECT pg_get_serial_sequence('{name(table)}', '{column}')")[
                0
            ][0]
            self.native(
                f"SELECT setval('{sequence}', highest) FROM {sequence}, "
                f"(SELECT MAX({name(column)}) highest FROM {name(table)}) t "
                "WHERE highest >= last_value"
            )
        self.row_count = row_count


def translated(expression):
    return sqlglot.transpile(
        expression.replace("_utf8mb4", ""), "mysql", "postgres", identify=True
    )[0]


class PostgresSite(Site):
    """With `translates`, `target` takes MySQL's SQL."""

    def __init__(self, *arguments, translates):
        self._translates = translates
        super().__init__(*arguments)
        self.setenv(AC15_DB_USER=ACCOUNT, AC15_DB_PASS=PASSWORD)

    def _open_target(self):
        reset_database(self.server)
        Database(self.legacy_server.endpoint, SHADOW).close()
        return self.connect_to_target()

    def crash_target_server(self):
        """If one of its processes is killed, the server ends all others and recovers."""
        os.kill(self.target.connection.info.backend_pid, signal.SIGKILL)
        with suppress(psycopg.OperationalError), connect(self.server, "postgres") as bystander:
            bystander.execute("SELECT pg_sleep(1)")
        self.target.close()
        wait_until(self._reconnect)

    def _reconnect(self):
        with suppress(psycopg.OperationalError):
            self.target = self.connect_to_target()
            return True

    def has_lock_wait(self):
        with connect(self.server, "postgres") as admin:
            return bool(admin.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount)

    def connect_to_target(self):
        if self._translates:
            return TranslatingDatabase(self.server, self.legacy_server)
        return PostgresDatabase(self.server)
