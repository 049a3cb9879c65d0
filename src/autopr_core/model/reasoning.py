"""Removes a model's reasoning from its reply. Every reader of a reply starts here."""

import re
from dataclasses import dataclass, field

from autopr_core.model import markers
from autopr_core.model.json_objects import decode_object

# An unterminated object or script is read to the end of the reply.
_MAX_OBJECTS = 100
_MAX_LOOKUPS = 100
_FREE_TEXT_LOOKUPS = ("search", "run")  # their argument can be a marker
_NAME = r"""(?: think(?:ing)? | thoughts? | reasoning | reflection | analysis | (?:reasoning_)?scratch_?pad
              | (?:inner|internal)[_-](?:monologue|thoughts?|reasoning) | chain[_-]of[_-]thought
              | thought[_-]process | thinking[_-]process )"""
_TAG_NAME = rf"(?:\w{{1,10}}:)? {_NAME}"
_HARMONY_START = r"(?:<\|start\|>assistant)? <\|channel\|>"
_START = rf"""
      <{_TAG_NAME} (?:[ ]\w{{1,20}}=[^<>\n]{{1,100}})?> | <\|{_NAME}\|> | ◁{_NAME}▷ | (?-i:\[THINK(?:ING)?\])
    | <\|(?:begin_of|start)_{_NAME}\|> | <\|channel>{_NAME} | {_HARMONY_START} analysis
    | <details[ ]type="reasoning"[^<>\n]{{0,100}}> | <details>\s{{0,4}}<summary>{_NAME}\.{{0,3}}</summary>
    | \Aanalysis(?=(?-i:[A-Z])) | \AHere[ ]is[ ]my[ ]thought[ ]process:"""
_END = rf"""
      </{_TAG_NAME}[ ]?> | <\|/{_NAME}\|> | ◁/{_NAME}▷ | (?-i:\[/THINK(?:ING)?\])
    | <\|end_(?:of_)?{_NAME}\|> | <channel\|>
    | (?:<\|end\|>)? {_HARMONY_START} final (?:[ ]?<\|constrain\|>\w{{1,10}})? <\|message\|>
    | (?-i:assistantfinal) | ^\.\.\.done[ ]thinking\."""
# These are ordinary text unless they close reasoning that has started.
_CONDITIONAL_END = r"</details> | <\|end\|>(?!<\|start\|>) | Here[ ]is[ ]my[ ]response:"
_CONDITIONAL_STARTS = {"</details>": "<details", "<|end|>": "<|channel|>", "here is my response:": "here is"}
_FLAGS = re.IGNORECASE | re.MULTILINE | re.VERBOSE
_TOKEN = re.compile(
    rf"""(?<![`'"]) (?P<start>{_START}) | (?P<end>{_END}) | (?P<conditional_end>{_CONDITIONAL_END})
       | ^(?P<block>[ \t]*+(?:<{{3,}}+|-{{5,}}+)[ ]*+(?:SEARCH|ORIGINAL))
       | ^(?P<fence>[ \t]*+(?:`{{3,}}+|~{{3,}}+))
       | ^(?P<lookup>[ \t>*-]*+`?(?-i:LOOKUP)) | (?P<object>\{{\s*+")""",
    _FLAGS,
)
_MARKER_NAME = re.compile(_NAME, _FLAGS)
_ANSWER_START = re.compile(r"\s*+(?:<answer>|<\|begin_of_solution\|>|<\|START_RESPONSE\|>)?[ \t]*+")
_ANSWER_ENDS = ("</answer>", "<|end_of_solution|>", "<|END_RESPONSE|>", "<|return|>", "<|end|>", "<turn|>")
_QUOTES = ("`", "'", '"')


@dataclass(frozen=True)
class StrippedReply:
    text: str
    is_unterminated: bool = False  # the reply ends inside its reasoning
    # The end offset in `text` of the last closing marker that may be real or only mentioned, or 0.
    ambiguous_end: int = 0

    @property
    def certain_text(self) -> str:
        """The part of `text` that cannot be reasoning."""
        return self.text[self.ambiguous_end :]


