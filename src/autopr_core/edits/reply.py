"""Splits a reply into steps and prose, and drops the model's reasoning."""

import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from autopr_core.edits.foreign import (
    FILE_END_TAG,
    find_file_element,
    find_listing_path,
    is_diff_fence,
    is_foreign_edit,
)
from autopr_core.edits.paths import Label, label_on, may_name_a_file, mentions_in, safe_path
from autopr_core.edits.steps import Block, Delete, Listing, Malformed, Rename, Step
from autopr_core.model import markers
from autopr_core.model.reasoning import strip_reasoning
from autopr_core.secrets import redact

_COMMAND = re.compile(r"[ \t>*`#-]*+(?:\d++[.)] [ *`]*+)?(DELETE|RENAME)[*:]*+ ++(.{1,800})")
_ARROW = re.compile(r" ?(?:->|→|=>) ?| (?:to|TO) ")
_PART_OF_A_FILE = re.compile(r"(?i)^in |(?::[\d-]*+| \([^()]*+\))$")  # a.py:3-5, or a.py (the old import)
_NO_FILE = Label("", certain=False)
_BAD_COMMAND = Malformed("", "Write `DELETE path` or `RENAME old -> new` alone on a line, one file a line.")
_HAS_OWN_DELETE = {"sql", "http"}
_FORM = "A block is the path, <<<<<<< SEARCH, the old lines, =======, the new lines and >>>>>>> REPLACE."
_CUT_OFF = "The reply is cut off. Send every edit again, in smaller blocks and with less text around them."
_UNCLEAR_REASONING = "A closing reasoning marker leaves unclear which edits are drafts. Leave it out."
OTHER_FORMAT = f"Only SEARCH/REPLACE blocks, DELETE and RENAME are applied. {_FORM}"


def steps_in(reply: str) -> list[Step]:
    return _read(reply).steps


def has_edits(reply: str, files: Mapping[str, str] | None = None) -> bool:
    """A fence that only quotes one of `files` is no edit."""
    return any(not is_quotation(step, files or {}) for step in steps_in(reply))


def is_quotation(step: Step, files: Mapping[str, str]) -> bool:
    """Return whether `step` is a listing of lines that its file in `files` already has."""
    if not isinstance(step, Listing):
        return False
    text = files.get(safe_path(step.path) or "", "")
    file_lines = {line.strip() for line in f"{text}\n{redact(text)}".split("\n")}
    return all(line.strip() in file_lines for line in step.lines if line.strip(" \t.…#/"))


def names_every_file(reply: str) -> bool:
    """Return False if `reply` is cut off or has an unreadable edit, so that `paths_in` may be incomplete."""
    malformed = [step for step in steps_in(reply) if isinstance(step, Malformed)]
    return all(step.path and not step.may_hide_files for step in malformed)


def without_edits(reply: str) -> str:
    return "\n".join(_read(reply).prose).strip()


def has_commands(reply: str) -> bool:
    """Whether it deletes or renames a file, or tries to."""
    return any(isinstance(step, Delete | Rename) or step == _BAD_COMMAND for step in steps_in(reply))


def paths_in(reply: str) -> list[str]:
    named = []
    for step in steps_in(reply):
        named += [step.path, step.new_path] if isinstance(step, Rename) else [step.path]
    return list(dict.fromkeys(filter(None, map(safe_path, named))))


def renames_in(reply: str) -> Mapping[str, str]:
    """Each file's last name to its first."""
    origins: dict[str, str] = {}
    for step in steps_in(reply):
        if not isinstance(step, Delete | Rename) or not (old := safe_path(step.path)):
            continue
        origin = origins.pop(old, old)
        if isinstance(step, Rename) and (new := safe_path(step.new_path)) and new != origin:
            origins[new] = origin
    return origins


@dataclass
class _Reading:
    steps: list[Step] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    recent: list[str] = field(default_factory=list)  # the lines since the last step
    fence: str | None = None  # the language of the open fence
    fence_has_step: bool = False
    path: str = ""  # for a block that names none
    fence_start: int = 0  # the index in `recent` of the open fence's first line
    is_script: bool = False  # the open fence belongs to `LOOKUP run`

    @property
    def takes_commands(self) -> bool:
        return self.fence_has_step or self.fence not in _HAS_OWN_DELETE

    def find_foreign_edit(self, line: str) -> Step | None:
        """Return a step if `line` is part of an edit in another format, or closes a fence that holds one."""
        if self.is_script or markers.LOOKUP.match(line):
            return None
        if is_foreign_edit(line):
            return Malformed("", f"The line {line[:60]!r} belongs to another edit format. {OTHER_FORMAT}")
        if line.strip() == FILE_END_TAG and (element := find_file_element(self.recent)):
            return Listing(element[0], tuple(element[1]))
        fence = markers.FENCE.fullmatch(line)
        if not fence or fence[3].strip() or self.fence is None or self.fence_has_step:
            return None
        opening, *content = self.recent[self.fence_start :]
        if not any(map(str.strip, content)):
            return None
        if is_diff_fence(self.fence, content):
            return Malformed("", f"A diff is not applied. {OTHER_FORMAT}")
        path = find_listing_path(self._get_lead(self.fence_start), opening.strip(" \t`~"), content[0])
        first_label = label_on(content[0])
        if first_label and first_label.path == path:
            del content[0]
        return Listing(path, tuple(content)) if path else None

    def _get_lead(self, index: int) -> str:
        """Return the text just above `recent[index]`."""
        above = self.recent[max(index - 3, 0) : index]
        return next((line for line in reversed(above) if line.strip()), "")

    def add(self, step: Step) -> None:
        # The path and fence that introduce a step are not prose.
        for line in reversed(self.recent):
            opens = markers.FENCE.fullmatch(line) and self.fence is not None and not self.fence_has_step
            named = (label := label_on(line)) and label.path == step.path
            if not self.prose or self.prose[-1] != line or not (opens or named or not line.strip()):
                break
            self.prose.pop()
        self.steps.append(step)
        self.recent, self.fence_has_step = [], self.fence is not None
        self.path = step.new_path if isinstance(step, Rename) else step.path

    def pass_over(self, line: str) -> None:
        if fence := markers.FENCE.fullmatch(line):
            language, held_step = fence[3].strip().lower(), self.fence_has_step
            self.fence = language if self.fence is None or language else None
            self.fence_has_step = False
            self.fence_start = len(self.recent)
            lookup = markers.LOOKUP.match(self._get_lead(self.fence_start))
            self.is_script = self.fence is not None and bool(lookup and not lookup["argument"].strip())
            if held_step and self.fence is None:
                return
        self.prose.append(line)
        self.recent.append(line)


