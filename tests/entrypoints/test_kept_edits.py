"""A user's edits to a proposal survive every later run."""

import json
from pathlib import Path

import pytest

from tests.rig import cart

NOTE = "Deploy the migration first."
OUTPUT_FLAGS = pytest.mark.parametrize("flags", [(), ("--out", "../out")], ids=["default", "--out"])


@pytest.fixture
def work(repo, github):
    repo.env["GIT_AUTHOR_DATE"] = "2025-01-01T00:00:00Z"
    return repo.branch("feat: add totals\n\nThe first summary.")


@pytest.fixture
def project(repo, github, model):
    cart.set_up_project(repo, github, model, "true")
    repo.write({"../list": "1\n"})
    return repo


def run_json(repo, *args, code=0):
    return json.loads(repo.autopr(*args, "--json", code=code).stdout)


def generate(repo, *flags):
    return Path(run_json(repo, "generate", *flags)["folder"])


def replace_in_file(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@OUTPUT_FLAGS
def test_run_publishes_the_edits_and_refreshes_the_rest(work, github, flags):
    directory = generate(work, *flags)
    (directory / "pr-title.txt").write_text("My title\n")
    replace_in_file(directory / "pr-body.md", "The first summary.", NOTE)

    for name in ("second.py", "third.py"):
        work.commit(f"fix: add {name}", {name: "x = 1\n"})
        work.autopr("run", *flags)
        (pull,) = github.pulls
        assert pull["title"] == "My title"
        assert NOTE in pull["body"]
        assert name in pull["body"]
        assert "The first summary." not in pull["body"]
    assert NOTE in (directory / "pr-body.md").read_text()
    assert not (directory / "previous").exists()


def test_a_deleted_section_stays_deleted_and_a_deleted_file_discards_its_edits(work):
    body_file = generate(work) / "pr-body.md"
    generated_body = body_file.read_text()
    body_file.write_text(generated_body.partition("## Changes")[0])
    for _ in range(2):
        assert "## Changes" not in work.autopr("generate").stdout

    body_file.unlink()
    assert run_json(work, "generate")["body"] == generated_body


def test_edits_survive_a_failed_run_another_branch_and_an_amend(work):
    body_file = generate(work) / "pr-body.md"
    work.autopr("generate", "--base", "missing", code=2)
    replace_in_file(body_file, "The first summary.", NOTE)
    work.autopr("generate", "--base", "missing", code=2)
    assert NOTE not in work.branch("feat: other work", name="other").autopr("generate").stdout
    work.git("switch", "ai/work")
    work.git("commit", "--amend", "-m", "feat: add sums")

    proposal = run_json(work, "generate")
    assert proposal["title"] == "feat: add sums"
    assert NOTE in proposal["body"]


def test_edits_to_a_proposal_without_block_hashes_are_kept(work):
    """0.2.0 wrote no `blocks`, and used one directory for every branch."""
    directory = generate(work)
    for pointer in directory.parent.glob("*.json"):
        pointer.unlink()
    directory = directory.rename(directory.with_name("branch"))
    facts = json.loads((directory / "proposal.json").read_text())
    del facts["blocks"]
    (directory / "proposal.json").write_text(json.dumps(facts))
    replace_in_file(directory / "pr-body.md", "The first summary.", NOTE)
    assert NOTE in work.autopr("generate").stdout


@pytest.mark.parametrize("change", ["other branch", "unrelated commits", "no commits"])
def test_edits_that_do_not_apply_are_backed_up(work, change):
    work.generate()
    replace_in_file(work.out / "pr-body.md", "The first summary.", NOTE)
    if change == "other branch":
        work.git("switch", "-c", "other")
    else:
        work.git("reset", "--hard", "main")
    if change == "unrelated commits":
        work.env["GIT_AUTHOR_DATE"] = "2025-02-02T00:00:00Z"
        work.commit("feat: add discounts")

    result = work.autopr("generate", "--out", work.out)

    assert NOTE not in result.stdout
    assert f"kept in {work.out}/previous/1" in result.stderr
    assert NOTE in (work.out / "previous/1/pr-body.md").read_text()


def test_an_invalid_edit_is_an_error_and_stays_in_place(work, github):
    title_file = generate(work) / "pr-title.txt"
    title_file.write_text("Two\nlines\n")
    assert "must be one line" in work.autopr("run", code=1).stderr
    assert (title_file.read_text(), github.writes) == ("Two\nlines\n", [])


@OUTPUT_FLAGS
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("changes.patch", "(prices), 2)", "(prices), 4)"), ("pr-body.md", "Totals are now rounded.", NOTE)],
    ids=["patch", "body"],
)
def test_a_batch_does_not_solve_an_edited_fix_again(project, model, flags, name, old, new):
    directory = Path(run_json(project, "batch", "../list", *flags)["issues"][0]["folder"])
    replace_in_file(directory / name, old, new)
    if flags:
        project.commit("Move the base")
    model.requests.clear()

    (row,) = run_json(project, "batch", "../list", *flags)["issues"]
    assert (row["outcome"], row["reused"], model.requests) == ("proposed", True, [])
    assert "you edited this fix" in row["detail"]
    assert row["folder"] == str(directory)
    assert new in project.autopr("diff", "1").stdout

    project.autopr("batch", "../list", "--fresh", *flags)
    assert new not in (directory / name).read_text()
    assert new in (directory / "previous/1" / name).read_text()


def test_a_batch_that_fails_on_a_rerun_keeps_the_fix(project, model):
    project.autopr("batch", "../list")
    model.script = [cart.plan(confidence="low")]
    assert run_json(project, "batch", "../list", "--fresh", code=1)["issues"][0]["outcome"] == "unsure"
    assert "+    return round(" in project.autopr("diff", "1").stdout


@OUTPUT_FLAGS
def test_the_earlier_fix_is_published_after_a_second_solve_fails(project, github, model, flags):
    directory = Path(run_json(project, "solve", "1", *flags)["folder"])
    replace_in_file(directory / "pr-body.md", "Totals are now rounded.", NOTE)
    model.script = [cart.plan(confidence="low")]
    for _ in range(2):
        project.autopr("solve", "1", *flags, code=1)

    if flags:
        facts = json.loads((directory / "proposal.json").read_text())
        assert (facts["outcome"], facts["backup"]) == ("unsure", 1)
        assert (directory / "changes.patch").exists()
        assert (
            f"--from {directory}/previous/1" in project.autopr("create", "--from", directory, code=1).stderr
        )
    project.autopr("create")
    assert NOTE in github.pulls[0]["body"]


def test_a_second_solve_names_the_directory_of_the_earlier_fix(project):
    directory = run_json(project, "solve", "1")["folder"]
    assert f"The earlier fix is kept in {directory}." in project.autopr("solve", "1").stderr


def test_a_second_solve_backs_up_an_edited_patch(project, github):
    project.autopr("solve", "1", "--out", project.out)
    replace_in_file(project.out / "changes.patch", "(prices), 2)", "(prices), 4)")
    for _ in range(2):
        project.autopr("solve", "1", "--out", project.out)

    assert [path.name for path in (project.out / "previous").iterdir()] == ["1"]
    project.autopr("create", "--from", project.out / "previous/1")
    assert "(prices), 4)" in github.git("show", "autopr/issue-1:cart.py", repository="o/r")
