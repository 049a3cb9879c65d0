"""Publishing over an open pull request: which fix is kept, its evidence and its draft state."""

import json
import re

import pytest
import yaml

from autopr_core.live_pr.record import COMMENT, digest
from autopr_shell.actions.scaffold import WORKFLOW, render_workflows
from tests.rig import cart
from tests.rig.gitea import running_gitea
from tests.rig.github import refusal
from tests.rig.repo import PROJECT
from tests.rig.review import PULL, Reviews, commented
from tests.rig.runner import Runner
from tests.rig.server import Response

BRANCH = "autopr/issue-1"
PASSING = cart.FIX + cart.REGRESSION_TEST
OTHER_PASSING = PASSING.replace("prices), 2)", "prices), 3)")
FAILING = PASSING.replace("prices), 2)", "prices), 0)")
OTHER_FAILING = PASSING.replace("prices), 2)", "prices), -1)")
FAILING_REVISION = cart.REVISION.replace("prices), 3)", "prices), 0)")
FAILURE_WARNING = "> [!WARNING]\n> **Tests fail with this change:**"
NOTE = "I checked the invoices by hand."


class Project:
    """The cart project with issue 1, and the commands that publish to it."""

    def __init__(self, repo, github, model):
        self.repo = repo
        self.github = github
        self.model = model

    @property
    def pull(self):
        (pull,) = self.github.pulls
        return pull

    def run(self, *args, reply, **env):
        env |= self.model.env(cart.by_stage(reply))
        return self.repo.autopr(*args, **env)

    def solve(self, reply, **env):
        done = self.run("solve", 1, "--create", "--yes", "--json", reply=reply, **env)
        return json.loads(done.stdout)

    def revise(self, reply, **env):
        return self.run("revise", PULL, "Change the rounding", "--create", "--yes", reply=reply, **env)

    def solve_and_edit_patch(self):
        self.run("solve", 1, "--out", self.repo.out, reply=PASSING)
        patch = self.repo.out / "changes.patch"
        patch.write_text(patch.read_text().replace("round(sum(prices), 2)", "None"))

    def create(self):
        return json.loads(self.repo.autopr("create", "--from", self.repo.out, "--json").stdout)

    def restore_stored_body(self, verdict):
        """Replaces the body with the one that 0.2.0 wrote for a fix with `verdict`."""
        body = (PROJECT / f"tests/stored_pulls/0.2.0-{verdict}.md").read_text()
        tree = self.github.git("rev-parse", f"{BRANCH}^{{tree}}", repository="o/r")
        self.pull["body"] = re.sub(r'"head":"\w+"', f'"head":"{digest(tree)}"', body)

    def edit_body(self, old, new):
        assert old in self.pull["body"]
        self.pull["body"] = self.pull["body"].replace(old, new, 1)

    def get_state(self):
        return self.github.tip(BRANCH), json.dumps(self.github.pulls)


