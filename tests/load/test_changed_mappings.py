"""Mappings and schemas change while rows are mapped. The journal follows, or says what to do."""

import re

import pytest
from small_tables import cannot_run, edit_mapping, fails, migrates, one_table, section, warned

pytestmark = [pytest.mark.servers, pytest.mark.long]

LEGACY = "id INT PRIMARY KEY, amount DECIMAL(9,2), day DATE, note VARCHAR(9), more INT"
TARGET = "id INT PRIMARY KEY, amount DECIMAL(9,2), day DATE, note VARCHAR(9)"
ROWS = "(1, 10.50, '2020-01-01', 'a', 7), (2, 0, NULL, NULL, 8)"
CHANGED = [(None, "changed", 1)]


def add(site, definition="INT"):
    site.target(f"ALTER TABLE t ADD more {definition}")
    edit_mapping(site, 'ignore = ["more"]', "ignore = []")
    edit_mapping(site, 'id = "id"', 'id = "id"\nmore = "more"')


def unmap(site):
    edit_mapping(site, 'note = "note"', "")
    edit_mapping(site, "ignore = [", 'generated = ["note"]\nignore = ["note", ')


def drop(site):
    unmap(site)
    edit_mapping(site, 'generated = ["note"]', "")
    site.target("ALTER TABLE t DROP note")


def rename(site):
    site.target("ALTER TABLE t CHANGE note memo VARCHAR(9)")
    edit_mapping(site, 'note = "note"', 'memo = "note"')


CHANGES = {
    "added": add,
    "added with a default": lambda site: add(site, "DECIMAL(5,1) NOT NULL DEFAULT 3 AFTER id"),
    "added NOT NULL": lambda site: add(site, "INT NOT NULL"),
    "no longer mapped": unmap,
    "dropped": drop,
    "renamed": rename,
    "widened": lambda site: site.target(
        "ALTER TABLE t MODIFY id BIGINT, MODIFY amount DECIMAL(14,4), MODIFY day DATETIME(3), "
        "MODIFY note TEXT"
    ),
}


@pytest.fixture
def mapped(blank):
    one_table(blank, LEGACY, TARGET, ROWS, more='ignore = ["more"]')
    blank.passes("map", "--all")
    return blank


@pytest.mark.parametrize("change", CHANGES)
def test_clean_follows_a_change_and_still_notices_an_edit(mapped, change):
    CHANGES[change](mapped)
    mapped.target("UPDATE t SET amount = 10.51 WHERE id = 1")
    assert fails(mapped, "clean", "--all") == fails(mapped, "map", "--all") == CHANGED
    mapped.target("UPDATE t SET amount = 10.50 WHERE id = 1")
    mapped.passes("clean", "--all")
    assert mapped.target.contents() == {}


@pytest.mark.parametrize("change", CHANGES)
def test_an_overwritten_row_is_mapped_again_and_restored_across_a_change(blank, change):
    one_table(blank, LEGACY, TARGET, ROWS, more='ignore = ["more"]')
    blank.target("INSERT INTO t VALUES (1, 99, NULL, 'theirs')")
    blank.passes("map", "--overwrite")
    CHANGES[change](blank)
    blank.legacy("UPDATE t SET amount = amount + 1")
    migrates(blank)
    assert blank.passes("map", "--json").tables("updated", "unchanged") == {"t": (0, 2)}
    blank.passes("clean")
    assert blank.target("SELECT * FROM t") == [
        {
            "added": ("1", "99.00", None, "theirs", None),
            "added with a default": ("1", "3.0", "99.00", None, "theirs"),
            "added NOT NULL": ("1", "99.00", None, "theirs", "0"),
            "dropped": ("1", "99.00", None),
            "widened": ("1", "99.0000", None, "theirs"),
        }.get(change, ("1", "99.00", None, "theirs"))
    ]


def test_a_value_that_someone_put_in_a_newly_mapped_column_is_theirs(mapped):
    add(mapped)
    mapped.target("UPDATE t SET more = 5 WHERE id = 2")
    assert fails(mapped, "clean", "--all") == CHANGED
    assert "column 'more', expected '8', actual '5'" in mapped.run("map", "--all").out
    assert mapped.target("SELECT more FROM t ORDER BY id") == [(None,), ("5",)]
    mapped.passes("map", "--all", "--overwrite")
    mapped.passes("clean", "--all")


@pytest.mark.parametrize("maps_again", [False, True])
def test_what_others_put_in_a_column_that_we_gave_up_stays(blank, maps_again):
    one_table(blank, LEGACY, TARGET, ROWS, more='ignore = ["more"]')
    blank.target("INSERT INTO t VALUES (1, 99, NULL, 'first')")
    blank.passes("map", "--overwrite")
    unmap(blank)
    if maps_again:
        blank.passes("map")
    blank.target("UPDATE t SET note = 'later'")
    assert fails(blank, "clean") == CHANGED  # the row that we inserted
    blank.passes("clean", "--force")
    assert blank.target("SELECT * FROM t") == [("1", "99.00", None, "later")]


def test_a_key_of_another_type_is_refused_until_it_is_put_back_or_no_row_is_left(mapped):
    mapped.target("ALTER TABLE t MODIFY id DECIMAL(9,1)")
    for command in (["map"], ["map", "--all", "--prune"], ["clean", "--all", "--force"]):
        assert "t was mapped with a key of type int" in mapped.refuses(2, *command).err
    mapped.target("DELETE FROM t")
    migrates(mapped, "--all")
    mapped.passes("clean", "--all")
    assert mapped.target.contents() == {}


