"""A command says what it does not see, and a sample sees all its owners' rows."""

import pytest
from sites import LEAST_PRIVILEGES, LEGACY
from small_tables import cannot_run, edit_mapping, fails, migrates, one_table, section, warned

pytestmark = pytest.mark.servers

PLAIN = "id INT PRIMARY KEY, v INT"
BY_OWNER = 'sample = { column = "u", param = "user" }'


def test_a_trigger_is_named_by_every_command_and_blamed_for_its_change(blank):
    one_table(blank, PLAIN, rows="(1, 5)")
    blank.target("CREATE TRIGGER bump BEFORE UPDATE ON t FOR EACH ROW SET NEW.v = NEW.v + 1")
    for command in ("check", "plan", "map", "verify", "clean", "map"):
        assert "ac15 fires the trigger bump (on UPDATE)" in blank.passes(command).out
    blank.legacy("UPDATE t SET v = 6")
    blank.passes("map")
    assert "The trigger bump may be the cause" in blank.refuses(1, "verify").out
    assert "the trigger bump, or someone, has changed" in blank.refuses(1, "clean").out


def test_an_account_that_cannot_see_triggers_is_told_so_by_check_and_the_page(blank):
    one_table(blank, PLAIN, rows="(1, 5)")
    blank.use_account(f"{LEAST_PRIVILEGES}, TRIGGER")
    assert warned(blank, "check") == []
    blank.use_account(LEAST_PRIVILEGES)
    assert warned(blank, "check") == [("", "triggers_hidden")]
    blank.passes("map")
    blank.passes("verify", "--html", "page.html")
    page = (blank.folder / "page.html").read_text()
    assert "cannot see the triggers of t" in page and "read at different moments" in page


def test_columns_that_a_grant_hides_are_refused_unless_a_select_names_the_others(blank):
    one_table(blank, PLAIN, "id INT PRIMARY KEY", "(1, 5)")
    blank.legacy("DROP USER IF EXISTS half; CREATE USER half IDENTIFIED BY 'half'")
    blank.legacy(f"GRANT SELECT (id) ON {LEGACY}.t TO half")
    blank.setenv(AC15_LEGACY_USER="half", AC15_LEGACY_PASS="half")
    for command in ("check", "map", "verify"):
        outcome = blank.run(command)
        assert outcome.code and "cannot read every column" in outcome.out + outcome.err
    edit_mapping(blank, 'from = "t"', 'select = "SELECT id FROM t"')
    migrates(blank)


def test_the_next_id_is_above_those_that_legacy_has_deleted(blank):
    one_table(blank, "id INT AUTO_INCREMENT PRIMARY KEY", rows="(1), (500)")
    blank.legacy("DELETE FROM t WHERE id = 500")
    assert "AUTO_INCREMENT = 501;" in migrates(blank)["warnings"][0]["message"]


def test_referenced_rows_are_counted_and_a_table_that_nothing_references_is_named(blank):
    parent = section(blank, PLAIN, rows="(1, 0), (2, 0)", name="p", more="sample.referenced = true")
    child = section(blank, "id INT PRIMARY KEY, u INT", rows="(7, 1)", more=BY_OWNER)
    blank.use_mapping(f"[params]\nuser = [1]\n{parent}{child}")
    assert warned(blank, "check") == [("p", "unreferenced")]
    blank.target("ALTER TABLE t ADD FOREIGN KEY (u) REFERENCES p (id)")
    assert warned(blank, "check") == []
    blank.passes("map")
    assert blank.passes("count", "--json").tables("legacy", "target") == {"p": (1, 1), "t": (1, 1)}


@pytest.mark.parametrize(
    ("legacy", "owner", "rule", "target", "extra"),
    [
        ("VARCHAR(9)", "007", 'rule = "integer"', "INT", "7"),
        ("VARCHAR(9)", "abcdef", 'rule = "text", overflow = "truncate"', "VARCHAR(3)", "abc"),
        ("VARCHAR(9)", "acme", 'rule = "copy"', "VARCHAR(9)", "ACME"),
        ("VARCHAR(9)", "Ã©", 'rule = "text", repair = "latin1"', "VARCHAR(9)", "é"),
        ("DECIMAL(5,2)", "7", 'rule = "text"', "VARCHAR(9)", "7.00"),
        ("INT", "0", 'rule = "integer", null_if = 0, if_null = -1', "INT", "-1"),
        ("DATE", "2020-01-02", 'rule = "text"', "CHAR(10)", "2020-01-02"),
    ],
)
def test_an_extra_row_is_seen_in_whatever_form_the_target_stores_its_owner(
    blank, legacy, owner, rule, target, extra
):
    sides = (f"id INT PRIMARY KEY, u {kind}" for kind in (legacy, target))
    text = section(blank, *sides, f"(1, '{owner}')", more=BY_OWNER, u=rule)
    blank.use_mapping(f'[params]\nuser = ["{owner}"]\n{text}')
    migrates(blank)
    blank.target("INSERT INTO t VALUES (99, %s)", extra)
    assert fails(blank, "verify") == [(None, "extra", 1)]


def test_a_sample_says_that_it_leaves_out_another_spelling_of_its_owner(blank):
    rows = "(1, 'acme'), (2, 'ACME')"
    text = section(blank, "id INT PRIMARY KEY, u VARCHAR(9)", rows=rows, more=BY_OWNER)
    blank.use_mapping(f'[params]\nuser = ["acme"]\n{text}')
    assert warned(blank, "map") == warned(blank, "verify") == [("t", "other_spelling")]


def test_many_owners_go_in_a_few_statements_and_are_cleaned_apart(blank):
    rows = ", ".join(f"({n}, {n})" for n in range(1, 251))
    text = section(blank, "id INT PRIMARY KEY, u INT", rows=rows, more=BY_OWNER)
    blank.use_mapping(f"[params]\nuser = {list(range(1, 251))}\n{text}")
    before = int(blank.target("SHOW GLOBAL STATUS LIKE 'Questions'")[0][1])
    blank.passes("map")
    assert int(blank.target("SHOW GLOBAL STATUS LIKE 'Questions'")[0][1]) - before < 250
    blank.passes("clean", *(f"--user={n}" for n in range(2, 251)))
    assert blank.target("SELECT * FROM t") == [("1", "1")]
    unknown = cannot_run(blank, "map", *(f"--user={n}" for n in range(1000, 3000)))
    assert "user=1009 and 1,990 more" in unknown and len(unknown) < 300


def test_a_failed_check_of_the_mapping_is_the_verdict(blank):
    check = '[[checks]]\nname = "none is 5"\non = "target"\ntables = "t"\nsql = "SELECT v FROM t"'
    blank.use_mapping(section(blank, PLAIN, rows="(1, 5)") + check)
    blank.passes("map")
    verdict = blank.refuses(1, "verify").out.splitlines()[-1]
    assert verdict == "FAIL  batch 1: every row matches, but the check 'none is 5' failed."
