"""What must hold for any input, by the kind of input. hypothesis and `scripts/fuzz` both run these.

Each target takes one text, and cuts it at `NEXT` where it needs several. None of them may raise.
"""

import json
import re
from contextlib import suppress
from functools import partial

from autopr_core import edits
from autopr_core.changes.diff import fit, sanitise
from autopr_core.changes.files import FileChange, apply_markings
from autopr_core.commits.references import closings, defuse_closings
from autopr_core.describe.body import write_body
from autopr_core.describe.conversation import budgets, gather, read_answer
from autopr_core.describe.description import describe
from autopr_core.describe.title import Habit, habit_of, safe_title, style_examples
from autopr_core.edits.document import as_shown
from autopr_core.github.events import read_event
from autopr_core.github.issues import issue_from_text, parse_issue_name
from autopr_core.github.limits import MAX_TITLE
from autopr_core.github.replies import read_reply
from autopr_core.github.repository import GITHUB_COM, find_route, parse_remotes
from autopr_core.live_pr.record import COMMENT, read_record
from autopr_core.live_pr.refresh import Text, Version, first_text, refresh
from autopr_core.locate.documents import role_of, summarise
from autopr_core.locate.excerpts import best_excerpts
from autopr_core.locate.mentions import named_paths
from autopr_core.locate.query import parse_query
from autopr_core.markdown.links import without_new_links
from autopr_core.markdown.outline import closed, scan, sections
from autopr_core.markdown.prose import tidy
from autopr_core.markdown.safety import code_span, inert_title, safe_line, safe_markdown
from autopr_core.markdown.vetting import unaccounted, vetted_body, vetted_title
from autopr_core.model.failures import classify
from autopr_core.model.replies import lookups_in
from autopr_core.proposal import parse_facts
from autopr_core.retry import retry_after
from autopr_core.secrets import redact
from autopr_core.solving.plan import read_plan
from autopr_core.solving.policy import objection_to, parse_touched
from autopr_core.solving.reading import visible_text
from autopr_core.solving.views import named_in, parse_read, view
from autopr_core.templates.choose import choose_template
from autopr_core.testing.changed import Touched, touched_tests
from autopr_core.testing.comparison import compare
from autopr_core.testing.detection import choose_command
from autopr_core.testing.evidence import render
from autopr_core.testing.reports import read_results
from autopr_core.testing.runners import recognise
from autopr_core.testing.values import Edited, Ran
from autopr_core.text import clip, one_line, printable, shorten, unix_lines, without_workflow_commands
from tests.rig import reading
from tests.rig.reading import closed_issues, pinged, visible
from tests.rig.values import body_of, branch_of

NEXT = "\x1e"
_MARKED = "ghp_" + "Zz09" * 9
_EVENTS = ("push", "workflow_run", "issues", "issue_comment", "workflow_dispatch", "pull_request")
_SUMMARY = "Totals showed three decimals."
_CLEANERS = {
    **{each.__name__: each for each in (printable, one_line, without_workflow_commands, redact)},
    **{each.__name__: each for each in (visible_text, closed, safe_markdown, inert_title, without_new_links)},
    **{each.__name__: partial(each, limit=20) for each in (shorten, clip)},
    "defuse_closings": partial(defuse_closings, allowed=()),
    "safe_title": partial(safe_title, may_close=()),
    "vetted_title": lambda text: vetted_title(one_line(text), (), ()),
}


def commits(text):
    branch = branch_of(*text.split(NEXT))
    description = describe(branch)
    _is_published_safely(description)
    subjects = [one_line(commit.text) for commit in branch.commits]
    style_examples(subjects, habit_of(subjects * 5))
    gather(branch, {}, budgets(100, 100, 1_024)[0])


def templates(text):
    message = f"fix!: round totals\n\n{_SUMMARY}\n\nCloses #7"
    body = body_of(message, "docs: say so", template=text)
    assert _SUMMARY in body
    assert body == body_of(
        message, "docs: say so", template="\ufeff" + unix_lines(text).replace("\n", "\r\n")
    )
    assert read_record(first_text(Version(Text("title", body), "sha")).body)
    assert choose_template([text], None, breaking=True) in (None, text)


def sanitisers(text):
    for name, clean in _CLEANERS.items():
        assert clean(clean(text)) == clean(text), name
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f]", printable(text).encode().decode())
    assert not re.search(r"(?m)^\s*::|##\[", without_workflow_commands(text))
    assert not closings(safe_title(text, ()))
    assert _MARKED not in redact(f"{text} {_MARKED} {text}") or _MARKED in text
    assert len(fit(sanitise({"a.py": text, "b.md": text}, ["secret"], 500, 800), 500, 800)) <= 800

    _is_inert(f"- a list\n\n{safe_markdown(tidy(printable(text)))}")
    for line in (safe_line(text), code_span(f"a{text}")):
        _is_inert(f"- {line}\n- next")
    assert not unaccounted(vetted_body(printable(text), (), set()), (), set())
    lines = scan(text)
    assert "\n".join(line.raw for line in lines) == text
    assert [n for each in sections(lines) for n in range(each.start, each.end)] == list(range(len(lines)))


