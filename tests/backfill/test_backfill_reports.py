"""What a rehearsal, a plan and an export show."""

import csv
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

pytestmark = pytest.mark.servers


def test_a_rehearsal_tells_reordered_json_from_changed_and_leaves_nothing(db):
    db(
        """UPDATE t SET note = '{"a": 1, "b": [{"x": 1, "y": 2}]}' WHERE id = 10""",
        """UPDATE t SET note = '{"a": 0.10000000000000000001}' WHERE id = 20""",
    )
    before = db.notes()
    db.file(
        set={
            "note": """CASE id WHEN 10 THEN '{"b": [{"y": 2, "x": 1}], "a": 1}'
                ELSE '{"a": 0.1}' END"""
        },
        outcome="SELECT id, note FROM t",
    )
    assert db.cli(0, "apply", "--rehearse").out.splitlines()[1:] == [
        "before                           3",
        "after                            3",
        "identical                        1",
        "equal but for JSON key order     1",
        "changed                          1",
        "",
        '    before 20, {"a": 0.10000000000000000001}',
        '    after  20, {"a": 0.1}',
        "PASS  b: 2 rows updated, then rolled back.",
    ]
    assert db.notes() == before and db.tables() == ["t"]


def test_data_stays_text_in_csv_markdown_and_the_terminal(db):
    notes = ["=1+1", "+1", "-A", "@a", "\t=1", " =1", "＝1", "'", "a|b`<i>[x](y)\n# \x1b[2J", ""]
    rows = (f"({id}, 2, '{note.replace(chr(39), chr(39) * 2)}')" for id, note in enumerate(notes))
    db(f"INSERT INTO t VALUES {', '.join(rows)}, (11, 2, NULL)")
    db.file(
        where="n = 2 -- ```\n-- <b>",
        expect=11,
        set={"n": "3"},
        group_by=["note"],
        conditions={"*x*|y": "n = 2"},
    )
    assert "\x1b" not in db.cli(0, "plan").out
    html = MarkdownIt().enable("table").render(db.cli(0, "plan", "--markdown").out)
    assert set(re.findall(r"<(\w+)", html)) == {
        *("h3", "p", "strong", "pre", "code", "table", "thead", "tbody", "tr", "th", "td")
    }
    assert r"<td><code>'a|b`&lt;i&gt;[x](y)\n# \x1b[2J'</code></td>" in html
    assert "<th><code>*x*|y</code></th>" in html
    db.cli(0, "apply")
    assert "b.toml cannot be written: File exists" in db.cli(2, "undo", "--export", "b.toml").err
    db.cli(0, "undo", "--export", "rows.csv")
    with open("rows.csv", encoding="utf-8", newline="") as file:
        headings, *saved = csv.reader(file)
    assert (headings, saved[0]) == (["id", "n", "note", "n before"], ["0", "3", "'=1+1", "2"])
    assert [row[2] for row in saved] == [*(f"'{note}" for note in notes[:8]), *notes[8:], r"\N"]


def test_an_export_leaves_a_negative_amount_a_number(db):
    db("UPDATE t SET n = -4, note = '-4+A1'")
    db.file(where="id = 10", expect=1, set={"n": "0", "note": "'-0.50'"})
    db.cli(0, "apply")
    db.cli(0, "undo", "--export", "rows.csv")
    assert Path("rows.csv").read_text().splitlines()[1] == '"10","0","-0.50","-4","\'-4+A1"'
