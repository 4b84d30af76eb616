"""What `map` and `clean` do with each kind of target row, and with samples that overlap."""

import pytest

from fixture.load import undo
from fixture.sandbox.process import free_port

pytestmark = pytest.mark.servers

MAPPING = """
[params]
owner = [7]

[tables.entry]
from = "entry"
key = ["ref"]
sample = { column = "owner", param = "owner" }
ignore = ["id"]
generated = ["id", "touched"]

[tables.entry.columns]
ref = "ref"
owner = "owner"
amount = { rule = "money", from = "amount" }
note = "note"
"""
A, B = ("a", "1.10", "first"), ("b", "2.20", None)
THEIRS = "INSERT INTO entry VALUES (50, 'b', 7, %s, %s, '2020-02-02 02:02:02')"


class Ledger:
    """One small table, and commands on a sample of it or on all of it."""

    def __init__(self, site, flags):
        self.site, self.legacy, self.target = site, site.legacy, site.target
        self.flags = (*flags, "--json")

    def map(self, *flags):
        outcome = self.site.passes("map", *flags, *self.flags)
        self.site.passes("verify", *self.flags)
        return outcome.tables("inserted", "updated", "unchanged")["entry"]

    def clean(self, *flags):
        outcome = self.site.passes("clean", *flags, *self.flags)
        assert set(self.target.contents()) <= {"entry"}
        return outcome.tables("deleted", "restored", "not_ours")["entry"]

    def refusal(self, *command):
        (finding,) = self.site.refuses(1, *command, *self.flags).json["findings"]
        return finding["kind"], [example["key"]["ref"] for example in finding["examples"]]

    def rows(self):
        return self.target("SELECT ref, amount, note FROM entry ORDER BY ref")


@pytest.fixture(params=[(), ("--all",)], ids=["sample", "all"])
def ledger(request, blank):
    columns = "ref varchar(8) NOT NULL UNIQUE, owner int, amount decimal(8,2), note varchar(20)"
    blank.legacy(f"CREATE TABLE entry (id int PRIMARY KEY, {columns})")
    blank.legacy("INSERT INTO entry VALUES (1, 'a', 7, 1.10, 'first'), (2, 'b', 7, 2.20, NULL)")
    blank.target(
        f"CREATE TABLE entry (id int AUTO_INCREMENT PRIMARY KEY, {columns}, "
        "touched datetime DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP)"
    )
    blank.use_mapping(MAPPING)
    return Ledger(blank, request.param)


def test_an_absent_row_is_inserted_follows_legacy_and_is_deleted(ledger):
    assert ledger.clean() == (0, 0, 0)
    assert (ledger.map(), ledger.rows()) == ((2, 0, 0), [A, B])
    before = ledger.target.contents()
    assert (ledger.map(), ledger.target.contents()) == ((0, 0, 2), before)
    ledger.legacy("UPDATE entry SET amount = 2.21, note = '' WHERE id = 2")
    assert (ledger.map(), ledger.rows()) == ((0, 1, 1), [A, ("b", "2.21", "")])
    assert ledger.target("SELECT id FROM entry ORDER BY ref") == [("1",), ("2",)]
    assert (ledger.clean(), ledger.rows()) == ((2, 0, 0), [])


def test_a_row_changed_since_needs_overwrite_or_force(ledger):
    ledger.map()
    ledger.target("UPDATE entry SET note = '' WHERE ref = 'b'")
    ledger.legacy("UPDATE entry SET note = 'newer' WHERE ref = 'a'")
    assert ledger.refusal("map") == ("changed", ["b"])
    assert ledger.refusal("clean") == ("changed", ["b"])
    assert (ledger.map("--overwrite"), ledger.rows()) == ((0, 2, 0), [("a", "1.10", "newer"), B])
    ledger.target("UPDATE entry SET note = 'Newer' WHERE ref = 'a'")
    assert ledger.refusal("clean") == ("changed", ["a"])
    assert (ledger.clean("--force"), ledger.rows()) == ((2, 0, 0), [])


