"""`mutate` breaks the mapper, and fails unless the verifier notices."""

import pytest

from fixture.twins import money
from fixture.verify import row_comparer

pytestmark = pytest.mark.servers

EVERY_KIND = {
    *("truncate", "round half to even", "skip via_scale", "lose the sign"),
    *("keep the sentinel", "NULL to ''", "'' to NULL", "cut by bytes"),
    *("plain INSERT", "server numbers the id", "other ULID namespace"),
    *("current time", "an hour later", "drop a row", "swap"),
    *("another value", "a value for NULL"),
}
BIZ_NO_KINDS = {"regenerate biz_no", "upper-case biz_no"}
SCRATCH = "yuansiwei_2026_ac15_scratch"

SMALL = """
[identities.user]
table = "ids"
legacy_id = "old"
canonical_id = "new"
mint = { namespace = "test", at = 2026-01-01T00:00:00Z }
[tables.t]
from = "t"
key = "id"
columns.id = "id"
columns.amount = { rule = "money", from = "amount" }
columns.creator = { rule = "identity", from = "creator", of = "user", null_if = [0] }
"""


@pytest.fixture
def small(blank):
    blank.legacy(
        "CREATE TABLE t (id int PRIMARY KEY, amount decimal(9,3), creator int);"
        "INSERT INTO t VALUES (5, -0.125, 7), (9, 2, NULL)"
    )
    blank.target(
        "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, amount decimal(9,2), creator char(26));"
        "CREATE TABLE ids (old int PRIMARY KEY, new char(26) NOT NULL)"
    )
    blank.use_mapping(SMALL)
    return blank


def outcomes(outcome):
    return {(m["column"], m["kind"]): (m["outcome"], m["detail"]) for m in outcome.json["mutants"]}


@pytest.mark.parametrize(
    ("batch", "kinds"),
    [(1, EVERY_KIND), pytest.param(2, EVERY_KIND | BIZ_NO_KINDS, marks=pytest.mark.sweep)],
)
def test_every_kind_of_mutant_dies_on_the_sample(site, batch, kinds):
    mutants = site.passes("mutate", "--batch", batch, "--json").json["mutants"]
    killed = [mutant for mutant in mutants if mutant["outcome"] == "killed"]
    assert {mutant["kind"].partition(" with ")[0] for mutant in killed} == kinds
    assert {mutant["outcome"] for mutant in mutants} == {"killed", "not reached"}
    # Apart from those that the server itself refuses, it is the verifier that notices.
    others = {(m["kind"], m["detail"][:4]) for m in killed if not m["detail"].startswith("verify")}
    assert others - {("NULL to ''", "map:"), ("'' to NULL", "map:")} == {("plain INSERT", "idem")}
    assert all("uplicate" in m["detail"] for m in killed if m["kind"] == "plain INSERT")
    assert site.target.contents() == {}
    assert site.target("SHOW DATABASES LIKE %s", SCRATCH) == []


def test_a_mutant_that_the_data_cannot_show_is_not_reached(small):
    found = outcomes(small.passes("mutate", "--json"))
    assert found["creator", "keep the sentinel"] == ("not reached", "no creator is 0")
    small.legacy("UPDATE t SET creator = 0 WHERE id = 9")
    assert outcomes(small.passes("mutate", "--json"))["creator", "keep the sentinel"][0] == "killed"


def test_a_verifier_that_ignores_a_column_lets_mutants_survive(small, monkeypatch):
    exact = row_comparer.RowComparer._column_is_equal
    monkeypatch.setattr(
        row_comparer.RowComparer,
        exact.__name__,
        lambda self, value: "TRUE" if value.column.name == "creator" else exact(self, value),
    )
    outcome = small.run("mutate", "--json")
    assert (outcome.code, outcome.findings) == (1, [("t", "creator", "survived", 0)] * 2)
    assert "the mutant \"NULL to ''\" was not noticed" in small.run("mutate").out


def test_the_unmutated_run_must_pass_first(small, monkeypatch):
    monkeypatch.setattr(money, "in_range", lambda value, *_: f"({value} + 1)")
    outcome = small.run("mutate", "--json")
    assert (outcome.code, outcome.json["mutants"]) == (1, [])
    assert outcome.findings[-1] == ("", None, "unmutated", 0)


def test_the_target_is_untouched_and_ids_issued_elsewhere_are_used(small):
    small.target("INSERT INTO ids VALUES (7, '01HZZZZZZZZZZZZZZZZZZZZZZZ')")
    small.target(f"CREATE DATABASE {SCRATCH}; CREATE TABLE {SCRATCH}.t (left_by_a_killed_run int)")
    before = (
        small.target.contents(),
        small.target("SHOW CREATE TABLE t"),
        small.target("SHOW TABLES"),
    )
    found = outcomes(small.passes("mutate", "--json"))
    assert found[None, "other ULID namespace"] == ("not reached", "no id has to be minted")
    after = (
        small.target.contents(),
        small.target("SHOW CREATE TABLE t"),
        small.target("SHOW TABLES"),
    )
    assert after == before


def test_a_missing_grant_is_named_and_select_on_the_target_is_enough(small):
    account = "'mutator'@'127.0.0.1'"
    small.target(f"DROP USER IF EXISTS {account}; CREATE USER {account} IDENTIFIED BY 'pw'")
    for database in ("finance_bk", "yuansiwei_2026"):
        small.target(f"GRANT SELECT ON {database}.* TO {account}")
    small.setenv(AC15_DB_USER="mutator", AC15_DB_PASS="pw")
    outcome = small.run("mutate")
    assert outcome.code == 2
    assert f"GRANT ALL ON `{SCRATCH}`.* TO mutator" in outcome.err
    small.target(f"GRANT ALL ON {SCRATCH}.* TO {account}")
    small.passes("mutate")
