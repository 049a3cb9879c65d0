"""Finds values that have no telling format, but that the text before them labels as a secret."""

import re
from collections.abc import Iterator

Span = tuple[int, int]  # start and end offsets

_FLAGS = re.IGNORECASE | re.VERBOSE
_LONGEST_NAME = 80
_SHORTEST_WORD = 8  # a shorter value counts only if it contains a digit
_LABEL_SOURCE = r"""
    (?: secret | token(?!s|i[sz]) | passw(?:or)?d | passphrase | [_-]pass\b | (?:[_-]|(?<=;))pwd\b
      | credential(?!s)
      | (?:\b|(?-i:(?<=[a-z])(?=P)))(?:pass|pwd|credentials)(?=["']?[ ]?[:=][ ]?["'][^\s"'\d]{0,60}+\d)
      | (?:api|access|private|account|auth|client|encryption|signing|license|master)[_-]?key )
    (?:[_-]?(?:key|base|data|value|access|prod(?:uction)?|staging|dev|live|\d\b)){0,2}"""
# The first two characters of every label. Testing them first makes the scan several times faster.
_LABEL_START = r"(?=[_acelmpst-][aceilnoprsuw])"
_LABEL = re.compile(_LABEL_START + _LABEL_SOURCE, _FLAGS)
_ENDS_IN_LABEL = re.compile(rf"{_LABEL_SOURCE}$", _FLAGS)

_PAD = r"[ \t]{0,20}+"
_QUOTE = r"""\\?["']"""
_ANNOTATION = r"(?::[ ]?[\w&|\[\] ]{1,30}? | [ ]string)?"
_NOT_A_VARIABLE = r"(?![<{\[] | \$[{(a-z_] | %[a-z({] | \#\{)"
_QUOTED = rf"""[bru]?(?P<quote>{_QUOTE}) {_NOT_A_VARIABLE}
    (?P<value>(?:(?!(?P=quote))(?:\\.|\S)){{6,500}}+) (?P=quote)"""
_BARE = r"""(?![=%])(?P<value>[\w+/=!@\#%^*~.-][\w+/=!@\#%^*~.$?-]{5,500}+)
    (?=(?P<terminator>[\s;&,)\]}"'`\\]|\Z))"""

# Each is matched at the end of a label.
_ASSIGNED_STRING = re.compile(
    rf"(?:{_QUOTE})?\]? {_ANNOTATION} {_PAD} (?:=>|:=|[:=]) {_PAD} {_QUOTED}", _FLAGS
)
_COMPARED_STRING = re.compile(rf"(?:{_QUOTE})?\]? {_PAD} [=!]==? {_PAD} {_QUOTED}", _FLAGS)
_NEXT_ARGUMENT = re.compile(rf"{_QUOTE}, {_PAD} (?:default=)? {_QUOTED} {_PAD} \)", _FLAGS)
_DEFAULT_STRING = re.compile(rf"(?:{_QUOTE}[)\]])? [ ] (?:or|\|\||\?\?) [ ] {_QUOTED}", _FLAGS)
# As in `set_password("...")`, SQL's `PASSWORD '...'`, `SecretStr("...")`, a triple quote or a code span.
_WRAPPED_PASSWORD = re.compile(
    rf"""(?<=password)
        (?: \(? | [ ] | \*{{0,2}} {_PAD} [:=] \*{{0,2}} {_PAD} (?:Secret\w{{0,8}}\( | \(\s{{0,40}} | f)? )
        (?P<quote>"{{3}}|'{{3}}|["'`]) {_NOT_A_VARIABLE} (?P<value>[^\s"'`(),{{]{{6,500}}+) (?P=quote)""",
    _FLAGS,
)
_NOT_AN_ANNOTATION = r"(?![ ]=[ ])"
_ASSIGNED_WORD = re.compile(rf"(?P<separator>{_PAD} [:=] {_PAD}) {_BARE} {_NOT_AN_ANNOTATION}", _FLAGS)
_NEXT_WORD = re.compile(rf"[ ] (?:{_QUOTE})? (?!-) {_BARE}", _FLAGS)
_PASSPHRASE = re.compile(
    rf"""(?<=passphrase) ["']? {_PAD} [:=] {_PAD} (?P<quote>["']) {_NOT_A_VARIABLE}
         (?P<value>[^"'\r\n]{{8,200}}+) (?P=quote)""",
    _FLAGS,
)
_KUBERNETES_VALUE = re.compile(
    rf"""["']? \r?\n [ +-]{{0,40}} value:[ ] ["']? {_NOT_A_VARIABLE} (?P<value>[^\s"']{{6,500}})""", _FLAGS
)
_XML_TEXT = re.compile(rf"> {_NOT_A_VARIABLE} (?P<value>[^<\s]{{6,500}}+) </", _FLAGS)

