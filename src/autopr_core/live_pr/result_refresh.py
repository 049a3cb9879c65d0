"""Replaces the test results in a body. User text stays, labelled as outdated if it may state a result."""

from collections.abc import Collection, Iterable, Sequence

from autopr_core.live_pr.blocks import PLAN_HEADINGS, Lines
from autopr_core.live_pr.record import COMMENT, LineHash, ResultRecord, digest
from autopr_core.live_pr.result_patterns import mentions_results
from autopr_core.live_pr.results import (
    Results,
    find_evidence_section,
    find_paragraphs,
    hash_line,
    is_markup,
    is_warning_marker,
    strip_quote,
)

OUTDATED_LABEL = "_Outdated: the following text refers to an earlier commit or test run._"


def replace_results(lines: Lines, old: ResultRecord, new: Results, block_indices: Collection[int]) -> Lines:
    """Return `lines` with `new` in place of the `old` results. Lines at `block_indices` are not touched."""
    editor = _ResultEditor(lines, block_indices)
    editor.remove_warnings(old.warnings, new.warnings)
    editor.replace_evidence(old.evidence, new.evidence)
    return new.warnings + editor.render_lines()


class _ResultEditor:
    """Collects edits by line index, so that the indices of `lines` stay valid until `render_lines`."""

    def __init__(self, lines: Lines, block_indices: Collection[int]) -> None:
        self.lines = lines
        self.line_hashes = [hash_line(line) for line in lines]
        self.editable = [index for index in range(len(lines)) if index not in block_indices]
        self.block_indices = block_indices
        self.replacements: dict[int, str] = {}  # the user text that remains of a line; empty deletes it
        self.insertions: dict[int, Lines] = {}  # by the index of the line that follows

    def remove_warnings(self, hashes: Sequence[LineHash], new_lines: Lines) -> None:
        alerts = [
            paragraph
            for paragraph in find_paragraphs(self.lines)
            if is_warning_marker(self.lines[paragraph.start]) and paragraph.start not in self.block_indices
        ]
        indices = [index for alert in alerts for index in alert]
        indices += [index for index in self.editable if self.lines[index].startswith(">")]
        missing_count = self._remove_lines(hashes, indices)
        self._remove_duplicates(new_lines, indices)

        for alert in alerts:
            has_generated_line = any(index in self.replacements for index in alert)
            is_rewritten = missing_count > 0 and not has_generated_line
            if is_rewritten or any(mentions_results(self._get_text(index)) for index in alert):
                self.replacements[alert.start] = f"> {OUTDATED_LABEL}\n>"
                missing_count -= 1
            elif has_generated_line:
                self.replacements[alert.start] = ""

    def replace_evidence(self, hashes: Sequence[LineHash], new_lines: Lines) -> None:
        section = find_evidence_section(self.lines)
        start = 0 if section is None else section.start
        unquoted = [index for index in self.editable if not self.lines[index].startswith(">")]
        indices = sorted(unquoted, key=lambda index: index < start)
        missing_count = self._remove_lines(hashes, indices)
        self._remove_empty_tables()

        if section is None:
            found = [index for index in unquoted if self._is_or_was_result(index)]
            if not hashes or not found:  # a section that a user deleted stays deleted
                return
            start = next(each.start for each in find_paragraphs(self.lines) if found[0] in each)
        region = range(start, self._find_region_end(start))
        self._remove_duplicates(new_lines, region)
        self._remove_empty_tables()
        if new_lines:
            self._insert_paragraphs(start, new_lines)
        if hashes:
            self._label_outdated_text(region, is_edited=missing_count > 0)

    def render_lines(self) -> Lines:
        """Apply the edits. A deleted paragraph takes one blank line with it."""
        output: Lines = []
        follows_edit = False
        for index, line in enumerate([*self.lines, ""]):
            if index in self.insertions:
                if output and output[-1].strip():
                    output.append("")
                output += [*self.insertions[index], ""]
                follows_edit = True
            if index == len(self.lines):
                break
            text = self._get_text(index)
            if text.strip():
                output += text.split("\n")
                follows_edit = False
            elif index in self.replacements:
                follows_edit = True
            elif not follows_edit or (output and output[-1].strip()):
                output.append(line)
        return output

    def _remove_lines(self, hashes: Sequence[LineHash], indices: Sequence[int]) -> int:
        """Remove one occurrence of each hashed line, and return how many were not found."""
        missing = [each for each in hashes if not self._remove_whole_line(each, indices)]
        return sum(not self._remove_line_part(each, indices) for each in missing)

    def _remove_whole_line(self, line_hash: LineHash, indices: Iterable[int]) -> bool:
        for index in indices:
            if self.line_hashes[index] == line_hash and index not in self.replacements:
                self.replacements[index] = ""
                return True
        return False

    def _remove_line_part(self, line_hash: LineHash, indices: Iterable[int]) -> bool:
        """Remove the generated text from a line to which a user appended or prepended their own."""
        length, expected = line_hash
        for index in indices:
            line = self._get_text(index)
            text = strip_quote(line)
            if not 0 < length < len(text):
                continue
            quote = "> " if line.startswith(">") else ""
            if digest(text[:length]) == expected:
                self.replacements[index] = quote + text[length:].lstrip()
                return True
            if digest(text[-length:]) == expected:
                self.replacements[index] = quote + text[:-length].rstrip()
                return True
        return False

    def _remove_duplicates(self, new_lines: Lines, indices: Sequence[int]) -> None:
        """Remove the lines that the new results repeat, such as a note in the proposal's Evidence."""
        repeated = {line for line in new_lines if not is_markup(line)}
        for index in indices:
            if self.lines[index].strip() and self.lines[index] in repeated:
                self.replacements[index] = ""

    def _remove_empty_tables(self) -> None:
        for paragraph in find_paragraphs(self.lines):
            if paragraph.start in self.block_indices:
                continue
            table = [index for index in paragraph if self.lines[index].startswith("|")]
            rows = [index for index in table if not is_markup(self.lines[index])]
            if not any(self._get_text(index).startswith("|") for index in rows):
                for index in table:
                    self.replacements.setdefault(index, "")

    def _label_outdated_text(self, region: range, *, is_edited: bool) -> None:
        """Label the first paragraph in `region` that may hold an old result, unless a label precedes it."""
        for paragraph in find_paragraphs(self.lines):
            texts = [self._get_text(index) for index in paragraph if index in region]
            if OUTDATED_LABEL in texts:
                return
            if any(texts) and (is_edited or any(map(mentions_results, texts))):
                self._insert_paragraphs(max(paragraph.start, region.start), [OUTDATED_LABEL])
                return

    def _insert_paragraphs(self, index: int, lines: Lines) -> None:
        if index in self.insertions:
            self.insertions[index] += ["", *lines]
        else:
            self.insertions[index] = list(lines)

    def _find_region_end(self, start: int) -> int:
        """Return the index of the next generated text. A heading that a user added does not count."""
        for index in range(start, len(self.lines)):
            line = self.lines[index].strip()
            if index in self.block_indices or line in PLAN_HEADINGS or COMMENT.search(line):
                return index
        return len(self.lines)

    def _is_or_was_result(self, index: int) -> bool:
        return index in self.replacements or mentions_results(self.lines[index])

    def _get_text(self, index: int) -> str:
        return self.replacements.get(index, self.lines[index])
