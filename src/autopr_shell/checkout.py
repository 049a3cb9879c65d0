"""The settings file and the templates of a commit, where no work tree can be read or trusted."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from autopr_core.templates.choose import is_template
from autopr_core.testing.visibility import is_ordinary
from autopr_shell.files import MAX_TEXT_BYTES, write_bytes
from autopr_shell.git import Git
from autopr_shell.objects import Entry, contents, entries_of, sizes
from autopr_shell.scratch import scratch_folder
from autopr_shell.settings import SETTINGS_FILE, Names


@contextmanager
def settings_root(git: Git, commit: str | None = None) -> Iterator[Path]:
    """Without a `commit` it is the work tree, or a bare clone's HEAD."""
    if not commit and git.ask("rev-parse", "--is-bare-repository") != "true":
        yield git.directory
        return
    entries = entries_of(git, commit or "HEAD")
    with scratch_folder() as folder:
        _copy(git, entries, [SETTINGS_FILE, *filter(is_template, entries)], folder)
        if named := _stated(folder).get("template"):
            _copy(git, entries, [posixpath.normpath(named)], folder)
        yield folder


def protected_paths_at(git: Git, commit: str) -> Names:
    with scratch_folder() as folder:
        _copy(git, entries_of(git, commit, SETTINGS_FILE), [SETTINGS_FILE], folder)
        return tuple(_stated(folder).get("protected_paths", ()))


def _stated(root: Path) -> dict[str, Any]:
    if not (root / SETTINGS_FILE).exists():
        return {}
    from autopr_shell.settings_sources import from_file  # it loads pydantic

    return from_file(root / SETTINGS_FILE)


def _copy(git: Git, entries: Mapping[str, Entry], paths: Iterable[str], folder: Path) -> None:
    present = (path for path in paths if path in entries and entries[path].is_file and is_ordinary(path))
    blobs = {path: entries[path].sha for path in present}
    size_of = sizes(git, list(blobs.values()))
    small = {path: sha for path, sha in blobs.items() if size_of[sha] <= MAX_TEXT_BYTES}
    for path, content in zip(small, contents(git, list(small.values())), strict=True):
        write_bytes(folder / path, content)
