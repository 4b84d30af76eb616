"""Rows that stand in one another's way get through, and bad rows cost little."""

import pytest
from following import all_verifies, did, following
from sites import LEAST_PRIVILEGES
from small_tables import one_table, section

from fixture import Ac15Error

pytestmark = [pytest.mark.servers, pytest.mark.long]

SWAP = """UPDATE p SET name = 'x' WHERE id = 1; UPDATE p SET name = 'ann' WHERE id = 2;
    UPDATE p SET name = 'bob' WHERE id = 1; UPDATE k SET name = ELT(id, 'bob', 'ann')"""
NEW_KEY = "UPDATE p SET id = 9 WHERE id = 1; UPDATE k SET p = 9 WHERE p = 1"
NEW_NAME = "UPDATE p SET name = 'eve' WHERE id = 1; UPDATE k SET name = 'eve' WHERE name = 'ann'"


def parents_and_children(site, action="RESTRICT"):
    parent, child = (
        "id int PRIMARY KEY, name char(3) NOT NULL UNIQUE",
        "id int PRIMARY KEY, p int, name char(3)",
    )
    keys = "FOREIGN KEY (p) REFERENCES p (id), "
    keys += f"FOREIGN KEY (name) REFERENCES p (name) ON UPDATE {action}"
    mapping = section(site, parent, rows="(1, 'ann'), (2, 'bob'), (3, 'cy')", name="p")
    rows = "(1, 1, 'ann'), (2, 2, 'bob'), (3, 3, NULL)"
    mapping += section(
        site, child, f"{child}, {keys}", rows, name="k", more='target_where = "id < 50"'
    )
    site.use_mapping(mapping)
    return site


def statement_count(site):
    return int(site.target("SHOW GLOBAL STATUS LIKE 'Questions'")[0][1])


def is_like_legacy(site):
    selects = [f"SELECT * FROM {table} WHERE id < 50 ORDER BY id" for table in "pk"]
    return list(map(site.target, selects)) == list(map(site.legacy, selects))


@pytest.mark.parametrize("action", ["RESTRICT", "CASCADE"])
@pytest.mark.parametrize("sql", [SWAP, NEW_KEY, NEW_NAME], ids=["swap", "key", "value"])
def test_follow_and_prune_move_rows_that_block_one_another(logged, sql, action):
    with following(parents_and_children(logged, action)) as after:
        assert after(sql).waiting == 0
    assert is_like_legacy(logged)
    all_verifies(logged, [1])
    logged.legacy("""DELETE FROM p; DELETE FROM k;
        INSERT INTO p VALUES (1, 'ann'), (2, 'bob'), (3, 'cy');
        INSERT INTO k VALUES (1, 1, 'ann'), (2, 2, 'bob'), (3, 3, NULL)""")
    logged.passes("map", "--all", "--prune")
    assert is_like_legacy(logged)
    logged.passes("clean", "--all")
    assert logged.target.contents() == {}


def test_a_parent_that_has_to_wait_does_not_hold_up_rows_that_move_together(logged):
    with following(parents_and_children(logged)) as after:
        round_ = after("DELETE FROM p WHERE id = 3", NEW_KEY)
    assert (round_.waiting, [f.kind for f in round_.findings]) == (1, ["in_use"])
    assert logged.target("SELECT id FROM p ORDER BY id") == [("2",), ("3",), ("9",)]


@pytest.mark.parametrize("sql", [SWAP, NEW_KEY, NEW_NAME], ids=["swap", "key", "value"])
def test_someone_else_s_child_keeps_its_parent(logged, sql):
    with following(parents_and_children(logged)) as after:
        logged.target("INSERT INTO k VALUES (50, 1, 'ann')")
        assert after(sql).waiting > 0
    assert logged.run("map", "--all", "--prune").code == 1
    assert logged.target.value("SELECT name FROM p WHERE id = 1") == "ann"


def test_a_child_that_the_account_cannot_see_keeps_its_parent(logged):
    parents_and_children(logged).use_account(LEAST_PRIVILEGES)
    logged.target(f"""DROP DATABASE IF EXISTS crm; CREATE DATABASE crm;
        CREATE TABLE crm.note (p int, FOREIGN KEY (p) REFERENCES {logged.target.name}.p (id))""")
    with following(logged) as after:
        logged.target("INSERT INTO crm.note VALUES (1)")
        with pytest.raises(Ac15Error, match=r"Grant the account SELECT ON `crm`\.`note`"):
            after(NEW_KEY)
    assert logged.run("map", "--all", "--prune").code == 2
    assert logged.target.value("SELECT name FROM p WHERE id = 1") == "ann"
    logged.target("DROP DATABASE crm")
    logged.passes("follow", "--final")


