import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopr_core.live_pr.record import read_record
from autopr_core.live_pr.refresh import Text, Version, fingerprint, first_text, refresh
from autopr_core.solving.report import keeping_the_plan
from tests.rig.reading import boxes


def proposed(title, body, **more):
    return Version(Text(title, body), "a" * 40, **more)


def version(number, *, extra=False, ticked="A"):
    choices = "".join(f"- [{'x' if name == ticked else ' '}] {name}\n" for name in "ABC")
    middle = f"## Extra\n\nextra {number}\n\n" if extra else ""
    return proposed(
        f"title {number}", f"## One\n\none {number}\n\n{middle}## Two\n\ntwo {number}\n\n{choices}"
    )


def edited(text, old, new):
    assert old in text.body
    return Text(text.title, text.body.replace(old, new))


def test_the_stored_format():
    """Pull requests outlive releases, so this text must go on being understood."""
    comment = (
        '<!-- autopr {"v":1,"head":"e33cdf9c7f","title":"da0c5763ba","blocks":['
        '{"key":"e05085","lines":1,"hash":"a55e10c708"},'
        '{"key":"e05085t","lines":1,"hash":"a16fbedb29"},'
        '{"key":"8e4617","lines":1,"hash":"030bc91163"},'
        '{"key":"8e4617t","lines":5,"hash":"134339f0bf","ticks":[0]}]} -->'
    )
    stored = Text("title 1", f"{version(1).text.body}\n{comment}")
    assert first_text(version(1)) == stored
    assert refresh(stored, version(2)) == first_text(version(2))


def test_untouched_text_follows_us_as_sections_come_and_go():
    live = first_text(version(0))
    for fresh in (version(1, extra=True), version(2, ticked="B"), version(3, extra=True)):
        live = refresh(live, fresh)
        assert live == first_text(fresh)


def test_an_edited_section_stays_while_the_others_refresh():
    live = refresh(edited(first_text(version(1)), "one 1", "mine"), version(2))
    assert live.body.startswith("## One\n\nmine\n\n## Two\n\ntwo 2\n")
    assert refresh(live, version(3)).body.startswith("## One\n\nmine\n\n## Two\n\ntwo 3\n")


def test_a_note_beside_our_text_does_not_stop_its_refresh():
    live = edited(first_text(version(1)), "one 1\n", "one 1\n\nA note.\n\n## Mine\n\nMore.\n")
    assert refresh(live, version(2)).body.startswith("## One\n\none 2\n\nA note.\n\n## Mine\n\nMore.\n")


def test_a_note_under_a_heading_and_a_reworded_summary_hold_back_nothing_else():
    live = first_text(proposed("t", "## One\n\nold\n\nCloses #1\n"))
    fresh = proposed("t", "## One\n\nnew\n\nCloses #2\n")
    noted, reworded = edited(live, "## One\n", "## One\n\nHold on.\n"), edited(live, "old", "mine")

    assert refresh(noted, fresh).body.startswith("## One\n\nHold on.\n\nnew\n\nCloses #2\n")
    assert refresh(reworded, fresh).body.startswith("## One\n\nmine\n\nCloses #2\n")


def test_a_heading_stays_over_a_persons_words():
    live = edited(first_text(version(1, extra=True)), "extra 1", "mine")
    assert "## Extra\n\nmine\n" in refresh(live, version(2)).body


def test_equal_blocks_are_not_mixed_up():
    live = edited(first_text(proposed("t", "## A\n\nN/A\n\n## B\n\nN/A")), "A\n\nN/A", "A\n\nmine")
    assert refresh(live, proposed("t", "## A\n\na\n\n## B\n\nb")).body.startswith(
        "## A\n\nmine\n\n## B\n\nb\n"
    )


def test_typing_beside_our_comment_does_not_stop_the_refresh():
    body = refresh(edited(first_text(version(1)), "-->", "--> cc team"), version(2)).body
    assert "one 2" in body
    assert body.endswith("--> cc team")


def test_edits_to_the_proposal_give_way_only_to_further_edits():
    def as_edited(number, words):
        ours = version(number).text
        body = ours.body.replace(f"one {number}", words or f"one {number}")
        return proposed(words or ours.title, body, generated=fingerprint(ours))

    live = refresh(first_text(as_edited(1, "mine")), as_edited(2, None))
    assert (live.title, "mine" in live.body, "two 2" in live.body) == ("mine", True, True)

    live = refresh(live, as_edited(3, "again"))
    assert (live.title, "mine" in live.body, "again" in live.body) == ("again", False, True)


def test_a_deleted_section_stays_deleted():
    live = edited(first_text(version(1)), "## One\n\none 1\n\n", "")
    assert "One" not in refresh(refresh(live, version(2)), version(3)).body


def test_a_persons_ticks_outlast_ours():
    live = edited(edited(first_text(version(1)), "[x] A", "[ ] A"), "[ ] B", "[X] B")
    for number, ours in enumerate("BAC"):
        live = refresh(live, version(number, ticked=ours))
        assert boxes(live.body) == {"A": False, "B": True, "C": ours == "C"}


def test_a_tick_on_a_box_that_we_would_drop_keeps_the_section():
    live = edited(first_text(version(1)), "[ ] C", "[x] C")
    assert "[x] C" in refresh(live, proposed("t", "## One\n\nonly")).body


