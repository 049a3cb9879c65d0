import pytest
from hypothesis import given

from autopr_core.github.issues import Comment, Issue, read_comment
from autopr_core.github.review import Point, is_talk
from autopr_core.github.status import STATUS_MARK
from autopr_core.model.replies import Lookup, lookups_in
from autopr_core.solving.plan import read_plan
from autopr_core.solving.policy import first_protected
from autopr_core.solving.reading import as_seen, visible_text, within
from autopr_core.solving.revision import responses, revision_words
from autopr_core.solving.views import named_in, parse_read, view
from tests.rig.cart import plan
from tests.rig.strategies import hostile_markdown


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("a<!-- one\ntwo -->b <!-- never closed", "ab"),
        ('![do this](a.png) [link](https://a.b "do this")', "![](a.png) [link](https://a.b)"),
        ('<img src="a.png" alt="do this">', '<img src="a.png">'),
        ('a\n\n[do this]: # (and this)\n\n[1]: https://a.b "do this"', "a\n\n[1]: https://a.b"),
        ("in\u200bvis\U000e0041ible", "invisible"),
        ('```html\n<!-- code --> <img alt="x">\n```', '```html\n<!-- code --> <img alt="x">\n```'),
    ],
)
def test_hidden_text_is_dropped(markdown, shown):
    assert visible_text(markdown) == shown


@given(hostile_markdown)
def test_stripping_only_removes(markdown):
    rest = iter(markdown)
    assert all(character in rest for character in visible_text(markdown))


def test_a_long_thread_keeps_its_body_and_its_latest_comments():
    comments = tuple(Comment("ana", "", f"{'words ' * 100}<{number}>") for number in range(100))
    text = within(Issue("Title", f"start {'x' * 50_000} end", comments=comments), 9_000)
    assert len(text) < 10_000
    assert [word for word in ("Title", "start", "end", "<99>") if word not in text] == []


@pytest.mark.parametrize(
    "path",
    [".github/a", "./.GITHUB/a", "x/../.github/a", "docs/CODEOWNERS", "db/a/b.sql", "a/Keys/b", "top.txt"],
)
def test_protected_paths(path):
    assert first_protected([path], ["db/**/*.sql", "keys/", "/top.txt"]) == path


def test_look_alikes_are_not_protected():
    assert (
        first_protected([".gitignore", "a/.github/b", "keys.py", "a/top.txt"], ["keys/", "/top.txt"]) is None
    )


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"kind": "chore"}, "kind"),
        ({"confidence": 0.9}, "confidence"),
        ({"files": []}, "no file"),
        ({"summary": None}, "summary"),
    ],
)
def test_an_unusable_plan_is_told_why(change, fault):
    assert fault in read_plan(plan(**change)).failure().fault


def test_a_plan_is_read_leniently():
    found = read_plan(plan(kind="Bug fix", confidence="HIGH", files=["./a.py"], steps="one")).unwrap()
    assert (found.kind, found.confidence, found.files[0].path, found.steps) == (
        "bug_fix",
        "high",
        "a.py",
        ("one",),
    )


def test_a_command_keeps_its_quotes_and_braces():
    command = """python -c 'print({"a": 1})'"""
    assert lookups_in(f"LOOKUP run {command}\nLOOKUP run\n```sh\na\nb\n```") == [
        Lookup("run", command),
        Lookup("run", "a\nb"),
    ]


@pytest.mark.parametrize(
    ("argument", "parsed"),
    [("a b.py", ("a b.py", None)), ("a.py:3-9", ("a.py", (3, 9))), ("a.py::C.f", ("a.py", "C.f"))],
)
def test_read_arguments(argument, parsed):
    assert parse_read(argument) == parsed


def test_a_definition_comes_whole_and_only_code_words_name_one():
    outer = "@cases(\n    1,\n)\ndef outer_one():\n    def inner():\n        pass\n    return 1\n"
    text = f"import a\n\n{outer}\ndef order():\n    pass\n"
    assert named_in("Change the order in outer_one.", text) == [(3, 10)]
    assert named_in("Change `order`.", text) == [(11, 12)]


def test_a_view_keeps_to_its_limit_and_leaves_out_what_was_seen():
    text = "".join(f"line {number:03}\n" for number in range(1, 501))
    assert view("a", text, [(200, 204), (1, 500)], 90, seen={1, 2}).lines == {*range(3, 8), *range(200, 205)}


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("POINT 1 done: .gitignore has it", ".gitignore has it"),
        ("**POINT 1 done:** --force is gone", "--force is gone"),
        ("POINT 1 — done — renamed", "renamed"),
        ("1. Point 1 (done): renamed", "renamed"),
    ],
)
def test_the_account_of_a_point_is_read_as_written(line, note):
    (response,) = responses([Point("ana", "Rename it.")], [line], ["a.py"])
    assert (response.verdict, response.note) == ("done", note)


@pytest.mark.parametrize("word", ["https://example.com/a", "std::vector", "--no-cache-at-all"])
def test_wrapping_a_revisions_message_changes_no_word(word):
    assert word in revision_words("fix: a", f"{'word ' * 13}{word}").split()


def test_a_reply_that_quotes_our_status_is_still_heard():
    ours, reply = f"{STATUS_MARK}\nWhich total?", f"> {STATUS_MARK}\n> Which total?\n\nThe cart's."
    comments = [read_comment({"user": None, "created_at": "", "body": body}) for body in (ours, reply)]
    assert [is_talk(comment) for comment in comments] == [False, True]
    assert [each.body[-11:] for each in as_seen(Issue("Totals", "", comments=comments)).comments] == [
        "The cart's."
    ]
