"""Finds the results in a body whose hidden comment does not list them: 0.2.0 wrote it, or it is deleted."""

from collections.abc import Collection
from dataclasses import replace

from autopr_core.live_pr.blocks import Lines, content_hash, locate
from autopr_core.live_pr.record import Grade, Record, ResultRecord, Written
from autopr_core.live_pr.result_patterns import (
    EVIDENCE_START,
    INCOMPLETE_WARNING,
    RESULT_LINE,
    VERDICT_WARNING,
)
from autopr_core.live_pr.results import find_evidence_section, hash_line, strip_quote


def track_results(lines: Lines, record: Record) -> Record:
    """Return `record` with the results in `lines` listed, and taken out of its blocks."""
    if record.results:
        return record
    evidence_start = _find_evidence_start(lines)
    if evidence_start is None:
        return record

    spans = locate(lines, [block for block in record.blocks if not block.theirs])
    unedited = {index for span in spans.values() for index in range(*span)}
    warnings: dict[int, str] = {}
    evidence: dict[int, str] = {}
    for index, line in enumerate(lines):
        text = _find_generated_text(lines, index, unedited)
        if text and line.startswith(">"):
            warnings[index] = text
        elif text and index >= evidence_start:
            evidence[index] = text

    blocks = []
    for block in record.blocks:
        indices = range(*spans.get(block.key, (0, 0)))
        if remainder := _remove_from_block(block, lines, indices, {*warnings, *evidence}):
            blocks.append(remainder)
    results = ResultRecord(
        grade=_infer_grade(lines, unedited),
        warnings=tuple(map(hash_line, warnings.values())),
        evidence=tuple(map(hash_line, evidence.values())),
    )
    return replace(record, blocks=tuple(blocks), results=results)


def _find_evidence_start(lines: Lines) -> int | None:
    section = find_evidence_section(lines)
    start = 0 if section is None else section.start
    for index in range(start, len(lines)):
        if EVIDENCE_START.match(lines[index]):
            return index
    return None


def _find_generated_text(lines: Lines, index: int, unedited: Collection[int]) -> str | None:
    """Return the start of the line at `index` that is known to be a generated result."""
    text = strip_quote(lines[index])
    if match := RESULT_LINE.match(text):
        return match[0]
    if not (VERDICT_WARNING.match(text) or INCOMPLETE_WARNING.match(text)):
        return None
    if index in unedited:
        return text
    # The verdict is written twice, as an alert and under Evidence, so one copy confirms the other.
    is_quoted = lines[index].startswith(">")
    for line in lines:
        copy = strip_quote(line)
        if line.startswith(">") != is_quoted and VERDICT_WARNING.match(copy):
            shorter, longer = sorted((text, copy), key=len)
            return shorter if longer.startswith(shorter) else None
    return None


def _remove_from_block(
    block: Written, lines: Lines, indices: range, result_indices: Collection[int]
) -> Written | None:
    """Return `block`, which is at `indices`, without its leading results; None if nothing else is in it."""
    if not any(index in result_indices for index in indices):
        return block
    start = max(index for index in indices if index in result_indices) + 1
    while start < indices.stop and not lines[start].strip():
        start += 1
    remainder = lines[start : indices.stop]
    if not remainder:
        return None
    return replace(block, lines=len(remainder), hash=content_hash(remainder))


def _infer_grade(lines: Lines, unedited: Collection[int]) -> Grade | None:
    """Return None if the only warnings are in edited blocks, which 0.2.0 did not refresh."""
    all_texts = [strip_quote(line) for line in lines]
    current_texts = [all_texts[index] for index in unedited]
    if any(map(VERDICT_WARNING.match, current_texts)):
        return Grade.NOT_PASSED
    if any(map(VERDICT_WARNING.match, all_texts)):
        return None
    if any(map(INCOMPLETE_WARNING.match, current_texts)):
        return Grade.PASSED_WITH_WARNINGS
    return Grade.PASSED
