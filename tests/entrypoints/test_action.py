"""The action's Python step on its own, for what would be slow to reach through act."""

import pytest

from tests.rig import cart
from tests.rig.model import ANSWER
from tests.rig.runner import Runner
from tests.rig.server import HANG_UP

FIX = "fix: round totals\n\nTotals showed three decimals."


@pytest.fixture
def step(repo, github):
    repo.branch(FIX).git("push", "direct", "ai/work")
    repo.git("switch", "main")

    return Runner(repo)


def pushed(github, branch="ai/work"):
    return "push", {"ref": f"refs/heads/{branch}", "after": github.tip(branch)}


def test_dispatch_describes_the_named_branch(step, github):
    event = "workflow_dispatch", {"inputs": {"branch": "ai/work"}}
    outputs, summary, _ = step("generate", *event)
    assert outputs == {"outcome": "proposed"}
    assert "Totals showed three decimals." in summary

    outputs, summary, _ = step("create", *event, labels="a, b\nc", draft="true")
    (pull,) = github.pulls
    assert outputs == {"operation": "created", "number": "1", "url": pull["html_url"], "outcome": "proposed"}
    assert pull["html_url"] in summary
    assert (pull["draft"], [label["name"] for label in pull["labels"]]) == (True, ["a", "b", "c"])


def test_create_takes_its_target_from_the_event(step, repo, github):
    step("generate", *pushed(github))
    repo.git("push", "direct", "ai/work:ai/other", "main:release")
    outputs, summary, printed = step("create", *pushed(github, "ai/other"), code=1)

    assert outputs == {"outcome": "failed"}
    assert "this run is for ai/other" in summary
    assert printed.startswith("::error title=autopr::")

    step("generate", *pushed(github), base="release")
    assert "goes into main" in step("create", *pushed(github), code=1)[1]
    assert github.writes == []


def test_an_overtaken_push_is_left_to_the_newer_run(step, repo, github):
    old = pushed(github)
    step("generate", *old)
    repo.git("switch", "ai/work")
    repo.commit("fix: newer")
    repo.git("push", "direct", "ai/work")

    assert step("create", *old)[0]["operation"] == "skipped"
    assert step("generate", *old)[0] == {"outcome": "nothing"}
    assert github.writes == []


def test_running_the_jobs_again_does_not_reword_a_models_text(step, repo, github, model):
    repo.git("switch", "ai/work")
    repo.commit("fix: more")
    repo.git("push", "direct", "ai/work")
    repo.env |= model.env(ANSWER, ANSWER.replace("round", "reword"))
    for operation in ("created", "unchanged"):
        step("generate", *pushed(github))
        assert step("create", *pushed(github))[0]["operation"] == operation


def test_a_deleted_branch_does_nothing(step, github):
    event = "push", {"ref": "refs/heads/ai/work", "deleted": True, "after": "0" * 40}
    assert step("generate", *event)[0] == {"outcome": "nothing"}
    assert step("create", *event)[0]["operation"] == "skipped"
    assert github.requests == []


def test_wrong_use_is_named(step, github):
    assert "gate, generate or create" in step("both", *pushed(github), code=2)[1]
    assert "does not name a branch" in step("generate", "schedule", {}, code=2)[1]


@pytest.fixture
def issue(step, repo, github, model):
    repo.commit("Add the cart", cart.FILES)
    repo.git("push", "direct", "main")
    repo.env |= model.env(cart.plan(), cart.FIX, cart.DESCRIPTION)
    repo.env |= {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": cart.TEST_COMMAND}
    github.add_issue("Edited title", "Edited after the label", ["In time", "Edited late"], labels=["autopr"])
    return github.issues[0]


def test_the_model_gets_the_issue_as_it_was_labelled(step, issue, model):
    issue[1][1]["updated_at"] = "2024-05-08T00:00:00Z"
    for phase in ("gate", "generate"):
        step(phase, "issues", cart.labelled())
    assert cart.BODY in model.prompt()
    assert "In time" in model.prompt()
    assert [text for text in ("Edited", "autopr is working") if text in model.prompt()] == []


def test_a_dispatched_issue_has_one_status_comment_though_a_reply_is_lost(step, issue, github):
    issue[1][0]["body"] = "<!-- autopr-status -->\nA stranger's copy"
    github.once("POST", "/comments", lambda serve: serve() and HANG_UP)
    event = "workflow_dispatch", {"inputs": {"issue": "#1"}}
    outcomes = [step(phase, *event)[0]["outcome"] for phase in ("gate", "generate", "create")]

    assert outcomes == ["admitted", "proposed", "proposed"]
    strangers, _, ours = issue[1]
    assert strangers["body"].endswith("A stranger's copy")
    assert github.pulls[0]["html_url"] in ours["body"]
    assert (
        github.git("log", "-1", "--format=%an", "autopr/issue-1", repository="o/r") == "github-actions[bot]"
    )


@pytest.mark.parametrize("change", [{"label": {"name": "bug"}}, {"sender": {"login": "stranger"}}])
def test_the_gate_checks_label_and_sender_itself(step, issue, change):
    assert step("gate", "issues", cart.labelled() | change)[0] == {"outcome": "refused"}


def test_a_proposal_for_another_issue_is_refused_and_the_issue_is_told(step, issue, github):
    step("generate", "issues", cart.labelled())
    github.add_issue("Another", "")
    step("create", "issues", cart.labelled(number=2), code=1)

    assert "stopped at: create" in github.issues[1][1][0]["body"]
    assert (github.pulls, github.tip("autopr/issue-1")) == ([], None)


def test_a_broken_settings_file_is_named_on_the_issue(step, issue, repo):
    repo.write({".github/autopr.toml": "lables = []"})
    step("generate", "issues", cart.labelled(), code=2)
    step("create", "issues", cart.labelled())
    assert "Did you mean 'labels'?" in issue[1][-1]["body"]


def test_a_cancelled_run_leaves_the_issue_to_the_newer_one(step, issue, repo):
    repo.env["GITHUB_RUN_ID"] = "12"
    step("gate", "issues", cart.labelled())
    repo.env["GITHUB_RUN_ID"] = "1"
    assert step("create", "issues", cart.labelled())[0]["operation"] == "skipped"
    assert "is working" in issue[1][-1]["body"]
    assert issue[0]["labels"]
