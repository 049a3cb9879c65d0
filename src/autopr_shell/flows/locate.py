"""From an issue to the files that it is about, and from a commit to its map."""

from collections.abc import Sequence

from autopr_core.github.issues import Issue
from autopr_core.locate.query import parse_query
from autopr_core.locate.ranking import Located, describe, rank
from autopr_core.locate.repo_map import draw_map, files_to_outline
from autopr_core.locate.survey import Survey, survey_files
from autopr_shell.index.snapshot import Snapshot
from autopr_shell.index.tree import read_texts


def locate(
    snapshot: Snapshot, issue: Issue, top: int, embedding_model: str | None = None
) -> Sequence[Located]:
    survey = survey_issue(snapshot, issue, embedding_model)
    leaders = rank(survey, top)
    return describe(survey, leaders, read_texts(snapshot.git, [survey.documents[path] for path in leaders]))


def survey_issue(snapshot: Snapshot, issue: Issue, embedding_model: str | None = None) -> Survey:
    query = parse_query(issue.title, issue.discussion)
    survey = survey_files(query, snapshot.documents, snapshot.changes)
    if not embedding_model:
        return survey

    from autopr_shell.index.semantic import closest_in_meaning

    return survey.with_signals(meaning=closest_in_meaning(snapshot, query, embedding_model))


def map_repository(snapshot: Snapshot, tokens: int) -> str:
    outlined = files_to_outline(snapshot.documents, snapshot.changes, tokens)
    return draw_map(snapshot.documents, read_texts(snapshot.git, outlined), tokens)
