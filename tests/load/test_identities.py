"""Canonical ids that are stored, only looked up, or shared by several legacy ids."""

import pytest

pytestmark = pytest.mark.servers

MINT = 'mint = { namespace = "ac15-fixture:user", at = 2026-01-01T00:00:00Z }'
MAPPING = f"""
[params]
user = [395]

[identities.user]
table = "ids"
legacy_id = "old"
canonical_id = "new"
match = {{ app = "finance" }}
{MINT}
entity = {{ table = "person", id = "id", columns = {{ origin = "migration" }} }}

[tables.pay]
from = "pay"
key = ["user_id", "month"]
sample = {{ column = "user_id", param = "user" }}

[tables.pay.columns]
user_id = {{ rule = "identity", from = "userid", of = "user" }}
month = "month"
amount = {{ rule = "money", from = "amount" }}
clerk_id = {{ rule = "identity", from = "clerk", of = "user", null_if = [0], unmapped = "null" }}
"""
OF_395, OF_53691 = "01KDVDNA0099SPM0BTMQ2TWGSX", "01KDVDNA008SF7TZETHE0JKCCY"
BOTH = ("--user", 395, "--user", 396)


@pytest.fixture
def pay(any_blank):
    any_blank.legacy(
        "CREATE TABLE pay (userid int, month int, amount decimal(8,2), clerk int,"
        " PRIMARY KEY (userid, month));"
        "INSERT INTO pay VALUES (395, 1, 10, 53691), (395, 2, 20, 0), (396, 3, 30, NULL)"
    )
    any_blank.target(
        "CREATE TABLE ids (app varchar(9), old int, new varchar(26), PRIMARY KEY (app, old));"
        "CREATE TABLE person (id varchar(26) PRIMARY KEY, origin varchar(9));"
        "CREATE TABLE pay (user_id varchar(26), month int, amount decimal(8,2),"
        " clerk_id varchar(26), PRIMARY KEY (user_id, month),"
        " FOREIGN KEY (user_id) REFERENCES person (id));"
        "INSERT INTO ids VALUES ('library', 395, 'of-another-system')"
    )
    any_blank.use_mapping(MAPPING)
    return any_blank


def store(site, person, *legacy_ids):
    site.target("INSERT INTO person VALUES (%s, 'signup')", person)
    for legacy_id in legacy_ids:
        site.target("INSERT INTO ids VALUES ('finance', %s, %s)", legacy_id, person)


def rows(site):
    return site.target("SELECT user_id, month, clerk_id FROM pay ORDER BY month")


def test_a_stored_id_wins_is_trusted_and_is_never_overwritten_or_cleaned(pay):
    store(pay, "issued", 395)
    before = pay.target.contents()
    pay.passes("map", "--overwrite")
    assert rows(pay) == [("issued", "1", OF_53691), ("issued", "2", None)]
    assert pay.target.contents()["person"] == [(OF_53691, "migration"), ("issued", "signup")]
    assert pay.passes("verify", "--json").json["identities"] == [
        {"identity": "user", "mentioned": 2, "verified": 1, "trusted": 1}
    ]
    pay.passes("clean", "--force")
    assert pay.target.contents() == before


def test_a_stored_id_gets_the_entity_row_that_it_lacks(pay):
    pay.target("INSERT INTO ids VALUES ('finance', 395, 'issued')")
    before = pay.target.contents()
    for command in ("map", "verify", "clean"):
        pay.passes(command)
    assert pay.target.contents() == before


def test_without_mint_an_unknown_owner_is_refused_and_an_unknown_clerk_is_counted(pay):
    pay.use_mapping(MAPPING.replace(MINT, ""))
    refused = pay.refuses(1, "map", "--json")
    assert refused.findings == [("pay", "user_id", "unmapped", 2)]
    assert refused.json["findings"][0]["examples"][0]["key"] == {"userid": "395"}
    assert ("pay", "user_id", "unmapped", 2) in pay.refuses(1, "verify", "--json").findings
    store(pay, "issued", 395)
    before = pay.target.contents()
    for command in ("map", "verify"):
        (warning,) = pay.passes(command, "--json").json["warnings"]
        assert (warning["column"], warning["kind"], warning["rows"]) == (
            *("clerk_id", "dropped_id", 1),
        )
    assert rows(pay) == [("issued", "1", None), ("issued", "2", None)]

    pay.target("INSERT INTO ids VALUES ('finance', 53691, 'late')")
    assert pay.refuses(1, "verify", "--json").findings == [
        ("person", "id", "missing_entity", 1),
        ("pay", "clerk_id", "differing", 1),
    ]
    pay.target("DELETE FROM ids WHERE old = 53691")
    pay.passes("idem")
    pay.passes("clean")
    assert pay.target.contents() == before


def test_two_legacy_ids_may_share_one_person(pay):
    store(pay, "merged", 395, 396)
    before = pay.target.contents()
    pay.passes("map", *BOTH)
    assert rows(pay) == [("merged", "1", OF_53691), ("merged", "2", None), ("merged", "3", None)]
    for flags in (BOTH, ("--all",), ("--user", 395), ("--user", 396)):
        pay.passes("verify", *flags)
    pay.passes("clean", "--user", 395)
    assert rows(pay) == [("merged", "3", None)]
    pay.passes("verify", "--user", 396)
    pay.passes("clean", "--user", 396)
    assert pay.target.contents() == before


def test_a_legacy_id_may_share_a_minted_person_who_then_stays_for_it(pay):
    pay.passes("map")
    pay.target("INSERT INTO ids VALUES ('finance', 396, %s)", OF_395)
    pay.passes("map", "--user", 396)
    pay.passes("verify", *BOTH)
    pay.passes("clean")
    assert rows(pay) == [(OF_395, "3", None)]
    pay.passes("verify", "--user", 396)


def test_merged_users_never_share_one_row(pay):
    store(pay, "merged", 395, 396)
    pay.legacy("DELETE FROM pay WHERE month <> 2; INSERT INTO pay VALUES (396, 2, 20, 0)")
    clash = [("pay", "user_id, month", "clash", 2)]
    for flags in (BOTH, ("--all",)):
        assert pay.refuses(1, "map", *flags, "--json").findings == clash
    pay.passes("map")
    assert pay.refuses(1, "map", "--user", 396, "--overwrite", "--json").findings == [
        ("pay", None, "taken", 1)
    ]
    # The two legacy rows are equal, so the one target row matches either.
    assert pay.refuses(1, "verify", *BOTH, "--json").findings == clash
    for user in (395, 396):
        assert pay.refuses(1, "verify", "--user", user, "--json").findings[0][0] == "pay"
