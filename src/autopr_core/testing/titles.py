"""Finds the tests that a file declares, so that they can be looked for in a run."""

import re
from collections.abc import Collection

from autopr_core.testing.detection import PYTHON_TEST

_SAMPLES = re.compile(r"(^|/)(testdata|_*fixtures_*)/")
_DECLARATIONS = [
    (PYTHON_TEST, re.compile(r"(?m)^[ \t]*+(?:async )?def (test\w*)")),
    (re.compile(r"_test\.go$"), re.compile(r"(?m)^func (Test\w*+)\(\w+ \*testing\.T\)")),
    (re.compile(r"\.rs$"), re.compile(r"#\[test\]\s{1,80}fn (\w+)")),
    (re.compile(r"\.[cm]?[jt]sx?$"), re.compile(r"""(?m)^[ \t]*+(?:it|test)\(['"`]([^'"`$\\\n]++)['"`],""")),
]


def declared(path: str, source: bytes) -> set[str]:
    patterns = (pattern for file, pattern in _DECLARATIONS if file.search(path) and not _SAMPLES.search(path))
    return {
        title.strip() for pattern in patterns for title in pattern.findall(source.decode(errors="replace"))
    }


def titled(names: Collection[str], titles: Collection[str]) -> set[str]:
    """A runner puts the file, class or suite before a title, and pytest puts parameters after it."""
    endings = tuple(joint + title for title in titles for joint in ":. ")
    return {
        name
        for name in names
        if f" {name}".endswith(endings) or (".py::" in name and name.partition("[")[0].endswith(endings))
    }
