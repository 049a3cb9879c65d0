"""What a fix's pull request says beyond a branch's: the warning, the plan, the evidence and the cost."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from autopr_core.changes.branch import Branch, Revision
from autopr_core.changes.files import FileChange
from autopr_core.commits.history import Commit
from autopr_core.commits.references import defuse_closings
from autopr_core.commits.subject import parse_subject
from autopr_core.github.issues import Issue
from autopr_core.live_pr.blocks import EVIDENCE_HEADING, PLAN_HEADING, REVISION_HEADING, fingerprints, split
from autopr_core.live_pr.refresh import Text, Version, record_results
from autopr_core.live_pr.result_patterns import CHANGED_EXPECTATIONS, REMOVED_TESTS_STEP, SENSITIVE_FILES
from autopr_core.live_pr.result_refresh import replace_results
from autopr_core.live_pr.results import Results, split_results
from autopr_core.markdown.links import without_new_links
from autopr_core.markdown.safety import code_span, safe_line
from autopr_core.proposal import Facts, Usage
from autopr_core.solving.commits import branch_names
from autopr_core.solving.plan import KINDS, Plan
from autopr_core.solving.policy import sensitive
from autopr_core.testing.evidence import Evidence, render, warning
from autopr_core.text import clip, count, shorten

_REPLAY = "This is a replay of a recorded transcript. No model was asked."
_EDITED = (
    "**This change is untested:** the patch was edited after its tests ran. "
    "Run the tests on this branch before marking it ready for review."
)
_CUT_SHORT_STEP = "Check that the change is complete before merging."
_MOST_NAMED = 100
_MOST_STEPS = 12
_ISSUE_CHARACTERS = 1_500


def fix_words(issue: Issue, plan: Plan) -> str:
    """A commit message to describe the fix by. It closes this issue alone."""
    message = defuse_closings(
        f"{KINDS[plan.kind]}: {parse_subject(issue.title).summary}\n\n{plan.summary}", ()
    )
    return f"{message}\n\nCloses #{issue.number}" if issue.number else message


def as_branch(issue: Issue, base: Revision, commit: Commit, files: tuple[FileChange, ...]) -> Branch:
    """The fix as a branch of one commit, for the branch flow to describe."""
    head = Revision(commit.sha, branch_names(issue.number, issue.title)[0])
    return Branch(
        base, head, base.sha, (commit,), files, clip(f"{issue.title}\n\n{issue.body}", _ISSUE_CHARACTERS)
    )


def doubts(evidence: Evidence, stopped: str | None) -> list[str]:
    """Each is a reason to open as a draft."""
    lost = evidence.removed.total + evidence.newly_skipped.total
    found = [
        warning(evidence),
        evidence.verdict == "passed" and evidence.contradicted.total and CHANGED_EXPECTATIONS,
        lost and f"**This change removes or skips {count(lost, 'existing test')}.** {REMOVED_TESTS_STEP}",
        stopped and f"The work was cut short. {safe_line(without_new_links(stopped))} {_CUT_SHORT_STEP}",
    ]
    return [doubt for doubt in found if doubt]


def above(warnings: Sequence[str], *, replayed: bool) -> str:
    return "".join(alert("WARNING", text) for text in warnings) + alert("NOTE", _REPLAY) * replayed


def alert(kind: str, text: str) -> str:
    return f"> [!{kind}]\n> {text}\n\n"


def patch_warnings(facts: Facts, tree: str, paths: Iterable[str]) -> list[str]:
    """What `create` finds by itself. Evidence holds for the tree that was tested, and for no other."""
    named = ", ".join(code_span(shorten(path, 200)) for path in sensitive(paths)[:_MOST_NAMED])
    return [_EDITED] * (facts.tree != tree) + [f"{SENSITIVE_FILES} {named}."] * bool(named)


def revision_news(facts: Facts, warnings: Sequence[str]) -> list[str]:
    """For the status comment, since a person's pull request gets no evidence in its body."""
    if _EDITED in warnings:
        return []
    found = doubts(facts.evidence, None) if facts.evidence else []
    otherwise = (
        "**The work was cut short.**"
        if facts.draft
        else "No test fails that passed before this pull request."
    )
    return [without_new_links(doubt) for doubt in found] or [otherwise]


def keeping_the_plan(version: Version) -> Version:
    """A revision adds its own plan, and the first one still explains the change."""
    return replace(version, lasting=frozenset(split(f"{PLAN_HEADING}\n\nIts text.")))


def as_cleaned(version: Version, text: Text) -> Version:
    """What we disarm in our own words is still ours."""
    pairs = [(version.text.title, text.title), (version.text.body, text.body)]
    ours = (mark for old, new in pairs if not version.is_theirs(old) for mark in fingerprints(new))
    return replace(version, text=text, generated={*version.generated, *ours} if version.generated else ())


def with_warnings(version: Version, warnings: Sequence[str]) -> Version:
    if _EDITED in warnings:
        version = _discard_results(version)
    top = above(warnings, replayed=False)
    generated = {*version.generated, *fingerprints(top)} if version.generated else ()
    return replace(version, text=replace(version.text, body=top + version.text.body), generated=generated)


def _discard_results(version: Version) -> Version:
    """Replace the results in `version`, which are about the patch as it was before a user edited it."""
    results, _ = split_results(version.text.body)
    old = record_results(results, version)
    lines = replace_results(version.text.body.split("\n"), old, Results(evidence=[_EDITED]), ())
    generated = {*version.generated, *fingerprints(_EDITED)} if version.generated else ()
    return replace(version, text=replace(version.text, body="\n".join(lines)), generated=generated)


def below(
    plan: Plan, evidence: Evidence, model: str, usage: Usage, seconds: float, *, is_revision: bool
) -> str:
    steps = [safe_line(step) for step in plan.steps] or [
        f"{code_span(file.path)}: {safe_line(file.change)}".removesuffix(": ") for file in plan.files
    ]
    listed = "\n".join(f"{number}. {step}" for number, step in enumerate(steps[:_MOST_STEPS], 1))
    is_bug = plan.kind == "bug_fix"
    heading = REVISION_HEADING if is_revision else PLAN_HEADING
    cost = (
        f"{count(usage.calls, 'call')}, {count(usage.prompt + usage.completion, 'token')} and {seconds:.0f} s"
    )
    return (
        f"\n{EVIDENCE_HEADING}\n\n{render(evidence, is_bug=is_bug).strip()}\n"
        f"\n{heading}\n\n{safe_line(plan.summary)}\n\n{listed}\n"
        f"\n_Written by {code_span(shorten(model, 100))} with {plan.confidence} confidence, in {cost}._\n"
    )
