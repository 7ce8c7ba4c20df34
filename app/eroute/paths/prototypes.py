"""A vector for each label, between its name and the mean of its examples."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from eroute.inference.encoders.engines import Vectors, unit

Embed = Callable[[list[str]], Vectors]

# Chosen on discovery data with benchmarks/heads.py.
_NAME_SHARE = 0.4  # how much of a label's name shows in the embeddings of its texts
_NAME_WORTH = 12  # the examples that it takes to count as much as the name
_SLOPE_OF_WORDS = 0.2


def known(counts: NDArray[np.intp]) -> NDArray[np.float64]:
    """How well examples alone show each label, from 0 to 1."""
    return counts / (counts + 3)


class Prototypes:
    def __init__(self, names: Vectors, examples: Vectors, labels: NDArray[np.intp]) -> None:
        self._names, self._examples, self._labels = names, examples, labels
        self._sums, self.counts = self._totals(np.arange(len(labels)))

    def of_all(self) -> Vectors:
        return _shrunk_means(self._names, self._sums, self.counts)

    def without(self, rows: NDArray[np.intp]) -> Vectors:
        sums, counts = self._totals(rows)
        return _shrunk_means(self._names, self._sums - sums, self.counts - counts)

    def _totals(self, rows: NDArray[np.intp]) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        sums = np.zeros(self._names.shape)
        np.add.at(sums, self._labels[rows], self._examples[rows])
        return sums, np.bincount(self._labels[rows], minlength=len(sums))


def _shrunk_means(names: Vectors, sums: NDArray[np.float64], counts: NDArray[np.intp]) -> Vectors:
    """Each label's mean, shrunk towards its name.

    What all the examples share beyond their names is the style of the domain.
    Every label gets that part, or those with examples would draw in all texts.
    """
    if not counts.any():
        return names
    means = sums / np.maximum(counts, 1)[:, None]
    meaning = _meaning_of_names(names, means, counts)
    named = meaning * _NAME_SHARE * names
    trust = counts / (counts + meaning * _NAME_WORTH)
    style = trust @ (means - named) / trust.sum()
    return unit(named + style + trust[:, None] * (means - named - style))


def _meaning_of_names(names: Vectors, means: NDArray[np.float64], counts: NDArray[np.intp]) -> float:
    """1 where names predict their examples as words do, and near 0 for codes such as `01`."""
    weights = known(counts)
    apart, seen = (vectors - weights @ vectors / weights.sum() for vectors in (names, means))
    # A regression's slope, with a prior that stands where too few labels have examples to tell.
    slope = (weights @ (apart * seen).sum(axis=1) + 0.03) / (weights @ (apart * apart).sum(axis=1) + 0.1)
    return float(np.clip(slope / _SLOPE_OF_WORDS, 0.01, 1))
