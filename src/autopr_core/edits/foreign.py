"""Recognizes other tools' edit formats, which must be neither dropped nor written into a file."""

import re
from collections.abc import Sequence

from autopr_core.edits.paths import is_prose, label_on, mentions_in
from autopr_core.edits.steps import Refusal

FILE_END_TAG = "</file>"

_FLAGS = re.IGNORECASE | re.VERBOSE
_DIFF_HEADER = r"""@@(?:[ ]|$) | diff[ ]--git[ ] | ---[ ](?:a/|/dev/null) | \+\+\+[ ](?:b/|/dev/null|\S+\.\w)
                 | \\[ ]No[ ]newline[ ]at[ ]end"""
_PATCH_HEADER = (
    r"\*\*\*[ ](?:(?:Begin|End)[ ]Patch | (?:Update|Add|Delete)[ ]File: | Move[ ]to: | End[ ]of[ ]File)"
)
_TOOL_NAME = r"""(?: write_to_file | write_file | create_file | edit_file | replace_in_file | apply_diff
    | apply_patch | insert_content | str_replace\w{0,20} | (?:old|new)_(?:str|string|text|code)
    | tool_call )"""
_LINE_HEADER = re.compile(r"(?i)[ \t]*+:(?:start|end)_line: ?\[?\d++\]?[ \t]*+")
_DIFF_LINE = re.compile(rf"^[ \t]*+(?:{_DIFF_HEADER}|{_PATCH_HEADER})", _FLAGS)
_TOOL_TAG = re.compile(rf"^[ \t]*+</?(?:{_TOOL_NAME}|search|replace)>", _FLAGS)
_TOOL_CALL = re.compile(
    r"""^[ \t]*+(?: <function[=_] | <(?:\w+:)?invoke[ ] | <\|tool_call | \[TOOL_CALLS\]
        | <(?:edit|create|write|patch)[ ](?:path|file)= | <\|channel\|>commentary[ ]to= )""",
    _FLAGS,
)
_FILE_ELEMENT = re.compile(r"""[ \t]*+<file (?:path|name)=["']?([^"'<>]{1,400})["']?[^<>]{0,100}>""")
_JSON_EDIT = re.compile(
    rf"""(?i)"(?:{_TOOL_NAME}|(?:old|new)(?:Text|String)|file_text|replace)"[ ]?: | "name":[ ]?"{_TOOL_NAME}"
        | "(?:path|file|filename)":[ ]?"[^"]{{1,200}}",[ ]?"contents?": """,
    re.VERBOSE,
)
_SHELL_EDIT = re.compile(
    r"""^[ \t$]*+(?: (?:cat|tee)[ ](?=[^<]{0,200}<<-?[ ]?['"]?\w) | (?:sed|perl)[ ](?:-\w++[ ]){0,3}-p?i\b
        | git[ ](?:mv|rm|apply)[ ] | apply_patch[ ]<< | patch[ ]-p\d
        | (?:echo|printf)[ ].{0,200}>[ ]?[\w./-]+\.\w )""",
    re.VERBOSE,
)
_OTHER_COMMAND = re.compile(
    r"^[ \t>*`#-]*+(?:(?:MOVE|COPY|REMOVE)[*:]*+ ++(?:FILE:? )?`?[\w./-]+\.\w|REPLACE(?: WITH)?[*:]*+\s*+$)"
)
_DIFF_LANGUAGES = ("diff", "patch", "udiff")
_OUTPUT_LANGUAGES = ("sh", "bash", "shell", "zsh", "console", "text", "output", "log", "pycon")
_EDIT_VERB = re.compile(
    r"(?i)\b(?:add|append|insert|create|update|replace|change|put|write|set|new|becomes?)\b"
)
_COMMAND_LINE = re.compile(r" *+(?:>>> |\$ |(?:pytest|python3?|npm|go test|cargo|make) [\w-])")
_JSON_START = re.compile(r' *+\{ *+(?:"|$)')
_LONGEST_LEAD = 400
_PATCH_SUFFIXES = (".diff", ".patch", ".rej")
_YAML_SUFFIXES = (".yml", ".yaml")
_SEPARATOR = "-------"  # follows a line header
_LOOKS_LIKE_A_DIFF = "REPLACE looks like a diff. Write the new lines without + or - in front."


def is_foreign_edit(line: str) -> bool:
    """Return whether `line`, which is outside every block, belongs to an edit in another format."""
    patterns = (_DIFF_LINE, _TOOL_TAG, _TOOL_CALL, _SHELL_EDIT, _OTHER_COMMAND)
    return any(pattern.match(line) for pattern in patterns) or bool(_JSON_EDIT.search(line))


