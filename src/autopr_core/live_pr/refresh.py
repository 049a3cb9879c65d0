"""The text for a new pull request, and for one that is open already."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from autopr_core.live_pr.blocks import (
    Lines,
    Span,
    content_hash,
    fingerprints,
    is_label,
    is_links,
    keyed_sections,
    label_of,
    locate,
    split,
)
from autopr_core.live_pr.layout import outside_blocks, places, renamed_labels, reworded_prose, swapped_labels
from autopr_core.live_pr.record import (
    COMMENT,
    Grade,
    Record,
    ResultRecord,
    Written,
    digest,
    read_record,
    stamp,
    without_look_alikes,
)
from autopr_core.live_pr.result_refresh import replace_results
from autopr_core.live_pr.results import Results, hash_generated_lines, split_results
from autopr_core.live_pr.ticks import carry_ticks, ticks_of
from autopr_core.live_pr.untracked_results import track_results
from autopr_core.text import unix_lines


@dataclass(frozen=True)
class Text:
    title: str
    body: str


@dataclass(frozen=True)
class Version:
    """What a proposal says, and where it came from."""

    text: Text
    sha: str
    by_model: bool = False
    generated: Collection[str] = ()  # fingerprints of the text before a person could edit the proposal
    lasting: Collection[str] = ()  # the keys of earlier blocks that stay although it lacks them
    grade: Grade | None = None  # None for a branch, whose body has no test results

    def is_theirs(self, text: str) -> bool:
        return bool(self.generated) and not set(fingerprints(text)).issubset(self.generated)


def fingerprint(text: Text) -> list[str]:
    return list(dict.fromkeys(fingerprints(text.title) + fingerprints(without_look_alikes(text.body))))


def first_text(fresh: Version) -> Text:
    results, description = _split_version(fresh)
    blocks = [_written(key, lines, fresh) for key, lines in split(description).items()]
    record = _updated(Record(v=1), fresh, blocks, with_title=True)
    if fresh.grade is not None:
        record = replace(record, results=record_results(results, fresh))
    return Text(fresh.text.title, stamp(without_look_alikes(fresh.text.body), record))


def refresh(live: Text, fresh: Version) -> Text:
    if not (record := read_record(live.body)):
        return _refresh_without_record(live, fresh)
    lines = unix_lines(live.body).split("\n")
    record = track_results(lines, record)
    results, description = _split_version(fresh)
    if fresh.grade is None:
        # Results go first, so that an Evidence heading with nothing left under it is removed.
        lines, record = _refresh_results(lines, results, fresh, record)
        body, blocks = _refresh_blocks(lines, description, fresh, record)
    else:
        # Blocks go first, so that there is an Evidence heading to write under.
        body, blocks = _refresh_blocks(lines, description, fresh, record)
        record = replace(record, blocks=tuple(blocks))
        lines, record = _refresh_results(body.split("\n"), results, fresh, record)
        body = "\n".join(lines)
    with_title = digest(live.title) == record.title and (
        fresh.is_theirs(fresh.text.title) or not record.title_theirs
    )
    body = stamp(body, _updated(record, fresh, blocks, with_title=with_title))
    return Text(
        fresh.text.title if with_title else live.title, live.body if body == unix_lines(live.body) else body
    )


def record_results(results: Results, fresh: Version) -> ResultRecord:
    return ResultRecord(
        hash=digest("\n".join([fresh.sha, *results.warnings, *results.evidence])),
        grade=fresh.grade,
        warnings=hash_generated_lines(results.warnings, fresh.is_theirs),
        evidence=hash_generated_lines(results.evidence, fresh.is_theirs),
    )


def _split_version(fresh: Version) -> tuple[Results, str]:
    body = without_look_alikes(fresh.text.body)
    if fresh.grade is None:
        return Results(), body
    return split_results(body)


def _refresh_without_record(live: Text, fresh: Version) -> Text:
    """Replace only the test results, if a user deleted the hidden comment and left those."""
    if fresh.grade is None or COMMENT.search(live.body):
        return live
    lines = unix_lines(live.body).split("\n")
    old_results = track_results(lines, Record(v=1)).results
    if not old_results:
        return live
    results, _ = _split_version(fresh)
    return Text(live.title, "\n".join(replace_results(lines, old_results, results, ())))


def _refresh_results(lines: Lines, results: Results, fresh: Version, record: Record) -> tuple[Lines, Record]:
    """Replace the results if they or the head changed. Until then, a user's edits stay in place."""
    if not record.results and fresh.grade is None:
        return lines, record
    old = record.results or ResultRecord()
    new = record_results(results, fresh)
    if new.hash != old.hash:
        block_indices = {index for span in locate(lines, record.blocks).values() for index in range(*span)}
        lines = replace_results(lines, old, results, block_indices)
    return lines, replace(record, results=new)