@pytest.fixture
def project(repo, github, model):
    repo.commit("Add the cart", cart.FILES)
    repo.git("push", "direct", "main")
    github.add_issue(cart.TITLE, cart.BODY)
    github.reviews = Reviews(github)
    repo.env |= {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": cart.TEST_COMMAND}
    return Project(repo, github, model)


@pytest.mark.parametrize("publisher", ["current", "0.2.0", "comment deleted"])
def test_a_failing_fix_does_not_replace_a_passing_fix(project, publisher):
    project.solve(PASSING)
    if publisher == "0.2.0":
        project.restore_stored_body("passed")
    if publisher == "comment deleted":
        project.pull["body"] = COMMENT.sub("", project.pull["body"])
    expected = project.get_state()

    outcome = project.solve(FAILING)

    assert (project.get_state(), project.pull["draft"]) == (expected, False)
    assert outcome["operation"] == "skipped"
    assert f"autopr revise {PULL}" in outcome["message"]


def test_an_untested_cut_short_or_edited_fix_does_not_replace_a_passing_fix(project):
    project.solve(OTHER_PASSING)
    expected = project.get_state()

    assert project.solve(PASSING, AUTOPR_TEST_COMMAND="no-such-command")["operation"] == "skipped"
    project.solve_and_edit_patch()
    assert project.create()["operation"] == "skipped"

    project.run("solve", 1, "--out", project.repo.out, reply=PASSING)
    facts_path = project.repo.out / "proposal.json"
    cut_short = json.loads(facts_path.read_text()) | {"draft": True}
    facts_path.write_text(json.dumps(cut_short))
    assert project.create()["operation"] == "skipped"
    assert project.get_state() == expected


def test_a_passing_fix_with_no_open_pull_request_keeps_its_branch(project, github):
    project.solve(PASSING)
    project.pull["state"] = "closed"
    tip = github.tip(BRANCH)

    project.solve(FAILING)

    opened = github.pulls[1]
    assert (github.tip(BRANCH), opened["head"]["ref"], opened["draft"]) == (tip, f"{BRANCH}-retry-1", True)

    assert project.solve(OTHER_PASSING)["number"] == opened["number"]
    assert (github.tip(BRANCH), len(github.pulls)) == (tip, 2)


def test_an_untested_run_of_the_same_fix_makes_a_draft_and_the_fix_is_still_kept(project):
    project.solve(PASSING)
    project.solve(PASSING, AUTOPR_TEST_COMMAND="no-such-command")
    assert project.pull["draft"] is True
    assert project.pull["body"].startswith("> [!WARNING]\n> **This change is untested:**")

    assert project.solve(FAILING)["operation"] == "skipped"


def test_a_passing_fix_is_kept_when_its_pull_request_update_was_interrupted(project, github):
    project.solve(FAILING)
    stale_body = project.pull["body"]
    project.solve(PASSING)
    project.pull["body"] = stale_body
    tip = github.tip(BRANCH)

    assert project.solve(OTHER_FAILING)["operation"] == "skipped"
    assert github.tip(BRANCH) == tip


def test_in_actions_the_status_comment_names_the_kept_fix(project, repo, github, model):
    project.solve(PASSING)
    expected = project.get_state()
    repo.env |= model.env(cart.by_stage(FAILING))

    for phase in ("generate", "create"):
        Runner(repo)(phase, "issues", cart.labelled())

    assert project.get_state() == expected
    assert f"#{PULL}" in github.comments(1)[-1]["body"]
    assert "stopped at: create" in github.comments(1)[-1]["body"]


@pytest.mark.parametrize("publisher", ["current", "0.2.0"])
def test_a_failing_fix_is_replaced_and_an_edited_warning_follows_the_head(project, github, publisher):
    project.solve(FAILING)
    if publisher == "0.2.0":
        project.restore_stored_body("failed")
    project.pull["draft"] = False
    project.edit_body("\n\n## Summary", f" {NOTE}\n\n## Summary")

    project.solve(OTHER_FAILING)
    assert "-1)" in github.git("show", f"{BRANCH}:cart.py", repository="o/r")
    assert project.pull["draft"] is True
    assert project.pull["body"].startswith(FAILURE_WARNING)

    project.solve(PASSING)
    body = project.pull["body"]
    assert (body.count(NOTE), "Tests fail" in body, "WARNING" in body) == (1, False, False)
    assert "| After | 2 passed" in body


def test_the_same_fix_becomes_a_draft_when_its_tests_now_fail(project):
    project.solve(PASSING)

    outcome = project.solve(PASSING, AUTOPR_TEST_COMMAND="! grep round cart.py")

    assert (outcome["operation"], project.pull["draft"]) == ("updated", True)
    assert project.pull["body"].startswith(FAILURE_WARNING)
    assert "2 passed" not in project.pull["body"]


@pytest.mark.parametrize("publisher", ["current", "0.2.0", "comment deleted"])
def test_a_failing_revision_makes_a_draft_and_replaces_edited_evidence(project, repo, github, publisher):
    project.solve(PASSING)
    if publisher != "current":
        project.restore_stored_body("passed")
    if publisher == "comment deleted":
        project.pull["body"] = COMMENT.sub("", project.pull["body"])
    project.edit_body("| | Result |", f"{NOTE}\n\n| | Result |")

    project.revise(FAILING_REVISION)

    body = project.pull["body"]
    assert project.pull["draft"] is True
    assert body.startswith(FAILURE_WARNING)
    assert (body.count(NOTE), "2 passed" in body, "fail without the fix" in body) == (1, False, False)
    assert "| After | 1 passed, 1 failed" in body

    write_count = len(github.writes)
    repo.autopr("create")
    assert (len(github.writes), len(github.graphql_exchanges)) == (write_count, 1)


def test_only_a_new_test_run_overrides_a_user_who_marked_the_draft_ready(project, repo):
    project.solve(FAILING)
    project.pull["draft"] = False

    repo.autopr("create")
    assert project.pull["draft"] is False

    project.solve(FAILING)
    assert project.pull["draft"] is True


def test_a_passing_revision_stays_ready(project, github):
    project.solve(PASSING)
    project.revise(cart.REVISION)
    assert (project.pull["draft"], github.graphql_exchanges) == (False, [])


def make_graphql_error(error_type, message):
    return Response(200, {"data": None, "errors": [{"type": error_type, "message": message}]})


@pytest.mark.parametrize(
    "response",
    [
        refusal(404, "Not Found"),
        make_graphql_error("UNPROCESSABLE", "Draft pull requests are not supported in this repository."),
        make_graphql_error("FORBIDDEN", "Resource not accessible by integration"),
        refusal(503, "Unavailable", headers={"Retry-After": "1000"}),
    ],
    ids=["no GraphQL", "no drafts", "forbidden", "unavailable"],
)
def test_a_failed_conversion_leaves_the_warning_first_and_is_retried(project, repo, github, response):
    project.solve(PASSING)
    project.pull["body"] = f"## Rollout\n\n{NOTE}\n\n{project.pull['body']}"
    github.serve_graphql = lambda _: response

    done = project.revise(FAILING_REVISION)

    assert f"#{PULL} could not be converted to a draft" in done.stderr
    assert project.pull["body"].startswith(FAILURE_WARNING)
    assert project.pull["draft"] is False

    del github.serve_graphql
    repo.autopr("create")
    assert project.pull["draft"] is True


def test_an_edited_patch_shows_no_results_of_the_original_patch(project, repo):
    project.solve_and_edit_patch()
    body_path = repo.out / "pr-body.md"
    body_path.write_text(body_path.read_text().replace("|\n\n- Regression", f"|\n{NOTE}\n\n- Regression"))

    project.create()

    body = project.pull["body"]
    assert (body.count(NOTE), "2 passed" in body, "fail without the fix" in body) == (1, False, False)
    assert "## Evidence\n\n**This change is untested:** the patch was edited" in body
    assert project.create()["operation"] == "unchanged"

    project.solve(PASSING)
    body = project.pull["body"]
    assert (body.count(NOTE), "2 passed" in body, "untested" in body) == (1, True, False)


def test_an_edited_revision_is_not_reported_as_passing(project, repo, github, model):
    project.solve(PASSING)
    repo.env |= model.env(cart.by_stage(cart.REVISION))
    runner = Runner(repo)
    event = "issue_comment", commented("/autopr Use three decimals")
    runner("generate", *event)
    patch = runner.proposal / "changes.patch"
    patch.write_text(patch.read_text().replace("round(sum(prices), 3)", "None"))

    runner("create", *event)

    assert (project.pull["draft"], "2 passed" in project.pull["body"]) == (True, False)
    assert "the patch was edited" in github.reviews.status
    assert "No test fails" not in github.reviews.status


def test_describing_a_users_commit_on_the_branch_removes_the_old_results(project, repo):
    project.solve(PASSING)
    project.edit_body("| | Result |", f"{NOTE}\n\n| | Result |")
    repo.git("fetch", "direct", f"{BRANCH}:{BRANCH}")
    repo.git("switch", BRANCH)
    repo.commit("Add a discount")

    repo.autopr("run")

    assert (NOTE in project.pull["body"], "2 passed" in project.pull["body"]) == (True, False)


@pytest.mark.parametrize("options", [{}, {"app": True}, {"app": True, "app_for_issues": True}])
def test_the_token_that_publishes_a_fix_may_convert_a_pull_request_to_a_draft(options):
    """`convertPullRequestToDraft` needs write access to both contents and pull requests."""
    job = yaml.safe_load(render_workflows("o/autopr@v1", **options)[WORKFLOW])["jobs"]["create"]
    permissions = job["permissions"]
    if options.get("app_for_issues"):
        (step,) = (step for step in job["steps"] if step.get("id") == "app")
        permissions = {name.removeprefix("permission-"): value for name, value in step["with"].items()}
    assert (permissions["contents"], permissions["pull-requests"]) == ("write", "write")


def test_on_gitea_a_passing_fix_is_kept_and_a_failing_head_gets_the_warning(repo, model, need):
    need("gitea", "gh")
    with running_gitea() as gitea:
        gitea.api("POST", "/user/repos", name="r", default_branch="main")
        gitea.api("POST", "/repos/o/r/issues", title=cart.TITLE, body=cart.BODY)
        repo.env |= gitea.env() | {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": cart.TEST_COMMAND}
        repo.commit("Add the cart", cart.FILES)
        repo.git("remote", "add", "origin", f"{gitea.url}/o/r.git")
        repo.git("-c", f"http.extraheader=Authorization: token {gitea.token}", "push", "origin", "main")
        project = Project(repo, None, model)

        project.solve(PASSING)
        assert project.solve(FAILING)["operation"] == "skipped"
        outcome = project.solve(PASSING, AUTOPR_TEST_COMMAND="! grep round cart.py")

        (pull,) = gitea.api("GET", "/repos/o/r/pulls")
        assert outcome["operation"] == "updated"
        assert pull["body"].startswith(FAILURE_WARNING)
