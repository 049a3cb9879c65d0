import json
import time

import pytest

from tests.rig.model import ANSWER, KEY, completion, refusal
from tests.rig.reading import closed_issues, pinged, visible
from tests.rig.server import HANG_UP, Response


@pytest.fixture
def work(repo):
    return repo.branch("fix: one step\n\nFixes #4", "fix: another step")


def answer(title, description="Words."):
    return json.dumps({"title": title, "description": description})


def lines(word, number):
    return "".join(f"{word} line {n} of the file\n" for n in range(number))


def test_request_is_model_and_messages_only(work, model):
    got = work.generate(**model.env())

    assert (got.title, got.facts["model"]) == ("fix: round totals to cents", "scripted")
    assert got.facts["tokens"] == {"calls": 1, "prompt": 100, "completion": 20}
    assert "The model wrote this." in got.body
    assert closed_issues(got.body) == [4]
    assert model.requests[0].path == "/v1/chat/completions"
    assert set(model.requests[0].json) == {"model", "messages"}
    assert model.requests[0].headers["Authorization"] == f"Bearer {KEY}"


def test_model_is_asked_only_when_the_commits_need_it(repo, model):
    repo.branch("fix: one\n\nExplained by its author.").generate(**model.env())
    repo.commit("fix: two")
    repo.generate("--no-model", **model.env())
    assert model.requests == []

    repo.generate("--base", "HEAD~1", **model.env())
    assert len(model.requests) == 1


def test_openai_variables_do_not_reach_another_endpoint(work, model):
    theirs = ["OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"]
    env = dict.fromkeys(theirs, "for-openai-only") | {"OPENAI_CUSTOM_HEADERS": "X-Secret: for-openai-only"}
    mine = {"AUTOPR_API_KEY": "", "AUTOPR_PROVIDER": "openai", "AUTOPR_HEADERS": "X-Workspace: w1"}
    work.generate(**model.env() | env | mine)

    assert "for-openai-only" not in str(model.requests[0].headers)
    assert model.requests[0].headers["X-Workspace"] == "w1"


def test_prompt_holds_no_secret_and_nothing_useless(repo, model):
    token = "ghp_" + "a1" * 18
    repo.commit("Track", {".gitattributes": "*.psd filter=lfs\n"})
    files = {
        "app.py": f'token = "{token}"\nkey = "{KEY}"\npassword = "hunter2hunter2"\nuseful = 1\n',
        ".env": "X=unshown",
        "package-lock.json": "unshown",
        "app.min.js": "unshown",
        "api.go": "// @generated\nunshown",
        "logo.png": b"\0unshown",
        "art.psd": "unshown",
        "untracked.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:unshown\n",
    }
    repo.branch(f"fix: drop {token}").commit("fix: more", files)

    got = repo.generate(**model.env(answer("fix: it", f"The key is {KEY}.")))

    assert "+useful = 1" in model.prompt()
    assert "package-lock.json" in model.prompt()
    for secret in (token, KEY, "hunter2", "unshown"):
        assert secret not in model.prompt() + got.body + got.stderr


def test_a_huge_file_does_not_crowd_out_a_small_one(repo, model):
    big = {f"big{n}.py": lines("big", 5_000) for n in range(8)}
    repo.branch().commit("fix: it", big | {"one_line.py": "y" * 1_000_000, "z_small.py": lines("small", 20)})
    repo.generate(**model.env())

    diff = model.prompt().partition("<diff>\n")[2].rpartition("\n</diff>")[0]
    assert 45_000 < len(diff) <= 50_000
    assert "small line 19" in diff
    assert diff.count("big line 0 ") == 8


def test_lookups_are_answered_from_the_branch_alone_and_history_only_grows(repo, model):
    first = repo.branch().commit("fix: first", {"big.py": lines("big", 450), "gone.py": "short-lived\n"})
    repo.git("rm", "gone.py")
    repo.commit("fix: second", {".env": "X=private"})
    main = repo.git("rev-parse", "main")
    wanted = ["get_diff .env", f"get_commit_diff {first[:7]}", f"get_commit_diff {main}", "rm -r"]
    asks = "\n".join(f"LOOKUP {each}" for each in wanted)
    repo.generate(**model.env("LOOKUP get_diff big.py", asks, ANSWER))

    one, two, three = (request.json["messages"] for request in model.requests)
    assert (two[:2], three[:4]) == (one, two)
    assert "LOOKUP get_diff" in model.prompt(0)
    assert "big line 449" not in model.prompt(0)
    assert "big line 449" in two[-1]["content"]
    assert "+short-lived" in three[-1]["content"]
    assert "This branch has no such change." in three[-1]["content"]
    assert "private" not in model.prompt(2)


