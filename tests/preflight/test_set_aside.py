"""Rows with a fatal case stay behind, up to a number, while the rest move."""

import csv

import pytest
from small_tables import cannot_run, edit_mapping, fails, migrates, one_table, section

pytestmark = pytest.mark.servers

ZERO = "'0000-00-00'"
DATED = "id int PRIMARY KEY, day date, amount decimal(9,2)"
ROWS = f"(1, '2020-01-01', 10), (2, {ZERO}, 20), (3, {ZERO}, 0.5), (4, '2020-01-02', 100)"
MONEY = 'rule = "money"'


def ids(site, table="t"):
    return [int(row_id) for (row_id,) in site.target(f"SELECT id FROM {table} ORDER BY id")]


def aside(report):
    return {entry["table"]: entry["set_aside"] for entry in report["reconciliation"]}


def test_rows_stay_behind_until_legacy_is_corrected(any_blank):
    site = any_blank
    one_table(site, DATED, rows=ROWS, more="set_aside = { bad_date = 2 }", amount=MONEY)
    site.passes("plan", "--all", "--set-aside", "aside.csv")
    with open(site.folder / "aside.csv", newline="") as file:
        assert list(csv.reader(file)) == [
            ["table", "key_columns", "key", "column", "case", "value"],
            ["t", "id", "2", "day", "bad_date", "0000-00-00"],
            ["t", "id", "3", "day", "bad_date", "0000-00-00"],
        ]
    (table,) = migrates(site, "--all")["reconciliation"]
    assert (ids(site), table["migrated"], table["set_aside"]) == ([1, 4], 2, 2)
    assert (table["money"][0]["migrated"], table["money"][0]["set_aside"]) == ("110.00", "20.50")
    site.legacy("UPDATE t SET day = '2020-01-03' WHERE id = 2")
    assert fails(site, "verify", "--all") == [(None, "missing", 1)]
    assert (aside(migrates(site, "--all")), ids(site)) == ({"t": 1}, [1, 2, 4])


def test_one_row_more_than_allowed_is_refused_by_every_command_before_any_write(blank):
    one_table(blank, DATED, rows=ROWS, more="set_aside = { bad_date = 1 }")
    for command in ("plan", "map", "mutate"):
        assert fails(blank, command, "--all") == [("day", "bad_date", 2)]
    assert blank.target.contents() == {}
    edit_mapping(blank, "bad_date = 1", "bad_date = 2")
    migrates(blank, "--all")
    edit_mapping(blank, "bad_date = 2", "bad_date = 1")
    assert fails(blank, "verify", "--all") == [("day", "bad_date", 2)]


def test_a_row_that_goes_bad_fails_verify_until_it_is_pruned(any_blank):
    site = any_blank
    one_table(site, DATED, rows=ROWS, more="set_aside = { bad_date = 3 }")
    migrates(site, "--all")
    site.legacy(f"UPDATE t SET day = {ZERO} WHERE id = 4")
    site.passes("map", "--all")
    assert fails(site, "verify", "--all") == [(None, "extra", 1), (None, "set_aside", 1)]
    site.passes("map", "--all", "--prune")
    assert (aside(migrates(site, "--all")), ids(site)) == ({"t": 3}, [1])


@pytest.mark.parametrize("pointing", ["foreign key", "link", "reference"])
def test_children_are_orphans_in_turn(any_blank, pointing):
    site, child = any_blank, "id int PRIMARY KEY, up int"
    allowed, keys, rules = "set_aside = { orphan = 3 }\n", {}, {}
    if pointing == "reference":
        parent = section(
            site, DATED, DATED.replace("id int", "id int UNIQUE, n int AUTO_INCREMENT"),
            ROWS, name="p", more='set_aside = { bad_date = 2 }\ngenerated = "n"', n=None,
        )  # fmt: skip
        rules = {"up": 'rule = "reference", of = "p"'}
    else:
        parent = section(site, DATED, rows=ROWS, name="p", more="set_aside = { bad_date = 2 }")
    for table, to in (("c", "p"), ("g", "c")):
        is_linked = pointing == "link" or (pointing, table) == ("reference", "g")
        keys[table] = f'links = [{{ columns = "up", to = "{to}" }}]' if is_linked else ""
    children = "(1, 1), (2, 2), (3, 99), (4, NULL), (5, 2)"
    site.use_mapping(
        section(site, child, rows="(1, 1), (2, 2), (3, 3)", name="g", more=allowed + keys["g"])
        + section(site, child, rows=children, name="c", more=allowed + keys["c"], **rules)
        + parent
    )
    if pointing == "foreign key":
        site.target("ALTER TABLE c ADD FOREIGN KEY (up) REFERENCES p (id)")
        site.target("ALTER TABLE g ADD FOREIGN KEY (up) REFERENCES c (id)")
    assert aside(migrates(site, "--all")) == {"g": 2, "c": 3, "p": 2}
    assert (ids(site, "c"), ids(site, "g")) == ([1, 4], [1])
    # The stored parent goes bad, and takes its stored children with it.
    site.legacy(f"UPDATE p SET day = IF(id = 1, {ZERO}, '2020-01-01')")
    site.passes("map", "--all", "--prune")
    assert aside(migrates(site, "--all")) == {"g": 2, "c": 2, "p": 1}
    assert (ids(site, "c"), ids(site, "g")) == ([2, 4, 5], [2])
    edit_mapping(site, "orphan = 3", "orphan = 0")
    assert fails(site, "plan", "--all") == [("up", "orphan", 2), ("up", "orphan", 2)]


