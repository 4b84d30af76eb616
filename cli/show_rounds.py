"""Prints the rounds of `follow`: to a terminal, to a log, or as lines of JSON."""

import json
import sys
import time
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO
from typing import TYPE_CHECKING

import click

from .terminal import log_time, print_findings, print_line

if TYPE_CHECKING:
    from fixture.report.findings import Finding
    from fixture.report.follow import Round

QUIET_SECONDS = 60  # the longest that a log goes without a line, between two rounds
_CLEAR_LINE = "\r\x1b[K"


class JsonLog:
    """Leaves out a round that did nothing, and is just like the one before."""

    def __init__(self) -> None:
        self._last: Round | None = None
        self._shown_at, self._rechecked = 0.0, 0

    def show(self, round_: "Round") -> None:
        self._rechecked += round_.rechecked
        any_position = None if round_.position is None else ""
        gist = replace(round_, position=any_position, lag_seconds=None, rechecked=0)
        is_due = time.monotonic() - self._shown_at >= QUIET_SECONDS
        if gist != self._last or _has_synced(round_) or is_due:
            fields = replace(round_, rechecked=self._rechecked).as_dict()
            click.echo(json.dumps({"time": log_time(), **fields}))
            self._shown_at, self._rechecked = time.monotonic(), 0
        self._last = gist


class RoundPrinter:
    """Prints rounds without repeating what an earlier one has said."""

    def __init__(self) -> None:
        self._is_terminal = sys.stdout.isatty()
        self._shown_warnings = set[object]()
        self._shown_rows, self._finding_at = set[object](), -float("inf")
        self._shown_waiting, self._status_at = 0, -float("inf")

    def show(self, round_: "Round") -> None:
        if self._is_terminal:
            click.echo(_CLEAR_LINE, nl=False)
            self._print(round_)
            return
        with redirect_stdout(StringIO()) as printed:
            self._print(round_)
        for line in printed.getvalue().splitlines():
            click.echo(f"{log_time()} {line}")

    def _print(self, round_: "Round") -> None:
        show_resyncs(round_)
        self._show_new_warnings(round_)
        self._show_new_findings(round_)
        if round_.position:
            self._show_status(round_)

    def _show_new_warnings(self, round_: "Round") -> None:
        """A warning about a table is shown once. One about the run is shown every time."""
        new = [w for w in round_.warnings if _subject(w) not in self._shown_warnings]
        print_findings(new, "warning: ", "yellow")
        self._shown_warnings |= {_subject(warning) for warning in new if warning.table}

    def _show_new_findings(self, round_: "Round") -> None:
        """A row that waits is shown once. After a round with no findings, it may be shown again.

        A fault that names no row is found anew in each turn of the recheck, and rests for a minute.
        """
        new = [f for f in round_.findings if not _example_rows(f) <= self._shown_rows]
        print_findings(new, "", "red")
        if not round_.position:  # it was cut short, and says nothing of the rows that wait
            return
        has_rested = time.monotonic() - self._finding_at >= QUIET_SECONDS
        if not round_.findings and (self._shown_waiting or has_rested):
            self._shown_rows.clear()
        for finding in new:
            self._finding_at = time.monotonic()
            self._shown_rows |= _example_rows(finding)

    def _show_status(self, round_: "Round") -> None:
        """A terminal's status line is overwritten. A log gets one with news, or when one is due."""
        has_news = _has_synced(round_) or round_.waiting != self._shown_waiting
        if self._is_terminal or has_news or time.monotonic() - self._status_at >= QUIET_SECONDS:
            lag = "" if round_.lag_seconds is None else f"lag {round_.lag_seconds:.1f} s; "
            status = f"{round_.position}: {lag}{row_counts(round_)}; {round_.waiting:,} waiting"
            click.echo(status, nl=not self._is_terminal)
            self._shown_waiting, self._status_at = round_.waiting, time.monotonic()


def _has_synced(round_: "Round") -> bool:
    """Each retry of a waiting row may verify another that shares its key, which is no news."""
    return round_.has_written or bool(round_.verified and not round_.waiting)


def _subject(finding: "Finding") -> object:
    return finding.table, finding.column, finding.kind


def _example_rows(finding: "Finding") -> set[object]:
    """The finding's subject with each example's key, or with an empty key if it has no example."""
    keys = [tuple(example.key.values()) for example in finding.examples]
    return {(_subject(finding), key) for key in keys or [()]}


def row_counts(round_: "Round") -> str:
    from fixture.report.follow import ROW_COUNTS

    return ", ".join(f"{getattr(round_, action):,} {action}" for action in ROW_COUNTS)


def show_resyncs(round_: "Round") -> None:
    sections_by_reason: dict[str, list[str]] = {}
    for resync in round_.whole_passes:
        sections_by_reason.setdefault(resync.reason, []).append(resync.table)
    for reason, sections in sections_by_reason.items():
        print_line(f"full resync of {', '.join(sections)}: {reason}.")
