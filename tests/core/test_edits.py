import json
from pathlib import Path

import pytest

from autopr_core.edits import apply_reply, has_edits, paths_in, renames_in, safe_path, without_edits

CASES = list(map(json.loads, (Path(__file__).parents[1] / "cases/edits.jsonl").read_bytes().splitlines()))
REFUSE = "refuse"
CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
BODY = "def f():\n    a()\n    b()\n    c()\n"


def block(old, new, path="a.py"):
    return f"{path}\n```\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n```\n"


def outcome(files, reply):
    return apply_reply(files, reply).map(dict).value_or(REFUSE)


def fault(files, reply):
    return apply_reply(files, reply).failure().fault


EDIT = block("x\n", "y\n")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    assert outcome(case["files"], case["reply"]) == case["expect"]


@pytest.mark.parametrize(
    "label",
    [
        *("### {}", "**File:** `{}`", "File: {}", "1. **{}**", "- `{}` (new file)", "// {}", "<!-- {} -->"),
        *('<file path="{}">', '"{}"', "Create `{}`:", "[{}](link)", "**{}:**", "## 2. Create a new file {}"),
    ],
)
@pytest.mark.parametrize("path", ["pkg/__init__.py", "__main__.py", "app/(auth)/page.tsx", "Makefile"])
def test_decoration_is_not_part_of_a_path(label, path):
    assert outcome({}, block("", "x\n", label.format(path))) == {path: "x\n"}


@pytest.mark.parametrize(
    "label", ["Here it is:", "Now add b.py", "python", "See `b.py` for why:", "docs/", ""]
)
def test_prose_never_names_a_new_file(label):
    assert outcome({}, block("", "x\n", label)) == REFUSE


@pytest.mark.parametrize(
    "label",
    [
        *("“b.py”", "#b.py", "b.py#L1", "<b.py>", "docs/Q&A.md", "Now in `b.c`:", "“bin/run”", "a.py\n#b.py"),
        *("### gradlew", "File: gradlew", "gradlew\nOne line changes:", "b.py\nThis mirrors `a.py`:"),
    ],
)
def test_a_block_that_may_be_for_another_file_is_not_applied_to_this_one(label):
    assert "names no single file" in fault({"a.py": "x\nk\n"}, EDIT + block("k\n", "z\n", label))


@pytest.mark.parametrize("prose", ["", "Next:", "And then the call, e.g. to `self.cart.total()`..."])
def test_a_block_without_a_path_goes_on_with_the_last_file(prose):
    assert outcome({"a.py": "x\nk\n"}, EDIT + block("k\n", "z\n", prose)) == {"a.py": "y\nz\n"}


@pytest.mark.parametrize(
    ("label", "path"),
    [
        (r"pkg\__init__.py", "pkg/__init__.py"),
        (r"src\pkg\_io.py", "src/pkg/_io.py"),
        (r"pkg/\_\_init\_\_.py", "pkg/__init__.py"),
        (r"my\_file.py", "my_file.py"),
    ],
)
def test_a_backslash_before_an_underscore(label, path):
    assert paths_in(block("", "x\n", label)) == [path]


@pytest.mark.parametrize(
    "reply",
    [
        block("x\n", "y\n", "Now change `a.py` like this:"),
        block("x\n", "y\n", ".\\a.py"),
        block("x\n", "y\n", "a.py\nOne line changes:"),
        "```python title=a.py\n<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE\n```",
        "a.py\n------- SEARCH\nx\n=======\ny\n+++++++ REPLACE",
        "a.py\n<<<<<<<<<search \nx\n========== \ny\n>>>>>>>>>replace",
        EDIT.removesuffix("```\n"),
        block("x\n", "z\n") + "No.</think>\n" + EDIT,
        "<thinking>\nDELETE a.py\n<<<<<<< SEARCH\n</thinking>" + EDIT,
        EDIT + "It also handles `</think>` and `<think>`.",
        EDIT + "```sql\nDELETE users.old\n```\nDELETE FROM users;",
    ],
)
def test_drift_is_forgiven(reply):
    assert outcome({"a.py": "x\n"}, reply) == {"a.py": "y\n"}


@pytest.mark.parametrize(
    "rest",
    [
        *("b.py", "b.py\n```", "b.py\n```python\n", "b.py\n```\n<<<", "b.py\n<<<<<<< SEAR", "<think>\nAlso"),
        "b.py\nx\n=======\ny\n>>>>>>> REPLACE\n",
        "b.py\n<<<<<<< SEARCH\nx\n=======\ny\n" + block("x\n", "y\n", "b.py"),
        "b.py\n<<<<<<< SEARCH\nx\n=======\ny>>>>>>> REPLACE\n",
        "DELETE b.py since it is unused",
        *("DELETE b.py:1-2", "DELETE `b.py` (lines 1-2)", "DELETE in b.py", "**DELETE b.py:**\n```\nx\n```"),
        *("DELETE `gradlew` (line 2)", "DELETE docs/Q&A.md"),
        "RENAME b.py",
        "RENAME b.py -> a.py",
        "RENAME b.py -> .git/b.py",
        "RENAME b.py -> a.py/b.py",
        "DELETE c.py",
        block("", "y\n", "b.py"),
        block("y\n", "z\n", "Either a.py or b.py:"),
    ],
)
def test_one_bad_or_unfinished_step_refuses_all(rest):
    assert outcome({"a.py": "x\n", "b.py": "x\n"}, EDIT + rest) == REFUSE


