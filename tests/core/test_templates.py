import pytest
from hypothesis import given

from autopr_core.commits.subject import ChangeType
from autopr_core.describe.description import Answer
from autopr_core.templates.choose import choose_template
from tests.rig.reading import boxes, closed_issues, pinged, render, under, visible
from tests.rig.strategies import hostile_markdown
from tests.rig.values import body_of

FIX = "fix: guard carts\n\nEmpty carts crashed.\n\nFixes #42"
BREAKING = "feat!: page orders\n\nLists timed out.\n\nBREAKING CHANGE: 50 rows at most."
TYPES = "- [ ] Bug fix\n- [ ] New feature\n- [ ] Breaking change\n- [ ] Docs\n- [ ] Chore\n"


def ticked(body):
    return [label for label, is_ticked in boxes(body).items() if is_ticked]


def test_the_peers_placeholders():
    names = ["description", "typeOfChange", "changes", "howToTest", "relatedIssues", "breakingChanges"]
    template = "".join(f"## {name}\n\n{{{{{name}}}}}\n\n" for name in names)
    template += (
        "## Checks\n- [{{checklistConventional}}] a\n- [{{ checklistDocs }}] b\n- [{{checklistTests}}] c\n"
    )
    template += "\n<!-- Replace {{description}} --> {{unknown}}\n"
    body = body_of(FIX, BREAKING, template=template, files=("app.py", "tests/test_app.py"))

    filled = {name: under(f"## {name}", body, template) for name in names}
    assert filled.pop("changes").startswith(
        "- fix: guard carts Empty carts crashed. - feat!: page orders | Files"
    )
    assert filled == {
        "description": "Lists timed out.",
        "typeOfChange": "Breaking change",
        "howToTest": "Run the project's tests. Changed here: `tests/test_app.py`.",
        "relatedIssues": "Closes #42",
        "breakingChanges": "50 rows at most.",
    }
    assert ticked(body) == ["a", "c"]
    assert body.endswith("<!-- Replace {{description}} --> {{unknown}}\n")


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("feat: a", "New feature"),
        ("fix: a", "Bug fix"),
        ("docs: a", "Documentation update"),
        ("refactor: a", "Chore"),
        ("fix!: a", "Breaking change"),
        ("Add a", "New feature"),
    ],
)
def test_type_of_change_follows_the_final_title(title, name):
    assert body_of(
        "fix: b", answer=Answer(title, "Words."), template="{{typeOfChange}} {{description}}"
    ).startswith(name)


def test_a_table_is_answered_and_stays_a_table():
    template = (
        "| Q | A\n| --- | ---\n| Description? | Be specific\n| Bug fix? | yes/no\n"
        "| New feature? | yes/no <!-- c -->\n"
        "| BC breaks? | yes/no\n| Tests pass? | yes/no\n| Issues | Fix #...\n| License | MIT\n"
    )
    body = body_of("fix: a\n\nOne | two.\n\n```\n@code <!--\n```\n\nFixes #1, fixes #2", template=template)

    assert body.startswith(
        "| Q | A\n| --- | ---\n| Description? | One \\| two. <br> `@code` &lt;!--\n| Bug fix? | yes\n"
        "| New feature? | no <!-- c -->\n| BC breaks? | no\n| Tests pass? | yes/no\n"
        "| Issues | Closes #1, Closes #2\n| License | MIT\n\n"
    )
    assert render(body).partition("</table>")[0].count("<tr>") == 8


@pytest.mark.parametrize(
    ("stub", "filled"),
    [
        ("Fixes # (issue)", "Fixes #42"),
        ("Resolves #<number>.", "Resolves #42."),
        ("Fix #_[issue number]_", "Fix #42"),
        ("Closes: <!-- number -->", "Closes #42 <!-- number -->"),
        ("Fixes #123", "Fixes #42"),
        ("- This PR closes an issue: fixes #", "- This PR closes an issue: fixes #42"),
        ("- [ ] closes #000 (if any)", "- [ ] closes #42 (if any)"),
        ("Issue Number: N/A", "Issue Number: Closes #42"),
        ("Fixes #ISSUE-123", "Fixes #42"),
        ("_Closes #_", "Closes #42"),
        ("Fix (issue)", "Fix #42"),
        ("- Related to #", "- Closes #42"),
        ("Refs: #", "Closes #42"),
        ("- [ ] Fix (non-breaking)\n\nCloses #", "- [ ] Fix (non-breaking)\n\nCloses #42"),
        ("- Fixed [what broke]\n\nCloses #", "- Fixed [what broke]\n\nCloses #42"),
    ],
)
def test_stubs(stub, filled):
    body = body_of(FIX, template=f"## Summary\n\n## Links\n\n{stub}\n")
    assert body.endswith(f"## Links\n\n{filled}\n")
    assert body.count("#42") == 1


@pytest.mark.parametrize(
    "line",
    [
        "Fixes #",
        "Fixes #123",
        "Write e.g. Fixes #123 here",
        "- [ ] closes #xxxx",
        "Say **Fixes** #123 here",
        "Closes {{relatedIssues}}",
    ],
)
def test_a_reference_or_an_example_never_becomes_a_closing(line):
    body = body_of("fix: a\n\nRefs #3", template=f"## Summary\n\n{line}\n")
    assert closed_issues(body) == []
    assert "Refs #3" in body


