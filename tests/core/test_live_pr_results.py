"""Test results follow the head through any user edit, and the user's text survives."""

from dataclasses import fields
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopr_core.github.graphql import get_graphql_url, read_graphql_data
from autopr_core.live_pr.record import COMMENT, Grade, read_record
from autopr_core.live_pr.refresh import Text, Version, fingerprint, first_text, refresh
from autopr_core.live_pr.result_patterns import is_result_line
from autopr_core.live_pr.result_refresh import OUTDATED_LABEL
from autopr_core.live_pr.results import is_markup
from autopr_core.live_pr.untracked_results import track_results
from autopr_core.solving.grading import may_replace
from autopr_core.solving.report import above
from autopr_core.testing.evidence import Evidence, Names, Regression, Tally, render
from tests.rig.repo import PROJECT

NOTE = "I checked the invoices by hand."


def make_version(passed_count, *, warning=None, description="## Summary\n\nRounds totals."):
    warnings = [f"**Tests fail with this change:** {warning}."] if warning else []
    evidence = [
        *warnings,
        f"autopr ran `make test{passed_count}` in `bwrap`, with no network.",
        f"| | Result |\n|---|---|\n| Before | 1 passed (0.1 s) |\n| After | {passed_count} passed (0.1 s) |",
        f"- **New failures**: `test_{passed_count}`\n- A finding of a later release: {passed_count}",
    ]
    sections = [description, "## Evidence", *evidence, "## Plan", f"Plan {passed_count}."]
    body = above(warnings, replayed=False) + "\n\n".join(sections) + "\n"
    grade = Grade.NOT_PASSED if warning else Grade.PASSED
    return Version(Text("title", body), f"tree {passed_count}", grade=grade)


def load_stored_text(verdict):
    return Text("title", (PROJECT / f"tests/stored_pulls/0.2.0-{verdict}.md").read_text())


def edit_text(text, old, new):
    assert old in text.body
    return Text(text.title, text.body.replace(old, new, 1))


def refresh_twice(live, fresh):
    """Return the visible body after a refresh, which must be idempotent."""
    refreshed = refresh(live, fresh)
    assert refresh(refreshed, fresh) == refreshed
    return COMMENT.sub("", refreshed.body).strip()


@pytest.mark.parametrize(
    "description", ["## Summary\n\nText.", "No heading.", "\n\n".join(f"## {n}\n\nx" for n in range(40))]
)
def test_an_unedited_body_equals_a_new_one_after_each_refresh(description):
    live = first_text(make_version(2, description=description))
    for passed_count, warning in [(3, "first"), (4, "second"), (5, None)]:
        fresh = make_version(passed_count, warning=warning, description=f"{description} {passed_count}")
        live = refresh(live, fresh)
        assert live == first_text(fresh)


@pytest.mark.parametrize("verdict", ["passed", "failed"])
@pytest.mark.parametrize("warning", [None, "a reason"])
def test_an_unedited_body_of_0_2_0_is_fully_replaced(verdict, warning):
    fresh = make_version(7, warning=warning)
    assert refresh_twice(load_stored_text(verdict), fresh) == fresh.text.body.strip()


@pytest.mark.parametrize(("verdict", "expected"), [("passed", Grade.PASSED), ("failed", Grade.NOT_PASSED)])
def test_the_grade_of_a_0_2_0_pull_request_is_read_from_its_body(verdict, expected):
    body = f"> [!WARNING]\n> {NOTE}\n\n{load_stored_text(verdict).body}"
    assert track_results(body.split("\n"), read_record(body)).results.grade == expected


@pytest.mark.parametrize("is_stored", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## Evidence\n", f"## Evidence\n{NOTE}\n"),
        ("| | Result |", f"{NOTE}\n\n| | Result |"),
        ("| | Result |", f"## My checks\n\n{NOTE}\n\n| | Result |"),
        ("\n\n| | Result |", f" {NOTE}\n\n| | Result |"),
        ("\n| After", f"\n{NOTE}\n| After"),
        ("\n\n## Plan", f"\n- {NOTE}\n\n## Plan"),
        ("\n\n## Plan", f" {NOTE}\n\n## Plan"),
        ("## Evidence", f"## Test results\n\n{NOTE}"),
    ],
)
def test_added_text_survives_and_the_old_results_do_not(old, new, is_stored):
    live = load_stored_text("passed") if is_stored else first_text(make_version(2))

    body = refresh_twice(edit_text(live, old, new), make_version(7, warning="a reason"))

    assert body.startswith("> [!WARNING]\n> **Tests fail with this change:** a reason.\n\n")
    assert [body.count(text) for text in (NOTE, "7 passed", "autopr ran", "| | Result |")] == [1] * 4
    assert [text for text in ("2 passed", "test_2", "test_cents", OUTDATED_LABEL) if text in body] == []


