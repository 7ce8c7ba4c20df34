"""How a rule behaves on simulated streams whose truth is known."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eroute.stats.decision import Outcome, Rule
from eroute.stats.eprocess import crosses

NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Rate:
    value: float
    standard_error: float

    @classmethod
    def of(cls, hits: NDArray[np.bool_]) -> "Rate":
        value = float(hits.mean())
        return cls(value, math.sqrt(value * (1 - value) / hits.size))


def crossing_boundary(threshold: float, horizon: int) -> NDArray[np.int64]:
    """The fewest fixes that cross after 1, 2, ... discordant pairs, under the paper's rule."""
    boundary, fixes = [], 1
    for seen in range(1, horizon + 1):
        while fixes <= seen and not crosses(threshold, 0.0, fixes, seen - fixes):
            fixes += 1
        boundary.append(fixes)
    return np.array(boundary)


def first_crossings(
    boundary: NDArray[np.int64], fix_share: float, streams: int, generator: np.random.Generator
) -> NDArray[np.int64]:
    """For each stream of discordant pairs, the pair at which it first crosses, or NEVER."""
    fixes = np.zeros(streams, np.int64)
    crossed_at = np.full(streams, NEVER)
    for seen, needed in enumerate(boundary, 1):
        fixes += generator.random(streams) < fix_share
        crossed_at[(fixes >= needed) & (crossed_at == NEVER)] = seen
    return crossed_at


@dataclass(frozen=True)
class Cost:
    """What deciding one language takes. The counts are medians."""

    gain: float
    translate: Rate
    pairs: int
    labels: int


def cost_of_deciding(
    rule: Rule, gain: float, discordant: float, differing: float, runs: int, generator: np.random.Generator
) -> Cost:
    """The whole rule, with min_gain, early stop and max_pairs.

    `discordant` is the share of texts on which just one path is right, and `differing` the share on
    which the answers differ, which need a label. Both are raised where the gain needs more.
    """
    discordant = max(discordant, abs(gain))
    edges = np.array([(discordant + gain) / 2, discordant, max(differing, discordant)])
    outcomes: list[Outcome] = ["fix", "regression", "concordant", "concordant"]
    translated, pairs, labels = [], [], []
    for _ in range(runs):
        kinds = np.searchsorted(edges, generator.random(min(rule.max_pairs, 100_000)), side="right")
        decision, tally = rule.first_decision(outcomes[kind] for kind in kinds.tolist())
        translated.append(bool(decision and decision.path == "translate"))
        pairs.append(tally.pairs)
        labels.append(int((kinds[: tally.pairs] < 3).sum()))
    return Cost(gain, Rate.of(np.array(translated)), int(np.median(pairs)), int(np.median(labels)))
