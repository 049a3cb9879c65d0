"""Matches paths against .gitignore patterns as git does, but in any letter case."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

# pathspec lets a pattern match everything below a matching directory, whereas git decides each directory
# separately. A last component that no path can contain limits a pattern to the entry that it names.
_TERMINATOR = "/\0"
_ESCAPE = r"\\."
_BRACKET_EXPRESSION = r"\[[!^]?+[^/][^\]/]{0,100}+\]"


@dataclass(frozen=True)
class _Rule:
    regex: re.Pattern[str]
    is_negated: bool
    is_directory_only: bool


def matches_patterns(path: str, patterns: Sequence[str]) -> bool:
    """Return whether `patterns` select the file `path` or one of its parent directories.

    The last matching pattern decides, and `!` cannot exempt a file whose parent directory is selected.
    Each pattern must have passed `find_pattern_error`.
    """
    rules = [_compile_rule(pattern) for pattern in patterns if not _is_blank_or_comment(pattern)]
    normalized_path = posixpath.normpath(path.replace("\\", "/")).casefold().lstrip("/")
    directory = posixpath.dirname(normalized_path)
    while directory:
        if _is_selected(directory, rules):
            return True
        directory = posixpath.dirname(directory)
    return _is_selected(normalized_path, [rule for rule in rules if not rule.is_directory_only])


def find_pattern_error(pattern: str) -> str | None:
    """Return why `pattern` cannot match what it appears to name, or None if it is valid."""
    if _is_blank_or_comment(pattern):
        return None
    if not pattern.isprintable():
        return "it contains a line break or a control character; give each pattern as a separate item"
    glob = _get_glob(pattern)
    if {"", ".", ".."} & set(glob.removeprefix("/").split("/")):
        return "it has an empty, `.` or `..` component; write the path from the repository's root"
    if any(escape[1].isalnum() for escape in re.findall(_ESCAPE, glob)):
        return "a backslash only escapes the next character; separate directories with `/`"
    if re.search(r"\[:[a-z]+:\]", glob):
        return "named character classes are not supported; write a range such as `[0-9]`"
    unescaped_glob = re.sub(r"\\[^/]", "_", glob)
    if "\\" in unescaped_glob:
        return "a backslash has no character to escape; remove it"
    if "[" in re.sub(_BRACKET_EXPRESSION, "", unescaped_glob):
        return "a `[` is not closed; write `\\[` for a literal bracket"
    try:
        _compile_rule(pattern)
    except (ValueError, re.error):
        return "a character range is invalid; write it in ascending order, such as `[a-z]`"
    return None


def _is_blank_or_comment(pattern: str) -> bool:
    return not pattern.strip() or pattern.startswith("#")


def _is_selected(entry: str, rules: Iterable[_Rule]) -> bool:
    is_selected = False
    for rule in rules:
        if rule.regex.match(entry + _TERMINATOR):
            is_selected = not rule.is_negated
    return is_selected


def _get_glob(pattern: str) -> str:
    """Return `pattern` without its negation and its trailing slash. A leading `./` means the root."""
    glob = pattern.removeprefix("!").removesuffix("/")
    if glob.startswith("./"):
        return glob.removeprefix(".")
    return glob


@lru_cache(maxsize=1_024)
def _compile_rule(pattern: str) -> _Rule:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # describing a branch never needs it

    glob = _get_glob(pattern).casefold()
    if "/" not in glob:
        glob = f"**/{glob}"
    if glob.endswith("/**"):  # everything inside the directory, but not the directory itself
        glob += "/*"
    regex, _ = GitIgnoreSpecPattern.pattern_to_regex(f"/{glob.removeprefix('/')}{_TERMINATOR}")
    if regex is None:
        raise ValueError(f"pathspec discards the pattern {pattern!r}")
    return _Rule(
        regex=re.compile(regex, re.DOTALL),  # a file name may contain a line break
        is_negated=pattern.startswith("!"),
        is_directory_only=pattern.endswith("/"),
    )
