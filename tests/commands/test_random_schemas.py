"""What `map`, `verify` and `clean` promise holds for schemas that nobody chose."""

import pytest
from random_schemas import Schema, literal
from small_tables import small_chunks

pytestmark = [pytest.mark.servers, pytest.mark.engines]

# A TIME and a text as the key; a SET through `select`; an emoji in a UTF-16 ENUM.
RARE = [1014, 1045, 1222]
SEEDS = [*range(5), *(pytest.param(s, marks=pytest.mark.sweep) for s in [*range(5, 60), *RARE])]


def a_mapped_row(site, schema):
    return schema.rng.choice(site.target("SELECT n FROM t WHERE n < 100 ORDER BY n"))[0]


def assignment(schema, column, spare=0):
    return f"{column} = {literal(schema.columns[column].spares[spare])}"


def damages(site, schema):
    """Statements that damage one row in scope. `saved` is a copy of the table."""
    value, n = schema.rng.choice(schema.values), a_mapped_row(site, schema)
    others = ", ".join(list(schema.columns)[1:])
    unused_key = literal(schema.columns["k0"].spares[2])
    return [
        f"UPDATE t SET {assignment(schema, value, -1)} WHERE n = {n}",
        f"DELETE FROM t WHERE n = {n}",
        f"INSERT INTO t SELECT {unused_key}, {others}, n, ours FROM saved WHERE n = {n}",
        f"UPDATE t SET {assignment(schema, 'owner')} WHERE n = {n}",
    ]


def put_a_row_in_the_way(site, schema):
    """A trial run tells what a key becomes in the target."""
    site.passes("map", *schema.scope)
    n = a_mapped_row(site, schema)
    site.target(f"CREATE TEMPORARY TABLE theirs SELECT * FROM t WHERE n = {n}")
    site.passes("clean", *schema.scope)
    changes = [assignment(schema, column) for column in schema.columns if column not in schema.key]
    site.target(f"UPDATE theirs SET {', '.join(changes)}, n = 102")
    site.target("INSERT INTO t SELECT * FROM theirs")


def check_promises(site, schema):
    scope, flags = schema.scope, ["--overwrite"] if schema.overwrites else []
    if schema.overwrites:
        put_a_row_in_the_way(site, schema)
    at_first = site.target.contents()
    site.passes("map", *scope, *flags)
    assert site.target("SELECT n FROM t WHERE n >= 100 ORDER BY n") == [("100",), ("101",)]
    site.passes("verify", *scope)

    site.target("CREATE TEMPORARY TABLE saved SELECT * FROM t")
    for damage in damages(site, schema):
        assert site.target.value(f"{damage}; SELECT ROW_COUNT()") == "1", damage
        outcome = site.run("verify", *scope)
        assert outcome.code == 1, f"{damage}\n{outcome.out}{outcome.err}"
        site.target("DELETE FROM t; INSERT INTO t SELECT * FROM saved")

    if not scope:
        site.passes("clean")
        assert site.target.contents() == at_first
        site.passes("map", *flags)
    mapped = site.target("SELECT * FROM t")
    pruning = site.passes("map", "--all", "--prune", "--json")
    assert set(pruning.tables("pruned").values()) == {(0,)}
    assert set(site.target("SELECT * FROM t")) >= set(mapped)
    if schema.is_shared:
        site.passes("verify", "--all")
    site.passes("clean", "--all")
    assert site.target.contents() == at_first


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_schema_maps_verifies_and_cleans(make_site, server, request, monkeypatch, seed):
    schema = Schema(seed)
    site = make_site(server, request.getfixturevalue("second_server") if schema.is_apart else None)
    small_chunks(monkeypatch, schema.chunk_rows)
    try:
        site.legacy(";".join(schema.legacy))
        site.target(";".join(schema.target))
        site.use_mapping(schema.mapping)
        check_promises(site, schema)
    except Exception as error:
        error.add_note(str(schema))
        raise
