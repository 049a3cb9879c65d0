"""The words by which templates name their sections and their types of change. The first match wins."""

import re
from enum import Enum, auto
from functools import lru_cache

from autopr_core.commits.subject import ChangeType


class Role(Enum):
    TYPE = auto()
    BREAKING = auto()
    ISSUES = auto()
    SUMMARY = auto()
    CHANGES = auto()
    MOTIVATION = auto()
    OTHER = auto()  # testing, checklists, release notes: only the author can fill these


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_TYPE = _any(
    r"(type|kind|nature|category)s? of (the |this )?(change|pr\b|pull|contribution|update)",
    r"(change|pr|request|issue) (type|categor)|^(type|kind|category)s?$|^(what|which) (type|kind)",
    r"^this (pr |pull request )?is an?$|^what is it$",
    r"类型|類型|性质|種類|種別|カテゴリ|유형|종류|tipos? de|type de|art der|тип",
)
_BREAKING_NOTES = _any(r"breaking|\bbc.breaks?|backwards?.(in)?compat|incompatibl|破坏性|不兼容|破壊的")
_AUTHORS_OWN = _any(
    r"^(how|steps|to)\b.*\b(test|verif|check|valid|reprod)|^(test|verif|valid|qa\b|risk)",
    r"^(additional|other|further)|check.?list|screenshot|release.?note|change.?log|user.facing|reviewer",
    r"\bai\b|\bllm|licen[cs]e|\bcla\b|current behaviou?r|before (you|submit|merg)",
    r"documentation|\bdocs\b|security|deploy|roll(out|back)",
    r"测试|測試|自查|检查|日志|テスト|確認|테스트|prueba",
)
_SURELY_SUMMARY = _any(
    r"^(issue |problem )?(summary|description)\b(?! of (the )?issue)",
    r"^what (does|do|did|is|was) (this|the|it|you|i)\b.{0,30}\b(do|change|implement|add|about|for)",
    r"^what changes (did|does|were|are)",
)
_ISSUES = _any(
    r"(related|linked|associated|relevant|fixed|closed|closing|referenced?|github|resolved) "
    r"(\w+ )?(issue|ticket)",
    r"^(which |link to (the |an? )?(\w+ )?)?(issue|ticket)",
    r"(close|fix|resolve|reference)\w{0,9} .{0,25}issues",
    r"^(fixes|closes|resolves|references?|refs|related)$",
    r"(相关|关联|相關|関連|관련).{0,4}(issue|问题|이슈)|issues? relacionad|incidencia|связанн",
)
_CHANGES = _any(
    r"^((key|main|code|list of|the|specific|brief) )?(changes?|modifications?)"
    r"( (made|list|included|introduced|in .*))?$",
    r"^what(.s| has| was| have you)? changed|^(the )?(solution|implementation|approach|how)( details)?$",
    r"主要(改动|变更)|変更点|変更内容|변경 ?(사항|내용)",
    r"^(cambios|änderungen|alterações|mudanças|изменения)",
)
_SUMMARY = _any(
    r"descri(be|ption|pci|ção|zione)|summar|overview|propos(ed|al)|purpose|tl;?dr|^about|^details$",
    r"new behaviou?r|^what\b(?! (problem|issue|should|else|could))|explain|explanation|commit message",
    r"^goal|^objective|说明|說明|描述|概述|概要|简介|内容|方案|説明|설명|개요|요약|내용",
    r"resum|résumé|やったこと|что сделано|beschreibung|zusammenfassung|описание",
)
_MOTIVATION = _any(
    r"motiva|\bwhy\b|context|rationale|background|problem|reason|root cause|背景|动机|目的|배경"
)
_ROLES = [
    (Role.TYPE, _TYPE),
    (Role.BREAKING, _BREAKING_NOTES),
    (Role.OTHER, _AUTHORS_OWN),
    (Role.SUMMARY, _SURELY_SUMMARY),
    (Role.ISSUES, _ISSUES),
    (Role.CHANGES, _CHANGES),
    (Role.SUMMARY, _SUMMARY),
    (Role.MOTIVATION, _MOTIVATION),
]

