"""Ends a command with SIGKILL, at a chosen statement."""

import multiprocessing
import os
import signal
from itertools import count

import pymysql

from fixture.cli.main import main


def is_killed(is_the_moment):
    """Runs `map --all` until just after the statement that `is_the_moment` picks."""
    query = pymysql.Connection.query

    def dying(connection, sql, unbuffered=False):
        result = query(connection, sql, unbuffered)
        if is_the_moment(str(sql)):
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    def command():
        pymysql.Connection.query = dying
        os._exit(main(["map", "--all", "--jobs", "1"]))

    process = multiprocessing.get_context("fork").Process(target=command)
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def nth(number, *starts):
    seen = count(1)
    return lambda sql: sql.startswith(starts) and next(seen) == number
