"""Reads the error of each failing test from the output of runners that write no report file."""

import re
from collections import defaultdict


def read_go_errors(package_output: str) -> dict[str, str]:
    """With -v the log lines follow `=== RUN`, and without it `--- FAIL`."""
    lines_by_test = defaultdict(list)
    test = ""
    for line in package_output.splitlines():
        header = re.match(r" *+(?:=== [A-Z]++ ++|--- [A-Z]++: )(\S++)", line)
        if header:
            test = header[1]
        elif line.startswith(("    ", "\t", "panic: ")):
            lines_by_test[test].append(line)
    return {test: "\n".join(lines) for test, lines in lines_by_test.items()}


def read_cargo_errors(output: str) -> dict[str, str]:
    sections = _split_sections(re.split(r"(?m)^---- (.+) stdout ----$", output))
    # The note about RUST_BACKTRACE follows only the first failure.
    return {name: re.split(r"(?m)^failures:$|^note: run with", text)[0].strip() for name, text in sections}


def read_unittest_errors(output: str) -> dict[str, str]:
    sections = _split_sections(re.split(r"(?m)^(?:FAIL|ERROR): \w+ \(([\w.]+)\).*$", output))
    errors: dict[str, str] = defaultdict(str)
    for name, text in sections:
        traceback = re.split(r"(?m)^(?:={70}$|Ran \d+ test)", text)[0]
        errors[name] += traceback.replace("-" * 70, "").strip() + "\n"
    return errors


def read_node_errors(output: str) -> dict[str, str]:
    """The spec reporter of `node --test` lists the failures after its counts."""
    failures = output.partition("✖ failing tests:")[2]
    sections = _split_sections(re.split(r"(?m)^✖ (.+) \([\d.]+ms\)$", failures))
    return {name: re.split(r"(?m)^\S", text)[0].strip() for name, text in sections}


def _split_sections(parts: list[str]) -> list[tuple[str, str]]:
    """Pair each captured name in the result of `re.split` with the text that follows it."""
    return list(zip(parts[1::2], parts[2::2], strict=True))
