"""What `--evidence` leaves for an auditor."""

import csv
import hashlib
import json
import re

import pytest
from sites import Database
from small_tables import one_table

from fixture.db.digests import table_digest_sql
from fixture.db.mysql.schema import read_table

pytestmark = pytest.mark.servers


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def test_the_folder_has_the_mapping_the_verdict_the_rows_set_aside_and_the_digests(any_blank):
    site, folder = any_blank, any_blank.folder / "evidence"
    one_table(
        site,
        "id int PRIMARY KEY, amount varchar(20), at timestamp NULL",
        "id int PRIMARY KEY, amount decimal(9,2), at timestamp NULL",
        "(1, '7.505', '2026-01-01'), (48151, '=<b>7,50', NULL)",
        more="set_aside = { not_a_number = 1 }",
        amount='rule = "money"',
    )
    assert site.run("seal", "--evidence", folder).code == 1
    site.passes("map", "--all")
    verdict = site.passes("seal", "--evidence", folder, "--json").json["verdict"]
    assert json.loads((folder / "verdict.json").read_text()) == verdict
    assert (
        hashlib.sha256((folder / "mapping.toml").read_bytes()).hexdigest()
        == verdict["mapping_sha256"]
    )
    assert rows_of(folder / "set-aside.csv") == [
        ["t", "id", "48151", "amount", "not_a_number", "'=<b>7,50"]
    ]
    page = " ".join(re.sub("<[^>]*>", "", (folder / "verdict.html").read_text()).split())
    for text in (
        f"{site.legacy.name} on 127.0.0.1:{site.legacy_server.endpoint.port}",
        f"{site.target.name} on 127.0.0.1:{site.server.endpoint.port}",
        "id = 48151amount: not_a_number=&lt;b&gt;7,50",
        "the value is rounded.",
    ):
        assert text in page
    digests = rows_of(folder / "digests.csv")
    assert [row[:3] for row in digests] == [["legacy", "t", "2"], ["target", "t", "1"]]
    for (side, _, *expected), server in zip(
        digests, (site.legacy_server, site.server), strict=True
    ):
        auditor = Database(server.endpoint)
        with auditor.connection:
            auditor(f"USE {getattr(site, side).name}; SET time_zone = '+05:00'")
            assert auditor((folder / f"digests-{side}.sql").read_text()) == [tuple(expected)]
    assert "is not empty" in site.refuses(2, "seal", "--evidence", folder).err
    site.target("DELETE FROM t")
    site.passes("seal", "--evidence", "again")
    site.run("verify", "--all", "--html", "page.html")
    files = [*folder.iterdir(), site.folder / "page.html"]
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}
    assert rows_of(site.folder / "again/digests.csv") == digests


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("float", ["123456.78", "123456.79", "NULL"]),
        (
            "double",
            [
                "-1.7976931348623157e308",
                "-1.7976931348623155e308",
                "-1.2345678901234567e-100",
                "-1.2345678901234569e-100",
                "-0.00012345678901234567",
                "-0.00012345678901234564",
            ],
        ),
        ("varchar(9)", ["'a'", "'A'", "'a '", "''", "'NULL'", "NULL"]),
        ("longblob", ["REPEAT('a', 9000000)", "CONCAT(REPEAT('a', 8999999), 'b')", "''", "NULL"]),
        ("json", ["'[1]'", "'[2]'", "'null'", "NULL"]),
        ("point", ["POINT(1, 2)", "POINT(2, 1)"]),
        ("bit(9)", ["0", "1", "256"]),
        ("datetime(6)", ["'2026-01-01'", "'2026-01-01 00:00:00.000001'", "'0000-00-00'"]),
    ],
)
def test_a_digest_tells_near_values_apart_and_two_that_change_places(blank, kind, values):
    blank.target(f"CREATE TABLE t (id int, v {kind}); INSERT INTO t (id) VALUES (1), (2)")
    sql, found = table_digest_sql(read_table(blank.target, "t")), set()
    pairs = [*((value, values[0]) for value in values), (values[0], values[1])]
    for first, second in pairs:
        blank.target(
            f"UPDATE t SET v = {first} WHERE id = 1; UPDATE t SET v = {second} WHERE id = 2"
        )
        found.update(blank.target(sql))
    assert len(found) == len(pairs)
