"""What a pull request's reviewers and checks ask for, read from GitHub's replies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autopr_core.commits.references import closings
from autopr_core.errors import Problem
from autopr_core.errors.revising import CannotRevise
from autopr_core.github.events import instruction_in
from autopr_core.github.issues import Comment, read_comment
from autopr_core.github.pulls import Pull
from autopr_core.github.status import STATUS_MARK
from autopr_core.markdown.outline import scan
from autopr_core.secrets import redact
from autopr_core.text import one_line, printable

MAX_POINTS = 50
_HUNK_LINES = 6
_FAILED = ("failure", "timed_out", "action_required", "startup_failure")


@dataclass(frozen=True)
class Point:
    """One thing to act on: the instruction, a review's text, a thread, or what a check reports."""

    source: str
    text: str
    path: str | None = None
    lines: tuple[int, int] | None = None  # the first and the last, in the file as it is now
    old_code: str = ""  # what it is about, where that has been changed or removed

    @property
    def span(self) -> str:
        return "-".join(map(str, dict.fromkeys(self.lines or ())))


@dataclass(frozen=True)
class Note:
    """A comment on a line."""

    comment: Comment
    thread: int
    point: Point


@dataclass(frozen=True)
class FailedCheck:
    id: int
    point: Point
    has_annotations: bool


def refusal_to_revise(pull: Pull, default_branch: str) -> Problem | None:
    faults = {
        "it comes from a fork": pull.from_fork,
        "it is not open": not pull.is_open,
        "it comes from the default branch, which autopr never pushes to": pull.branch == default_branch,
    }
    return next((CannotRevise(pull.number, fault) for fault, applies in faults.items() if applies), None)


def original_issue(pull: Pull) -> int | None:
    """A template's "Fixes #123" in a comment or in code is only an example."""
    shown = "\n".join(line.mask for line in scan(printable(pull.text.body)))
    own = ("", pull.source.lower())
    return next((issue.number for issue in closings(shown) if issue.repository in own), None)


def read_note(data: Any) -> Note:
    comment, last = read_comment(data), data.get("line")
    point = Point(comment.author, comment.body, data["path"])
    if last and data.get("side") != "LEFT":
        point = replace(point, lines=(min(data.get("start_line") or last, last), last))
    elif data.get("subject_type") != "file":  # a hunk ends at the line that was commented on
        point = replace(
            point, old_code="\n".join(redact(printable(data["diff_hunk"])).split("\n")[-_HUNK_LINES:])
        )
    return Note(comment, data.get("in_reply_to_id") or data["id"], point)


def read_verdict(data: Any) -> Comment | None:
    """A review's own text. Praise, and what was dismissed or not yet sent, ask for nothing."""
    if data["state"] not in ("CHANGES_REQUESTED", "COMMENTED") or not data["body"]:
        return None
    return read_comment(data | {"created_at": data["submitted_at"]})


def read_check(data: Any) -> FailedCheck | None:
    if data["conclusion"] not in _FAILED:
        return None
    output = data.get("output") or {}
    said = "\n".join(filter(None, [output.get("title"), output.get("summary")])) or "It fails."
    point = Point(f"check {one_line(data['name'])}", printable(said))
    return FailedCheck(int(data["id"]), point, bool(output.get("annotations_count")))


def read_annotation(check: FailedCheck, data: Any) -> Point | None:
    if data["annotation_level"] != "failure":
        return None
    # Actions pins what belongs to no file, such as a step's exit code, on ".github".
    point, line = Point(check.point.source, printable(data["message"] or "")), data["start_line"]
    return point if data["path"] == ".github" else replace(point, path=data["path"], lines=(line, line))


def threads(notes: Iterable[Note], counts: Callable[[Comment], bool]) -> list[Point]:
    found: dict[int, Point] = {}
    for note in (note for note in notes if counts(note.comment)):
        if first := found.get(note.thread):
            reply = f"{first.text}\n\nReply by {note.comment.author}:\n{note.comment.body}"
            found[note.thread] = replace(first, text=reply)
        else:
            found[note.thread] = note.point
    return list(found.values())


def is_talk(comment: Comment) -> bool:
    """Neither our own status nor a bare call on us. An earlier instruction may have set a point aside."""
    return not comment.body.startswith(STATUS_MARK) and instruction_in(comment.body) != ""


def agenda(
    instruction: Point | None, verdicts: Sequence[Point], on_lines: Sequence[Point], checked: Sequence[Point]
) -> list[Point]:
    """Past the limit, the checks give way first, then the oldest threads, and then the oldest reviews."""
    points = [instruction] if instruction else []
    for said in (verdicts, on_lines):
        points += said[max(len(points) + len(said) - MAX_POINTS, 0) :]
    return [*points, *dict.fromkeys(checked)][:MAX_POINTS]
