"""Random columns: a type on each side, the rule between them, and values that the rule accepts."""

import json
from dataclasses import dataclass, replace

from sites import ON_POSTGRES

ROWS = 5
SPARES = 3

LATIN, CHINESE, EMOJI = ["é", "Müß", "€ÿ"], ["入库", "中"], ["😀"]
# The words that a column of each character set can hold, besides ASCII.
CHARSETS = {
    "CHARSET utf8mb4": LATIN + CHINESE + EMOJI,
    "COLLATE utf8mb4_bin": LATIN + CHINESE + EMOJI,
    "COLLATE utf8mb4_general_ci": LATIN + CHINESE + EMOJI,
    "COLLATE utf8mb4_unicode_ci": LATIN + CHINESE + EMOJI,
    "COLLATE utf16_general_ci": LATIN + CHINESE + EMOJI,
    "CHARSET utf8mb3": LATIN + CHINESE,
    "COLLATE latin1_swedish_ci": LATIN,
    "COLLATE latin1_bin": LATIN,
    "COLLATE gbk_chinese_ci": CHINESE,
    "CHARSET ascii": [],
}
# No two are equal under any collation.
WORDS = ["a", "B", "007", "7", "o'k", "x\\y", "5%_", "p q", " z", "NULL", "c,d", '"q"']


@dataclass(frozen=True)
class Column:
    legacy: str
    target: str
    rule: str  # its TOML, without `from`
    values: list  # legacy's
    spares: list  # the target's, which none of `values` becomes
    select: str = "{}"  # around the legacy column


def kept(rng, legacy, target, pool, rule="copy"):
    drawn = rng.sample(pool, ROWS + SPARES)
    return Column(legacy, target, f'rule = "{rule}"', drawn[:ROWS], drawn[ROWS:])


def charsets(rng):
    """Legacy's, the target's, and the words that both can hold."""
    legacy, target = rng.choices(list(CHARSETS), k=2)
    return legacy, target, WORDS + [word for word in CHARSETS[legacy] if word in CHARSETS[target]]


def integer(rng):
    base, bits = rng.choice([("tinyint", 8), ("smallint", 16), ("int", 32), ("bigint", 64)])
    sign = rng.choice(["", " unsigned", " zerofill"])
    low = 0 if sign else -(2 ** (bits - 1))
    high = low + 2**bits - 1
    pool = sorted({low, low + 1, high - 1, high, *range(max(low, -3), 7)})
    wider = ["bigint unsigned", "bigint zerofill"] if sign else ["bigint"]
    target = rng.choice([base + sign, "decimal(20,0)", *wider])
    return kept(rng, base + sign, target, pool, rng.choice(["copy", "integer"]))


def decimal(rng):
    pool = ["0", "0.01", "0.1", "1", "1.1", "10", "9" * 18 + ".99", "9" * 18 + ".98"]
    sign = rng.choice(["", " zerofill"])
    target = rng.choice([f"decimal(20,2){sign}", "decimal(30,5)"])
    return kept(rng, f"decimal(20,2){sign}", target, pool if sign else [*pool, "-0.01", "-1"])


def moment(rng):
    days = [f"2024-02-{day}" for day in range(23, 30)] + ["1999-12-31", "2038-01-18"]
    seconds = [f"2024-02-29 23:59:5{digit}" for digit in range(7)] + days[-2:]
    fractions = [f"2024-02-29 23:59:59.{digits}" for digits in ("001", "01", "1", "999")] + seconds
    legacy, targets, pool = rng.choice(
        [
            ("date", ["date", "datetime"], [*days, "1000-01-01", "9999-12-31"]),
            ("datetime", ["datetime", "datetime(6)", "timestamp"], seconds),
            ("timestamp", ["datetime", "timestamp(3)"], seconds),
            ("datetime(3)", ["datetime(3)", "datetime(6)"], fractions),
        ]
    )
    return kept(rng, legacy, rng.choice(targets), pool, rng.choice(["copy", "datetime"]))


