"""Finding changed functions, inserting probes, and comparing failures."""

import pytest

from autopr_core.testing.change import Change
from autopr_core.testing.changed import Touched
from autopr_core.testing.comparison import compare
from autopr_core.testing.failures import FailureChange, compare_failures, merge_rerun
from autopr_core.testing.probes import build_source_probes, insert_probes
from autopr_core.testing.reports import read_results
from autopr_core.testing.roles import FileRole, classify_path
from autopr_core.testing.syntax import find_data_error
from autopr_core.testing.values import Edited, Ran
from autopr_core.text import CUT
from tests.core.test_testing import run


def build_change(path, old, new):
    return Change({path: Edited(new.encode(), False)}, {path: old.encode()})


@pytest.mark.parametrize(
    ("role", "paths"),
    [
        (FileRole.SOURCE, "a.py bin/tool src/docs/render.py vendor/a.go templates/a.html src/app.config.ts"),
        (FileRole.CONFIG, "setup.py a.pyi a.d.ts data/a.json Cargo.lock Makefile .gitignore examples/a.js"),
        (
            FileRole.TEST,
            "conftest.py test_code_gen.py a_test.go src/__snapshots__/a.js.snap tests/data/a.json",
        ),
        (FileRole.DOCS, "README.md docs/conf.py mkdocs.yml news/1.bugfix .changeset/a.md"),
    ],
)
def test_a_path_has_a_role(role, paths):
    assert {path: classify_path(path) for path in paths.split()} == dict.fromkeys(paths.split(), role)


@pytest.mark.parametrize(
    ("path", "source", "function"),
    [
        ("a.py", "class A:\n    @property\n    def f(self):\n        return VALUE\n", "f"),
        ("a.py", "try:\n    import a\nexcept E:\n    async def f(): return VALUE\n", "f"),
        ("a.py", "if __name__ == '__main__':\n    print(VALUE)\n", "__main__"),
        ("a.py", "LIMIT = VALUE\ndef f():\n    return 0\n", ""),
        ("tool", "#!/usr/bin/env python3\ndef f():\n    return VALUE\n", "f"),
        ("a.js", "export function f({ a }, b = '}') {\n  if (a) { return VALUE }\n}\n", "f"),
        ("a.js", "(function () {\n  res.f = function (a) {\n    g(VALUE)\n  }\n})()", "<anonymous> f"),
        ("a.js", "function f(a) {\n  a.map((b) => { g(VALUE) })\n}\n", "f"),
        ("a.js", "const f = x => {\n  return VALUE;\n};\n", "f"),
        ("a.js", "export const f = (x) =>\n  g(x, VALUE)\nconst h = 1\n", "f"),
        ("a.js", "app.get('/', async (request) => {\n  send(VALUE);\n});\n", "<anonymous>"),
        ("a.go", "func f(\n\ta int,\n) (map[int]interface{}, error) {\n\treturn VALUE\n}\n", "f"),
        ("a.rs", "fn g();\nfn f(\n    a: [u8; 2],\n) -> Result<(), E> {\n    Err(VALUE)\n}\n", "f"),
        ("A.java", "class A {\n  A(int a) {\n    super(VALUE);\n  }\n}\n", "A"),
        ("a.ts", "class A extends m(B) {\n  async f<T>(\n    a: T,\n  ): Promise<T> {\n VALUE }\n}", "f"),
        ("a.ts", "export const f = async (a: number): Promise<A> => {\n  return VALUE\n}\n", "f"),
        ("a.js", "if (a) {\n  b = VALUE\n}\n", ""),
        ("a.go", "func (r *R) f(a interface{}) (int, error) {\n\treturn VALUE, nil\n}\n", "f"),
        (
            "a.rs",
            "impl<'a> A<'a> {\n    pub fn f(&'a self) -> Option<char> {\n        g('{', VALUE)\n}}",
            "f",
        ),
        ("A.java", "class A {\n  @B(c) int f(int a) throws E {\n    return VALUE;\n  }\n}\n", "f"),
        ("a.c", "static int\nf(void)\n{\n  /* } */ return VALUE;\n}\n", "f"),
        ("a.rb", "def f\n  VALUE\nend\n", ""),
    ],
)
def test_the_changed_function_gets_the_probe(path, source, function):
    change = build_change(path, source.replace("VALUE", "1"), source.replace("VALUE", "2"))
    assert " ".join(probe.function for probe in build_source_probes(change)) == function
    assert build_source_probes(change)


