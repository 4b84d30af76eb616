"""One mapping never undoes what another wrote, and a changed mapping loses track of nothing."""

import re

import pytest
from small_tables import edit_mapping

SECTION = """
[tables.x]
from = "{source}"
key = "id"
target_where = "shop = {shop}"
columns = {{ id = "id", amount = "amount", shop = {{ rule = "constant", value = {shop} }} }}
"""
FIRST, SECOND = (SECTION.format(source=f"shop{shop}", shop=shop) for shop in (1, 2))


@pytest.fixture
def shops(blank):
    blank.legacy(
        "CREATE TABLE shop1 (id int PRIMARY KEY, amount int); CREATE TABLE shop2 LIKE shop1;"
        "INSERT INTO shop1 VALUES (1, 10), (3, 30); INSERT INTO shop2 VALUES (2, 20)"
    )
    blank.target("CREATE TABLE x (id int PRIMARY KEY, amount int, shop int); CREATE TABLE y LIKE x")
    blank.use_mapping(FIRST)
    blank.passes("map", "--all")
    return blank


def test_prune_and_clean_leave_the_rows_of_another_mapping_file(shops):
    shops.use_mapping(SECOND)
    shops.passes("map", "--all", "--prune")
    assert shops.target("SELECT id FROM x ORDER BY id") == [("1",), ("2",), ("3",)]
    shops.passes("clean", "--all")
    assert shops.target("SELECT id FROM x ORDER BY id") == [("1",), ("3",)]
    shops.use_mapping(FIRST)
    shops.passes("verify", "--all")
    shops.passes("clean", "--all")
    assert shops.target.contents() == {}


def test_a_changed_mapping_does_not_forget_its_earlier_rows(shops):
    shops.use_mapping(FIRST + 'legacy_key = ["id", "amount"]')
    assert "was mapped with legacy_key = ['id']" in shops.refuses(2, "map", "--all", "--prune").err
    shops.use_mapping(FIRST + 'into = "y"')
    assert "still mapped: batch 1, all rows" in shops.passes("clean", "--all").out
    shops.use_mapping(FIRST)
    shops.passes("clean", "--all")
    assert shops.target.contents() == {}


def test_clean_all_ends_a_table_that_is_off_by_default(shops):
    other = SECOND.replace("tables.x", "tables.y") + 'enabled_by = "more"\n'
    shops.use_mapping(f"{FIRST}{other}[params]\nmore = false")
    shops.passes("map", "--all", "--param", "more=true")
    shops.passes("clean", "--all")
    assert shops.target.contents() == {}


def test_a_check_that_could_never_run_is_refused(shops):
    check = '[[checks]]\nname = "n"\non = "target"\ntables = ["x", "y"]\nsql = "SELECT 1"'
    shops.use_mapping(f"{FIRST}{SECOND.replace('tables.x', 'tables.y')}batch = 2\n{check}")
    assert "checks.1.tables: these are never selected together" in shops.run("verify").err


def test_an_identity_table_may_point_to_a_mapped_table(blank):
    blank.legacy("CREATE TABLE people (id int PRIMARY KEY); INSERT INTO people VALUES (1), (2)")
    blank.target(
        "CREATE TABLE people (id char(26) PRIMARY KEY); CREATE TABLE ids "
        "(old int PRIMARY KEY, new char(26), FOREIGN KEY (new) REFERENCES people (id))"
    )
    blank.use_mapping("""
[identities.person]
table = "ids"
legacy_id = "old"
canonical_id = "new"
mint = { namespace = "test", at = 2026-01-01T00:00:00Z }
[tables.people]
from = "people"
key = "id"
columns.id = { rule = "identity", from = "id", of = "person" }
""")
    blank.passes("map", "--all")
    assert "2 rows match" in blank.passes("verify", "--all").out
    blank.passes("clean", "--all")
    assert blank.target.contents() == {}


@pytest.fixture
def shared(shops):
    """Table x has two rows of section x, one of section second, and three of someone else."""
    second = SECOND.replace("tables.x", "tables.second") + 'into = "x"\nbatch = 2\n'
    shops.use_mapping(FIRST + second)
    shops.passes("map2", "--all")
    shops.target("INSERT INTO x VALUES (7, 0, 9), (8, 0, 9), (9, 0, NULL)")
    return shops


def test_count_and_clean_name_the_rows_of_another_section(shared):
    counted = shared.passes("count", "--all", "--json")
    assert counted.tables("target_total", "ours", "other_sections") == {"x": (6, 3, 1)}
    assert shared.passes("count", "--all").out.splitlines()[1:3] == [
        "table  legacy  target  whole target table  of which ours  other sections",
        "x           2       2                   6              2               1",
    ]
    assert shared.passes("clean", "--all").out.splitlines()[:2] == [
        "table  deleted  restored  still needed  other sections  not ours",
        "x            2         0             0               1         3",
    ]
    again = shared.passes("clean", "--all", "--json")
    assert again.tables("still_needed", "other_sections", "not_ours") == {"x": (1, 1, 3)}
    assert shared.passes("clean2", "--all").out.splitlines()[:2] == [
        "table  deleted  restored  still needed  not ours",
        "x            1         0             0         3",
    ]


def test_clean_names_the_rows_of_another_mapping_file_as_another_section_s(shops):
    shops.use_mapping(SECOND)
    shops.passes("map", "--all")
    cleaned = shops.passes("clean", "--all", "--json")
    assert cleaned.tables("deleted", "other_sections", "not_ours") == {"x": (1, 2, 0)}


def test_verify_names_the_rows_of_another_section(shared):
    verified = shared.passes("verify", "--all", "--json")
    assert verified.tables("not_ours", "other_sections") == {"x": (4, 1)}
    assert shared.passes("verify", "--all", "--html", "page.html").out.splitlines()[3:5] == [
        "table  rows  columns  missing  extra  differing  other sections  not ours",
        "x         2        3        0      0          0               1         3",
    ]
    page = (shared.folder / "page.html").read_text(encoding="utf-8")
    table = page.partition('id="tables"')[2].partition("</table>")[0]
    assert re.findall('class="n[^>]*>([^<]*)', table) == [
        *("Legacy rows", "Target rows", "Missing", "Extra", "Differing"),
        *("Other sections", "Not ours", "2", "2", "0", "0", "0", "1", "3"),
    ]
    edit_mapping(shared, "shop = 2", "no_such_column = 2")
    assert shared.passes("verify", "--all", "--json").tables("other_sections") == {"x": (0,)}
