"""The lines of a batch list."""

import pytest

from autopr_core.loops.lists import names_in

URL = "https://github.com/o/r/issues/7"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("#1 total is wrong", ["#1"]),
        ("#2, #3", ["#2", "#3"]),
        ("#4: rounding", ["#4"]),
        ("#4:rounding", ["#4"]),
        ("#4: 404 on the cart page", ["#4"]),
        ("#4 - rounding", ["#4"]),
        ("#4. Rounding in C# code", ["#4"]),
        ("#4\u2014rounding", ["#4"]),
        ("#4\trounding", ["#4"]),
        ("#4,", ["#4"]),
        ("#2,#3;#4", ["#2", "#3", "#4"]),
        ("#2 #3", ["#2", "#3"]),
        ("#2, #3 and o/r#4 are about rounding", ["#2", "#3", "o/r#4"]),
        ("#2, 3", ["#2", "3"]),
        ("1, 2 3", ["1", "2", "3"]),
        ("- #5 rounding", ["#5"]),
        ("* [ ] #5", ["#5"]),
        ("1. #5", ["#5"]),
        (f"{URL}: rounding", [URL]),
        (f"{URL}#issuecomment-1, #8", [f"{URL}#issuecomment-1", "#8"]),
        ("#1 total # like #9", ["#1"]),
        ("12 #later", ["12"]),
        ("# 12", []),
        ("# #12", []),
        ("#todo", []),
        ("2 bugs.txt", ["2 bugs.txt"]),
    ],
)
def test_a_line_names_its_issues(line, expected):
    assert names_in(line) == expected


@pytest.mark.parametrize(
    "line", ["#1 total, #2 rounding", "#1-3", "#1 to 3", "#1 2", "#1st", "#1.5", "12 #13", f"#1 or {URL}"]
)
def test_an_ambiguous_line_is_neither_dropped_nor_cut(line):
    assert names_in(line) == [line]