ONE_BLOCK = {
    "indent added": ("a\nb\n", "  a\n", "  a\n    c\n", "a\n  c\nb\n"),
    "indent uneven": (BODY, "def f():\na()\n", "def f():\nz()\n", REFUSE),
    "indent lost in SEARCH alone": (BODY, "a()\n", "    z()\n", REFUSE),
    "indent lost on first lines": (BODY, "a()\n", "a()\n    z()\n", REFUSE),
    "tabs for spaces": ("f\n    a\n", "\ta\n", "\tif b:\n\t\ta\n", "f\n    if b:\n        a\n"),
    "two spaces for tabs": ("f\n\ta\n", "  a\n", "  if b {\n    a\n  }\n", "f\n\tif b {\n\t\ta\n\t}\n"),
    "part of a line": ("max = 10\n", "x = 1\n", "x = 2\n", REFUSE),
    "matches overlap": ("a\na\na\n", "a\na\n", "b\n", REFUSE),
    "padding": ("a\nb\n", "\na\n\n", "\nc\n\n", "c\nb\n"),
    "context keeps its spaces": ("a  \nb\n", "a\nb\n", "a\nc\n", "a  \nc\n"),
    "gutter with tabs": ("a\nb\n", "   2\tb\n", "   2\tc\n", "a\nc\n"),
    "gutter in SEARCH alone": ("a\n b\n", "2:  b\n", " c\n", "a\n c\n"),
    "gutter in REPLACE alone": ("a\nb\n", "b\n", "2 | c\n", REFUSE),
    "gutter on some lines": ("a\nb\n", "2 | b\n", "2 | b\n    c\n", REFUSE),
    "a key is no gutter": ("a\nb\n", "2 | b\n", "2: c\n", REFUSE),
    "a far number is no gutter": ("a\nb\n", "2: b\n", "200: c\n", REFUSE),
    "a column is no gutter": ("1\ta\n", "1\t1\ta\n", "1\tb\n", REFUSE),
    "gutter before a key": ("200: a\n", "1 | 200: a\n", "1 | 200: b\n", "200: b\n"),
    "conflict resolved": (f"x\n{CONFLICT}", CONFLICT, "b\n", "x\nb\n"),
    "conflict miscopied": (CONFLICT, CONFLICT.replace("b", "c"), "b\n", REFUSE),
    "second divider": ("a\n", "a\n", "x = 100\n=======\n", REFUSE),
    "longer rule": ("a\n", "a\n", "a\n==========\n", "a\n==========\n"),
    "fence in the block": ("a\n", "a\n", "b\n```\n", REFUSE),
    "diff in the block": ("a\n", "a\n", "-a\n+b\n", REFUSE),
    "tags in the block": (
        "a\n",
        "a\n",
        "<think>\nDELETE a.py\n</think>\n",
        "<think>\nDELETE a.py\n</think>\n",
    ),
    "block in the block": ("a\n", "a\n", EDIT + "end\n", EDIT + "end\n"),
    "mixed endings": ("a\r\nb\nc\r\n", "a\nb\nc\n", "a\nb\nd\nc\n", "a\r\nb\nd\r\nc\r\n"),
    "CR endings": ("a\rb\r", "b\n", "c\nd\n", "a\rc\rd\r"),
    "last line removed": ("a\nb", "b\n", "", "a"),
    "latin-1 context": ("caf\udce9\nb\n", "caf\ufffd\nb\n", "caf\ufffd\nc\n", "caf\udce9\nc\n"),
    "latin-1 line changed": ("caf\udce9\n", "caf\ufffd\n", "caf\ufffd!\n", REFUSE),
    "latin-1 lookalikes": ("\udce0\nf\n\udce1\ng\n", "\ufffd\nf\n\ufffd\ng\n", "\ufffd\ng\n", REFUSE),
    "UTF-8 into latin-1": ("caf\udce9\nb\n", "b\n", "é\n", REFUSE),
    "binary": ("\0\nb\n", "b\n", "c\n", REFUSE),
    "empty file filled": ("", "", "a\n", "a\n"),
    "no change": ("a\n", "a\n", "a\n", REFUSE),
}


@pytest.mark.parametrize(("text", "old", "new", "want"), ONE_BLOCK.values(), ids=ONE_BLOCK)
def test_one_block(text, old, new, want):
    assert outcome({"a.py": text}, block(old, new)) == (want if want == REFUSE else {"a.py": want})


