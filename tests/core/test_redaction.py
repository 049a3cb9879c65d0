"""The outbound redaction policy, and edits that quote redacted lines."""

import pytest

from autopr_core.describe.conversation import read_answer
from autopr_core.edits import apply_reply, whole_file
from autopr_core.live_pr.record import Record, Written, stamp
from autopr_core.model.failures import classify
from autopr_core.secrets import REDACTED, redact
from autopr_core.solving.policy import adds_secret
from autopr_core.solving.views import view
from tests.rig.cart import edit

PASSWORD = "Tr0ub4dor99x"
TOKEN = "ghp_" + "Zz09" * 9
KEY_LINES = [f"MIIEvQIBADANBgkqhkiG9w0BAQEFAASC{number}" for number in range(3)]
PRIVATE_KEY = "\n".join(["-----BEGIN PRIVATE KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----"])
COMMIT = "0a1b2c3d4e" * 4


@pytest.mark.parametrize(
    "template",
    [
        "test_db.py::test_connect[postgres://app:{}@db/app]",
        "redis://:{}@cache:6379",
        "postgres[:]//app:{}@db/app",
        "test_login[password={}]",
        "E       password = '{}'",
        'connect(user="app", password="{}")',
        "Config(password={}, port=1)",
        "{{'db_password': '{}'}}",
        '{{\\"password\\": \\"{}\\"}}',
        'password: Optional[str] = "{}"',
        'const PASSWORD: &str = "{}";',
        'var dbPassword string = "{}"',
        'SECRET_KEY = b"{}"',
        'assert user.password == "{}"',
        'os.getenv("DB_PASSWORD", "{}")',
        "  password: {}\r\n",
        "`PGPASSWORD={} pytest`",
        "mysql --password {} app",
        "https://host/path?access_token={}&page=2",
        "Server=db;Pwd={};",
        'DB_PASSWORD_PROD = "{}"',
        'password2 = "{}"',
        'pwd = "{}"',
        "auth: {{ user: 'app', pass: '{}' }}",
        'dbPass = "{}"',
        'process.env.DB_PASSWORD || "{}"',
        'os.getenv("DB_PASSWORD") or "{}"',
        'user.set_password("{}")',
        'credentials = "{}"',
        "curl -s -u admin:{} http://localhost",
        "mysql -u root -p{} shop",
        "CREATE USER app WITH PASSWORD '{}';",
        'password = SecretStr("{}")',
        'password = (\n    "{}"\n)',
        'password = """{}"""',
        "**Password:** `{}`",
        "{{'Authorization': 'Basic {}AAAA=='}}",
    ],
)
def test_only_the_labelled_value_is_replaced(template):
    expected = template.replace("AAAA==", "").format(REDACTED)
    assert redact(template.format(PASSWORD)) == expected
    assert redact(expected) == expected


@pytest.mark.parametrize("password", ["hunter2", "p@ss:w0rd", "%40bc123", "it's-s3cret", "correcthorse"])
@pytest.mark.parametrize("template", ["amqp://app:{}@host/", 'password = "{}"'])
def test_unusual_passwords_are_replaced_whole(template, password):
    assert redact(template.format(password)) == template.format(REDACTED)


