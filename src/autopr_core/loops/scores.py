"""An evaluation's figures, for each instance and in all."""

from collections.abc import Sequence
from typing import Any

from autopr_core.loops.instances import Instance
from autopr_core.loops.rows import Row, costs, tally

TOPS = (1, 5, 10)

Scored = Sequence[tuple[Instance, Row]]


def eval_report(scored: Scored) -> dict[str, Any]:
    languages = dict.fromkeys(instance.language for instance, _ in scored if instance.language)
    groups = {name: [pair for pair in scored if pair[0].language == name] for name in languages}
    groups["one-file fixes"] = [pair for pair in scored if len(pair[0].fixed_files) == 1]
    return {
        "instances": [_one(*pair) for pair in scored],
        "groups": {name: _total(group) for name, group in groups.items() if 0 < len(group) < len(scored)},
        "total": _total(scored),
    }


def _one(instance: Instance, row: Row) -> dict[str, Any]:
    return {
        "instance_id": instance.instance_id,
        "outcome": row.outcome,
        "detail": row.detail,
        "acc": _accuracy([(instance, row)]),
        "ranking": row.ranking,
        "folder": row.folder,
        "reused": row.reused,
        **costs([row]),
    }


def _total(scored: Scored) -> dict[str, Any]:
    """An instance that could be graded and was not counts against the rate."""
    rows = [row for _, row in scored]
    gradable = [row for instance, row in scored if instance.test_cmd and row.outcome != "ranked"]
    has_grades = any(row.outcome in ("resolved", "unresolved") for row in gradable)
    return {
        "instances": len(rows),
        "outcomes": tally(rows),
        "resolve_rate": _share([row.outcome == "resolved" for row in gradable]) if has_grades else None,
        "acc": _accuracy(scored),
        **costs(rows),
    }


def _accuracy(scored: Scored) -> dict[str, float | None]:
    """Acc@k: of the issues that were ranked, the share with every file of the real fix in the top k."""
    known = [(set(each.fixed_files), row.ranking) for each, row in scored if each.fixed_files and row.ranking]
    return {str(k): _share([files <= set(ranking[:k]) for files, ranking in known]) for k in TOPS}


def _share(hits: Sequence[bool]) -> float | None:
    return round(sum(hits) / len(hits), 4) if hits else None
