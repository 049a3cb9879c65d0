"""The runs, in SQLite. Servers and their workers share it, so each change is one transaction."""

import fcntl
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter

from autopr_core.errors.serving import BadDatabase, NewerDatabase, NoSuchRun
from autopr_core.runs.run import Run, State
from autopr_shell.failure import Failed
from autopr_shell.permissions import PRIVATE_FILE_MODE, make_private_directory

SCHEMA_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE runs (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL, run TEXT NOT NULL, patch BLOB
);
CREATE INDEX runs_by_state ON runs (state);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
_BUSY_TIMEOUT = 30.0
_RUN = TypeAdapter(Run)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / "runs.sqlite3"
        self._of_thread = threading.local()
        try:
            make_private_directory(folder)
            folder.chmod(0o700)
            lock_path = folder / "schema.lock"
            lock_path.touch(PRIVATE_FILE_MODE)
            with lock_path.open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)  # SQLite does not wait its turn to change the journal mode
                self._prepare()
        except OSError as error:
            raise Failed(BadDatabase(str(self._path), str(error.strerror))) from error

    def add(self, run: Run, patch: bytes = b"") -> None:
        with self._database() as database:
            row = (run.id, run.state, _RUN.dump_json(run).decode(), patch)
            database.execute("INSERT INTO runs (id, state, run, patch) VALUES (?, ?, ?, ?)", row)

    def change(self, run_id: str, how: Callable[[Run], Run], patch: bytes | None = None) -> Run:
        """Nobody else changes the run meanwhile. If `how` raises, it stays as it was."""
        with self._database() as database, database:
            database.execute("BEGIN IMMEDIATE")
            run = how(self.get(run_id))
            row = (run.state, _RUN.dump_json(run).decode(), patch, run_id)
            database.execute("UPDATE runs SET state = ?, run = ?, patch = ifnull(?, patch) WHERE id = ?", row)
        return run

    def get(self, run_id: str) -> Run:
        if not (found := self._select("WHERE id = ?", run_id)):
            raise Failed(NoSuchRun())
        return found[0]

    def patch(self, run_id: str) -> bytes:
        with self._database() as database:
            row = database.execute("SELECT patch FROM runs WHERE id = ?", (run_id,)).fetchone()
        if not row:
            raise Failed(NoSuchRun())
        return bytes(row[0])

    def latest(self, limit: int, before: str | None = None) -> list[Run]:
        if before is None:
            return self._select("ORDER BY number DESC LIMIT ?", limit)
        older = "WHERE number < (SELECT number FROM runs WHERE id = ?)"
        return self._select(f"{older} ORDER BY number DESC LIMIT ?", self.get(before).id, limit)

    def in_states(self, states: Sequence[State]) -> list[Run]:
        return self._select(f"WHERE state IN ({', '.join('?' * len(states))})", *states)

    def _select(self, clause: str, *values: object) -> list[Run]:
        with self._database() as database:
            rows = database.execute(f"SELECT run FROM runs {clause}", values).fetchall()
        return [_RUN.validate_json(text) for (text,) in rows]

    def _prepare(self) -> None:
        self._path.touch(0o600)  # SQLite gives its journals the same mode
        with self._database() as database:
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > SCHEMA_VERSION:
                raise Failed(NewerDatabase(str(self._path), version))
            if not version:
                database.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            if not hasattr(self._of_thread, "database"):
                self._of_thread.database = sqlite3.connect(self._path, _BUSY_TIMEOUT, isolation_level=None)
            yield self._of_thread.database
        except sqlite3.Error as error:
            raise Failed(BadDatabase(str(self._path), str(error))) from error
