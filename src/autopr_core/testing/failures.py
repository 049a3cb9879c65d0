"""Compares a test's failure between runs, and decides whether an old failure concerns the change."""

import builtins
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import Enum, auto

from autopr_core.testing.changed import Touched
from autopr_core.testing.roles import FileRole, classify_path
from autopr_core.testing.values import Case, Results

_LOCATION = re.compile(r"""(?<![\w./@+-])([\w./@+-]++)(?::|", line )(\d{1,7})\b""")
_LIBRARY_PATH = re.compile(r"(site|dist)-packages/|node_modules/|^/(usr|rustc)/|/lib/python")
_DECLARATION_LOCATION = re.compile(r"\s*+(location:|test at )")
_STACK_OR_SOURCE_LINE = re.compile(r"\s*+(at |>? ?\d++ \||duration_ms|location:|.{0,300}:\d++:\d++\)?$)")
_VOLATILE_TEXT = re.compile(
    r"""(?x) 0x[0-9a-fA-F]++ | /tmp/[^\s'"]*+ | (?<=[\w/]):\d++ | \bline\ \d++ | (?<=')\ \(\d++\)
      | (?<![\d.])\d++(?:\.\d++)?\ ?m?s\b | \b[0-9a-f]{8}-[0-9a-f-]{27}\b | duration_ms.*+"""
)
_ASSERTION = re.compile(r"(?i)assert|expect|did not raise|_test\.go")
_ASSERTION_CALL = re.compile(r"[Aa]ssert|expect|\w{0,20}[Ee]qual|to[A-Z]|require$|ok$|raises|Error|Fatal")
_TEST_DECLARATION = re.compile(r"\s*+(?:async |pub )?(?:def|func|fn|it|test|(?:public )?void)\b")
_LONGEST_TEST = 100  # lines that are searched for the origin of an asserted value
_LONGEST_STATEMENT = 10


class FailureChange(Enum):
    SAME = auto()
    NEW = auto()  # at an earlier line, or with another error at an unknown line
    ALTERED = auto()  # at a later line, or with another error at the same line


@dataclass(frozen=True)
class Location:
    path: str  # as the runner prints it, which can be only the end of the path
    line: int


def normalize_output(text: str) -> str:
    """Remove addresses, temporary paths, line numbers and durations, which differ between equal failures."""
    return _VOLATILE_TEXT.sub("", text)


def get_error_lines(case: Case) -> list[str]:
    """Return the error message of `case`, without its stack trace and quoted source."""
    lines = case.detail.splitlines()
    error_lines = [line for line in lines if line.startswith("E ")]  # pytest
    if not error_lines and "Traceback (most recent call last)" in case.detail:
        error_lines = [line for line in lines if not line.startswith(" ")]
    if not error_lines:
        error_lines = [line for line in lines if not _STACK_OR_SOURCE_LINE.match(line)]
    return [normalize_output(line).strip() for line in error_lines if line.strip()]


def compare_failures(before: Case, after: Case, touched: Touched) -> FailureChange:
    """Compare the failure of one test at the base with its failure after the change."""
    if before.failed_parts and after.failed_parts != before.failed_parts:
        return FailureChange.NEW if after.failed_parts - before.failed_parts else FailureChange.SAME
    is_same_error = after.has_unstable_error or get_error_lines(before) == get_error_lines(after)
    old_location = _find_test_location(before)
    new_location = _find_test_location(after)
    if not old_location or not new_location or old_location.path != new_location.path:
        return FailureChange.SAME if is_same_error else FailureChange.NEW
    old_line = _map_line_number(old_location, touched)
    if new_location.line < old_line:
        return FailureChange.NEW
    if new_location.line == old_line and is_same_error:
        return FailureChange.SAME
    return FailureChange.ALTERED


def find_changed_failures(before: Results, after: Results, touched: Touched, kind: FailureChange) -> set[str]:
    """Return the tests that fail in both runs and whose failure changes by `kind`."""
    names = before.named("failed") & after.named("failed")
    return {
        name for name in names if compare_failures(before.cases[name], after.cases[name], touched) is kind
    }


