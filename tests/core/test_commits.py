import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopr_core.changes.files import FileChange
from autopr_core.commits.history import Commit
from autopr_core.commits.message import parse_message
from autopr_core.describe.description import Answer, describe
from tests.rig.reading import closed_issues, pinged, visible
from tests.rig.strategies import hostile_markdown
from tests.rig.values import body_of, branch_of

URL = "https://github.com/o/r/issues/9"


@pytest.mark.parametrize(
    ("body", "closes", "related"),
    [
        ("Fixes #1, #2", ["#1"], ["#2"]),
        ("Fixes #1 and closes #2.", ["#1", "#2"], []),
        ("- Resolves: GH-3", ["#3"], []),
        ("Fixes other/repo#4\nFixes #4", ["other/repo#4", "#4"], []),
        (f"Closes {URL}", [URL], []),
        ("This wrapped line fixes\n#5 for good.", ["#5"], []),
        ("**Fixes** #6", ["#6"], []),
        ("Part of #7\nSee also: #8", [], ["#7", "#8"]),
        ("This does not fix #1, and only partially fixes #2.", [], []),
        ("It helps, but it does not\nfix #1. It doesn't quite fix #2, and no longer closes #3.", [], []),
        ("It not only fixes #1.", ["#1"], []),
        ("**Summary of the fix**\n#12 is only related.\n\n    git commit -m 'Fixes #1'", [], []),
        ("Use a ` here.\nFixes #5\nand `x`", ["#5"], []),
        ("Write `Fixes #1` or\n\n```\nCloses #2\n```", [], []),
        ("Fixes #12abc, hotfixes #3, fixes SHOP-4", [], []),
        ("Fixes #1\r\n\r\nRefs #1\r\n", ["#1"], []),
    ],
)
def test_issues(body, closes, related):
    branch = branch_of(f"fix: it\n\n{body}")
    description = describe(branch)
    assert [[str(issue) for issue in issues] for issues in (description.closes, description.related)] == [
        closes,
        related,
    ]
    assert closed_issues(body_of(*branch.commits)) == [int(issue[1:]) for issue in closes if issue[0] == "#"]


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("x\n\nBREAKING CHANGE:\n\nOne.\n\nTwo.\nSigned-off-by: A <a@b.c>", ("One.\n\nTwo.",)),
        ("x\n\nBREAKING CHANGES: one\nBREAKING-CHANGE: two", ("one", "two")),
        ("x\n\nBREAKING CHANGE: None\n\nAdds an export.", ()),
        ("x\n\n**BREAKING CHANGE:** one", ("one",)),
        ("x\n\n```\nBREAKING CHANGE: an example\n```", ()),
    ],
)
def test_breaking_notes(text, notes):
    message = parse_message(text)
    assert (message.breaking_notes, message.breaking) == (notes, bool(notes))


def test_a_line_that_only_looks_like_a_trailer_stays():
    prose = "It forwards one more header:\nX-Request-Id: the client's.\n\nbase-url: optional\ncc: use clang"
    assert parse_message(f"x\n\n{prose}\n\n# Conflicts:\n#\tapp.py").prose == prose


def test_a_sentence_that_wraps_before_its_issue_stays_whole():
    prose = "It crashed on empty carts,\nsee #12."
    assert parse_message(f"x\n\n{prose}").prose == prose


def test_bookkeeping_is_not_prose():
    metadata = "---\nupdated-dependencies:\n- dependency-name: x\n...\n"
    text = (
        f"Bump x\n\nBumps x.\n\n{metadata}\n🤖 Generated with [A tool](https://a.b)\n\nReviewed-by: A <a@b.c>"
    )
    assert parse_message(text).prose == "Bumps x."


