"""How `batch` and `eval` show their progress and their table. Every string is text, never rich's markup."""

import gc
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from rich.cells import cell_len
from rich.console import Console, Group
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Display
from rich.table import Column, Table
from rich.text import Text

from autopr_core.errors.loops import FlagsClash
from autopr_core.loops.rows import FAILURES, Row
from autopr_core.text import count as counted
from autopr_core.text import one_line, shorten
from autopr_shell.credentials import fit_to_show
from autopr_shell.failure import Failed
from autopr_shell.loops.pool import Loop, Watcher
from autopr_shell.progress import Progress
from entrypoints.console import report, show

DEFAULT_BUDGET = 5_000_000
_WIDEST_CELL = 120


def loop_of(args: Namespace) -> Loop:
    gc.set_threshold(2_000)  # the usual one suits a short process; here each issue's garbage would pile up
    return Loop(args.jobs, _display if sys.stderr.isatty() else _lines)


def refuse_flags(args: Namespace, when: str, *names: str) -> None:
    for name in names:
        if getattr(args, name):
            raise Failed(FlagsClash(f"--{name.replace('_', '-')}", when))


@contextmanager
def _lines(total: int) -> Iterator[Watcher]:
    done, printing = count(1), threading.Lock()

    def watcher(name: str, event: Progress | Row) -> None:
        with printing:
            if isinstance(event, Row):
                ending = f"{event.outcome}{' (as before)' * event.reused}"
                report(Progress("done", f"[{next(done)}/{total}] {one_line(name)}: {ending}"))
            elif event.warning:
                report(Progress(event.stage, f"{one_line(name)}: {event.message}", warning=True))

    try:
        yield watcher
    except KeyboardInterrupt:
        report(Progress("done", "Stopped. Run it again, without --fresh, to go on."))
        raise


@contextmanager
def _display(total: int) -> Iterator[Watcher]:
    """The plain lines, and below them a bar and what each job is doing."""
    console = Console(file=sys.stderr, markup=False, highlight=False, emoji=False)
    doing = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    bar = Display(MofNCompleteColumn(), BarColumn(), TimeElapsedColumn(), console=console)
    jobs = Display(TimeElapsedColumn(), doing, console=console, expand=True)
    overall, running = bar.add_task("", total=total), dict[str, TaskID]()

    def watcher(name: str, event: Progress | Row) -> None:
        plainly(name, event)
        if isinstance(event, Row):
            bar.advance(overall)
            if name in running:
                jobs.remove_task(running.pop(name))
            return
        if name not in running:
            running[name] = jobs.add_task("")
        jobs.update(running[name], description=one_line(fit_to_show(f"{name}: {event.message}")))

    with (
        _lines(total) as plainly,
        Live(Group(jobs, bar), console=console, transient=True, redirect_stdout=False),
    ):
        yield watcher


def show_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """A column with nothing in it is left out."""
    cells = [[shorten(one_line(str(cell or "")), _WIDEST_CELL) for cell in row] for row in [headings, *rows]]
    columns = [column for column in zip(*cells, strict=True) if any(column[1:])]
    lines = list(zip(*columns, strict=True))
    if lines and sys.stdout.isatty():
        table = Table(*(Column(heading, overflow="fold") for heading in lines[0]), box=None, pad_edge=False)
        for line in lines[1:]:
            table.add_row(*map(Text, line))
        Console().print(table)
        return
    widths = [max(map(cell_len, column)) for column in columns]
    for line in lines:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        show("  ".join(padded).rstrip())


def cost_cells(figures: Mapping[str, Any]) -> list[str]:
    calls, tokens, seconds = figures["calls"], figures["tokens"], figures["seconds"]
    return [calls and str(calls), tokens and f"{tokens:,}", seconds and f"{seconds:.1f}"]


def summary(total: Mapping[str, Any]) -> str:
    outcomes = ", ".join(f"{times} {outcome}" for outcome, times in total["outcomes"].items())
    return f"{outcomes}; {counted(total['calls'], 'call')}, {counted(total['tokens'], 'token')}"


def exit_on_failures(rows: Sequence[Row]) -> None:
    """The table has room for one line of a failure, so each is explained here, once."""
    names: dict[str, list[str]] = {}
    for row in rows:
        if row.outcome in FAILURES:
            names.setdefault(row.detail, []).append(row.name)
    for detail, failed in names.items():
        show(f"\n{shorten(one_line(', '.join(failed)), _WIDEST_CELL)}: {detail}", sys.stderr)
    if names:
        sys.exit(1)
