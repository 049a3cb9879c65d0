"""Maps the `[REDACTED]` placeholders in an edit back to the values that the file holds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autopr_core.edits.steps import Refusal
from autopr_core.secrets import REDACTED, find_secret_spans, redact

UNKNOWN_PLACEHOLDER = (
    f"{REDACTED} stands for a secret, and it is unclear which one is meant. Keep it on its own line, "
    "under the same name, and use a dummy value in new code."
)
_IDENTICAL_LINES = (
    f"Several lines read the same but hold different values behind {REDACTED}. "
    "Use smaller blocks, with at most one of them in each."
)
_LONGEST_LABEL = 200
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class MaskedLine:
    """A line as the model sees it, and the value behind each of its placeholders."""

    text: str
    values: tuple[str, ...] = ()

    @property
    def has_secret(self) -> bool:
        return any(value != REDACTED for value in self.values)


def mask_lines(lines: Sequence[str], known_secrets: Iterable[str]) -> list[MaskedLine]:
    """Redact a whole file. A placeholder that the file itself contains stands for itself."""
    text = "\n".join(lines)
    spans = iter(find_secret_spans(text, known_secrets))
    span = next(spans, None)
    masked = []
    position = 0
    for line in lines:
        line_end = position + len(line)
        parts: list[str] = []
        values: list[str] = []
        while span and span[0] < line_end:
            parts.append(text[position : span[0]])
            values += [REDACTED] * parts[-1].count(REDACTED)
            values.append(text[span[0] : span[1]])
            position = span[1]
            span = next(spans, None)
        parts.append(text[position:line_end])
        values += [REDACTED] * parts[-1].count(REDACTED)
        masked.append(MaskedLine(REDACTED.join(parts), tuple(values)))
        position = line_end + 1
    return masked


def adds_placeholder(old_text: str, new_text: str) -> bool:
    return new_text.count(REDACTED) > old_text.count(REDACTED)


def restore_secrets(
    matched: Sequence[MaskedLine], old: Sequence[str], new: Sequence[str], known_secrets: Iterable[str]
) -> tuple[list[str], list[str]]:
    """Return `old` and `new` with real values for their placeholders. `matched` is what `old` matched."""
    quoted = {
        index: masked
        for index, (line, masked) in enumerate(zip(old, matched, strict=True))
        if REDACTED in line and line.count(REDACTED) == len(masked.values)
    }
    if not any(masked.has_secret for masked in quoted.values()):
        return list(old), list(new)

    restored_old = list(old)
    for index, masked in quoted.items():
        restored_old[index] = _fill_placeholders(old[index], masked.values)

    restored_new = list(new)
    origins = _pair_unchanged_lines(quoted, old, new)
    for index, origin in origins.items():
        restored_new[index] = _fill_placeholders(new[index], quoted[origin].values)

    changed = [index for index, line in enumerate(new) if REDACTED in line and index not in origins]
    kept = set(origins.values())
    dropped = [masked for index, masked in quoted.items() if index not in kept]
    values = _resolve_placeholders([new[index] for index in changed], dropped, quoted.values())
    for index, line_values in zip(changed, values, strict=True):
        restored_new[index] = _fill_placeholders(new[index], line_values)

    remasked = mask_lines(restored_new, known_secrets)
    for index, line_values in zip(changed, values, strict=True):
        _refuse_exposure(new[index], line_values, remasked[index])
    return restored_old, restored_new


def _pair_unchanged_lines(
    quoted: dict[int, MaskedLine], old: Sequence[str], new: Sequence[str]
) -> dict[int, int]:
    """Map the index of each redacted line in `new` that `old` also has to its index in `old`."""
    old_indices = defaultdict(list)
    for index in quoted:
        old_indices[old[index].strip()].append(index)
    ambiguous = {
        text for text, indices in old_indices.items() if len({quoted[index].values for index in indices}) > 1
    }
    _refuse_reordering(ambiguous, [line.strip() for line in old], [line.strip() for line in new])

    origins = {}
    seen = Counter[str]()
    for index, line in enumerate(new):
        text = line.strip()
        if candidates := old_indices.get(text):
            origins[index] = candidates[min(seen[text], len(candidates) - 1)]
            seen[text] += 1
    return origins


def _refuse_reordering(ambiguous: set[str], old: Sequence[str], new: Sequence[str]) -> None:
    """Only position tells the `ambiguous` lines apart, so they must keep their count and their order."""
    old_counts = Counter(old)
    new_counts = Counter(new)
    kept = {text for text in ambiguous if new_counts[text]}
    if not kept:
        return
    anchors = {text for text in old_counts if text and old_counts[text] == new_counts[text] == 1}
    tracked = kept | anchors
    if [text for text in old if text in tracked] != [text for text in new if text in tracked]:
        raise Refusal(_IDENTICAL_LINES)


def _resolve_placeholders(
    lines: Sequence[str], dropped: Sequence[MaskedLine], quoted: Iterable[MaskedLine]
) -> list[list[str]]:
    """Return the value of each placeholder in the changed `lines`.

    The word before a placeholder identifies it. A single one may also be renamed.
    """
    dropped_values = _group_values_by_label(dropped)
    quoted_values = _group_values_by_label(quoted)
    labels = [_get_labels(line) for line in lines]
    new_labels = [label for line_labels in labels for label in line_labels]
    unknown_count = sum(label not in quoted_values for label in new_labels)
    orphans = {value for label in dropped_values.keys() - new_labels for value in dropped_values[label]}

    def resolve(label: str) -> str:
        candidates = dropped_values.get(label) or quoted_values.get(label) or orphans
        if len(candidates) != 1 or unknown_count > 1:
            raise Refusal(UNKNOWN_PLACEHOLDER)
        return next(iter(candidates))

    return [list(map(resolve, line_labels)) for line_labels in labels]


def _group_values_by_label(lines: Iterable[MaskedLine]) -> dict[str, set[str]]:
    values: dict[str, set[str]] = {}
    for line in lines:
        for label, value in zip(_get_labels(line.text), line.values, strict=False):
            values.setdefault(label, set()).add(value)
    return values


def _get_labels(line: str) -> list[str]:
    """Return the last word before each placeholder in `line`."""
    labels = []
    for part in line.split(REDACTED)[:-1]:
        words = _WORD.findall(part[-_LONGEST_LABEL:])
        labels.append(words[-1] if words else "")
    return labels


def _refuse_exposure(line: str, values: Sequence[str], remasked: MaskedLine) -> None:
    """Refuse to move a secret to where redaction would miss it, since the next prompt would contain it."""
    if Counter(values) - Counter(remasked.values):
        raise Refusal(
            f"The line {redact(line)[:80]!r} would no longer mark {REDACTED} as a secret. "
            "Keep it assigned to a name such as `password`."
        )


def _fill_placeholders(line: str, values: Sequence[str]) -> str:
    first, *rest = line.split(REDACTED)
    return first + "".join(value + part for value, part in zip(values, rest, strict=True))