@pytest.mark.parametrize(
    ("messages", "title"),
    [
        (
            ["wip", "Fix typo", "Add CSV export", "Add tests for export", "Address review comments"],
            "Add CSV export",
        ),
        (["feat: small", "fix!: breaks"], "fix!: breaks"),
        (["Merge branch 'main' into ai/work", "docs: explain"], "docs: explain"),
        (["Merge sorted runs in place"], "Merge sorted runs in place"),
        (["fixup! fix: on the base"], "fix: on the base"),
        (["feat: add the export", "fixup! feat: add the", "fixup! 0000001"], "feat: add the export"),
        (["feat: a", "fix: b", "Drop it again\n\nThis reverts commit 0000001."], "fix: b"),
        (["feat: a", "fix: b", "revert: feat: a"], "fix: b"),
        (["feat: a", 'Revert "feat: a"', 'Revert "Revert "feat: a""', "fix: b"], "feat: a"),
        (["feat: a", "fixup! feat: a", 'Revert "fixup! feat: a"\n\nThis reverts commit 0000002.'], "feat: a"),
        (['Revert "fix: a, closes #5"'], 'Revert "fix: a, closes issue #5"'),
        (["revert: fix #33 carts"], "revert: fix issue #33 carts"),
        (["wip", ""], "Update app.py"),
    ],
)
def test_title(messages, title):
    assert describe(branch_of(*messages)).title == title


@pytest.mark.parametrize(
    ("subject", "is_follow_up"),
    [
        ("Fix image preview", False),
        ("Fix review form validation", False),
        ("fix: resolve crash on empty comments", False),
        ("Fix crash in comments", False),
        ("feat: add sitemap.xml", False),
        ("Update app.py", True),
        ("Resolve port conflicts", False),
        ("feat: apply coupon suggestions", False),
        ("Apply suggestions from code review", True),
        ("Fix issues found in code review", True),
        ("Fix review findings", True),
        ("Resolve merge conflicts with main", True),
        ("Address Ana's comments", True),
    ],
)
def test_a_follow_up_is_told_from_work_with_the_same_words(subject, is_follow_up):
    assert describe(branch_of(subject, "docs: explain")).title == (
        "docs: explain" if is_follow_up else subject
    )


def test_a_telling_branch_name_beats_commits_that_say_nothing():
    assert describe(branch_of("wip", name="ai/SHOP-12-retry-uploads")).title == "SHOP-12 retry uploads"


def test_a_later_commit_leads_only_if_it_opens_much_new_ground():
    def title(second_path):
        first = Commit("1" * 40, "Prepare", (FileChange("a.py", added=10),))
        return describe(
            branch_of(first, Commit("2" * 40, "Build", (FileChange(second_path, added=99),)))
        ).title

    assert [title(path) for path in ("b.py", "a.py", "tests/b.py", "yarn.lock")] == [
        "Build",
        *["Prepare"] * 3,
    ]


def test_reverted_work_closes_nothing():
    assert closed_issues(body_of("feat: a\n\nFixes #1", "fix: b", 'Revert "feat: a"')) == []


def test_one_commit_may_revert_several():
    revert = "Drop both\n\nThis reverts commit 0000002.\nThis reverts commit 0000001."
    assert closed_issues(body_of("feat: a\n\nFixes #1", "feat: b\n\nFixes #2", "fix: c", revert)) == []


def test_a_breaking_footer_marks_a_models_title():
    branch = branch_of("feat: a\n\nBREAKING CHANGE: gone")
    assert describe(branch, Answer("feat(api): a", "Words.")).title == "feat(api)!: a"


def test_long_commit_prose_is_folded_away_and_a_huge_message_is_cut():
    body = body_of("feat: a\n\n```\n" + "x = 1\n" * 30_000, "fix: b\n\n" + "Why. " * 300 + "\n\nFixes #3")
    assert len(body) < 65_536
    assert "Shortened to fit." in visible(body, code=False)
    assert "<details>" in body
    assert closed_issues(body) == [3]


@given(st.lists(hostile_markdown, min_size=1, max_size=3), st.none() | hostile_markdown)
def test_no_text_hides_pings_or_closes_more_than_the_commits_do(messages, written):
    answer = written and Answer("fix: it", written)
    body = body_of(
        *messages, answer=answer, template="- [ ] a list\n\n{{description}}\n\n{{changes}}\n\nTHE END"
    )

    assert visible(body, code=False).count("THE END") == 1
    assert pinged(body) == []
    assert set(closed_issues(body)) == {
        i.number for i in describe(branch_of(*messages)).closes if not i.repository
    }