def live_bodies(text):
    """Our first body, then a step each: a body to refresh with, or `NUMBER TEXT` that a person types."""
    first, *steps = printable(text.replace(NEXT, "\u2400")).split("\u2400")
    refresh(Text("title", text), Version(Text("title", first), "sha"))  # any body, and any comment in it
    live, typed = first_text(Version(Text("title", first), "sha")), []
    for step in steps:
        if typing := re.fullmatch(r"([0-9]{1,2}) ([^\n<]*)", step):
            lines = live.body.split("\n")
            typed.append(f"{typing[2]} \u2400{len(typed)}.")
            lines.insert(int(typing[1]) % (len(lines) + 1), typed[-1])
            live = Text(live.title, "\n".join(lines))
        else:
            live = refresh(live, Version(Text("title", step), "sha"))
        assert [line for line in typed if live.body.split("\n").count(line) != 1] == []
        assert len(COMMENT.findall(live.body)) == 1
        assert read_record(live.body)


def replies(text):
    """A reply, and the file that it may edit."""
    reply, _, source = text.partition(NEXT)
    for lookup in lookups_in(reply):
        parse_read(lookup.argument)
    if plan := read_plan(reply).value_or(None):
        json.dumps([plan.summary, *plan.steps, *plan.questions], ensure_ascii=False).encode()
    if answer := read_answer(reply).value_or(None):
        for habit in Habit:
            _is_published_safely(describe(branch_of("feat!: one", "two"), answer, habit))
    classify("host", 400, _json(reply), None)

    files = {"shop/cart.py": source, "notes.md": source}
    changes = edits.apply_reply(files, reply).value_or({})
    assert set(changes) <= set(edits.paths_in(reply))
    assert all(edits.safe_path(path) == path for path in changes)
    if not edits.renames_in(reply) and "DELETE" not in reply:
        for path in changes.keys() & files.keys():
            _keeps_unquoted_lines(source, changes[path], reply)
    assert edits.whole_file("shop/cart.py", source, reply).value_or(None) != source


def outputs(text):
    """What git, gh, Actions and test runners hand us, and an issue or a source file."""
    assert apply_markings([FileChange("a.py")], text, text)[0].path == "a.py"
    objection_to(parse_touched(text), [])
    find_route(parse_remotes(text), None, None)
    read_reply("GET /", text, text, 0)
    headers = ("retry-after-ms", "retry-after", "x-ratelimit-reset")
    for name in headers:
        assert 0 <= (retry_after({name: text, "x-ratelimit-remaining": "0"}, 0) or 0) < float("inf")
    parse_issue_name(text, GITHUB_COM)
    issue_from_text(text, "issue.md")
    if (facts := parse_facts(printable(text)).value_or(None)) and facts.evidence:
        _is_inert(render(facts.evidence, is_bug=True))
    if isinstance(payload := _json(text), dict):
        for name in _EVENTS:
            read_event(name, payload, "o/r")

    before, _, after = text.partition(NEXT)
    results = [read_results(Ran(1, each, 1.0, False), [each], "/repo") for each in (before, after)]
    _is_inert(render(compare(*results, Touched()).evidence, is_bug=True))
    choose_command(["a.py"], package=text, makefile=text, python="python")
    runner = recognise("npm test", text, ["tests/test_a.py"])
    runner.invocation(runner.select(["tests/test_a.py"]), "report")
    old, new = (each.encode(errors="replace") for each in (before, after))
    touched_tests({"test_a.py": Edited(new, False)}, {"test_a.py": old})

    query = parse_query(before, after)
    best_excerpts(text, query, query.emphasis)
    named_paths(text, ["shop/cart.py", "README.md"])
    summarise(before, "blob", role_of(before) or "source", new)
    view("a.py", text, named_in(text, text), 200)


TARGETS = {each.__name__: each for each in (commits, templates, sanitisers, live_bodies, replies, outputs)}


def _is_published_safely(description):
    assert description.title == one_line(description.title)
    assert 0 < len(description.title) < MAX_TITLE
    assert set(closings(description.title)) <= set(description.closes)
    _is_inert(write_body(description, None).unwrap(), {issue.number for issue in description.closes})


def _is_inert(markdown, may_close=frozenset()):
    page = f"{markdown}\n\nTHE END"
    assert visible(page, code=False).endswith("THE END")
    assert pinged(page) == []
    assert {number for number in closed_issues(page) if number < 10**9} <= may_close  # none has more issues
    assert "<img" not in reading.render(page)


def _keeps_unquoted_lines(old, new, reply):
    """A line that the reply does not hold cannot have been matched, so it stays, in order."""
    remaining = iter(re.split("[\r\n]", new.removeprefix("\ufeff")))
    for line in re.split("[\r\n]", old.removeprefix("\ufeff")):
        if as_shown(line).strip() not in as_shown(reply):
            assert line in remaining


def _json(text):
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text