def test_labels_divide_a_body_that_has_no_headings():
    live = edited(first_text(proposed("t", "**What**:\n\nold\n\nRisk:\n")), "Risk:", "Risk: low")
    assert refresh(live, proposed("t", "**What**:\n\nnew\n\nRisk:\n")).body.startswith(
        "**What**:\n\nnew\n\nRisk: low"
    )


def shown(text):
    return text.body.partition("<!-- autopr")[0]


def refreshed(before, old, new, after):
    """After an edit as GitHub's web editor saves it."""
    live = edited(first_text(proposed("t", before)), old, new)
    live = refresh(Text("t", live.body.replace("\n", "\r\n")), proposed("t", after))
    assert refresh(live, proposed("t", after)) == live
    return shown(live).replace("\r\n", "\n")


WORDED = "## One\n\nIntro.\n\nKey changes:\n- a\n\nFiles.\n\nFixes #1\n\n## Two\n\nold\n\n"
REWORDED = "## One\n\nOpening.\n\nWhat changed:\n- b\n\nFiles.\n\nFixes #1\n\n## Two\n\nnew\n\n"


@pytest.mark.parametrize("words", ["Intro.", "\n- a"])
def test_an_edited_summary_stays_whole_although_it_holds_a_label(words):
    expected = WORDED.replace(words, f"{words} mine").replace("old", "new")
    assert refreshed(WORDED, words, f"{words} mine", REWORDED) == expected


def test_a_closing_that_a_person_took_back_stays_so_when_the_summary_is_reworded():
    assert refreshed(WORDED, "Fixes #1", "Refs #1", REWORDED) == REWORDED.replace("Fixes", "Refs")


def test_an_edited_summary_is_not_repeated_under_a_reworded_heading():
    mine = "## Mine\n\nKey changes:\n- mine"
    body = refreshed(WORDED.replace("Intro.\n\n", ""), "## One\n\nKey changes:\n- a", mine, REWORDED)
    assert body == f"{mine}\n\nFiles.\n\nFixes #1\n\n## Two\n\nnew\n\n"


def test_a_summary_that_swaps_its_labels_is_not_scrambled():
    before, after = (f"## One\n\n**{a}**\n\na\n\n**{b}**\n\nb\n\nFiles.\n\n" for a, b in ("XY", "YX"))
    assert refreshed(before, "Files.", "Files.", after) == after


def test_what_follows_a_shortened_list_does_not_run_into_it():
    before, after = "- **A:** a\n- **B:** b\n\nFiles.\n\n", "- **A:** a\n\nFiles.\n\n"
    assert refreshed(before, "Files.", "Files.", after) == after


@pytest.mark.parametrize(
    ("old", "new"), [("<!-- how -->", "By hand."), ("## Testing", "## Mine\n\nA note.\n\n## Testing")]
)
def test_new_text_goes_under_its_own_heading(old, new):
    before = "## Issues\n\n## Testing\n<!-- how -->\n\n## Checklist\n\n"
    after = before.replace("## Testing", "Closes #2\n\n## Testing")
    assert refreshed(before, old, new, after) == after.replace(old, new)


def test_a_heading_that_a_person_added_first_is_not_repeated():
    body = refreshed(
        "## One\n\na\n", "\na\n", "\na\n\n## Issues\n\nMine.\n", "## One\n\na\n\n## Issues\n\nb\n"
    )
    assert body == "## One\n\na\n\n## Issues\n\nMine.\n\nb\n\n"


def test_an_issue_beside_a_bold_label_arrives_under_an_edited_summary():
    before = "**What:**\n\nold\n\n**Issue:** #\n\n"
    after = before.replace("#", "Closes #2")
    assert refreshed(before, "old", "mine", after) == after.replace("old", "mine")


def test_the_first_plan_outlasts_a_revision_although_it_holds_a_label():
    plan, revision = "## Plan\n\nIn two steps:\n\n1. a\n\n", "## The latest revision\n\nb\n\n"
    live = refresh(first_text(proposed("t", plan)), keeping_the_plan(proposed("t", revision)))
    assert shown(live) == plan + revision


def test_a_body_without_our_comment_or_with_a_later_one_is_not_ours():
    ours = first_text(version(1))
    for live in (version(1).text, edited(ours, '"v":1', '"v":2'), edited(ours, '"title"', '"tit')):
        assert refresh(live, version(2)) == live


def test_a_copy_of_our_comment_in_the_text_is_not_taken_for_it():
    forged = first_text(version(1)).body.rpartition("\n")[2]
    body = first_text(proposed("t", f"```\n{forged}\n```")).body
    assert read_record(body.rpartition("\n")[0]) is None


@given(
    st.lists(st.tuples(st.sampled_from(["line", "word", "refresh", "crlf"]), st.integers(0, 99)), max_size=12)
)
def test_any_mix_of_edits_and_refreshes_keeps_a_persons_text(steps):
    live, written = first_text(version(0)), []
    for step, (action, number) in enumerate(steps):
        lines = live.body.splitlines()
        at = number % len(lines)
        if action == "refresh":
            fresh = version(number, extra=number % 2 == 0, ticked="ABC"[number % 3])
            live = refresh(live, fresh)
            assert refresh(live, fresh) == live
        elif action == "crlf":
            live = Text(live.title, "\r\n".join(lines))
        else:
            written.append(f"<mine {step}>")
            lines[at : at + (action == "word")] = [lines[at] * (action == "word") + written[-1]]
            live = Text(live.title, "\n".join(lines))
        assert [live.body.count(text) for text in written] == [1] * len(written)
        assert live.body.count("## Two") == 1
