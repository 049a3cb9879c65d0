"""Words, definitions, queries and mentions: what the ranking is built from."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopr_core.locate.documents import role_of, summarise
from autopr_core.locate.mentions import named_paths
from autopr_core.locate.outline import MAX_CHUNK_LINES, chunks, defined_names, definitions
from autopr_core.locate.query import parse_query
from autopr_core.locate.words import forms_of, parts_of, stem, vocabulary


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("getHTTPResponse", "get http response"),
        ("MAX_RETRY_COUNT", "max retry count"),
        ("__init__", "init"),
        ("utf8Decode", "utf 8 decode"),
        ("parseURL", "parse url"),
    ],
)
def test_identifiers_split_into_words(name, parts):
    assert parts_of(name).split() == parts.split()


@pytest.mark.parametrize(
    "family",
    ["query queries queried", "class classes", "validate validation validators", "filter filtering filters"],
)
def test_a_family_of_words_shares_a_stem(family):
    assert len(set(map(stem, family.split()))) == 1


@given(st.from_regex(r"[a-z]{1,8}(s|es|ing|ation|ered|)", fullmatch=True))
def test_every_word_is_among_the_forms_of_its_stem(word):
    assert word in forms_of(stem(word))


@pytest.mark.parametrize(
    ("title", "code"),
    [
        ("queryset is slow", "class QuerySet:"),
        ("Retries never stop", "MAX_RETRY = 3"),
        ("Ошибка оплаты", "# ошибка"),
        ("登录失败", "// 处理登录"),
        ("`get` crashes", "def get():"),
    ],
)
def test_an_issue_meets_code_that_spells_it_differently(title, code):
    assert parse_query(title, "").terms_in(vocabulary(code.encode()))


@pytest.mark.parametrize(
    "line",
    [
        "    async def wanted(self):",
        "class wanted(Base):",
        "func (s *Server) wanted(ctx context.Context) error {",
        "type wanted struct {",
        "    pub(crate) async fn wanted<T>(x: T) {",
        "impl<T: Clone> Display for wanted<T> {",
        "export default async function wanted() {",
        "export const wanted = async (a, b): Promise<void> => {",
        "  proto.wanted = function (input) {",
        "  wanted(a: string): void {",
        "export interface wanted extends Base {",
        "  public static <T> List<T> wanted(int size) throws IOException {",
        "    override suspend fun wanted(id: Int) {",
        "static const char *wanted(struct state *s)",
        "void Parser::wanted(int depth) {",
        "#define wanted(x) ((x) + 1)",
        "  def self.wanted",
        "wanted() {",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_definitions_are_found_in_many_languages(line, line_end):
    assert defined_names(line + line_end) == ["wanted"]


@pytest.mark.parametrize(
    "line",
    [
        "  if (ready) {",
        "  } else if (ready) {",
        "    return compute(a,",
        "int declared(void);",
        "  struct state *s = NULL;",
        "    class that holds the state",
        "# def commented():",
    ],
)
def test_other_lines_define_nothing(line):
    assert defined_names(line + "\n") == []


def test_a_chunk_is_named_by_its_nesting_and_takes_its_preamble():
    text = (
        "import x\n\nclass A:\n    # why\n    @cached\n    def b(self):\n        pass\ndef c():\n    pass\n"
    )
    assert [chunk[:3] for chunk in chunks(text)] == [("", 1, 2), ("A", 3, 3), ("A.b", 4, 7), ("c", 8, 9)]


LINES = [
    "def f():",
    "  def g():",
    "class C:",
    "# note",
    "@wrap",
    "#define m(x) x",
    "",
    "x = 1\r",
    "\f",
    "y\n" * 90,
]


@given(st.lists(st.sampled_from(LINES)).map("\n".join))
def test_chunks_hold_every_line_once(text):
    lines, found = text.removesuffix("\n").split("\n"), list(chunks(text))
    assert [number for c in found for number in range(c.start, c.end + 1)] == list(range(1, len(lines) + 1))
    assert all(c.text == "\n".join(lines[c.start - 1 : c.end]) for c in found)
    assert all(c.end - c.start < MAX_CHUNK_LINES for c in found)
    assert all(name[-1] in lines[line - 1] for name, line in definitions(text))


def test_an_issue_form_says_nothing():
    form = "<!-- Describe widgets -->\n### Environment\n- [x] Searched\nnumpy: 1.26.4\nThe cart crashes"
    assert set(parse_query("", form).emphasis) == {"cart", stem("crashes")}


def test_the_title_and_code_spans_count_more():
    emphasis = parse_query("alpha", "gamma `delta`").emphasis
    assert min(emphasis["alpha"], emphasis["delta"]) > emphasis["gamma"]


PATHS = [
    "README.md",
    "docs/README.md",
    "shop/cart/models.py",
    "shop/user/models.py",
    "src/Main.java",
    "Makefile",
]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("see cart/models.py.", {"shop/cart/models.py": 1}),
        ("in models.py", {"shop/cart/models.py": 0.5, "shop/user/models.py": 0.5}),
        (r"C:\env\shop\user\models.py", {"shop/user/models.py": 1}),
        ("https://github.com/o/r/blob/main/shop/cart/models.py#L3", {"shop/cart/models.py": 1}),
        ("The README is wrong", {"README.md": 1}),
        ("README.md and Makefile", {"README.md": 1, "Makefile": 1}),
        ("the models are main", {}),
    ],
)
def test_paths_are_found_however_they_are_written(text, named):
    assert named_paths(text, PATHS) == (named, {})


def test_the_innermost_frame_counts_most_in_either_order():
    python = 'Traceback (most recent call last):\n "user/models.py", line 1\n "cart/models.py", line 2'
    assert named_paths(python, PATHS)[1] == {"shop/cart/models.py": 1, "shop/user/models.py": 0.5}
    java = "at app.Main.run(Main.java:3)\nat (/a/user/models.py:1)"
    assert named_paths(java, PATHS)[1] == {"src/Main.java": 1, "shop/user/models.py": 0.5}


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("src/app.zig", "source"),
        ("tests/test_app.py", "test"),
        ("src/test/java/AppTest.java", "test"),
        ("tests/shop/models.py", "fixture"),
        ("examples/demo.py", "example"),
        ("README.md", "docs"),
        ("Cargo.toml", "config"),
        ("locale/de.po", "data"),
        ("vendor/lib.go", None),
        ("logo.png", None),
        (".env", None),
    ],
)
def test_roles(path, role):
    assert role_of(path) == role


@pytest.mark.parametrize("data", [b"\0\1\2", b"// Code generated by x. DO NOT EDIT.\n", b"a;" * 20_000])
def test_content_can_leave_a_file_out(data):
    assert summarise("a.go", "blob", "source", data) is None


def test_a_marker_further_down_does_not():
    assert summarise("a.go", "blob", "source", b"\n" * 9 + b'print("DO NOT EDIT")').lines == 10
