import pytest
from hypothesis import given

from autopr_core.commits.references import Reference
from autopr_core.markdown.prose import tidy
from autopr_core.markdown.safety import safe_line, safe_markdown
from tests.rig.reading import closed_issues, pinged, render, visible
from tests.rig.strategies import hostile_markdown


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("cc @ana, @org/team and \\@bo.", "cc `@ana`, `@org/team` and `@bo`."),
        ("`code`@ana", "`code` `@ana`"),
        ("See a/__init__.py, src/*.py and *.md.", "See `a/__init__.py`, `src/*.py` and `*.md`."),
        ("&#64;ana", "&amp;#64;ana"),
        ("Vec<String> if a < b", "Vec&lt;String> if a < b"),
        ("Fixes #1 and fixes #2", "Fixes #1 and fixes issue #2"),
        ("Fixes [it](https://github.com/o/r/issues/2)", "Fixes issue [it](https://github.com/o/r/issues/2)"),
        ("~~~\nopen", "~~~\nopen\n~~~"),
        ("[1]: https://example.com", "\\[1]: https://example.com"),
        ("![chart](https://example.com/a.png)", "[chart](https://example.com/a.png)"),
        ("![a]: b\n\n!![c](d)", "!\\[a]: b\n\n[c](d)"),
        ("/lgtm\n/usr/bin is a path", "`/lgtm`\n/usr/bin is a path"),
        ("    @code\n\ntext", "```\n@code\n```\n\ntext"),
        ("fi**xes** #2", "```\nfi**xes** #2\n```"),
        (f"{'>' * 30} @ana", f"```\n{'>' * 30} @ana\n```"),
    ],
)
def test_repairs(text, safe):
    assert safe_markdown(text, [Reference("", 1)]) == safe


@pytest.mark.parametrize(
    "text",
    [
        "Mail ops@example.com or <ops@example.com>; see https://example.com/@ana and <https://example.com>.",
        "`@ana <!-- fixes #2` and ``a ` b``",
        "- a list\n\n  ```html\n  <!-- @ana\n  ```\n\n| a | b |\n| - | - |\n| `1` | 2 |",
    ],
)
def test_harmless_text_is_untouched(text):
    assert safe_markdown(text) == text


@given(hostile_markdown)
def test_safe_markdown_is_inert_and_settled(text):
    safe = safe_markdown(text)
    page = f"- a list\n\n{safe}\n\nTHE END"
    assert visible(page, code=False).endswith("THE END")
    assert (pinged(page), closed_issues(page)) == ([], [])
    assert "<img" not in render(page)
    assert safe_markdown(safe) == safe


@given(hostile_markdown)
def test_a_safe_line_stays_one_list_item(text):
    page = f"- {safe_line(text)}\n- THE END"
    assert render(page).count("<li>") == 2
    assert (pinged(page), closed_issues(page)) == ([], [])


@pytest.mark.parametrize(
    ("text", "tidied"),
    [
        (
            "> a quote that was\n> wrapped\n\n1. an item that was\n   wrapped",
            "> a quote that was wrapped\n\n1. an item that was wrapped",
        ),
        ("Before: 190s\nAfter: 12s", "Before: 190s\nAfter: 12s"),
        ("one.py\ntwo.py", "one.py\ntwo.py"),
        ("It printed this:\nerror in line 3", "It printed this:\nerror in line 3"),
        ("검색 결과가\n없었다", "검색 결과가 없었다"),
        ("## Why\nBecause.\n\nHow\n---\nSo.", "**Why**\n\nBecause.\n\n**How**\n\nSo."),
    ],
)
def test_tidy(text, tidied):
    assert tidy(text) == tidied


def test_a_plain_footnote_reference_or_a_quoted_pattern_is_left_as_it_is():
    text = "As said[^1], `[^@a]` and `@b` match[^2]."
    assert safe_markdown(text) == text
