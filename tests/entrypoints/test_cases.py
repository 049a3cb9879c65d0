import json
import re

import pytest

from tests.rig.model import ANSWER
from tests.rig.reading import boxes, closed_issues, pinged, under, visible
from tests.rig.repo import PROJECT


def cases(name):
    rows = [json.loads(line) for line in (PROJECT / "tests" / "cases" / name).read_text().splitlines()]
    return pytest.mark.parametrize("case", rows, ids=[row["id"] for row in rows])


@cases("commits.jsonl")
def test_commits(repo, case):
    want = case["expect"]
    got = repo.branch(*case["commits"], name=case["branch"]).generate()

    assert got.title == want["title"] if "title" in want else re.search(want["title_regex"], got.title)
    assert got.facts["breaking"] == want["breaking"]
    assert closed_issues(got.body) == want["closes"]
    assert pinged(got.body) == []
    assert [text for text in want["body_has"] if text not in got.body] == []
    assert [text for text in want["body_lacks"] if text in got.body] == []
    assert [text for text in want.get("body_visible", []) if text not in visible(got.body)] == []


@cases("templates.jsonl")
def test_templates(repo, case):
    want, template = case["expect"], case["template"]
    repo.commit("Add a template", {case["path"]: template, **case.get("other_files", {})})
    body = repo.branch(*case["commits"]).generate().body

    for key, state in [("ticked", True), ("unticked", False)]:
        for name in want[key]:
            assert [ticked for label, ticked in boxes(body).items() if label.strip("*").startswith(name)] == [
                state
            ]
    assert closed_issues(body) == want["closes"]
    assert [text for text in want["keeps"] if text not in body] == []
    assert [text for text in want.get("lacks", []) if text in body] == []
    assert [text for text in want.get("visible", []) if text not in visible(body)] == []
    for label, text in want["under"].items():
        assert text in under(label, body, template)
    for label in want.get("empty", []):
        assert under(label, body, template) == under(label, template, template)
    for text, (begin, end) in want.get("outside", {}).items():
        assert text not in body.partition(begin)[2].partition(end)[0]


@cases("replies.jsonl")
def test_replies(repo, model, case):
    second = ANSWER.replace("round totals to cents", "second answer")
    want = json.loads(second) if case["expect"] == "retry" else case["expect"]
    got = repo.branch("fix: one step", "fix: another step").generate(**model.env(case["reply"], second))

    assert got.title == want["title"]
    assert len(model.requests) == (2 if case["expect"] == "retry" else 1)
    shown = iter(re.findall(r"\w+", visible(got.body)))
    assert all(word in shown for word in re.findall(r"\w+", visible(want["description"])))
