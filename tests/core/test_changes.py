import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopr_core.changes.diff import fit, sanitise
from autopr_core.changes.kinds import Kind, kind_of
from autopr_core.secrets import REDACTED, redact

PATHS = {
    Kind.SOURCE: "src/latest.py lib/contest.rb src/Attest.java cmd/build/main.go src/history.ts",
    Kind.TEST: "tests/a.py a_test.go a.spec.ts a_spec.rb src/test/A.java App.Tests/A.cs ATests.swift",
    Kind.DOCS: "README README.md docs/conf.py .github/SECURITY.md guide.rst LICENSE",
    Kind.CONFIG: "Makefile .github/workflows/ci.yml go.mod requirements.txt CMakeLists.txt a/package.json",
    Kind.GENERATED: "Cargo.lock web/pnpm-lock.yaml go.sum a.min.js a_pb2.py vendor/x/a.go a.snap",
}


@pytest.mark.parametrize("kind", PATHS)
def test_kinds(kind):
    assert [path for path in PATHS[kind].split() if kind_of(path) is not kind] == []


SECRET = "a1B2" * 9


@pytest.mark.parametrize(
    "text",
    [
        f"ghs_12345_{SECRET}.{SECRET}-x.{SECRET}",
        f"key: sk-proj-{SECRET}",
        f"postgres://app:{SECRET}@db/app",
        f"Authorization: Bearer {SECRET}",
        f'os.environ["API_KEY"] = "{SECRET}"',
        f'define("DB_PASSWORD", "{SECRET}")',
        f"SECRET_KEY_BASE=x.{SECRET}",
        f"ENV API_KEY {SECRET}",
        f"<password>{SECRET}</password>",
        f"+  - name: DB_PASS\n+    value: {SECRET}",
        f'b"-----BEGIN PRIVATE KEY-----\\r\\n"\n+ b"{SECRET}\\r\\n"\n# {SECRET}',
        f"   {SECRET}{SECRET}\n   a1B2==\n   -----END PRIVATE KEY-----\n+next: 1",
        f'"client_secret": "{SECRET}"',
        f"export AWS_SECRET_ACCESS_KEY={SECRET}",
        f"+-----BEGIN RSA PRIVATE KEY-----\n+{SECRET}\n+{SECRET}\n+a1B2==\n+-----END RSA PRIVATE KEY-----",
        f'"-----BEGIN PRIVATE KEY-----\\n{SECRET}\\n{SECRET}',
    ],
)
def test_secrets_are_redacted(text):
    redacted = redact(text)
    assert REDACTED in redacted
    assert "a1B2" not in redacted
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "code",
    [
        "token = read_token(path2)",
        'password = "${PASSWORD}"',
        "task-runner-for-many-long-jobs-2",
        "max_tokens = 4096",
    ],
)
def test_ordinary_code_is_not_redacted(code):
    assert redact(code) == code


def test_a_word_is_a_secret_under_a_variables_name():
    assert redact("POSTGRES_PASSWORD: correcthorse") == f"POSTGRES_PASSWORD: {REDACTED}"


def test_a_secret_at_the_end_of_what_is_redacted_is_not_shown_in_part():
    """The long run of base64 shrinks to a word, so the place where redacting stopped comes into view."""
    for length in range(4_900, 5_000, 7):
        patch = f"+{('Ab1' * 2_000)[:length]}\n+ghp_{'Zz09' * 9}\n{'+more' * 1_000}"
        assert "ghp_" not in fit(sanitise({"a.py": patch}, [], 1_000, 5_000), 1_000, 5_000)


def test_source_gets_the_larger_share():
    diff = fit({"a.py": "x" * 9_000, "test_a.py": "z" * 9_000}, 10_000, 8_000)
    assert diff.count("x") == pytest.approx(3 * diff.count("z"), rel=0.1)


@given(st.lists(st.integers(1, 30_000), max_size=30), st.integers(0, 10_000), st.integers(0, 50_000))
def test_the_diff_keeps_to_its_budget_and_a_file_under_its_share_is_whole(sizes, per_file, total):
    patches = {f"f{number}": f"{'x' * size}<{number}>" for number, size in enumerate(sizes)}
    diff = fit(patches, per_file, total)

    assert len(diff) <= total
    assert all(len(part) <= per_file for part in diff.split("\n--- "))
    share = min(per_file, total // max(len(sizes), 1))
    assert all(patch in diff for patch in patches.values() if share >= 400 and len(patch) + 20 < share)