def day(rng):
    pool = [f"2024-02-{day}" for day in range(22, 30)]
    return kept(rng, "date", rng.choice(["date", "datetime(3)"]), pool)


def text(rng):
    legacy, target, words = charsets(rng)
    if legacy.endswith("_bin") and target.endswith("_bin"):
        words += ["A", "b"]
    old, new = rng.choices(["char(8)", "varchar(8)", "varchar(40)"], k=2)
    rule = rng.choice(["copy", "text"])
    return kept(rng, f"{old} {legacy}", f"{new} {target}", [*words, ""], rule)


def binary(rng):
    pool = [b"\0\0", b"a\0", b"a ", b"A ", b"\xff\xfe", b"'\\", b"\xc3\xa9", b"07", b",\xff"]
    old, new = rng.choices(["binary(2)", "varbinary(4)"], k=2)
    if "binary(2)" not in (old, new):
        pool += [b"", b"a", b"\0"]
    return kept(rng, old, new, pool)


def enum(rng):
    legacy, target, words = charsets(rng)
    # Members that look like positions, and in another order on each side.
    members = ["2", "1", "0", "b", "A", "x y", "in", "out", *words[len(WORDS) :]]
    old, new = (f"enum{tuple(rng.sample(members, len(members)))}" for _ in range(2))
    old, new = rng.choice([(old, new), (old, "varchar(8)"), ("varchar(8)", new)])
    return kept(rng, f"{old} {legacy}", f"{new} {target}", members)


def unusual(rng):
    times = ["-838:59:59", "-00:00:00.5", "00:00:00", "00:00:00.5", "24:00:00", "100:00:00"]
    if ON_POSTGRES:  # its `time` is a time of day
        times = ["23:59:59.9", "12:00:00", "00:00:00", "00:00:00.5", "10:00:00", "00:10:00"]
    legacy, pool = rng.choice(
        [
            ("year", [1901, 1970, 1999, 2000, 2001, 2024, 2069, 2155]),
            ("time(1)", [*times, "00:00:01", "20:00:00" if ON_POSTGRES else "838:59:59"]),
            ("bit(9)", [0, 1, 2, 48, 49, 255, 256, 511]),
            ("set('a','b','c')", ["", "a", "b", "c", "a,b", "a,c", "b,c", "a,b,c"]),
        ]
    )
    return kept(rng, legacy, legacy, pool)


def defaulted(rng):
    column = rng.choice([padded_number, number_as_text])(rng)
    sentinel = json.dumps(rng.choice(column.values))
    return replace(column, rule=f"{column.rule}, null_if = [{sentinel}], if_null = 99")


def padded_number(rng):
    values = rng.sample(["007", "0", "08", "10", "-3", "0000000011"], ROWS)
    target = rng.choice(["int", "decimal(9,0)"])
    return Column(f"varchar(12) {charsets(rng)[0]}", target, 'rule = "integer"', values, [6, 9, 70])


def number_as_text(rng):
    legacy = rng.choice(["int", "int(4) zerofill", "decimal(6,2)", "bigint unsigned"])
    target = f"varchar(24) {charsets(rng)[1]}"
    values = rng.sample([0, 1, 7, 10, 70, 1234], ROWS)
    return Column(legacy, target, 'rule = "text"', values, ["07", "7.0", "x"])


def truncated(rng):
    legacy, target, words = charsets(rng)
    values = [f"{word}----{word}" for word in rng.sample(words, ROWS)]
    rule = 'rule = "text", overflow = "truncate"'
    return Column(f"varchar(20) {legacy}", f"varchar(4) {target}", rule, values, ["a--", "k", "l"])


def biz_no(rng):
    legacy, target, _ = charsets(rng)
    pool = [f"{rng.getrandbits(128):032x}" for _ in range(6)] + ["0" * 32, "1e" + "0" * 30]
    return kept(rng, f"varchar(40) {legacy}", f"char(32) {target}", pool, "biz_no")


