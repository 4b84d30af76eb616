"""Columns that are bound without a server, and a rule's outcome for literal values."""

from pydantic import TypeAdapter

from fixture.db.columns import Column
from fixture.mapping.bound import BoundColumn
from fixture.mapping.declarations import RuleField
from fixture.rules import dispatch
from fixture.rules.basics import UnfitValue

RULE = TypeAdapter(RuleField)


def typed(kind):
    if isinstance(kind, Column):
        return kind
    kind, _, collation = kind.partition(" in ")
    is_text = kind.startswith(("char", "varchar", "enum")) or kind.endswith("text")
    return Column("c", kind, collation=collation or ("utf8mb4_bin" if is_text else None))


def bound(source, target, rule, lookup=None, **options):
    declared = RULE.validate_python({"rule": rule, "from": "c", **options})
    return BoundColumn(typed(target), declared, (typed(source),), lookup)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except UnfitValue as error:
        return error.case


def check(column, expected):
    """`expected` maps each input to its result or case. A tuple adds the option columns' values."""
    converter = dispatch.converter(column)
    rows = {given: given if isinstance(given, tuple) else [given] for given in expected}
    assert {given: outcome(converter, *row) for given, row in rows.items()} == expected
