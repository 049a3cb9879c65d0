import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopr_core.edits import apply_reply, has_edits, paths_in, safe_path, whole_file, without_edits

MEGABYTE = 1_000_000
PIECES = [
    *("<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE", "```", "a.py", "b.md", "<think>", "</think>"),
    *("DELETE a.py", "RENAME a.py -> b.md", "x", "  x", "\tx", "", " ", "1 | x", "# ...", "\ufeff", "\udce9"),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map("\n".join)
endings = st.sampled_from(["\n", "\r\n"])


def block(old, new):
    return f"a.py\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


@given(texts, st.lists(texts | st.builds(block, texts, texts), max_size=3).map("\n".join))
def test_any_reply_is_refused_or_changes_only_the_paths_it_names(text, reply):
    changes = apply_reply({"a.py": text}, reply).value_or({})
    assert set(changes) <= set(paths_in(reply))
    assert has_edits(reply) or not changes
    assert len(without_edits(reply)) <= len(reply)
    assert whole_file("a.py", text, reply).value_or(None) != text


@given(st.lists(endings, min_size=1), st.sampled_from(["", "\ufeff"]), st.data())
def test_an_edit_changes_only_what_it_matched(ends, bom, data):
    lines = [f"line {number}{end}" for number, end in enumerate(ends)]
    start = data.draw(st.integers(0, len(lines) - 1))
    stop = data.draw(st.integers(start + 1, len(lines)))
    reply = block("\n".join(map(str.rstrip, lines[start:stop])), "new")
    before, after = bom + "".join(lines[:start]), "".join(lines[stop:])
    edited = apply_reply({"a.py": bom + "".join(lines)}, reply).unwrap()["a.py"]
    assert edited in {f"{before}new{end}{after}" for end in ends}


@given(st.lists(st.sampled_from(["/", "\\", ".", "..", ".git", ".Git", "a", " ", "~", "C:"])).map("".join))
def test_a_safe_path_stays_inside(path):
    safe = safe_path(path)
    assert safe is None or (safe_path(safe) == safe and not {"", "..", ".git"} & set(safe.lower().split("/")))


@pytest.mark.parametrize(
    "unit",
    [
        " ",
        "`",
        "<",
        "a.",
        "total = 0\n",
        "<think>",
        "<think></think>\n",
        "=======\n",
        "*" * 390 + "a\n",
        "<<<<<<< SEARCH\n",
    ],
    ids=lambda unit: repr(unit[:16]),
)
def test_a_megabyte_is_handled(unit):
    bulk = unit * (MEGABYTE // len(unit))
    apply_reply({"a.py": "x\n"}, bulk + block("x", "y").removeprefix("a.py"))
    assert apply_reply({"a.py": bulk}, block(bulk[: MEGABYTE // 2] + "z", "y")).value_or(None) is None
    whole_file("a.py", "x\n", f"```\n{bulk}\n```")
