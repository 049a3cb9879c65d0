"""Decodes a JSON object inside a reply, and forgives the mistakes that models make in one."""

import json
import re

_MAX_DEPTH = 8
_JSON_TOKEN = re.compile(r'(?P<string>"(?:[^"\\]++|\\.)*+")|(?P<comma>,(?=\s*[}\]]))|[^"{},]+|.', re.DOTALL)
# \b and \f are JSON escapes, but a model that writes them means a pattern or a path.
_ESCAPE = re.compile(r'\\(?:["\\/nrt]|u[0-9a-fA-F]{4})|(\\)')


def decode_object(reply: str, start: int) -> tuple[object, int] | None:
    """Return the object at `start` and its end offset, or None if it never ends.

    The object is None if it is invalid. Trailing commas, raw line breaks and stray backslashes are valid.
    """
    depth, pieces = 0, []
    for token in _JSON_TOKEN.finditer(reply, start):
        if token["string"]:
            pieces.append(_ESCAPE.sub(lambda escape: "\\\\" if escape[1] else escape[0], token[0]))
        elif token[0] == '"' or depth > _MAX_DEPTH:
            return None
        elif not token["comma"]:
            pieces.append(token[0])
            depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            try:
                return json.loads("".join(pieces), strict=False), token.end()
            except (ValueError, RecursionError):
                return None, token.end()
    return None
