import pytest

from tests.rig import launcher
from tests.rig.processes import peak_megabytes
from tests.rig.sizes import SCENARIOS

GENERATING = ["generate", "generate, model"]
RUNS = {
    "5,000 commits": GENERATING,
    "20,000 changed files": GENERATING,
    "200 MB diff in 80 files": [*GENERATING, "locate"],
    "200 MB diff in 1 file": ["generate, model", "solve, model"],
    "1 MB line in a source file": ["generate, model", "solve, model"],
    "1 MB line in commit messages": GENERATING,
    "1 MB line in a template": ["generate", "solve, model"],
    "1 MB line in a reply": ["generate, model", "solve, model"],
    "65,536-character issue": ["locate", "solve, model"],
}


@pytest.mark.parametrize("name", RUNS)
def test_a_very_large_input_ends_well_within_the_memory_bound(name, repo, model, need):
    need("bwrap")
    scenario = SCENARIOS[name]()
    scenario.build(repo)
    for command in RUNS[name]:
        args, env = scenario.runs(model)[command]
        started = launcher.start(args, repo.path, repo.env | env())
        peak = peak_megabytes(started.pid, started.process.is_alive)
        done = started.finish()

        assert 20 < peak < 500, command
        assert "Traceback" not in done.stderr
        if command in GENERATING:
            assert done.returncode == scenario.code, done.stderr
            assert scenario.says in done.stdout + done.stderr
        else:
            assert done.returncode == 0, done.stderr
            assert ("cart.py" if command == "locate" else "+    return round(sum(prices), 2)") in done.stdout
        if command == "generate, model":
            assert len(model.prompt()) < 90_000
            assert "SMALL_CHANGE" in model.prompt() or "200 MB" not in name


def test_commit_messages_past_their_limit_are_refused(repo):
    repo.branch("fix: add a log\n\n" + "line\n" * 2_000_000)
    assert "more than 10 MB" in repo.autopr("generate", code=1).stderr
