"""Each input is so large that linear work takes a moment, and quadratic work takes many times the limit."""

import re
import signal
import time
from contextlib import contextmanager
from heapq import nlargest

import pytest

from autopr_core.commits.history import Commit, fold
from autopr_core.commits.references import Reference
from autopr_core.describe.body import write_body
from autopr_core.describe.description import describe
from autopr_core.describe.parts import DETAILS, write_parts
from autopr_core.live_pr.record import Record, Written, stamp
from autopr_core.live_pr.refresh import Text, Version, refresh
from autopr_core.locate.mentions import named_paths
from autopr_core.locate.outline import chunks
from autopr_core.markdown.safety import safe_markdown
from autopr_core.templates.fill import fill
from autopr_core.testing.runners import recognise
from tests.rig.patterns import our_patterns, pumps, use
from tests.rig.values import branch_of

CPU_LIMIT = 10
# These read records that git writes, so each match starts where the last one ended.
READS_GIT = re.compile(r"\\0|blob |\(\\w\+\)\\t")


@contextmanager
def cpu_limit():
    def stop(*_):
        raise TimeoutError

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_LIMIT)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def backtracks(pattern, method):
    """The first pump that passes the limit. Short runs only choose which ones are tried at length."""

    def seconds(pump, size):
        lead, unit = pump
        text, started = f"{lead}{unit * (size // len(unit))}\x01a\x01", time.thread_time()
        use(pattern, method, text)
        return time.thread_time() - started

    costs = {}
    try:
        with cpu_limit():
            for pump in pumps(pattern):
                costs[pump] = seconds(pump, 1_500)
        for pump in nlargest(3, costs, key=costs.get):
            with cpu_limit():
                if costs[pump] > 0.0005 and seconds(pump, 24_000) > 8 * seconds(pump, 6_000):
                    seconds(pump, 500_000)
    except TimeoutError:
        return pump
    return None


def test_no_pattern_backtracks():
    patterns = our_patterns()
    assert len(patterns) > 250
    slow = [
        (place, pattern.pattern, pump)
        for (pattern, method), place in patterns.items()
        if not READS_GIT.search(str(pattern.pattern)) and (pump := backtracks(pattern, method))
    ]
    assert slow == []


@pytest.mark.parametrize("pattern", [r"\s+$", r"<!--.*-->", r"a: (\w+ ?)+;", r"(?m)^\W*x"])
def test_a_pattern_that_backtracks_is_caught(pattern, monkeypatch):
    monkeypatch.setitem(globals(), "CPU_LIMIT", 0.1)
    assert backtracks(re.compile(pattern), "search")


def parts():
    return write_parts(describe(branch_of("fix: round\n\nCloses #1")), DETAILS[0], None, "")


@pytest.mark.parametrize(("between", "changes"), [(199, 200), (200, 202)])
def test_the_start_of_a_subject_is_looked_for_among_recent_commits_only(between, changes):
    messages = ["Round totals", *(f"Step {n}" for n in range(between)), "fixup! Round"]
    assert len(fold(branch_of(*messages).commits)) == changes


def test_many_squashes_into_one_commit():
    squashed = [Commit(f"{n:07x}", f"squash! a\n\n{'word' * 100}") for n in range(10_000)]
    with cpu_limit():
        assert fold([Commit("a", "a"), *squashed])[0].message.prose.count("\n\n") == len(squashed) - 1


@pytest.mark.parametrize("unit", ["Fixes #2 ", "- [ ] a\nb\n", "a|-\n"])
def test_a_template_of_one_repeated_thing(unit):
    with cpu_limit():
        assert "Round" in fill("|a|b|\n|-|-|\n" + unit * 20_000, parts())


def test_a_repeated_placeholder_is_refused_before_it_fills_the_memory():
    description = describe(branch_of(f"fix: round\n\n{'word ' * 1_000}"))
    assert write_body(description, "{{description}}" * 4_000).failure().length < 200_000


def test_many_paragraphs_beside_many_issues():
    text, issues = "a\n\n" * 3_000 + "end", [Reference("", number) for number in range(50_000)]
    with cpu_limit():
        assert safe_markdown(text, issues) == text


def test_a_hidden_comment_that_sends_us_looking_for_many_blocks():
    body = stamp("a\n" * 15_000, Record(1, blocks=tuple(Written(f"{n}", 5_000, "0") for n in range(1_000))))
    with cpu_limit():
        assert refresh(Text("t", body), Version(Text("t", "new"), "sha")).body.startswith("a\n" * 15_000)


def test_many_mentions_of_a_name_that_many_files_have():
    paths = [f"{number}/a.js" for number in range(10_000)]
    with cpu_limit():
        assert named_paths(" ".join(paths), paths)[0]["9999/a.js"] == 1


def test_many_definitions_under_one_long_name():
    source = f"class {'A' * 10_000}:\n" + "  def a():\n" * 1_000
    assert sum(len(chunk.name) for chunk in chunks(source)) < 500_000


def test_a_test_script_of_many_words():
    with cpu_limit():
        assert (
            recognise("npm test", "jest" + " a" * 100_000, [f"{n}.js" for n in range(20_000)]).targets == ()
        )
