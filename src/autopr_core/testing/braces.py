"""Finds comments, strings and function bodies in languages with C-like syntax, without a full parser."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass

from autopr_core.testing.roles import Language

ANONYMOUS = "<anonymous>"
_WORD_CHARACTERS = f"{string.ascii_letters}{string.digits}_$"

# A comment that is a compiler directive is code. An unclosed token matches too, so no scan repeats.
_COMMENT = r"(?P<comment>(?<!:)//(?!go:)[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?)"
_STRING = r'"(?:\\[\s\S]|[^"\\\n])*+"?'
_REGEX_LITERAL = r"(?:(?<=[(,=:!&|?])|(?<=[,=:&|?] )|(?<=return ))/(?:\\.|\[[^\]\n]*+\]?|[^/\\\n])++/?"
_SCRIPT_STRING = r"'(?:\\.|[^'\\\n])*+'?|`(?:\\[\s\S]|[^`\\])*+`?"
_SCRIPT_TOKEN = re.compile(rf"{_COMMENT}|{_REGEX_LITERAL}|{_STRING}|{_SCRIPT_STRING}|\\.")
_COMPILED_TOKEN = re.compile(rf"{_COMMENT}|{_STRING}|'(?:\\[^'\n]{{0,9}}'?|[^'\\\n])'|`[^`]*+`?")

_DECLARATIONS = {
    Language.GO: re.compile(r"(?m)^func (?:\([^()]{0,200}+\) )?(\w++)"),
    Language.RUST: re.compile(r"(?<!const )\bfn (\w++)"),
}
_LONGEST_SIGNATURE = 2_000
_LONGEST_SIGNATURE_PART = 200
_DEEPEST_CALLBACK = 4
_RETURN_TYPE = re.compile(r"[^;{}()=]*+")
_CONTROL_WORDS = {
    "if",
    "for",
    "while",
    "switch",
    "catch",
    "with",
    "synchronized",
    "try",
    "await",
    "constexpr",
}
_TYPE_KEYWORD = re.compile(r"\b(class|record|new|interface|struct|namespace)\b")
_CALLABLE_NAME = re.compile(
    r"(?<![\w$])([\w$]++)(?:<[^<>()]{0,80}+>)?\s*+(?:[:=]\s*+(?:async\s*+)?(?:function\W*+)?)?$"
)
_EXPRESSION_ARROW = re.compile(
    r"(?m)^(?:export )?(?:const|let|var) ([\w$]++) = (?:async )?"
    r"((?:\([^()]{0,500}+\)(?::[^=\n]{1,100}+)?|[\w$]++) ?=>)(?!\s*+\{)(?:.|\n(?=[ \t)\]}]))*+"
)
_CONSTRUCTOR_CALL = re.compile(r"\s*+(?:super|this)\([^;]{0,2000}+;")
_TYPE_DECLARATION = re.compile(r"(?:export )?(?:declare |import type |interface |type )|[|&=}>)]")


@dataclass(frozen=True)
class Span:
    name: str
    start: int  # of the parameters
    body_start: int  # the index at which a probe can be inserted
    end: int
    is_expression: bool = False  # the body is an expression, as in `(x) => x + 1`


def remove_comments(text: str, language: Language) -> str:
    """Replace comments with spaces, and the line breaks in strings with NUL. Every index stays valid."""
    return _get_token_pattern(language).sub(_blank_comment, text)


def remove_comments_and_strings(text: str, language: Language) -> str:
    return _get_token_pattern(language).sub(lambda token: " " * len(token[0]), text)


def find_function_spans(structure: str, language: Language) -> list[Span]:
    """Return the functions in `structure`, which is the result of `remove_comments_and_strings`.

    A function inside a named function is part of it. One inside a callback, such as a module wrapper, is not.
    """
    ends = _match_brackets(structure)
    if language in _DECLARATIONS:
        spans = list(_find_declared_functions(structure, ends, language))
    else:
        spans = list(_find_callables(structure, ends))
    if language is Language.JAVASCRIPT:
        for arrow in _EXPRESSION_ARROW.finditer(structure):
            spans.append(Span(arrow[1], arrow.start(2), arrow.end(2), arrow.end(), is_expression=True))
    return spans


def declares_only_types(structure: str) -> bool:
    """Return whether the TypeScript `structure` compiles to no code."""
    ends = _match_brackets(structure)
    index = 0
    top_level = ""
    for start in sorted(ends):
        if start >= index:
            top_level += structure[index:start] + "}"
            index = ends[start] + 1
    lines = (top_level + structure[index:]).splitlines()
    statements = [line for line in lines if line.strip() and not line[0].isspace()]
    return bool(statements) and all(map(_TYPE_DECLARATION.match, statements))


def _get_token_pattern(language: Language) -> re.Pattern[str]:
    return _SCRIPT_TOKEN if language is Language.JAVASCRIPT else _COMPILED_TOKEN


def _blank_comment(token: re.Match[str]) -> str:
    if token["comment"]:
        return " " * len(token[0])
    return token[0].replace("\n", "\0")


def _match_brackets(structure: str) -> dict[int, int]:
    """Map the index of each opening bracket to that of its closing bracket."""
    ends = {}
    open_indexes = []
    for bracket in re.finditer(r"[][(){}]", structure):
        if bracket[0] in "([{":
            open_indexes.append(bracket.start())
        elif open_indexes:
            ends[open_indexes.pop()] = bracket.start()
    return ends


def _find_declared_functions(structure: str, ends: dict[int, int], language: Language) -> Iterator[Span]:
    """For a language in which a keyword starts each function."""
    previous_end = 0
    for declaration in _DECLARATIONS[language].finditer(structure):
        if declaration.start() < previous_end:
            continue
        index = declaration.end()
        limit = min(index + _LONGEST_SIGNATURE, len(structure))
        while index < limit and structure[index] != ";":
            is_type = structure.endswith(("interface", "struct"), 0, index)
            if structure[index] == "{" and index in ends and not is_type:
                yield Span(declaration[1], declaration.end(), index + 1, ends[index])
                break
            index = ends.get(index, index) + 1
        previous_end = ends.get(index, index)


def _find_callables(structure: str, ends: dict[int, int]) -> Iterator[Span]:
    """For a language in which a function's body follows its parameters."""
    starts = {end: start for start, end in ends.items()}
    named_end = 0
    callback_ends: list[int] = []
    for index in sorted(ends):
        if structure[index] != "{" or index < named_end:
            continue
        signature = _read_signature(structure, starts, index)
        if not signature:
            continue
        name, start = signature
        callback_ends = [end for end in callback_ends if end > index]
        if name == ANONYMOUS and len(callback_ends) < _DEEPEST_CALLBACK:
            callback_ends.append(ends[index])
        else:
            named_end = ends[index]
        constructor_call = _CONSTRUCTOR_CALL.match(structure, index + 1)  # Java allows no statement before it
        body_start = constructor_call.end() if constructor_call else index + 1
        yield Span(name, start, body_start, ends[index])


def _read_signature(structure: str, starts: dict[int, int], brace_index: int) -> tuple[str, int] | None:
    """Return the name and the parameters' index of the function whose body opens at `brace_index`, if any."""
    window_start = max(brace_index - _LONGEST_SIGNATURE_PART, 0)
    window = structure[window_start:brace_index].rstrip()
    is_arrow = window.endswith("=>")
    window = window.removesuffix("=>").rstrip()
    closing_index = window.rfind(")")
    return_type = window[closing_index + 1 :]
    if is_arrow and not return_type.lstrip().startswith(":") and return_type:  # `x => {`
        start = window_start + len(window.rstrip(_WORD_CHARACTERS))
    elif closing_index >= 0 and _RETURN_TYPE.fullmatch(return_type):
        start = starts.get(window_start + closing_index, 0)
    else:
        return None
    prefix = structure[max(start - _LONGEST_SIGNATURE_PART, 0) : start].rpartition("\n")[2]
    match = _CALLABLE_NAME.search(prefix)
    name = match[1] if match else ""
    if name in ("function", "async") or (is_arrow and not name):
        return ANONYMOUS, start
    if not name or name in _CONTROL_WORDS or _TYPE_KEYWORD.search(prefix + return_type):
        return None
    return name, start
