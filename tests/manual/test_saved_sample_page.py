"""The examples of docs/saved-samples.md, and what the page says that masking leaves readable."""

from pathlib import Path

import pytest
from manual_pages import assert_shows, blocks, run_as_shown
from saving import add_to_mapping, files, saved_rows

PAGE = "docs/saved-samples.md"
MAPPING = """
[tables.member]
from = "member"
key = ["id"]
ignore = ["photo"]
columns = { id = "id", name = "name", born = "born", state = "state" }
"""


@pytest.fixture
def members(blank):
    columns = "id INT PRIMARY KEY, name VARCHAR(40), born DATE, state INT"
    blank.legacy(f"CREATE TABLE member ({columns}, photo BLOB)")
    blank.target(f"CREATE TABLE member ({columns})")
    blank.legacy("INSERT INTO member VALUES (7, 'Ann O''Neil', '1990-05-17', 2, 'a photo')")
    blank.use_mapping(MAPPING)
    return blank


@pytest.mark.long
def test_the_opening_example_saves_a_sample_and_scrambles_a_remark(site):
    site.setenv(AC15_MASK_KEY="for the manual")
    run_as_shown(site, blocks(PAGE, "console")[0])
    assert (
        site.legacy.value("SELECT remark FROM t_user_expense_log WHERE id = 101") == "Tuition Fee"
    )
    rows = Path("tests/sample/rows/t_user_expense_log.jsonl").read_text(encoding="utf-8")
    assert_shows(blocks(PAGE, "json")[0], rows)


@pytest.mark.long
def test_save_suggests_the_masks_shown_and_leaves_readable_what_the_page_says(members):
    run_as_shown(members, blocks(PAGE, "console")[1])
    add_to_mapping(members, members.run("save", "sample").err.split("\n\n")[1])
    members.legacy("INSERT INTO member VALUES (8, 'Bob Stone', NULL, 1, NULL)")
    members.legacy("ALTER TABLE member COMMENT 'Ask Eve Park, 555-0100, eve@example.com'")
    members.legacy("CREATE FUNCTION boss() RETURNS TEXT DETERMINISTIC RETURN 'Bob Stone'")
    members.passes("save", "sample")

    ann, bob = saved_rows("member")
    assert (ann[0], ann[3], ann[4]) == (7, 2, None)
    assert ann[1] != "Ann O'Neil" and ann[2] != "1990-05-17"
    assert bob[1] == "Bob Stone"  # a routine has that text, though it never reads the column
    schema = files()["schema.toml"].decode()
    assert "Eve Park, 555-0100" in schema and "eve@example.com" not in schema