@pytest.mark.parametrize(
    ("subject", "written", "title"),
    [("feat: thing", "Fix the cart", "fix: fix the cart"), ("Add thing", "fix(cart): round it", "Round it")],
)
def test_title_follows_the_repositorys_habit(repo, model, subject, written, title):
    for _ in range(6):
        repo.commit(subject)
    assert repo.branch("one", "two").generate(**model.env(answer(written))).title == title
    assert subject in model.prompt()


def test_language_and_instructions_reach_the_prompt(work, model):
    work.write({".github/autopr.toml": 'language = "German"\ninstructions = "Name the {{ team }}."'})
    work.generate(**model.env())
    assert "Write in German." in model.prompt()
    assert "Name the {{ team }}." in model.prompt()


def test_the_models_text_is_disarmed(work, model):
    description = "Fixes #99, cc @octocat ![x](https://example.com/?q=1)\n\n/approve\n\n<!--\n\n```"
    got = work.generate(**model.env(answer("fix: it, closes #98 for @octocat", description)))

    assert got.title == "fix: it, closes issue #98 for `@octocat`"
    assert (closed_issues(got.body), pinged(got.body)) == ([4], [])
    assert "another step" in visible(got.body, code=False)
    assert "![" not in got.body
    assert "\n/approve" not in got.body


@pytest.mark.parametrize(
    ("response", "named"),
    [
        (refusal(401, f"Incorrect API key provided: {KEY}"), "refused the API key"),
        (refusal(429, "Check your plan.", type="insufficient_quota"), "quota"),
        (refusal(429, "No.", code="project_spend_limit_exceeded"), "quota"),
        (refusal(400, "Your credit balance is too low."), "quota"),
        (refusal(404, "The model does not exist."), "AUTOPR_MODEL"),
    ],
)
def test_what_no_retry_can_mend_fails_at_once(work, model, response, named):
    done = work.autopr("generate", "--out", work.out, code=1, **model.env(response))
    facts = (work.out / "proposal.json").read_text()

    assert named in done.stderr
    assert len(model.requests) == 1
    assert json.loads(facts)["outcome"] == "failed"
    assert KEY not in done.stderr + facts


@pytest.mark.parametrize(
    "fault",
    [
        refusal(503, "Busy"),
        HANG_UP,
        Response(200, b"<html>"),
        Response(200, {"choices": []}),
        Response(200, {"error": {"code": 502, "message": "Upstream failed"}}),
    ],
)
def test_a_passing_fault_is_retried(work, model, fault):
    assert work.generate(**model.env(fault, ANSWER)).title == "fix: round totals to cents"


def test_retry_after_is_obeyed(work, model):
    times = []

    def respond(_):
        times.append(time.monotonic())
        return ANSWER if times[1:] else refusal(429, "Slow down", {"Retry-After": "2"})

    work.generate(**model.env(respond))
    assert times[1] - times[0] >= 2


@pytest.mark.parametrize(
    ("step", "deadline", "calls"),
    [
        ("No JSON here.", "60", 4),
        ("LOOKUP get_diff", "60", 6),
        (refusal(429, "Slow down", {"Retry-After": "3600"}), "60", 1),
        (lambda _: time.sleep(30) or ANSWER, "3", 1),
    ],
)
def test_falls_back_to_the_commits_and_says_so(work, model, step, deadline, calls):
    got = work.generate(**model.env(step), AUTOPR_MODEL_TIMEOUT=deadline)

    assert (got.title, got.facts["model"], len(model.requests)) == ("fix: one step", None, calls)
    assert "written from the commits" in got.body
    assert got.facts["fallback"] in got.stderr


@pytest.mark.parametrize(
    "overflow",
    [
        Response(413, b"Too large"),
        refusal(400, "Too long.", code="context_length_exceeded"),
        refusal(400, "request exceeds the available context size", type="exceed_context_size_error"),
        completion("", prompt_tokens=2048),
    ],
)
def test_an_overflow_shrinks_the_diff_down_to_the_commits_alone(repo, model, overflow):
    repo.branch().commit("fix: it", {f"big{n}.py": lines("b", 900) for n in range(6)})
    got = repo.generate(**model.env(overflow, overflow, Response(413, b""), ANSWER))

    sizes = [len(model.prompt(number)) for number in range(4)]
    assert got.title == "fix: round totals to cents"
    assert sizes == sorted(set(sizes), reverse=True)
    assert ["<diff>" in model.prompt(number) for number in range(4)] == [True, True, True, False]


def test_ollama_gets_a_prompt_that_fits_its_default_context(repo, model):
    repo.branch().commit("fix: it", {f"big{n}.py": lines("b", 900) for n in range(60)})
    repo.generate(**model.env(), AUTOPR_PROVIDER="ollama")
    assert len(model.prompt()) < 3 * 3_500


@pytest.mark.parametrize(
    "env", [{"AUTOPR_PROVIDER": "github-models"}, {"AUTOPR_BASE_URL": "https://models.github.ai/inference"}]
)
def test_github_models_is_explained(repo, env):
    assert "retired" in repo.branch().autopr("generate", code=2, **env).stderr
