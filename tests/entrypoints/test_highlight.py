"""The tokens that the dashboard draws a diff from."""

from hypothesis import given, settings
from hypothesis import strategies as st

from autopr_core.runs.patch import spelled_out, split_patch
from entrypoints.server.highlight import highlight


def tokens_of(name, *lines):
    patch = f"diff --git a/{name} b/{name}\n@@ -1 +1 @@\n" + "".join(f"{line}\n" for line in lines)
    return [line.tokens for line in highlight(split_patch(patch.encode()))[0].lines[1:]]


def test_each_side_is_read_on_its_own_and_across_lines():
    rows = tokens_of("a.py", '-x = """', "-if", '-"""', "+if x: pass")
    assert (rows[1], rows[3][0]) == ([("string", "if")], ("keyword", "if"))


def test_unknown_and_oversized_files_stay_plain():
    assert tokens_of("a.unknown", "+if x") == [[("", "if x")]]
    assert tokens_of("a.py", "+if x", "+" + "x" * 1_001)[0] == [("", "if x")]
    assert tokens_of("a.py", "+if x", *["+" + "x" * 999] * 301)[0] == [("", "if x")]


@settings(max_examples=60)
@given(
    st.sampled_from(["a.py", "a.html", "a.md", "a.json", "a.robot", "a.sh-session"]),
    st.lists(st.tuples(st.sampled_from("+- "), st.text("<>/\"'`#\\$ \t\r\x0c\u2028\u202eif{"))),
)
def test_the_tokens_are_the_patchs_text_and_no_other(name, lines):
    rows = tokens_of(name, *map("".join, lines))
    assert ["".join(text for _, text in row) for row in rows] == [spelled_out(text) for _, text in lines]
