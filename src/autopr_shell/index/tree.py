"""The files of a commit."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from autopr_core.errors.locate import RepositoryTooLarge
from autopr_core.locate.documents import MAX_FILE_BYTES, Document, decoded, role_of, summarise
from autopr_core.text import count
from autopr_shell.failure import Failed
from autopr_shell.git import Git
from autopr_shell.index.store import Store
from autopr_shell.progress import Progress

MAX_FILES = 250_000
MAX_BYTES = 1_000_000_000
_BATCH_BYTES = 4_000_000
_BATCHES_AHEAD = 4


def read_documents(git: Git, commit: str, store: Store) -> list[Document]:
    listing = git.run("ls-tree", "-r", "-z", "--full-tree", commit).split("\0")
    # A key is "BLOB\tPATH". The mode leaves out links and submodules.
    keys = [entry.split(" ", 2)[2] for entry in listing if entry.startswith("100")]
    if len(keys) > MAX_FILES:
        raise Failed(RepositoryTooLarge(f"{MAX_FILES:,} files"))
    rows = store.get("files", keys, lambda missing: _summarise(git, missing, store))
    documents = [Document._make(row) for row in rows.values() if row]
    attributes = (row for key, row in rows.items() if key.endswith(".gitattributes"))
    # One that says it is generated has no row, so it is not known what it marks.
    may_mark = any(not row or "linguist" in Document._make(row).words for row in attributes)
    marked = _marked_generated(git, documents) if may_mark else set()
    return [document for document in documents if document.path not in marked]


def read_texts(git: Git, documents: Sequence[Document]) -> dict[str, str]:
    """By path, in the order given. Data files have no text."""
    blobs = dict(_contents(git, [document.blob for document in documents if document.lines]))
    return {document.path: decoded(blobs.get(document.blob, b"")) for document in documents}


def _summarise(git: Git, keys: Sequence[str], store: Store) -> dict[str, Any]:
    rows: dict[str, Any] = {}
    to_read: dict[str, list[tuple[str, str]]] = {}

    def add(path: str, blob: str, role: str | None, data: bytes) -> None:
        document = summarise(path, blob, role, data) if role else None
        rows[f"{blob}\t{path}"] = document and tuple(document)

    for key in keys:
        blob, path = key.split("\t", 1)
        if (role := role_of(path)) and role != "data":
            to_read.setdefault(blob, []).append((path, role))
        else:
            add(path, blob, role, b"")

    sizes = _sizes(git, to_read)
    small = {blob: size for blob, size in sizes.items() if size <= MAX_FILE_BYTES}
    if sum(small.values()) > MAX_BYTES:
        raise Failed(RepositoryTooLarge(f"{MAX_BYTES // 10**9} GB of text"))
    for blob in sizes.keys() - small.keys():
        for path, _ in to_read[blob]:
            add(path, blob, None, b"")
    for blob, data in _read_ahead(git, small):
        for path, role in to_read[blob]:
            add(path, blob, role, data)
    if absent := len(keys) - len(rows):
        message = f"Skipped {count(absent, 'file')} whose content this clone lacks."
        store.report(Progress("locate", message, warning=True))
    return rows


def _sizes(git: Git, blobs: Iterable[str]) -> dict[str, int]:
    """Of those that are here. In a partial clone cat-file would download the others, one by one."""
    wanted = "".join(f"{blob}\n" for blob in blobs)
    options = ("--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any", "--stdin")
    listing = git.run(
        "cat-file", "--batch-check", "--buffer", stdin=git.run("rev-list", *options, stdin=wanted)
    )
    return {blob: int(size) for blob, size in re.findall(r"(\w+) blob (\d+)", listing)}


def _read_ahead(git: Git, sizes: Mapping[str, int]) -> Iterator[tuple[str, bytes]]:
    """In batches, to bound memory. git unpacks the next ones while the caller works on this one."""
    batches: dict[int, list[str]] = {}
    total = 0
    for blob, size in sizes.items():
        total += size
        batches.setdefault(total // _BATCH_BYTES, []).append(blob)
    with ThreadPoolExecutor(1) as pool:
        coming: deque[Future[list[tuple[str, bytes]]]] = deque()
        for batch in batches.values():
            coming.append(pool.submit(list, _contents(git, batch)))
            if len(coming) > _BATCHES_AHEAD:
                yield from coming.popleft().result()
        for future in coming:
            yield from future.result()


def _contents(git: Git, blobs: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    output = git.run_bytes("cat-file", "--batch", "--buffer", stdin="\n".join(blobs).encode())
    position = 0
    for blob in blobs:
        start = output.index(b"\n", position) + 1
        header = output[position:start].split()
        position = start
        if header[1] == b"blob":
            position += int(header[2]) + 1
            yield blob, output[start : position - 1]


def _marked_generated(git: Git, documents: Sequence[Document]) -> set[str]:
    paths = "".join(f"{document.path}\0" for document in documents)
    marks = git.run("check-attr", "-z", "--stdin", "linguist-generated", "linguist-vendored", stdin=paths)
    return {
        path for path, value in re.findall(r"([^\0]*)\0[^\0]*\0([^\0]*)\0", marks) if value in ("set", "true")
    }
