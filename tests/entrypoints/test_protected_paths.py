"""`create` applies the caller's and the base branch's `protected_paths` independently."""

import pytest

from tests.rig import cart


@pytest.mark.parametrize(
    ("base_pattern", "caller_pattern"), [("!cart.py", "**/Cart.*"), ("**/Cart.*", "!cart.py")]
)
def test_a_negation_in_one_list_does_not_apply_to_the_other(
    repo, github, model, base_pattern, caller_pattern
):
    repo.commit("Add the cart", cart.FILES)
    github.add_issue(cart.TITLE, cart.BODY)
    repo.env |= {"AUTOPR_SANDBOX": "none", "AUTOPR_TEST_COMMAND": "true"}
    repo.autopr("solve", 1, "--out", repo.out, **model.env(cart.by_stage()))
    repo.commit("Protect paths", {".github/autopr.toml": f'protected_paths = ["{base_pattern}"]'})
    repo.git("push", "direct", "main")

    result = repo.autopr("create", "--from", repo.out, code=1, AUTOPR_PROTECTED_PATHS=caller_pattern)

    assert "cart.py, which is protected" in result.stderr
    assert github.pulls == []
