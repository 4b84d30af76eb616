"""`follow` goes on from a position that a release stored, with a row that waits."""

from contextlib import closing

import pytest
from released_data import INPUTS, SECOND, read
from released_runs import UNLISTED_CODE

from fixture import Migration

pytestmark = [pytest.mark.servers, pytest.mark.long]

ENTRIES = "SELECT id, minor FROM entry ORDER BY id"


def row_counts(round_):
    return round_.inserted, round_.updated, round_.pruned, round_.waiting


def test_on_another_server_follow_does_a_full_resync_and_loses_no_row(logged):
    logged.legacy(read("club_legacy.sql") + UNLISTED_CODE)
    logged.target(read("club_followed.sql", SECOND))
    logged.setenv(AC15_MAPPING=INPUTS / "club.toml")
    logged.legacy("INSERT INTO payment VALUES (7, 1, 1, 'EUR', 0.07, NULL)")
    logged.legacy("UPDATE payment SET amount = 4 WHERE id = 4; DELETE FROM payment WHERE id = 2")

    with closing(Migration(INPUTS / "club.toml").follow()) as rounds:
        first = next(rounds)
        assert row_counts(first) == (1, 1, 1, 1)
        assert sorted(resync.table for resync in first.whole_passes) == ["entry", "wallet"]
        # This reason shows that the stored position was read.
        assert all("another server" in resync.reason for resync in first.whole_passes)
        logged.legacy("UPDATE payment SET kind = 1 WHERE id = 3")
        second = next(rounds)
        assert (row_counts(second), second.whole_passes) == ((1, 0, 0, 0), ())

    assert logged.target(ENTRIES) == [
        ("1", "1012"),
        ("3", "700"),
        ("4", "400"),
        ("5", "2"),
        ("6", "900"),
        ("7", "7"),
    ]
    logged.passes("verify", "--all")