def in_json(rng):
    if rng.random() < 0.5:
        inner = kept(rng, "", "bigint", [-1, 0, 1, 2, 7, 10, 2**53, 2**53 + 1], "integer")
    else:
        _, target, _ = charsets(rng)
        inner = kept(rng, "", f"varchar(8) {target}", WORDS + CHARSETS[target], "text")
    return replace(
        inner,
        legacy=rng.choice(["json", "text", "varchar(99) CHARSET latin1"]),
        rule=f'{inner.rule}, path = "$.a.no"',
        values=[json.dumps({"no": 1, "a": {"no": value}}) for value in inner.values],
    )


def computed(rng):
    select, target, rule, spares = rng.choice(
        [
            ("CONCAT('n-', {})", "varchar(20)", "copy", ["n-", "n-01", "m"]),
            ("LPAD({}, 4, '0')", "char(4)", "text", ["1", "001", "m"]),
            ("{} * 2 - 7", "bigint", "copy", [0, 2, 4]),
            ("{} / 4", "decimal(40,30)", "copy", ["0.1", "0.2", "0.3"]),
            (
                "DATE('2024-02-27') + INTERVAL {} DAY",
                "date",
                "copy",
                ["2001-01-01", "2001-01-02", "2001-01-03"],
            ),
            ("UNHEX(MD5({}))", "binary(16)", "copy", [b"a", b"b", b"c"]),
        ]
    )
    return Column("int", target, f'rule = "{rule}"', rng.sample(range(12), ROWS), spares, select)


def money(rng):
    legacy = rng.choice(["float(10,3)", "float", "double", "decimal(12,4)", "varchar(12)"])
    via = rng.choice(["", ", via_scale = 3"])
    target, scale, spare = rng.choice([("decimal(12,2)", "", "0.02"), ("bigint", ", scale = 2", 2)])
    pool = ["0", "0.005", "-0.005", "-0.004", "3326.355", "1.005", "2.675", "-99999.5"]
    return Column(legacy, target, f'rule = "money"{via}{scale}', rng.sample(pool, ROWS), [spare])


def code(rng):
    rule = 'rule = "code", codes = { a = "in", A = "out", 1 = "In" }'
    legacy, target, _ = charsets(rng)
    values = rng.choices("aA1", k=ROWS)
    return Column(f"char(1) {legacy}", f"varchar(4) {target}", rule, values, ["IN", "in "])


def boolean(rng):
    legacy = rng.choice(["bit(1)", "tinyint(1)"])
    return Column(legacy, "tinyint", 'rule = "boolean"', rng.choices([0, 1], k=ROWS), [2])


def unix_time(rng):
    rule = f'rule = "datetime", unit = "{rng.choice(["seconds", "milliseconds"])}"'
    rule += rng.choice(["", ', to_offset = "+08:00"', ', to_offset = "-03:30"'])
    values = [rng.randrange(1, 2**31) for _ in range(ROWS)]
    return Column("bigint", "datetime(3)", rule, values, [f"1960-01-0{day}" for day in "123"])


def near_texts(rng):
    legacy, target, _ = charsets(rng)
    pool = ["e", "E", "e ", "e  ", " e", "e\t", "e\n", "e\1" if ON_POSTGRES else "e\0", "", " "]
    old, new = rng.choices(["varchar(8)", "text"], k=2)
    return kept(rng, f"{old} {legacy}", f"{new} {target}", pool)


def double(rng):
    pool = [0.0, 0.1, 0.3, 0.1 + 0.2, -1.5, 1e22, 1e-30, 16777217.0]
    return kept(rng, "double", "double", pool)


KEYS = [integer, decimal, moment, text, text, binary, enum, padded_number, number_as_text]
KEYS += [truncated, biz_no, in_json, computed, unusual, defaulted, unix_time]
VALUES = [*KEYS, money, money, code, boolean, near_texts, near_texts, double]
OWNERS = [integer, day, text, enum, padded_number, number_as_text, truncated, biz_no, defaulted]