def test_an_underline_is_not_taken_for_the_divider():
    files = {"a.md": "Options\n=======\n\nNone.\n"}
    assert outcome(files, block("Options\n=======\n\nNope.\n", "Flags\n", "a.md")) == REFUSE
    assert outcome(files, block("Options\n", "Choices\n", "a.md")) == {"a.md": "Choices\n=======\n\nNone.\n"}


@pytest.mark.parametrize(
    "line",
    [
        *(
            "// ... existing code ...",
            "/* rest of the function */",
            "<!-- unchanged -->",
            "-- same as before",
        ),
        *("{/* ... */}", "...", "# …", "[rest of file unchanged]", "# ... Rest bleibt", "# 其余代码不变"),
        *("pass  # implementation omitted", "// other methods remain the same", "; previous code here"),
    ],
)
def test_a_placeholder_is_refused(line):
    assert "Write out every line" in fault({"a.py": BODY}, block(BODY, f"def f():\n    {line}\n"))


@pytest.mark.parametrize(
    "line", ["# Existing users are unchanged.", "...rest,", "...", 'print("wait...")', "f(...others)"]
)
def test_a_lookalike_of_a_placeholder_is_written(line):
    assert outcome({"a.py": "a\n"}, block("a\n", f"{line}\nb\n")) == {"a.py": f"{line}\nb\n"}


@pytest.mark.parametrize(
    ("text", "first", "second", "want"),
    [
        ("a\n", ("a\n", "a\nb\n"), ("a\n", "a\nb\n"), REFUSE),
        ("a\nb\nc\n", ("a\nb\n", "x\n"), ("b\nc\n", "y\n"), REFUSE),
        ("a\n  a\n", ("  a\n", "  b\n"), ("  a\n", "  c\n"), REFUSE),
        ("a\nb\n", ("a\n", "b\n"), ("b\n", "a\n"), REFUSE),
        ("a\nb\nc\n", ("a\nb\n", "x\nb\n"), ("b\nc\n", "b\ny\n"), {"a.py": "x\nb\ny\n"}),
    ],
    ids=["duplicate", "overlap", "exact match used up", "swap", "shared context"],
)
def test_two_blocks(text, first, second, want):
    assert outcome({"a.py": text}, block(*first) + block(*second)) == want


def test_files_are_deleted_renamed_and_then_edited():
    reply = "DELETE `old.bin`\nRENAME a.py -> b.py\n- RENAME b.py → c/d.py\n" + block("x\n", "y\n", "c/d.py")
    assert outcome({"a.py": "x\n", "old.bin": "\0"}, reply) == {
        "a.py": None,
        "old.bin": None,
        "c/d.py": "y\n",
    }
    assert renames_in(reply) == {"c/d.py": "a.py"}
    assert paths_in(reply + "DELETE ../up.py") == ["old.bin", "a.py", "b.py", "c/d.py"]


def test_a_command_counts_in_an_sql_fence_that_holds_a_block():
    reply = "a.sql\n```sql\n<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE\nDELETE b.sql\n```"
    assert outcome({"a.sql": "x\n", "b.sql": "x\n"}, reply) == {"a.sql": "y\n", "b.sql": None}


def test_a_fault_shows_real_lines():
    assert "3 |     b()" in fault({"a.py": BODY}, block("    b(1)\n", "z\n"))
    assert "lines 1, 3" in fault({"a.py": "x\ny\nx\n"}, EDIT)


def test_prose_is_what_is_left():
    assert (
        without_edits(f"<think>Hm.</think>Why.\n\n{EDIT}DELETE b.py\nLOOKUP run ls") == "Why.\nLOOKUP run ls"
    )
    assert has_edits("a.py\n<<<<<<< SEARCH\nx")
    assert not has_edits(f"<think>\n{EDIT}</think>\nTitle\n=======\n>>> search\n")


@pytest.mark.parametrize(
    "path",
    [
        *(
            "",
            ".",
            "a/../../b",
            "/a",
            "C:\\a",
            "..\\a",
            "~/a",
            "a\0",
            "a" * 300,
            ".git",
            "a/.GIT/b",
            ".git./b",
        ),
        *(".git /b", "GIT~1/b", ".g\u200cit/b", ".git::$INDEX_ALLOCATION/b", "a/../.git/b", ".git\\b"),
    ],
)
def test_an_unsafe_path(path):
    assert safe_path(path) is None


def test_a_safe_path_is_normalised():
    assert safe_path("./a//b/../.gitignore") == "a/.gitignore"


def test_a_top_folder_may_hold_a_space():
    reply = "My App/main.py\n<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE\n"
    assert paths_in(reply) == ["My App/main.py"]
    assert apply_reply({"My App/main.py": "x = 1\n"}, reply).unwrap() == {"My App/main.py": "x = 2\n"}
