import pytest

from autopr_core.github.issues import Comment, Issue, IssueName, parse_issue_name
from autopr_core.github.repository import GITHUB_COM, Repository


@pytest.mark.parametrize(
    ("text", "repository"),
    [
        ("12", None),
        ("#12", None),
        ("o/r.js#12", Repository("o/r.js")),
        ("https://github.com/o/r/issues/12", Repository("o/r")),
        ("https://www.github.com/o/r/issues/12#issuecomment-5", Repository("o/r")),
        ("github.com/o/r/pull/12/files", Repository("o/r")),
        ("https://git.example.com/o/r/issues/12?x=1", Repository("o/r", "https://git.example.com")),
    ],
)
def test_ways_to_name_an_issue(text, repository):
    assert parse_issue_name(text, GITHUB_COM) == IssueName(12, repository)


@pytest.mark.parametrize(
    "text", ["", "12.txt", "-1", "o/r", "o/..#1", "https://github.com/../r/issues/1", "١٢"]
)
def test_what_names_no_issue(text):
    assert parse_issue_name(text, GITHUB_COM) is None


def test_bots_are_no_part_of_the_discussion():
    comments = (Comment("ann", "2024", "Me too"), Comment("stale[bot]", "2024", "Closing", by_bot=True))
    assert Issue("Title", "Body", comments=comments).discussion == "Body\n\nMe too"
