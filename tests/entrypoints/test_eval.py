"""`autopr eval`, with real git and a real sandbox."""

import json
import shutil
import threading
from pathlib import Path

import pytest

from tests.rig import cart, launcher
from tests.rig.cart import QUICK_TESTS
from tests.rig.loops import PYTHON, press_ctrl_c
from tests.rig.processes import until
from tests.rig.repo import PROJECT

GRADING = """import unittest
from cart import total

class Grading(unittest.TestCase):
    def test_hidden_cents(self):
        self.assertEqual(total([0.1, 0.2]), 0.3)
"""
FIXED = "def total(prices):\n    return round(sum(prices), 2)  # marker-of-the-fix\n"


@pytest.fixture
def task(repo, model, need):
    """An instance as SWE-bench publishes it. The clone has the fix too, in one pack with the base."""
    need("bwrap")
    base = repo.commit("Add the cart", cart.FILES)
    repo.git("tag", "-a", "v1", "-m", "One")
    repo.commit(
        "Fix the decimals of the cart total, marker-of-the-future",
        {"cart.py": FIXED, "test_grading.py": GRADING},
    )
    repo.git("tag", "-a", "v2", "-m", "Two")
    repo.clone("clones/o__r.git", repo.path, "--bare").git("gc", "--quiet")
    repo.env |= model.env(cart.by_stage()) | {"AUTOPR_TEST_COMMAND": QUICK_TESTS}
    return {
        "instance_id": "o__r-1",
        "repo": "o/r",
        "base_commit": base,
        "problem_statement": f"{cart.TITLE}\r\n{cart.BODY}",
        "hints_text": "marker-of-the-hint",
        "patch": repo.git("diff", base, "HEAD", "--", "cart.py") + "\n",
        "test_patch": repo.git("diff", base, "HEAD", "--", "test_grading.py") + "\n",
        "FAIL_TO_PASS": json.dumps(["test_hidden_cents (test_grading.Grading)"]),
        "PASS_TO_PASS": "[]",
        "test_cmd": f"{PYTHON} -m unittest test_grading -v",
    }


def arguments(repo, instances, *flags, local=True):
    repo.write({"../tasks.jsonl": "".join(json.dumps(each) + "\n" for each in instances)})
    return ["eval", "../tasks.jsonl", "--out", repo.out, *["--clones", "../clones"] * local, *flags]


def evaluate(repo, instances, *flags, local=True, **options):
    done = repo.autopr(*arguments(repo, instances, "--json", *flags, local=local), **options)
    done.result = json.loads(done.stdout)
    done.rows = done.result.get("instances")
    done.outcomes = [row["outcome"] for row in done.rows or ()]
    return done


def predictions(repo):
    return [json.loads(line) for line in (repo.out / "predictions.jsonl").read_text().splitlines()]


def test_later_history_and_the_grading_tests_are_out_of_reach(repo, model, task):
    later, blob = repo.git("rev-parse", "HEAD", "HEAD:cart.py").split()
    commands = [
        f"git cat-file -e {later} || git cat-file -e {blob} || echo neither-$((1 + 1))",
        "git cat-file --batch-all-objects --batch | grep -a -e marker -e hidden -e 'Add the cart'",
        "git log --all --oneline; git tag; echo described-as-$(git describe)",
        f"cat test_grading.py {repo.path.parent}/tasks.jsonl {repo.path}/cart.py",
    ]
    lookups = [*(f"run {command}" for command in commands), "search marker|hidden", "read test_grading.py"]
    model.script = [
        "\n".join(f"LOOKUP {each}" for each in lookups),
        cart.plan("cart.py"),
        cart.FIX,
        cart.DESCRIPTION,
    ]

    assert evaluate(repo, [task]).outcomes == ["resolved"]

    seen = "\n".join(model.prompt(number) for number in range(4))
    for text in ("neither-2", "described-as-v1\n", "\nAdd the cart\n", "No match.", "There is no such file."):
        assert text in seen
    for text in ("marker-of", "test_hidden_cents", "\nv2\n", "similar commits", "-m unittest"):
        assert text not in seen
    assert not (repo.out / "o__r-1/repository").exists()


