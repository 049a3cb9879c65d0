"""Turns a diff into what a model may see: nothing useless, nothing secret, and a fair share for each file."""

from collections.abc import Iterable, Mapping, Sequence

from autopr_core.changes.files import FileChange, affordable, by_importance
from autopr_core.changes.kinds import Kind, kind_of
from autopr_core.secrets import holds_secrets, redact
from autopr_core.text import one_line, printable

MAX_FILES = 100
_SMALLEST_SHARE = 400  # characters; less than this shows too little of a file to be worth sending
_SOURCE_SHARES = 3
_MARGIN = 4_000  # characters redacted past a cut, so that a secret across it is seen whole
_UNSURE_END = 500
_LONGEST_CHARACTER = 4  # bytes
_CUT = "\n[the rest of this file's diff is left out]"


def why_withheld(file: FileChange) -> str | None:
    reasons = {
        "submodule": file.submodule,
        "binary": file.binary,
        "may hold secrets": holds_secrets(file.path) or holds_secrets(file.old_path or ""),
        "generated": file.kind is Kind.GENERATED,
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def worth_showing(files: Sequence[FileChange]) -> list[FileChange]:
    useful = [file for file in files if file.churn and not why_withheld(file)]
    return affordable(by_importance(useful)[:MAX_FILES])


def split_patch(patch: bytes, most: int) -> list[str]:
    """The hunks of each file, in git's order: enough of them for `sanitise` to give `most` characters."""
    hunks: list[bytes] = []
    header = None
    for piece in (b"\n" + patch).split(b"\ndiff --git ")[1:]:
        previous, header = header, piece[: piece.find(b"\n")]
        if header != previous:  # a file that changes type is shown twice under one header
            hunks.append(b"")
        if (start := piece.find(b"\n@@")) >= 0:
            hunks[-1] += piece[start : start + (most + _MARGIN) * _LONGEST_CHARACTER]
    return [each[1:].decode(errors="replace") for each in hunks]


def sanitise(
    patches: Mapping[str, str], known_secrets: Iterable[str], per_file: int, total: int
) -> dict[str, str]:
    """`patches` maps each path to its hunks. Redacting is slow, so it stops soon past what `fit` shows."""
    secrets = list(known_secrets)
    texts = {path: printable(p) for path, p in patches.items() if "version https://git-lfs" not in p[:200]}
    clean = {}
    for path, shown in _fitted(texts, per_file, total).items():
        text = redact(texts[path][: (end := len(shown) + _MARGIN)], secrets).rstrip("\n")
        # Redacting can shrink a text until its end shows, which may be part of a secret.
        clean[path] = text if len(texts[path]) <= end else text[:-_UNSURE_END] + _CUT
    return clean


def fit(patches: Mapping[str, str], per_file: int, total: int) -> str:
    """Small files are shown whole. The large ones split what is left, source getting three shares."""
    return "\n".join(filter(None, _fitted(patches, per_file, total).values()))


def _fitted(patches: Mapping[str, str], per_file: int, total: int) -> dict[str, str]:
    chosen = list(patches)[: max(total // _SMALLEST_SHARE, 1)]
    texts = {path: f"--- {one_line(path)}\n{patches[path]}" for path in chosen}
    weights = {path: _SOURCE_SHARES if kind_of(path) is Kind.SOURCE else 1 for path in chosen}
    left, shares = total - len(texts), sum(weights.values())
    for path in sorted(chosen, key=lambda path: min(len(texts[path]), per_file) / weights[path]):
        texts[path] = _cut(texts[path], min(per_file, left * weights[path] // shares))
        left, shares = left - len(texts[path]), shares - weights[path]
    return texts


def _cut(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    if limit <= len(_CUT):
        return ""
    kept = text[: limit - len(_CUT)]
    whole_lines = kept.rpartition("\n")[0]
    return (whole_lines if len(whole_lines) > len(kept) // 2 else kept) + _CUT
