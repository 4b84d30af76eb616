"""The edges of what counts as "now", and as rounding."""

from datetime import UTC, datetime
from fractions import Fraction

import pytest

from fixture.dual.compare.amounts import AmountComparison, MoneyUnits
from fixture.dual.compare.times import TimeMatcher


@pytest.mark.parametrize(
    ("old", "new", "agree"),
    [
        ("2026-03-01 10:00:00", "2026-03-01 10:00:00.900", True),
        ("2026-03-01 09:59:59", "2026-03-01 10:00:01.200", True),
        ("2026-03-01 09:59:59", "2026-03-01 10:00:01.201", False),
        ("2026-03-01 18:00:00", "2026-03-01 18:00:00.100", True),
        ("2026-03-01 18:00:00", "2026-03-01 10:00:00", False),
        ("2026-03-31 10:00:00", "2026-03-31 10:00:01", True),
        ("2026-03-31 10:00:30", "2026-03-31 10:00:31", False),
        ("2030-12-31 23:59:59", "2031-01-01 00:00:00", False),
        ("2031-01-01 07:59:59", "2031-01-01 08:00:00", False),
        ("1772359200", "1772359201", True),
        ("1772359200", "1772359200000", False),
    ],
)
def test_two_times_agree_only_if_both_are_now_plus_one_interval(old, new, agree):
    clock, ten = TimeMatcher(["+08:00"]), datetime(2026, 3, 1, 10, tzinfo=UTC).timestamp()
    clock.note_step(ten - 0.3, ten + 0.2, [])
    assert clock.agree(old, new) is agree


@pytest.mark.parametrize(
    ("off_by", "unexplained"), [("0.01", "0"), ("0.02", "0.01"), ("-4950", "4949.99")]
)
def test_equal_changes_may_leave_amounts_only_a_last_digit_apart(off_by, unexplained):
    units, change = MoneyUnits(None, None, 2, Fraction(1)), Fraction(3)
    comparison = AmountComparison(units, change, change, Fraction(off_by), Fraction(), False)
    assert comparison.unexplained == Fraction(unexplained)
