"""Says what a change does to the tests that were there."""

import ast
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from autopr_core.testing.roles import FileRole, classify_path
from autopr_core.testing.titles import declared
from autopr_core.testing.values import Edits


@dataclass(frozen=True)
class Touched:
    files: tuple[str, ...] = ()  # test files of the base that were edited or deleted
    tests: tuple[str, ...] = ()  # tests in them that now read differently; known for Python only
    parameters: frozenset[str] = frozenset()  # names in them that pytest may number
    edited: tuple[str, ...] = ()  # every file that the change writes, test or not
    related: tuple[str, ...] = ()  # test files that cover it, if it writes none itself
    go_module: str = ""
    titles: frozenset[str] = frozenset()  # of the tests that it declares anew
    contents: Mapping[str, tuple[bytes, bytes]] = field(default_factory=dict)  # by path, the old and the new


def only_tests(edits: Edits) -> Edits:
    return {path: edited for path, edited in edits.items() if classify_path(path) is FileRole.TEST}


def touched_tests(
    edits: Edits, originals: Mapping[str, bytes], related: Sequence[str] = (), go_module: str = ""
) -> Touched:
    """`originals` holds the base's version of each edited file that it has."""
    contents = {
        path: (originals[path], file.content) for path, file in edits.items() if file and path in originals
    }
    originals = {path: originals[path] for path in only_tests(edits) if path in originals}
    tests, parameters = [], set[str]()
    for path, original in originals.items():
        if path.endswith(".py") and (edited := edits[path]):
            tree = parse_python(original)
            old, new = _functions(tree), _functions(parse_python(edited.content))
            parameters.update(_parameters(tree))
            tests += [f"{path}::{name}" for name in old if new.get(name, old[name]) != old[name]]
    return Touched(
        files=tuple(sorted(originals)),
        tests=tuple(sorted(tests)),
        parameters=frozenset(parameters),
        edited=tuple(path for path in edits if edits[path]),
        related=() if any(only_tests(edits).values()) else tuple(related),
        go_module=go_module,
        titles=frozenset(_new_titles(only_tests(edits), originals)),
        contents=contents,
    )


def _new_titles(tests: Edits, originals: Mapping[str, bytes]) -> set[str]:
    """A test that only moved to another file is not new."""
    old = {title for path, source in originals.items() for title in declared(path, source)}
    return {
        title for path, edited in tests.items() if edited for title in declared(path, edited.content)
    } - old


def parse_python(source: bytes) -> ast.Module:
    """Return an empty module if `source` is invalid."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _parameters(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.name  # it may be a fixture
        elif isinstance(node, ast.arg):
            yield node.arg


def _functions(tree: ast.Module) -> dict[str, str]:
    try:
        return dict(_walk(tree.body, ""))
    except RecursionError:
        return {}


def _walk(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, str]]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from _walk(node.body, f"{prefix}{node.name}::")
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test"):
            yield prefix + node.name, ast.dump(node)