def test_wide_rows_are_undone_in_groups_as_if_at_once(ledger, monkeypatch):
    monkeypatch.setattr(undo, "FETCH_BYTES", 1)
    ledger.target("ALTER TABLE entry MODIFY note text, ADD UNIQUE (amount)")
    ledger.target("INSERT INTO entry VALUES (50, 'a', 7, 3.30, 'theirs', '2020-02-02 02:02:02')")
    before = ledger.target.contents()
    assert ledger.map("--overwrite") == (1, 1, 0)
    ledger.legacy("INSERT INTO entry VALUES (3, 'c', 7, 3.30, 'third')")  # the amount that `a` had
    assert ledger.map() == (1, 0, 2)
    ledger.target("UPDATE entry SET note = 'edited' WHERE ref = 'c'")
    assert ledger.refusal("clean") == ("changed", ["c"])
    assert (ledger.clean("--force"), ledger.target.contents()) == ((2, 1, 1), before)


def test_a_row_deleted_since_is_written_again_only_if_asked_and_does_not_stop_clean(ledger):
    ledger.map()
    ledger.target("DELETE FROM entry WHERE ref = 'b'")
    assert ledger.refusal("map") == ("deleted", ["b"])
    assert (ledger.map("--overwrite"), ledger.rows()) == ((1, 0, 1), [A, B])
    ledger.target("DELETE FROM entry")
    assert (ledger.map(), ledger.rows()) == ((2, 0, 0), [A, B])
    ledger.target("DELETE FROM entry WHERE ref = 'b'")
    assert (ledger.clean(), ledger.rows()) == ((1, 0, 0), [])


def test_a_row_from_another_legacy_row_is_never_replaced(ledger):
    ledger.map()
    ledger.legacy("UPDATE entry SET id = 3 WHERE id = 2")
    assert ledger.refusal("map") == ("taken", ["b"])
    ledger.legacy("UPDATE entry SET amount = 9 WHERE id = 3")
    assert ledger.refusal("map", "--overwrite") == ("taken", ["b"])


def test_an_identical_row_that_is_not_ours_is_left_alone(ledger):
    ledger.target(THEIRS, "2.20", None)
    before = ledger.target.contents()
    assert ledger.map("--overwrite") == (1, 0, 1)
    assert (ledger.clean("--force"), ledger.target.contents()) == ((1, 0, 1), before)


def test_a_different_row_that_is_not_ours_needs_overwrite_and_is_restored(ledger):
    ledger.target(THEIRS, "-9.99", "it's 😀\\ ")
    before = ledger.target.contents()
    assert "--overwrite" in ledger.site.refuses(1, "map").out
    refused = ledger.site.run("map", *ledger.flags)
    assert (refused.code, refused.findings) == (1, [("entry", None, "not_ours", 1)])
    assert (ledger.map("--overwrite"), ledger.rows()) == ((1, 1, 0), [A, B])
    ledger.legacy("UPDATE entry SET amount = 2.21 WHERE id = 2")
    assert ledger.map() == (0, 1, 1)
    assert (ledger.clean(), ledger.target.contents()) == ((1, 1, 1), before)

    for change in ("UPDATE entry SET amount = 0 WHERE id = 50", "DELETE FROM entry WHERE id = 50"):
        ledger.map("--overwrite")
        ledger.target(change)
        assert ledger.refusal("clean") == ("changed", ["b"])
        assert (ledger.clean("--force"), ledger.target.contents()) == ((1, 1, 1), before)


def test_a_row_whose_key_differs_only_in_case_is_never_overwritten(ledger):
    ledger.target(THEIRS.replace("'b'", "'B'"), "9.99", None)
    before = ledger.target.contents()
    for flags in ((), ("--overwrite",)):
        assert ledger.site.run("map", *flags, *ledger.flags).code == 1
        assert ledger.rows() == [("B", "9.99", None)]
    assert (ledger.clean(), ledger.target.contents()) == ((0, 0, 1), before)


def test_clean_needs_no_legacy(ledger):
    ledger.map()
    ledger.site.setenv(AC15_LEGACY_PORT=free_port())
    assert ledger.clean() == (2, 0, 0)


