"""A body as its reader meets it. Written apart from the product's own checks, to catch them out."""

import html
import re
from itertools import pairwise

from cmarkgfm import Options, markdown_to_html_with_extensions

_COMMENT = r"(?s)<!--.*?(?:-->|\Z)"


def render(body):
    """By GitHub's own parser."""
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    return markdown_to_html_with_extensions(body, options, ["table", "autolink", "strikethrough"])


def visible(body, *, code=True):
    page = re.sub(_COMMENT, "", render(body))
    page = page if code else re.sub(r"(?s)<code.*?</code>", "~", page)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


def _text_nodes(body):
    page = re.sub(rf"{_COMMENT}|<code.*?</code>", "<hr>", render(body))
    return [html.unescape(text) for text in re.split(r"<[^>]*>", page)]


def closed_issues(body):
    blocks = re.split(r"</(?:p|li|td|th|h\d)>|<(?:ul|ol|blockquote|p)\b", render(body))
    pattern = r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)\b"
    page = re.sub(rf"{_COMMENT}|<code.*?</code>", "~", " | ".join(blocks))
    words = " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())
    return sorted({int(number) for number in re.findall(pattern, words)})


def pinged(body):
    texts = [re.sub(r"https?://\S+", "", text) for text in _text_nodes(body)]
    return [name for text in texts for name in re.findall(r"(?<![A-Za-z0-9])@([A-Za-z0-9][\w-]*)", text)]


def addresses(body):
    """Whatever on another site a view would load, or a click would open."""
    attributes = re.findall(r'(?:href|src)="((?!mailto:)[\w+.-]+:[^"]*|[/\\]{2}[^"]*)"', render(body))
    bare = (found for text in _text_nodes(body) for found in re.findall(r"(?:https?://|www\.)\S+", text))
    return {*attributes, *bare}


def boxes(body):
    return {label: mark != " " for mark, label in re.findall(r"(?m)^\s*(?:[-*] )?\[([ xX])\] (.*)$", body)}


def under(label, body, template):
    """The words between `label` and the template's next label."""

    def lines(text):
        return re.sub(r"(?s)```.*?```", "", re.sub(_COMMENT, "", text)).lstrip("\ufeff").splitlines()

    own = lines(template)
    labels = {line for line in own if re.match(r"#+ |\*\*|[A-Z][\w ]+:$", line)}
    labels |= {line for line, below in pairwise(own) if line and re.fullmatch("[=-]{3,}", below)}
    start = next(number for number, line in enumerate(lines(body)) if line.startswith(label))
    rest = lines(body)[start + 1 :]
    end = next((number for number, line in enumerate(rest) if line in labels), len(rest))
    return " ".join(" ".join(rest[:end]).split())
