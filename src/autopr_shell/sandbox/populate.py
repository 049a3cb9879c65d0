"""Fills the sandbox's copy from the user's work tree: tracked files, and the allow-listed untracked ones."""

import os
import posixpath
import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autopr_core.gitignore import matches_patterns
from autopr_core.secrets import redact
from autopr_core.testing import untracked
from autopr_core.testing.visibility import folders_of, is_dotenv
from autopr_shell.git import Git
from autopr_shell.interrupts import pause
from autopr_shell.objects import SUBMODULE, entries_of
from autopr_shell.sandbox import copying

_SCRIPT_SOURCE_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".json")
_HEADER_SIZE = 500


@dataclass(frozen=True)
class CopyRequest:
    """The untracked files that the machine's settings ask for."""

    patterns: Sequence[str] = ()  # in .gitignore syntax
    command: str = ""  # the user's own test command, which may name an untracked script


def populate_copy(git: Git, tracked_paths: Collection[str], copy: Path, request: CopyRequest) -> None:
    """Copy `tracked_paths` and the allow-listed untracked files from the work tree of `git` into `copy`."""
    selector = _Selector(git.directory, set(tracked_paths), request)
    selector.add_submodules(git, "")
    selector.scan()
    directories, files = _group_by_directory(selector.files, selector.skipped_paths)
    for path in files:
        _copy_file(git.directory / path, copy / path)
    for path in selector.generated_files:
        _copy_redacted(git.directory / path, copy / path)
    copying.copy_paths([*directories, *selector.dependencies], git.directory, copy)
    for path in selector.dependencies:
        _remove_private_files(copy, path, request.patterns)


def _group_by_directory(files: set[str], skipped_paths: set[str]) -> tuple[set[str], list[str]]:
    """Return the outermost directories that hold only `files`, for cp to copy, and the other files."""
    mixed_directories = folders_of(skipped_paths)
    directories = set()
    other_files = []
    for path in files:
        outermost = path
        while posixpath.dirname(outermost) not in mixed_directories:
            outermost = posixpath.dirname(outermost)
        if outermost == path:
            other_files.append(path)
        else:
            directories.add(outermost)
    return directories, other_files


