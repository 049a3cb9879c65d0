"""The base commit with the model's edits on top. Read from git objects, so no ignored file is in reach."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from autopr_core.edits import apply_reply, paths_in, renames_in, safe_path
from autopr_core.errors.edits import EditRefused
from autopr_core.secrets import holds_secrets
from autopr_core.solving.policy import MAX_FILES, adds_secret, first_protected
from autopr_core.testing.values import Edited
from autopr_shell.credentials import known_secrets
from autopr_shell.failure import Failed, require
from autopr_shell.git import Git
from autopr_shell.objects import EXECUTABLE, LINK, PLAIN, SUBMODULE, Entry, entries_of

MAX_FILE_BYTES = 2_000_000


@dataclass
class Draft:
    git: Git  # a staging area
    base: str
    protected: Sequence[str]
    edits: dict[str, Edited | None] = field(default_factory=dict)
    _blobs: dict[str, str] = field(default_factory=dict)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return entries_of(self.git, self.base)

    def paths(self) -> list[str]:
        return [path for path in {**self.entries, **self.edits} if self.edits.get(path, True)]

    def text(self, path: str) -> str | None:
        """None if there is no such file. Refuses whatever is not an ordinary text file."""
        if safe_path(path) != path or holds_secrets(path):
            raise Failed(EditRefused(path, "this path is outside the repository, or may hold secrets"))
        if path in self.edits:
            return (
                None
                if (edited := self.edits[path]) is None
                else edited.content.decode(errors="surrogateescape")
            )
        if not (entry := self.entries.get(path)):
            return None
        if entry.sha not in self._blobs:
            if entry.mode == SUBMODULE or int(self.git.run("cat-file", "-s", entry.sha)) > MAX_FILE_BYTES:
                raise Failed(EditRefused(path, "it is a submodule, or too large"))
            self._blobs[entry.sha] = self.git.run("cat-file", "blob", entry.sha)
        text = self._blobs[entry.sha]
        if entry.mode == LINK:
            raise Failed(EditRefused(path, f"it is a symbolic link to {text}; use the file that it leads to"))
        if "\0" in text or text.startswith("version https://git-lfs"):
            raise Failed(EditRefused(path, "it is binary, or kept in Git LFS"))
        return text

    def apply(self, reply: str) -> list[str]:
        """All of a reply's edits or none. Returns the paths that changed."""
        texts = {path: text for path in paths_in(reply) if (text := self.text(path)) is not None}
        changed = require(apply_reply(texts, reply, known_secrets()))
        self.write(changed, renames_in(reply))
        return list(changed)

    def write(self, changed: Mapping[str, str | None], renames: Mapping[str, str]) -> None:
        if path := first_protected(changed, self.protected):
            raise Failed(EditRefused(path, "it is protected, so solve the issue without changing it"))
        edits, after = (
            dict(self.edits),
            {*self.paths(), *changed} - {p for p, t in changed.items() if t is None},
        )
        for path, text in changed.items():
            origin = renames.get(path, path)
            if text is not None:
                self._check_place(path, after)
                _check_secrets(path, self.text(origin) or "", text)
            edits[path] = (
                None if text is None else Edited(text.encode(errors="surrogateescape"), self._runs(origin))
            )
        edits = {path: edited for path, edited in edits.items() if edited or path in self.entries}
        if len(edits) > MAX_FILES:
            raise Failed(EditRefused("", f"a fix may change at most {MAX_FILES} files"))
        self.edits = edits

    def tree(self) -> str:
        rows = []
        for path, edited in self.edits.items():
            if edited:
                sha = self.git.run_bytes("hash-object", "-w", "--no-filters", "--stdin", stdin=edited.content)
                rows.append(f"{EXECUTABLE if edited.executable else PLAIN} {sha.decode().strip()}\t{path}\0")
            else:
                rows.insert(0, f"0 {self.entries[path].sha}\t{path}\0")
        self.git.run("read-tree", self.base)
        self.git.run("update-index", "-z", "--index-info", stdin="".join(rows))
        return self.git.run("write-tree").strip()

    def _runs(self, path: str) -> bool:
        if edited := self.edits.get(path):
            return edited.executable
        return path in self.entries and self.entries[path].mode == EXECUTABLE

    def _check_place(self, path: str, after: set[str]) -> None:
        if blocker := next(
            (str(parent) for parent in PurePosixPath(path).parents if str(parent) in after), None
        ):
            raise Failed(EditRefused(path, f"{blocker} is a file, a link or a submodule, not a folder"))
        if path in self.entries:
            return
        if any(
            other.startswith(f"{path}/") or (other != path and other.casefold() == path.casefold())
            for other in after
        ):
            raise Failed(EditRefused(path, "a folder has that name, or a file has it in another letter case"))
        if self.git.run("check-attr", "-z", "filter", "--", path).endswith("\0lfs\0"):
            raise Failed(EditRefused(path, "such files are kept in Git LFS"))


def _check_secrets(path: str, old: str, new: str) -> None:
    if adds_secret(old.split("\n"), new.split("\n"), ()):
        raise Failed(
            EditRefused(path, "it adds what has the shape of a real token or key; use a plain dummy")
        )
