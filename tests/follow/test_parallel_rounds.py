"""A round that gives its change batches to several workers ends as one that runs them in turn."""

import pytest
from following import all_verifies, did, following, small_batches

from fixture.follow import applier

pytestmark = pytest.mark.engines


@pytest.fixture
def attempts(monkeypatch):
    """For each batch that a worker has had, whether it was clean."""
    small_batches(monkeypatch.setattr, 20)
    were_clean, attempt_batches = [], applier.attempt_batches

    def watched(*arguments):
        for attempt in attempt_batches(*arguments):
            were_clean.append(not attempt.unsynced)
            yield attempt

    monkeypatch.setattr(applier, "attempt_batches", watched)
    return were_clean


def insert(table, row, numbers=range(101, 301)):
    return f"INSERT INTO {table} VALUES " + ", ".join(f"({row.format(n=n)})" for n in numbers)


ACCOUNTS = insert("account", "{n}, 1.25")


def test_workers_insert_parents_before_children_and_count_each_row_once(shop, attempts):
    with following(shop, jobs=3) as after:
        new = after(
            insert("line", "{n}, MD5({n}), 2.5"), insert("orders", "MD5({n}), 1, '2.50'"), ACCOUNTS
        )
        assert (did(new), new.verified) == ((600, 0, 0, 0), 600)
        assert did(after("UPDATE line SET price = 3 WHERE id > 100")) == (0, 200, 0, 0)
    assert attempts == [True] * 40
    assert shop.target("SELECT SUM(price) FROM item") == [("630.00",)]
    all_verifies(shop)


def test_workers_that_mint_the_same_ids_lose_no_row(shop, attempts):
    with following(shop, jobs=3) as after:
        new = after(insert("share", "{n}, 1000 + {n} % 20, {n} DIV 20, 1, 0"))
    assert (did(new), new.verified, new.findings) == ((200, 0, 0, 0), 200, ())
    assert shop.target("SELECT COUNT(*) FROM ids") == [("22",)]
    all_verifies(shop)


def test_a_bad_row_waits_alone_and_is_reported_once(shop, attempts):
    with following(shop, jobs=3) as after:
        new = after(insert("orders", "MD5({n}), 1, IF({n} = 150, 'free', '2.50')"))
    assert (did(new), new.verified) == ((199, 0, 0, 1), 199)
    assert [(finding.kind, finding.rows) for finding in new.findings] == [("not_a_number", 1)]
    assert sorted(attempts) == [False] + [True] * 9


def test_workers_hand_back_the_rows_that_leave_the_section(shop, attempts):
    with following(shop, jobs=3) as after:
        after(insert("share", "{n}, 1, {n} - 101, 1, 0", range(101, 201)))
        assert did(after("UPDATE share SET closed = 1 WHERE id > 100")) == (0, 0, 100, 0)
    assert attempts == [True] * 5 + [False] * 5
    all_verifies(shop)


def test_equal_rows_of_two_batches_still_clash(shop, attempts):
    shop.legacy("ALTER TABLE share DROP KEY uid")
    with following(shop, jobs=3) as after:
        new = after(insert("share", "{n}, 1, {n} % 20, 1, 0", range(101, 161)))
    assert "clash" in {finding.kind for finding in new.findings}
    assert shop.run("follow", "--final").code == 1


def test_workers_that_fill_an_empty_table_keep_its_journal(shop, attempts):
    shop.legacy("DELETE FROM account")
    with following(shop, jobs=3) as after:
        assert did(after(ACCOUNTS)) == (200, 0, 0, 0)
    shop.passes("clean", "--all")
    assert shop.target("SELECT COUNT(*) FROM wallet") == [("0",)]


def test_no_worker_writes_while_a_checkpoint_stands(shop, attempts):
    shop.passes("follow", "--final")
    with following(shop, jobs=3) as after:
        assert did(after(ACCOUNTS)) == (200, 0, 0, 0)
    assert len(attempts) == 9  # the command's own first batch has lifted it
