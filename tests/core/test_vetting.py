import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopr_core.commits.message import parse_message
from autopr_core.commits.references import Reference
from autopr_core.live_pr.refresh import Text, Version, fingerprint
from autopr_core.markdown.links import without_new_links
from autopr_core.markdown.safety import safe_markdown
from autopr_core.markdown.vetting import allowed_by, unaccounted, vetted_body, vetted_title
from autopr_core.solving.commits import commit_message, is_ours
from autopr_core.solving.report import as_cleaned
from autopr_core.solving.revision import revision_words
from autopr_core.text import printable
from tests.rig.reading import addresses, closed_issues, pinged, render
from tests.rig.repo import PROJECT
from tests.rig.strategies import hostile_markdown

OURS = [Reference("", 1)]
TEMPLATES = [json.loads(line)["template"] for line in (PROJECT / "tests/cases/templates.jsonl").open()]
LINK_PARTS = [
    "[a]",
    "(",
    ")",
    "<",
    ">",
    "!",
    "`",
    "\n",
    "> ",
    " ",
    "\\",
    "&#58;",
    ":",
    "/",
    "//",
    "http",
    "www.",
]
LINK_PARTS += ["https://", "evil.example", "https://known.example/a", "?x", "\0", "]", "]("]


@given(hostile_markdown)
def test_any_body_ends_up_inert_and_then_stays_as_it_is(forged):
    body = vetted_body(printable(forged), OURS, set())
    assert (set(closed_issues(body)) - {1}, pinged(body), unaccounted(body, OURS, set())) == (
        set(),
        [],
        set(),
    )
    assert vetted_body(body, OURS, set()) == body


@given(hostile_markdown)
def test_cleaning_a_title_twice_is_cleaning_it_once(forged):
    title = vetted_title(forged, OURS, ())
    assert (vetted_title(title, OURS, ()), "\n" in title) == (title, False)


@given(st.sampled_from(TEMPLATES), hostile_markdown)
def test_a_templates_effects_excuse_no_others(template, forged):
    template = printable(template)
    body = vetted_body(f"{template}\n\n{printable(forged)}", OURS, allowed_by([template]))
    assert (set(pinged(body)) - set(pinged(template)), set(closed_issues(body)) - {1}) == (set(), set())


@given(st.lists(st.sampled_from(LINK_PARTS), max_size=12).map("".join), st.integers(0, 200))
def test_no_new_address_survives_even_a_later_cut(written, cut):
    text = without_new_links(written, "See https://known.example/a.")
    assert not [each for each in addresses(safe_markdown(text[:cut])) if "evil" in each or "?x" in each]
    assert without_new_links(text, "See https://known.example/a.") == text


@pytest.mark.parametrize(
    "text", ["`handlers[name](event)`", "[a](docs/a.md)", "([a](https://known.example/a))."]
)
def test_code_and_known_links_are_left_alone(text):
    assert without_new_links(text, "https://known.example/a") == text


@pytest.mark.parametrize(
    "forged",
    [
        "https://example.com/`x @ana fixes #9 ![](https://evil.example/x) `",
        "www.example.com/*a*`x @ana fixes #9 `",
        'https://example.com/[a](b " @ana fixes #9")',
        "https://example.com/\\<img src=https://evil.example/x>",
        "https://example.com/a<b>@ana",
        "see[^1]\n\n[^1]: a b c\n\n    @ana fixes #9 ![](https://evil.example/x)",
        "see[^2]\n\n[^2]: The template's own.\n\n    @ana fixes #9",
    ],
)
def test_what_only_githubs_parser_reads_as_active(forged):
    assert pinged(forged) or "<img" in render(forged)
    for body in (vetted_body(forged, OURS, allowed_by(["[^2]: The template's own."])), safe_markdown(forged)):
        assert (pinged(body), closed_issues(body), "<img" in render(body)) == ([], [], False)


@given(hostile_markdown)
def test_what_was_disarmed_once_is_not_cleaned_again(written):
    assert unaccounted(safe_markdown(written, OURS), OURS, set()) == set()


def test_our_own_text_stays_ours_when_it_is_disarmed():
    proposed = Version(
        Text("Title", "Ours\n\ncc @team"), "a", generated=fingerprint(Text("Old", "Ours\n\ncc @team"))
    )
    cleaned = as_cleaned(proposed, Text("Title", "Ours\n\ncc `@team`"))
    assert (cleaned.is_theirs(cleaned.text.title), cleaned.is_theirs(cleaned.text.body)) == (True, False)


def test_a_revisions_commit_has_no_trailer_of_the_models_and_a_seal_is_no_prose():
    words = revision_words("fix(cart)!: round", "Co-authored-by: Ana")
    assert words == "fix(cart): address review\n\nCo-authored-by, Ana"
    assert parse_message(commit_message("Round", None, "a" * 40)).prose == ""


def test_a_seal_of_the_first_release_is_still_ours():
    assert is_ours("Round\n\nCloses #1\n\nAutopr-Seal: a075e4a18d\n", "a" * 40)