@pytest.mark.parametrize(
    "text",
    [
        "token = base64_token",
        "token: oauth2.Token",
        "password = form.password1",
        "login(username=name, password=password2)",
        "secret = sha256_digest",
        "SECRET_KEY: SecretStr",
        "TOKEN=DEFAULT_TOKEN",
        'PASSWORD_KEY = "password"',
        'api_key = "OPENAI_API_KEY"',
        'fields = ("password", "confirmation")',
        'if token == "identifier":',
        '{"title": "Refresh the token", "description": "Done."}',
        '"password": "Enter your password"',
        'url = f"postgres://{user}:{password}@{host}"',
        'url = "postgres://"+user+":"+password+"@db"',
        "http://localhost:8080?email=a@example.com",
        'Preset(url, "OPENAI_API_KEY", "gpt-5.4-mini")',
        "    password: required",
        "    password: newPassword",
        "    password=password",
        "API_KEY: ClassVar = None",
        "max_token = 100000",
        "max_token = 10_000_000",
        '"jsonwebtoken": "^9.0.2",',
        'client_key = "/etc/ssl/client.key"',
        'private_key = "certs/server.pem"',
        '"reset_password": "/accounts/reset/"',
        "Rotate the token: 2024-01-15",
        'bypass = "level-2-cache"',
        'login("password", "utf-8-sig")',
        "use token::Token2Kind;",
        'BEGIN = "-----BEGIN PRIVATE KEY-----"\nsize = 1\nFOOTER = "-----END PRIVATE KEY-----"',
        f"https://github.com/Example/Project/commit/{COMMIT}",
        "src/main/java/com/Example/billing/v1/invoice/rounding/v2/Iso4217CurrencyRounder.java",
        f"Revert the token change\n\nThis reverts commit {COMMIT}.",
        f"sha256:{COMMIT}{COMMIT[:24]}",
        stamp("Text", Record(1, COMMIT, title=COMMIT[:10], blocks=(Written("api token", 3, COMMIT[:10]),))),
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert redact(text) == text


@pytest.mark.parametrize("password", ["correcthorse", "P@ssword!"])
@pytest.mark.parametrize("template", ["prod:\n  password: {}\n", "+db.password={}"])
def test_a_word_on_a_configuration_line_is_a_password(template, password):
    assert redact(template.format(password)) == template.format(REDACTED)


def test_line_numbers_survive_a_private_key():
    assert redact(f"a\n{PRIVATE_KEY}\nb").split("\n") == ["a", *[REDACTED] * 5, "b"]


def test_a_key_does_not_extend_across_commit_records():
    log = f"\0-----BEGIN PRIVATE KEY-----\0\ncommit {COMMIT}\n\0-----END PRIVATE KEY-----\0"
    assert f"\0\ncommit {COMMIT}\n\0" in redact(log)


def test_an_excerpt_from_inside_a_key_is_redacted():
    assert "MIIE" not in view("a.py", f"{PRIVATE_KEY}\n" + "x = 1\n" * 100, [(3, 4)], 200).text


def test_a_server_error_is_redacted_before_it_is_truncated():
    problem = classify("host", 500, "." * 285 + f" {PASSWORD}{PASSWORD}", None, [PASSWORD * 2])
    assert PASSWORD[:4] not in problem.explain()


def test_an_answer_is_redacted_after_it_is_parsed():
    reply = f'{{"title": "Hide the token", "description": "Was password=\\"{PASSWORD}\\"."}}'
    assert read_answer(reply).unwrap().description == f'Was password="{REDACTED}".'


SETTINGS = f'PASSWORD = "{PASSWORD}"\nURL = "postgres://app:0ther5ecret@db/app"\nRETRIES = 1\n'
DATABASES = "dev:\n  password: devpass11\nprod:\n  password: prodpass22\n"
RESTORED_EDITS = {
    "context": (SETTINGS, "RETRIES = 1", "RETRIES = 2"),
    "rest of the line": (SETTINGS, "@db/app", "@db/app?timeout=5"),
    "renamed": (SETTINGS, "PASSWORD =", "DB_PASSWORD ="),
    "indented": (SETTINGS, "PASSWORD =", "if True:\n    PASSWORD ="),
    "identical lines": (DATABASES, "prod:", "  pool: 5\nprod:"),
    "private key": (f'KEY = """{PRIVATE_KEY}"""\nBITS = 1\n', "BITS = 1", "BITS = 2"),
    "token": (f'call("{TOKEN}", retries=1)\n', "retries=1", "retries=2"),
    "literal placeholder": (f'MASK = "{REDACTED}"\n{SETTINGS}', "MASK =", "HIDDEN ="),
    "CRLF": (SETTINGS.replace("\n", "\r\n"), "@db/app", "@replica/app"),
}


@pytest.mark.parametrize(("text", "old", "new"), RESTORED_EDITS.values(), ids=RESTORED_EDITS)
def test_an_edit_to_the_redacted_file_keeps_the_real_values(text, old, new):
    shown = redact(text).rstrip()
    edited = shown.replace(old, new)
    expected = text.replace(old, new)

    assert redact(text) != text
    assert apply_reply({"a.py": text}, edit("a.py", shown, edited)).unwrap() == {"a.py": expected}
    assert whole_file("a.py", text, f"````\n{edited}\n````").unwrap() == expected
    assert not adds_secret(text.split("\n"), expected.split("\n"), ())


def test_a_known_secret_is_restored():
    reply = edit("a.py", f"call({REDACTED}, 1)", f"call({REDACTED}, 2)")
    assert apply_reply({"a.py": "call(marker, 1)\n"}, reply, ["marker"]).unwrap() == {
        "a.py": "call(marker, 2)\n"
    }


def test_a_redacted_line_can_be_replaced():
    reply = edit("a.py", f'PASSWORD = "{REDACTED}"', 'PASSWORD = os.environ["PASSWORD"]')
    assert PASSWORD not in apply_reply({"a.py": SETTINGS}, reply).unwrap()["a.py"]


HIDDEN = f"  password: {REDACTED}"
REFUSED_EDITS = {
    "new placeholder": (SETTINGS, "RETRIES = 1", f'TOKEN = "{REDACTED}"'),
    "loses its label": (SETTINGS, f'PASSWORD = "{REDACTED}"', f'BANNER = "{REDACTED}"'),
    "two matches": (DATABASES, HIDDEN, f"{HIDDEN}\n  pool: 5"),
    "one of two dropped": (DATABASES, f"dev:\n{HIDDEN}\nprod:\n{HIDDEN}", f"prod:\n{HIDDEN}"),
    "two swapped": (DATABASES, f"dev:\n{HIDDEN}\nprod:\n{HIDDEN}", f"prod:\n{HIDDEN}\ndev:\n{HIDDEN}"),
    "no match": (f"{'x' * 180} = '://app:{PASSWORD}@db'\n", "x" * 180, "y"),
}


@pytest.mark.parametrize(("text", "old", "new"), REFUSED_EDITS.values(), ids=REFUSED_EDITS)
def test_a_placeholder_is_never_written_or_guessed(text, old, new):
    fault = apply_reply({"a.py": text}, edit("a.py", old, new)).failure().fault
    assert PASSWORD[:4] not in fault


def test_a_whole_file_cannot_add_a_placeholder():
    assert REDACTED in whole_file("a.py", "x = 1\n", f'```\nx = "{REDACTED}"\n```').failure().fault


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f'password = "{PASSWORD}"', False),
        ("postgres://app:dummy@db", False),
        (TOKEN, True),
        (PRIVATE_KEY, True),
    ],
)
def test_a_patch_may_add_a_dummy_password_but_no_credential(line, expected):
    assert adds_secret([], line.split("\n"), ()) is expected