_TYPES = {
    ChangeType.DEPENDENCIES: _any(r"dependenc|\bdeps\b|依赖|依存"),
    ChangeType.DOCS: _any(r"\bdocs?\b|documenta|dokumenta|文档|文檔|ドキュメント|문서|документац"),
    ChangeType.TEST: _any(r"\btest(s|ing|es?)?\b|测试|測試|テスト|테스트"),
    ChangeType.FIX: _any(
        r"\bbug|fix(es)?\b|correção|corrección|fehler|修复|修復|缺陷|バグ|不具合|버그|исправлен"
    ),
    ChangeType.PERFORMANCE: _any(r"\bperf|optimi[sz]ation|性能|パフォーマンス|성능"),
    ChangeType.REFACTOR: _any(r"refa[ck]?tor|clean.?up|code quality|重构|重構|リファクタ|리팩|рефактор"),
    ChangeType.FEATURE: _any(r"\bfeat|enhancement|funcionalidad|fonctionnalit|funktion|功能|特性|機能|기능"),
    ChangeType.CI: _any(r"\bci\b|continuous integration|workflow"),
    ChangeType.BUILD: _any(r"\bbuild\b|构建|ビルド|빌드"),
    ChangeType.STYLE: _any(r"^(code )?style|formatting|代码风格"),
    ChangeType.REVERT: _any(r"revert|回滚"),
    ChangeType.CHORE: _any(r"chore|maintenance|housekeeping"),
}
_BREAKING = _any(r"(?<!non-)(?<!non )(?<!not )(?<!no )(?<!not a )breaking|\bbc.breaks?|破坏性|破壊的")
_ASKS_IF_BREAKING = _any(
    r"(^|^major: |\b(an?|any|introduces?|contains?|this|there) )(breaking( changes?)?|bc breaks?)$"
)
_LONGEST_TYPE_NAME = 6  # words
_ATTESTATION = _any(
    r"\b(i|my|we|is|are|have|has|had|was|were|been|must|should|requires?|needs?)\b|我|已",
    r"\b((?!related|based|speed)\w{3,}ed|written|pass(es|ing)?|ran|run|no)\b",
)
_FOR_PEOPLE = _any(
    r"(people|humans?).only|(only|by|for) (a )?(humans?|people|maintainers)\b|own words|^humans?$",
    r"human.written|\b(tools?|bots?|agents?|ai|llms?)\b.{0,20}\b(must|should|may) (not|leave)",
    r"do not (use (an? )?(ai|llm)|fill)",
)


@lru_cache(maxsize=20_000)  # a label is asked about for every role, at every level of detail
def role_of(label: str) -> Role | None:
    name = _bare(label)
    return next((role for role, pattern in _ROLES if pattern.search(name)), None)


def type_named(label: str) -> ChangeType | None:
    name = _head(label)
    return next((change_type for change_type, pattern in _TYPES.items() if pattern.search(name)), None)


def names_breaking(label: str) -> bool:
    return bool(_BREAKING.search(_head(label)) or re.match(r"major\W+breaking", _bare(label), re.IGNORECASE))


def asks_if_breaking(label: str) -> bool:
    """Not "Breaking changes approved?" or "No breaking changes?", where a yes would claim something else."""
    return bool(_ASKS_IF_BREAKING.search(_bare(label)))


def is_attestation(label: str) -> bool:
    """A type has a short name, and a promise is a sentence."""
    speaks = re.search(r"\b(I|[Ww]e)( have|'ve| ran| added| checked| tested)", _bare(label))
    return name_length(label) > _LONGEST_TYPE_NAME or bool(speaks or _ATTESTATION.search(_head(label)))


def name_length(label: str) -> int:
    return len(re.findall(r"\w+", _head(label)))


def is_for_people(label: str, guidance: str) -> bool:
    return any(_FOR_PEOPLE.search(text) for text in (_bare(label), label, guidance))


def _bare(label: str) -> str:
    """Without markup, numbering, emoji and remarks in brackets."""
    text = re.sub(r":[a-z_]+:|</?\w+>|\([^()]*\)|（[^（）]*）|\{#[\w-]+\}|[*`]", " ", label[:300])
    return " ".join(re.sub(r"^[\W\d_]+|[\W_]+$", "", text).replace("_", " ").split())


def _head(label: str) -> str:
    """The name before its explanation: "Bug fix" of "Bug fix: a change that is not a new feature"."""
    name = re.sub(r"^this (pr |pull request |change )?is an? ", "", _bare(label), flags=re.IGNORECASE)
    return re.split(r"[:：,.⚠]| [-–—] | (?:which|that|to existing) ", name, maxsplit=1)[0]
