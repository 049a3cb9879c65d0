"""Finds the functions of a source file, to tell which of them a change modifies."""

import ast
import codecs
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from autopr_core.testing import braces
from autopr_core.testing.roles import Language

MAIN_BLOCK = "__main__"


@dataclass(frozen=True)
class Function:
    name: str
    code: str  # without comments, docstrings or layout
    body_offset: int  # the byte at which a statement can be inserted
    is_expression: bool = False  # the body is an expression, so only an expression can be inserted


@dataclass(frozen=True)
class Module:
    code: str  # as `Function.code`, for the whole file
    functions: tuple[Function, ...]
    body_offset: int


def parse_module(content: bytes, language: Language) -> Module | None:
    """Return None if there is no parser for `language`, or if `content` cannot be parsed."""
    if language is Language.PYTHON:
        try:
            return _parse_python(content)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
    if language in (Language.SHELL, Language.OTHER):
        return None
    return _parse_braces(content, language)


def skip_shebang(content: bytes) -> int:
    """Return the offset of the first byte after the byte order mark and the shebang line."""
    prefix = re.match(rb"(?:\xef\xbb\xbf)?(?:#![/ ].*\n)?", content)
    return prefix.end() if prefix else 0


def _parse_python(content: bytes) -> Module:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(content)
    source = content.removeprefix(codecs.BOM_UTF8)
    line_lengths = map(len, source.splitlines(keepends=True))
    line_offsets = list(accumulate(line_lengths, initial=len(content) - len(source)))

    def get_offset(statement: ast.stmt) -> int:
        decorators = getattr(statement, "decorator_list", None)
        line_number = decorators[0].lineno if decorators else statement.lineno
        return line_offsets[line_number - 1] + statement.col_offset

    _remove_docstrings(tree)
    statements = [node for node in tree.body if getattr(node, "module", None) != "__future__"]
    body_offset = get_offset(statements[0]) if statements else len(content)
    functions = []
    for name, node in _walk_python_functions(tree.body):
        if not _is_stub(node.body):
            functions.append(Function(name, _dump_function(node), get_offset(node.body[0])))
    return Module(ast.dump(tree), tuple(functions), body_offset)


_PythonFunction = ast.FunctionDef | ast.AsyncFunctionDef | ast.If


def _walk_python_functions(nodes: list[ast.stmt]) -> Iterator[tuple[str, _PythonFunction]]:
    """Yield the functions, the methods and the main block. A nested function is part of its parent."""
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.name, node
        elif isinstance(node, ast.If) and ast.unparse(node.test) == f"__name__ == '{MAIN_BLOCK}'":
            yield MAIN_BLOCK, node
        else:
            blocks = [node, *getattr(node, "handlers", [])]
            for block in blocks:
                for field_name in ("body", "orelse", "finalbody"):
                    yield from _walk_python_functions(getattr(block, field_name, []))


def _remove_docstrings(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [statement for statement in node.body if not _is_constant(statement)]


def _is_constant(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_stub(body: list[ast.stmt]) -> bool:
    if len(body) != 1:
        return not body
    is_abstract = isinstance(body[0], ast.Raise) and "NotImplementedError" in ast.dump(body[0])
    return is_abstract or isinstance(body[0], ast.Pass)


def _dump_function(node: _PythonFunction) -> str:
    """Leave out the name and the annotations, so that a moved or newly typed function is unchanged."""
    if isinstance(node, ast.If):
        return ast.dump(node)
    parameters = [child.arg for child in ast.walk(node.args) if isinstance(child, ast.arg)]
    defaults = [default for default in [*node.args.defaults, *node.args.kw_defaults] if default]
    parts = [ast.dump(part) for part in [*node.decorator_list, *defaults, *node.body]]
    return " ".join([type(node).__name__, *parameters, *parts])


def _parse_braces(content: bytes, language: Language) -> Module:
    text = content.decode("latin-1")  # keeps each index equal to its byte offset
    code = braces.remove_comments(text, language)
    structure = braces.remove_comments_and_strings(text, language)
    functions = []
    for span in braces.find_function_spans(structure, language):
        if code[span.start : span.end].partition("{")[2].strip() or span.is_expression:
            function_code = _collapse_spaces(code[span.start : span.end])
            functions.append(Function(span.name, function_code, span.body_start, span.is_expression))
    return Module(_collapse_spaces(code), tuple(functions), skip_shebang(content))


def _collapse_spaces(code: str) -> str:
    """Remove indentation and blank lines only, because other spaces and line breaks can have meaning."""
    return "\n".join(line.strip() for line in code.split("\n") if line.strip())