def is_diff_fence(info: str, lines: Sequence[str]) -> bool:
    """Return whether a fence with the info string `info` holds a diff, perhaps without its headers."""
    if info.lower().partition(" ")[0] in _DIFF_LANGUAGES:
        return True
    signs = {line[0] for line in lines if line.strip()}
    return info not in _OUTPUT_LANGUAGES and signs - {" "} == {"+", "-"}


def find_file_element(lines: Sequence[str]) -> tuple[str, Sequence[str]] | None:
    """Return the path and the content of the last `<file path="...">` element that opens in `lines`."""
    for index in reversed(range(len(lines))):
        if element := _FILE_ELEMENT.match(lines[index]):
            return element[1], lines[index + 1 :]
        if lines[index].strip() == FILE_END_TAG:
            break
    return None


def find_listing_path(lead: str, info: str, first_line: str) -> str | None:
    """Return the file whose text a fence claims to hold, or None.

    `lead` is the line above the fence, `info` its info string, and `first_line` the first line in it.
    """
    for line in (lead, first_line):
        label = label_on(line)
        is_code = line is first_line and not line.lstrip().startswith(("#", "//", "<!--", "/*", "--"))
        if label and label.certain and not is_code and mentions_in(label.path):
            return label.path
    if paths := mentions_in(info[:_LONGEST_LEAD]):
        return paths[0]
    is_output = info.lower() in _OUTPUT_LANGUAGES or _COMMAND_LINE.match(first_line)
    is_introduced = bool(info) or lead.rstrip("* ").endswith(":")
    if is_output or not is_introduced or len(lead) > _LONGEST_LEAD or not _EDIT_VERB.search(lead):
        return None
    paths = mentions_in(lead)
    if info == "json" or _JSON_START.match(first_line):  # it may be the plan or the description
        paths = [path for path in paths if path.endswith(".json")]
    return paths[0] if paths else None


def refuse_foreign_syntax(path: str, old: Sequence[str], new: Sequence[str]) -> None:
    """Refuse `new` lines that are a diff against `old`, or that another format's headers surround.

    Headers further inside are the file's own text, such as a test's fixture.
    """
    old_lines = {line.strip() for line in old}
    filled = [line for line in new if line.strip()]
    if path.endswith(_PATCH_SUFFIXES) or not filled:
        return
    for line in (filled[0], filled[-1]):
        if line.strip() not in old_lines and _is_header(line, is_prose(path), old):
            raise Refusal(
                f"The line {line[:60]!r} belongs to another edit format. Write only the file's text."
            )
    changed = [line for line in filled if line.strip() not in old_lines]
    if _is_diff(path, old, old_lines, changed):
        raise Refusal(_LOOKS_LIKE_A_DIFF)


def _is_header(line: str, prose: bool, old: Sequence[str]) -> bool:
    if _LINE_HEADER.fullmatch(line):
        return True
    if _DIFF_LINE.match(line):
        return not any(map(_DIFF_LINE.match, old))
    is_tag = bool(_TOOL_TAG.fullmatch(line)) and not any(other.lstrip().startswith("<") for other in old)
    return not prose and (line == _SEPARATOR or (is_tag and bool(old)))


def _is_diff(path: str, old: Sequence[str], old_lines: set[str], changed: Sequence[str]) -> bool:
    """`changed` are the new lines that are not in `old_lines`, the stripped lines of `old`."""
    removed = [line for line in changed if _is_removal(line, old_lines)]
    added = [line for line in changed if line.lstrip().startswith("+")]
    if any(line.startswith("+") for line in old_lines):  # such as the terms of a sum
        return any(line[0] == "-" for line in removed) and any(line[0] == "+" for line in added)
    if removed and added:
        return True
    if any(line.startswith(("+", "-")) for line in old):
        return False
    has_lists = is_prose(path) or path.endswith(_YAML_SUFFIXES)
    signed = [line for line in (*removed, *added) if _has_diff_sign(line, has_lists)]
    if old and not has_lists and added and all(line.startswith(("+", "-")) for line in changed):
        return not all(line.startswith("++") for line in added)
    # A new file of one line, such as a phone number, is too little to tell.
    return len(signed) == len(changed) > (0 if old else 1)


def _is_removal(line: str, old_lines: set[str]) -> bool:
    text = line.strip()
    return text.startswith("-") and text[1:].strip() in old_lines and any(map(str.isalpha, text))


def _has_diff_sign(line: str, has_lists: bool) -> bool:
    if not line.startswith(("+", "-")) or line.startswith("++"):
        return False
    is_list_item = line[1:2] == " " and line[2:3] != " "
    return not (has_lists and is_list_item)
