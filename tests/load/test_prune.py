"""--prune removes the rows that legacy no longer gives, and no others."""

import pytest
from small_tables import fails, migrates, one_table, section, small_chunks, warned

pytestmark = pytest.mark.servers

PRUNE = ("map", "--all", "--prune")
NAMED = "id INT PRIMARY KEY, name VARCHAR(9) UNIQUE, up INT"
POINTING = f"{NAMED}, FOREIGN KEY (up) REFERENCES t (id)"
GBK_KEYED = "k VARCHAR(5) CHARSET gbk PRIMARY KEY, id INT NOT NULL"
GBK_ROWS = "(_gbk X'A140', 1), (_gbk X'AAA1', 2), ('a', 3), ('中', 4)"


def pruned(site):
    counts = site.passes(*PRUNE, "--json").tables("inserted", "pruned")
    site.passes("verify", "--all")
    return counts


def test_a_legacy_key_that_text_cannot_carry_is_refused(blank, monkeypatch):
    small_chunks(monkeypatch, 1)
    one_table(blank, GBK_KEYED, "id INT PRIMARY KEY", GBK_ROWS, more='ignore = ["k"]')
    for command in ("plan", "map"):
        assert fails(blank, command, "--all") == [("k", "unreadable", 2)]
    assert blank.target.contents() == {}
    more = 'ignore = ["k"]\nlegacy_key = ["id"]'
    one_table(blank, GBK_KEYED, "id INT PRIMARY KEY", GBK_ROWS, more=more)
    assert [pruned(blank), pruned(blank)] == [{"t": (4, 0)}, {"t": (0, 0)}]


@pytest.mark.parametrize(
    ("kind", "key", "rows"),
    [
        ("INT", '["k"]', "(1, NULL), (2, 0)"),
        ("VARCHAR(5)", '["k"]', "(1, NULL), (2, 'a')"),
        ("VARCHAR(5)", '["k"]', "(1, ''), (2, 'a')"),
        ("DATE", '["k"]', "(1, NULL), (2, '2020-01-01')"),
        ("INT", '["id", "k"]', "(1, NULL), (2, NULL)"),
    ],
)
def test_a_legacy_key_may_be_null_or_empty(blank, kind, key, rows):
    more = f'ignore = ["k"]\nlegacy_key = {key}'
    one_table(blank, f"id INT NOT NULL, k {kind}", "id INT PRIMARY KEY", rows, more=more)
    assert [pruned(blank), pruned(blank)] == [{"t": (2, 0)}, {"t": (0, 0)}]
    blank.legacy("DELETE FROM t WHERE id = 1")
    assert pruned(blank) == {"t": (0, 1)}


def test_in_a_tree_a_leaf_goes_before_the_load_and_a_branch_after_it(blank):
    one_table(blank, NAMED, POINTING, "(1, 'root', NULL), (2, 'branch', 1), (3, 'leaf', 2)")
    migrates(blank, "--all")
    blank.legacy("DELETE FROM t WHERE id = 2; UPDATE t SET id = 4, up = 1 WHERE id = 3")
    assert pruned(blank) == {"t": (1, 2)}


def test_a_parent_that_is_in_the_way_of_its_successor_goes_in_the_same_transaction(blank):
    one_table(blank, NAMED, POINTING, "(1, 'root', NULL), (2, 'leaf', 1)")
    migrates(blank, "--all")
    blank.legacy("UPDATE t SET id = 9 WHERE id = 1; UPDATE t SET up = 9 WHERE id = 2")
    assert pruned(blank) == {"t": (1, 1)}


@pytest.mark.parametrize(
    ("rows", "gone", "is_refused"),
    [(2, 2, True), (2, 1, False), (1001, 1000, False), (10_009, 1001, True), (10_010, 1001, False)],
)
def test_by_default_it_neither_empties_a_table_nor_takes_much_of_it(blank, rows, gone, is_refused):
    mapping = section(blank, "id INT PRIMARY KEY", rows=", ".join(f"({n})" for n in range(rows)))
    blank.use_mapping(mapping + section(blank, "id INT PRIMARY KEY", rows="(1)", name="other"))
    blank.passes("map", "--all")
    blank.legacy(f"DELETE FROM t WHERE id < {gone}")
    if is_refused:
        assert blank.refuses(1, *PRUNE, "--json").findings == [("t", None, "max_prune", gone)]
    flags = ("--max-prune", gone) if is_refused else ()
    assert blank.passes(*PRUNE, *flags, "--json").tables("pruned")["t"] == (gone,)


