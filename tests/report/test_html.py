"""The page of `verify --html`, as a real browser shows and prints it."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest
from small_tables import edit_mapping, migrates, one_table, section

HOSTILE = "<script>document.title=1</script><img src=x onerror=alert(1)>{{7*7}}&amp;"
MAPPING = """
[identities.user]
table = "ids"
legacy_id = "old"
canonical_id = "new"
mint = { namespace = "test", at = 2026-01-01T00:00:00Z }

[tables."<b>账单"]
from = "pay"
into = "pay"
key = ["id"]

[tables."<b>账单".columns]
id = "id"
user_id = { rule = "identity", from = "userid", of = "user" }
amount = { rule = "money", from = "money", if_null = "0.00" }
"<u>备注" = "note"
memo = "memo"

[[checks]]
name = "</table><h1>PASS"
on = "target"
tables = ["<b>账单"]
sql = "SELECT id FROM pay WHERE amount < 0"
"""
# The page runs no script, so another page frames it and reports what the browser made of it.
PROBE = """<!doctype html><meta charset="utf-8"><body><script>
const seen = {}, right = (element) => element.getBoundingClientRect().right;
const breaksAtComma = (cell) => {
  const texts = [...cell.childNodes].filter((node) => node.nodeType == Node.TEXT_NODE);
  const tops = texts.map((text) => {
    const range = cell.ownerDocument.createRange();
    range.selectNode(text);
    return range.getBoundingClientRect().top;
  });
  return new Set(tops).size > 1;
};
onload = () => {
  for (const frame of document.querySelectorAll("iframe")) {
    const page = frame.contentDocument, all = (what) => [...page.querySelectorAll(what)];
    const rows = (of) => all(`${of} tr:has(td)`).map((r) => [...r.cells].map((c) => c.innerText));
    seen[frame.id] = {
      title: page.title, text: page.body.innerText, tags: all("*").map((node) => node.localName),
      links: all("[src], [href]").length, headings: all("h1").length,
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      past_margin: all("table").filter((table) => right(table) > right(all("h1")[0]) + 1).length,
      broken_amounts: all("td.n").filter(breaksAtComma).length,
      grid: all(".grid span").map((node) => node.innerText),
      marked: all("#differences td i, #differences mark").map((node) => node.innerText),
      ...Object.fromEntries(
        ["money", "losses", "checks", "identities", "differences"].map((s) => [s, rows("#" + s)])),
    };
  }
  document.body.innerHTML = "<pre></pre>";
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>
"""
A4_TEXT_PX = 672  # 210 mm, less the margins


@pytest.fixture
def chromium(tmp_path):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        f"--user-data-dir={tmp_path / 'profile'}",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]

    def run(page, *more):
        command = [program, *flags, *more, (tmp_path / page).as_uri()]
        return subprocess.run(command, capture_output=True, check=True, timeout=90).stdout.decode()

    return run


@pytest.fixture
def browse(chromium, tmp_path):
    """`browse(name=(file, width))` gives what the browser made of each page."""

    def seen(**pages):
        frames = (
            f'<iframe id="{name}" src="{file}" width="{width}" height="4000"></iframe>'
            for name, (file, width) in pages.items()
        )
        (tmp_path / "probe.html").write_text(PROBE + "".join(frames))
        dumped = chromium("probe.html", "--allow-file-access-from-files", "--dump-dom")
        return json.loads(unescape(re.search("<pre>(.*)</pre>", dumped, re.S)[1]))

    return seen


@pytest.fixture
def pay(blank):
    blank.legacy(
        "CREATE TABLE pay (id int PRIMARY KEY, userid int, money decimal(12,3), note text, "
        "memo text); INSERT INTO pay VALUES (1, 7, 1234567.005, NULL, %s), "
        "(2, 7, NULL, '学费', 'a b'), (3, 8, 1, 'NULL', %s)",
        HOSTILE,
        "长" * 150,
    )
    blank.target(
        "CREATE TABLE ids (old int PRIMARY KEY, new char(26)); INSERT INTO ids VALUES (8, 'U8');"
        "CREATE TABLE pay (id int PRIMARY KEY, user_id char(26), amount decimal(12,2), "
        "`<u>备注` text, memo text)"
    )
    blank.use_mapping(MAPPING)
    blank.passes("map", "--all")
    return blank


@pytest.mark.long
def test_a_browser_shows_the_figures_and_keeps_data_as_text(chromium, browse, pay):
    assert pay.passes("verify", "--all", "--html", "pass.html", "--json").json["passed"]
    pay.target(
        "UPDATE pay SET amount = amount + (id = 1) / 100, `<u>备注` = ELT(id, '', '学费  ', NULL), "
        "memo = ELT(id, '</code></td>', %s, %s)",
        "a  b\n\u202e",
        "x" * 150,
    )
    pay.refuses(1, "verify", "--all", "--html", "fail.html", "--json")
    passed, failed = browse(passed=("pass.html", 670), failed=("fail.html", 670)).values()

    assert passed["title"] == "PASS: migration verification"
    digest = hashlib.sha256((pay.folder / "mapping.toml").read_bytes()).hexdigest()
    for fact in (digest, pay.target.value("SELECT @@version"), "batch 1, all rows", "Sign-off"):
        assert fact in passed["text"]
    totals = ["1,234,568.005", "0.005", "1,234,568.01"]
    assert passed["money"] == [["<b>账单.amount", *totals, "1,234,568.01"]]
    assert passed["losses"] == [
        ["<b>账单.amount", "the value is rounded.", "1"],
        ["<b>账单.amount", "the value is NULL and gets the if_null value.", "1"],
    ]
    assert passed["identities"] == [["user", "2", "1", "1"]]
    assert passed["checks"] == [["passed", "mapping", "</table><h1>PASS", "0 offending rows"]]

    assert failed["title"] == "FAIL: migration verification"
    assert "Sign-off" not in failed["text"]
    assert failed["money"] == [["✗ <b>账单.amount", *totals, "1,234,568.02", "0.01"]]
    assert failed["grid"] == ["✓ id", "✓ user_id", "✗ amount (1)", "✗ <u>备注 (3)", "✗ memo (3)"]
    assert failed["differences"] == [
        ["id = 1", "1234567.01", "1234567.02"],
        ["id = 1", "NULL", "empty text"],
        ["id = 2", "学费", "学费··"],
        ["id = 3", "NULL", "NULL"],
        ["id = 1", HOSTILE, "</code></td>"],
        ["id = 2", "a b", "a··b\\n\\u202e"],
        ["id = 3", "长" * 150, "x" * 150],
    ]
    assert failed["marked"] == ["NULL", "empty text", "·", "·", "NULL", "·", "·", "\\n", "\\u202e"]
    for page in (passed, failed):
        assert not {"script", "img", "u", "link"} & set(page["tags"])
        assert (page["links"], page["headings"], page["overflow"]) == (0, 1, 0)

    chromium("fail.html", f"--print-to-pdf={pay.folder / 'fail.pdf'}")
    sheets = re.findall(rb"/MediaBox \[0 0 (\d+)\S* (\d+)", (pay.folder / "fail.pdf").read_bytes())
    assert set(sheets) == {(b"594", b"841")}  # A4, in points


@pytest.mark.long
@pytest.mark.parametrize(
    ("column", "places", "amount", "gap", "has_room"),
    [
        ("net_amount", 15, "87,654,321.123456789012345", "-175,308,642.246913578024690", True),
        ("rupiah", 2, "1,234,567,890,123.45", "-2,469,135,780,246.90", False),
        ("x" * 64, 30, f"{'111,' * 9}111.{'1' * 30}", f"-{'222,' * 9}222.{'2' * 30}", False),
    ],
    ids=["15 places", "trillions", "60 digits"],
)
def test_long_amounts_fit_the_screen_and_the_sheet_with_every_digit(
    browse, blank, column, places, amount, gap, has_room
):
    columns = f"id int PRIMARY KEY, {column} decimal(65,{places})"
    rows, rules = f"(1, {amount.replace(',', '')})", {column: 'rule = "money"'}
    one_table(blank, columns, rows=rows, name="customer_ledger_entries", **rules)
    blank.passes("map", "--all")
    blank.target(f"UPDATE customer_ledger_entries SET {column} = -{column}")
    blank.refuses(1, "verify", "--all", "--html", "screen.html")
    # A frame is always a screen, so this copy swaps the two sets of styles.
    page = (blank.folder / "screen.html").read_text()
    printed = page.replace("@media screen", "@media not all").replace("@media print", "@media all")
    (blank.folder / "sheet.html").write_text(printed)

    label, drift = f"✗ customer_ledger_entries.{column}", f"0.{'0' * places}"
    for seen in browse(screen=("screen.html", 1100), sheet=("sheet.html", A4_TEXT_PX)).values():
        assert seen["money"] == [[label, amount, drift, amount, f"-{amount}", gap]]
        assert (seen["overflow"], seen["past_margin"]) == (0, 0)
        if has_room:
            assert seen["broken_amounts"] == 0


def test_a_first_run_that_could_not_check_leaves_nothing_to_sign(pay):
    for file, flags, reason in (
        ("a.html", ("--mapping", "<gone>.toml"), "&lt;gone&gt;.toml cannot be read"),
        ("b.html", ("--batch", 2), "no table to work on in batch 2"),
    ):
        assert "earlier run" not in pay.refuses(2, "verify", "--html", file, *flags).err
        text = (pay.folder / file).read_text()
        assert "<title>NOT CHECKED" in text
        assert reason in text
        assert "PASS" not in text
        assert "Signature" not in text


def test_a_rerun_that_could_not_check_keeps_the_earlier_page_and_says_so(pay, monkeypatch):
    page = pay.folder / "report.html"
    pay.passes("verify", "--html", "report.html")
    signed = page.read_bytes()
    kept = "report.html was left as it was: it is from an earlier run, not this one."

    outcome = pay.refuses(2, "verify", "--html", "report.html", "--mapping", "gone.toml", "--json")
    message = f"gone.toml cannot be read: No such file or directory.\n{kept}"
    assert (outcome.err, outcome.json["error"]) == (f"{message}\n", message)

    def interrupt(*_):
        assert page.read_bytes() == signed  # what a kill at this moment would leave
        raise KeyboardInterrupt

    # While the new page is being written, and then while the rows are compared.
    for step in ("fixture.report.rendering.shutil.copymode", "fixture.commands.verify.verify"):
        monkeypatch.setattr(step, interrupt)
        outcome = pay.refuses(2, "verify", "--html", "report.html")
        assert outcome.err == f"\nInterrupted.\n{kept}\n"
    assert page.read_bytes() == signed
    assert sorted(os.listdir(pay.folder)) == ["mapping.toml", "report.html"]


def test_a_verdict_replaces_the_earlier_page_and_keeps_its_link_and_mode(pay):
    page, link = pay.folder / "report.html", pay.folder / "latest.html"
    pay.passes("verify", "--html", page)
    page.chmod(0o640)
    link.symlink_to(page)
    pay.target("DELETE FROM pay WHERE id = 3")
    pay.refuses(1, "verify", "--html", link)
    assert "<title>FAIL" in page.read_text()
    assert (link.is_symlink(), page.stat().st_mode & 0o777) == (True, 0o640)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
@pytest.mark.parametrize("read_only", ["signed", "signed/report.html"])
def test_an_earlier_page_that_cannot_be_replaced_is_refused_before_verifying(blank, read_only):
    blank.use_mapping("not = 'a mapping'")
    (blank.folder / "signed").mkdir()
    (blank.folder / "signed/report.html").write_text("PASS")
    (blank.folder / read_only).chmod(0o555)
    refused = blank.refuses(2, "verify", "--html", "signed/report.html")
    assert refused.err == "signed/report.html cannot be written: Permission denied.\n"


def test_a_file_that_cannot_take_the_page_is_refused_before_verifying(blank):
    mapping = blank.use_mapping("not = 'a mapping'")
    for file, message in (
        ("gone/report.html", "gone/report.html cannot be written: No such file or directory.\n"),
        (".", ". cannot be written: Is a directory.\n"),
        (mapping, f"{mapping} exists, and is not an .html file. Give the page another name.\n"),
    ):
        assert blank.refuses(2, "verify", "--html", file).err == message
    assert mapping.read_text().endswith("not = 'a mapping'")


def text_of(page):
    return " ".join(
        unescape(re.sub("<[^>]*>", "", page.read_text().partition("<body>")[2])).split()
    )


@pytest.mark.parametrize(
    ("select", "listed"),
    [
        (
            "SELECT p.id, a.value AS net, b.value AS tax FROM posts p "
            "JOIN meta a ON a.post = p.id AND a.name = 'net' "
            "JOIN meta b ON b.post = p.id AND b.name = 'tax'",
            "Verified as plain columns: posts.id, meta.value.",
        ),
        (
            "SELECT post AS id, MAX(CASE WHEN name = 'net' THEN value END) AS net, "
            "MAX(CASE WHEN name = 'tax' THEN value END) AS tax FROM meta GROUP BY post",
            "Verified as plain columns: meta.post."
            "Trusted: net = MAX(CASE WHEN meta.name = 'net' THEN meta.value END)"
            "Trusted: tax = MAX(CASE WHEN meta.name = 'tax' THEN meta.value END)",
        ),
    ],
    ids=["self-joins", "aggregates"],
)
def test_a_pivot_lists_each_column_once(blank, select, listed):
    one_table(blank, "id int PRIMARY KEY, net text, tax text")
    edit_mapping(blank, 'from = "t"', f'select = "{select}"')
    blank.legacy(
        "CREATE TABLE posts (id int PRIMARY KEY); INSERT INTO posts VALUES (1);"
        "CREATE TABLE meta (post int, name char(3), value text, PRIMARY KEY (post, name));"
        "INSERT INTO meta VALUES (1, 'net', '10'), (1, 'tax', '2')"
    )
    blank.passes("map", "--all")
    blank.passes("verify", "--all", "--html", "page.html")
    assert listed in text_of(blank.folder / "page.html")


def test_a_where_that_leaves_out_nothing_is_only_in_the_json(blank):
    one_table(blank, "id int PRIMARY KEY", rows="(1)", more='where = "id < 9"')
    report = migrates(blank, "--all")
    assert report["not_covered"]["where"] == [{"table": "t", "sql": "id < 9", "rows": 0}]
    for command in (("plan",), ("verify", "--html", "page.html")):
        assert "not covered" not in blank.passes(*command, "--all").out
    assert "does not speak for" not in text_of(blank.folder / "page.html")

    blank.legacy("INSERT INTO t VALUES (9)")
    out = blank.passes("verify", "--all", "--html", "page.html").out
    assert "not covered: 1 row outside the where of t: id < 9\n" in out
    assert "Does not take 1 row, for its condition id < 9" in text_of(blank.folder / "page.html")


def test_the_checks_of_the_mapping_are_counted_apart_from_the_built_in_ones(blank):
    def summary(*added):
        """As the terminal prints it. The page must say the same."""
        checks = (
            f'[[checks]]\nname = "{name}"\non = "target"\ntables = {tables}\n'
            f'sql = "SELECT id FROM t WHERE id = {offender}"\n'
            for name, tables, offender in added
        )
        blank.use_mapping(sections + "".join(checks))
        out = blank.run("verify", "--all", "--html", "page.html").out
        counts = re.search("^checks of the mapping: (.*)", out, re.MULTILINE)[1]
        assert f"Checks of the mapping: {counts}." in text_of(blank.folder / "page.html")
        return counts

    sections = section(blank, "id int PRIMARY KEY AUTO_INCREMENT", rows="(1)")
    sections += section(blank, "id int PRIMARY KEY", name="later", more="batch = 2")
    blank.use_mapping(sections)
    blank.passes("map", "--all")
    assert summary() == "none; built-in checks: 1 passed"
    good, bad, skipped = ("good", ["t"], 0), ("bad", ["t"], 1), ("in 2", ["later"], 0)
    assert summary(good, skipped) == "1 passed, 1 skipped; built-in checks: 1 passed"
    assert "\nskipped checks: in 2\n" in blank.passes("verify", "--all").out
    assert summary(good, bad) == "1 failed, 1 passed; built-in checks: 1 passed"
