"""Personal values in columns of every type and role. The suggested masks hide them all.

The columns have names that tell nothing, and no value is in the mapping or a routine.
"""

import json
import random
from string import ascii_lowercase

import pytest
from saving import files, loaded, saved_as_suggested, saved_rows
from small_tables import migrates

ROWS = 6


def word(chance):
    return "".join(chance.choices(ascii_lowercase, k=9))


def digits(chance, count):
    return str(chance.randrange(10 ** (count - 1), 10**count - 1) | 1)


def card(chance):
    start = f"4{digits(chance, 14)}"
    doubled = (int(digit) * (2 - index % 2) for index, digit in enumerate(start))
    return start + str(-sum(sum(divmod(number, 10)) for number in doubled) % 10)


def iban(chance):
    account = digits(chance, 18)
    return f"DE{98 - int(f'{account}131400') % 97:02}{account}"


def day(chance):
    """Two years apart, so that one which is moved does not land on another."""
    return f"{chance.randrange(1972, 2005, 2)}-07-15"


def clock(chance):
    return ":".join(str(chance.randrange(10, 24)) for _ in "hms")


def han(chance):
    return "".join(chance.choices("陳林黃張李王吳劉蔡楊許鄭謝郭洪", k=5))


# Each type with its marked value, how SQL writes that, and conditions that every value meets.
TEXT, NUMBER = ["{} <> 'x'", "{} NOT LIKE 'test-%'", "LENGTH({}) > 2"], ["{} > 9", "{} <> 0"]
DATE = ["{} < '2010-01-01'", "{} BETWEEN '1971-01-01' AND '2020-01-01'"]
KINDS = [
    ("VARCHAR(40)", lambda c: f"{word(c)}@{word(c)}.org", "'{}'", [*TEXT, "{} LIKE '%@%'"]),
    ("VARCHAR(40)", word, "'{}'", TEXT),
    ("CHAR(22)", iban, "'{}'", [*TEXT, "LEFT({}, 2) = 'DE'"]),
    ("VARCHAR(40) CHARSET latin1", lambda c: f"Ø{word(c)}", "'Zoë {}'", TEXT),
    ("VARCHAR(9) CHARSET big5", han, "'{}'", TEXT),
    ("TEXT", card, "'paid with {}, thanks'", TEXT),
    ("TEXT", word, """'a:1:{{s:9:"{0}";a:1:{{i:0;s:9:"{0}";}}}}'""", TEXT),
    ("JSON", word, """'{{"{0}": [1, {{"note": "{0}"}}]}}'""", []),
    ("BLOB", word, "'{}'", []),
    ("VARBINARY(20)", word, "'{}'", []),
    ("BIGINT", lambda c: digits(c, 11), "{}", NUMBER),
    ("INT", lambda c: digits(c, 9), "{}", NUMBER),
    ("BIT(40)", lambda c: digits(c, 11), "{}", []),
    ("DECIMAL(19,0)", card, "{}", NUMBER),
    ("DECIMAL(9,6)", lambda c: f"{digits(c, 2)}.{digits(c, 6)}", "{}", NUMBER),
    ("DOUBLE", lambda c: f"{digits(c, 2)}.{digits(c, 6)}", "{}", NUMBER),
    ("FLOAT", lambda c: f"{digits(c, 5)}.5", "{}", NUMBER),
    ("DATE", day, "'{}'", DATE),
    ("DATETIME(3)", lambda c: f"{day(c)} 07{clock(c)[2:]}", "'{}.250'", DATE),
    ("TIMESTAMP", lambda c: f"{day(c)} 07{clock(c)[2:]}", "'{}'", DATE),
    ("TIME", clock, "'{}'", ["{} > '09:00:00'"]),
    ("ENUM('none', 'flu', 'hiv')", lambda _: "hiv", "'{}'", []),
    ("SET('none', 'flu', 'hiv')", lambda _: "hiv", "'{}'", []),
    ("POINT", lambda c: digits(c, 7), "POINT({}, 1)", []),
    ("POLYGON", lambda c: digits(c, 7), "ST_GeomFromText('POLYGON((0 0,{} 0,1 1,0 0))')", []),
]
ROLES = ["ignored", "required", "unique", "copied", "tested", "routine", "joined"]
UNINDEXED = ("TEXT", "JSON", "BLOB", "POINT", "POLYGON", "ENUM", "SET")


