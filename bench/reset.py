"""How long the pytest fixture takes to put the AC-15 sample back after a test that wrote."""

import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from sqlalchemy import URL, NullPool, create_engine

from fixture import Migration, Settings
from fixture.sandbox.mysql import mysql_server
from fixture.sandbox.sample import fill_legacy
from fixture.testing import SampleServers

ROUNDS = 9


def empty_every_table(url: URL) -> None:
    with create_engine(url, poolclass=NullPool).begin() as connection:
        connection.exec_driver_sql("SET foreign_key_checks = 0")
        for table in connection.exec_driver_sql("SHOW TABLES").scalars().all():
            connection.exec_driver_sql(f"DELETE FROM {table}")


def reset_seconds() -> float:
    """The worst case: every table of both databases has changed."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()), "sample")
        with mysql_server("8.4") as server:
            fill_legacy(server.endpoint, ledger_rows=300)
            Migration(settings=Settings(server.endpoint, server.endpoint)).save(folder)
        stage, seconds = SampleServers(stack, folder), []
        databases = stage.fresh_databases(None, None)
        for _ in range(ROUNDS):
            empty_every_table(databases.legacy_url)
            empty_every_table(databases.target_url)
            started = time.monotonic()
            stage.fresh_databases(None, None)
            seconds.append(time.monotonic() - started)
    return statistics.median(seconds)


if __name__ == "__main__":
    print(f"A reset of the saved AC-15 sample takes {reset_seconds():.2f} s.")