def test_a_key_may_refer_to_a_parent_that_is_new(blank):
    numbered = "id INT AUTO_INCREMENT PRIMARY KEY, code VARCHAR(9) NOT NULL UNIQUE"
    parent = section(
        blank, "code VARCHAR(9) PRIMARY KEY", numbered, "('a')",
        name="p", key=["code"], more='generated = ["id"]', id=None,
    )  # fmt: skip
    child = section(
        blank, "id INT PRIMARY KEY, p VARCHAR(9)", "id INT, p INT, PRIMARY KEY (id, p)", "(1, 'a')",
        key=["id", "p"], p='rule = "reference", of = "p"',
    )  # fmt: skip
    blank.use_mapping(parent + child)
    migrates(blank, "--all")
    blank.legacy("INSERT INTO p VALUES ('b'); UPDATE t SET p = 'b'")
    assert pruned(blank) == {"p": (1, 0), "t": (1, 1)}


@pytest.mark.parametrize(
    ("kind", "value", "rule"),
    [
        ("JSON", """'{"no": "A1", "n": 1}'""", 'rule = "text", path = "$.no"'),
        ("FLOAT", "0.1", 'rule = "money"'),
        ("SET('a', 'b')", "'b,a'", 'rule = "text"'),
    ],
)
def test_a_key_that_does_not_compare_as_it_reads_loses_no_row(blank, kind, value, rule):
    stored = "DECIMAL(3,1)" if kind == "FLOAT" else "VARCHAR(9)"
    more, target = 'generated = "note"', f"k {stored} PRIMARY KEY, note TEXT"
    one_table(blank, f"k {kind}", target, f"({value})", key=["k"], more=more, k=rule, note=None)
    blank.passes("map", "--all")
    blank.target("UPDATE t SET note = 'theirs'")
    if kind == "JSON":
        blank.legacy("UPDATE t SET k = JSON_SET(k, '$.n', 2)")
    assert pruned(blank) == {"t": (0, 0)}
    assert blank.target("SELECT note FROM t") == [("theirs",)]


def test_a_legacy_key_that_is_widened_loses_no_row(blank):
    legacy = "k DECIMAL(5,1) PRIMARY KEY, id INT"
    one_table(blank, legacy, "id INT PRIMARY KEY", "(1.5, 1)", more='ignore = "k"')
    blank.passes("map", "--all")
    blank.legacy("ALTER TABLE t MODIFY k DECIMAL(9,3)")
    assert pruned(blank) == {"t": (0, 0)}


def test_max_prune_refuses_before_the_first_delete_and_an_emptied_table_is_named(blank):
    tables = (section(blank, "id INT PRIMARY KEY", rows="(1), (2)", name=name) for name in "ab")
    blank.use_mapping("".join(tables))
    blank.passes("map", "--all")
    blank.legacy("DELETE FROM a WHERE id = 2; DELETE FROM b")
    refused = blank.refuses(1, *PRUNE, "--max-prune", 2, "--json")
    assert refused.findings == [("a", None, "max_prune", 1), ("b", None, "max_prune", 2)]
    assert refused.json["findings"][0]["examples"] == [{"key": {"id": "2"}, "values": {}}]
    assert "needs --prune" in blank.refuses(2, "map", "--all", "--max-prune", 3).err
    assert warned(blank, *PRUNE, "--max-prune", 3) == [("b", "emptied")]
    assert blank.target("SELECT * FROM a UNION ALL SELECT * FROM b") == [("1",)]


@pytest.mark.engines
def test_rows_in_the_gaps_between_ours_outlast_prune_and_clean(blank):
    one_table(blank, "id INT PRIMARY KEY", rows="(1), (3), (4), (6), (7), (9)")
    blank.passes("map", "--all")
    blank.target("INSERT INTO t VALUES (2), (8)")
    blank.legacy("DELETE FROM t WHERE id IN (1, 4)")
    blank.passes(*PRUNE)
    assert blank.target("SELECT id FROM t ORDER BY id") == [(n,) for n in "236789"]
    blank.passes("clean", "--all")
    assert blank.target("SELECT id FROM t ORDER BY id") == [("2",), ("8",)]


@pytest.mark.parametrize("in_memory", [0, 5, 1_000])
@pytest.mark.parametrize("key", ["id", "k"])
def test_the_same_rows_are_gone_in_whatever_order_their_keys_come(
    blank, monkeypatch, key, in_memory
):
    monkeypatch.setattr("fixture.load.gone_rows.MAX_UNPAIRED_KEYS", in_memory)
    monkeypatch.setattr("fixture.load.gone_rows.CHUNK_ROWS", 4)
    monkeypatch.setattr("fixture.load.journal.entries.PAGE_ROWS", 3)
    rows = ", ".join(f"({n}, {n * 7 % 30})" for n in range(30))
    one_table(blank, "id INT PRIMARY KEY, k INT NOT NULL UNIQUE", rows=rows, key=[key])
    blank.passes("map", "--all")
    blank.legacy("DELETE FROM t WHERE id IN (0, 11, 12, 29); INSERT INTO t VALUES (40, 40)")
    assert pruned(blank) == {"t": (1, 4)}