def plant(site, chance):
    """Returns the marked values. `person` is mapped as it is, and `pay` through a join."""
    columns, marks, conditions = {}, [], []
    for number, (kind, make, written, tests) in enumerate(KINDS):
        for role in ROLES:
            if role in ("unique", "joined") and kind.startswith(UNINDEXED):
                continue
            name, values = f"c{number}{role[:3]}", [make(chance) for _ in range(ROWS)]
            while role == "unique" and len(set(values)) < ROWS:
                values = [make(chance) for _ in range(ROWS)]
            more = {"required": "NOT NULL", "unique": "NOT NULL UNIQUE"}.get(role, "NULL")
            columns[name] = role, f"{name} {kind} {more}", list(map(written.format, values))
            # A coordinate is saved as the bytes of a double, so only its cell is compared.
            marks += [] if kind.startswith("PO") else values
            if role == "tested":
                conditions.append(chance.choice(["{} IS NOT NULL", *tests]).format(name))

    def having(*roles):
        return [name for name, (role, *_) in columns.items() if role in roles]

    logins = [f"{word(chance)}@{word(chance)}.org" for _ in range(ROWS)]
    rows = zip(range(ROWS), map(repr, logins), *(c[2] for c in columns.values()), strict=True)
    copied, joined = having("copied", "tested"), having("joined")
    site.legacy(f"""
        CREATE TABLE person (id INT UNIQUE, login VARCHAR(40) PRIMARY KEY,
            {", ".join(definition for _, definition, _ in columns.values())});
        INSERT INTO person VALUES {", ".join(f"({', '.join(map(str, row))})" for row in rows)};
        CREATE TABLE pay (PRIMARY KEY (n)) SELECT id + 1 AS n, UPPER(login) AS payer,
            id * 1.25 + 7 AS amount, {", ".join(joined)} FROM person;
        CREATE PROCEDURE show_all() SELECT {", ".join(having("routine"))} FROM person""")
    site.target(f"""
        CREATE TABLE ids (old VARCHAR(40) PRIMARY KEY, new CHAR(26) NOT NULL);
        CREATE TABLE person (id CHAR(26) PRIMARY KEY, {", ".join(columns[c][1] for c in copied)});
        CREATE TABLE pay (n INT PRIMARY KEY, payer CHAR(26), cents INT)""")
    site.use_mapping(f"""
        [identities.person]
        table = "ids"
        legacy_id = "old"
        canonical_id = "new"
        mint = {{ namespace = "person", at = 2026-01-01T00:00:00Z }}
        equal_ids = "one"
        [tables.pay]
        select = '''SELECT n, payer, amount FROM pay JOIN person p ON p.login = pay.payer
            AND {" AND ".join(f"p.{name} = pay.{name}" for name in joined)}'''
        key = ["n"]
        columns.n = "n"
        columns.payer = {{ rule = "identity", from = "payer", of = "person" }}
        columns.cents = {{ rule = "money", from = "amount", scale = 2 }}
        [tables.person]
        from = "person"
        key = ["id"]
        where = "{" AND ".join(conditions)}"
        ignore = {json.dumps(["id", *(name for name in columns if name not in copied)])}
        [tables.person.columns]
        id = {{ rule = "identity", from = "login", of = "person" }}
        {chr(10).join(f'{name} = "{name}"' for name in copied)}""")
    return [*marks, *logins]


def outcome(site):
    tables = migrates(site, "--all")["tables"]
    return [(t["table"], t["target_rows"], [m["target"] for m in t["money"]]) for t in tables]


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(seed, marks=pytest.mark.sweep) for seed in range(2, 9))]
)
@pytest.mark.long
def test_no_planted_value_is_saved_or_printed_and_the_sample_still_verifies(blank, seed):
    marks = plant(blank, random.Random(seed))
    blank.setenv(AC15_MASK_KEY=seed)
    blank.passes("save", "plain", "--all", "--unmasked")
    script = [blank.target(f"SHOW CREATE TABLE {t}")[0][1] for t in ("ids", "person", "pay")]
    before = outcome(blank)
    assert before == [("pay", 6, ["60.75"]), ("person", 6, [])]
    _, printed = saved_as_suggested(blank, "--all")

    def found_in(text):
        """Bytes are saved in hex. An ENUM's member stands in its definition, in single quotes."""
        forms = {
            mark: [f'"{mark}"'] if mark == "hiv" else [mark, mark.encode().hex()] for mark in marks
        }
        return {mark for mark in marks if any(form.lower() in text.lower() for form in forms[mark])}

    assert found_in(b"".join(files("plain").values()).decode()) == {*marks}
    assert found_in(b"".join(files().values()).decode() + printed) == set()
    cells = [
        {repr(v) for row in saved_rows("person", f) for v in row[1:]} for f in ("plain", "sample")
    ]
    assert cells[0] & cells[1] == set()
    (blank.folder / "target.sql").write_text(";".join(script))
    with loaded(blank):
        blank.passes("ddl")
        assert outcome(blank) == before