_FIRST_ARGUMENT = re.compile(rf"\(\s{{0,40}}{_QUOTE}[\w.]{{0,80}}\Z")
_CONFIGURATION_KEY = re.compile(r"[ \t+-]*+[\w.-]*+")
_PASSWORD_WORD = re.compile(
    r"""(?<=[Pp]assword) (?::[ ]|=) (?!(?:password|required|optional|undefined)\s*$)
        (?: [a-z-]{8,500}+ | (?=\w{1,100}+[!@\#%])\S{8,500}+ ) (?<![,;]) \r?$""",
    re.VERBOSE | re.MULTILINE,
)
_NAME_START = re.compile(r"[\w-]*+")
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*+(?:\.[A-Za-z_]\w*+)*+\.?")
_TECHNICAL_TERM = re.compile(
    r"(?i)(?:base|b)(?:32|58|64)|(?:sha|[ehr]s|aes)-?(?:1|128|256|384|512)|oauth[12]|utf-?(?:8|16)|md5"
    r"|uuid[1-7]|x509|ed25519|argon2|pbkdf2|u?int(?:8|16|32|64)|(?<![a-z0-9])(?:v\d|s3|ec2|k8s|2fa)(?![a-z0-9])"
)
_NUMBERED_NAME = re.compile(r"(?<=[A-Za-z_])\d(?=[._]|$)")
_TYPE_NAME = re.compile(r"(?:[A-Z][a-z]++)*(?:Str|String|Bytes|Type|Token|Key|Optional)")
_VERSION = r"[~^<>=v]{0,2}\d{1,4}\.\d{1,4}\.(?:\d{1,4}|x)(?:-(?:alpha|beta|rc)[.\d]{0,4})?"
_FILE_PATH = r"[~.]{0,2}(?:/[a-z_.-][a-z0-9_.-]{0,23}+){2,}+/?|[\w./-]+\.(?:pem|key|crt|json|html|txt)"
_PUBLIC_VALUE = re.compile(rf"{_VERSION}|{_FILE_PATH}|\d{{4}}-\d\d-\d\d|\d{{1,3}}(?:_\d{{3}})++")
_CONSTANT_NAME = re.compile(r"[A-Z]++(?:_[A-Z]++)++")


def find_labelled_values(text: str) -> Iterator[Span]:
    """Yield the span of each literal that is assigned to a name such as `password` or `api_key`."""
    for label in _LABEL.finditer(text):
        value = _match_value(text, label)
        if value and not _PUBLIC_VALUE.fullmatch(value["value"]):
            yield value.span("value")


