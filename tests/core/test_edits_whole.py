import pytest

from autopr_core.edits import whole_file

NESTED = "A\n```sh\nb\n```\nC\n"
TAGGED = "A\n```xml\n<think>b</think>\n```\nC\n"
CASES = {
    "conventions": ("a.py", "\ufeffa\r\nb", "Here:\n```py\na\nc\n```\nDone.", "\ufeffa\r\nc"),
    "latin-1": ("a.py", "caf\udce9\nb\n", "```\ncaf\ufffd\nc\n```", "caf\udce9\nc\n"),
    "new": ("a.py", None, "```\na.py\nx\n```", "x\n"),
    "thinking": ("a.py", "a\n", "<think>\n```\ndraft\n</think>\n```\nb\n```", "b\n"),
    "nested": ("a.md", "A\n", f"```md\n{NESTED}```", NESTED),
    "longer fence": ("a.md", "A\n", f"````\n{NESTED}````\nDone.", NESTED),
    "tags in an inner fence": ("a.md", "A\n", f"```md\n{TAGGED}```", TAGGED),
    "tags in a longer fence": ("a.md", "A\n", f"````\n{TAGGED}````", TAGGED),
    "thinking with no opening tag": ("a.py", "a\n", "```py\ndraft\n```\n</think>\n```\nb\n```", "b\n"),
    "CR in a line": ("a.py", "'a\rb'\nx\n", "```\n'a\nb'\ny\n```", None),
    "cut off": ("a.py", "a\n", "```\nb\n", None),
    "cut off after an inner fence": ("a.md", "A\n", f"```md\n{NESTED}", None),
    "cut off in an inner fence": ("a.md", "A\n", "```md\nB\n```\ncode", None),
    "two fences": ("a.py", "a\n", "```\nb\n```\nRun:\n```sh\nc\n```", None),
    "lazy": ("a.js", "a\nb\nc\n", "```\nz\n// rest unchanged\n```", None),
    "fragment": ("a.py", "a\n" * 40, "```\nb\n```", None),
    "block": ("a.py", "a\n", "```\n<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n```", None),
    "numbered": ("a.py", "a\n", "```\n1 | b\n```", None),
    "same": ("a.py", "a\n", "```\na\n```", None),
}


@pytest.mark.parametrize(("path", "old", "reply", "want"), CASES.values(), ids=CASES)
def test_whole_file(path, old, reply, want):
    assert whole_file(path, old, reply).value_or(None) == want