def strip_reasoning(reply: str, *, fences_hold_files: bool = False) -> StrippedReply:
    """Return `reply` without the text between reasoning markers, or before a lone closing marker.

    A marker is content inside an edit block, a JSON object, a look-up or quotes. With `fences_hold_files`,
    it is content inside a code fence too.
    """
    return _Stripper(reply.removeprefix("\ufeff"), fences_hold_files).strip()


@dataclass
class _Stripper:
    reply: str
    fences_hold_files: bool
    position: int = 0  # where the search for the next token starts
    kept_parts: list[str] = field(default_factory=list)
    kept_length: int = 0
    kept_start: int = 0  # the start of the answer text that is not yet in `kept_parts`
    ambiguous_end: int = 0
    open_fences: list[re.Match[str]] = field(default_factory=list)
    has_open_block: bool = False
    object_count: int = 0
    lookup_count: int = 0
    lookup_end: int = 0

    def __post_init__(self) -> None:
        self.block_ends = markers.find_block_spans(self.reply)

    def strip(self) -> StrippedReply:
        while token := _TOKEN.search(self.reply, self.position):
            self.position = token.end()
            if token["fence"]:
                if not self._read_fence(token):
                    return self._build_result(is_unterminated=True)
            elif self.fences_hold_files and self.open_fences:
                continue
            elif token["start"] and not self._is_mentioned_start(token):
                if not self._skip_reasoning(token):
                    return self._build_result(is_unterminated=True)
            elif token["end"] and not self._is_quoted(token):
                self._read_lone_end(token)
            else:
                self._skip_content(token)
        self._keep_until(len(self.reply))
        return self._build_result(is_unterminated=False)

    def _build_result(self, *, is_unterminated: bool) -> StrippedReply:
        text = "".join(self.kept_parts)
        ends_in_lookup = self.lookup_end >= len(self.reply.rstrip())
        for answer_end in _ANSWER_ENDS:
            if text.rstrip().endswith(answer_end) and not ends_in_lookup:
                text = text.rstrip().removesuffix(answer_end)
        return StrippedReply(text, is_unterminated, self.ambiguous_end)

    def _skip_content(self, token: re.Match[str]) -> None:
        """Move past the edit block, look-up or JSON object that starts at `token`."""
        if token["block"]:
            self.position = self.block_ends.get(token.start(), self.position)
            is_opener = markers.OPENER.fullmatch(self._get_line(token.start()))
            if is_opener and token.start() not in self.block_ends:
                self.has_open_block = True
        elif (
            token["lookup"]
            and self.lookup_count < _MAX_LOOKUPS
            and (lookup := markers.LOOKUP.match(self.reply, token.start()))
        ):
            self.lookup_count += 1
            if lookup["name"] in _FREE_TEXT_LOOKUPS:
                self.position = lookup.end()
                self.lookup_end = lookup.end()
        elif token["object"] and self.object_count < _MAX_OBJECTS:
            self.object_count += 1
            decoded = decode_object(self.reply, token.start())
            if decoded and decoded[0] is not None:
                self.position = decoded[1]

    def _read_fence(self, token: re.Match[str]) -> bool:
        """Track the open fences. Return False if `token` opens a reasoning fence that never closes."""
        fence = markers.FENCE.fullmatch(self._get_line(token.start()))
        if not fence:
            return True
        language = fence[3].strip()
        if not self.open_fences and _MARKER_NAME.fullmatch(language):
            return self._skip_reasoning_fence(token, fence)
        if self.open_fences and not markers.could_close(fence, self.open_fences[0]):
            return True
        if self.open_fences and not language:
            self.open_fences.pop()
        else:
            self.open_fences.append(fence)
        return True

    def _skip_reasoning_fence(self, start: re.Match[str], opener: re.Match[str]) -> bool:
        self._keep_until(start.start())
        depth = 1
        for token in _TOKEN.finditer(self.reply, self.position):
            fence = token["fence"] and markers.FENCE.fullmatch(self._get_line(token.start()))
            if fence and markers.could_close(fence, opener):
                depth += 1 if fence[3].strip() else -1
            if depth == 0:
                self._resume_answer(token.end())
                return True
        return False

    def _skip_reasoning(self, start: re.Match[str]) -> bool:
        """Move past the marker that closes `start`. Return False if there is none."""
        self._keep_until(start.start())
        nested_names: list[str] = []
        start_name = _get_marker_name(start)
        while token := _TOKEN.search(self.reply, self.position):
            self.position = token.end()
            if token["block"]:
                self.position = self.block_ends.get(token.start(), self.position)
            elif token["start"] and _get_marker_name(token) not in (start_name, ""):
                nested_names.append(_get_marker_name(token))
            elif token["end"] and nested_names[-1:] == [_get_marker_name(token)]:
                nested_names.pop()
            elif self._closes(token, start):
                self._resume_answer(token.end())
                return True
        return False

    def _closes(self, token: re.Match[str], start: re.Match[str]) -> bool:
        if token["conditional_end"]:
            return _CONDITIONAL_STARTS.get(token[0].lower(), "\n") in start[0].lower()
        return bool(token["end"]) and not self._is_quoted(token)

    def _read_lone_end(self, token: re.Match[str]) -> None:
        """Some servers remove the opening marker, so all the text before `token` is reasoning."""
        if self.open_fences or self.has_open_block or self._follows_text_and_space(token):
            self.ambiguous_end = self.kept_length + token.end() - self.kept_start
        else:
            self.kept_parts = []
            self.kept_length = 0
            self.ambiguous_end = 0
            self._resume_answer(token.end())

    def _is_mentioned_start(self, token: re.Match[str]) -> bool:
        """Return True for a marker in the middle of a sentence, as in "strips <think> tags"."""
        if token.start() == self.kept_start or not self._follows_text_and_space(token):
            return False
        follows_sentence = self.reply.endswith((". ", "! ", "? ", ": "), 0, token.start())
        return not follows_sentence and self.reply.startswith(tuple(" ,.;:)"), token.end())

    def _follows_text_and_space(self, token: re.Match[str]) -> bool:
        preceding = self.reply[max(token.start() - 200, 0) : token.start()].rpartition("\n")[2]
        return preceding.endswith(" ") and bool(preceding.strip())

    def _is_quoted(self, token: re.Match[str]) -> bool:
        quote = self.reply[token.start() - 1 : token.start()]
        if quote not in _QUOTES or self.reply.endswith("```", 0, token.start()):
            return False
        return quote == "`" or self.reply.startswith(quote, token.end())

    def _keep_until(self, end: int) -> None:
        self.kept_parts.append(self.reply[self.kept_start : end])
        self.kept_length += end - self.kept_start

    def _resume_answer(self, offset: int) -> None:
        """Continue at `offset`. The answer there starts on a line of its own."""
        answer_start = _ANSWER_START.match(self.reply, offset)
        assert answer_start
        # The search for tokens needs the start of the line, and an indented block needs its margin.
        line_start = self.reply.rfind("\n", offset, answer_start.end()) + 1
        has_wrapper = bool(answer_start[0].strip())
        self.position = line_start if line_start and not has_wrapper else answer_start.end()
        self.kept_start = self.position
        if self.kept_length and not self.kept_parts[-1].endswith("\n"):
            self.kept_parts.append("\n")
            self.kept_length += 1

    def _get_line(self, start: int) -> str:
        end = self.reply.find("\n", start)
        return self.reply[start : end if end >= 0 else None].rstrip("\r")


def _get_marker_name(token: re.Match[str]) -> str:
    name = _MARKER_NAME.search(token[0])
    return name[0].lower() if name else ""