def test_cleaning_one_user_keeps_a_shared_creator_and_rows_that_were_there(site):
    def known():
        joined = "t_legacy_mapping JOIN t_user ON id = canonical_user_id"
        return [row[0] for row in site.target(f"SELECT * FROM {joined} ORDER BY 1")]

    site.target(
        "INSERT INTO t_user VALUES ('issued-elsewhere', NOW(), NOW());"
        "INSERT INTO t_legacy_mapping VALUES (7002, 'issued-elsewhere');"
        "INSERT INTO t_user_expense VALUES ('issued-elsewhere', 1, 2, 3, 4, NOW(), NOW())"
    )
    before = site.target.contents()
    site.passes("map", "--user", 53691)
    site.passes("map", "--user", 53692)
    cleaned = site.passes("clean", "--user", 53691, "--json")
    assert cleaned.json["other_scopes"] == ["batch 1, user=53692"]
    assert cleaned.tables("deleted", "still_needed", "not_ours")["t_user"] == (3, 3, 1)
    assert known() == ["7001", "7002", "7005", "53692"]
    site.passes("verify", "--user", 53692)
    assert site.run("verify", "--user", 53691).code == 1
    site.passes("clean", "--user", 53692)
    assert site.target.contents() == before


def test_users_mapped_together_are_cleaned_apart_and_the_reverse(site):
    both = ("--user", 53691, "--param", "user=53692")
    site.passes("map", "--user", 53692)
    alone = site.target.contents()
    site.passes("map", *both)
    assert site.passes("verify", *both, "--json").tables("rows")["t_user_expense_log"] == (52,)
    site.passes("clean", "--user", 53691)
    assert site.target.contents()["ac15_journal"] == alone["ac15_journal"]
    site.passes("verify", "--user", 53692)
    site.passes("map", "--user", 53691)
    site.passes("idem", *both)
    site.passes("clean", *both)
    assert site.target.contents() == {}


def test_the_dictionary_stays_until_the_last_sample_that_needs_it_is_cleaned(site):
    second = ("--root", 400, "--buser", 31349, "--euser", 396)
    overlapping = ("--euser", 396)
    for flags in ((), second, overlapping):
        site.passes("map2", *flags)
    site.passes("clean2")
    site.passes("verify2", *overlapping)
    site.passes("clean2", *overlapping)
    assert site.passes("verify2", *second, "--json").tables("rows")["t_expenditure"] == (10,)
    assert site.target.value("SELECT COUNT(*) FROM t_user_divide_into") == "3"
    site.passes("clean2", *second)
    assert site.target.contents() == {}


def test_the_batches_share_users(site):
    site.passes("map", "--user", 395)
    site.passes("map2")
    site.passes("clean2")
    site.passes("verify", "--user", 395)
    site.passes("map2")
    site.passes("clean", "--all")
    site.passes("verify2")


def test_cleaning_a_sample_keeps_all_and_cleaning_all_ends_every_sample(site):
    site.passes("map")
    site.passes("map", "--all")
    site.passes("map", "--user", 53692)
    cleaned = site.passes("clean", "--json")
    assert set(cleaned.tables("deleted").values()) == {(0,)}
    assert cleaned.json["other_scopes"] == ["batch 1, all rows", "batch 1, user=53692"]
    site.passes("verify", "--all")
    site.passes("clean", "--all")
    assert site.target.contents() == {}


def test_dict_false_leaves_the_dictionary_out_of_every_command(site):
    site.passes("map2", "--dict=false")
    assert "t_expenditure" not in site.target.contents()
    assert "t_expenditure" not in site.passes("verify2", "--dict=false", "--json").tables()
    site.passes("idem2", "--dict=false")
    assert ("t_expenditure", None, "missing", 10) in site.run("verify2", "--json").findings
    site.passes("map2")
    site.passes("clean2", "--dict=false")
    assert set(site.target.contents()) == {"t_expenditure", "ac15_journal", "ac15_scopes"}
    site.passes("clean2")
    assert site.target.contents() == {}
