"""The datetime rule's Python half, against literal values."""

import time

import pytest
from literal_values import bound, check

from fixture.cases import Case
from fixture.rules import times


@pytest.mark.parametrize("source", ["datetime", "timestamp", "datetime(1)", "text"])
def test_a_time_keeps_its_second(source):
    bad = dict.fromkeys(["0000-00-00 00:00:00", "2021-02-30 00:00:00"], Case.BAD_DATE)
    second = "2020-02-29 23:59:59"
    check(bound(source, "datetime(3)", "datetime"), {second: f"{second}.000", **bad})
    check(bound(source, "datetime(1)", "datetime"), {second: f"{second}.0"})
    check(bound(source, "datetime", "datetime"), {second: second})
    check(bound(source, "date", "datetime"), {second: Case.TOO_PRECISE})


@pytest.fixture(autouse=True)
def far_from_utc(monkeypatch):
    """No rule may depend on the machine's own zone."""
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "XYZ-11")
        time.tzset()
        yield
    time.tzset()


def test_a_time_loses_digits_only_when_asked():
    fine = "2020-01-01 23:59:59.9996"
    for rule in ("datetime", "copy"):
        check(
            bound("datetime(4)", "datetime(3)", rule),
            {fine: Case.TOO_PRECISE, "2020-01-01 23:59:59.9990": "2020-01-01 23:59:59.999"},
        )
    check(bound("datetime(4)", "datetime(3)", "datetime", overflow="truncate"), {fine: fine[:-1]})
    check(bound("datetime(4)", "date", "datetime", overflow="truncate"), {fine: "2020-01-01"})
    check(bound("date", "datetime", "copy"), {"2020-01-01": "2020-01-01 00:00:00"})
    check(bound("text", "datetime", "datetime"), {"2020011": Case.BAD_DATE})


def test_a_timestamp_column_has_its_range():
    first, last = "1970-01-01 00:00:01.000000", "2038-01-19 03:14:07.999999"
    check(
        bound("datetime(6)", "timestamp(6)", "datetime"),
        {
            first: first,
            last: last,
            "1970-01-01": Case.OUT_OF_RANGE,
            "2038-01-20": Case.OUT_OF_RANGE,
        },
    )


def test_offsets_and_unix_times():
    check(
        bound("datetime", "datetime", "datetime", from_offset="+10:15", to_offset="-03:30"),
        {"2020-01-01 00:00:00": "2019-12-31 10:15:00", "0001-01-01 00:00:00": Case.OUT_OF_RANGE},
    )
    check(
        bound("bigint", "datetime", "datetime", unit="seconds", to_offset="+08:00"),
        {"1700000000": "2023-11-15 06:13:20", "9" * 18: Case.OUT_OF_RANGE},
    )
    check(
        bound("bigint", "datetime(3)", "datetime", unit="milliseconds"),
        {"-1": "1969-12-31 23:59:59.999"},
    )


def test_only_whole_seconds_take_the_fast_path():
    def is_fast(source, target, **options):
        column = bound(source, target, "datetime", **options)
        return times.only_needs_padding(column.input_type, column.rule, column.target)

    assert is_fast("datetime", "datetime(3)") and is_fast("timestamp", "datetime")
    assert not is_fast("datetime(1)", "datetime(3)") and not is_fast("datetime", "timestamp")
    assert not is_fast("datetime", "datetime", to_offset="+01:00")


def test_iso_8601_text_is_a_time_and_its_own_offset_wins():
    bad = Case.BAD_DATE
    check(
        bound("text", "datetime(6)", "datetime", from_offset="+01:00"),
        {
            "20180406034959": "2018-04-06 02:49:59.000000",
            "20180406T0349": "2018-04-06 02:49:00.000000",
            "181106031159": Case.BAD_DATE,
            "20180406": "2018-04-05 23:00:00.000000",
            "2018-04-06T03:49Z": "2018-04-06 03:49:00.000000",
            "2018-04-06T03:49:59.5+02:00": "2018-04-06 01:49:59.500000",
            "20180406T034959,123456000-0030": "2018-04-06 04:19:59.123456",
            "2018-04-06 03:49:59.1234561": Case.TOO_PRECISE,
            **dict.fromkeys(["2018-04-06T24:00", "2018-04-06Z", "2018-04-06T03:49+24"], bad),
        },
    )
    cut = bound("text", "datetime(6)", "datetime", overflow="truncate")
    check(cut, {"2018-04-06 03:49:59.1234569": "2018-04-06 03:49:59.123456"})
    check(bound("text", "datetime", "copy"), {"2018-04-06T03:49": bad, "2018-02-30": bad})


def test_a_zone_says_what_a_local_time_means():
    def berlin(**options):
        return bound("datetime", "datetime", "datetime", from_zone="Europe/Berlin", **options)

    twice, never = "2021-10-31 02:30:00", "2021-03-28 02:30:00"
    check(
        berlin(),
        {
            "2021-07-01 12:00:00": "2021-07-01 10:00:00",
            twice: Case.AMBIGUOUS,
            never: Case.NONEXISTENT,
        },
    )
    check(berlin(ambiguous="earlier"), {twice: "2021-10-31 00:30:00", never: Case.NONEXISTENT})
    check(berlin(nonexistent="forward"), {twice: Case.AMBIGUOUS, never: "2021-03-28 01:30:00"})
    check(
        berlin(ambiguous="later", nonexistent="forward", to_zone="Asia/Tokyo"),
        {
            twice: "2021-10-31 10:30:00",
            never: "2021-03-28 10:30:00",
            "9999-12-31 23:00:00": Case.OUT_OF_RANGE,
        },
    )


def test_a_time_is_floored_in_the_target_s_zone():
    late = "2021-03-31 23:30:00"
    check(bound("datetime", "datetime", "datetime", floor="day"), {late: "2021-03-31 00:00:00"})
    check(bound("datetime(1)", "date", "datetime", floor="month"), {f"{late}.5": "2021-03-01"})
    in_berlin = bound("datetime", "date", "datetime", floor="month", to_zone="Europe/Berlin")
    check(in_berlin, {late: "2021-04-01"})
