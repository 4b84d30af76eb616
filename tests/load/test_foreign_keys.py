"""Parents are written first and removed last, and `clean` never cascades."""

import pytest
from small_tables import SCOPES, cannot_run, fails, migrates, section, small_chunks

pytestmark = pytest.mark.servers

NODE = "id INT PRIMARY KEY, parent INT"
BY_ID = 'sample = { column = "id", param = "user" }'
REFERENCED = "sample = { referenced = true }"


def use(site, *sections, **parents):
    """Each keyword names a child table, and what its column `parent` references."""
    site.use_mapping("[params]\nuser = [1]\n" + "".join(sections))
    for child, parent in parents.items():
        table, _, action = parent.partition(" ")
        site.target(
            f"ALTER TABLE {child} ADD FOREIGN KEY (parent) REFERENCES {table} (id) {action}"
        )


def ids(site, *tables):
    return [[int(id_) for (id_,) in site.target(f"SELECT id FROM {t} ORDER BY id")] for t in tables]


def three_generations(site, action="", top=REFERENCED):
    use(
        site,
        section(site, NODE, rows="(1, 10), (2, 20), (3, NULL), (4, 10)", name="low", more=BY_ID),
        section(site, NODE, rows="(10, 100), (20, 200), (30, 100)", name="mid", more=BY_ID),
        section(site, NODE, rows="(100, 0), (200, 0), (300, 0)", name="top", more=top),
        low=f"mid {action}",
        mid=f"top {action}",
    )


def test_tables_load_parents_first_whatever_their_order_in_the_file(blank, monkeypatch):
    small_chunks(monkeypatch)
    three_generations(blank)
    migrates(blank, "--all")
    assert ids(blank, "low", "mid", "top") == [[1, 2, 3, 4], [10, 20, 30], [100, 200, 300]]
    blank.passes("clean", "--all")
    assert blank.target.contents() == {}


def test_a_sample_brings_its_ancestors_and_clean_keeps_those_still_needed(blank):
    three_generations(blank, "ON DELETE CASCADE")
    migrates(blank)
    blank.passes("idem")
    assert ids(blank, "low", "mid", "top") == [[1], [10], [100]]
    migrates(blank, "--user", 2, "--user", 4)
    blank.passes("clean", "--user", 1, "--user", 2)
    assert ids(blank, "low", "mid", "top") == [[4], [10], [100]]
    blank.target("UPDATE top SET parent = 1")
    assert fails(blank, "verify", "--user", 4) == [("parent", "differing", 1)]
    blank.passes("clean", "--user", 4, "--force")
    assert blank.target.contents() == {}


def test_a_sample_brings_ancestors_from_another_batch_and_clean_undoes_them(blank):
    three_generations(blank, top="batch = 2")
    migrates(blank)
    blank.passes("idem")
    assert ids(blank, "top") == [[100]]
    migrates(blank, "--batch", 2)
    blank.passes("clean", "--batch", 2)
    assert ids(blank, "top") == [[100]]
    blank.passes("clean")
    assert blank.target.contents() == {}


def test_a_row_that_changed_its_parent_is_mapped_again_and_cleaned(blank):
    three_generations(blank)
    migrates(blank)
    blank.legacy("UPDATE low SET parent = 20 WHERE id = 1")
    migrates(blank)
    blank.passes("clean")
    assert blank.target.contents() == {}


@SCOPES
def test_a_legacy_orphan_is_refused(blank, scope):
    three_generations(blank)
    blank.legacy("DELETE FROM mid WHERE id = 10")
    outcome = blank.run("map", *scope)
    assert outcome.code == 1
    assert "mid" in outcome.out
    assert ids(blank, "low") == [[]]


def test_a_sample_follows_a_composite_text_key_that_legacy_writes_in_several_forms(blank):
    parent = "a VARCHAR(9), b INT, PRIMARY KEY (a, b)"
    rows = "('x', 1), ('x', 2), ('y', 1), ('y', 2)"
    use(
        blank,
        section(blank, parent, rows=rows, name="pairs", key=["a", "b"], more=REFERENCED),
        section(
            blank,
            "id INT PRIMARY KEY, a VARCHAR(9), b INT",
            rows="(1, 'X', 1), (2, 'y', 2), (3, 'y', NULL)",
            more=BY_ID,
        ),
    )
    blank.target("ALTER TABLE t ADD FOREIGN KEY (a, b) REFERENCES pairs (a, b)")
    migrates(blank, "--user", 1, "--user", 2, "--user", 3)
    assert blank.target("SELECT * FROM pairs ORDER BY a") == [("x", "1"), ("y", "2")]


