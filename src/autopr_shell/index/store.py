"""The cache: one file for each repository and subject, which holds values by the content they came from."""

import marshal
import os
import sys
import tempfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any, Self

from autopr_core import secrets
from autopr_core.changes import files, kinds
from autopr_core.locate import documents, meaning, outline, words
from autopr_shell.files import cache_dir
from autopr_shell.git import Git
from autopr_shell.permissions import PRIVATE_FILE_MODE, make_private_directory
from autopr_shell.progress import Progress, Report

_SPARE = 0.5  # entries kept for other commits, as a share of those in use
_MAKERS = [  # of what is cached: an edit to one outdates it
    *(Path(str(module.__file__)) for module in (documents, meaning, outline, words, kinds, files, secrets)),
    *sorted(Path(__file__).parent.glob("*.py")),
]
# Read once, so that a server which outlives an upgrade cannot pass its values off as the new code's.
_VERSION = zlib.crc32(b"".join([*map(Path.read_bytes, _MAKERS), os.fsencode(sys.version)]))


@dataclass(frozen=True)
class Store:
    folder: Path
    report: Report

    @classmethod
    def of(cls, git: Git, report: Report) -> Self:
        """Shared by all the work trees of a repository."""
        objects = (git.directory / git.run("rev-parse", "--git-common-dir").removesuffix("\n")).resolve()
        return cls(cache_dir() / "index" / sha256(bytes(objects)).hexdigest()[:16], report)

    def get(
        self, subject: str, keys: Sequence[str], build: Callable[[list[str]], Mapping[str, Any]]
    ) -> dict[str, Any]:
        """Values in the order of `keys`. `build` makes the missing ones, and may leave some out."""
        known = self._load(subject)
        missing = [key for key in keys if key not in known]
        built = build(missing) if missing else {}
        known |= built
        found = {key: known.pop(key) for key in keys if key in known}
        if built:
            self._save(subject, found | dict(islice(known.items(), int(len(found) * _SPARE))))
        return found

    def _load(self, subject: str) -> dict[str, Any]:
        with suppress(OSError), (self.folder / subject).open("rb") as file:
            seal, data = file.read(4), file.read()
            if seal == _seal(data):
                return dict(marshal.loads(data))
        return {}

    def _save(self, subject: str, values: Mapping[str, Any]) -> None:
        """By renaming, so that another run sees the old file or the new one and needs no lock."""
        data = marshal.dumps(dict(values))
        try:
            make_private_directory(self.folder)
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                with (partial := Path(scratch, subject)).open("wb") as file:
                    file.writelines([_seal(data), data])
                partial.chmod(PRIVATE_FILE_MODE)
                partial.replace(self.folder / subject)
        except OSError as error:
            message = f"The index was not saved in {self.folder} ({error.strerror}); set AUTOPR_CACHE_DIR."
            self.report(Progress("locate", message, warning=True))


def _seal(data: bytes) -> bytes:
    return zlib.crc32(data, _VERSION).to_bytes(4)
