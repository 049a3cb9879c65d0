"""Fits the weights in autopr_core/locate/weights.py. `autopr eval --locate` scores the shipped ones.

Each repository is scored with weights that were fitted on all the others. Needs numpy.
"""

import json
import pickle
import sys
from argparse import ArgumentParser
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from autopr_core.github.issues import issue_from_text
from autopr_core.locate.scoring import ranked
from autopr_core.locate.weights import FITTED, SET, WEIGHTS
from autopr_shell.flows.locate import survey_issue
from autopr_shell.git import Git
from autopr_shell.index.snapshot import open_snapshot

# Only the best files by these round weights are scored, and a fix that touches any other is a miss.
ROUGH = {"text": 3, "path": 1, "definitions": 1, "named": 2, "traced": 1, "similar_changes": 2} | SET
CANDIDATES = 200
RIDGE = 1.0
NAMES = list(WEIGHTS)


@dataclass
class Cases:
    """One row an issue."""

    repo: np.ndarray
    python: np.ndarray
    wanted: np.ndarray  # how many files the fix touched
    signals: np.ndarray  # issue, candidate, signal
    gold: np.ndarray  # issue, candidate
    padding: np.ndarray  # issue, candidate: very negative where a repository has too few files

    @property
    def importance(self):
        """So that neither one large repository nor one sweeping fix decides the weights."""
        sizes = Counter(self.repo)
        weights = np.array([sizes[repo] ** -0.25 for repo in self.repo]) / np.sqrt(self.wanted)
        return weights / weights.mean()


def measure(issue, clones):
    git = Git.open(clones / issue["repo"].replace("/", "__"))
    snapshot = open_snapshot(git, issue["base_commit"], lambda _: None)
    text = issue_from_text(issue["problem_statement"], issue["instance_id"]).unwrap()
    survey = survey_issue(snapshot, text)
    paths = ranked(survey.documents, survey.signals, ROUGH, CANDIDATES)
    rows = [[survey.signals.get(name, {}).get(path, 0) for name in NAMES] for path in paths]
    missing = CANDIDATES - len(paths)
    print(issue["instance_id"], file=sys.stderr)
    return (
        issue["repo"],
        issue["language"] == "python",
        len(issue["gold_files"]),
        rows + [[0] * len(NAMES)] * missing,
        [path in issue["gold_files"] for path in paths] + [False] * missing,
        [0.0] * len(paths) + [-1e9] * missing,
    )


def rivals(scores, gold):
    """The soft maximum of the wrong files' scores, and each one's share of it."""
    odds = np.exp(scores) * ~gold
    total = odds.sum(axis=1, keepdims=True)
    return np.log(total), odds / total


def fit(cases, names, training, start=None):
    """Newton's method on a softmax loss, in which each right file competes with all the wrong ones."""
    weights = np.array([SET.get(name, 0) for name in NAMES], float) if start is None else start.copy()
    free = [NAMES.index(name) for name in names]
    signals = cases.signals[:, :, free]
    issue, candidate = np.nonzero(cases.gold)
    importance = (cases.importance * training / np.maximum(cases.gold.sum(axis=1), 1))[issue]
    for _ in range(50):
        scores = cases.signals @ weights + cases.padding
        rival, shares = rivals(scores, cases.gold)
        losing = 1 / (1 + np.exp(scores[issue, candidate] - rival[issue, 0]))
        mean = np.einsum("ic,ics->is", shares, signals)
        gap = mean[issue] - signals[issue, candidate]
        pull = np.bincount(issue, importance * losing, len(mean))[:, None]
        flat = signals.reshape(-1, len(free))
        curvature = (flat * (shares * pull).reshape(-1, 1)).T @ flat - (mean * pull).T @ mean
        curvature += (gap.T * importance * losing * (1 - losing)) @ gap + RIDGE * np.eye(len(free))
        step = np.linalg.solve(curvature, gap.T @ (importance * losing) + RIDGE * weights[free])
        weights[free] -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 0.01:
            break
    return weights


def cross_validate(cases, names):
    scores, overall = cases.padding.copy(), fit(cases, names, True)
    for repo in set(cases.repo):
        held_out = cases.repo == repo
        scores[held_out] += cases.signals[held_out] @ fit(cases, names, ~held_out, overall)
    return scores


def show(label, cases, scores):
    places = (-scores).argsort(axis=1, kind="stable").argsort(axis=1)
    found = cases.gold.sum(axis=1)
    last = np.where(found == cases.wanted, (places * cases.gold).max(axis=1), CANDIDATES)
    losses = (np.logaddexp(0, rivals(scores, cases.gold)[0] - scores) * cases.gold).sum(axis=1)
    groups = [cases.python, ~cases.python, cases.wanted == 1]
    cells = [
        " / ".join(f"{100 * (last[g] < k).mean():.1f}" for k in (1, 5, 10)) if g.any() else "" for g in groups
    ]
    print(
        f"| {label} | {' | '.join(cells)} | {(losses / np.maximum(found, 1) * cases.importance).mean():.3f} |"
    )


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("issues", type=Path, help="JSON lines; see docs/eval.md")
    parser.add_argument("clones", type=Path, help="holds a clone OWNER__NAME of each repository")
    parser.add_argument("--ablate", action="store_true", help="also leave out each signal in turn")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="keep the signals here, to refit quickly")
    args = parser.parse_args()

    if args.keep and args.keep.exists():
        rows = pickle.loads(args.keep.read_bytes())
    else:
        issues = map(json.loads, args.issues.read_bytes().splitlines())
        rows = [measure(issue, args.clones) for issue in issues]
        if args.keep:
            args.keep.write_bytes(pickle.dumps(rows))
    cases = Cases(*map(np.array, zip(*rows, strict=True)))

    print(f"Acc@1 / 5 / 10 on {len(rows)} issues\n\n| Weights | Python | Other | One-file fixes | Loss |")
    print("|---|---|---|---|---|")
    show("Cross-validated", cases, cross_validate(cases, FITTED))
    for name in FITTED if args.ablate else ():
        show(f"Without `{name}`", cases, cross_validate(cases, [other for other in FITTED if other != name]))
    weights = dict(zip(NAMES, fit(cases, FITTED, True).round(2).tolist(), strict=True))
    print("\nFITTED =", json.dumps({name: weights[name] for name in FITTED}, indent=4))


if __name__ == "__main__":
    main()
