"""Every reader of a reply ignores the same reasoning markers, and keeps those that are content."""

import json

import pytest

from autopr_core.describe.conversation import read_answer
from autopr_core.edits import apply_reply, has_edits, whole_file, without_edits
from autopr_core.github.review import Point
from autopr_core.model.reasoning import strip_reasoning
from autopr_core.model.replies import Lookup, lookups_in
from autopr_core.solving.plan import read_plan
from autopr_core.solving.revision import responses
from tests.core.test_growth import cpu_limit
from tests.rig.cart import edit, plan

TAG_NAMES = (
    "think",
    "THINKING",
    "thought",
    "reasoning",
    "reflection",
    "scratchpad",
    "analysis",
    "seed:think",
)
MARKERS = [
    *((f"<{name}>", f"</{name}>") for name in TAG_NAMES),
    ('<thinking mode="deep">', "</thinking>"),
    ("<REASONING_SCRATCHPAD>", "</REASONING_SCRATCHPAD>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysisWe need a fix.", "assistantfinal"),
]
PAIRED_MARKERS = [
    *MARKERS,
    ("<|channel|>analysis<|message|>", "<|end|>"),
    ("<details><summary>Thinking</summary>", "</details>"),
    ("Here is my thought process:", "Here is my response:"),
    ("````thinking", "````\n"),
]
FILES = {"a.py": "x\n", "b.py": "x\n"}
EDIT = edit("a.py", "x", "y")
DRAFT_EDIT = edit("b.py", "x", "draft")


def build_answer(title, description="Totals are rounded."):
    return json.dumps({"title": title, "description": description})


def apply_edits(reply):
    return apply_reply(FILES, reply).value_or(None)


def read_verdict(reply):
    verdict = responses([Point("reviewer", "Round it.")], [reply], ["a.py"])[0].verdict
    return None if verdict == "unclear" else verdict


# The reader, a draft, the answer, and what the reader must return.
READERS = {
    "edits": (apply_edits, f"{DRAFT_EDIT}DELETE b.py", EDIT, {"a.py": "y\n"}),
    "whole file": (
        lambda reply: whole_file("a.py", "x\n", reply).value_or(None),
        "```py\ndraft\n```",
        "```py\ny\n```",
        "y\n",
    ),
    "plan": (
        lambda reply: read_plan(reply).map(lambda found: found.summary).value_or(None),
        plan(summary="Draft"),
        plan(summary="Final"),
        "Final",
    ),
    "description": (
        lambda reply: read_answer(reply).map(lambda found: found.title).value_or(None),
        build_answer("Draft"),
        build_answer("Final"),
        "Final",
    ),
    "look-ups": (
        lambda reply: lookups_in(reply) or None,
        "LOOKUP run rm a.py",
        "LOOKUP read a.py",
        [Lookup("read", "a.py")],
    ),
    "look-ups among edits": (
        lambda reply: lookups_in(without_edits(reply)) or None,
        "LOOKUP run rm a.py",
        f"{EDIT}LOOKUP read a.py",
        [Lookup("read", "a.py")],
    ),
    "points": (read_verdict, "POINT 1 done: draft", "POINT 1 not done: final", "not done"),
}
for_each_reader = pytest.mark.parametrize(
    ("read", "draft", "answer", "expected"), READERS.values(), ids=READERS
)


@for_each_reader
@pytest.mark.parametrize(("start", "end"), PAIRED_MARKERS)
def test_a_draft_between_markers_is_ignored(start, end, read, draft, answer, expected):
    assert read(f"{start}\n{draft}\nNo.\n{end}{answer}") == expected
    assert read(f"{start}\n{draft}\n{end}\n{answer}".replace("\n", "\r\n")) == expected
    assert read(f"{start}\n{draft}\nBut that is wrong, because") is None


@for_each_reader
@pytest.mark.parametrize("end", sorted({end for _, end in MARKERS}))
def test_a_draft_before_a_lone_closing_marker_is_ignored(end, read, draft, answer, expected):
    assert read(f"{draft}\nNo.{end}\n\n{answer}") == expected


@for_each_reader
@pytest.mark.parametrize(
    "layout",
    [
        "Sure. <think>\n{draft}\n</think>\n{answer}",
        "{answer}\n<think>\n{draft}\n</think>",
        "{answer}\nNow <think>or\n{draft}\n</think> that is all.",
        "<think>\n<reflection>a</reflection>\n{draft}\n</think>\n{answer}",
        "<think>\nIt ends in `</think>`.\n{draft}\n</think>\n{answer}",
        '<think>\n{draft}\nCall it "done"</think>{answer}',
        "<thinking>\n{draft}\n</think>\n{answer}",
        "<think>\n{draft}\n</think>\n<answer>{answer}</answer>",
        "<|channel|>final<|message|>{answer}<|return|>",
        "This handles <think> tags, and `</think>` too.\n\n{answer}",
    ],
)
def test_reasoning_is_found_wherever_it_stands(layout, read, draft, answer, expected):
    assert read(layout.format(draft=draft.rstrip(), answer=answer.rstrip())) == expected


@pytest.mark.parametrize(("start", "end"), PAIRED_MARKERS[:-1])
def test_markers_in_content_are_kept(start, end):
    for content in (f"{start}\nkept\n{end}", f"{end}\nkept", f"kept\n{start}"):
        reasoning = "<think>\nFirst.\n</think>\n"
        assert apply_edits(reasoning + edit("a.py", "x", content)) == {"a.py": f"{content}\n"}
        assert whole_file("a.py", "x\n", f"{reasoning}````\n{content}\n````").unwrap() == f"{content}\n"
        assert read_answer(reasoning + build_answer("Keep", content)).unwrap().description == content
    assert lookups_in(f"LOOKUP search {start}|{end}") == [Lookup("search", f"{start}|{end}")]
    assert apply_edits(f"{EDIT}LOOKUP run\n```\necho {start}\n{end}\n```") == {"a.py": "y\n"}


def test_a_marker_in_a_drafted_block_does_not_end_the_reasoning():
    assert apply_edits(f"<think>\n{edit('a.py', 'x', '</think>')}{DRAFT_EDIT}") is None


@pytest.mark.parametrize("between", ["It also strips </think> now.", "```\nend</think>\n```"])
def test_an_unclear_closing_marker_never_drops_earlier_edits(between):
    assert "which edits are drafts" in apply_reply(FILES, f"{EDIT}{between}\n{DRAFT_EDIT}").failure().fault
    assert apply_edits(f"{between}\n\n{EDIT}") == {"a.py": "y\n"}


def test_a_reply_that_ends_in_its_reasoning_is_not_taken_for_one_without_edits():
    assert has_edits("<think>\nOne more file needs a change, so")


@pytest.mark.parametrize(
    "unit",
    ["<think>a</think>", "a </think>", "</think>", '{"', "```a\n", "LOOKUP run\n```a\n", "a <think> ", "\n"],
)
def test_stripping_takes_linear_time(unit):
    reply = unit * (400_000 // len(unit))
    with cpu_limit():
        assert len(strip_reasoning(reply).text) <= len(reply)
