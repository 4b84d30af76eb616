"""Saves the example's sample: generated legacy rows, with the routines of procedures.sql."""

import os
import sys
import tempfile
from importlib.resources import files
from pathlib import Path
from unittest.mock import patch

import pymysql

from fixture import Ac15Error, Endpoint, Migration, Scope, Settings
from fixture.sandbox.mysql import mysql_server
from fixture.sandbox.sample import BUSER, EUSER, SECOND_USER, USER, fill_legacy
from fixture.usersql.script import statements

HERE = Path(__file__).parent
ZONE_OPTIONS = ["--default-time-zone=+08:00"]

# The rows are generated, so this key guards nothing. It makes every run give the same bytes.
MASK_KEY = "ac15-dual-example"

# The owners of the requests and of the expenditures are sampled as users too, so that they have
# accounts. One of them is the root of the commission tree.
SCOPE = Scope(params={"user": [USER, SECOND_USER, BUSER, EUSER]})

# This is appended to the built-in mapping, whose last table, [save.mask], it continues.
SAVE_SETTINGS = """
"t_setting.name" = "keep"
"t_setting.val" = "keep"

[save.tables]
t_setting = true
"""


def _add_procedures(endpoint: Endpoint) -> None:
    script = (HERE / "procedures.sql").read_text(encoding="utf-8")
    with (
        pymysql.connect(
            host=endpoint.host,
            port=endpoint.port,
            user=endpoint.user,
            password=endpoint.password,
            autocommit=True,
        ) as connection,
        connection.cursor() as cursor,
    ):
        for statement in statements(script):
            cursor.execute(statement.sql)


def _write_mapping(folder: Path) -> Path:
    builtin, mapping = files("fixture.ddl"), folder / "ac15.toml"
    mapping.write_bytes((builtin / "ac15.toml").read_bytes() + SAVE_SETTINGS.encode())
    (folder / "target.sql").write_bytes((builtin / "target.sql").read_bytes())
    return mapping


def make_sample(folder: str | os.PathLike[str], version: str = "8.4") -> None:
    """Saves the sample into `folder`, from a private legacy server of this version."""
    with (
        mysql_server(version, ZONE_OPTIONS) as server,
        mysql_server("8.4", ZONE_OPTIONS) as target,
        tempfile.TemporaryDirectory() as scratch,
        patch.dict(os.environ, AC15_MASK_KEY=MASK_KEY),
    ):
        fill_legacy(server.endpoint, ledger_rows=300)
        _add_procedures(server.endpoint)
        settings = Settings(target.endpoint, server.endpoint)
        report = Migration(_write_mapping(Path(scratch)), settings).save(folder, SCOPE)
    if not report.passed:
        raise Ac15Error(f"The sample was not saved: {report.findings}")


if __name__ == "__main__":
    make_sample(sys.argv[1] if len(sys.argv) > 1 else HERE / "sample")
