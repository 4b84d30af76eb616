"""A folder in format 1, as git and people leave it."""

from pathlib import Path

import pytest
from sites import LEGACY

from fixture.errors import Ac15Error
from fixture.saved.folder import Folder
from fixture.saved.restore import restore

FORMAT_1 = {
    "sample.toml": f"""# A sample of a legacy database, written by `ac15 save`.
format = 1
database = "{LEGACY}"
version = "8.4.2"
sql_mode = "SQL_MODE"
character_set = "CHARACTERS"
collation = "COLLATION"
time_zone = "SYSTEM"
lower_case_table_names = false
target_database = "new"
target_version = "8.4.2"
target_lower_case_table_names = false
masked = true
routines = "none"
triggers = "none"
views = "none"
""",
    "schema.toml": '''[[definitions]]
kind = "TABLE"
name = "t"
sql = """
CREATE TABLE `t` (
  `id` int PRIMARY KEY, `sum` decimal(5,2) NOT NULL, `note` varchar(4), `raw` blob
) ENGINE=InnoDB CHARSET=utf8mb4"""
''',
    "rows/t.jsonl": """["id", "sum", "note", "raw"]
[1, 0.10, "a\\r\\n余", {"hex": "0d0a"}]
[2, -3.00, null, null]
""",
}


@pytest.fixture
def load(blank):
    """Leaves the shared server's settings as they are."""
    ((mode, collation),) = blank.legacy("SELECT @@GLOBAL.sql_mode, @@GLOBAL.collation_server")

    def load(edit):
        Path("sample/rows").mkdir(parents=True)
        for file, text in FORMAT_1.items():
            text = text.replace("SQL_MODE", mode).replace("COLLATION", collation)
            text = text.replace("CHARACTERS", collation.partition("_")[0])
            Path("sample", file).write_bytes(edit(text).encode(errors="surrogateescape"))
        blank.legacy(f"DROP DATABASE {LEGACY}")
        restore(Folder.read(Path("sample")), blank.legacy_server.endpoint)
        return blank.legacy(f"SELECT * FROM {LEGACY}.t")

    return load


@pytest.mark.parametrize(
    "edit",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n[2, -3.00", '\n\n  [ "2",-3').rstrip(),
    ],
    ids=["as saved", "by Windows", "by hand"],
)
def test_line_ends_and_written_forms_do_not_change_what_is_loaded(load, edit):
    assert load(edit) == [("1", "0.10", "a\r\n余", b"\r\n"), ("2", "-3.00", None, None)]


def test_a_mask_of_a_folder_without_variables_may_be_shorter_than_its_binary_column(load):
    assert load(lambda text: text.replace("blob", "binary(3)"))[0][3] == b"\r\n\0"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("null]", "null", "t.jsonl, line 3: Expecting ',' delimiter"),
        ("[2,", "<<<<<<< HEAD\n[2,", "t.jsonl, line 3: Expecting value"),
        (", null]", "]", "t.jsonl, line 3 has 3 values, for 4 columns"),
        ("[2,", "[1,", "t.jsonl, line 3: Duplicate entry"),
        ("-3.00", "-3.001", "t.jsonl, line 3: Data truncated for column 'sum'"),
        ("-3.00", "null", "t.jsonl, line 3: sum cannot be null"),
        ("[2,", "[2.6,", "t.jsonl, line 3: id takes whole numbers"),
        ('"SYSTEM"', '"x"', "sample.toml: Unknown or incorrect time zone"),
        ("TABLE `t`", "TABLE `u`", "schema.toml, line 3: Table .* doesn't exist"),
        ("-3.00", "true", "t.jsonl, line 3: a row is a JSON list"),
        ("余", "余余", "t.jsonl, line 2: Data truncated for column 'note'"),
        ("余", "\udce9", "t.jsonl, line 2 is not UTF-8"),
        ("null, null", '{"hex": "ff"}, null', "t.jsonl, line 3: Incorrect string value"),
        ("0d0a", "0d0", "t.jsonl, line 2: a row is a JSON list"),
        ('"note"', '"nte"', "t.jsonl, line 1 must name the table's columns"),
        (FORMAT_1["rows/t.jsonl"], "", "t.jsonl, line 1: the names of the columns are missing"),
        ("blob", "blub", "schema.toml, line 3: t: You have an error"),
        ('name = "t"', 'name = "u"', "t.jsonl has the rows of a table that is not in schema.toml"),
        ("masked = true", "masked =", "sample.toml.*line 13"),
        ("format = 1", "format = 2", "a later one needs a newer ac15"),
    ],
)
def test_damage_is_named_with_its_file_and_line(load, old, new, message):
    with pytest.raises(Ac15Error, match=message):
        load(lambda text: text.replace(old, new))
