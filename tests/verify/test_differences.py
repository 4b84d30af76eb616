"""`verify --differences` lists every row that differs."""

import csv
import stat

import pytest
from small_tables import cannot_run, one_table, small_chunks

pytestmark = pytest.mark.servers


def listed(site):
    with (site.folder / "d.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_each_kind_of_row_is_listed_with_both_values(any_blank, monkeypatch):
    small_chunks(monkeypatch)
    columns, rows = (
        "id int PRIMARY KEY, payee varchar(9)",
        ", ".join(f"({n}, 'p{n}')" for n in range(1, 9)),
    )
    one_table(
        any_blank, columns, f"{columns}, note text", rows, more='generated = "note"', note=None
    )
    any_blank.passes("map", "--all")
    any_blank.passes("verify", "--all", "--differences", "d.csv")
    assert listed(any_blank) == [
        ["table", "kind", "key_columns", "key", "legacy_key", "column", "expected", "actual"]
    ]
    any_blank.target("""UPDATE t SET payee = IF(id = 1, NULL, '=1+1') WHERE id < 6;
        DELETE FROM t WHERE id = 6; INSERT INTO t VALUES (20, 'new', 'wire 77')""")
    assert any_blank.run("verify", "--all", "--differences", "d.csv").code == 1
    assert sorted(row[1:2] + row[3:] for row in listed(any_blank)[1:]) == [
        ["differing", "1", "1", "payee", "p1", r"\N"],
        *(["differing", n, n, "payee", f"p{n}", "'=1+1"] for n in "2345"),
        ["extra", "20", r"\N", "id", r"\N", "20"],
        ["extra", "20", r"\N", "note", r"\N", "wire 77"],
        ["extra", "20", r"\N", "payee", r"\N", "new"],
        ["missing", "6", "6", "id", "6", r"\N"],
        ["missing", "6", "6", "payee", "p6", r"\N"],
    ]
    assert stat.S_IMODE((any_blank.folder / "d.csv").stat().st_mode) == 0o600


def test_a_run_that_cannot_check_leaves_no_list_and_spoils_no_file(blank):
    one_table(blank, "id int PRIMARY KEY", rows="(1)")
    assert "is not a .csv file" in cannot_run(blank, "verify", "--differences", "mapping.toml")
    blank.target("DROP TABLE t")
    cannot_run(blank, "verify", "--differences", "d.csv")
    assert [path.name for path in blank.folder.iterdir()] == ["mapping.toml"]
