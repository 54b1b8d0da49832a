"""Fit the signals' weights, so that a softmax over a case's files favours the changed ones."""

from collections.abc import Mapping, Sequence

import numpy as np

from plan_to_pr.context.ranking import FIXED_WEIGHTS

Evidence = Mapping[str, Mapping[str, float]]

_SHRINK = 0.002
_STEPS = 12


def fit(cases: Sequence[tuple[Evidence, list[str]]]) -> dict[str, float]:
    """Newton's method. Each changed file competes with the unchanged ones only."""
    seen = {name for found, _ in cases for values in found.values() for name in values}
    names = sorted(seen - FIXED_WEIGHTS.keys())
    contests = []
    for found, gold in cases:
        table = np.array([[row.get(name, 0) for name in names] for row in found.values()])
        fixed = np.array(
            [sum(FIXED_WEIGHTS.get(name, 0) for name in row) for row in found.values()]
        )
        others = [row for row, path in enumerate(found) if path not in gold]
        for row, path in enumerate(found):
            if path in gold:
                contests.append((table[[row, *others]], fixed[[row, *others]], 1 / len(gold)))
    weights, shrink = np.zeros(len(names)), _SHRINK * len(cases)
    for step in range(_STEPS):
        slope, curve = shrink * weights, shrink * np.eye(len(names))
        for table, fixed, share in contests:
            scores = table @ weights + fixed
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            centred = table - chances @ table
            slope -= share * centred[0]
            curve += share * (centred.T * chances) @ centred
        weights -= min(1, 0.2 * (step + 1)) * np.linalg.solve(curve, slope)
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}