TREE = "(1, 2), (2, 3), (3, 9), (4, 4), (5, 6), (6, 5), (9, NULL)"


def test_a_table_that_points_to_itself_loads_in_any_order(blank, monkeypatch):
    small_chunks(monkeypatch)
    use(blank, section(blank, NODE, rows=TREE, more=BY_ID), t="t")
    migrates(blank, "--user", 2, "--user", 5)
    assert ids(blank, "t") == [[2, 3, 5, 6, 9]]
    migrates(blank, "--all")
    blank.passes("idem", "--all")
    blank.passes("clean", "--all")
    assert blank.target.contents() == {}


@SCOPES
def test_tables_that_point_to_each_other_load_and_clean(blank, monkeypatch, scope):
    small_chunks(monkeypatch)
    use(
        blank,
        section(blank, NODE, rows="(1, 10), (2, 20), (3, NULL)", name="a", more=BY_ID),
        section(blank, NODE, rows="(10, 2), (20, 1), (30, 3)", name="b", more=REFERENCED),
        a="b",
        b="a",
    )
    migrates(blank, *scope)
    assert ids(blank, "a", "b") == ([[1, 2, 3], [10, 20, 30]] if scope else [[1, 2], [10, 20]])
    blank.passes("clean", *scope)
    assert blank.target.contents() == {}


@SCOPES
def test_an_orphan_in_a_table_that_points_to_itself_is_refused(blank, scope):
    use(blank, section(blank, NODE, rows="(1, 2), (2, 77)", more=BY_ID), t="t")
    assert fails(blank, "map", *scope) == [("parent", "orphan", 1)]
    assert ids(blank, "t") == [[]]


def test_an_orphan_that_is_fixed_does_not_hide_a_new_one(blank):
    use(blank, section(blank, NODE, rows="(1, 77), (2, NULL)"), t="t")
    blank.target("SET foreign_key_checks = 0; INSERT INTO t VALUES (50, 2)")
    assert fails(blank, "map") == [("parent", "orphan", 1)]


@pytest.mark.parametrize(
    ("scope", "action"), [((), "CASCADE"), ((), "SET NULL"), (("--all",), "CASCADE")]
)
def test_clean_refuses_to_reach_rows_that_it_never_wrote(blank, scope, action):
    three_generations(blank)
    blank.passes("map", *scope)
    link = f"FOREIGN KEY (parent) REFERENCES top (id) ON DELETE {action}"
    blank.target(f"CREATE TABLE theirs ({NODE}, {link}); INSERT INTO theirs VALUES (1, 100)")
    before = blank.target.contents()
    assert fails(blank, "clean", "--force", *scope) == [(None, "in_use", 1)]
    assert blank.target("SELECT * FROM theirs") == [("1", "100")]
    assert scope or blank.target.contents() == before
    blank.target("DELETE FROM theirs")
    blank.passes("clean", *scope)
    assert blank.target.contents() == {}


@SCOPES
def test_clean_leaves_no_orphan_in_a_table_that_points_to_itself(blank, scope):
    use(blank, section(blank, NODE, rows=TREE, more=BY_ID), t="t ON DELETE CASCADE")
    blank.passes("map", *scope)
    blank.target("INSERT INTO t VALUES (50, 9)")
    before = blank.target.contents()
    assert fails(blank, "clean", *scope) == [("parent", "orphan", 1)]
    assert blank.target.contents() == before


def test_clean_sees_a_child_in_another_database(blank):
    use(blank, section(blank, NODE, rows="(1, NULL)"))
    blank.passes("map")
    blank.legacy(
        f"CREATE TABLE theirs ({NODE}, FOREIGN KEY (parent) REFERENCES {blank.target.name}.t (id) "
        "ON DELETE CASCADE); INSERT INTO theirs VALUES (1, 1)"
    )
    assert fails(blank, "clean") == [(None, "in_use", 1)]
    assert blank.legacy("SELECT * FROM theirs") == [("1", "1")]


