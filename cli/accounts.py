"""The reconciliation, and what a PASS does not speak for, as a person reads them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from textwrap import wrap
from typing import TYPE_CHECKING, Any

from fixture.report.accounts import left_behind

from .terminal import line, rows, table

if TYPE_CHECKING:
    from fixture.report import accounts

_LISTED, _SQL_CHARACTERS, _WIDTH = 10, 100, 100
_WHOLE_WORDS: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}


def reconciliation(
    tables: Iterable["accounts.Reconciled"], shown_below: Collection[str] = ()
) -> None:
    """To keep a PASS short, a total that moves whole is skipped if it is `shown_below`."""
    listed: list[Sequence[object]] = []
    for each in tables:
        label = f"select of {each.table}" if each.is_select else each.table
        if each.other_batches:
            label += f" ({each.other_batches:,} in other batches)"
        listed.append((label, each.rows, each.migrated, each.left_out, each.set_aside))
        for money in each.money:
            has_others = any(m.column == money.column and m.currency for m in each.money)
            label = f"{money.column} {money.currency or ('(no currency)' if has_others else '')}"
            label = label.rstrip()
            if money.unreadable:
                label += f" ({money.unreadable:,} unreadable)"
            is_whole = not (money.unreadable or f"{money.left_out}{money.set_aside}".strip("0."))
            if not (is_whole and money.total in shown_below):
                figures = money.total, money.migrated, money.left_out, money.set_aside
                listed.append((f"  {label}", *figures))
    table(("legacy rows and money", "in scope", "migrated", "left out", "set aside"), listed)


def behind(tables: Sequence["accounts.Reconciled"]) -> str:
    counts = zip(left_behind(tables), ("left out", "set aside"), strict=True)
    return "".join(f"; {rows(count)} {label}" for count, label in counts if count)


def not_covered(left: "accounts.NotCovered") -> None:
    for text in _not_covered(left):
        for part in wrap(f"not covered: {text}", _WIDTH, subsequent_indent="    ", **_WHOLE_WORDS):
            line(part)


def _not_covered(left: "accounts.NotCovered") -> Iterator[str]:
    for where in left.narrowing_where:
        outside = "the rows" if where.rows is None else rows(where.rows)
        yield f"{outside} outside the where of {where.table}: {_short(where.sql)}"
    for select in left.selects:
        reads = f"{select.table} reads {_some(map(_sized, select.base_tables)) or 'unknown tables'}"
        trusted = _some(f"{column} = {_short(sql)}" for column, sql in select.trusted.items())
        if not select.counted_in:
            reads += "; rows that it drops are not counted"
        yield f"{reads}; its SQL is trusted for {trusted}" if trusted else reads
    groups = {
        "ignored": (f"{each.table}.{column}" for each in left.ignored for column in each.columns),
        "switched off": left.switched_off,
        "never read": map(_sized, sorted(left.unread_tables, key=lambda each: -(each.rows or 0))),
    }
    yield from (f"{label}: {text}" for label, items in groups.items() if (text := _some(items)))
    if count := len(left.other_batches):
        yield f"{count} section{'s' if count > 1 else ''} of other batches"


def _sized(each: "accounts.LegacyTable") -> str:
    size = "size unknown" if each.rows is None else rows(each.rows)
    unread = f"; not its {_some(each.unread_columns)}" if each.unread_columns else ""
    return f"{each.table} ({'about ' if each.estimated else ''}{size}{unread})"


def _some(items: Iterable[str]) -> str:
    listed = list(items)
    more = len(listed) - _LISTED
    return ", ".join(listed[:_LISTED]) + (f" and {more:,} more (see --json)" if more > 0 else "")


def _short(sql: str) -> str:
    text = " ".join(sql.split())
    return text if len(text) <= _SQL_CHARACTERS else f"{text[:_SQL_CHARACTERS]}…"