@pytest.mark.parametrize(
    ("template", "message", "files", "expected"),
    [
        (TYPES, FIX, ["a.py"], ["Bug fix"]),
        (TYPES, "Reword the intro", ["README.md"], ["Docs"]),
        (TYPES, "Rework the intro", ["a.py"], []),
        (TYPES, "ci: cache", ["a.py"], ["Chore"]),
        (f"## Type (all that apply)\n{TYPES}", BREAKING, ["a.py"], ["New feature", "Breaking change"]),
        ("## Is this a breaking change?\n- [ ] Yes\n- [ ] No", BREAKING, ["a.py"], ["Yes"]),
        ("## Checklist\n- [ ] Tests\n- [ ] Documentation", "docs: a", ["a.md"], []),
        ("## Checklist\n- [ ] The feature branch is fresh\n- [ ] Fixes are squashed", FIX, ["a.py"], []),
        ("- [ ] Bug fix: I have added a test\n- [ ] Feature: I have written docs", FIX, ["a.py"], []),
        ("- [ ] Fix confirmed on staging\n- [ ] Feature flag configured", FIX, ["a.py"], []),
        (f"## Type\n{TYPES}\nConfirm these.\n\n- [ ] Tests green", "test: a", ["a.py"], ["Chore"]),
        ("## Breaking changes approved?\n- [ ] Yes\n- [ ] No", BREAKING, ["a.py"], []),
        ("## Type\n- [ ] This change requires a documentation update", "docs: a", ["a.md"], []),
        (f"## For maintainers\n### Type\n{TYPES}", FIX, ["a.py"], []),
    ],
)
def test_only_type_boxes_are_ticked(template, message, files, expected):
    assert ticked(body_of(message, template=template, files=files)) == expected


@pytest.mark.parametrize(
    ("template", "label"),
    [
        ("## Current behavior\n\n## What is the new behavior?\n", "## What is the new"),
        ("## Motivation\n\n## Solution\n", "## Motivation"),
        ("```\n## Description\n```\n\n## Overview\n\n## Testing\n", "## Overview"),
        ("## Description\n\n**What**:\n\n**Why**:\n", "**What**"),
        ("## Beschreibung\nPlease describe it.\n\n## Tests\n", "## Beschreibung"),
    ],
)
def test_where_the_summary_goes(template, label):
    assert "Empty carts crashed." in under(label, body_of(FIX, template=template), template)


@pytest.mark.parametrize("template", [" \n", "## Summary\n<!-- never closed", "## Summary\n```\n", "Thanks!"])
def test_an_odd_template_loses_nothing(template):
    shown = visible(body_of(FIX, BREAKING, template=template), code=False)
    assert [
        text for text in ("Lists timed out.", "50 rows at most.", "Closes #42") if text not in shown
    ] == []


def test_rows_that_ask_for_a_promise_are_not_answered():
    questions = ["Fix verified?", "Bug reproduced?", "Breaking changes documented?", "No breaking changes?"]
    table = "| Q | A |\n|-|-|\n" + "".join(f"| {q} | yes/no |\n" for q in [*questions, "Ticket approved?"])
    assert body_of(FIX, BREAKING, template=table).startswith(table)


def test_a_templates_keyword_does_not_reach_into_our_text():
    assert closed_issues(body_of("a\n\n#12 describes it.", template="This fixes {{description}}")) == []


def test_a_label_named_fix_is_not_a_stub():
    assert "\nFix:\n" in body_of(FIX, template="Problem:\n\nFix:\n\nTesting:\n")


@given(hostile_markdown)
def test_any_template_can_be_filled(template):
    body = body_of(FIX, template=template)
    assert "Empty carts crashed." in body
    assert "#42" in body


@given(hostile_markdown)
def test_text_in_a_cell_cannot_break_the_table(prose):
    body = body_of(
        "a",
        answer=Answer("a", f"x {prose}"),
        template="| Q | A |\n|-|-|\n| About | {{description}} |\n| B | C |",
    )
    assert render(body).partition("</table>")[0].count("<tr>") == 3
    assert (pinged(body), closed_issues(body)) == ([], [])


@pytest.mark.parametrize(
    ("paths", "chosen"),
    [
        (["docs/pull_request_template.md", "pull_request_template.txt", ".GitHub/PULL_REQUEST_TEMPLATE"], 2),
        (["docs/pull_request_template.md", "pull_request_template.txt"], 1),
        (["PULL_REQUEST_TEMPLATE/default.md", "PULL_REQUEST_TEMPLATE/bug_fix.md"], 1),
        (["PULL_REQUEST_TEMPLATE/feature.md", "PULL_REQUEST_TEMPLATE/general.md"], 1),
        (["PULL_REQUEST_TEMPLATE/ours.md"], 0),
        (["PULL_REQUEST_TEMPLATE/release.md", "src/pull_request_template.md"], None),
    ],
)
def test_choice_of_template(paths, chosen):
    assert choose_template(paths, ChangeType.FIX, breaking=False) == (
        None if chosen is None else paths[chosen]
    )
