"""Waits for what another thread or connection does."""

import time


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_lock_wait(site):
    time.sleep(0.15)  # the server refreshes this table only when it has not been read for a while
    waiting = "SELECT COUNT(*) FROM information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT'"
    return site.legacy.value(waiting) != "0"
