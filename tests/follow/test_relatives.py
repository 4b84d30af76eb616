"""Rows that depend on other rows: by a link, a reference, an identity or a shared table."""

import pytest
from following import all_verifies, did, following
from small_tables import section

from fixture.load.schedule import Schedule

pytestmark = [pytest.mark.servers, pytest.mark.long]

MINTED = """
[identities.user]
table = "ids"
legacy_id = "old"
canonical_id = "new"
mint = { namespace = "x", at = 2026-01-01T00:00:00Z }
"""
OWNED = 'rule = "identity", of = "user"'


@pytest.fixture
def linked(logged):
    parents = section(logged, "id int PRIMARY KEY, code int UNIQUE", rows="(1, 10)", name="p")
    link = 'links = [{ columns = ["code"], to = "p", to_columns = ["code"] }]'
    rows = "(1, 10), (2, 20), (3, NULL)"
    logged.use_mapping(
        parents + section(logged, "id int PRIMARY KEY, code int", rows=rows, more=link)
    )
    return logged


def test_an_orphan_of_a_link_waits_for_its_parent(linked):
    with following(linked) as after:
        assert [(f.table, f.column, f.kind, f.examples[0].key) for f in after.first.findings] == [
            ("t", "code", "dangling", {"id": "2"})
        ]
        assert did(after("INSERT INTO t VALUES (4, 40), (5, 10)")) == (2, 0, 0, 2)
        assert did(after("INSERT INTO p VALUES (2, 20)")) == (1, 0, 0, 1)
    assert linked.run("follow", "--final").code == 1
    linked.legacy("DELETE FROM t WHERE id = 4")
    all_verifies(linked, [1])


def test_a_parent_that_leaves_the_children_of_a_link_behind_fails_the_final_run(linked):
    linked.legacy("DELETE FROM t WHERE id = 2")
    linked.passes("follow", "--final")
    linked.legacy("UPDATE p SET code = 11")
    outcome = linked.run("follow", "--final", "--json")
    assert (outcome.code, outcome.findings) == (1, [("t", "code", "dangling", 1)])


def by_status(site):
    """Two sections share the invoices, and a line points to the first."""
    site.legacy("""CREATE TABLE invoice (id int PRIMARY KEY, no int, paid int);
        INSERT INTO invoice VALUES (1, 10, 0), (2, 20, 1)""")
    site.target("CREATE TABLE doc (no int PRIMARY KEY, state char(4))")
    child = "id int PRIMARY KEY, no int"
    mapping = section(site, child, f"{child}, FOREIGN KEY (no) REFERENCES doc (no)", "(1, 10)")
    for paid, state in enumerate(("open", "paid")):
        mapping += f"""[tables.{state}]
            from = "invoice"
            into = "doc"
            key = ["no"]
            where = "paid = {paid}"
            ignore = ["id", "paid"]
            target_where = "state = '{state}'"
            columns = {{ no = "no", state = {{ rule = "constant", value = "{state}" }} }}\n"""
    site.use_mapping(mapping)


@pytest.mark.parametrize(
    ("sql", "state"), [("paid = 1", "paid"), ("id = 3", "open"), ("id = 3, paid = 1", "paid")]
)
def test_a_parent_that_keeps_its_key_passes_to_another_section_or_legacy_row(logged, sql, state):
    by_status(logged)
    with following(logged) as after:
        assert after(f"UPDATE invoice SET {sql} WHERE id = 1").waiting == 0
    assert logged.target("SELECT * FROM doc") == [("10", state), ("20", "paid")]
    all_verifies(logged, [1])
    logged.passes("map", "--all", "--prune", "--max-prune", 0)
    logged.passes("clean", "--all")
    assert logged.target.contents() == {}


def test_a_parent_is_not_taken_from_a_row_that_still_gives_it_nor_from_someone_s_edit(logged):
    by_status(logged)
    with following(logged) as after:
        assert did(after("INSERT INTO invoice VALUES (3, 10, 1)")) == (0, 0, 0, 1)
        logged.target("UPDATE doc SET state = 'mine' WHERE no = 10")
        assert did(after("DELETE FROM invoice WHERE id = 1"))[:3] == (0, 0, 0)
    assert logged.target.value("SELECT state FROM doc WHERE no = 10") == "mine"
    assert logged.run("follow", "--final").code == 1


def test_only_one_of_two_new_legacy_rows_takes_over_a_parent(logged):
    by_status(logged)
    with following(logged) as after:
        round_ = after(
            "DELETE FROM invoice WHERE id = 1; INSERT INTO invoice VALUES (3, 10, 0), (4, 10, 1)"
        )
    assert (round_.waiting > 0, logged.run("follow", "--final").code) == (True, 1)
    logged.legacy("DELETE FROM invoice WHERE id = 3")
    all_verifies(logged, [1])


def with_nullable_reference(site, more=""):
    """A child whose reference becomes NULL if `p` has no such row."""
    target = "id int AUTO_INCREMENT PRIMARY KEY, no int NOT NULL UNIQUE, kind int"
    more = f'generated = ["id"]\n{more}'
    parent = section(
        site,
        "no int PRIMARY KEY, kind int",
        target,
        "(10, 1), (20, 1)",
        name="p",
        key=["no"],
        more=more,
        id=None,
    )
    child, reference = (
        "id int PRIMARY KEY, no int",
        'rule = "reference", of = "p", unmapped = "null"',
    )
    pointing = f"{child}, FOREIGN KEY (no) REFERENCES p (id)"
    return parent + section(site, child, pointing, "(1, 10), (2, 20), (3, 30)", no=reference)


