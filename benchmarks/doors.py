"""Times each command through the command line, the action, the HTTP API and an MCP client."""

import re
import shutil
import sys
from contextlib import ExitStack
from functools import partial
from statistics import median

from benchmarks.stage import megabytes, run, seconds, staged
from tests.rig import cart
from tests.rig.mcp import connected
from tests.rig.repo import AUTOPR, PROJECT
from tests.rig.review import PULL, commented
from tests.rig.serving import servers

COMMITS = (5, 50, 500)


def command_line(repo, model):
    def autopr(*args, env=None, codes=(0,)):
        return partial(run, repo, [AUTOPR, *args], env, codes)

    def cold(work):
        return lambda: (shutil.rmtree(repo.path.parent / ".cache/autopr/index", ignore_errors=True), work())

    solving = model.env(cart.by_stage()) | {"AUTOPR_TEST_COMMAND": cart.QUICK_TESTS}
    instance = {"instance_id": "a", "repo": "o/r", "base_commit": repo.git("rev-parse", "HEAD")}
    instance |= {"problem_statement": cart.TITLE, "gold_files": ["cart.py"]}
    repo.write({"../list.txt": "1\n", "../instances.jsonl": str(instance).replace("'", '"')})

    yield "--help", autopr("--help")
    yield "completion", autopr("completion", "bash")
    yield "generate", autopr("generate", "--head", "ai/work")
    yield "generate, with a model", autopr("generate", "--head", "ai/work", env=solving)
    yield "fetch", autopr("fetch", 1)
    yield "locate, cold", cold(autopr("locate", 1))
    yield "locate", autopr("locate", 1)
    yield "map", autopr("map")
    yield "solve", autopr("solve", 1, env=solving)
    yield "diff", autopr("diff", 1)
    yield "create, a fix", autopr("create")
    model.env(cart.by_stage(cart.REVISION))
    yield "revise", autopr("revise", PULL, env=solving)
    model.env(cart.by_stage())
    yield "run", autopr("run", "--head", "ai/work")
    yield "create, a branch", autopr("create")
    yield "batch of 1", autopr("batch", "../list.txt", "--fresh", env=solving)
    yield "eval --locate", autopr("eval", "../instances.jsonl", "--locate", "--fresh")
    yield "init", autopr("init", "--action", f"o/autopr@{'a' * 40}", "--force")
    yield "doctor", autopr("doctor", env=solving, codes=(0, 1))
    yield "act, with two installs", autopr("act", "--head", "ai/work", "--action-path", PROJECT)


def action(repo, github, model):
    def phase(name, event, **env):
        def work():
            variables = repo.event(*event) | {
                "GITHUB_REPOSITORY": "o/r",
                "RUNNER_TEMP": str(repo.path.parent),
            }
            run(
                repo,
                [sys.executable, "-I", "-m", "entrypoints.action"],
                variables | env | {"AUTOPR_PHASE": name},
            )

        return work

    home = {"repository": {"default_branch": "main"}}
    pushed = "push", {"ref": "refs/heads/ai/work", "after": github.tip("ai/work"), **home}
    labelled, solving = ("issues", cart.labelled() | home), model.env(cart.by_stage())
    yield "generate, a branch", phase("generate", pushed)
    yield "create, a branch", phase("create", pushed)
    yield "gate", phase("gate", labelled)
    yield "generate, an issue", phase("generate", labelled, **solving, AUTOPR_TEST_COMMAND=cart.QUICK_TESTS)
    yield "create, a fix", phase("create", labelled)
    model.env(cart.by_stage(cart.REVISION))
    asked = "issue_comment", commented()
    yield "generate, a revision", phase("generate", asked, **solving, AUTOPR_TEST_COMMAND=cart.QUICK_TESTS)


def api(repo, model, stack):
    env = model.env(cart.by_stage()) | {"AUTOPR_TEST_COMMAND": cart.QUICK_TESTS}
    server, ready = stack.enter_context(servers(repo))(cold=True, **env), []
    yield "preview", partial(server.get, "/issue", name="1")
    yield "run, until ready", lambda: ready.append(server.wait(server.start(), "ready")["run_id"])
    yield "status", lambda: server.status(ready[-1])
    yield "diff", lambda: server.get(f"/runs/{ready[-1]}/diff")
    yield "approve", lambda: server.post(f"/runs/{ready.pop()}/approve")


def mcp(repo, model, stack):
    from mcp import StdioServerParameters

    env = repo.env | model.env(cart.by_stage()) | {"AUTOPR_TEST_COMMAND": cart.QUICK_TESTS}
    server = StdioServerParameters(command=str(AUTOPR), args=["mcp"], env=env, cwd=repo.path)
    call = stack.enter_context(connected(server))
    yield "fetch_issue", partial(call, "fetch_issue", issue="1")
    yield "map", partial(call, "map")
    yield "locate", partial(call, "locate", issue="1")
    yield "generate", partial(call, "generate", head="ai/work", use_model=False)
    yield "solve", partial(call, "solve", issue="1")
    yield "diff", partial(call, "diff", issue="1")


def measure(clone, commits, rounds, only):
    """Each row runs once untimed, in order, since later ones need what earlier ones leave."""
    with staged(clone, commits) as (repo, github, model):
        doors = {
            "CLI": lambda _: command_line(repo, model),
            "Action": lambda _: action(repo, github, model),
            "API": partial(api, repo, model),
            "MCP": partial(mcp, repo, model),
        }
        for door, rows in doors.items():
            with ExitStack() as stack:
                for name, work in rows(stack):
                    peak = megabytes(work)
                    if re.search(only, f"{door} {name}"):
                        yield (
                            (door, name),
                            f"{median(seconds(work) for _ in range(rounds)):.2f} s, {peak:.0f} MB",
                        )


def report(clones, rounds, only):
    columns = [dict(measure(*each, rounds, only)) for each in zip(clones, COMMITS, strict=False)]
    print(f"| Door | Command | {' | '.join(clone.name for clone in clones)} |")
    print("| --- | --- |" + " --: |" * len(clones))
    for row in columns[0]:
        print("|", " | ".join([*row, *(column[row] for column in columns)]), "|")
