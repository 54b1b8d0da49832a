"""Fit the signals' weights, so that a softmax over a case's files favours the changed ones."""

from collections.abc import Mapping, Sequence

import numpy as np

from plan_to_pr.context.ranking import FIXED_WEIGHTS

Evidence = Mapping[str, Mapping[str, float]]

_SHRINK = 0.002
_STEPS = 9


class Fitter:
    """In a contest, one changed file competes with a case's unchanged ones."""

    def __init__(self, cases: Sequence[tuple[str, Evidence, list[str]]]) -> None:
        seen = {name for _, found, _ in cases for values in found.values() for name in values}
        self._names = sorted(seen - FIXED_WEIGHTS.keys())
        self._contests = []
        for project, found, gold in cases:
            rows = list(found.values())
            table = np.array([[row.get(name, 0) for name in self._names] for row in rows])
            fixed = np.array([sum(FIXED_WEIGHTS.get(name, 0) for name in row) for row in rows])
            others = [place for place, path in enumerate(found) if path not in gold]
            for chosen in ([place, *others] for place, path in enumerate(found) if path in gold):
                self._contests.append((project, table[chosen], fixed[chosen], 1 / len(gold)))

    def weights(self, without: str | None = None) -> dict[str, float]:
        """By Newton's method, from all projects but one."""
        _, tables, offsets, shares = zip(
            *(c for c in self._contests if c[0] != without), strict=True
        )
        table, fixed, share = np.concatenate(tables), np.concatenate(offsets), np.array(shares)
        sizes = np.array([len(rows) for rows in tables])
        starts = sizes.cumsum() - sizes
        weights, shrink = np.zeros(len(self._names)), _SHRINK * share.sum()
        for step in range(_STEPS):
            odds = np.exp(table @ weights + fixed)
            weighted = table * (odds / np.add.reduceat(odds, starts).repeat(sizes))[:, None]
            means = np.add.reduceat(weighted, starts)
            slope = shrink * weights - share @ (table[starts] - means)
            curve = (weighted.T * share.repeat(sizes)) @ table - (means.T * share) @ means
            curve += shrink * np.eye(len(weights))
            weights -= min(1, 0.2 * (step + 1)) * np.linalg.solve(curve, slope)
        return dict(zip(self._names, weights.round(2).tolist(), strict=True))
