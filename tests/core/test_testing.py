"""Verdicts, and how they are shown."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from autopr_core.stored import from_json, to_compact_json
from autopr_core.testing.changed import Touched, touched_tests
from autopr_core.testing.comparison import compare
from autopr_core.testing.evidence import Evidence, Names, Tally, render, untested, warning
from autopr_core.testing.loading import go_module
from autopr_core.testing.regression import judge_regression
from autopr_core.testing.values import NO_TESTS, Case, Edited, Ran, Results

OUTCOMES = {"+": "passed", "-": "failed", "?": "skipped", "!": "failed"}


def run(tests="", code=None, seconds=1.0, timed_out=False):
    """`tests` reads "+passed -failed ?skipped !did-not-load"."""
    cases = {word[1:]: Case(word[1:], OUTCOMES[word[0]], is_group=word[0] == "!") for word in tests.split()}
    code = int(any(case.outcome == "failed" for case in cases.values())) if code is None else code
    return Results(Ran(code, "x" * 100_000, seconds, timed_out), cases)


HUNG = run(code=-9, seconds=600, timed_out=True)


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        (None, run("+a"), "passed"),
        (run("+a -b"), run("+a -b"), "passed"),
        (run("+a !f"), run("+a +f::x -f::y"), "passed"),
        (run("+a -b"), run("-a +b"), "failed"),
        (run("+a -b"), run("+a -b -new"), "failed"),
        (run("+a"), run("-a", code=0), "failed"),
        (run("+a"), run("+a", code=1), "failed"),
        (run("+a -b"), run(code=4), "failed"),
        (NO_TESTS, run("-new"), "failed"),
        (run("+a"), run("+a", code=137), "failed"),
        (run("+a"), HUNG, "failed"),
        (run("+a", seconds=590), HUNG, "untested"),
        (HUNG, HUNG, "untested"),
        (None, run("-a"), "untested"),
        (None, NO_TESTS, "untested"),
        (None, run("?a"), "untested"),
        (run("+a"), run(), "untested"),
        (run(code=1), run(code=1), "untested"),
        (run(code=2), run("+a -b"), "untested"),
        (run("-a"), run("-a"), "untested"),
        (run("+a", code=1), run("+a", code=1), "untested"),
        (run("+a -b +c"), run("+a -b"), "untested"),
        (run("+a -b"), run("+a -b", code=3), "untested"),
    ],
)
def test_verdicts(before, after, verdict):
    check = compare(before, after, Touched())
    assert check.evidence.verdict == verdict
    assert (warning(check.evidence) is None) == (verdict == "passed")
    assert (check.feedback is not None) == (verdict == "failed")
    assert len(check.feedback or "") < 10_000
    assert from_json(Evidence, to_compact_json(check.evidence)).unwrap() == check.evidence


@pytest.mark.parametrize(
    ("before", "without", "after", "touched", "finding"),
    [
        (run("+a"), run("+a -b"), run("+a +b"), Touched(), "proven"),
        (run("-a"), run("-a"), run("+a"), Touched(("f",), ("a",)), "proven"),
        (run(), run(code=1), run(), Touched(), "proven"),
        (run("-a"), run("-a +b"), run("+a +b"), Touched(("f",)), "passes_anyway"),
        (run("+a"), run("+a"), run("+a"), Touched(("f",)), "passes_anyway"),
        (run(), run(), run(), Touched(), "passes_anyway"),
        (run("+a"), run("+a !f"), run("+a +f::b"), Touched(), "unloadable"),
        (run("+a"), run("+a ?b"), run("+a ?b"), Touched(("f",)), "unclear"),
        (run("+a"), run("+a"), run("+a"), Touched(), "unclear"),
        (run("+a -b"), run("+a -b"), run("+a +b"), Touched(("f",)), "unclear"),
        (run(code=1), run(code=1), run(), Touched(), "unclear"),
        (run("+a"), HUNG, run("+a +b"), Touched(), "unclear"),
        (run("+a"), None, run("+a +b"), Touched(), "unclear"),
    ],
)
def test_the_regression_check(before, without, after, touched, finding):
    assert judge_regression(before, without, after, touched)[0] == finding


def test_an_untested_change_says_only_that():
    assert (
        render(untested("no sandbox works."), is_bug=True) == "**This change is untested:** no sandbox works."
    )


HOSTILE = st.lists(st.sampled_from([*"`\n|#* a", "<b>", "![x](//e/x)", "[x](//e)"]), min_size=1).map("".join)


@given(HOSTILE, st.integers(1, 300))
def test_rendering_is_bounded_and_inert(text, repeats):
    names = Names.of(f"{number}{text * repeats}" for number in range(12))
    evidence = Evidence("failed", text, text, text, names, after=Tally(1, 1.0), new_failures=names)
    markdown = render(evidence, is_bug=True)
    html = MarkdownIt().render(markdown)
    assert not any(tag in html for tag in ("<b>", "<img", "<h1", "<h2"))
    assert "and 2 more" in markdown
    assert len(markdown) < 6000


@pytest.mark.parametrize(
    ("tests", "edited", "related", "verdict"),
    [
        ("!x.org/m +x.org/m/mem::a", ["util.go"], [], "untested"),
        ("!x.org/m +x.org/m/mem::a", ["mem/file.go"], [], "passed"),
        ("!x.org/m/mem +x.org/m::a", ["util.go", "mem/file.go"], [], "untested"),
        ("!x.org/m +x.org/m::a", ["util.go"], [], "passed"),
        ("!tests/test_a.py +b", ["a.py", "tests/test_a.py"], [], "untested"),
        ("!tests.test_a +b", ["a.py", "tests/test_a.py"], [], "untested"),
        ("!a.test.js +b", ["web/a.test.js"], [], "untested"),
        ("!tests/test_a.py +b", ["a.py"], ["tests/test_a.py"], "untested"),
        ("!tests/test_a.py +b", ["a.py"], ["tests/test_a.py", "tests/test_b.py"], "passed"),
        ("!tests/test_a.py +b", ["a.py", "tests/test_b.py"], ["tests/test_a.py"], "passed"),
    ],
)
def test_other_tests_cannot_vouch_for_a_change_whose_own_do_not_load(tests, edited, related, verdict):
    edits = dict.fromkeys(edited, Edited(b"", False))
    touched = touched_tests(edits, {}, related, go_module("// Ours\r\nmodule x.org/m\r\n\r\ngo 1.21\r\n"))
    assert compare(run(tests), run(tests), touched).evidence.verdict == verdict


def test_a_run_that_got_nowhere_does_not_claim_that_tests_ran():
    stopped = Tally(127, 0.1, interruption="needs a program that the sandbox lacks")
    shown = render(Evidence("untested", "why", only=Names.of(["test_a.py"]), after=stopped), is_bug=False)
    assert ("no further than `test_a.py`" in shown, "tests ran" in shown) == (True, False)