def merge_rerun(first: Results, second: Results) -> Results:
    """Combine two runs of the same code. A test fails only if it fails in both."""
    if second.interruption or (first.cases and not second.cases):
        return first
    cases = dict(second.cases)
    for name in second.named("failed"):
        if name in first.named("passed"):
            cases[name] = first.cases[name]
        elif name in first.cases and get_error_lines(first.cases[name]) != get_error_lines(cases[name]):
            cases[name] = replace(cases[name], has_unstable_error=True)
    merged = replace(second, cases=cases)
    if second.named("failed") and not merged.named("failed"):
        merged = replace(merged, ran=replace(second.ran, exit_code=0))
    flaky = (first.named("failed") | second.named("failed")) & merged.named("passed")
    return replace(merged, flaky=frozenset(flaky))


def is_assertion_failure(case: Case) -> bool:
    return any(map(_ASSERTION.search, get_error_lines(case)))


def list_failing_calls(case: Case, read_file: Callable[[str], str]) -> set[str]:
    """Return the functions that the test's failing statement calls, apart from assertions and built-ins."""
    location = _find_test_location(case)
    if not location:
        return set()
    statement = _get_statement(read_file(location.path).splitlines(), location.line - 1)
    calls = set(re.findall(r"\b(\w++)\(", statement)) - set(dir(builtins))
    return {name for name in calls if not _ASSERTION_CALL.match(name)}


def fails_on_functions(
    case: Case, source_path: str, function_names: Collection[str], read_file: Callable[[str], str]
) -> bool:
    """Return whether one of `function_names` in `source_path` raises, or returns, what `case` fails on.

    `read_file` returns the text of the file whose path ends with its argument.
    """
    locations = _list_locations(case)
    if not is_assertion_failure(case):
        ends = locations[:1] + locations[-1:]  # runners print the innermost frame first or last
        is_raised_there = any(f"/{source_path}".endswith(f"/{location.path}") for location in ends)
        return is_raised_there and _mentions(case.detail, function_names)
    location = _find_test_location(case)
    if not location:
        return False
    lines = read_file(location.path).splitlines()
    names = _find_derived_names(lines[: location.line - 1], function_names)
    return _mentions(_get_statement(lines, location.line - 1), names)


def _list_locations(case: Case) -> list[Location]:
    lines = [line for line in case.detail.splitlines() if not _DECLARATION_LOCATION.match(line)]
    matches = _LOCATION.findall("\n".join(lines))
    return [
        Location(path.removeprefix("./"), int(line)) for path, line in matches if re.search(r"\.[a-z]", path)
    ]


def _find_test_location(case: Case) -> Location | None:
    """Return the line of the test at which `case` fails."""
    for location in _list_locations(case):
        is_test = classify_path(location.path) is FileRole.TEST or location.path.endswith(".rs")
        if is_test and not _LIBRARY_PATH.search(location.path):
            return location
    return None


def _map_line_number(location: Location, touched: Touched) -> int:
    """Return the number that the base's line `location` has after the change."""
    for path, (old_content, new_content) in touched.contents.items():
        if f"/{path}".endswith(f"/{location.path}"):
            matcher = SequenceMatcher(None, old_content.splitlines(), new_content.splitlines())
            for _, old_start, old_end, new_start, _ in matcher.get_opcodes():
                if old_start < location.line <= old_end:
                    return location.line - old_start + new_start
    return location.line


def _find_derived_names(preceding_lines: list[str], function_names: Collection[str]) -> set[str]:
    """Return `function_names`, and the variables that the enclosing test computes from them."""
    test_lines: list[str] = []
    for line in reversed(preceding_lines[-_LONGEST_TEST:]):
        if _TEST_DECLARATION.match(line):
            break
        test_lines.insert(0, line)
    names = set(function_names)
    for line in test_lines:
        target, separator, value = line.replace("==", "").replace("!=", "").partition("=")
        if separator and "(" not in target and _mentions(value, names):
            names |= set(re.findall(r"\w+", target)) - {"const", "let", "var", "if", "self", "this"}
    return names


def _get_statement(lines: list[str], index: int) -> str:
    """Return the statement at `index`, with its continuation lines and the `if` that guards it."""
    statement = ""
    for line in lines[index : index + _LONGEST_STATEMENT]:
        statement += line
        if statement.count("(") <= statement.count(")") and not line.rstrip().endswith(":"):
            break
    previous_line = "".join(lines[max(index - 1, 0) : index])
    if previous_line.lstrip().startswith("if "):
        return f"{previous_line}\n{statement}"
    return statement


def _mentions(text: str, names: Collection[str]) -> bool:
    return not set(names).isdisjoint(re.findall(r"\w+", text))
