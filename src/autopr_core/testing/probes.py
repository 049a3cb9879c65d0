"""Probes: faults that are inserted on purpose, to see whether the tests execute a function or a file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autopr_core.testing.change import Change
from autopr_core.testing.failures import get_error_lines, normalize_output
from autopr_core.testing.functions import Function, parse_module, skip_shebang
from autopr_core.testing.roles import Language, detect_language
from autopr_core.testing.values import Edited, Edits, Results

# Each statement builds its message at run time, so a traceback that quotes the source does not contain it.
_MESSAGE = re.compile(r"autopr-probe-(\d{1,9})-")
_STATEMENTS = {
    Language.PYTHON: "exec(\"if ARMED: raise BaseException('autopr-probe-%d-' % NUMBER)\")",
    # It logs too, because `assert.throws` accepts any error.
    Language.JAVASCRIPT: 'if (Number("ARMED")) { const probe = ["autopr-probe", NUMBER, ""].join("-"); '
    "console.error(probe); throw new Error(probe); }",
    Language.GO: 'if ARMED > 0 { panic("autopr-probe-" + "NUMBER-") };',
    Language.RUST: 'if ARMED > 0 { panic!("autopr-probe-{}-", NUMBER); }',
    Language.JAVA: 'if (ARMED > 0) throw new Error("autopr-probe-" + NUMBER + "-");',
    Language.C: "if (ARMED) __builtin_trap();",
    Language.SHELL: '[ ARMED = 0 ] || { echo "autopr-probe-"NUMBER- >&2; exit 97; }',
}
# The other languages allow no statement outside a function.
_SCRIPT_LANGUAGES = (Language.PYTHON, Language.JAVASCRIPT, Language.SHELL)
INVALID_CONTENT = b")]}> autopr probe <{[(\n"


@dataclass(frozen=True)
class Probe:
    path: str
    language: Language
    offset: int | None  # where a statement is inserted; None replaces the whole content
    function: str = ""  # empty for a probe of the whole file
    is_expression: bool = False

    @property
    def label(self) -> str:
        return f"{self.path}::{self.function}" if self.function else self.path


def build_source_probes(change: Change) -> list[Probe]:
    """Return a probe for each changed function, and one for each changed source file that has none."""
    probes = []
    for path, functions in change.changed_functions.items():
        if not change.edits[path]:
            continue
        content = change.get_content(path)
        language = detect_language(path, content)
        probes += [_build_function_probe(path, language, function) for function in functions]
        if not functions:
            probes.append(build_file_probe(path, content))
    return probes


def build_usage_probes(path: str, content: bytes, names: set[str]) -> list[Probe]:
    """Return a probe for each function in `content` that uses one of `names`, or else for the whole file."""
    language = detect_language(path, content)
    module = parse_module(content, language)
    if not module or names.isdisjoint(re.findall(r"\w+", module.code)):
        return []
    users = [each for each in module.functions if not names.isdisjoint(re.findall(r"\w+", each.code))]
    return [_build_function_probe(path, language, user) for user in users] or [
        build_file_probe(path, content)
    ]


def _build_function_probe(path: str, language: Language, function: Function) -> Probe:
    return Probe(path, language, function.body_offset, function.name, function.is_expression)


def build_file_probe(path: str, content: bytes) -> Probe:
    language = detect_language(path, content)
    if language is Language.SHELL:
        return Probe(path, language, skip_shebang(content))
    module = parse_module(content, language) if language in _SCRIPT_LANGUAGES else None
    return Probe(path, language, module.body_offset if module else None)


def insert_probes(files: Mapping[str, Edited], probes: Sequence[Probe], *, is_armed: bool = True) -> Edits:
    """Return the probed versions of `files`. Each probe reports its index in `probes`.

    With `is_armed` false the statements do nothing, which shows whether their mere presence fails a run.
    """
    probed: dict[str, Edited] = {}
    last_first = sorted(enumerate(probes), key=lambda item: item[1].offset or -1, reverse=True)
    for index, probe in last_first:
        file = probed.get(probe.path, files[probe.path])
        content = INVALID_CONTENT
        if probe.offset is not None:
            statement = _STATEMENTS[probe.language].replace("NUMBER", str(index))
            statement = statement.replace("ARMED", str(int(is_armed)))
            content = _insert_statement(file.content, probe, statement.encode())
        probed[probe.path] = Edited(content, file.executable)
    return probed


def _insert_statement(content: bytes, probe: Probe, statement: bytes) -> bytes:
    before = content[: probe.offset]
    after = content[probe.offset :]
    if probe.is_expression:
        statement = b"(() => { %b return false; })() ? JSON.parse('') :" % statement
    if probe.language is Language.JAVASCRIPT:
        return b"%b/* eslint-disable */ %b%b" % (before, statement, after)
    if probe.language is not Language.PYTHON:
        return b"%b%b\n%b" % (before, statement, after)
    indentation = before.rpartition(b"\n")[2].removeprefix(b"\xef\xbb\xbf")
    if after and indentation.strip():  # the body is on the line of its `def`
        return b"%b%b; %b" % (before, statement, after)
    if not after:
        return b"%b\n%b\n" % (before, statement)
    lines = [b"# flake8: noqa", statement + b"  # fmt: skip", after]
    return before + (b"\n" + indentation).join(lines)


def is_worse(baseline: Results, probed: Results) -> bool:
    """Return whether something that passes in `baseline` does not pass in `probed`."""
    return bool(baseline.named("passed") - probed.named("passed")) or (
        baseline.is_clean and not probed.is_clean
    )


def find_reached_indexes(baseline: Results, probed: Results) -> set[int]:
    """Return the probes whose message is in `probed`. Tests that fail in `baseline` do not count."""
    old_failures = baseline.named("failed")
    failures = probed.named("failed")
    old_details = [probed.cases[name].detail for name in failures & old_failures]
    new_details = [probed.cases[name].detail for name in failures - old_failures]
    if not all(old_details):
        return set()
    return _read_indexes(new_details) | (_read_indexes([probed.ran.output]) - _read_indexes(old_details))


def _read_indexes(texts: Sequence[str]) -> set[int]:
    return {int(number) for text in texts for number in _MESSAGE.findall(text)}


def has_probe_message(text: str) -> bool:
    return bool(_MESSAGE.search(text))


def has_any_effect(baseline: Results, probed: Results) -> bool:
    """Return whether `probed` differs from `baseline`, in which tests may fail, in any result or error."""
    if not baseline.cases:
        return normalize_output(baseline.ran.output) != normalize_output(probed.ran.output)
    return has_probe_message(probed.ran.output) or _summarize(baseline) != _summarize(probed)


def _summarize(results: Results) -> dict[str, object]:
    return {name: (case.outcome, get_error_lines(case)) for name, case in results.cases.items()}
