"""Push, create and update against a real server, in case the fake shares a mistake with the client."""

from tests.rig.gitea import running_gitea


def test_a_branch_is_pushed_proposed_and_updated_around_a_persons_edit(repo, need):
    need("gitea", "gh")
    with running_gitea() as gitea:
        gitea.api("POST", "/user/repos", name="r", default_branch="main", auto_init=True)
        gitea.api("POST", "/repos/o/r/labels", name="ai", color="#00aabb")
        repo.env |= gitea.env()
        repo.git("remote", "add", "origin", f"{gitea.url}/o/r.git")
        repo.git("fetch", "origin")
        repo.git("reset", "--hard", "origin/main")
        repo.branch("feat: add the cart")

        url = repo.autopr("run", "--label", "ai").stdout.strip()
        [opened] = gitea.api("GET", "/repos/o/r/pulls")
        assert (opened["html_url"], opened["title"]) == (url, "feat: add the cart")
        assert (opened["head"]["sha"], opened["base"]["ref"]) == (repo.git("rev-parse", "HEAD"), "main")
        assert [label["name"] for label in opened["labels"]] == ["ai"]

        note = "## Rollout\n\nBehind a flag until Monday — ask Zoë.\n\n"
        gitea.api("PATCH", "/repos/o/r/pulls/1", title="The cart, at last", body=note + opened["body"])
        head = repo.commit("fix: round totals to cents")

        assert "Updated #1" in repo.autopr("run", "--label", "ai").stderr
        [updated] = gitea.api("GET", "/repos/o/r/pulls?state=all")
        assert (updated["head"]["sha"], updated["title"]) == (head, "The cart, at last")
        assert note in updated["body"]
        assert "round totals to cents" in updated["body"].lower()
        assert "#1 is up to date" in repo.autopr("run", "--label", "ai").stderr
