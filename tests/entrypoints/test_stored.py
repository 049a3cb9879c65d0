"""What earlier releases wrote still opens. Each folder in tests/stored is one release's real output."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.rig import cart
from tests.rig.repo import PROJECT
from tests.rig.serving import cart_servers

RELEASES = sorted(PROJECT.glob("tests/stored/*"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_transcript_replays_and_a_proposal_is_published(repo, github, release):
    stored = json.loads((release / "proposal/proposal.json").read_text())
    repo.git("rm", "app.py")
    base = repo.commit("Add the cart", cart.FILES)
    repo.git("push", "direct", "main")
    repo.write({"../issue.txt": cart.TITLE})
    repo.env |= {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": "true"}
    done = repo.autopr("solve", "../issue.txt", "--replay", release / "transcript.json", "--json")
    assert json.loads(done.stdout)["tree"] == stored["tree"]

    shutil.copytree(release / "proposal", repo.out)
    (repo.out / "proposal.json").write_text(json.dumps(stored).replace(stored["base"]["sha"], base))
    assert "warning" not in repo.autopr("create", "--from", repo.out).stderr
    assert github.pulls[0]["body"].startswith((release / "proposal/pr-body.md").read_text().strip())


def test_a_runs_database_opens_with_its_evidence_and_patch(repo, github):
    with cart_servers(repo) as serve:
        directory = Path(repo.env["AUTOPR_CACHE_DIR"], "runs")
        directory.mkdir(parents=True)
        with closing(sqlite3.connect(directory / "runs.sqlite3")) as database:
            database.executescript((PROJECT / "tests/stored/0.2.0/runs.sql").read_text())
            (run_id,) = database.execute("SELECT id FROM runs").fetchone()

        status = serve().status(run_id)

    assert (status["state"], status["proposal"]["evidence"]["verdict"]) == ("ready", "passed")
    assert status["proposal"]["title"] == "Round cart totals to cents"
    assert "+    return round(sum(prices), 2)" in json.dumps(status["diffs"])
