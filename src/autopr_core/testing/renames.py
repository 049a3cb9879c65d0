"""Finds the names that a change removes, and tells a rename in the tests from a changed expectation."""

import posixpath
import re

from autopr_core.testing.change import Change, split_inline_tests
from autopr_core.testing.roles import FileRole

_DEFINITION = re.compile(
    r"(?m)\b(?:def|class|function|func|fn|struct|enum|trait|interface) ([A-Za-z_]\w*+)"
    r"|^(?:export |pub )?(?:const |let |var |static |type )?([A-Za-z_]\w*+)(?=(?::[^=\n]{1,80}+)? ?=[^=])"
)
_IMPORT = re.compile(
    r"(?m)^[ \t]*+(?:from \S++ )?(?:import|use)\b[^({\n]*+(?:[({][^)}]{0,5000}+[)}].*+)?"
    r"|^[ \t]*+(?:const|let|var) (?:\{[^}]{0,5000}+\}|\w++) = require\([^()]*+\);?"
)


def find_defined_names(text: str) -> set[str]:
    """Return the functions, types and top-level variables that the source `text` defines."""
    return {keyword_name or variable_name for keyword_name, variable_name in _DEFINITION.findall(text)}


def find_removed_names(change: Change, path: str) -> set[str]:
    """Return the names that the source file `path` defines at the base, but not after `change`."""
    old_names = find_defined_names(_decode_code(path, change.originals.get(path, b"")))
    return old_names - find_defined_names(_decode_code(path, change.get_content(path)))


def find_missing_names(user_path: str, user_text: str, source_path: str, removed_names: set[str]) -> set[str]:
    """Return the `removed_names` of `source_path` that the file `user_path` can still be referring to."""
    module_names = {posixpath.basename(source_path).partition(".")[0], *source_path.split("/")[-2:-1]}
    has_same_suffix = posixpath.splitext(user_path)[1] == posixpath.splitext(source_path)[1]
    words = set(re.findall(r"\w+", user_text))
    if user_path != source_path and not (has_same_suffix and words & module_names):
        return set()
    return (removed_names & words) - find_defined_names(user_text)


def tests_only_follow_renames(change: Change) -> bool:
    """Return whether the altered tests differ only in their imports and in names that `change` replaces."""
    old_names: set[str] = set()
    new_names: set[str] = set()
    for path in change.source_paths:
        old_names |= _list_names(change, path, change.originals.get(path), is_new=False)
        new_names |= _list_names(change, path, change.get_content(path) or None, is_new=True)
    removed_names = old_names - new_names
    added_names = new_names - old_names
    for path in change.altered_test_paths:
        old_tokens = _tokenize_tests(change, path, change.originals.get(path, b""))
        new_tokens = _tokenize_tests(change, path, change.get_content(path))
        if path not in change.originals or len(old_tokens) != len(new_tokens):
            return False
        for old_token, new_token in zip(old_tokens, new_tokens, strict=True):
            if old_token != new_token and not (old_token in removed_names and new_token in added_names):
                return False
    return bool(change.altered_test_paths)


def _list_names(change: Change, path: str, content: bytes | None, *, is_new: bool) -> set[str]:
    """Return the definitions in `content`, with its methods and the components of its module's `path`."""
    if content is None:
        return set()
    module = change.new_modules[path] if is_new else change.old_modules[path]
    function_names = {function.name for function in module.functions} if module else set()
    return find_defined_names(_decode_code(path, content)) | function_names | set(re.findall(r"\w+", path))


def _decode_code(path: str, content: bytes) -> str:
    code, _ = split_inline_tests(path, content)
    return code.decode(errors="replace")


def _tokenize_tests(change: Change, path: str, content: bytes) -> list[str]:
    if change.get_role(path) is not FileRole.TEST:
        _, content = split_inline_tests(path, content)
    return re.findall(r"\w+|\S", _IMPORT.sub("", content.decode(errors="replace")))
