"""Well-formed inputs for each target of `invariants`, and the words to splice into them."""

import json
from itertools import pairwise
from pathlib import Path

from autopr_core.github.local_events import push_events
from autopr_core.live_pr.refresh import Text, Version, first_text
from tests.rig import cart
from tests.rig.invariants import NEXT
from tests.rig.strategies import PIECES
from tests.rig.values import body_of


def _cases(name):
    lines = (Path(__file__).parents[1] / "cases" / f"{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


TOKEN = "ghp_" + "a1B2" * 9
_COMMITS = [NEXT.join(case["commits"]) for case in _cases("commits")]
_TEMPLATES = [case["template"] for case in _cases("templates")]
_BODIES = [body_of("fix: round\n\nCloses #7", "feat: add", template=template) for template in _TEMPLATES]
_SECRETS = [
    f"token = '{TOKEN}'\npassword: hunter2hunter2\nAuthorization: Bearer abcdefgh12345678abcd",
    "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----",
    'https://me:p4ssword@example.com/ <img alt="a" src="b"> ![alt](a.png "title")\n[a]: b\n::error::##[x]',
]
_END = {"branch": "main", "sha": "a" * 40}
_TALLY = {"exit_code": 0, "seconds": 1.0, "passed": 2}
_EVIDENCE = {"verdict": "failed", "reason": "a", "after": _TALLY, "added": {"total": 2, "first": ["a"]}}
_JEST = {"status": "failed", "fullName": "a", "failureMessages": ["b"]}
_OUTPUTS = [
    "a.py\0filter\0lfs\0abc:a.py\x001\0DO NOT EDIT\n",
    ":100644 120000 a b M\0a.py\0",
    "remote.origin.url\ngit@github.com:o/r.git\0branch.a.pushremote\norigin\0",
    'HTTP/2.0 403 No\nRetry-After: 3\n\n{"message": "rate limit", "errors": [{"message": "a"}]}',
    "Wed, 21 Oct 2015 07:28:00 GMT",
    *("1.5", "o/r#1", "https://github.com/o/r/issues/1#a", "python -m pytest -q tests", "test:\n\tpytest"),
    *map(json.dumps, push_events("o/r", "main", "ai/work", "a" * 40).values()),
    *map(json.dumps, [cart.labelled(), {"inputs": {"issue": "#1"}}, {"scripts": {"test": "jest"}}]),
    json.dumps(
        {"format_version": 1, "outcome": "proposed", "base": _END, "head": _END, "evidence": _EVIDENCE}
    ),
    json.dumps({"testResults": [{"name": "a.js", "status": "failed", "assertionResults": [_JEST]}]}),
    '<testsuite><testcase file="a.py" classname="a" name="b"><failure message="c"/></testcase></testsuite>',
    f"1..2\nok 1 - a{NEXT}1..2\nnot ok 1 - a\n  ---\n  type: 'suite'\n  ...\nok 2 b # SKIP",
    f"▶ a\n✔ b (1.0ms)\nℹ tests 1\n{NEXT}✖ b (1.0ms)\nℹ tests 1\n",
    f"--- PASS: TestA\nok \tpkg\n{NEXT}--- FAIL: TestA\nFAIL\tpkg\ntest a (line 1) ... FAILED",
    "test_a (m.C.test_a) ... ok\nFAIL: test_a (m.C.test_a)\nRan 1 test in 0s",
    f'{cart.TITLE}{NEXT}{cart.BODY}\nFile "shop/cart.py", line 2\n{cart.FILES["cart.py"]}',
    NEXT.join([cart.FILES["test_cart.py"]] * 2),
]

SEEDS = {
    "commits": _COMMITS,
    "templates": _TEMPLATES,
    "sanitisers": [*_SECRETS, *(text.replace(NEXT, "\n") for text in _COMMITS)],
    "live_bodies": [
        first_text(Version(Text("title", _BODIES[0]), "sha")).body,
        *(NEXT.join([old, "3 mine", new, "9 - [x] mine", old]) for old, new in pairwise(_BODIES)),
        NEXT.join(["## A\n\n- [x] a\n\nCloses #1", "2 mine", "## B\n\nb\n\n## A\n\n- [ ] a"]),
    ],
    "replies": [
        *(case["reply"] or "" for case in _cases("replies")),
        *(NEXT.join([case["reply"], *list(case["files"].values())[:1]]) for case in _cases("edits")),
        cart.plan(steps=["a"], questions=["b"]),
        f"LOOKUP read a.py 1-2\nLOOKUP run\n```sh\nls\n```{NEXT}x",
    ],
    "outputs": _OUTPUTS,
}
WORDS = [
    *PIECES,
    *(NEXT, "\0", "\ufeff", "\u200b", "\u2028", "\xa0", "²", "İ", "ſ", "9" * 30, TOKEN, "[REDACTED]", "::"),
    *("null", "true", "[]", "{}", "1e999", "\\ud800", "\\u001b", "\\n", "<think>", "</think>", "LOOKUP "),
    *("<<<<<<< SEARCH\n", "=======\n", ">>>>>>> REPLACE\n", "DELETE ", "RENAME ", " -> ", "notes.md\n"),
    *("squash! ", 'Reapply "', "This reverts commit 0000001", "Refs #3", "GH-4", "o/r#5", "wip", "feat!: "),
    *(
        "## Summary\n",
        "{{description}}",
        "{{relatedIssues}}",
        "Fixes #\n",
        "- [ ] ",
        "<!-- autopr {",
        "} -->",
    ),
]