@pytest.mark.parametrize("is_stored", [False, True])
def test_an_edited_result_is_kept_below_the_current_ones_and_labelled_once(is_stored):
    live = load_stored_text("passed") if is_stored else first_text(make_version(2))
    live = edit_text(live, "2 passed", "2 passed on my laptop too")

    for passed_count in (7, 8):
        live = refresh(live, make_version(passed_count))
        current, outdated = live.body.split(OUTDATED_LABEL)
        assert (f"{passed_count} passed" in current, "2 passed" in current) == (True, False)
        assert "| | Result |\n|---|---|\n| After | 2 passed on my laptop too" in outdated


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_note_in_the_warning_outlasts_the_warning(is_stored):
    live = load_stored_text("failed") if is_stored else first_text(make_version(2, warning="1 new failure"))
    body = refresh_twice(edit_text(live, "failure.\n", f"failure. {NOTE}\n> More.\n"), make_version(7))
    assert body.startswith(f"> {NOTE}\n> More.\n\n")
    assert ("Tests fail" in body, "WARNING" in body) == (False, False)


def test_a_rewritten_warning_is_labelled_and_a_users_own_warning_is_not():
    live = first_text(make_version(2, warning="a reason"))
    rewritten = edit_text(live, "> **Tests fail with this change:** a reason.", "> CI is red.")
    assert refresh_twice(rewritten, make_version(7)).startswith(f"> {OUTDATED_LABEL}\n>\n> CI is red.\n\n")

    own_warning = f"> [!WARNING]\n> {NOTE}\n\n"
    body = refresh_twice(Text("title", own_warning + live.body), make_version(7))
    assert body == own_warning + make_version(7).text.body.strip()


def test_a_deleted_warning_returns_only_with_new_results():
    failing = make_version(2, warning="a reason")
    live = edit_text(
        first_text(failing), "> [!WARNING]\n> **Tests fail with this change:** a reason.\n\n", ""
    )
    assert refresh(live, failing) == live
    assert refresh(live, make_version(3, warning="a reason")).body.startswith("> [!WARNING]")


def test_a_note_written_into_the_proposal_survives_once():
    def add_note(version):
        text = edit_text(version.text, "\n\n## Plan", f"\n\n{NOTE}\n\n## Plan")
        return Version(text, version.sha, generated=fingerprint(version.text), grade=version.grade)

    live = first_text(add_note(make_version(2)))
    for fresh in (add_note(make_version(3)), make_version(4)):
        live = refresh(live, fresh)
        assert (live.body.count(NOTE), live.body.count("| After |")) == (1, 1)


def test_a_branch_description_removes_the_results_and_their_heading():
    branch = Version(Text("title", "## Summary\n\nMy commits.\n"), "commit")
    assert refresh_twice(first_text(make_version(2, warning="a reason")), branch) == branch.text.body.strip()


def test_a_branch_pull_request_gains_evidence_from_a_revision():
    live = first_text(Version(Text("title", "## Summary\n\nMy commits.\n"), "commit"))
    fresh = make_version(2, warning="a reason")
    assert refresh_twice(live, fresh) == fresh.text.body.strip()


def test_an_evidence_section_that_a_user_wrote_is_not_touched():
    live = Text("title", "## Evidence\n\n3 passed on my laptop.")
    assert refresh(live, make_version(2, warning="a reason")) == live


@given(
    st.lists(
        st.tuples(st.sampled_from(["insert", "append", "refresh", "crlf"]), st.integers(0, 99)), max_size=12
    )
)
def test_any_additions_survive_and_only_the_current_results_remain(steps):
    live = first_text(make_version(100, warning="reason 100"))
    notes = []
    for step, (action, number) in enumerate(steps, 101):
        lines = live.body.splitlines()
        index = number % len(lines)
        if action == "refresh":
            fresh = make_version(step, warning=f"reason {step}" if number % 2 else None)
            live = refresh(live, fresh)
            assert refresh(live, fresh) == live
            assert live.body.count("| After |") == live.body.count(f"| After | {step} passed") == 1
            assert live.body.count("Tests fail") == 2 * (number % 2)
        elif action == "crlf":
            live = Text(live.title, "\r\n".join(lines))
        else:
            notes.append(f"<note {step}>")
            if action == "insert":
                lines.insert(index, notes[-1])
            else:
                lines[index] += notes[-1]
            live = Text(live.title, "\n".join(lines))
        assert [live.body.count(note) for note in notes] == [1] * len(notes)


@pytest.mark.parametrize("regression", get_args(Regression))
def test_result_patterns_cover_the_current_wording_of_evidence(regression):
    names = {each.name: Names.of(["a", "b`c"]) for each in fields(Evidence) if each.type is Names}
    tally = Tally(1, 0.5, passed=1_200, failed=1)
    evidence = Evidence(
        "passed", sandbox="bwrap", command="make", before=tally, after=tally, regression=regression, **names
    )
    lines = render(evidence, is_bug=True).split("\n")
    assert [line for line in lines if line and not is_markup(line) and not is_result_line(line)] == []


def test_a_fix_replaces_only_one_that_is_known_to_be_no_better():
    replaceable = {new: [old for old in (None, *Grade) if may_replace(new, old)] for new in Grade}
    assert replaceable == {
        Grade.NOT_PASSED: [Grade.NOT_PASSED],
        Grade.PASSED_WITH_WARNINGS: [Grade.NOT_PASSED, Grade.PASSED_WITH_WARNINGS],
        Grade.PASSED: [None, *Grade],
    }


def test_the_graphql_url_and_rate_limit():
    assert get_graphql_url("https://api.github.com") == "https://api.github.com/graphql"
    assert get_graphql_url("https://example.com/api/v3") == "https://example.com/api/graphql"
    rate_limited = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
    assert read_graphql_data(rate_limited).failure().is_rate_limit
