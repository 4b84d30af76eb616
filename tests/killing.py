"""Ends a command with SIGKILL, at a chosen statement."""

import multiprocessing
import os
import signal
from itertools import count

from statement_hooks import around_statements

from fixture.cli.main import main


def is_killed(is_the_moment):
    """Runs `map --all`, and kills it just after the statement that `is_the_moment` picks.

    Returns False if no statement was picked, so that the command ran to its end.
    """

    def dying(statement):
        result = statement.send()
        if is_the_moment(statement.sql):
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    def command():
        with around_statements(dying):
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
