"""An edit in another tool's format is refused: never dropped, and never written into a file."""

import pytest

from autopr_core.edits import apply_reply, has_edits, names_every_file, whole_file
from tests.rig.cart import edit

FILES = {"cart.py": "TAX = 1\n", "shop/fees.py": "FLAT = 3\n"}
EDIT = edit("cart.py", "TAX = 1", "TAX = 2")
OTHER_FORMATS = [
    "--- shop/fees.py\n+++ shop/fees.py\n-FLAT = 3\n+FLAT = 4",
    "diff --git a/shop/fees.py b/shop/fee.py\nrename from shop/fees.py",
    "shop/fees.py\n@@\n-FLAT = 3\n+FLAT = 4",
    "And:\n```diff\n-FLAT = 3\n+FLAT = 4\n```",
    "And:\n```\n-FLAT = 3\n+FLAT = 4\n```",
    "*** Add File: shop/new.py\n+FLAT = 4",
    "*** Delete File: shop/fees.py",
    "<write_to_file>\n<path>shop/fees.py</path>\n<content>FLAT = 4</content>\n</write_to_file>",
    "<old_str>FLAT = 3</old_str>\n<new_str>FLAT = 4</new_str>",
    '<file path="shop/fees.py">\nFLAT = 4\n</file>',
    '<tool_call>{"name": "edit"}</tool_call>',
    '{"path": "shop/fees.py", "old_string": "FLAT = 3", "new_string": "FLAT = 4"}',
    '{"path": "shop/fees.py", "content": "FLAT = 4"}',
    "shop/fees.py\nSEARCH:\nFLAT = 3\nREPLACE:\nFLAT = 4",
    "```sh\ncat > shop/fees.py <<'EOF'\nFLAT = 4\nEOF\n```",
    "```sh\nsed -i 's/3/4/' shop/fees.py\n```",
    "git mv shop/fees.py shop/fee.py",
    "MOVE shop/fees.py -> shop/fee.py",
    "shop/fees.py\n```python\nFLAT = 4\n```",
    "**tests/test_fees.py** (new file)\n\n```python\ndef test_flat():\n    assert FLAT\n```",
    "Then update `shop/fees.py` to:\n\n```python\nFLAT = 4\n```",
    "Create `shop/new.py` with this content.\n\n```python\nFLAT = 4\n```",
    "```python\n# shop/fees.py\nFLAT = 4\n```",
    "```python title=shop/fees.py\nFLAT = 4\n```",
]


@pytest.mark.parametrize("other", OTHER_FORMATS)
def test_a_second_format_refuses_the_whole_reply(other):
    for reply in (f"{EDIT}\n{other}\n", f"{other}\n\n{EDIT}", other):
        assert has_edits(reply, FILES)
        assert "Only SEARCH/REPLACE blocks" in apply_reply(FILES, reply).failure().fault


@pytest.mark.parametrize(
    "remark",
    [
        "shop/fees.py\n```python\nFLAT = 3\n```",
        "cart.py\n```python\nTAX = 2\n```",
        "Run the new tests/test_cart.py with:\n```sh\npytest -q\n```",
        'The change to cart.py:\n```json\n{"title": "Raise the tax", "description": "To 2."}\n```',
        "Run the new test in tests/test_cart.py:\n```\npytest tests/test_cart.py\n```",
        "With the change in cart.py:\n```python\n>>> TAX\n2\n```",
        'The plan is to update cart.py:\n```\n{"kind": "bug_fix", "summary": "Raise the tax."}\n```',
        "For example:\n```python\ntotal([1, 2])\n```",
        "Notes:\n- a fee\n+ a tax\n\n---\n***",
        "LOOKUP run sed -i s/3/4/ shop/fees.py",
        "LOOKUP run\n```sh\ncat > t.py <<EOF\n@@ -1 +1 @@\nEOF\n```",
    ],
)
def test_a_quotation_or_a_script_is_no_edit(remark):
    for reply in (f"{EDIT}\n{remark}\n", f"{remark}\n\n{EDIT}"):
        assert apply_reply(FILES, reply).unwrap() == {"cart.py": "TAX = 2\n"}


def test_a_reply_that_only_quotes_has_no_edit():
    assert not has_edits("It is right already.\n\nshop/fees.py\n```python\nFLAT = 3\n```", FILES)


@pytest.mark.parametrize("rest", [OTHER_FORMATS[0], "<think>\nAlso", "a.py\n<<<<<<< SEARCH\nx"])
def test_an_unreadable_edit_may_be_for_any_file(rest):
    assert names_every_file(EDIT)
    assert not names_every_file(EDIT + rest)


OLD = "def total():\n    net = 1\n    return net"


@pytest.mark.parametrize(
    "new",
    [
        ":start_line:1\ndef total():\n    return 2",
        "-------\ndef total():\n    return 2",
        "@@ -1,3 +1,3 @@\ndef total():\n    return 2",
        "def total():\n    return 2\n*** End Patch",
        "def total():\n    return 2\n\\ No newline at end of file",
        "def total():\n    return 2\n</replace>",
        " def total():\n     net = 1\n-    return net\n+    return 2",
        "def total():\n    net = 1\n    -return net\n    +return 2",
        "def total():\n    net = 1\n+    net += 1\n    return net",
        "def total():\n-    net = 1\n    return net",
    ],
)
def test_foreign_syntax_is_not_written(new):
    assert apply_reply({"a.py": f"{OLD}\n"}, edit("a.py", OLD, new)).value_or(None) is None
    assert whole_file("a.py", f"{OLD}\n", f"```\n{new}\n```").value_or(None) is None


def test_a_new_file_is_not_written_with_plus_signs():
    assert "like a diff" in apply_reply({}, edit("a.py", "", "+import os\n+x = 1")).failure().fault


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "x = 1", 'x = 1\nPATCH = """\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"""'),
        ("a.py", "    net", "    net\n    + tax\n    - discount"),
        ("a.py", "    net\n    + tax", "    -net\n    + tax\n    + fee"),
        ("a.c", "i = 0;", "i = 0;\n++i;"),
        ("a.sql", "DROP TABLE a;", "-- DROP TABLE a;"),
        ("a.yml", "build", "- build\n- test"),
        ("a.md", "Rounding", "- Rounding"),
        ("a.md", "Changes:", "Changes:\n+ Rounding"),
        ("a.rst", "Title", "Title\n-------"),
        ("a.patch", " context", "@@ -1 +1 @@\n context\n-context\n+new"),
    ],
)
def test_content_that_resembles_a_diff_is_written(path, old, new):
    assert apply_reply({path: f"{old}\n"}, edit(path, old, new)).unwrap() == {path: f"{new}\n"}
