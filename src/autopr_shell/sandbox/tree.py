"""Keeps the copy equal to the base plus some edits, whatever a command did to it in between."""

import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from autopr_core.errors.sandbox import UnplaceableEdit
from autopr_core.testing.untracked import is_build_cache
from autopr_core.testing.values import Edited
from autopr_core.testing.visibility import folders_of, is_ordinary
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.objects import EXECUTABLE, LINK, Entry, contents
from autopr_shell.sandbox.copying import is_direct, make_folder, read_plain, remove, status

_LFS_POINTER = b"version https://git-lfs"


class Tree:
    def __init__(self, git: Git, base: Mapping[str, Entry], copy: Path) -> None:
        if odd := next((path for path in base if not is_ordinary(path)), None):
            raise Failed(UnplaceableEdit(odd))
        self._git, self._base, self._copy = git, base, copy
        self._untracked = {".git"}  # what the user or the set-up put beside the tracked files
        self._placed: dict[str, tuple[Entry | Edited, object]] = {}
        self._modified: dict[str, int] = {}

    def reset(self) -> None:
        """Turns a fresh copy of the work tree into the base. Files that match keep their build caches."""
        self._note_untracked()
        for path, blob in self._base.items():
            file = f"{self._copy}/{path}"
            if (
                blob.mode != LINK
                and (found := status(file))
                and (content := read_plain(file, found)) is not None
            ):
                self._modified[path] = int(found.st_mtime)
                if bool(found.st_mode & 0o100) == (blob.mode == EXECUTABLE) and blob.matches(content):
                    self._placed[path] = blob, _fingerprint(found)
        self._place_stale(self._base)

    def list_persistent_paths(self) -> list[str]:
        """Return the untracked paths that `show` keeps, except for the read-only git directory."""
        strays = self._strays(folders_of(self._base), self._base)
        caches = {stray for _, stray in strays if is_build_cache(stray, self._base)}
        return sorted((self._untracked | caches) - {".git"})

    def remove_new_paths(self) -> None:
        """Remove every path, build caches included, that neither the base nor the setup created."""
        for _, stray in list(self._strays(folders_of(self._base), self._base)):
            remove(self._copy / stray)

    def keep_untracked(self) -> None:
        """Shows the base. From now on, whatever else is in the copy stays."""
        self._note_untracked()
        self.show({})

    def show(self, edits: Mapping[str, Entry | Edited | None]) -> None:
        merged: dict[str, Entry | Edited | None] = {**self._base, **edits}
        wanted = {path: source for path, source in merged.items() if source}
        folders = folders_of(wanted)
        if refused := {path for path in edits if not is_ordinary(path)} | (folders & wanted.keys()):
            raise Failed(UnplaceableEdit(min(refused)))
        for folder, stray in list(self._strays(folders, wanted)):
            if self._untracked.isdisjoint(folders_of([f"{folder}/"])) and not is_build_cache(stray, wanted):
                remove(self._copy / stray)
        for path in (self._placed.keys() | edits.keys()) - wanted.keys() - folders:
            self._discard(path)
        self._place_stale(wanted)

    def _note_untracked(self) -> None:
        self._untracked |= {stray for _, stray in self._strays(folders_of(self._base), self._base)}

    def _strays(self, folders: set[str], files: Mapping[str, object]) -> Iterator[tuple[str, str]]:
        """Makes each of `folders` a real one, and lists what else is in it. pathlib is too slow for this."""
        for folder in sorted(folders):  # parents first, so that none of them is a link
            make_folder(place := f"{self._copy}/{folder}")
            for name in os.listdir(place):  # noqa: PTH208
                path = f"{folder}/{name}" if folder else name
                if not (path in files or path in folders or path in self._untracked):
                    yield folder, path

    def _place_stale(self, wanted: Mapping[str, Entry | Edited]) -> None:
        stale = {
            path: source
            for path, source in wanted.items()
            if self._placed.get(path) != (source, _fingerprint(status(f"{self._copy}/{path}")))
        }
        committed = contents(
            self._git, [source.sha for source in stale.values() if isinstance(source, Entry)]
        )
        for path, source in stale.items():
            if isinstance(source, Edited):
                self._write(path, source.content, source.executable)
            elif source.mode == LINK:
                remove(self._copy / path)
                (self._copy / path).symlink_to(os.fsdecode(next(committed)))
            else:
                content = next(committed)
                is_fetched = content.startswith(_LFS_POINTER) and path not in self._placed
                if not (is_fetched and status(self._copy / path)):
                    self._write(path, content, source.mode == EXECUTABLE)
            self._placed[path] = source, _fingerprint(status(self._copy / path))

    def _write(self, path: str, content: bytes, executable: bool) -> None:
        file = self._copy / path
        remove(file)
        file.write_bytes(content)
        file.chmod(0o755 if executable else 0o644)
        # Python trusts bytecode whose source has the same size and the same whole second.
        moment = max(time.time(), self._modified.get(path, 0) + 1)
        os.utime(file, (moment, moment))
        self._modified[path] = int(moment)

    def _discard(self, path: str) -> None:
        self._placed.pop(path, None)
        if is_direct(self._copy / path) and status(self._copy / path):
            make_folder((self._copy / path).parent)
            remove(self._copy / path)


def _fingerprint(found: os.stat_result | None) -> object:
    return found and (found.st_ino, found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
