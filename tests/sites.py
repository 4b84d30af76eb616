"""A legacy and a target database, and the command line pointed at them."""

import json
import os
from dataclasses import dataclass

import psycopg
import pymysql
import pytest
from pymysql.constants import CLIENT

from fixture.cli.main import main
from fixture.sandbox.sample import fill_legacy

LEGACY, TARGET = "finance_bk", "yuansiwei_2026"
LEAST_PRIVILEGES = "SELECT, INSERT, UPDATE, DELETE, CREATE, CREATE TEMPORARY TABLES"
HEADER = f'format = 1\n[databases]\nlegacy = "{LEGACY}"\ntarget = "{TARGET}"\n'
ON_POSTGRES = os.environ.get("AC15_TEST_TARGET") == "postgresql"
MYSQL_ONLY = pytest.mark.skipif(ON_POSTGRES, reason="it is about a MySQL target")
# What either driver raises for a row that the server refuses.
REFUSED = (pymysql.IntegrityError, pymysql.DataError, psycopg.IntegrityError, psycopg.DataError)


class Database:
    """Calling it runs SQL (several statements too), and returns the last rows, as text."""

    def __init__(self, endpoint, name=None):
        self.name = name
        self.connection = pymysql.connect(
            host=endpoint.host,
            port=endpoint.port,
            user=endpoint.user,
            password=endpoint.password,
            charset="utf8mb4",
            conv=pymysql.converters.encoders,
            autocommit=True,
            ssl_disabled=True,
            client_flag=CLIENT.MULTI_STATEMENTS,
            sql_mode="STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES",
            init_command="SET time_zone = '+00:00', sql_select_limit = 1000000000",
        )
        if name:
            self(f"SET foreign_key_checks = 0; DROP DATABASE IF EXISTS `{name}`")
            self(f"SET foreign_key_checks = 1; CREATE DATABASE `{name}` CHARSET utf8mb4")
            self(f"USE `{name}`")

    def __call__(self, sql, *parameters):
        with self.connection.cursor() as cursor:
            cursor.execute(sql, parameters or None)
            rows = cursor.fetchall()
            while cursor.nextset():
                rows = cursor.fetchall()
        return list(rows)

    def value(self, sql, *parameters):
        ((value,),) = self(sql, *parameters)
        return value

    def column_names(self, table):
        return [row[0] for row in self(f"SHOW COLUMNS FROM {table}")]

    def contents(self):
        """Every row of every table that has any."""
        tables = [name for name, kind in self("SHOW FULL TABLES") if kind == "BASE TABLE"]
        by_table = {name: self(f"SELECT * FROM `{name.replace('`', '``')}`") for name in tables}
        return {name: sorted(rows, key=repr) for name, rows in by_table.items() if rows}

    def close(self):
        if self.connection.open:
            self.connection.close()


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def findings(self):
        """With --json: the (table, column, kind, rows) of each finding."""
        return [(f["table"], f["column"], f["kind"], f["rows"]) for f in self.json["findings"]]

    def tables(self, *fields):
        """With --json: those fields of each table."""
        return {t["table"]: tuple(t[field] for field in fields) for t in self.json["tables"]}


class Site:
    def __init__(self, server, legacy_server, monkeypatch, capsys, folder):
        self.server, self.legacy_server = server, legacy_server
        self.folder, self._monkeypatch, self._capsys = folder, monkeypatch, capsys
        self.legacy = Database(legacy_server.endpoint, LEGACY)
        self.target = self._open_target()
        monkeypatch.chdir(folder)
        for name in list(os.environ):
            if name.startswith("AC15_") and not name.startswith(("AC15_TEST", "AC15_MYSQLD")):
                monkeypatch.delenv(name)
        self.setenv(**server.env())
        if legacy_server is not server:
            self.setenv(
                **{k.replace("_DB_", "_LEGACY_"): v for k, v in legacy_server.env().items()}
            )

    def _open_target(self):
        return Database(self.server.endpoint, TARGET)

    def connect_to_target(self):
        """Another connection, like `target`."""
        database = Database(self.server.endpoint)
        database(f"USE {TARGET}")
        return database

    def crash_target_server(self):
        """It has legacy's database too."""
        self.server.kill()
        self.server.start()
        self.close()
        self.legacy, self.target = Database(self.server.endpoint), self.connect_to_target()
        self.legacy(f"USE {LEGACY}")

    def setenv(self, **variables):
        for name, value in variables.items():
            self._monkeypatch.setenv(name, str(value))

    def use_account(self, privileges):
        """Switches to a target account that has only these privileges, and cannot read legacy."""
        self.target("DROP USER IF EXISTS narrow; CREATE USER narrow IDENTIFIED BY 'narrow'")
        self.target(f"GRANT {privileges} ON {TARGET}.* TO narrow")
        if "MariaDB" in self.target.value("SELECT VERSION()"):  # to know every foreign key
            self.target("GRANT PROCESS ON *.* TO narrow")
        legacy = self.legacy_server.endpoint
        self.setenv(AC15_LEGACY_USER=legacy.user, AC15_LEGACY_PASS=legacy.password)
        self.setenv(AC15_DB_USER="narrow", AC15_DB_PASS="narrow")

    def with_sample(self, ledger_rows=300):
        self.legacy(f"DROP DATABASE {LEGACY}")
        fill_legacy(self.legacy_server.endpoint, LEGACY, ledger_rows)
        self.legacy(f"USE {LEGACY}")
        self.passes("ddl")
        return self

    def use_mapping(self, text):
        """`format` and `[databases]` are added unless the text has them."""
        path = self.folder / "mapping.toml"
        path.write_text(text if "[databases]" in text else HEADER + text, encoding="utf-8")
        self.setenv(AC15_MAPPING=path)
        return path

    def run(self, *arguments):
        self._capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return Outcome(code, *self._capsys.readouterr())

    def passes(self, *arguments):
        outcome = self.run(*arguments)
        assert outcome.code == 0, outcome.out + outcome.err
        return outcome

    def refuses(self, code, *arguments):
        """Asserts that the command exits with `code` and a short message, and writes nothing."""
        before = self.target.contents()
        outcome = self.run(*arguments)
        text = outcome.out + outcome.err
        assert outcome.code == code, text
        assert "Traceback" not in text, text
        assert "--json" in arguments or 0 < len(text.splitlines()) <= 24, text
        assert self.server.endpoint.password not in text
        assert self.legacy_server.endpoint.password not in text
        assert self.target.contents() == before
        return outcome

    def close(self):
        self.legacy.close()
        self.target.close()