def test_a_key_that_someone_changed_to_an_equal_value_is_not_forgotten(blank):
    one_table(blank, "id VARCHAR(9) PRIMARY KEY", rows="('a'), ('b')")
    blank.passes("map")
    blank.target("UPDATE t SET id = 'A' WHERE id = 'a'")
    assert fails(blank, "clean") == CHANGED
    blank.passes("clean", "--force")
    assert blank.target.contents() == {"t": [("A",)]}


def test_a_renamed_param_is_refused_and_clean_all_goes_on(blank):
    sample = 'sample = { column = "id", param = "user" }'
    text = section(blank, "id INT PRIMARY KEY", rows="(7), (8)", more=sample)
    blank.use_mapping(f"[params]\nuser = [7, 8]\nunused = [1]\n{text}")
    blank.passes("map")
    edit_mapping(blank, "user", "member")
    for command in ("map", "clean"):
        refused = blank.refuses(2, command, "--param", "member=7")
        assert "t was mapped with the param 'user'" in refused.err
    blank.passes("clean", "--all")
    assert blank.target.contents() == {}


def test_a_changed_target_where_or_a_removed_section_is_named(blank):
    kept = section(blank, "id INT PRIMARY KEY", rows="(1)", more='target_where = "id < 9"')
    removed = section(blank, "id INT PRIMARY KEY", rows="(1)", name="u")
    blank.use_mapping(kept + removed)
    blank.passes("map", "--all")
    edit_mapping(blank, "id < 9", "id < 99")
    assert "another `target_where`" in cannot_run(blank, "clean", "--all")
    assert "If you have changed `target_where`" in blank.run("map", "--all").out
    assert "another `target_where`" in cannot_run(blank, "clean", "--all")
    blank.use_mapping(kept)
    assert warned(blank, "clean", "--all") == [("u", "other_section")]
    blank.use_mapping(kept + removed)
    blank.passes("clean", "--all")
    assert blank.target.contents() == {}


def with_identity(site, name):
    site.target(f"CREATE TABLE {name}_ids (old INT PRIMARY KEY, new CHAR(26), via CHAR(3))")
    mint = f'mint = {{ namespace = "{name}", at = 2026-01-01T00:00:00Z }}'
    head = f'[identities.{name}]\ntable = "{name}_ids"\nlegacy_id = "old"\ncanonical_id = "new"'
    return f"{head}\n{mint}\n" + section(
        site, "id INT PRIMARY KEY, who INT", "id INT PRIMARY KEY, who CHAR(26)", "(1, 7)",
        name=name, who=f'rule = "identity", of = "{name}"',
    )  # fmt: skip


def test_each_mapping_file_undoes_its_own_identities(blank):
    files = [with_identity(blank, name) for name in "ab"]
    for command in ("map", "clean"):
        for text in files:
            blank.use_mapping(text)
            blank.passes(command, "--all")
    assert blank.target.contents() == {}


def test_an_identity_gains_a_column_and_is_cleaned_after_it_is_dropped(blank):
    blank.use_mapping(with_identity(blank, "a"))
    blank.passes("map", "--all")
    edit_mapping(blank, "mint =", 'columns = { via = "ac" }\nmint =')
    migrates(blank, "--all")
    assert blank.target("SELECT via FROM a_ids") == [("ac",)]
    blank.use_mapping(
        '[tables.a]\nfrom = "a"\nkey = "id"\nignore = "who"\ngenerated = "who"\ncolumns.id = "id"'
    )
    blank.passes("clean", "--all")
    assert blank.target.contents() == {}


@pytest.mark.parametrize("ours", ["'a'", "NULL"])
def test_a_rename_among_other_changes_is_followed_on_evidence_or_refused(blank, ours):
    one_table(blank, LEGACY, TARGET, f"(1, 1, NULL, {ours}, 7)", more='ignore = ["more"]')
    blank.target("INSERT INTO t VALUES (1, 99, NULL, 'theirs')")
    blank.passes("map", "--overwrite")
    rename(blank)
    add(blank, "INT AFTER id")
    if ours == "NULL":
        for command in (["map"], ["clean", "--force"]):
            assert "t.note is gone" in blank.refuses(2, *command).err
    else:
        migrates(blank)
        blank.passes("clean")
        assert blank.target("SELECT more, memo FROM t") == [(None, "theirs")]


def test_clean_all_follows_a_section_to_another_batch(mapped):
    edit_mapping(mapped, "ignore =", "batch = 2\nignore =")
    mapped.passes("clean", "--all", "--batch", 2)
    assert mapped.target.contents() == {}


def test_another_file_may_not_take_over_a_table(mapped):
    mapped.legacy("CREATE TABLE other LIKE t")
    other = mapped.folder / "other.toml"
    other.write_text((mapped.folder / "mapping.toml").read_text().replace('"t"', '"other"'))
    refused = mapped.refuses(2, "clean", "--all", "--mapping", other)
    assert "mapping.toml has mapped other legacy rows into t" in refused.err


def test_ids_stay_while_another_file_looks_them_up(blank):
    minting = with_identity(blank, "a")
    blank.target("CREATE TABLE b LIKE a")
    looking = re.sub("mint = .*", "", minting).replace("tables.a", "tables.b")
    for text, commands in (
        (minting, ["map"]),
        (looking, ["map"]),
        (minting, ["clean"]),
        (looking, ["verify", "clean"]),
    ):
        blank.use_mapping(text)
        for command in commands:
            blank.passes(command, "--all")
    assert blank.target.contents() == {}
