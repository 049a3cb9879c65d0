"""Labelled passwords in a repository, an issue and test output reach neither the provider nor GitHub."""

import json
import shutil

from tests.entrypoints.test_solve import applied, last_message, solve  # noqa: F401
from tests.rig import cart
from tests.rig.cart import DESCRIPTION, FIX, REGRESSION_TEST, edit, plan

# ruff: noqa: F811

PASSWORD = "Tr0ub4dor99x"
DSN = f"postgres://app:{PASSWORD}@db/app"
CART = f'DB_PASSWORD = "{PASSWORD}"\n{cart.FILES["cart.py"]}'
DATABASE_TEST = f"""import pytest
from cart import total

@pytest.mark.parametrize("dsn", ["{DSN}"])
def test_connect(dsn):
    password = "{PASSWORD}"
    assert total([0.125]) == 0.125
"""
KEY_FILE = 'KEY = """-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0\nTr0uKEYLINE9w0BAQEFAASC\n"""\n'


def test_no_password_leaves_in_a_prompt_a_file_or_a_request(repo, github, model, need, tmp_path):
    need("bwrap")
    long_line = f"url = '{'x' * 130} {DSN}'\n"  # a search result ends inside the password
    files = {"cart.py": CART, "test_db.py": DATABASE_TEST, "key.py": KEY_FILE, "long.py": long_line}
    repo.commit("Add the cart", cart.FILES | files)
    repo.git("push", "direct", "main")
    github.add_issue(f"Total is wrong on {DSN}", f"{cart.BODY} password={PASSWORD}", [f"Also on {DSN}"])
    lookups = "LOOKUP search Tr0\nLOOKUP read key.py 3-3\nLOOKUP run cat test_db.py"
    description = json.dumps({"title": f"Round on {DSN}", "description": f"Uses {DSN}."})
    script = [lookups, plan(summary=f"Round on {DSN}."), FIX + REGRESSION_TEST, "Not my change.", description]
    repo.env |= model.env(*script) | {"AUTOPR_TEST_COMMAND": f"PGPASSWORD={PASSWORD} {cart.TEST_COMMAND}"}

    solved = repo.autopr("solve", "1", "--out", repo.out, "--json")
    created = repo.autopr("create", "--from", repo.out, "--yes")

    (pull,) = github.pulls
    assert "test_connect[postgres://app:[REDACTED]@db/app]" in pull["body"]
    assert 'password = "[REDACTED]"' in last_message(model, 3)
    stored = [repo.out / name for name in ("pr-title.txt", "pr-body.md", "proposal.json")]
    outbound = {path.name: path.read_text() for path in [*stored, *tmp_path.rglob("*transcript*.json")]}
    assert len(outbound) == 4
    outbound |= {f"prompt {number}": model.prompt(number) for number in range(len(model.requests))}
    outbound["pull request"] = pull["title"] + pull["body"]
    outbound["log"] = solved.stderr + created.stderr
    repo.git("fetch", "direct")
    outbound["commits"] = repo.git("log", "--remotes")
    assert [name for name, text in outbound.items() if PASSWORD[:4] in text] == []


def test_an_edit_beside_a_secret_and_a_dummy_password_survive_a_replay(solve, repo):
    repo.commit("Add a password", {"cart.py": CART})
    shown = CART.replace(PASSWORD, "[REDACTED]").rstrip()
    fix = edit("cart.py", shown, shown.replace("sum(prices)", "round(sum(prices), 2)"))
    test = REGRESSION_TEST.replace("def test_cents():", 'def test_cents(password="dummy-pass-123"):')
    first = solve(plan(), fix + test, DESCRIPTION, flags=["--json"])

    result = applied(repo)
    assert not first.facts["draft"]
    assert (result / "cart.py").read_text() == CART.replace("sum(prices)", "round(sum(prices), 2)")
    assert "dummy-pass-123" in (result / "test_cart.py").read_text()

    patch = (repo.out / "changes.patch").read_bytes()
    transcript = shutil.copy(json.loads(first.stdout)["transcript"], repo.path.parent / "kept.json")
    solve(flags=["--replay", transcript], AUTOPR_BASE_URL="")
    assert (repo.out / "changes.patch").read_bytes() == patch


def test_a_branchs_commit_messages_and_test_command_are_redacted(repo):
    repo.branch(f"fix: stop logging {DSN}\n\nIt printed password={PASSWORD} too.")
    generated = repo.generate(AUTOPR_TEST_COMMAND=f"PGPASSWORD={PASSWORD} pytest")

    assert generated.title == "fix: stop logging postgres://app:[REDACTED]@db/app"
    assert PASSWORD not in generated.body
