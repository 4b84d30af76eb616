"""Ends a command with SIGKILL, at a chosen statement."""

import multiprocessing
import os
import signal
from itertools import count

import pymysql

from fixture.cli.main import main


def is_killed(is_the_moment):
    """Runs `map --all`, and kills it just after the statement that `is_the_moment` picks.

    Returns False if no statement was picked, so that the command ran to its end.
    """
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
    """Picks the nth of the statements that begin with one of `starts`."""
    seen = count(1)
    return lambda sql: sql.startswith(starts) and next(seen) == number