def _refresh_blocks(lines: Lines, body: str, fresh: Version, record: Record) -> tuple[str, list[Written]]:
    live = keyed_sections("\n".join(lines))
    sections = keyed_sections(body)
    renamed = renamed_labels(live, sections, {block.key for block in record.blocks})
    old = {block.key: block for block in (_rekeyed(block, renamed) for block in record.blocks)}
    new = split(body, old.keys() - swapped_labels(live, sections, old))
    spans = locate(lines, list(old.values()))
    live = outside_blocks(live, spans, renamed)
    prose = reworded_prose(live, old, new)
    kept = _kept(old, new, spans, prose, fresh)

    edits: list[tuple[int, int, Lines]] = []
    # What a person changed or deleted stays on record, so that we never add it a second time.
    written = dict(old)
    for key, (start, end) in spans.items():
        carried = carry_ticks(lines[start:end], old[key].ticks, new.get(key, []))
        if not carried or key in kept:
            continue
        if key in new:
            edits.append((start, end, carried[0]))
            written[key] = _written(key, new[key], fresh, carried[1])
        elif any(key in keys for keys in prose.values()) or not (
            is_label(key) and _heads_their_text(lines, spans, end)
        ):
            edits.append((start, end, []))
            del written[key]

    comment = max(index for index, line in enumerate(lines) if COMMENT.search(line))
    has_label = {section.key for section in live}  # a person may have added the same heading first
    for key, position in places(live, spans, list(new), comment, len(lines)).items():
        if not (key in old or key in kept or key in has_label):
            edits.append((position, position, new[key]))
            written[key] = _written(key, new[key], fresh)
    return _edited(lines, edits), [written[key] for key in new | old if key in written]


def _rekeyed(block: Written, renamed: Mapping[str, str]) -> Written:
    label = label_of(block.key)
    return replace(block, key=renamed.get(label, label) + block.key.removeprefix(label))


def _kept(
    old: Mapping[str, Written],
    new: Mapping[str, Lines],
    spans: Mapping[str, Span],
    prose: Mapping[str, Sequence[str]],
    fresh: Version,
) -> set[str]:
    """The keys of the blocks that are neither replaced, removed nor added."""
    kept = {key for key in old if key not in spans} | {key for key in fresh.lasting if key not in new}
    kept |= {key for key in old if old[key].theirs and not fresh.is_theirs("\n".join(new.get(key, [])))}
    overruled = {key for key in kept if key not in new or content_hash(new[key]) != old[key].hash}
    # Two wordings of one text do not divide alike, so refreshing half of it would lose or repeat the rest.
    for label, keys in prose.items():
        if overruled.intersection(whole := [label, f"{label}t", *keys]):
            kept.update(whole)
    # Issue links that a person changed must not come back under another label.
    if any(is_links(key) and key not in new for key in overruled):
        kept.update(key for key in new if is_links(key) and key not in old)
    return kept


def _edited(lines: Lines, edits: Sequence[tuple[int, int, Lines]]) -> str:
    """An added block gets a blank line on each side, and a removed one leaves no more than one."""
    for start, end, block in sorted(edits, key=lambda edit: edit[:2], reverse=True):
        follows_text = start > 0 and bool(lines[start - 1].strip())
        if start == end:
            lines[start:end] = [*[""] * follows_text, *block, ""]
        else:
            is_spare = not (block or follows_text) and end < len(lines) and not lines[end].strip()
            lines[start : end + is_spare] = block
    return "\n".join(lines)


def _heads_their_text(lines: Lines, spans: Mapping[str, Span], below: int) -> bool:
    """A label that we no longer need stays while a person's words stand under it."""
    ours = {index: key for key, span in spans.items() for index in range(*span)}
    for index in range(below, len(lines)):
        if is_label(ours.get(index, "")) or COMMENT.search(lines[index]) or lines[index].startswith("#"):
            return False
        if index not in ours and lines[index].strip():
            return True
    return False


def _written(key: str, lines: Lines, fresh: Version, ticks: list[int] | None = None) -> Written:
    ticks, theirs = ticks_of(lines) if ticks is None else ticks, fresh.is_theirs("\n".join(lines))
    return Written(key=key, lines=len(lines), hash=content_hash(lines), ticks=tuple(ticks), theirs=theirs)


def _updated(record: Record, fresh: Version, blocks: list[Written], *, with_title: bool) -> Record:
    if with_title:
        record = replace(
            record, title=digest(fresh.text.title), title_theirs=fresh.is_theirs(fresh.text.title)
        )
    return replace(record, head=digest(fresh.sha), model=fresh.by_model, blocks=tuple(blocks))
