"""Seeded random values of every column type come back from a saved sample as the same bytes."""

import json
import random
import struct

import pytest
from saving import loaded

from fixture.sandbox.mysql import mysql_server

ROWS = 120


def whole(low, high):
    return lambda rng: str(rng.choice([low, high, 0, rng.randint(low, high)]))


def binary(most):
    def draw(rng):
        odd = rng.choice([b"", b"\0", b" ", b"\r\n", b"\x1a\\'", "é".encode()])
        return f"X'{(rng.randbytes(rng.randrange(most)) + odd)[:most].hex()}'"

    return draw


def ieee(code, *edges):
    def draw(rng):
        (value,) = struct.unpack(code, rng.randbytes(struct.calcsize(code)))
        is_finite = value - value == 0
        return rng.choice([f"{value:.17e}" if is_finite else "0", f"{rng.random():.17e}", *edges])

    return draw


def fixed(digits, places):
    def draw(rng):
        text = rng.choice(["9" * digits, *(f"{rng.randrange(10**digits):0{digits}}",) * 3])
        return f"{rng.choice(['', '-'])}0{text[: digits - places]}.{text[digits - places :]}"

    return draw


def words(rng):
    odd = "\0\r\n\t\x1a\x7f\x85\u2028\ufeff '\"\\%_éß中😀"
    return "".join(rng.choice([rng.choice(odd), chr(rng.randrange(0xD800))]) for _ in range(6))


def text(rng):
    return f"_utf8mb4 X'{rng.choice([words(rng), words(rng), '', 'null', '1.0']).encode().hex()}'"


def moment(pattern, *edges):
    def draw(rng):
        date = f"{rng.randint(1971, 2037)}-{rng.randint(1, 12)}-{rng.randint(1, 28)}"
        time = f"{rng.randrange(24)}:{rng.randrange(60)}:07.{rng.randrange(10**6):06}"
        return repr(rng.choice([pattern.format(date=date, time=time), *edges]))

    return draw


def document(rng):
    value = {words(rng): [rng.random() * 10 ** rng.randint(-30, 30), None, True, 2**64 - 1]}
    as_text = f"CONVERT(X'{json.dumps(value).encode().hex()}' USING utf8mb4)"
    return rng.choice([as_text, as_text, "'null'", "'1.0'", "JSON_OBJECT('a', 0.10, 'b', 1e0 / 3)"])


def one_of(*literals):
    return lambda rng: rng.choice(literals)


def point(rng):
    return f"POINT({rng.random()}, {rng.random()})"


ODD_DATES = ("0000-00-00", "2024-02-30", "2024-00-05", "9999-12-31", "0001-01-01")
INTEGERS = {"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}
TYPES = {
    **{base: whole(-(2 ** (n - 1)), 2 ** (n - 1) - 1) for base, n in INTEGERS.items()},
    **{f"{base} unsigned": whole(0, 2**n - 1) for base, n in INTEGERS.items()},
    "int(6) zerofill": whole(0, 2**32 - 1),
    "decimal(65,30)": fixed(65, 30),
    "decimal(6,2) zerofill": whole(0, 9999),
    "float": ieee("f", "-0e0", "3.4028234e38", "1e-45"),
    "double": ieee("d", "-0e0", "1.7976931348623157e308", "5e-324"),
    "float(10,3)": fixed(10, 3),
    "double(16,4)": fixed(16, 4),
    "float zerofill": whole(0, 10**9),
    "bit(1)": whole(0, 1),
    "bit(64)": whole(0, 2**64 - 1),
    "year": one_of("0", "1901", "2000", "2155"),
    "date": moment("{date}", *ODD_DATES),
    "datetime": moment("{date} {time}", *ODD_DATES),
    "datetime(6)": moment("{date} {time}", *ODD_DATES),
    "timestamp(3)": moment("{date} {time}", "0000-00-00", "2038-01-19 03:14:07"),
    "time(6)": moment("-1{time}", "838:59:59", "-00:00:00.5"),
    "enum('2','1','a b','中')": one_of("0", "1", "2", "3", "4"),
    "enum('','x')": one_of("1", "2"),
    "set('1','a','é')": whole(0, 7),
    "binary(8)": binary(8),
    **dict.fromkeys(["varbinary(20)", "tinyblob", "blob", "mediumblob", "longblob"], binary(20)),
    **dict.fromkeys(["char(8)", "varchar(8)", "tinytext", "text", "mediumtext", "longtext"], text),
    **{f"varchar(9) charset {charset}": text for charset in ("utf8", "utf16", "utf32", "ucs2")},
    **{
        f"text charset {charset}": binary(9)
        for charset in ("latin1", "cp1250", "gbk", "sjis", "ascii")
    },
    "varchar(7) charset utf8": one_of("X'eda080'", "X'41edb080'"),  # half a surrogate pair
    "json": document,
    "point": point,
    "geometry": lambda rng: f"LINESTRING({point(rng)}, {point(rng)})",
}


def as_bytes(column, column_type):
    if column_type.startswith(("float", "double")):  # the shortest digits that give the same bits
        return f"{column} * 1e0"
    if column_type.startswith(("enum", "set", "bit")):
        return f"{column} + 0"
    return f"HEX(CAST({column} AS BINARY))"


@pytest.mark.parametrize(
    "release", ["8.4", *(pytest.param(r, marks=pytest.mark.sweep) for r in ("5.7", "mariadb"))]
)
@pytest.mark.long
def test_every_type_comes_back_as_the_same_bytes(make_site, release):
    rng = random.Random(release)
    columns = {f"c{number}": column_type for number, column_type in enumerate(TYPES)}
    select = f"SELECT {', '.join(map(as_bytes, columns, TYPES))} FROM t ORDER BY id"
    with mysql_server(release) as first:
        site = make_site(first)
        site.legacy("SET sql_mode = 'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO'")
        listed = ", ".join(
            f"{column} {column_type} NULL" for column, column_type in columns.items()
        )
        site.legacy(f"CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, {listed})")
        for number in range(ROWS):
            values = ("NULL" if rng.random() < 0.1 else draw(rng) for draw in TYPES.values())
            site.legacy(f"INSERT INTO t VALUES ({number}, {', '.join(values)})")
        site.target("CREATE TABLE t (id INT PRIMARY KEY)")
        site.use_mapping(
            f'[tables.t]\nfrom = "t"\nkey = ["id"]\nignore = {json.dumps(list(columns))}\n'
            'columns = { id = "id" }'
        )
        before, definition = site.legacy(select), site.legacy("SHOW CREATE TABLE t")
        assert site.passes("save", "sample", "--all", "--unmasked", "--json").json["warnings"] == []
    assert len(before) == ROWS
    assert min(len(set(values)) for values in zip(*before, strict=True)) >= 3
    with loaded(site) as copy:
        after = copy(select)
        assert copy("SHOW CREATE TABLE t") == definition
    for old, new in zip(before, after, strict=True):
        assert dict(zip(TYPES, new, strict=True)) == dict(zip(TYPES, old, strict=True))
