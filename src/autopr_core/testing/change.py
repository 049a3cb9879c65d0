"""A change as the old and new contents of its files, and its division into tests and source."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from autopr_core.testing.braces import declares_only_types, remove_comments_and_strings
from autopr_core.testing.changed import parse_python
from autopr_core.testing.functions import Function, Module, parse_module
from autopr_core.testing.roles import FileRole, Language, classify_path, detect_language
from autopr_core.testing.titles import declared
from autopr_core.testing.values import Edited, Edits

_RUST_TEST_MODULE = re.compile(rb"(?m)^#\[cfg\(test\)\]\s{1,20}(?:#\[.{0,200}\n)?mod \w+ \{")
_DOCTEST = re.compile(rb"(?m)^[ \t]*+(>>> .*+(?:\n[ \t]*+(?!>>>|\"\"\"|```)\S.*+)*+)")
_INTERPRETER_CALL = r"(?:\b(?:python[\d.]*|node|sh|bash)\)? (?:\./)?|(?<![\w./])\./)"


@dataclass(frozen=True)
class Change:
    edits: Edits
    originals: Mapping[str, bytes]  # the base's content of each path in `edits` that it has
    commands: str = ""  # the test command, and the Makefile and npm scripts that it can call
    test_data_paths: frozenset[str] = frozenset()  # data files that only tests mention

    def get_role(self, path: str) -> FileRole:
        return self._roles[path]

    def list_paths(self, role: FileRole) -> list[str]:
        return [path for path in self.edits if self.get_role(path) is role]

    def get_content(self, path: str) -> bytes:
        edited = self.edits[path]
        return edited.content if edited else b""

    @cached_property
    def source_paths(self) -> list[str]:
        """The source files whose code changes. A new comment, docstring or Rust test is no such change."""
        paths = []
        for path in self.list_paths(FileRole.SOURCE):
            old_module = self.old_modules[path]
            new_module = self.new_modules[path]
            if not old_module or not new_module or old_module.code != new_module.code:
                paths.append(path)
        return paths

    @cached_property
    def changed_functions(self) -> dict[str, list[Function]]:
        """By path, the functions whose code is in no file of the base that the change edits."""
        changed = {}
        moved_code = self._find_removed_code()
        for path in self.source_paths:
            known_code = moved_code | _get_function_code(self.old_modules[path])
            module = self.new_modules[path]
            functions = module.functions if module else ()
            changed[path] = [function for function in functions if function.code not in known_code]
        return changed

    @cached_property
    def test_edits(self) -> Edits:
        """The edits to tests alone."""
        edits = {path: self.edits[path] for path in self.list_paths(FileRole.TEST)}
        for path in self._inline_test_paths:
            old_code, _ = split_inline_tests(path, self.originals.get(path, b""))
            _, new_tests = split_inline_tests(path, self.get_content(path))
            edits[path] = Edited(old_code + new_tests, executable=False)
        return edits

    @cached_property
    def edits_without_tests(self) -> Edits:
        """The edits with every test as the base has it."""
        edits = {path: self.edits[path] for path in self.edits if self.get_role(path) is not FileRole.TEST}
        for path in self._inline_test_paths:
            new_code, _ = split_inline_tests(path, self.get_content(path))
            _, old_tests = split_inline_tests(path, self.originals.get(path, b""))
            edits[path] = Edited(new_code + old_tests, executable=False)
        return edits

    @cached_property
    def altered_test_paths(self) -> list[str]:
        """The test files whose edits can change the result of an existing test."""
        return [path for path in self.test_edits if not self._only_adds_tests(path)]

    @cached_property
    def changed_doctest_paths(self) -> list[str]:
        """The files, other than tests, in which the change rewrites a doctest."""
        paths = []
        for path, original in self.originals.items():
            old_doctests = set(_DOCTEST.findall(original))
            has_changed_doctest = not old_doctests <= set(_DOCTEST.findall(self.get_content(path)))
            if has_changed_doctest and self.get_role(path) is not FileRole.TEST and self.edits[path]:
                paths.append(path)
        return paths

    @cached_property
    def old_modules(self) -> dict[str, Module | None]:
        paths = self.list_paths(FileRole.SOURCE)
        return {path: _parse_source(path, self.originals.get(path, b"")) for path in paths}

    @cached_property
    def new_modules(self) -> dict[str, Module | None]:
        return {path: _parse_source(path, self.get_content(path)) for path in self.old_modules}

    @cached_property
    def _inline_test_paths(self) -> list[str]:
        paths = []
        for path in self.list_paths(FileRole.SOURCE):
            _, old_tests = split_inline_tests(path, self.originals.get(path, b""))
            _, new_tests = split_inline_tests(path, self.get_content(path))
            if self.edits[path] and old_tests != new_tests:
                paths.append(path)
        return paths

    @cached_property
    def _roles(self) -> dict[str, FileRole]:
        """The content can overrule the path: a script of assertions is a test, and types are not executed."""
        roles = {}
        for path in self.edits:
            roles[path] = classify_path(path)
            versions = [content for content in (self.originals.get(path), self.get_content(path)) if content]
            is_invoked = re.search(rf"{_INTERPRETER_CALL}{re.escape(path)}(?![\w.])", self.commands)
            is_test_script = is_invoked and any(b"assert" in content for content in versions)
            if is_test_script or path in self.test_data_paths:
                roles[path] = FileRole.TEST
            elif (
                roles[path] is FileRole.SOURCE
                and path.endswith(".ts")
                and all(map(_has_only_types, versions))
            ):
                roles[path] = FileRole.CONFIG
        return roles

    def _find_removed_code(self) -> set[str]:
        removed_code = set()
        for path, module in self.old_modules.items():
            removed_code |= _get_function_code(module) - _get_function_code(self.new_modules[path])
        return removed_code

    def _only_adds_tests(self, path: str) -> bool:
        if path not in self.originals:
            return bool(declared(path, self.get_content(path)))
        if not path.endswith(".py") or not declared(path, self.originals[path]):
            return False
        old_tree = parse_python(self.originals[path])
        return bool(old_tree.body) and _only_adds_statements(old_tree, parse_python(self.get_content(path)))


def _only_adds_statements(old: ast.Module | ast.ClassDef, new: ast.Module | ast.ClassDef) -> bool:
    """Return whether `new` is `old` plus tests under new names."""
    old_statements = {ast.dump(node) for node in old.body}
    old_names = {getattr(node, "name", "") for node in old.body}
    if not old_statements <= {ast.dump(node) for node in new.body}:
        return False
    for node in new.body:
        name = getattr(node, "name", "")
        is_new_test = name.lower().startswith("test") and name not in old_names
        if not (is_new_test or ast.dump(node) in old_statements):
            return False
    return True


def split_inline_tests(path: str, content: bytes) -> tuple[bytes, bytes]:
    """Split a Rust file at its test module, which by convention is last."""
    test_module = _RUST_TEST_MODULE.search(content) if path.endswith(".rs") else None
    index = test_module.start() if test_module else len(content)
    return content[:index], content[index:]


def _has_only_types(content: bytes) -> bool:
    return declares_only_types(remove_comments_and_strings(content.decode("latin-1"), Language.JAVASCRIPT))


def _parse_source(path: str, content: bytes) -> Module | None:
    code, _ = split_inline_tests(path, content)
    return parse_module(code, detect_language(path, content))


def _get_function_code(module: Module | None) -> set[str]:
    return {function.code for function in module.functions} if module else set()
