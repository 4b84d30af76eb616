"""A journal of format 2 knows nothing of `generated` columns but an overwritten row's id and stamp.

The club has each kind: an AUTO_INCREMENT id, NULL, a constant, CURRENT_TIMESTAMP and ON UPDATE.
Member 2's rows were inserted and then updated, 3's overwritten, and 5's found as they should be.
"""

from itertools import count

import pytest
from killing import is_killed, nth
from released_data import SECOND, read, restore, undone, users_rows, written
from sites import LEAST_PRIVILEGES

pytestmark = pytest.mark.servers

JOURNAL_COMMENT = """SELECT table_comment FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_name = 'ac15_journal'"""


@pytest.fixture
def before(blank):
    blank.target(read("club_tables.sql") + read("club_before.sql"))
    rows = users_rows(blank)
    blank.target("DROP TABLE entry, wallet, member_id")
    return rows


@pytest.fixture
def club(blank, before):
    return restore(blank, "club", SECOND)


def test_the_released_target_verifies(club):
    assert club.passes("verify", "--all", "--json").tables("rows") == {
        "wallet": (5,),
        "entry": (6,),
    }
    assert club.passes("verify", "--json").tables("rows") == {"wallet": (1,), "entry": (2,)}


@pytest.mark.parametrize("reruns", [(), ((),), (("--all", "--prune"),)], ids=["no", "one", "all"])
def test_a_rerun_writes_nothing_and_clean_gives_back_the_state_before(club, before, reruns):
    mapped = users_rows(club)
    for scope in reruns:
        assert written(club, "map", *scope) == {}
        assert users_rows(club) == mapped
    assert undone(club, "clean", "--all") == {
        "wallet": (3, 1),
        "entry": (4, 1),
        "member_id": (3, 0),
    }
    assert users_rows(club) == before


def test_rows_that_are_updated_again_are_still_undone_exactly(club, before):
    club.legacy("UPDATE member SET balance = 1.5 WHERE uid < 4")
    club.legacy("UPDATE payment SET amount = 4 WHERE uid < 4")
    assert written(club, "map", "--all") == {"wallet": (0, 3, 0), "entry": (0, 4, 0)}
    club.passes("verify", "--all")
    club.passes("clean", "--all")
    assert users_rows(club) == before


@pytest.mark.parametrize("is_mapped_again", [False, True])
@pytest.mark.parametrize(
    ("table", "edit"),
    [
        ("entry", "minor = minor + 1 WHERE id = 1"),  # inserted
        ("wallet", "balance = 0.01, updated_at = updated_at WHERE id = 70"),  # overwritten
    ],
)
def test_an_edit_to_a_mapped_column_is_refused(club, table, edit, is_mapped_again):
    if is_mapped_again:
        club.passes("map", "--all")
    club.target(f"UPDATE {table} SET {edit}")
    edited = users_rows(club)
    for command in ("map", "clean"):
        outcome = club.run(command, "--all", "--json")
        assert (outcome.code, outcome.findings) == (1, [(table, None, "changed", 1)])
    assert users_rows(club) == edited


@pytest.mark.parametrize("is_mapped_again", [False, True])
def test_someone_s_value_in_a_generated_column_stops_a_delete(club, is_mapped_again):
    club.target("UPDATE entry SET note = 'wire 77' WHERE id = 1")
    if is_mapped_again:
        club.passes("map", "--all")
    outcome = club.run("clean", "--all", "--json")
    assert (outcome.code, outcome.findings) == (1, [("entry", None, "changed", 1)])


@pytest.mark.long
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_kill_after_any_write_of_the_upgrade_loses_nothing(blank, before):
    for point in count(1):
        for side in (blank.legacy, blank.target):
            side(f"DROP DATABASE {side.name}; CREATE DATABASE {side.name} CHARSET utf8mb4")
            side(f"USE {side.name}")
        club = restore(blank, "club", SECOND)
        was_killed = is_killed(nth(point, "ALTER", "INSERT", "DELETE", "COMMIT"))
        club.passes("clean", "--all")
        assert users_rows(club) == before
        assert "format 3" in club.target.value(JOURNAL_COMMENT)
        if not was_killed:
            break
    assert point > 10


def test_an_account_that_may_not_alter_tables_upgrades_only_the_journal_tables(club, before):
    club.use_account(LEAST_PRIVILEGES)
    assert written(club, "map", "--all") == {}
    assert club.target.value(JOURNAL_COMMENT) == "ac15 journal, format 2"
    assert all(
        book.startswith('{"format":3,') for (book,) in club.target("SELECT book FROM ac15_scopes")
    )
    club.passes("clean", "--all")
    assert users_rows(club) == before