class _Selector:
    """Walks the work tree, without following links, and collects what the allow-list matches."""

    def __init__(self, root: Path, tracked_paths: set[str], request: CopyRequest) -> None:
        self._root = root
        self._tracked_paths = tracked_paths
        self._command_words = {word.removeprefix("./") for word in re.split(r"[\s;&|'\"=]+", request.command)}
        self._patterns = request.patterns
        self._build_settings: dict[str, str | None] = {}
        self.files: set[str] = set()
        self.generated_files: list[str] = []  # text into which a build can have written a secret
        self.dependencies: list[str] = []
        self.skipped_paths: set[str] = set()  # every entry that is neither in `files` nor walked into

    def add_submodules(self, git: Git, prefix: str) -> None:
        """Count the committed files of each checked-out submodule of `git` as tracked."""
        if not (git.directory / ".gitmodules").is_file() and not prefix:
            return
        for path, entry in entries_of(git, "HEAD").items():
            if entry.mode == SUBMODULE and (git.directory / path / ".git").exists():
                self.add_submodules(replace(git, directory=git.directory / path), f"{prefix}{path}/")
            elif prefix and not is_dotenv(path):
                self._tracked_paths.add(prefix + path)

    def scan(self) -> None:
        script_outputs = []
        withheld_modules = set()
        for path in self._walk():
            if path in self._tracked_paths or self._is_allowed(path):
                self.files.add(path)
            elif untracked.is_generated_code(path, partial(_read_head, self._root / path)):
                self.generated_files.append(path)
            elif untracked.is_script_output(path, self._read_build_settings):
                script_outputs.append(path)
            elif path.endswith(_SCRIPT_SOURCE_SUFFIXES):
                withheld_modules.add(untracked.get_module_name(path))
        # The compiled form of an ignored config.ts holds the same values.
        withheld_modules -= {untracked.get_module_name(path) for path in self._tracked_paths}
        for path in script_outputs:
            if untracked.get_module_name(path) not in withheld_modules:
                self.generated_files.append(path)
        self.skipped_paths -= self.files

    def _walk(self) -> Iterator[str]:
        """Yield each file and link that is not below a dependency directory, and record those directories."""
        tracked_directories = folders_of(self._tracked_paths)
        pending = [""]
        while pending:
            pause()
            prefix = pending.pop()
            for entry in _list_directory(self._root / prefix):
                path = prefix + entry.name
                is_tracked = path in self._tracked_paths or path in tracked_directories
                self.skipped_paths.add(path)
                if entry.name in (".git", "__pycache__"):
                    continue
                if not is_tracked and self._is_dependency(path, entry):
                    self.dependencies.append(path)
                elif entry.is_dir(follow_symlinks=False):
                    self.skipped_paths.remove(path)
                    pending.append(f"{path}/")
                elif entry.is_symlink() or entry.is_file():
                    yield path

    def _is_dependency(self, path: str, entry: os.DirEntry[str]) -> bool:
        if untracked.is_dependency(path, self._tracked_paths):
            return True
        markers = (f"{entry.path}/{marker}" for marker in untracked.ENVIRONMENT_MARKERS)
        return entry.is_dir() and any(map(os.path.lexists, markers))

    def _is_allowed(self, path: str) -> bool:
        if matches_patterns(path, self._patterns) or untracked.is_build_artifact(path):
            return True
        return path in self._command_words and not is_dotenv(path)

    def _read_build_settings(self, directory: str) -> str | None:
        if directory not in self._build_settings:
            paths = {posixpath.join(directory, name) for name in ("package.json", "tsconfig.json")}
            contents = [copying.read(self._root / path) or b"" for path in paths & self._tracked_paths]
            self._build_settings[directory] = (
                b"".join(contents).decode(errors="replace") if contents else None
            )
        return self._build_settings[directory]


def _read_head(file: Path) -> bytes:
    with suppress(OSError), file.open("rb") as stream:
        return stream.read(_HEADER_SIZE)
    return b""


def _copy_redacted(source: Path, target: Path) -> None:
    content = copying.read(source)
    if content is not None:
        _copy_file(source, target)
        text = content.decode(errors="surrogateescape")
        redacted_text = redact(text)
        if redacted_text != text:
            target.write_bytes(redacted_text.encode(errors="surrogateescape"))


def _list_directory(directory: Path) -> list[os.DirEntry[str]]:
    """Return no entries for an unreadable `directory`, such as a container's volume."""
    with suppress(PermissionError, FileNotFoundError), os.scandir(directory) as entries:
        return list(entries)
    return []


def _copy_file(source: Path, target: Path) -> None:
    pause()
    target.parent.mkdir(parents=True, exist_ok=True)
    with suppress(PermissionError, FileNotFoundError):
        shutil.copy2(source, target, follow_symlinks=False)


def _remove_private_files(copy: Path, dependency: str, patterns: Sequence[str]) -> None:
    if not copying.is_folder(copy / dependency):
        return
    names = [entry.name for entry in _list_directory(copy / dependency)]
    for name in names:
        path = f"{dependency}/{name}"
        if untracked.is_foreign_entry(dependency, names, name) and not matches_patterns(path, patterns):
            copying.remove(copy / path)
    for directory, subdirectories, files in copying.walk_unlocking(copy / dependency):
        prefix = directory.removeprefix(f"{copy}/")
        for name in subdirectories + files:
            path = f"{prefix}/{name}"
            is_private = untracked.is_private_in_dependency(path) or (is_dotenv(path) and name in files)
            if is_private and not matches_patterns(path, patterns):
                copying.remove(copy / path)
    for script in (copy / dependency).glob("bin/activate*"):
        content = copying.read(script)
        if content:
            copying.remove(script)
            script.write_text(untracked.remove_user_variables(content.decode(errors="replace")))