def test_a_parent_of_an_earlier_batch_that_is_not_mapped_yet_makes_no_orphan(blank):
    child = "id int PRIMARY KEY, up int"
    blank.use_mapping(
        section(blank, DATED, rows=ROWS, name="p", more="set_aside = { bad_date = 2 }")
        + section(
            blank, child, f"{child}, FOREIGN KEY (up) REFERENCES p (id)", "(1, 1), (2, 2)",
            more="batch = 2\nset_aside = { orphan = 9 }",
        )
    )  # fmt: skip
    assert fails(blank, "map2", "--all") == [("up", "orphan", 1)]
    blank.passes("map", "--all")
    assert (aside(migrates(blank, "--all", "--batch", 2)), ids(blank)) == ({"t": 1}, [1])
    blank.target("DELETE FROM t; DELETE FROM p")
    assert fails(blank, "verify2", "--all") == [(None, "missing", 1)]


def test_the_cases_that_only_the_target_can_judge_are_set_aside_too(any_blank):
    site = any_blank
    site.target("CREATE TABLE ids (old int PRIMARY KEY, new int); INSERT INTO ids VALUES (7, 70)")
    site.use_mapping(
        '[identities]\nuser = { table = "ids", legacy_id = "old", canonical_id = "new" }\n'
        + section(
            site,
            "id varchar(9) COLLATE utf8mb4_bin PRIMARY KEY, n int, no int, who int, doc text",
            "id varchar(9) COLLATE utf8mb4_bin PRIMARY KEY, n int CHECK (n > 0), no int UNIQUE, "
            "who int, doc json",
            """('a', 1, 1, 7, '1'), ('A', 0, 2, 7, '1'), ('b;', 1, 3, 7, '1'), ('c', 1, 3, 7, '1'),
            ('d', 1, 4, 8, '1'), ('e', 1, 4, 7, '1'), ('f', 1, 5, 7, '{"k": 1, "k": 2}')""",
            more="set_aside = { check = 1, clash = 2, unmapped = 1, bad_json = 1 }",
            who='rule = "identity", of = "user"',
            doc='rule = "json"',
        )
    )
    assert aside(migrates(site, "--all")) == {"t": 5}
    assert site.target("SELECT id FROM t ORDER BY id") == [("a",), ("e",)]


def test_a_good_row_moves_though_a_bad_one_has_its_target_key(blank):
    rows = f"(1, 7, '2020-01-01'), (2, 7, {ZERO})"
    legacy, target = "n int PRIMARY KEY, id int, day date", "id int PRIMARY KEY, day date"
    one_table(blank, legacy, target, rows, more='ignore = "n"\nset_aside = { bad_date = 1 }')
    assert (aside(migrates(blank, "--all")), ids(blank)) == ({"t": 1}, [7])
    blank.legacy("ALTER TABLE t DROP PRIMARY KEY")
    assert "Name columns that tell them apart" in blank.refuses(1, "map", "--all").out


def test_a_sample_counts_only_its_rows_and_plan_counts_the_whole_table(blank):
    sample = 'sample = { column = "id", param = "n" }\nset_aside = { bad_date = 1 }'
    blank.use_mapping("[params]\nn = [1, 2]\n" + section(blank, DATED, rows=ROWS, more=sample))
    assert (aside(migrates(blank)), ids(blank)) == ({"t": 1}, [1])
    assert "outside the sample" in blank.refuses(1, "plan").out


@pytest.mark.parametrize(
    ("allowed", "message"),
    [
        ("bad_dates = 1", "'bad_dates' is not a fatal case. Did you mean 'bad_date'?"),
        ("rounded = 1", "'rounded' is not a fatal case."),
        ("orphan = 100_001", "at most 100,000 rows can be set aside."),
    ],
)
def test_a_wrong_allowance_is_named(blank, allowed, message):
    one_table(blank, DATED, rows=ROWS, more=f"set_aside = {{ {allowed} }}")
    assert message in cannot_run(blank, "map", "--all")


def test_a_parent_that_someone_else_stored_is_a_parent_and_one_of_ours_is_not(any_blank):
    site, child = any_blank, "id int PRIMARY KEY, up int"
    site.use_mapping(
        section(site, "id int PRIMARY KEY", rows="(1), (2)", name="p")
        + section(
            site, child, f"{child}, FOREIGN KEY (up) REFERENCES p (id)", "(1, 1), (2, 2), (3, 9)",
            more="set_aside = { orphan = 2 }",
        )
    )  # fmt: skip
    site.target("INSERT INTO p VALUES (9)")
    site.passes("map", "--all")
    assert ids(site) == [1, 2, 3]
    site.legacy("DELETE FROM p WHERE id = 2")
    site.passes("map", "--all", "--prune")
    assert (ids(site), ids(site, "p")) == ([1, 3], [1, 9])


def test_a_parent_that_the_sample_fails_to_bring_makes_no_row_stay_behind(blank):
    child, more = "id int PRIMARY KEY, up int", 'sample = { column = "id", param = "n" }\n'
    blank.use_mapping(
        "[params]\nn = [1, 2]\n"
        + section(blank, "id int UNIQUE", rows="(7)", name="p", more="sample.referenced = true")
        + section(
            blank, child, f"{child}, FOREIGN KEY (up) REFERENCES p (id)", "(1, 1), (2, NULL)",
            more=more + "set_aside = { orphan = 2 }", up='rule = "code", codes = { 1 = 7 }',
        )
    )  # fmt: skip
    assert fails(blank, "map") == [("up", "orphan", 1)]
    assert aside(migrates(blank, "--all")) == {"p": 0, "t": 0}


def test_a_scope_with_every_row_set_aside_does_not_pass(blank):
    one_table(blank, DATED, rows=f"(2, {ZERO}, 20)", more="set_aside = { bad_date = 1 }")
    assert fails(blank, "map") == fails(blank, "verify") == [(None, "set_aside", 0)]
