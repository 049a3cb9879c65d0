"""Input that would make autopr work on the wrong thing stops it, at every entry point."""

import json

import pytest

from tests.rig import cart
from tests.rig.github import TOKEN
from tests.rig.mcp import connected
from tests.rig.repo import AUTOPR
from tests.rig.review import Reviews
from tests.rig.runner import Runner
from tests.rig.server import Response
from tests.rig.serving import servers

PULL_NUMBER = 2


@pytest.fixture(autouse=True)
def project(repo, github, model):
    """Issue 1, and pull request 2 as the issues API serves it."""
    repo.commit("Add the cart", cart.FILES)
    repo.git("push", "direct", "main")
    repo.env |= model.env(cart.by_stage()) | {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": "true"}
    github.add_issue(cart.TITLE, cart.BODY)
    github.add_issue("Round totals", "A pull request's body")
    pull_url = f"{github.url}/o/r/pull/{PULL_NUMBER}"
    github.issues[1][0].update(html_url=pull_url, pull_request={"html_url": pull_url})


def redirect_issue(github, repository_name, number, *, renamed_to="o/r"):
    """Answer a request for o/r#1 with a redirect, as GitHub does after a transfer or a rename."""
    github.add_repository(repository_name)
    api_url = f"{github.url}/repos/{repository_name}"
    issue = github.issues[0][0] | {
        "number": number,
        "html_url": f"{github.url}/{repository_name}/issues/{number}",
        "repository_url": api_url,
        "comments": 0,
    }

    def get_issue(_request, repository, *_groups):
        if repository == "o/r":
            return Response(301, {"message": "Moved Permanently"}, {"Location": f"{api_url}/issues/{number}"})
        return Response(200, issue)

    github.more_routes[r"GET /issues/(\d+)(/comments)?"] = get_issue
    github.more_routes["GET "] = lambda *_: Response(200, {"default_branch": "main", "full_name": renamed_to})


@pytest.mark.parametrize("command", [["solve", "--create", "--yes"], ["fetch"], ["locate"]])
@pytest.mark.parametrize("name", ["2", "o/r#2", "{url}/o/r/issues/2", "{url}/o/r/pull/2/files"])
def test_a_pull_request_given_as_the_issue_points_to_revise(repo, github, model, command, name):
    result = repo.autopr(*command, name.format(url=github.url), code=2)
    assert "is a pull request" in result.stderr
    assert "`autopr revise " in result.stderr
    assert (model.requests, github.writes) == ([], [])


@pytest.mark.parametrize("token", [TOKEN, ""])
@pytest.mark.parametrize("number", [31, 1])
def test_a_transferred_issue_stops_and_names_its_new_address(repo, github, model, number, token):
    github.public = True
    redirect_issue(github, "other/repo", number)
    result = repo.autopr("solve", 1, "--create", "--yes", code=2, GH_TOKEN=token)
    assert f"is now other/repo#{number}: {github.url}/other/repo/issues/{number}" in result.stderr
    assert (model.requests, github.writes) == ([], [])


@pytest.mark.parametrize("new_name", ["o/renamed", "new-owner/r", "O/R"])
def test_an_issue_of_a_renamed_repository_is_still_read(repo, github, new_name):
    redirect_issue(github, new_name, 1, renamed_to=new_name)
    issue = json.loads(repo.autopr("fetch", 1, "--json").stdout)
    assert (issue["repository"], issue["number"], issue["title"]) == ("o/r", 1, cart.TITLE)


@pytest.mark.parametrize("closed_number", [1, PULL_NUMBER])
def test_revise_works_without_the_issue_that_the_body_closes(repo, github, model, closed_number):
    Reviews(github)
    moved_url = f"{github.url}/other/repo/issues/31"
    github.issues[0][0].update(number=31, html_url=moved_url)
    repo.branch("Add a part", name="work").git("push", "direct", "work")
    pull = github.add_pull("work", body=f"Closes #{closed_number}")
    result = repo.autopr("revise", pull["number"], "round the total")
    assert "+    return round(" in result.stdout
    assert "It resolves issue" not in model.prompt()


@pytest.mark.parametrize("flags", [[], ["--remote"]])
def test_a_batch_reports_a_pull_request_and_a_transferred_issue(repo, github, model, flags):
    github.issues[0][0].update(number=31, html_url=f"{github.url}/other/repo/issues/31")
    repo.write({"../list": "1\n2\n"})
    result = repo.autopr("batch", "../list", "--json", "--create", "--yes", *flags, code=1)
    transferred, pull = json.loads(result.stdout)["issues"]
    assert "other/repo#31" in transferred["detail"]
    assert "autopr revise o/r#2" in pull["detail"]
    assert (model.requests, github.writes) == ([], [])


def test_the_dashboard_refuses_a_pull_request(repo, github, model):
    with servers(repo) as serve:
        server = serve()
        for name in ("2", f"{github.url}/o/r/pull/2"):
            assert "autopr revise" in server.get("/issue", code=422, name=name)["message"]
        status = server.wait(server.start(PULL_NUMBER), "failed")
    assert "autopr revise o/r#2" in str(status["errors"])
    assert model.requests == []


def test_mcp_refuses_a_pull_request(repo, model):
    from mcp import StdioServerParameters

    parameters = StdioServerParameters(command=str(AUTOPR), args=["mcp"], env=repo.env, cwd=repo.path)
    with connected(parameters) as mcp:
        assert "autopr revise o/r#2" in mcp.error("solve", issue=PULL_NUMBER)
    assert model.requests == []


def test_the_action_tells_a_dispatched_pull_request_to_use_revise(repo, github, model):
    run_phase = Runner(repo)
    event = ("workflow_dispatch", {"inputs": {"issue": str(PULL_NUMBER)}})
    run_phase("gate", *event)
    run_phase("generate", *event, code=2)
    run_phase("create", *event)
    [comment] = github.comments(PULL_NUMBER)
    assert "autopr revise o/r#2" in comment["body"]
    assert (model.requests, github.pulls) == ([], [])


def test_the_gate_refuses_a_pull_request_link(repo, github):
    inputs = {"issue": f"{github.url}/o/r/pull/2"}
    outputs, _, log = Runner(repo)("gate", "workflow_dispatch", {"inputs": inputs})
    assert outputs == {"outcome": "refused"}
    assert "to revise it" in log


def test_a_batch_solves_each_issue_of_an_annotated_list(repo, github):
    del github.issues[1][0]["pull_request"]
    github.add_issue("Third", cart.BODY)
    github.add_issue("Fourth", cart.BODY)
    repo.write({"../list": "#1 total is wrong\n#2, #3\n#4: rounding\n"})
    rows = json.loads(repo.autopr("batch", "../list", "--json").stdout)["issues"]
    assert {row["issue"]: row["outcome"] for row in rows} == dict.fromkeys(
        ["#1", "#2", "#3", "#4"], "proposed"
    )


def test_an_ambiguous_list_stops_the_batch_before_any_work(repo, github, model):
    repo.write({"../list": "1\n#3 total, #4 rounding\n"})
    result = repo.autopr("batch", "../list", code=2)
    assert "cannot tell which issues '#3 total, #4 rounding' names" in result.stderr
    assert (model.requests, github.requests) == ([], [])


@pytest.mark.parametrize("line", ["AUTOPR_DRYRUN=1", "autopr_dry_run=true"])
def test_a_misspelt_dry_run_publishes_nothing(repo, github, line):
    repo.branch("feat: add a part").write({"../env": line})
    result = repo.autopr("run", "--yes", "--env-file", "../env", code=2)
    assert "Did you mean AUTOPR_DRY_RUN?" in result.stderr
    assert (github.writes, github.tip("ai/work")) == ([], None)