def test_it_writes_predictions_reports_figures_and_resumes(repo, model, task):
    instances = [
        task,
        task
        | {
            "instance_id": "o__r-2",
            "problem_statement": "Wrong cart total",
            "gold_files": ["cart.py", "app.py"],
        },
        task | {"instance_id": "o__r-3", "problem_statement": "Vague cart total"},
        task | {"instance_id": "o__r-4", "test_cmd": None},
    ]
    released = threading.Event()

    def answer(request):
        if "Vague" in (prompt := request.json["messages"][1]["content"]):
            released.wait(60)
            return cart.plan(confidence="low")
        return cart.by_stage()(request).replace(", 2)", ", 0)" if "Wrong" in prompt else ", 2)")

    model.script = [answer]
    started = launcher.start(arguments(repo, instances, "--jobs", "1"), repo.path, repo.env)
    until(lambda: len(model.requests) == 7)
    press_ctrl_c(started)
    released.set()
    assert (len(predictions(repo)), list(repo.out.glob("*/repository"))) == (2, [])
    assert list(Path(repo.env["TMPDIR"]).iterdir()) == []

    done = evaluate(repo, instances)
    assert (done.outcomes, len(model.requests)) == (["resolved", "unresolved", "unresolved", "ungraded"], 11)
    assert [(row["reused"], row["calls"], row["tokens"]) for row in done.rows[1:3]] == [
        (True, 3, 360),
        (False, 1, 120),
    ]
    assert (done.rows[1]["acc"], "test_hidden_cents" in done.rows[1]["detail"]) == (
        {"1": 0, "5": 1, "10": 1},
        True,
    )
    total = done.result["total"]
    assert (total["resolve_rate"], total["acc"]["1"], total["calls"], total["tokens"]) == (
        0.3333,
        0.75,
        10,
        1200,
    )
    assert total["seconds"] == pytest.approx(sum(row["seconds"] for row in done.rows), abs=0.01) != 0

    first, _, unsure, _ = predictions(repo)
    assert unsure == {"instance_id": "o__r-3", "model_name_or_path": "scripted", "model_patch": ""}
    repo.git("checkout", "--quiet", task["base_commit"])
    repo.git("apply", stdin=first["model_patch"].encode())
    assert "round(sum(prices), 2)" in (repo.path / "cart.py").read_text()

    replayed = repo.autopr(*arguments(repo, [task], "--replay", repo.out, "--out", "../again"))
    assert ("1 resolved; 3 calls, 0 tokens" in replayed.stdout, len(model.requests)) == (True, 11)
    repo.autopr(*arguments(repo, [task], "--replay", repo.out), code=2)

    transcript = repo.out / "o__r-1/transcript.json"
    transcript.write_text(transcript.read_text().replace(", 2)", ", 0)"))
    assert evaluate(repo, [task], "--replay", repo.out, "--out", "../again").outcomes == ["unresolved"]

    # Other grading tests grade the same patch again, and nothing here is `create`'s to publish.
    stricter = task | {"test_patch": task["test_patch"].replace("0.3)", "0.4)")}
    assert (evaluate(repo, [stricter]).outcomes, len(model.requests)) == (["unresolved"], 11)
    assert "proposal" in repo.autopr("create", code=2).stderr


def test_a_changed_prompt_is_not_shown_the_old_ones_score(repo, model, task, tmp_path):
    model.script = [cart.plan(confidence="low")]
    evaluate(repo, [task])
    for folder in ("src", "prompts"):
        shutil.copytree(PROJECT / folder, tmp_path / "edited" / folder)
    prompt = tmp_path / "edited/prompts/solve_system.j2"
    prompt.write_text(f"Be brave.\n{prompt.read_text()}")

    assert not evaluate(repo, [task], PYTHONPATH=tmp_path / "edited/src").rows[0]["reused"]
    assert model.prompt(1).startswith("Be brave.")


