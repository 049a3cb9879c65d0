"""A reply that the model did not finish is never used, at any stage."""

import json
import shutil

import pytest

from tests.entrypoints.test_solve import BREAKS, MISS, last_message, solve  # noqa: F401
from tests.rig.cart import DESCRIPTION, FIX, REGRESSION_TEST, edit, plan
from tests.rig.model import ANSWER, completion

# ruff: noqa: F811

CAUSES = {
    "length": "cut off at its length limit",
    "content_filter": "content filter",
    "refusal": "refused to answer",
    "error": "broke off its reply",
}
PARTIAL = edit("partial.py", "", "partial = 1")
REPAIR = edit("cart.py", "    return round(sum(prices), 2) or None", "    return round(sum(prices), 2)")


def build_unfinished(text, finish_reason="length"):
    response = completion(text)
    response.body["choices"][0]["finish_reason"] = finish_reason
    return response


def read_patch(repo):
    return (repo.out / "changes.patch").read_text()


@pytest.mark.parametrize("finish_reason", CAUSES)
def test_each_stage_asks_again(solve, repo, model, finish_reason):
    done = solve(
        build_unfinished(plan(summary="A partial plan."), finish_reason),
        plan(),
        build_unfinished(PARTIAL, finish_reason),
        BREAKS + REGRESSION_TEST,
        build_unfinished(PARTIAL, finish_reason),
        REPAIR,
        build_unfinished(DESCRIPTION.replace("Totals", "Only partial totals"), finish_reason),
        DESCRIPTION,
    )

    assert (done.facts["draft"], done.facts["tokens"]["calls"]) == (False, 8)
    assert done.facts["tokens"]["completion"] == 8 * 20
    assert "partial" not in done.body + read_patch(repo) + model.prompt(5)


@pytest.mark.parametrize(("finish_reason", "cause"), CAUSES.items())
def test_a_server_that_never_finishes_ends_the_run_with_the_cause(solve, repo, model, finish_reason, cause):
    done = solve(plan(), build_unfinished(FIX + REGRESSION_TEST, finish_reason), code=1)

    assert cause in done.facts["reason"]
    assert len(model.requests) <= 5
    assert not (repo.out / "changes.patch").exists()


def test_an_unfinished_whole_file_is_not_written(solve, repo):
    whole = "```python\ndef total(prices):\n    return round(sum(prices), 2)\n```"
    partial = build_unfinished(whole.replace(", 2", ", 7"))
    solve(plan("cart.py", kind="refactor"), MISS, MISS, partial, whole, DESCRIPTION)
    assert "+    return round(sum(prices), 2)" in read_patch(repo)


def test_whole_files_are_not_asked_for_where_they_would_drop_a_diff(solve, model):
    mixed = f"{FIX}\n--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-x = 0\n+x = 1\n"
    solve(plan(), mixed, mixed, FIX + REGRESSION_TEST, DESCRIPTION)
    assert "Only SEARCH/REPLACE blocks" in last_message(model, 3)


def test_edits_before_an_unfinished_reply_are_a_draft(solve, repo):
    first = f"{FIX}{REGRESSION_TEST}LOOKUP read app.py"
    done = solve(plan(), first, *[build_unfinished(PARTIAL)] * 3, DESCRIPTION)

    assert done.facts["draft"]
    assert CAUSES["length"] in done.body.partition("## Summary")[0]
    assert "partial" not in read_patch(repo)


@pytest.mark.parametrize("sends_the_rest", [True, False])
def test_a_shorter_reply_must_still_cover_the_plan(solve, model, sends_the_rest):
    notes = edit("NOTES.md", "", "Totals are rounded.")
    done = solve(
        plan("NOTES.md", "cart.py", "test_cart.py"),
        build_unfinished(notes),
        FIX + REGRESSION_TEST,
        notes if sends_the_rest else "Done.",
        DESCRIPTION,
    )

    assert "NOTES.md" in last_message(model, 3)
    assert done.facts["draft"] is not sends_the_rest
    assert ("never sent its planned edits" in done.body) is not sends_the_rest


def test_a_replay_discards_the_same_replies(solve, repo):
    first = solve(plan(), build_unfinished(PARTIAL), FIX + REGRESSION_TEST, DESCRIPTION, flags=["--json"])
    transcript = shutil.copy(json.loads(first.stdout)["transcript"], repo.path.parent / "kept.json")
    patch = read_patch(repo)

    replayed = solve(flags=["--replay", transcript], AUTOPR_BASE_URL="")
    assert (read_patch(repo), replayed.facts["tokens"]["calls"]) == (patch, 4)
    assert "partial" not in patch


def test_a_resumed_batch_asks_again_where_the_replies_were_unfinished(solve, repo, model):
    def run_batch(*script, code):
        model.requests.clear()
        repo.autopr("batch", "../issues.txt", "--out", repo.out, code=code, **model.env(*script))

    repo.write({"../issues.txt": f"{repo.path.parent / 'issue.txt'}\n"})
    run_batch(build_unfinished(plan(summary="Partial.")), plan(), build_unfinished(PARTIAL), code=1)
    run_batch(FIX + REGRESSION_TEST, DESCRIPTION, code=0)

    (patch,) = repo.out.rglob("changes.patch")
    assert len(model.requests) == 2
    assert "partial" not in patch.read_text()


def test_a_branch_falls_back_to_its_commits_after_a_refusal(repo, model):
    response = completion(ANSWER)
    response.body["choices"][0]["message"]["refusal"] = "I cannot help."
    generated = repo.branch("fix: one step", "fix: another step").generate(**model.env(response))

    assert generated.title == "fix: one step"
    assert "refused to answer: I cannot help." in generated.facts["fallback"]


def test_an_error_beside_the_text_is_classified(repo, model):
    response = build_unfinished(ANSWER, "error")
    response.body["choices"][0]["error"] = {"code": 402, "message": "No credit"}
    repo.branch("fix: one step", "fix: another step")
    assert "credit at" in repo.autopr("generate", code=1, **model.env(response)).stderr


@pytest.mark.parametrize(("finish_reason", "cause"), CAUSES.items())
def test_doctor_names_an_unfinished_reply(repo, model, finish_reason, cause):
    assert cause in repo.autopr("doctor", code=1, **model.env(build_unfinished("ok", finish_reason))).stdout
