import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rig.invariants import TARGETS
from tests.rig.seeds import SEEDS, WORDS

soup = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=20).map("".join)


def splice(seed, changes):
    for place, dropped, words in changes:
        at = place % (len(seed) + 1)
        seed = seed[:at] + words + seed[at + dropped :]
    return seed


@pytest.mark.parametrize("name", TARGETS)
def test_invariants_hold_for_damaged_and_for_senseless_input(name):
    changes = st.lists(st.tuples(st.integers(0, 2_000), st.integers(0, 5), soup), max_size=3)

    @settings(max_examples=settings().max_examples // 3)
    @given(st.builds(splice, st.sampled_from(SEEDS[name]), changes) | soup)
    def check(text):
        TARGETS[name](text)

    check()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("sanitisers", "resolve\xa0#6"),
        ("sanitisers", f"fixes{' ' * 30}#6"),
        ("sanitisers", "`@s"),
        ("sanitisers", "`a`@s`b`"),
        ("sanitisers", "http://e.m/\u2028@m"),
        ("sanitisers", f"{'a' * 245} @name-of-someone"),
        ("sanitisers", f"`` ` `` {'a' * 235} @someone.else and more"),
        ("sanitisers", "Fixes #0000000005"),
        ("sanitisers", ']( "<!--")\n[a]:2'),
        ("sanitisers", "[^@a]"),
        ("sanitisers", "[\\^`fixes #6`]"),
        ("sanitisers", "[^a\\] @b ]"),
        ("sanitisers", "[^[a](@b)]"),
        ("sanitisers", "@ced--[^<d>\n\udcff\udcff\udcff<And h]"),
        ("sanitisers", "!" * 10 + "["),
        ("templates", ""),
        ("outputs", "1 Oct 20158 2:0 "),
        ("outputs", "9" * 400),
        ("outputs", '{"ref": true, "issue": {"title": 1}, "comment": {"body": []}}'),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_what_once_failed(name, text):
    TARGETS[name](text)