def test_the_real_fix_resolves_and_no_fix_does_not_after_an_allowed_set_up(repo, model, task):
    task |= {"install": "touch installed", "setup": "mv installed ready"}
    task["test_cmd"] = f"test -e ready && {PYTHON} -m unittest test_grading"  # it names no test
    refused = evaluate(repo, [task], "--patch", "gold", code=2)
    assert "touch installed" in refused.stderr and not repo.out.exists()

    broken = [
        task | {"instance_id": "absent", "repo": "o/absent"},
        task | {"instance_id": "lost", "base_commit": "a" * 40},
        task | {"instance_id": "garbled", "test_patch": "nonsense"},
    ]
    gold = evaluate(repo, [task, *broken], "--patch", "gold", stdin="y\n", code=1)
    assert (gold.outcomes, gold.result["total"]["resolve_rate"]) == (["resolved", *["failed"] * 3], 0.25)
    for text in ("no clone of o/absent", "a" * 40, "test_patch does not apply"):
        assert text in gold.stderr
    assert evaluate(repo, [task], "--patch", "gold", "--allow-setup").rows[0]["reused"]
    assert evaluate(repo, [task], "--patch", "empty", "--allow-setup").outcomes == ["unresolved"]
    assert "0.30000000000000004" in (repo.out / "o__r-1/grade-empty.log").read_text()
    assert (model.requests, (repo.out / "predictions.jsonl").exists()) == ([], False)


def test_it_refuses_to_solve_where_the_sandbox_would_see_the_answers(repo, model, task):
    refused = evaluate(repo, [task], code=2, AUTOPR_SANDBOX_MOUNTS=repo.path.parent / "clones")
    assert (refused.result["error"], model.requests) == ("AnswersInReach", [])


def test_locate_scores_the_ranking_alone_in_a_clone_of_its_own(repo, github, model, task):
    theirs = str(github.add_repository("them/cart"))
    repo.git("push", theirs, "HEAD~2:refs/heads/main", "HEAD~1:refs/pull/1/head")
    row = {key: task[key] for key in ("base_commit", "problem_statement")} | {"repo": "them/cart"}
    instances = [
        row | {"instance_id": "a", "gold_files": ["cart.py"], "language": "python"},
        row | {"instance_id": "b", "gold_files": ["cart.py", "app.py"], "language": "go"},
        row | {"instance_id": "c", "repo": "left/out"},
    ]
    done = evaluate(repo, instances, "--locate", "--only", "them/cart", local=False)

    repo.write({"../issue.txt": task["problem_statement"]})
    located = json.loads(repo.autopr("locate", "../issue.txt", "--rev", row["base_commit"], "--json").stdout)
    assert done.rows[0]["ranking"] == [file["path"] for file in located["files"]]
    assert (done.result["total"]["acc"], done.result["groups"]["go"]["acc"]["1"]) == (
        {"1": 0.5, "5": 1, "10": 1},
        0,
    )
    again = repo.autopr(*arguments(repo, instances, "--locate", "--only", "b", local=False))
    assert "b: ranked (as before)" in again.stderr
    assert "0.0%   100.0%  100.0%" in again.stdout
    assert model.requests == []


def test_the_self_test_needs_no_model_and_can_fail(repo, model, need, tmp_path):
    need("bwrap")
    done = repo.autopr("eval", "--self-test", **model.env())
    assert "2 resolved, 1 unresolved" in done.stdout
    assert "checks the harness" in done.stdout and "measures no model" in done.stdout
    assert (model.requests, list((tmp_path / "tmp").iterdir())) == ([], [])
    assert not list(tmp_path.glob("home/.cache/autopr/index/*"))

    starved = repo.autopr("eval", "--self-test", "--json", code=1, AUTOPR_MAX_CALLS="1")
    assert "leap came out" in json.loads(starved.stdout)["self_test"]


def test_the_data_set_as_it_is_downloaded_is_not_taken_for_bad_text(repo):
    repo.write({"test.parquet": b"PAR1\xff"})
    assert "it is Parquet" in repo.autopr("eval", "test.parquet", code=2).stderr
