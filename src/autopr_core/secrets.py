"""The one redaction policy for outbound text, and the file names that hold credentials."""

import re
from collections.abc import Iterable, Iterator

from autopr_core.secret_labels import Span, find_labelled_values

REDACTED = "[REDACTED]"

_TOKEN = r"""(?ax) (?<![\w-]) (?:
      gh[pousr]_[A-Za-z0-9][\w.-]{18,}[\w-] | github_pat_\w{20,} | glpat-[\w-]{20,}
    | sk-(?=[\w-]{0,200}\d)[\w-]{20,} | [sr]k_(?:live|test)_\w{16,} | (?:whsec|gsk)_\w{20,}
    | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{35} | ya29\.[\w-]{20,} | xox[abeprs]-[\w-]{10,}
    | npm_[A-Za-z0-9]{36} | pypi-AgE[\w-]{20,} | hf_[A-Za-z0-9]{30,} | SG\.[\w-]{20,}\.[\w-]{20,}
    | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,} | hooks\.slack\.com/services/[\w/]{20,} )"""
_KEY_BEGIN = r"-----BEGIN[A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----"
_KEY_END = r"-----END[A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----"
_BETWEEN_LINES = r"(?:\\{1,2}[rn]|\bb(?=[\"'])|\\(?=[\"'\n])|[^\w\\\x00]){1,40}+"  # breaks, quotes, comments
_BASE64 = "[A-Za-z0-9+/=]"
_TERMINATED_KEY = re.compile(rf"{_KEY_BEGIN}(?P<body>(?:(?!-----BEGIN)[^\x00]){{0,12000}}?){_KEY_END}")
_UNTERMINATED_KEY = re.compile(rf"{_KEY_BEGIN}(?:{_BETWEEN_LINES}{_BASE64}{{16,}})+")
# A diff hunk can show the end of a key without its first line.
_KEY_TAIL = re.compile(
    rf"(?<![\[A-Za-z0-9+/])(?P<value>{_BASE64}{{4,80}}+)(?=[\"']?(?:\\[rn]|[\r\n])[^\w\x00]{{0,40}}?{_KEY_END})"
)
_SHORT_KEY_BODY = re.compile(rf"(?:\s|\\[rn])++{_BASE64}++(?:\s|\\[rn])++")
_BASE64_WORD = re.compile(rf"{_BASE64}{{16,}}+")
_LONG_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])(?<!sha384-)(?<!sha512-)[A-Za-z0-9+/]{64,}+={0,2}")
_SMALLEST_CASE_SHARE = 0.2  # random base64 is 41% upper case and 41% lower case; paths and names are not
_URL_PASSWORD = re.compile(
    r"""(?x) :\]?// [^\s/:@"']{0,100} : (?! [<{\[] | \$[{(A-Z_] | %[sv({] | \#\{ | \d{1,5}(?:[?\#,]|\$@) )
        (?P<value>[^\s/"`]{3,200}) (?=@)"""
)
_AUTHORIZATION = re.compile(
    r"""(?ix) \b(?:bearer | authorization["']?[:=][ ]?["']?(?:basic|token)) [ ]
        (?=[\w.~+/=-]{0,100}[\d=]) (?P<value>[\w.~+/=-]{16,})"""
)
_COMMAND_PASSWORD = re.compile(
    r"""(?x) (?: \bcurl\b [^\n]{0,200}? [ ](?:-u|--user)[ ]["']?[^\s:]{1,100}+:
               | \b(?:mysql|mysqldump|mariadb)\b [^\n]{0,200}? [ ]-p["']? )
        (?![$<{\[]) (?P<value>[^\s"'`]{3,200}+)"""
)
_LINE_CONTENT = re.compile(r"\S(?:[^\r\n]*\S)?")
_SECRET_FILE = r"""(?ix)
    (^|/)( \.env(rc|[._-](?!example|sample|template|dist)[^/]+)? | \.(netrc|npmrc|pypirc|pgpass|htpasswd)
         | \.git-credentials | id_(rsa|dsa|ecdsa|ed25519) | credentials(\.json)? | kubeconfig
         | secrets?\.([^/]+\.)?(json|ya?ml|toml) )$
    | \.(pem|key|p12|pfx|jks|keystore|tfvars|tfstate(\.backup)?|env)$"""


def redact(text: str, known: Iterable[str] = ()) -> str:
    """Replace the `known` secrets, and whatever has the format or the label of one.

    Every line break is kept, so line numbers still hold. Call it before truncating or escaping `text`.
    """
    return _replace_spans(text, find_secret_spans(text, known))


def redact_credentials(text: str, known: Iterable[str] = ()) -> str:
    """Replace only `known` secrets, tokens and private keys: the values that a patch may not add."""
    return _replace_spans(text, _normalize_spans(text, find_credential_spans(text, known)))


def redact_known(text: str, known: Iterable[str]) -> str:
    for secret in known:
        text = text.replace(secret, REDACTED)
    return text


def find_secret_spans(text: str, known: Iterable[str] = ()) -> list[Span]:
    """Return what `redact` replaces: sorted, disjoint spans, each within one line."""
    spans = [*find_credential_spans(text, known), *find_labelled_values(text)]
    spans += [match.span("value") for match in _URL_PASSWORD.finditer(text)]
    spans += [match.span("value") for match in _AUTHORIZATION.finditer(text)]
    spans += [match.span("value") for match in _COMMAND_PASSWORD.finditer(text)]
    spans += [match.span() for match in _LONG_BASE64.finditer(text) if _looks_random(match[0])]
    if "PRIVATE KEY" in text:
        spans += [match.span("value") for match in _KEY_TAIL.finditer(text)]
    return _normalize_spans(text, spans)


def find_credential_spans(text: str, known: Iterable[str] = ()) -> Iterator[Span]:
    """Yield the spans of `known` secrets, tokens and private keys. They may overlap."""
    for secret in filter(None, known):
        start = text.find(secret)
        while start >= 0:
            yield start, start + len(secret)
            start = text.find(secret, start + len(secret))
    yield from (match.span() for match in re.finditer(_TOKEN, text))
    if "PRIVATE KEY" in text:
        yield from (match.span() for match in _UNTERMINATED_KEY.finditer(text))
        yield from (match.span() for match in _TERMINATED_KEY.finditer(text) if _is_key_body(match["body"]))


def holds_secrets(path: str) -> bool:
    return bool(re.search(_SECRET_FILE, path))


def _is_key_body(body: str) -> bool:
    """Return False for the code between a parser's BEGIN and END constants."""
    if _SHORT_KEY_BODY.fullmatch(body):
        return True
    return any(not word.isalpha() or _has_mixed_case(word) for word in _BASE64_WORD.findall(body))


def _looks_random(word: str) -> bool:
    return sum(map(str.isdigit, word)) >= 3 and _has_mixed_case(word)


def _has_mixed_case(word: str) -> bool:
    rarer_case_count = min(sum(map(str.isupper, word)), sum(map(str.islower, word)))
    return rarer_case_count >= len(word) * _SMALLEST_CASE_SHARE


def _normalize_spans(text: str, spans: Iterable[Span]) -> list[Span]:
    """Merge the `spans` that overlap, then split them at line breaks."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return [line.span() for start, end in merged for line in _LINE_CONTENT.finditer(text, start, end)]


def _replace_spans(text: str, spans: Iterable[Span]) -> str:
    kept_parts = []
    position = 0
    for start, end in spans:
        kept_parts.append(text[position:start])
        position = end
    kept_parts.append(text[position:])
    return REDACTED.join(kept_parts)