def _match_value(text: str, label: re.Match[str]) -> re.Match[str] | None:
    """Match the secret that follows `label`. Return None if what follows is code or prose."""
    end = label.end()
    for pattern in (_PASSPHRASE, _KUBERNETES_VALUE, _XML_TEXT):
        if match := pattern.match(text, end):
            return match

    name = _get_full_name(text, label)
    if match := _ASSIGNED_STRING.match(text, end):
        return match if _is_secret_string(name, match["value"]) else None
    for pattern in (_COMPARED_STRING, _DEFAULT_STRING, _WRAPPED_PASSWORD):
        if match := pattern.match(text, end):
            return match if _has_arbitrary_digit(match["value"]) else None
    if match := _NEXT_ARGUMENT.match(text, end):
        if not _is_first_argument(text, end - len(name)):
            return None
        is_variable_default = name.isupper() and _is_secret_string(name, match["value"])
        return match if is_variable_default or _has_arbitrary_digit(match["value"]) else None
    if match := _ASSIGNED_WORD.match(text, end):
        return match if _is_secret_word(name, match) or _is_configured_password(text, label) else None
    if match := _NEXT_WORD.match(text, end):
        is_option = name.startswith("--") and _has_arbitrary_digit(match["value"])
        is_docker_variable = text.endswith(("ENV ", "ARG "), 0, end - len(name))
        return match if is_option or is_docker_variable else None
    return None


def _get_full_name(text: str, label: re.Match[str]) -> str:
    """Return the identifier that ends in `label`, such as `DB_PASSWORD` for `PASSWORD`."""
    preceding = text[max(label.start() - _LONGEST_NAME, 0) : label.start()]
    reversed_prefix = _NAME_START.match(preceding[::-1])
    assert reversed_prefix
    return reversed_prefix[0][::-1] + label[0]


def _is_first_argument(text: str, name_start: int) -> bool:
    """Return whether the name at `name_start` is a call's first string, as in `getenv("PASSWORD", ...)`."""
    preceding = text[max(name_start - _LONGEST_NAME, 0) : name_start]
    return bool(_FIRST_ARGUMENT.search(preceding))


def _is_secret_string(name: str, value: str) -> bool:
    """Return False for a string that only names a field or a variable, as in `PASSWORD_KEY = "password"`."""
    if _normalize_name(value) in _normalize_name(name) or _is_secret_constant_name(value):
        return False
    return len(value) >= _SHORTEST_WORD or _has_arbitrary_digit(value)


def _is_secret_word(name: str, match: re.Match[str]) -> bool:
    """An unquoted value may be an expression, so it needs a digit or an environment variable's name."""
    value = match["value"]
    if _is_secret_constant_name(value) or _TYPE_NAME.fullmatch(value):
        return False
    is_identifier = bool(_IDENTIFIER.fullmatch(value))
    is_attribute = is_identifier and "." in value.rstrip(".")
    is_environment_variable = name.isupper() and match["separator"] in ("=", ": ")
    if is_environment_variable and len(value) >= _SHORTEST_WORD and not is_attribute:
        return True
    is_argument = match["terminator"] in (",", ")", "}")
    is_similar_name = "=" in match["separator"] and bool(_LABEL.search(value))
    if is_identifier and (is_attribute or is_argument or is_similar_name):
        value = _NUMBERED_NAME.sub("", value)
    is_short_number = len(value) < _SHORTEST_WORD and not any(map(str.isalpha, value))
    return _has_arbitrary_digit(value) and not is_short_number


def _is_configured_password(text: str, label: re.Match[str]) -> bool:
    """Return whether `label` is the key of a YAML or properties line whose value is a plain word."""
    if not _PASSWORD_WORD.match(text, label.end()):
        return False
    line_prefix = text[max(label.start() - _LONGEST_NAME, 0) : label.start()].rpartition("\n")[2]
    return bool(_CONFIGURATION_KEY.fullmatch(line_prefix))


def _is_secret_constant_name(value: str) -> bool:
    return bool(_CONSTANT_NAME.fullmatch(value) and _ENDS_IN_LABEL.search(value))


def _has_arbitrary_digit(value: str) -> bool:
    """Return whether `value` has a digit outside terms such as `base64` and `oauth2`."""
    return any(map(str.isdigit, _TECHNICAL_TERM.sub("", value)))


def _normalize_name(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
