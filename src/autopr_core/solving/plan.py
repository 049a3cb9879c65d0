"""Reads the model's plan."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from returns.result import Failure, Result, Success

from autopr_core.errors import Problem
from autopr_core.errors.model import UnusableReply
from autopr_core.model.placeholders import is_placeholder
from autopr_core.model.replies import object_in
from autopr_core.secrets import redact
from autopr_core.text import one_line, printable, shorten

KINDS = {"bug_fix": "fix", "feature": "feat", "refactor": "refactor"}  # with their commit types
_CONFIDENCES = ("high", "medium", "low")
_EXAMPLE_PATHS = ("...", "…", "string", "<path>", "path/to/file.py")
_MOST_ITEMS = 30
_LONGEST_ITEM = 500
_LONGEST_SUMMARY = 2_000


@dataclass(frozen=True)
class PlannedFile:
    path: str
    change: str


@dataclass(frozen=True)
class Plan:
    kind: str
    summary: str
    confidence: str
    files: tuple[PlannedFile, ...] = ()
    steps: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()


def read_plan(reply: str) -> Result[Plan, Problem]:
    return object_in(reply, "summary", "kind", "confidence").bind(_plan)


def with_words(plan: Plan, reword: Callable[[str], str]) -> Plan:
    return replace(
        plan,
        summary=reword(plan.summary),
        files=tuple(replace(file, change=reword(file.change)) for file in plan.files),
        steps=tuple(map(reword, plan.steps)),
        questions=tuple(map(reword, plan.questions)),
    )


def _plan(found: dict[str, Any]) -> Result[Plan, Problem]:
    kind, confidence = (one_line(str(found[key])).lower() for key in ("kind", "confidence"))
    kind = kind.replace(" ", "_").replace("-", "_").replace("bugfix", "bug_fix")
    entries = [{"path": entry} if isinstance(entry, str) else entry for entry in _items(found.get("files"))]
    files = tuple(
        PlannedFile(_line(entry["path"]).removeprefix("./"), _read_change(entry))
        for entry in entries
        if isinstance(entry, dict) and _is_path(entry.get("path"))
    )
    faults = {
        f"kind must be one of {', '.join(KINDS)}": kind not in KINDS,
        f"confidence must be one of {', '.join(_CONFIDENCES)}": confidence not in _CONFIDENCES,
        "its summary is empty, or is a placeholder": is_placeholder(found["summary"] or ""),
        "it names no file, each with a path": not files and confidence != "low",
    }
    if fault := next((fault for fault, applies in faults.items() if applies), None):
        return Failure(UnusableReply(fault))
    steps = _read_sentences(found.get("steps"))
    questions = _read_sentences(found.get("questions"))
    return Success(Plan(kind, _line(found["summary"], _LONGEST_SUMMARY), confidence, files, steps, questions))


def _is_path(value: object) -> bool:
    """A file may be named `TODO` or `[id]`, so only the prompt's own examples are placeholders."""
    return bool(value) and str(value).strip() not in _EXAMPLE_PATHS


def _read_change(entry: dict[str, Any]) -> str:
    change = entry.get("change")
    return "" if is_placeholder(change) else _line(change)


def _read_sentences(value: object) -> tuple[str, ...]:
    return tuple(_line(item) for item in _items(value) if not is_placeholder(item))


def _items(value: object) -> list[Any]:
    return value[:_MOST_ITEMS] if isinstance(value, list) else [value] if value else []


def _line(value: object, limit: int = _LONGEST_ITEM) -> str:
    return shorten(one_line(redact(printable(str(value)))), limit)
