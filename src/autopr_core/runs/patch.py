"""Splits a patch that git wrote into files, and a file's part into numbered lines."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Change = Literal["modified", "added", "deleted", "renamed"]
LineKind = Literal["hunk", "context", "added", "removed", "note"]

_KINDS: dict[str, LineKind] = {"@": "hunk", " ": "context", "+": "added", "-": "removed", "\\": "note"}
_CHANGES: dict[str, Change] = {"new file": "added", "deleted file": "deleted", "rename to": "renamed"}
_UNSEEN = {"Cc", "Cf", "Zl", "Zp"}


@dataclass(frozen=True)
class FileDiff:
    path: str
    old_path: str | None  # of a file that was renamed
    change: Change
    added: int
    removed: int
    patch: str


@dataclass(frozen=True)
class Line:
    kind: LineKind
    old: int | None
    new: int | None
    text: str


def split_patch(patch: bytes) -> list[FileDiff]:
    return [_file(part) for part in re.split(r"(?m)^(?=diff --git )", patch.decode(errors="replace")) if part]


def lines_of(file: FileDiff) -> Iterator[Line]:
    head, hunks = _parts(file.patch)
    for note in re.findall(
        r"(?m)^(?:old mode \d+|new mode \d+|new file mode 100755|GIT binary patch)$", head
    ):
        yield Line("note", None, None, note)
    old = new = 0
    for line in hunks.split("\n")[:-1]:
        kind = _KINDS.get(line[:1], "context")
        if kind == "hunk":
            old, new = (int(number) - 1 for number in re.findall(r" [-+](\d+)", line)[:2])
        in_old, in_new = kind in ("context", "removed"), kind in ("context", "added")
        old, new = old + in_old, new + in_new
        text = line if kind == "hunk" else line[1:]
        yield Line(kind, old if in_old else None, new if in_new else None, text)


def spelled_out(text: str) -> str:
    """What is approved must be what was seen, so characters that hide or reorder text are named."""

    def spell(match: re.Match[str]) -> str:
        found = match[0]
        return f"<U+{ord(found):04X}>" if unicodedata.category(found) in _UNSEEN else found

    return re.sub(r"[^\t\n -~]", spell, text.replace("\r", "␍"))


def _file(text: str) -> FileDiff:
    head, hunks = _parts(text)
    names = head.partition("\n")[0].removeprefix("diff --git ")
    renamed = [_unquoted(name) for name in re.findall(r"(?m)^rename (?:from|to) (.+)", head)]
    # Names may hold spaces, but short of a rename the two are the same.
    old_path, path = renamed or (None, _unquoted(names[len(names) // 2 + 1 :]).removeprefix("b/"))
    change: Change = next((change for mark, change in _CHANGES.items() if f"\n{mark} " in head), "modified")
    return FileDiff(path, old_path, change, hunks.count("\n+"), hunks.count("\n-"), text)


def _parts(text: str) -> tuple[str, str]:
    head, found, hunks = text.partition("\n@@ ")
    return head, f"@@ {hunks}" if found else ""


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    return name[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
