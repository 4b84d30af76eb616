"""A rule that is declared has both halves, which agree on a known value, and a mutant that dies."""

from typing import get_args

import pytest

from fixture.mapping.declarations import BaseRule, Rule

pytestmark = [pytest.mark.servers, pytest.mark.engines]

HEX = "0123456789abcdef" * 2
# Legacy's type and value, the rule's options, the target's type and value, one of its mutants.
ROWS = {
    "copy": ("int", "7", "", "bigint", "7", "another value"),
    "integer": ("char(3)", "'007'", "", "smallint", "7", "another value"),
    "boolean": ("bit(1)", "1", "", "tinyint", "1", "invert"),
    "money": ("double", "2.675e0", "", "decimal(5,2)", "2.68", "truncate"),
    "text": ("text", "'中文字'", 'overflow = "truncate"', "varchar(2)", "中文", "cut by bytes"),
    "concat": ("int", "7", 'separator = "-"', "char(3)", "1-7", "parts in reverse"),
    "biz_no": ("text", f"'{HEX}'", "", "char(32)", HEX, "regenerate biz_no"),
    "uuid": ("char(32)", f"'{HEX.upper()}'", "", "char(33)", HEX, "other byte order"),
    "json": ("blob", "'[1, 2]'", "", "json", "[1, 2]", "another digit"),
    "code": ("int", "1", 'codes = { 1 = "in", 2 = "out" }', "char(3)", "in", "neighbouring code"),
    "datetime": ("int", "86400", 'unit = "seconds"', "date", "1970-01-02", "other time unit"),
    "identity": ("int", "7", 'of = "user"', "char(2)", "U7", "another value"),
    "reference": ("int", "7", 'of = "parent"', "int", "1", "next parent"),
    "custom": ("int", "7", 'use = "own.py:Twice"', "mediumint", "14", "skip the rule"),
    "constant": (None, None, "value = 1", "decimal(2,1)", "1.0", "another value"),
    "null": (None, None, "", "date", None, "a value for NULL"),
}  # fmt: skip
MAPPING = """
[identities]
user = { table = "ids", legacy_id = "old", canonical_id = "new" }
[tables]
parent = { from = "parent", key = "no", generated = "id", columns.no = "no" }
[tables.t]
from = "t"
key = "id"
columns.id = "id"
"""
TWICE = """
class Twice:
    def convert(self, text): return str(int(text) * 2)
    def sql(self, column): return f"{column} + {column}"
"""


def declared(base=BaseRule):
    for subclass in base.__subclasses__():
        yield from ((name, subclass) for name in get_args(subclass.model_fields["rule"].annotation))
        yield from declared(subclass)


def test_every_rule_has_a_twin_row_and_a_mutant(blank):
    rules = dict(declared())
    assert (set(rules), set(rules.values())) == (set(ROWS), set(get_args(Rule)))
    read = {rule: row for rule, row in ROWS.items() if row[0]}
    blank.legacy(
        "CREATE TABLE parent (no int PRIMARY KEY); INSERT INTO parent VALUES (7);"
        f"CREATE TABLE t (id int PRIMARY KEY, {', '.join(f'`{r}` {read[r][0]}' for r in read)});"
        f"INSERT INTO t VALUES (1, {', '.join(row[1] for row in read.values())})"
    )
    blank.target(
        "CREATE TABLE ids (old int PRIMARY KEY, new char(2)); INSERT INTO ids VALUES (7, 'U7');"
        "CREATE TABLE parent (id int AUTO_INCREMENT PRIMARY KEY, no int NOT NULL UNIQUE);"
        f"CREATE TABLE t (id int PRIMARY KEY, {', '.join(f'`{r}` {ROWS[r][3]}' for r in ROWS)})"
    )
    (blank.folder / "own.py").write_text(TWICE)
    text = MAPPING
    for rule, (source, _, options, *_) in ROWS.items():
        reads = 'parts = ["id", "concat"]' if rule == "concat" else f'from = "{rule}"'
        keys = filter(None, [f'rule = "{rule}"', source and reads, options])
        text += f"columns.{rule} = {{ {', '.join(keys)} }}\n"
    blank.use_mapping(text)

    blank.passes("map", "--all")
    assert blank.target("SELECT * FROM t") == [("1", *(row[4] for row in ROWS.values()))]
    blank.passes("verify", "--all")
    mutants = blank.passes("mutate", "--all", "--json").json["mutants"]
    killed = {(m["column"], m["kind"]) for m in mutants if m["outcome"] == "killed"}
    assert {(rule, row[5]) for rule, row in ROWS.items()} - killed == set()
