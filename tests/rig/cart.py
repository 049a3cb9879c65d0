"""A tiny project with a bug, an issue about it, and the replies that fix it."""

import json
import sys

FILES = {
    "cart.py": "def total(prices):\n    return sum(prices)\n",
    "test_cart.py": "from cart import total\n\n\ndef test_empty():\n    assert total([]) == 0\n",
    ".gitignore": "ignored.txt\n__pycache__\n",
}
TITLE, BODY = "Cart total has too many decimals", "total([0.1, 0.2]) gives 0.30000000000000004."
# Loading this project's own plugins would double the time of every run.
TEST_COMMAND = f"env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -q"
# Fails until the bug is fixed, and starts much faster than pytest.
QUICK_TESTS = f"{sys.executable} -S -c 'import cart; assert cart.total([0.1, 0.2]) <= 0.3'"
DESCRIPTION = json.dumps({"title": "Round cart totals to cents", "description": "Totals are now rounded."})


def edit(path, old, new):
    return f"{path}\n<<<<<<< SEARCH\n{old and old + chr(10)}=======\n{new}\n>>>>>>> REPLACE\n"


FIX = edit("cart.py", "    return sum(prices)", "    return round(sum(prices), 2)")
REGRESSION_TEST = edit(
    "test_cart.py",
    "def test_empty():",
    "def test_cents():\n    assert total([0.1, 0.2]) == 0.3\n\n\ndef test_empty():",
)
REVISION = edit("cart.py", "    return round(sum(prices), 2)", "    return round(sum(prices), 3)")
REVISION += "POINT 1 done: It rounds to three.\n"


def by_stage(edits=FIX, planned=None, description=DESCRIPTION):
    """A model that answers by what it is asked, however often and in whatever order."""

    def answer(request):
        system, *turns = request.json["messages"]
        if system["content"].startswith("You write the title"):
            return description
        return edits if len(turns) > 1 else planned or plan()

    return answer


def plan(*paths, **changes):
    files = [{"path": path, "change": "Round the sum."} for path in paths or ("cart.py", "test_cart.py")]
    return json.dumps(
        {"kind": "bug_fix", "summary": "Round in total.", "files": files, "confidence": "high"} | changes
    )


def labelled(sender="maintainer", number=1):
    issue = {"number": number, "title": TITLE, "body": BODY, "updated_at": "2024-05-07T00:00:00Z"}
    return {"action": "labeled", "label": {"name": "autopr"}, "issue": issue, "sender": {"login": sender}}


def set_up_project(repo, github, model, test_command):
    """Publish the project and issue 1, and script a model that fixes it. Tests run without a sandbox."""
    repo.commit("Add the cart", FILES)
    repo.git("push", "direct", "main")
    github.first_pull_number = 100
    github.add_issue(TITLE, BODY)
    repo.env |= model.env(by_stage(FIX + REGRESSION_TEST))
    repo.env |= {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": test_command}
