"""Across two servers, digests pass a correct slice, and never one that RowComparer would fail."""

import pytest
from sites import MYSQL_ONLY
from small_tables import cannot_run, fails, migrates, one_table, section, small_chunks

from fixture.verify import digest_comparer
from fixture.verify.row_comparer import RowComparer

pytestmark = [pytest.mark.servers, pytest.mark.engines]

COLUMNS = "id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9), cents DECIMAL(9,2), raw VARBINARY(9)"
ROWS = "(1, 'ab', 'c', 1.5, X'FF'), (2, 'd', NULL, -2, X'FE'), (3, '', 'þ', NULL, NULL)"
IDENTITY = '[identities.user]\ntable = "ids"\nlegacy_id = "old"\ncanonical_id = "new"\n'


@pytest.fixture
def apart(make_site, server, second_server):
    return make_site(server, second_server)


@pytest.fixture
def joined(monkeypatch):
    """Collects the section of each slice that is compared row for row."""
    sections, run = [], RowComparer.run

    def run_and_collect(self, **options):
        sections.append(self._section.name)
        run(self, **options)

    monkeypatch.setattr(RowComparer, "run", run_and_collect)
    return sections


def payments(site, options=""):
    site.target("CREATE TABLE ids (old INT PRIMARY KEY, new VARCHAR(9))")
    site.target("INSERT INTO ids VALUES (7, 'ann'), (8, 'bob'), (9, NULL)")
    legacy, target = "id INT PRIMARY KEY, who INT", "id INT PRIMARY KEY, who VARCHAR(9)"
    rule = f'rule = "identity", of = "user"{options}'
    rows = "(1, 7), (2, 8), (3, NULL), (4, 7)"
    site.use_mapping(IDENTITY + section(site, legacy, target, rows, who=rule))
    site.passes("map", "--all")


def test_the_sample_tables_pass_on_their_digests_unless_keyed_by_a_new_id(apart, joined):
    apart.with_sample()
    for command in ("map", "map2", "verify", "verify2"):
        apart.passes(command, "--all")
    assert joined == ["t_user_expense", "t_user_expense_school", "t_user_divide_into"]


@pytest.mark.parametrize(
    ("damage", "column", "rows"),
    [
        ("a = 'aB' WHERE id = 1", "a", 1),
        ("a = 'ab ' WHERE id = 1", "a", 1),
        ("a = CASE id WHEN 1 THEN 'a' ELSE 'bd' END WHERE id < 3", "a", 2),
        ("a = CASE id WHEN 1 THEN 'd' ELSE 'ab' END WHERE id < 3", "a", 2),
        ("a = NULL WHERE id = 3", "a", 1),
        ("b = CASE id WHEN 2 THEN 'þ' END WHERE id > 1", "b", 2),
        ("cents = CASE id WHEN 1 THEN 1.51 ELSE -2.01 END WHERE id < 3", "cents", 2),
        ("raw = NULL WHERE id = 2", "raw", 1),
    ],
)
def test_a_change_that_keeps_the_totals_or_the_joined_text_fails(
    apart, joined, damage, column, rows
):
    one_table(apart, COLUMNS, rows=ROWS)
    apart.passes("map", "--all")
    apart.passes("verify", "--all")
    assert not joined
    apart.target(f"UPDATE t SET {damage}")
    assert fails(apart, "verify", "--all") == [(column, "differing", rows)]


@pytest.mark.parametrize(
    ("damage", "rows"),
    [
        ("UPDATE t SET who = CASE id WHEN 1 THEN 'bob' ELSE 'ann' END WHERE id < 3", 2),
        ("UPDATE t SET who = 'ANN' WHERE id = 4", 1),
        ("UPDATE t SET who = CASE WHEN who IS NULL THEN 'bob' END WHERE id = 3", 1),
        ("UPDATE ids SET new = 'cy' WHERE old = 7", 2),
    ],
)
@pytest.mark.parametrize("options", ["", ', if_null = "nobody"'])
def test_a_wrong_new_id_fails(apart, joined, options, damage, rows):
    payments(apart, options)
    apart.passes("verify", "--all")
    assert not joined
    apart.target(damage)
    assert fails(apart, "verify", "--all") == [("who", "differing", rows)]


@pytest.mark.parametrize("unmapped", [9, 10])
def test_an_id_without_a_new_id_does_not_pass_for_null(apart, unmapped):
    payments(apart)
    apart.legacy(f"UPDATE t SET who = {unmapped} WHERE id = 3")
    assert ("who", "differing", 1) in fails(apart, "verify", "--all")


def test_a_column_that_is_too_long_to_pack_is_still_compared_to_its_end(apart, monkeypatch):
    monkeypatch.setattr(digest_comparer, "MAX_BYTES", 20)
    one_table(apart, "id INT PRIMARY KEY, v VARCHAR(99)", rows=f"(1, '{'x' * 98}a')")
    apart.passes("map", "--all")
    apart.passes("verify", "--all")
    apart.target(f"UPDATE t SET v = '{'x' * 98}b'")
    assert fails(apart, "verify", "--all") == [("v", "differing", 1)]


def test_a_section_whose_digests_keep_differing_is_left_to_the_join(apart, monkeypatch):
    rows = ", ".join(f"({n}, 0)" for n in range(10))
    one_table(apart, "id INT PRIMARY KEY, v INT", rows=rows)
    apart.passes("map", "--all")
    apart.target("UPDATE t SET v = 1")
    small_chunks(monkeypatch)
    tries, agree = [], digest_comparer._digests_agree
    monkeypatch.setattr(digest_comparer, "_digests_agree", lambda *a: tries.append(agree(*a)))
    assert fails(apart, "verify", "--all") == [("v", "differing", 10)]
    assert tries == [False, False]


@MYSQL_ONLY
@pytest.mark.parametrize(
    ("column", "text", "garbled"),
    [("VARCHAR(9) CHARACTER SET cp1250", "?", "X'81'"), ("ENUM('', 'a')", "", "0")],
    ids=["a byte that Unicode lacks", "the error value of an ENUM"],
)
def test_a_value_that_only_reads_like_the_expected_text_fails(any_blank, column, text, garbled):
    legacy, target = "id INT PRIMARY KEY, v VARCHAR(9)", f"id INT PRIMARY KEY, v {column}"
    one_table(any_blank, legacy, target, f"(1, '{text}')")
    migrates(any_blank, "--all")
    any_blank.target(f"UPDATE IGNORE t SET v = {garbled}")
    if text and "Maria" in any_blank.target.value("SELECT VERSION()"):  # it warns of the byte
        assert "Cannot convert" in cannot_run(any_blank, "verify", "--all")
    else:
        assert fails(any_blank, "verify", "--all") == [("v", "differing", 1)]
