"""Each signal breaks a tie between files that are otherwise alike."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopr_core.locate.documents import role_of, summarise, summarise_change
from autopr_core.locate.query import parse_query
from autopr_core.locate.ranking import describe, rank
from autopr_core.locate.repo_map import CHARACTERS_PER_TOKEN, draw_map, files_to_outline
from autopr_core.locate.survey import survey_files


def documents_of(files):
    return [summarise(path, "blob", role_of(path), text.encode()) for path, text in files.items()]


def located(issue, files, history=()):
    title, _, body = issue.partition("\n")
    changes = [summarise_change(message, paths) for message, *paths in history]
    survey = survey_files(parse_query(title, body), documents_of(files), changes)
    return describe(survey, rank(survey, len(files)), files)


TWINS = {"a.py": "x = 1\n", "z.py": "x = 1\n"}


@pytest.mark.parametrize(
    ("issue", "files", "history", "why"),
    [
        ("Coupons fail", TWINS | {"z.py": "coupon = 1\n"}, [], "mentions coupons"),
        ("Broken\nSee z.py", TWINS, [], "named in the issue"),
        ('Broken\nFile "/srv/z.py", line 1', TWINS, [], "in the stack trace"),
        ("`add_tax` fails", {"a.py": "add_tax()\n", "z.py": "def add_tax():\n"}, [], "defines add_tax"),
        (
            "Rounding is off",
            TWINS,
            [("Tidy", "a.py"), ("Fix rounding", "z.py")],
            "changed by similar commits",
        ),
        (
            "Rounding is off",
            TWINS,
            [("Tidy", "a.py"), ("Fix rounding", "old/z.py")],
            "changed by similar commits",
        ),
        (
            "Rounding is off",
            TWINS | {"tests/test_m.py": "rounding = 1\n"},
            [("Tidy", "a.py"), ("More", "z.py", "tests/test_m.py")],
            "changes with tests that match",
        ),
    ],
)
def test_a_signal_lifts_a_file_and_is_given_as_the_reason(issue, files, history, why):
    first = located(issue, files, history)[0]
    assert first.path == "z.py"
    assert why in first.why


def test_a_path_alone_is_enough():
    first = located("Coupons fail", {"a.py": "x = 1\n", "coupon.py": "x = 1\n"})[0]
    assert (first.path, first.why) == ("coupon.py", "path matches coupons")


PROJECT = {
    "README.md": "# Shop\nInstall the shop, then fill a cart and pay the total.\n",
    "docs/cart.md": "The cart total is the sum of its prices.\n",
    ".github/workflows/ci.yml": "run: pytest\n",
    "shop/cart.py": "def new(): ...\n\ndef cart_total(prices):\n    if prices:\n        return sum(prices)\n",
    "shop/install.py": "def install(shop):\n    if shop:\n        pay()\n",
    "tests/test_cart.py": "def test_total():\n    assert cart_total(prices) == 3\n",
    "tests/test_install.py": "def test_install():\n    install(shop)\n",
}


@pytest.mark.parametrize(
    ("issue", "path"),
    [
        ("The cart total ignores prices", "shop/cart.py"),
        ("README says to install the shop the wrong way", "README.md"),
        ("Fix the readme\nThe install step is wrong.", "README.md"),
        ("Docs: the cart total is explained badly", "docs/cart.md"),
        ("test_total is flaky", "tests/test_cart.py"),
        ("CI workflow is slow", ".github/workflows/ci.yml"),
    ],
)
def test_source_leads_unless_the_issue_is_about_something_else(issue, path):
    found = [file.path for file in located(issue, PROJECT)]
    assert found[0] == path
    assert sorted(found) == sorted(PROJECT)


def test_a_file_comes_with_its_best_function_and_its_tests():
    first = located("The total ignores prices", PROJECT)[0]
    assert [(e.name, e.start, e.end) for e in first.excerpts] == [("cart_total", 3, 5)]
    assert first.tests == ("tests/test_cart.py",)


@pytest.mark.parametrize(
    ("test", "history"), [("x = 1\n", [("More", "money.py", "tests/test_b.py")]), ("round_half(1)\n", [])]
)
def test_tests_with_another_name_are_found_by_history_or_by_use(test, history):
    files = {"money.py": "def round_half():\n", "tests/test_a.py": "x = 1\n", "tests/test_b.py": test}
    assert located("round_half is wrong", files, history)[0].tests == ("tests/test_b.py",)


paths = st.lists(
    st.sampled_from(["a", "b c", "tests", "docs", "é", "x.py", "README"]), min_size=1, max_size=4
)
texts = st.lists(
    st.sampled_from(["def cart():", "x.py", "`cart`", "登录", "", "\t"]) | st.text("aB_1`(.", max_size=9)
)
projects = st.dictionaries(paths.map("/".join), texts.map("\n".join), max_size=12)


@given(texts.map("\n".join) | st.text(), projects)
def test_any_issue_ranks_every_file_once(issue, files):
    found = located(issue, files, [(issue, *files)])
    assert sorted(file.path for file in found) == sorted(files)
    assert all(math.isfinite(file.score) and file.why for file in found)
    assert [file.score for file in found] == sorted((file.score for file in found), reverse=True)


def drawn(files, tokens):
    documents = documents_of(files)
    return draw_map(
        documents, {d.path: files[d.path] for d in files_to_outline(documents, [], tokens)}, tokens
    )


@given(projects, st.integers(50, 200))
def test_a_map_keeps_to_its_budget(files, tokens):
    assert 0 < len(drawn(files, tokens)) <= tokens * CHARACTERS_PER_TOKEN


def test_a_map_with_room_shows_everything():
    files = {"README.md": "Hi\n", "src/main/App.java": "class App {\n  public void run() {\n  }\n}\n"}
    assert drawn(files, 100).split("\n") == [
        "2 files, 5 lines; 2 listed, as name (lines)",
        "README.md (1)",
        "src/main/ (1 file, 4 lines)",
        " App.java (4): App",
    ]


def test_a_tight_map_keeps_the_main_source_file():
    files = PROJECT | {f"tests/test_{number}.py": "x = 1\n" for number in range(200)}
    text = drawn(files, 90)
    assert " cart.py (5): cart_total, new" in text
    assert "tests/ (202 files, 204 lines)" in text
    assert "test_199" not in text
