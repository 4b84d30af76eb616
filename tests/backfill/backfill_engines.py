"""A database on each engine. With AC15_TEST_SERVER, on that MySQL alone."""

import json
import os
from functools import cache
from pathlib import Path

import pytest
from sites import Outcome
from sqlalchemy import NullPool, create_engine, inspect

from fixture import backfill
from fixture.cli.main import main

KINDS = ["mysql"] if os.environ.get("AC15_TEST_SERVER") else ["mysql", "postgres", "sqlite"]
UNTOUCHED, MARKED = {10: "a", 20: None, 30: "c"}, {10: "marked", 20: "marked", 30: "c"}


def on(*kinds):
    skip = pytest.mark.skip(reason="AC15_TEST_SERVER asks for MySQL alone")
    chosen = [kind for kind in kinds if kind in KINDS] or [pytest.param(kinds[0], marks=skip)]
    return pytest.mark.parametrize("db", chosen, indirect=True)


def run(connection, sql):
    result = connection.exec_driver_sql(sql, execution_options={"no_parameters": True})
    return [tuple(row) for row in result] if result.returns_rows else None


@cache
def administrator(url):
    return create_engine(url, isolation_level="AUTOCOMMIT", poolclass=NullPool)


class Database:
    """Calling it runs and commits statements, and returns the rows of the last."""

    def __init__(self, kind, url, capsys):
        self.kind, self.url, self._capsys, self.engines = kind, url, capsys, []
        self.engine = self.new_engine()

    def new_engine(self, **options):
        self.engines.append(create_engine(self.url, **options))
        return self.engines[-1]

    def __call__(self, *statements):
        with self.engine.begin() as connection:
            return [run(connection, statement) for statement in statements][-1]

    def file(self, **keys):
        """Writes b.toml. By default it marks the two rows of `t` whose `n` is 1."""
        keys = {"format": 1, "name": "b", "table": "t", "where": "n = 1", "expect": 2} | keys
        lines = []
        for key, value in ({"set": {"note": "'marked'"}} | keys).items():
            if isinstance(value, dict):
                lines += [f"{key}.{json.dumps(k)} = {json.dumps(v)}" for k, v in value.items()]
            else:
                lines.append(f"{key} = {json.dumps(value)}")
        Path("b.toml").write_text("\n".join(lines))
        return backfill.load("b.toml")

    def cli(self, code, verb, *flags):
        self._capsys.readouterr()
        status = main(["backfill", verb, "b.toml", *flags])
        outcome = Outcome(status, *self._capsys.readouterr())
        text = outcome.out + outcome.err
        assert outcome.code == code and "Traceback" not in text, text
        assert not self.url.password or self.url.password not in text
        return outcome

    def call(self, function, file, **options):
        with self.engine.begin() as connection:
            return function(connection, file, **options)

    def notes(self):
        return dict(self("SELECT id, note FROM t"))

    def tables(self):
        return sorted(inspect(self.engine).get_table_names())
