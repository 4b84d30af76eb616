"""A random table `t` on both sides, with its rows and its mapping, from a seed.

Its columns are the key `k0` and perhaps `k1`, the `owner`, the values from `v0` on, and the row's
number `n`. The target starts with rows of others, numbered from 100.
"""

import json
import random
from dataclasses import replace

import random_columns as columns
from random_columns import ROWS

MINT = 'mint = { namespace = "n", at = 2026-01-01T00:00:00Z }'


def literal(value):
    if isinstance(value, bytes):
        return f"X'{value.hex()}'"
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "''").replace("\0", "\\0") + "'"
    return "NULL" if value is None else repr(value)


def insert(table, rows):
    listed = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    return f"INSERT INTO {table} VALUES {listed}"


class Schema:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.is_apart, self.overwrites = rng.random() < 0.4, rng.random() < 0.3
        self.scope = ("--all",) if rng.random() < 0.35 else ()
        # Without `target_where`, the rows of others are extra rows to `verify --all`.
        self.is_shared = bool(self.scope) or rng.random() < 0.3
        self.legacy, self.target, self.sections = [], [], []
        self.foreign_key = ""
        self.columns = {"k0": rng.choice(columns.KEYS)(rng)}
        if rng.random() < 0.3:
            self.columns["k1"] = self._repeating(rng.choice(columns.KEYS)(rng), 2)
        self.key = list(self.columns)
        owner = rng.choice([self._plain_owner] * 2 + [self._identity, self._reference])()
        self.columns["owner"] = self._repeating(owner, 3)
        if rng.random() < 0.25 and "reference" not in owner.rule:
            self.key.insert(rng.randrange(2), "owner")
        self.values = [f"v{number}" for number in range(rng.randint(1, 3))]
        self.columns |= {name: self._value() for name in self.values}
        self._tables()
        self.mapping = self._mapping()
        self.chunk_rows = rng.choice([2, 10_000])

    def __str__(self):
        return "\n".join(
            [
                f"two servers: {self.is_apart}; scope: {self.scope}; overwrites: {self.overwrites}",
                f"rows in a chunk: {self.chunk_rows}",
                "-- legacy",
                *(f"{sql};" for sql in self.legacy),
                "-- target",
                *(f"{sql};" for sql in self.target),
                "# mapping",
                self.mapping,
            ]
        )

    def _repeating(self, column, distinct):
        return replace(column, values=self.rng.choices(column.values[:distinct], k=ROWS))

    def _value(self):
        column = self.rng.choice(columns.VALUES)(self.rng)
        values = [None if self.rng.random() < 0.15 else value for value in column.values]
        return replace(column, values=values)

    def _plain_owner(self):
        column = self.rng.choice(columns.OWNERS)(self.rng)
        return replace(column, values=[value for value in column.values if value != ""])

    def _ids(self):
        column = self.rng.choice([columns.integer, columns.text])(self.rng)
        target = column.legacy if column.target.startswith("decimal") else column.target
        return replace(
            column, target=target, values=[value for value in column.values if value != ""]
        )

    def _identity(self):
        ids, mints = self._ids(), self.rng.random() < 0.7
        canonical = f"char(26) {columns.charsets(self.rng)[1]}" if mints else "bigint"
        self.target.append(f"CREATE TABLE ids (old {ids.target} PRIMARY KEY, new {canonical})")
        stored = ids.values[: self.rng.randrange(2)] if mints else ids.values
        rows = [(old, 50 + n) for n, old in enumerate([ids.spares[0], *stored])]
        self.target.append(insert("ids", rows))
        section = '[identities.party]\ntable = "ids"\nlegacy_id = "old"\ncanonical_id = "new"'
        self.sections += [section, MINT] if mints else [section]
        return replace(ids, target=canonical, rule='rule = "identity", of = "party"', spares=[50])

    def _reference(self):
        ids = self._ids()
        self.legacy.append(f"CREATE TABLE p (no {ids.legacy} PRIMARY KEY)")
        self.legacy.append(insert("p", zip(ids.values)))
        self.target.append(
            f"CREATE TABLE p (id int AUTO_INCREMENT PRIMARY KEY, no {ids.target} NOT NULL UNIQUE)"
        )
        self.target.append(insert("p", [(1, ids.spares[0])]))
        self.foreign_key = self.rng.choice(["", ", FOREIGN KEY (owner) REFERENCES p (id)"])
        self.sections += [
            '[tables.p]\nfrom = "p"\nkey = ["no"]\ngenerated = ["id"]\ntarget_where = "id > 1"',
            self.rng.choice(["", "sample = { referenced = true }"]),
            'columns = { no = "no" }',
        ]
        return replace(ids, target="int", rule='rule = "reference", of = "p"', spares=[1])

    def _tables(self):
        key, named = ", ".join(self.key), self.columns.items()
        indexes = ["", ", PRIMARY KEY (n)"]
        if not any("path" in self.columns[name].rule for name in self.key):
            indexes += [f", PRIMARY KEY ({key})"] * 3
        old = ", ".join(f"{name} {column.legacy}" for name, column in named)
        self.legacy.append(f"CREATE TABLE t ({old}, n int{self.rng.choice(indexes)})")
        values = (column.values for column in self.columns.values())
        self.legacy.append(insert("t", zip(*values, range(ROWS), strict=True)))
        new = ", ".join(f"{name} {column.target}" for name, column in named)
        index = f"{self.rng.choice(['PRIMARY KEY', 'UNIQUE'])} ({key}){self.foreign_key}"
        self.target.append(f"CREATE TABLE t ({new}, n int, ours int, {index})")
        other_values = [column.spares[0] for column in self.columns.values()][1:]
        keys = enumerate(self.columns["k0"].spares[:2], 100)
        self.target.append(insert("t", [(k0, *other_values, n, 0) for n, k0 in keys]))

    def _mapping(self):
        present = list(dict.fromkeys(self.columns["owner"].values))
        owners = self.rng.sample(present, min(len(present), self.rng.randint(1, 2)))
        named = self.columns.items()
        selected = [f"{column.select.format(name)} AS {name}" for name, column in named]
        is_select = self.rng.random() < 0.15 or any(column.select != "{}" for _, column in named)
        if is_select:  # a SELECT gives a SET as text
            self.target = [sql.replace("set('a','b','c')", "varchar(9)") for sql in self.target]
        return "\n".join(
            [
                f"[params]\nowner = {json.dumps(owners, ensure_ascii=False)}",
                *self.sections,
                "[tables.t]",
                f'select = "SELECT {", ".join(selected)}, n FROM t"' if is_select else 'from = "t"',
                f"key = {json.dumps(self.key)}",
                'sample = { column = "owner", param = "owner" }',
                'target_where = "ours = 1"' if self.is_shared else "",
                "[tables.t.columns]",
                *(f'{name} = {{ from = "{name}", {column.rule} }}' for name, column in named),
                'n = "n"\nours = { rule = "constant", value = 1 }\n',
            ]
        )
