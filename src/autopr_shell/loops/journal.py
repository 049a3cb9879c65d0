"""What a loop keeps on disk, so that the next run takes up where this one stopped."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace
from hashlib import sha256
from pathlib import Path
from typing import Literal, TypeVar

from autopr_core.loops.fingerprint import SerializedInput, serialize_settings
from autopr_core.loops.ledger import Ledger
from autopr_core.loops.rows import Row
from autopr_core.stored import from_json
from autopr_shell.files import read_text, write_text
from autopr_shell.interrupts import pause
from autopr_shell.permissions import restrict_to_owner
from autopr_shell.settings import Settings
from autopr_shell.solving.budget import SharedBudget

T = TypeVar("T")


@dataclass(frozen=True)
class _Entry:
    format_version: Literal[1]
    fingerprint: str
    row: Row


@dataclass(frozen=True)
class _Spent:
    format_version: Literal[1]
    tokens: int


def load(kind: type[T], path: Path) -> T | None:
    return from_json(kind, read_text(path)).value_or(None) if path.is_file() else None


def save(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, default=asdict, indent=1) + "\n")


def forget(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_file():
            path.unlink()


def get_settings_input(settings: Settings) -> SerializedInput:
    """Return `settings` as an input for `remembered`. Credentials have `repr=False` and are omitted."""
    values = {field.name: getattr(settings, field.name) for field in fields(settings) if field.repr}
    return serialize_settings(values, vars(Settings()))


def remembered(path: Path, inputs: object, work: Callable[[], Row]) -> Row:
    """The row in `path` if it came of the same `inputs`, which are compared by their repr."""
    restrict_to_owner(path.parent)
    fingerprint = sha256(ascii(inputs).encode()).hexdigest()
    if (entry := load(_Entry, path)) and entry.fingerprint == fingerprint:
        return replace(entry.row, reused=True)
    forget([path])  # the work overwrites the files that it speaks for
    row = work()
    pause()  # Ctrl-C also ends the programs that the work runs, so its result may be wrong
    if row.is_final:
        save(path, _Entry(1, fingerprint, row))
    return row


@contextmanager
def shared_budget(limit: int, path: Path) -> Iterator[SharedBudget]:
    """What was spent counts on in the next run, until one gets to the end within its budget."""
    earlier = load(_Spent, path)
    ledger = Ledger(limit, earlier.tokens if earlier else 0)
    budget = SharedBudget(ledger, lambda tokens: save(path, _Spent(1, tokens)))
    yield budget
    if not budget.has_refused:
        forget([path])