def _read(reply: str) -> _Reading:
    stripped = strip_reasoning(reply)
    reading = _read_answer(stripped.text)
    if stripped.is_unterminated:
        reading.add(Malformed("", _CUT_OFF))
    elif _read_answer(stripped.text[: stripped.ambiguous_end]).steps:
        reading.steps.insert(0, Malformed("", _UNCLEAR_REASONING))
    return reading


def _read_answer(text: str) -> _Reading:
    reading = _Reading()
    lines = deque(markers.lines_of(text))
    while lines:
        line = lines.popleft()
        if opener := markers.OPENER.fullmatch(line):
            reading.add(_take_block(lines, opener, _label_above(reading)))
        elif markers.CLOSER.fullmatch(line) or markers.STRAY.match(line):
            reading.add(Malformed("", f"The line {line[:60]!r} is not part of a whole block. {_FORM}"))
        elif reading.takes_commands and (command := _command_on(line)):
            reading.add(command)
        else:
            if foreign_edit := reading.find_foreign_edit(line):
                reading.steps.append(foreign_edit)
            reading.pass_over(line)
    has_edit = any(not isinstance(step, Listing) for step in reading.steps)
    if has_edit and _stops_before_a_block(reading):
        reading.add(Malformed("", _CUT_OFF))
    return reading


def _take_block(lines: deque[str], opener: re.Match[str], label: Label) -> Step:
    body: list[str] = []
    rules: dict[int, re.Match[str]] = {}
    depth = 0  # a file may hold whole blocks as examples
    while lines:
        line = lines.popleft()
        depth += bool(markers.OPENER.fullmatch(line)) - bool(markers.CLOSER.fullmatch(line))
        if depth < 0:
            break
        if depth == 0 and (rule := markers.DIVIDER.fullmatch(line)):
            rules[len(body)] = rule
        body.append(line)
    else:
        return Malformed(
            label.path, f"A block is cut off, or lacks its last line. {_FORM}", may_hide_files=True
        )
    if not rules:
        return Malformed(label.path, f"A block has no ======= line. {_FORM}")
    if not label.path:
        return Malformed("", "A block names no single file. Put the path alone on the line above it.")
    margin, arrows = opener.groups()
    regular = [at for at, rule in rules.items() if rule[1] == margin and len(rule[2]) in (7, len(arrows))]
    return Block(
        label.path, label.certain, tuple(markers.without_margin(body, margin)), tuple(regular or rules)
    )


def _label_above(reading: _Reading) -> Label:
    """The nearest line that names a file decides; with none, the last step's file goes on."""
    adjacent = True
    for line in reversed(reading.recent):
        fence = markers.FENCE.fullmatch(line)
        if not fence and (label := label_on(line)) and (adjacent or label.certain):
            return Label(label.path, label.certain and adjacent)
        if mentions := set(mentions_in(fence[3] if fence else line)):
            path = mentions.pop()
            if mentions or not adjacent or (not fence and _headed_by_another(path, reading.recent)):
                return _NO_FILE
            return Label(path, certain=bool(fence))
        if not fence and may_name_a_file(line):
            return _NO_FILE
        adjacent = adjacent and bool(fence or not line.strip())
    return Label(reading.path, certain=False)


def _headed_by_another(path: str, lines: list[str]) -> bool:
    """Under the heading `a.py`, "This mirrors `b.py`:" could be about either."""
    headings = (label.path for label in map(label_on, reversed(lines)) if label and label.certain)
    return not f"/{path}".endswith(f"/{next(headings, path)}")


def _command_on(line: str) -> Step | None:
    if not (command := _COMMAND.match(line)):
        return None
    verb, rest = command[1], command[2].strip()
    names = _ARROW.split(rest) if verb == "RENAME" else [rest]
    labels = [label_on(name) or label_on(name.strip("`*. ")) for name in names]
    match verb, labels:
        case "DELETE", [Label(path)] if not _PART_OF_A_FILE.search(rest.strip("`*_. ")):
            return Delete(path)
        case "RENAME", [Label(old), Label(new)]:
            return Rename(old, new)
    if may_name_a_file(rest) or (verb == "DELETE" and labels[0]):
        return _BAD_COMMAND
    return None


def _stops_before_a_block(reading: _Reading) -> bool:
    *earlier, last = [line.strip() for line in reading.recent if line.strip()] or [""]
    if fence := markers.FENCE.fullmatch(last):
        return bool(fence[3].strip()) or (reading.fence is not None and bool(earlier))
    names_a_file = mentions_in(last) == [last.strip("`*:")]
    return last.startswith("<<") or last in ("<", "`", "``") or names_a_file