def test_prune_does_not_cascade_either(blank):
    three_generations(blank, "ON DELETE CASCADE")
    blank.passes("map", "--all")
    blank.legacy("DELETE FROM top WHERE id = 200")
    assert fails(blank, "map", "--all", "--prune") == [(None, "in_use", 1)]
    blank.legacy("UPDATE mid SET parent = 300 WHERE id = 20")
    blank.passes("map", "--all", "--prune")
    assert ids(blank, "low", "mid", "top") == [[1, 2, 3, 4], [10, 20, 30], [100, 300]]


A, B, C = ("a" * 32, "b" * 32, "c" * 32)
LINES = "SELECT l.id, o.biz_no FROM line l LEFT JOIN orders o ON o.id = l.parent ORDER BY l.id"


def renumbered(site, options="", constrained=True):
    use(
        site,
        section(
            site,
            "id INT PRIMARY KEY, parent CHAR(32)",
            NODE,
            f"(1, '{B}'), (2, '{A}'), (3, NULL), (4, '{B}')",
            name="line",
            more=BY_ID,
            parent=f'rule = "reference", of = "orders"{options}',
        ),
        section(
            site,
            "id INT PRIMARY KEY, biz_no CHAR(32) UNIQUE",
            "id INT AUTO_INCREMENT PRIMARY KEY, biz_no CHAR(32) NOT NULL UNIQUE",
            f"(1, '{A}'), (2, '{B}'), (3, '{C}')",
            name="orders",
            key=["biz_no"],
            more=f'{REFERENCED}\nignore = "id"\ngenerated = "id"',
            id=None,
            biz_no='rule = "biz_no"',
        ),
        **({"line": "orders"} if constrained else {}),
    )
    site.target("ALTER TABLE orders AUTO_INCREMENT = 500")


def test_a_reference_finds_the_parent_that_the_target_renumbered(any_blank, monkeypatch):
    small_chunks(monkeypatch)
    site = any_blank
    on_one_server = site.server is site.legacy_server
    renumbered(site, constrained=on_one_server)
    for command in ("plan", "map", "verify", "idem", *["mutate"] * on_one_server):
        site.passes(command)
    assert site.target("SELECT * FROM orders") == [("500", B)]
    migrates(site, "--all")
    assert site.target(LINES) == [("1", B), ("2", A), ("3", None), ("4", B)]
    site.target("UPDATE line SET parent = 500")
    assert fails(site, "verify", "--all") == [("parent", "differing", 2)]
    site.passes("clean", "--all", "--force")
    assert site.target.contents() == {}


def test_a_reference_to_no_parent_is_refused_unless_it_may_become_null(blank):
    renumbered(blank)
    blank.legacy("UPDATE line SET parent = UPPER(parent) WHERE id = 1")
    assert fails(blank, "map", "--all") == [("parent", "unmapped", 1)]
    assert blank.target.contents() == {}

    blank.target("DROP TABLE line")
    renumbered(blank, ', unmapped = "null"')
    blank.legacy("DELETE FROM orders WHERE id = 1")
    (warning,) = migrates(blank, "--all")["warnings"]
    assert (warning["kind"], warning["rows"]) == ("dropped_id", 1)
    assert blank.target(LINES) == [("1", B), ("2", None), ("3", None), ("4", B)]


def test_clean_keeps_a_parent_that_a_reference_without_a_foreign_key_still_needs(blank):
    renumbered(blank, constrained=False)
    blank.passes("map")
    blank.target("INSERT INTO line VALUES (77, 500)")
    assert fails(blank, "clean") == [(None, "in_use", 1)]


def test_a_reference_to_a_table_that_keeps_its_ids_is_explained(blank):
    use(
        blank,
        section(blank, NODE, rows="(1, 1)", parent='rule = "reference", of = "top"'),
        section(blank, NODE, rows="(1, 0)", name="top"),
    )
    assert "an AUTO_INCREMENT id in `generated`" in cannot_run(blank, "map")