def test_a_swap_keeps_generated_values_and_is_not_held_up_by_a_real_clash(logged):
    columns = "id int PRIMARY KEY, place int NOT NULL"
    target = f"{columns} UNIQUE, n int AUTO_INCREMENT UNIQUE"
    rows = "(1, 1), (2, 2), (3, 3), (4, 4), (5, 5)"
    one_table(logged, columns, target, rows, more='generated = "n"', n=None)
    with following(logged) as after:
        assert did(after("UPDATE t SET place = IF(id = 4, 5, id % 3 + 1) WHERE id < 5")) == (
            0,
            3,
            0,
            1,
        )
    assert logged.target("SELECT place, n FROM t ORDER BY id")[:4] == [
        ("2", "1"),
        ("3", "2"),
        ("1", "3"),
        ("4", "4"),
    ]


@pytest.mark.parametrize(
    "sql", ["INSERT INTO t SELECT id + 1000, -1 FROM t", "UPDATE t SET n = -1"]
)
def test_a_bad_row_costs_a_few_statements(logged, sql):
    columns, rows = "id int PRIMARY KEY, n int", ", ".join(f"({n}, 1)" for n in range(200))
    one_table(logged, columns, f"{columns} CHECK (n > 0)", rows)
    with following(logged) as after:
        before = statement_count(logged)
        round_ = after(sql)
        assert statement_count(logged) - before < 200 * 6
    assert (round_.waiting, [(f.kind, f.rows) for f in round_.findings]) == (
        200,
        [("rejected", 200)],
    )


def test_someone_else_s_child_does_not_pass_to_a_parent_that_takes_over_the_value(logged):
    with following(parents_and_children(logged)) as after:
        logged.target("INSERT INTO k VALUES (50, NULL, 'cy')")
        sql = """DELETE FROM k WHERE id = 3; DELETE FROM p WHERE id = 3;
            UPDATE p SET name = 'cy' WHERE id = 2; UPDATE k SET name = 'cy' WHERE id = 2"""
        assert after(sql).waiting > 0
    assert logged.run("map", "--all", "--prune").code == 1
    assert logged.target.value("SELECT id FROM p WHERE name = 'cy'") == "3"


def test_blocked_rows_move_once_someone_else_s_child_is_gone(logged, monkeypatch):
    monkeypatch.setattr("fixture.follow.applier.MAX_JOINT_RETRY_SHARE", 10**9)
    with following(parents_and_children(logged)) as after:
        logged.target("INSERT INTO k VALUES (50, 1, NULL)")
        assert after(NEW_KEY).waiting > 0
        logged.target("DELETE FROM k WHERE id = 50")
        assert after().waiting == 0


def test_a_swap_does_not_take_along_the_children_that_legacy_left_alone(logged):
    with following(parents_and_children(logged, "CASCADE")) as after:
        assert did(after(SWAP.rpartition(";")[0])) == (0, 2, 0, 0)
    assert is_like_legacy(logged)


@pytest.mark.parametrize(
    "unique", ["UNIQUE (mail), CHECK (mail LIKE '%@%')", "low varchar(40) AS (LOWER(mail)) UNIQUE"]
)
def test_a_text_is_swapped_under_a_check_or_a_computed_index(logged, unique):
    columns, rules = "id int PRIMARY KEY, mail varchar(40) NOT NULL", {"low": None}
    one_table(logged, columns, f"{columns}, {unique}", "(1, 'a@x'), (2, 'b@x')", **rules)
    with following(logged) as after:
        assert did(after("UPDATE t SET mail = ELT(id, 'b@x', 'a@x')")) == (0, 2, 0, 0)


def test_a_parent_that_cannot_go_costs_few_statements(logged):
    one_table(logged, "id int PRIMARY KEY", rows=", ".join(f"({n})" for n in range(101)))
    logged.target("CREATE TABLE note (t int, FOREIGN KEY (t) REFERENCES t (id))")
    with following(logged) as after:
        logged.target("INSERT INTO note SELECT id FROM t")
        before = statement_count(logged)
        assert did(after("DELETE FROM t WHERE id > 0")) == (0, 0, 0, 100)
        assert statement_count(logged) - before < 100 * 6
