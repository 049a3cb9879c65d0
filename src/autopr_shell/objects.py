"""Reads a commit's files from git's objects, as committed: no filter of the repository runs."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from autopr_shell.git import Git

PLAIN, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"
_BATCH = 200


class Entry(NamedTuple):
    mode: str
    sha: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    def matches(self, content: bytes) -> bool:
        algorithm = "sha1" if len(self.sha) == 40 else "sha256"
        return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest() == self.sha


def entries_of(git: Git, commit: str, *only: str) -> dict[str, Entry]:
    listing = git.run("ls-tree", "-r", "-z", "--full-tree", commit, *only)
    rows = re.findall(r"(\d+) \w+ (\w+)\t([^\0]*)\0", listing)
    return {path: Entry(mode, sha) for mode, sha, path in rows}


def sizes(git: Git, blobs: Sequence[str]) -> dict[str, int]:
    listing = git.run("cat-file", "--batch-check", stdin="".join(f"{sha}\n" for sha in blobs))
    return {sha: int(size) for sha, size in re.findall(r"(\w+) blob (\d+)", listing)}


def contents(git: Git, blobs: Sequence[str]) -> Iterator[bytes]:
    """One in memory at a time. git passes a large one on without loading it."""
    git = git.configured(("core.bigFileThreshold", "16m"))
    for start in range(0, len(blobs), _BATCH):
        batch = blobs[start : start + _BATCH]
        with git.stream("cat-file", "--batch", stdin="".join(f"{sha}\n" for sha in batch)) as reply:
            for header in islice(reply, len(batch)):
                size = int(header.split()[2])
                if len(content := reply.read(size)) == size and reply.read(1):  # else git has failed
                    yield content
