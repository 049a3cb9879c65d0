"""A served run's states and steps, its patch, and who may see it."""

from dataclasses import replace
from typing import get_args

import pytest

from autopr_core.proposal import End, Facts, IssueFacts
from autopr_core.runs import run as runs
from autopr_core.runs.access import Keys, objection_to_sender
from autopr_core.runs.patch import lines_of, spelled_out, split_patch
from autopr_core.runs.pipeline import progress_of, steps_of
from autopr_core.runs.run import Approval, Consent, Entry, Run, State
from autopr_core.testing.evidence import Evidence

FACTS = Facts(1, "proposed", base=End("main", "0" * 40), issue=IssueFacts(1, "Title"))
STATES = get_args(State)


def run_in(state, stages="", verdict=None, **more):
    """A stage with a "!" is a warning."""
    log = tuple(Entry(0, stage.rstrip("!"), "", stage.endswith("!")) for stage in stages.split())
    facts = verdict and replace(FACTS, evidence=Evidence(verdict))
    return Run("id", "o/r", 1, "/", 0, 7, state, log=log, facts=facts, title="Title", body="Body", **more)


def moves(change):
    results = {state: change(run_in(state, verdict="passed")).value_or(None) for state in STATES}
    return {state: run.state for state, run in results.items() if run}


def test_every_state_has_one_of_four_statuses_and_only_these_moves():
    assert {runs.STATUS[state] for state in STATES} == {"pending", "running", "done", "failed"}
    assert moves(runs.started) == {"queued": "working"}
    assert moves(lambda run: runs.answered(run, "", True, 7)) == {"needs_consent": "queued"}
    assert moves(lambda run: runs.claimed(run, Approval(), 7)) == {
        "ready": "publishing",
        "approved": "approved",
    }
    assert moves(runs.rejected) == {"ready": "rejected", "rejected": "rejected"}
    assert moves(runs.cancelled) == {
        **dict.fromkeys(("queued", "needs_consent", "cancelled"), "cancelled"),
        **dict.fromkeys(("working", "cancelling"), "cancelling"),
    }


def test_a_lost_server_fails_its_work_but_loses_no_fix():
    after = {state: runs.abandoned(run_in(state)).state for state in STATES}
    assert {old: new for old, new in after.items() if old != new} == {
        "queued": "failed",
        "working": "failed",
        "cancelling": "cancelled",
        "publishing": "ready",
    }


def test_a_late_result_revives_no_run():
    late = [runs.ended(run_in(state), "ready").state for state in ("cancelling", "failed")]
    assert late == ["cancelled", "failed"]


def test_consent_holds_for_the_command_that_was_shown():
    asking = run_in("needs_consent", consent=Consent("make\u202e"))
    assert "not the one" in runs.answered(asking, "make", True, 7).failure().explain()
    allowed = runs.answered(asking, "make<U+202E>", True, 7).unwrap()
    assert [runs.answer_about(allowed, command) for command in ("make\u202e", "curl")] == [True, None]


def test_an_approval_does_not_inherit_the_warnings_of_one_that_failed():
    again = runs.claimed(run_in("ready", "test! create!", "passed"), Approval(), 7).unwrap()
    assert [(entry.stage, entry.warning) for entry in again.log] == [("test", True), ("create", False)]


@pytest.mark.parametrize(
    ("text", "field"),
    [({"title": " "}, "title"), ({"title": "a\nb"}, "title"), ({"body": "x" * 70_000}, "body")],
)
def test_text_that_github_would_refuse_is_named(text, field):
    assert runs.claimed(run_in("ready", verdict="passed"), Approval(**text), 7).failure().field == field


@pytest.mark.parametrize(
    ("run", "steps", "progress"),
    [
        (run_in("queued"), "", 0),
        (run_in("needs_consent", "fetch clone"), "warning", 0),
        (run_in("working", "fetch clone! locate"), "warning active", 0.14),
        (run_in("working", "locate plan test model"), "ok ok active", 0.29),
        (run_in("working", "locate test! plan"), "ok ok active idle warning", 0.29),
        (run_in("working", "locate plan edit test edit"), "ok ok ok active warning", 0.57),
        (run_in("failed", "locate plan save"), "ok ok error", 0.29),
        (run_in("cancelled", "locate plan edit test"), "ok ok ok ok warning", 0.57),
        (run_in("ready", verdict="untested"), "ok ok ok ok warning ok", 0.86),
        (run_in("ready", "describe!", "failed", errors=("No.",)), "ok ok ok ok error warning error", 0.86),
        (run_in("publishing", verdict="passed"), "ok ok ok ok ok ok active", 0.86),
        (run_in("approved", "create!", "passed"), "ok ok ok ok ok ok warning", 1),
    ],
)
def test_steps_and_progress(run, steps, progress):
    assert [step.state for step in steps_of(run)] == [*steps.split(), *["idle"] * 7][:7]
    assert progress_of(run) == progress


def test_a_patch_of_gits_is_split_by_file_whatever_the_names_and_lines(repo):
    numbers = "".join(f"{number}\n" for number in range(1, 21))
    repo.commit("Old", {"a b/c.txt": numbers, "gone": "x\n", "from": "same\n" * 9, "run.sh": "true\n"})
    repo.git("mv", "from", "tö")
    repo.git("rm", "gone")
    (repo.path / "run.sh").chmod(0o755)
    tricky = "diff --git a/x b/x\n++ b/x\n\x0c@@ -1 +1 @@"
    repo.commit("New", {"a b/c.txt": numbers.replace("20\n", tricky), 'ü"q': "", "bin": b"\0"})
    patch = repo.git("diff-tree", "-r", "-M", "--binary", "HEAD~", "HEAD") + "\n"

    files = split_patch(patch.encode())
    assert "".join(file.patch for file in files) == patch
    assert [(file.path, file.old_path, file.change, file.added, file.removed) for file in files] == [
        ("a b/c.txt", None, "modified", 3, 1),
        ("bin", None, "added", 0, 0),
        ("gone", None, "deleted", 0, 1),
        ("run.sh", None, "modified", 0, 0),
        ("tö", "from", "renamed", 0, 0),
        ('ü"q', None, "added", 0, 0),
    ]
    assert [(line.kind, line.old, line.new, line.text) for line in lines_of(files[0])][3:] == [
        ("context", 19, 19, "19"),
        ("removed", 20, None, "20"),
        *(("added", None, number, text) for number, text in enumerate(tricky.split("\n"), 20)),
        ("note", None, None, " No newline at end of file"),
    ]
    notes = [line.text for file in (files[1], files[3]) for line in lines_of(file)]
    assert notes == ["GIT binary patch", "old mode 100644", "new mode 100755"]


def test_characters_that_hide_are_named_and_others_are_kept():
    assert spelled_out("é\t日\u202e\u200b\x1b\r\n") == "é\t日<U+202E><U+200B><U+001B>␍\n"


def test_a_browser_leaves_port_80_out():
    headers = {"host": "localhost", "origin": "http://localhost"}
    assert objection_to_sender(Keys(80, "a", "b", "c"), headers) is None
    assert objection_to_sender(Keys(81, "a", "b", "c"), headers)