@pytest.mark.parametrize(
    ("path", "old", "new", "is_code_changed"),
    [
        ("a.py", "def f():\n    return 1\n", 'def f():  # one\n    """Doc."""\n    return (1)\n', False),
        ("a.js", "f(1);\n", "/** Doc. */\nf(1); // one\n", False),
        ("a.js", "f('http://a');\n", "f('http://b');\n", True),
        ("a.js", "f(/\\/\\/a/);\n", "f(/\\/\\/b/);\n", True),
        ("a.js", "f(`a\n b`);\n", "f(`a\n\n  b`);\n", True),
        ("a.js", "f(/[/*]/, 1);\n", "f(/[/*]/, 2);\n", True),
        ("a.go", "//go:build a\npackage a\n", "//go:build b\npackage a\n", True),
        ("a.rs", "fn f() {}\n", "fn f() {}\n#[cfg(test)]\nmod tests {\n}\n", False),
    ],
)
def test_comments_and_inline_tests_are_not_code(path, old, new, is_code_changed):
    assert bool(build_change(path, old, new).source_paths) == is_code_changed


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("prefix", ["", "\ufeff"])
@pytest.mark.parametrize(
    "source",
    [
        'def f():\n\t"""é"""\n\t@staticmethod\n\tdef g(): pass\n\treturn VALUE\nf()\n',
        "def f(é='é'): return VALUE\nf()\n",
        '"""Doc."""\nfrom __future__ import annotations\nx = VALUE',
        "x = VALUE\n",
    ],
)
def test_a_python_probe_raises_only_when_it_is_armed(source, prefix, line_end):
    source = prefix + source.replace("\n", line_end)
    change = build_change("a.py", source.replace("VALUE", "1"), source.replace("VALUE", "2"))
    probes = build_source_probes(change)
    exec(insert_probes(change.edits, probes, is_armed=False)["a.py"].content, {})
    with pytest.raises(BaseException, match="autopr-probe-0-"):
        exec(insert_probes(change.edits, probes)["a.py"].content, {})


OUTPUTS = {
    "go": "=== RUN   TestA\n    a_test.go:LINE: ERROR\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tm\t0.1s\n",
    "cargo": "test a ... FAILED\n\nfailures:\n\n---- a stdout ----\nthread 'a' (LINE0) panicked at "
    "src/lib.rs:LINE:9:\nERROR\n\nfailures:\n    a\n",
    "unittest": "a (t.T.a) ... FAIL\nFAIL: a (t.T.a)\nTraceback (most recent call last):\n"
    '  File "/p/test_a.py", line LINE, in a\n    check()\nAssertionError: ERROR\n\nRan 1 test in 0s\n',
    "mocha": "not ok 1 a\n  ERROR\n      at Context.<anonymous> (test/a.js:LINE:5)\nok 2 b\n1..2\n",
    "node tap": "not ok 1 - a\n  ---\n  duration_ms: LINE.5\n  location: '/p/a.test.js:1:1'\n  error: ERROR\n"
    "  stack: |-\n    TestContext.<anonymous> (/p/a.test.js:LINE:3)\n  ...\n1..1\n",
    "node spec": "✖ a (1ms)\nℹ tests 1\n✖ failing tests:\n\ntest at a.test.js:1:1\n✖ a (1ms)\n  ERROR\n"
    "      at TestContext.<anonymous> (file:///p/a.test.js:LINE:3)\n",
}


@pytest.mark.parametrize("runner", OUTPUTS)
@pytest.mark.parametrize(
    ("line", "error", "expected"),
    [
        (7, "refused at 0x2", FailureChange.SAME),
        (5, "refused at 0x1", FailureChange.NEW),
        (7, "3 != 5", FailureChange.ALTERED),
        (9, "refused at 0x1", FailureChange.ALTERED),
    ],
)
def test_a_failure_is_compared_by_line_and_error(runner, line, error, expected):
    def read_failure(line, error):
        output = OUTPUTS[runner].replace("LINE", str(line)).replace("ERROR", error)
        results = read_results(Ran(1, output, 1, False), [], "/p")
        (name,) = results.named("failed")
        return results.cases[name]

    before = read_failure(7, "refused at 0x1")
    assert compare_failures(before, read_failure(line, error), Touched()) is expected


@pytest.mark.parametrize(
    ("first", "second", "failed", "flaky"),
    [("-a +b", "+a +b", "", "a"), ("-a +b", "+a -b", "", "ab"), ("-a -b", "-a +b", "a", "b")],
)
def test_a_test_fails_only_if_it_fails_twice(first, second, failed, flaky):
    merged = merge_rerun(run(first), run(second))
    assert (merged.named("failed"), merged.flaky, merged.is_clean) == (set(failed), set(flaky), not failed)


def test_truncated_output_is_no_pass():
    results = read_results(Ran(0, f"ok 1 a{CUT}1..2\n", 1, False), [], "/p")
    assert compare(None, results, Touched()).evidence.verdict == "untested"


@pytest.mark.parametrize(
    ("path", "content", "is_valid"),
    [
        ("a.json", b'\xef\xbb\xbf{"a": 1}\r\n', True),
        ("a.toml", b"\xef\xbb\xbfa = 1\r\n", True),
        ("tsconfig.json", b"{} // comment", True),
        ("a.yml", b"a: !Ref b\n---\nc: ${{ d }}", True),
        ("chart/a.yaml", b"{{- if a }}", True),
        ("a.toml", b"a = ", False),
        ("a.xml", b"<a><b></a>", False),
        ("a.yml", b"a: ${{ b }}\n c: d: e", False),
    ],
)
def test_data_files_are_parsed(path, content, is_valid):
    assert (find_data_error(path, content) is None) == is_valid
