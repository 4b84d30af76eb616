"""Someone's value in any column of our row stops its deletion. The server's does not."""

import zlib
from binascii import crc_hqx

import pytest
from small_tables import edit_mapping, fails, one_table

pytestmark = pytest.mark.servers

MAPPED = "id int PRIMARY KEY, n int"
KINDS = {
    "varchar(9)": "'wire 77'",
    "varchar(9) DEFAULT 'open'": "NULL",
    "int AUTO_INCREMENT UNIQUE": "77",
    "char(36) DEFAULT (UUID())": "'theirs'",
    "datetime(6) DEFAULT NOW(6) ON UPDATE NOW(6)": "'2001-01-01'",
    "longtext": "REPEAT('x', 5000)",
    "double": "0.1",
}


def with_generated(site, kind):
    one_table(
        site,
        MAPPED,
        f"{MAPPED}, g {kind}",
        "(1, 1), (2, 2), (3, 3)",
        more='generated = "g"',
        g=None,
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_generated_value_stops_a_delete_only_if_someone_put_it_there(blank, kind):
    with_generated(blank, kind)
    blank.passes("map", "--all")
    blank.legacy("UPDATE t SET n = n + 1; DELETE FROM t WHERE id = 3")
    assert blank.passes("map", "--all", "--prune", "--json").tables("updated", "pruned") == {
        "t": (2, 1)
    }
    blank.target(f"UPDATE t SET g = {KINDS[kind]} WHERE id = 2")
    blank.legacy("DELETE FROM t WHERE id = 2")
    for command in (["clean", "--all"], ["map", "--all", "--prune"]):
        assert fails(blank, *command) == [(None, "changed", 1)]
    blank.passes("clean", "--all", "--force")
    assert blank.target.contents() == {}


@pytest.mark.parametrize("flags", [(), ("--overwrite",)])
def test_our_update_of_the_row_does_not_make_someone_s_value_ours(blank, flags):
    with_generated(blank, "varchar(9)")
    blank.passes("map", "--all")
    blank.target("UPDATE t SET g = 'wire 77' WHERE id = 2")
    blank.legacy("UPDATE t SET n = n + 1")
    blank.passes("map", "--all", *flags)
    assert fails(blank, "clean", "--all") == [(None, "changed", 1)]
    blank.target("UPDATE t SET g = NULL")
    blank.passes("clean", "--all")


def test_a_stamp_is_ours_again_once_we_overwrite_the_edit_that_set_it(blank):
    with_generated(blank, "datetime DEFAULT '2001-01-01' ON UPDATE NOW()")
    blank.passes("map", "--all")
    blank.target("UPDATE t SET n = 9")
    blank.passes("map", "--all", "--overwrite")
    assert blank.passes("clean", "--all", "--json").tables("deleted") == {"t": (3,)}


def test_what_a_trigger_fills_in_on_our_write_is_ours(blank):
    with_generated(blank, "int")
    for event in ("INSERT", "UPDATE"):
        blank.target(
            f"CREATE TRIGGER on_{event} BEFORE {event} ON t FOR EACH ROW SET NEW.g = 2 * NEW.n"
        )
    blank.passes("map", "--all")
    blank.legacy("UPDATE t SET n = 9 WHERE id = 1")
    blank.passes("map", "--all")
    assert blank.passes("clean", "--all", "--json").tables("deleted") == {"t": (3,)}


@pytest.mark.parametrize("maps_again", [False, True])
def test_in_a_column_added_later_only_someone_s_value_stops_a_delete(blank, maps_again):
    one_table(blank, MAPPED, rows="(1, 1), (2, 2)", more="generated = []")
    blank.passes("map", "--all")
    blank.target("""ALTER TABLE t ADD g char(9) DEFAULT 'a (b)', ADD made datetime DEFAULT NOW();
        UPDATE t SET g = 'theirs' WHERE id = 2""")
    edit_mapping(blank, "generated = []", 'generated = ["g", "made"]')
    if maps_again:
        blank.passes("map", "--all")
    assert fails(blank, "clean", "--all") == [(None, "changed", 1)]


@pytest.mark.parametrize(
    ("crc", "ours", "theirs"),
    [
        (lambda text: crc_hqx(text, 0xFFFF), b"bob", b"payee 14381"),
        (zlib.crc32, b"plumless", b"buckeroo"),
    ],
    ids=["CRC-16", "CRC-32"],
)
def test_an_edit_that_a_crc_would_miss_is_seen_after_a_column_is_dropped(blank, crc, ours, theirs):
    assert crc(ours) == crc(theirs)
    one_table(
        blank, f"{MAPPED}, payee varchar(20)", rows=f"(1, 1, '{ours.decode()}')", more="ignore = []"
    )
    blank.passes("map", "--all")
    blank.target(f"UPDATE t SET payee = '{theirs.decode()}'; ALTER TABLE t DROP n")
    edit_mapping(blank, 'n = "n"\n', "")
    edit_mapping(blank, "ignore = []", 'ignore = ["n"]')
    assert fails(blank, "map", "--all") == [(None, "changed", 1)]