def test_a_parent_that_is_deleted_leaves_null_where_the_mapping_says_so(logged):
    logged.use_mapping(with_nullable_reference(logged))
    with following(logged) as after:
        assert did(after("DELETE FROM p WHERE no = 20")) == (0, 1, 1, 0)
    assert logged.target("SELECT no FROM t ORDER BY id") == [("1",), (None,), (None,)]
    all_verifies(logged, [1])


def test_the_parent_of_a_nullable_reference_keeps_its_id_if_another_legacy_row_takes_it_over(
    logged,
):
    logged.use_mapping(with_nullable_reference(logged, 'legacy_key = ["no", "kind"]'))
    with following(logged) as after:
        assert did(after("UPDATE p SET kind = 2 WHERE no = 20")) == (0, 1, 0, 0)
    assert logged.target("SELECT * FROM p WHERE no = 20") == [("2", "20", "2")]


def test_a_reference_follows_an_identity_in_its_parent_s_key(logged):
    pair, key = "who int NOT NULL, n int NOT NULL", ["who", "n"]
    mapping = section(
        logged,
        "old int PRIMARY KEY, new int",
        rows="(1, 11), (2, 12), (3, 11)",
        name="ids",
        key=["old"],
    )
    mapping += section(
        logged,
        f"{pair}, PRIMARY KEY (who, n)",
        f"id int AUTO_INCREMENT PRIMARY KEY, {pair}, UNIQUE (who, n)",
        "(1, 1), (2, 1)",
        name="p",
        key=key,
        more='batch = 2\ngenerated = ["id"]',
        id=None,
        who=OWNED,
    )
    tables = f"id int PRIMARY KEY, {pair}", "id int PRIMARY KEY, p int", "(1, 3, 1)"
    mapping += section(logged, *tables, more="batch = 2", p=None)
    mapping += 'p = { rule = "reference", from = ["who", "n"], of = "p" }'
    logged.use_mapping(MINTED[: MINTED.index("mint")] + mapping)
    logged.passes("follow", "--final")
    logged.legacy("UPDATE ids SET new = 12 WHERE old = 3")
    all_verifies(logged)
    assert logged.target.value("SELECT who FROM t JOIN p ON p.id = t.p") == "12"


def test_a_parent_that_someone_else_adds_is_found(logged):
    logged.use_mapping(with_nullable_reference(logged, 'target_where = "kind = 1"'))
    with following(logged):
        logged.target("INSERT INTO p VALUES (9, 30, 2)")
    all_verifies(logged, [1])
    assert logged.target.value("SELECT no FROM t WHERE id = 3") == "9"


def test_a_row_is_not_set_aside_for_want_of_an_id_that_the_same_run_brings(logged):
    parties = section(
        logged, "old int PRIMARY KEY, new int", rows="(1, 11)", name="ids", key=["old"]
    )
    more = "batch = 2\nset_aside = { unmapped = 5 }"
    rows = section(
        logged, "id int PRIMARY KEY, who int", rows="(1, 1), (2, 9)", more=more, who=OWNED
    )
    logged.use_mapping(MINTED[: MINTED.index("mint")] + parties + rows)
    all_verifies(logged)
    logged.legacy("INSERT INTO ids VALUES (2, 22); INSERT INTO t VALUES (3, 2)")
    all_verifies(logged)
    assert logged.target("SELECT * FROM t") == [("1", "11"), ("3", "22")]


def test_clean_of_one_batch_keeps_the_ids_that_another_needs(logged):
    logged.target("CREATE TABLE ids (old int PRIMARY KEY, new char(26) NOT NULL)")
    tables = "id int PRIMARY KEY, who int", "id int PRIMARY KEY, who char(26)", "(1, 7)"
    sections = (
        section(logged, *tables, name=f"t{n}", more=f"batch = {n}", who=OWNED) for n in (1, 2)
    )
    logged.use_mapping(MINTED + "".join(sections))
    logged.passes("follow", "--final")
    logged.passes("clean", "--all")
    logged.passes("verify", "--all", "--batch", 2)


@pytest.mark.parametrize("when", ["before", "during"])
def test_a_full_resync_makes_no_second_party_of_an_equal_id(logged, monkeypatch, when):
    logged.target("CREATE TABLE ids (old varchar(9) COLLATE utf8mb4_bin PRIMARY KEY, new char(26))")
    tables = "id int PRIMARY KEY, who varchar(9)", "id int PRIMARY KEY, who char(26)", "(1, 'acme')"
    logged.use_mapping(f'{MINTED}equal_ids = "one"\n{section(logged, *tables, who=OWNED)}')
    insert, load = "INSERT IGNORE INTO t VALUES (2, 'ACME')", Schedule._chunk_by_chunk

    def load_from_a_later_snapshot(schedule, selected):
        logged.legacy(insert)
        schedule._legacy.rollback()
        load(schedule, selected)

    with following(logged) as after:
        monkeypatch.setattr(Schedule, "_chunk_by_chunk", load_from_a_later_snapshot)
        after("ALTER TABLE t COMMENT = 'anew'", insert if when == "before" else "DO 0")
    assert logged.target("SELECT old FROM ids") == [("acme",)]
    all_verifies(logged, [1])
