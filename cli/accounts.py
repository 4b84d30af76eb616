"""Prints the reconciliation, and what a PASS does not cover."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from textwrap import wrap
from typing import TYPE_CHECKING

from fixture.report.accounts import left_behind

from .terminal import format_count, format_row_count, print_line, print_table, quote_value

if TYPE_CHECKING:
    from fixture.report import accounts

_MAX_LISTED = 10
_MAX_SQL_CHARACTERS = 100
_LINE_WIDTH = 100


def print_reconciliation(
    sources: Sequence["accounts.ReconciledTable"], totals_shown_later: Collection[str] = ()
) -> None:
    """To keep a PASS short, a total is skipped if all of it is migrated and it is shown later."""
    body: list[Sequence[object]] = []
    for source in sources:
        label = f"select of {source.table}" if source.is_select else source.table
        if source.is_join:
            label = f"joins of {label}"
        if source.other_batches:
            label += f" ({source.other_batches:,} in other batches)"
        body.append((label, source.rows, source.migrated, source.left_out, source.set_aside))
        for money in source.money:
            if not (_is_all_migrated(money) and money.total in totals_shown_later):
                figures = money.total, money.migrated, money.left_out, money.set_aside
                body.append((f"  {_money_label(money, source)}", *figures))
    print_table(("legacy rows and money", "in scope", "migrated", "left out", "set aside"), body)
    for source in sources:
        if source.trusted:
            rows = format_row_count(source.trusted)
            print_line(f"{source.table}: a `select` is trusted to carry {rows} more.")
        if names := source.left_out_names:
            listed = ", ".join(f"{quote_value(entry.name)} {entry.rows:,}" for entry in names)
            print_line(f"{source.table}, left out by name: {listed}")


def _is_all_migrated(money: "accounts.ReconciledMoney") -> bool:
    are_zero = not (money.left_out + money.set_aside).strip("0.")
    return are_zero and not money.unreadable


def _money_label(money: "accounts.ReconciledMoney", source: "accounts.ReconciledTable") -> str:
    has_currencies = any(other.column == money.column and other.currency for other in source.money)
    currency = money.currency or ("(no currency)" if has_currencies else "")
    label = f"{money.column} {currency}".rstrip()
    if money.unreadable:
        label += f" ({money.unreadable:,} unreadable)"
    return label


def format_left_behind(sources: Sequence["accounts.ReconciledTable"]) -> str:
    """The end of a summary, such as "; 3 rows left out". It is empty if every row is migrated."""
    counts = zip(
        left_behind(sources), ("left out", "set aside", "trusted to a `select`"), strict=True
    )
    return "".join(f"; {format_row_count(count)} {label}" for count, label in counts if count)


def print_not_covered(uncovered: "accounts.NotCovered") -> None:
    for text in _describe_not_covered(uncovered):
        for part in wrap(
            f"not covered: {text}",
            _LINE_WIDTH,
            subsequent_indent="    ",
            break_long_words=False,
            break_on_hyphens=False,
        ):
            print_line(part)


def _describe_not_covered(uncovered: "accounts.NotCovered") -> Iterator[str]:
    for where in uncovered.narrowing_where:
        outside = "the rows" if where.rows is None else format_row_count(where.rows)
        yield f"{outside} outside the where of {where.table}: {_shorten_sql(where.sql)}"
    for select in uncovered.selects:
        base_tables = _join_first(map(_describe_table, select.base_tables))
        text = f"{select.table} reads {base_tables or 'unknown tables'}"
        if not select.counted_in:
            text += "; rows that it drops are not counted"
        if select.trusted:
            trusted = (f"{column} = {_shorten_sql(sql)}" for column, sql in select.trusted.items())
            text += f"; its SQL is trusted for {_join_first(trusted)}"
        yield text
    largest_first = sorted(uncovered.unread_tables, key=lambda unread: -(unread.rows or 0))
    groups = {
        "ignored": [f"{i.table}.{column}" for i in uncovered.ignored for column in i.columns],
        "switched off": uncovered.switched_off,
        "never read": [_describe_table(unread) for unread in largest_first],
    }
    for label, items in groups.items():
        if text := _join_first(items):
            yield f"{label}: {text}"
    if uncovered.other_batches:
        yield f"{format_count(len(uncovered.other_batches), 'section')} of other batches"


def _describe_table(legacy: "accounts.LegacyTable") -> str:
    size = "size unknown" if legacy.rows is None else format_row_count(legacy.rows)
    about = "about " if legacy.estimated else ""
    unread = (
        f"; columns not read: {_join_first(legacy.unread_columns)}" if legacy.unread_columns else ""
    )
    return f"{legacy.table} ({about}{size}{unread})"


def _join_first(items: Iterable[str]) -> str:
    """Lists the first few items, and counts the rest."""
    listed = list(items)
    text = ", ".join(listed[:_MAX_LISTED])
    if len(listed) > _MAX_LISTED:
        text += f" and {len(listed) - _MAX_LISTED:,} more (see --json)"
    return text


def _shorten_sql(sql: str) -> str:
    text = " ".join(sql.split())
    return text if len(text) <= _MAX_SQL_CHARACTERS else f"{text[:_MAX_SQL_CHARACTERS]}…"
