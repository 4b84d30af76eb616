"""The zone twin needs no zone tables, and says what a server that has them says."""

import subprocess
from itertools import pairwise
from pathlib import Path
from zoneinfo import available_timezones

import pytest
from small_tables import fails, one_table, section

from fixture.sandbox import mysql
from fixture.sandbox.install import install

ZONES = [
    *("Europe/Berlin", "Europe/Dublin", "America/New_York", "America/St_Johns", "Asia/Shanghai"),
    *("Asia/Kathmandu", "Africa/Casablanca", "Antarctica/Troll"),
    *("Australia/Lord_Howe", "Pacific/Apia"),
]
ZONE_FILES = Path("/usr/share/zoneinfo")
AROUND = (
    -86_400,
    -7201,
    -3601,
    -3600,
    -1801,
    -1800,
    -1,
    0,
    1,
    1799,
    1800,
    3599,
    3600,
    7200,
    86_400,
)
TIMES = "id int PRIMARY KEY, t datetime"
BERLIN = 'rule = "datetime", from_zone = "Europe/Berlin"'
CHANGING = "(1, '2021-10-31 02:30:00'), (2, '2021-03-28 02:30:00'), (3, '9999-07-01 12:00:00')"


@pytest.mark.servers
def test_a_repeated_or_skipped_time_is_refused_until_the_file_chooses(blank):
    one_table(blank, TIMES, rows=CHANGING, t=BERLIN)
    assert fails(blank, "map", "--all") == [("t", "ambiguous", 1), ("t", "nonexistent", 1)]
    for choice, utc in (("earlier", "00:30:00"), ("later", "01:30:00")):
        chosen = f'{BERLIN}, ambiguous = "{choice}", nonexistent = "forward"'
        one_table(blank, TIMES, rows=CHANGING, t=chosen)
        blank.passes("map", "--all")
        assert blank.target("SELECT t FROM t ORDER BY id") == [
            (f"2021-10-31 {utc}",),
            ("2021-03-28 01:30:00",),
            ("9999-07-01 10:00:00",),
        ]
        warnings = blank.passes("verify", "--all", "--json").json["warnings"]
        assert [(warning["kind"], warning["rows"]) for warning in warnings] == [
            ("ambiguous_chosen", 1),
            ("moved_forward", 1),
        ]


@pytest.fixture(scope="module")
def server_with_zones():
    if not ZONE_FILES.is_dir():
        pytest.skip(f"{ZONE_FILES} is not there")
    with mysql.mysql_server() as running:
        yield running


@pytest.mark.sweep
@pytest.mark.parametrize("zone", ZONES)
def test_the_twin_equals_convert_tz_around_every_transition(make_site, server_with_zones, zone):
    site = make_site(server_with_zones)
    tool = install("mysql", "5.7", mysql._cache()) / "bin" / "mysql_tzinfo_to_sql"
    script = subprocess.check_output([tool, ZONE_FILES / zone, zone], text=True)
    site.legacy(f"USE mysql; {script} USE {site.legacy.name}")
    local = f'rule = "datetime", from = "t", from_zone = "{zone}", nonexistent = "forward"'
    stored = f"{TIMES}, there datetime, earlier datetime, later datetime"
    site.use_mapping(
        section(site, TIMES, stored, there=None, earlier=None, later=None)
        + f'there = {{ rule = "datetime", from = "t", to_zone = "{zone}" }}\n'
        + f'earlier = {{ {local}, ambiguous = "earlier" }}\n'
        + f'later = {{ {local}, ambiguous = "later" }}\n'
    )
    transitions = site.legacy(
        "SELECT transition_time, offset FROM mysql.time_zone_name "
        "JOIN mysql.time_zone_transition USING (time_zone_id) "
        "JOIN mysql.time_zone_transition_type USING (time_zone_id, transition_type_id) "
        "WHERE name = %s AND transition_time BETWEEN 400000 AND 2145000000",
        zone,
    )
    seconds = {int(at) + n + by for at, n in transitions for n in (0, int(n)) for by in AROUND}
    rows = ",".join(f"({row}, FROM_UNIXTIME({second}))" for row, second in enumerate(seconds))
    site.legacy(f"INSERT INTO t VALUES {rows}")
    site.passes("map", "--all")
    site.passes("verify", "--all")  # so the target holds what the twin gives

    def there(utc):
        return f"CONVERT_TZ({utc}, '+00:00', '{zone}')"

    utc = f"CONVERT_TZ(t, '{zone}', '+00:00')"
    gap = f"TIMESTAMPDIFF(SECOND, {there(f'{utc} - INTERVAL 1 SECOND')}, {there(utc)}) - 1"
    is_right = (
        f"there = {there('t')} AND IF({there(utc)} = t, "
        f"earlier = {utc} AND later >= earlier AND {there('later')} = t, "
        f"earlier = later AND {there('later')} = t + INTERVAL {gap} SECOND)"
    )
    assert site.target(f"SELECT * FROM t WHERE ({is_right}) IS NOT TRUE") == []
    assert int(site.target.value(f"SELECT SUM({there(utc)} <> t)  FROM t")) > 0
    repeated = site.target(
        "SELECT COUNT(*) FROM t a JOIN t b ON a.there = b.there AND a.t < b.t "
        "JOIN t c ON c.t = a.there WHERE (c.earlier, c.later) <> (a.t, b.t)"
    )
    assert repeated == [("0",)]


def test_every_zone_changes_between_1700_and_2100_and_never_twice_in_three_days():
    """The twin's search counts on it. zoneinfo's Python version keeps what its files list."""
    from zoneinfo._zoneinfo import ZoneInfo

    for name in available_timezones():
        zone = ZoneInfo(name)
        offsets = [info.utcoff for info in (zone._tti_before, *zone._ttinfos) if info]
        listed = zip(zone._trans_utc, pairwise(offsets), strict=True)
        changes = [at for at, (before, after) in listed if before != after]
        bounded = [-8_520_336_000, *changes, 4_102_444_800]
        assert min(later - at for at, later in pairwise(bounded)) > 3 * 86_400, name
