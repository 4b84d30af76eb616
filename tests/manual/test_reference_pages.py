"""The examples in the pages on the mapping, custom rules, verify and the sandbox are true."""

import re

from manual_pages import blocks, run_as_shown
from small_tables import edit_mapping, migrates

RULE_EXAMPLE = re.compile(r"^# (.+) -> (.+)\n((\w+) = \{ rule = .+)", re.MULTILINE)
# By target column: the legacy columns that its example reads, and its own type.
EXAMPLE_TYPES = {
    "parent_id": ("parent int", "int"),
    "seen_at": ("changed datetime, created datetime", "datetime"),
    "fee": ("extra text", "decimal(12,2)"),
    "cents": ("price double", "bigint"),
    "total": ("total_cents int", "decimal(12,2)"),
    "balance": ("balance float(10,3)", "decimal(12,2)"),
    "credit": ("amount double", "decimal(12,2)"),
    "gross": ("brutto text", "decimal(12,2)"),
    "paid_at": ("paid int", "datetime"),
    "booked_at": ("local datetime", "datetime"),
    "title": ("title varchar(20)", "varchar(6)"),
    "city": ("city varchar(20) CHARSET latin1", "varchar(20)"),
    "name": ("first text, last text", "text"),
    "state": ("state char(1)", "varchar(9)"),
}


def mapping_block(start):
    (block,) = [block for block in blocks("docs/mapping.md", "toml") if block.startswith(start)]
    return block


def use_table(site, name, rules):
    head = f'[tables.{name}]\nfrom = "{name}"\nkey = ["id"]\n[tables.{name}.columns]\nid = "id"\n'
    site.use_mapping(head + rules)


def literal(shown):
    return shown if shown == "NULL" else f"'{shown}'"


def test_each_rule_example_gives_the_result_in_its_comment(blank):
    examples = RULE_EXAMPLE.findall("".join(blocks("docs/mapping.md", "toml")))
    inputs, results, rules, columns = zip(*examples, strict=True)
    assert columns == tuple(EXAMPLE_TYPES)
    sources = ", ".join(source for source, _ in EXAMPLE_TYPES.values())
    targets = ", ".join(f"{column} {type_}" for column, (_, type_) in EXAMPLE_TYPES.items())
    values = ", ".join(literal(value) for shown in inputs for value in shown.split(", "))
    blank.legacy(f"CREATE TABLE t (id int PRIMARY KEY, {sources})")
    blank.legacy(f"INSERT INTO t VALUES (1, {values})")
    blank.target(f"CREATE TABLE t (id int PRIMARY KEY, {targets})")
    use_table(blank, "t", "\n".join(rules))
    migrates(blank, "--all")
    (row,) = blank.target.contents()["t"]
    assert tuple(value or "NULL" for value in row[1:]) == results


def test_the_reference_example_points_to_the_generated_id(blank):
    blank.legacy(
        "CREATE TABLE old_bill (id int PRIMARY KEY); INSERT INTO old_bill VALUES (70);"
        "CREATE TABLE old_item (id int PRIMARY KEY, old_bill_id int);"
        "INSERT INTO old_item VALUES (5, 70)"
    )
    blank.target(
        "CREATE TABLE bill (id int AUTO_INCREMENT PRIMARY KEY, legacy_id int UNIQUE);"
        "CREATE TABLE item (id int PRIMARY KEY, bill_id int)"
    )
    blank.use_mapping(mapping_block("[tables.bill]"))
    migrates(blank, "--all")
    tables = blank.target.contents()
    assert (tables["bill"], tables["item"]) == ([("1", "70")], [("5", "1")])


def test_the_check_example_runs_with_the_opening_mapping(site):
    site.use_mapping(mapping_block("format") + mapping_block("[[checks]]"))
    site.passes("map")
    assert "checks of the mapping: 1 passed" in site.passes("verify").out


def test_the_custom_rule_rejects_a_rate_until_null_if_lists_it(blank):
    page = "docs/custom-rules.md"
    blank.legacy("CREATE TABLE loan (id int PRIMARY KEY, rate varchar(9))")
    blank.legacy("INSERT INTO loan VALUES (1, '12.5%'), (2, '7%'), (3, 'n/a')")
    blank.target("CREATE TABLE loan (id int PRIMARY KEY, rate_bp int)")
    (blank.folder / "rates.py").write_text(*blocks(page, "python"))
    use_table(blank, "loan", *blocks(page, "toml"))
    run_as_shown(blank, *blocks(page, "console"))
    edit_mapping(blank, 'from = "rate"', 'from = "rate", null_if = ["n/a"]')
    migrates(blank, "--all")
    assert blank.target.contents()["loan"] == [("1", "1250"), ("2", "700"), ("3", None)]


def test_the_money_totals_are_printed_as_shown(site):
    run_as_shown(site, *blocks("docs/verify.md", "console"))


def test_the_sandbox_example_prints_what_the_page_shows(site):
    """The site stands in for the sandbox. It has the same generated data."""
    site.target(f"DROP DATABASE {site.target.value('SELECT DATABASE()')}")
    run_as_shown(site, *blocks("docs/sandbox.md", "console"))
