"""A schema or a placeholder is no answer, and decoration is not part of one."""

import json

import pytest

from autopr_core.describe.conversation import read_answer
from autopr_core.solving.plan import PlannedFile, read_plan
from tests.rig.cart import plan

TITLE = "fix: round totals"
DESCRIPTION = "Totals showed three decimals."
PROPERTIES = {"title": {"type": "string"}, "description": {"type": "string"}}


def build_reply(title=TITLE, description=DESCRIPTION, **extra):
    return json.dumps({"title": title, "description": description, **extra})


ECHOED_FORMATS = [
    build_reply("PullRequest", "A pull request", type="object", properties=PROPERTIES),
    build_reply("PullRequest", "A pull request", required=["title", "description"]),
    json.dumps({"schema": {"title": "PullRequest", "description": "A pull request", "type": "object"}}),
    json.dumps(PROPERTIES),
    *map(build_reply, ["<type>(<scope>): <subject>", "`type(scope): summary`", "type: round", "fix: ..."]),
    *map(build_reply, ["feat(cart): [summary]", "fix(<scope>): round", "fix: summary", "{{title}}", "TBD"]),
    *map(
        build_reply, ["Your title here", "PR title", "[Insert a title]", "fix: short summary of the change"]
    ),
    *map(build_reply, ["<type>[optional scope]: <description>", "One line of at most 72 characters"]),
]


@pytest.mark.parametrize("echo", ECHOED_FORMATS)
def test_an_echoed_format_is_no_answer(echo):
    assert read_answer(echo).value_or(None) is None
    assert read_answer(f"{echo}\n{build_reply()}").unwrap().title == TITLE


@pytest.mark.parametrize(
    "description", ["<what changed, and why>", "Description goes here.", "[details]", "N/A"]
)
def test_a_placeholder_description_is_no_answer(description):
    assert "placeholder" in read_answer(build_reply(description=description)).failure().fault


def test_an_answer_in_place_of_a_schemas_properties_is_read():
    reply = build_reply("PullRequest", "A pull request", properties=json.loads(build_reply()))
    assert read_answer(reply).unwrap().title == TITLE


@pytest.mark.parametrize(
    "title",
    [
        "fix: escape <script> in titles",
        "fix(scope): keep nested names",
        "docs: change the title",
        "[cart] Round totals [skip]",
        "`total` now calls `round`",
        '"Save" no longer acts as "Submit"',
        "__init__",
        r"fix: accept `\'` and C:\new",
        r"fix: strip \u200b",
    ],
)
def test_a_real_title_is_unchanged(title):
    assert read_answer(build_reply(title)).unwrap().title == title


@pytest.mark.parametrize("layout", ["'{}'", "“{}”", "**{}**", "# {}", "Title: {}", '"`{}`"', '\\"{}\\"'])
def test_decoration_is_removed_from_a_title(layout):
    title = "fix: don't round twice"
    assert read_answer(build_reply(layout.format(title))).unwrap().title == title


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (r"Changes:\n- one\n- two", "Changes:\n- one\n- two"),
        (r"Splits on `\n`.\r\n\r\nSays \"done\".", 'Splits on `\\n`.\n\nSays "done".'),
        (r"Call:\n\n```py\nif a:\n\tb()\n```", "Call:\n\n```py\nif a:\n\tb()\n```"),
        (r"It doesn\'t mangle caf\u00e9.", "It doesn't mangle café."),
        (r"Splits on \n\n, as in C:\new\notes.", r"Splits on \n\n, as in C:\new\notes."),
        ("First.\n\nPrints a.\\nB now.", "First.\n\nPrints a.\\nB now."),
    ],
)
def test_double_escapes_are_decoded_outside_code(written, expected):
    assert read_answer(build_reply(description=written)).unwrap().description == expected


@pytest.mark.parametrize(
    "echo",
    [plan(summary="the cause and the change, in a sentence or two"), plan(summary="<summary>"), plan("...")],
)
def test_an_echoed_format_is_no_plan(echo):
    assert read_plan(echo).value_or(None) is None


def test_placeholders_are_dropped_from_a_plan():
    found = read_plan(plan(files=[{"path": "TODO", "change": "..."}], steps=["...", "Round."])).unwrap()
    assert (found.files, found.steps) == ((PlannedFile("TODO", ""),), ("Round.",))
