"""Each join and aggregate gives the same in Python and in SQL, or is refused alike."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixture import Settings
from fixture.binding.opening import bind_sections
from fixture.cases import Case, Severity
from fixture.db.sessions import Sessions
from fixture.db.sql import name, names
from fixture.load.mapper import Mapper
from fixture.load.source_rows import read_source_rows
from fixture.mapping.file import MappingFile
from fixture.rules.basics import UnfitValue
from fixture.twins.basics import BAD_DATA_WARNINGS
from fixture.twins.dispatch import twin

pytestmark = pytest.mark.servers

CI = "varchar(9) COLLATE utf8mb4_general_ci"
TEXTS = ["a", "A", "a ", "á", "b", "", "1", "01", "1x", "中", None]
# The type of the section's column, that of the joined one, and the values of both.
KEYS = {
    "integers": ("int", "bigint", [0, 1, 2, -1, None], [0, 1, 2, -1, None]),
    "texts": (CI, CI, TEXTS, TEXTS),
    "text to latin1": (CI, "varchar(9) CHARSET latin1", TEXTS, [*TEXTS[:-2], "?"]),
    "text to integer": (CI, "int", TEXTS, [0, 1, None]),
    "integer to text": ("int", CI, [0, 1, None], TEXTS),
}
AMOUNTS = ["1.005", "-2.675", "0.5", "0.004", "100", "x", None]
TIMES = ["2021-01-31 23:30:00", "2021-01-31 01:00:00", "2021-02-01", "0000-00-00", None]
CURRENCIES = ["EUR", "EUR", "EUR", "JPY", "eur", None]
NAMES = ["total", "total", "note", "Total", "total ", "other", None]

TO_ONE = {"text": '"j.label"', "number": '{ rule = "money", from = "j.amount", scale = 2 }'}
NAMED = {"text": '"j.note"', "number": '{ rule = "money", from = "j.total", scale = 2 }'}
MONEY = 'rule = "money", from = "j.amount"'
AGGREGATES = {
    "number_sum": f'{MONEY}, aggregate = "sum", scale = 2',
    "number_each": f'{MONEY}, aggregate = "sum", round = "each", currency = "j.currency"',
    "number_max": f'{MONEY}, aggregate = "max", scale = 2, negate = true',
    "number_count": 'rule = "integer", from = "j.label", aggregate = "count", null_if = "note"',
    "number_ids": 'rule = "integer", from = "j.id", aggregate = "sum", if_null = 0',
    "time_min": 'rule = "datetime", from = "j.at", aggregate = "min"',
}
OF_MANY = {column: f"{{ {rule} }}" for column, rule in AGGREGATES.items()}
OF_MANY["number_outer"] = f'{{ {MONEY}, aggregate = "sum", round = "each", currency = "currency" }}'
KINDS = {
    "one": ("", TO_ONE),
    "optional": ("optional = true, where = \"label <> 'other'\",", TO_ONE),
    "first": ('pick = "first",', TO_ONE),
    "named": ('name = "label", value = "amount",', NAMED),
    "named, last": ('name = "label", value = "amount", pick = "last",', NAMED),
    "many": ("many = true, where = \"label <> 'other'\",", OF_MANY),
}
INDEXES = {
    "indexed": "PRIMARY KEY (id), KEY (k)",
    "unique": "PRIMARY KEY (id), UNIQUE (k)",
    "no index": "PRIMARY KEY (id)",
    "no primary key": "KEY (k)",
}
TYPES = {"text": "varchar(9)", "number": "bigint", "time": "datetime"}


def create(site, key_types, index, columns):
    site.legacy(
        "DROP TABLE IF EXISTS t, u;"
        f"CREATE TABLE t (id int PRIMARY KEY, k {key_types[0]}, currency char(3));"
        f"CREATE TABLE u (id int NOT NULL, k {key_types[1]}, label {CI}, amount varchar(9), "
        f"currency char(3) COLLATE utf8mb4_general_ci, at datetime, {INDEXES[index]})"
    )
    targets = ", ".join(f"{column} {TYPES[column.split('_')[0]]}" for column in columns)
    site.target(f"DROP TABLE IF EXISTS t; CREATE TABLE t (number_key int PRIMARY KEY, {targets})")


def rows_of(*choices):
    return st.lists(st.tuples(*map(st.sampled_from, choices)), min_size=1, max_size=9)


def fill(site, table, rows):
    """A row that a unique index rejects is skipped."""
    values = ", ".join(f"({n}, {', '.join(['%s'] * len(row))})" for n, row in enumerate(rows))
    site.legacy(
        f"DELETE FROM {table}; INSERT IGNORE INTO {table} VALUES {values}",
        *(value for row in rows for value in row),
    )


def assert_halves_agree(legacy, section, where="TRUE"):
    in_python = {}
    for block in read_source_rows(legacy, section, where, max_rows=4):
        for n, key in enumerate(zip(*block.legacy_key, strict=True)):
            for column in section.columns.values():
                sources = [values[n : n + 1] for values in block.sources[column.name]]
                try:
                    (outcome,) = Mapper().map_column(column, sources, 1, None)
                except UnfitValue as error:
                    outcome = error.case
                spelled = tuple(getattr(part, "spelling", part) for part in key)
                assert in_python.setdefault((spelled, column.name), outcome) is outcome
    key_texts = ", ".join(column.as_text(name(column.name)) for column in section.legacy_key)
    for column in section.columns.values():
        expected = twin(column)
        fatal = {c: sql for c, sql in expected.cases.items() if c.severity is Severity.FATAL}
        value = column.target.as_text(expected.value)
        if column.target.base == "datetime":
            value = f"CAST({value} AS DATETIME)"
        for text, *rest in legacy.rows(
            f"SELECT {', '.join([value, *fatal.values(), key_texts])} FROM {section.from_sql} "
            f"WHERE {where}",
            (*BAD_DATA_WARNINGS, 1292),
        ):
            met = {case for case, flag in zip(fatal, rest, strict=False) if flag == "1"}
            outcome = in_python.pop((tuple(rest[len(fatal) :]), column.name))
            if isinstance(outcome, Case):
                assert outcome in met, (column.name, rest)
            else:
                assert (outcome, met) == (text, set()), (column.name, rest)
    assert in_python == {}


def bound_sessions(site, section):
    file = MappingFile.read(site.use_mapping(f"[currencies]\nEUR = 2\nJPY = 0\n{section}"))
    return file, Sessions(file.access(Settings.from_env()))


def joins_agree(site, kind, keys, index, equal_ids, examples):
    options, columns = KINDS[kind]
    *key_types, outer_keys, own_keys = KEYS[keys]
    create(site, key_types, index, columns)
    options += f'equal_ids = "{equal_ids}",' if equal_ids else ""
    file, sessions = bound_sessions(
        site,
        '[tables.t]\nfrom = "t"\nkey = "number_key"\nignore = "currency"\n'
        f'join.j = {{ table = "u", {options} on = {{ k = "k" }} }}\ncolumns.number_key = "id"\n'
        + "".join(f"columns.{column} = {rule}\n" for column, rule in columns.items()),
    )
    with sessions:
        section = bind_sections(file, sessions, ["t"])["t"]

        @settings(max_examples=examples)
        @given(
            rows_of(outer_keys, CURRENCIES), rows_of(own_keys, NAMES, AMOUNTS, CURRENCIES, TIMES)
        )
        def agree(own_rows, joined_rows):
            sessions.legacy.rollback()
            fill(site, "t", own_rows)
            fill(site, "u", joined_rows)
            assert_halves_agree(sessions.legacy, section)

        agree()


def shapes(kind):
    for keys, index, equal_ids in product(KEYS, INDEXES, (None, "one", "apart")):
        if not ("pick" in KINDS[kind][0] and index == "no primary key"):
            yield keys, index, equal_ids


@pytest.mark.parametrize("kind", KINDS)
def test_both_halves_of_a_join_agree(blank, kind):
    for shape in list(shapes(kind))[list(KINDS).index(kind) :: 11]:
        joins_agree(blank, kind, *shape, examples=12)


@pytest.mark.sweep
@pytest.mark.parametrize("kind", KINDS)
def test_both_halves_of_a_join_agree_on_every_shape_of_table(blank, subtests, kind):
    for shape in shapes(kind):
        with subtests.test(str(shape)):
            joins_agree(blank, kind, *shape, examples=40)


@pytest.mark.parametrize("equal_ids", ["", 'equal_ids = "one"', 'equal_ids = "apart"'])
def test_both_halves_of_a_group_agree(blank, equal_ids):
    columns = {column: f"{{ {rule.replace('j.', '')} }}" for column, rule in AGGREGATES.items()}
    columns["text"] = '"k"'
    columns["time_day"] = '{ rule = "datetime", from = "at", floor = "day", to_offset = "+01:00" }'
    create(blank, (CI, CI), "indexed", columns)
    file, sessions = bound_sessions(
        blank,
        f'[tables.t]\nfrom = "u"\nkey = "number_key"\ngroup_by = ["k", "time_day"]\n{equal_ids}\n'
        'columns.number_key = { rule = "integer", from = "id", aggregate = "min" }\n'
        + "".join(f"columns.{column} = {rule}\n" for column, rule in columns.items()),
    )
    with sessions:
        section = bind_sections(file, sessions, ["t"])["t"]
        some_groups = f"{names(['k'])} IN ('a', 'b')"

        @settings(max_examples=40)
        @given(rows_of([*TEXTS[:5], None], NAMES, AMOUNTS, CURRENCIES, TIMES))
        def agree(rows):
            sessions.legacy.rollback()
            fill(blank, "u", rows)
            for where in ("TRUE", some_groups):
                assert_halves_agree(sessions.legacy, section, where)

        agree()
