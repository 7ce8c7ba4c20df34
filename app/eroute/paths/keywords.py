"""How far each n-gram marks a label, as a keyword does and a filler word does not."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from eroute.inference.encoders.engines import Vectors

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Chosen on discovery data. An n-gram starts as if this many rows had shown it to be this pure.
_PRIOR_ROWS = 2
_PRIOR_PURITY = 0.3
_POWER = 0.8


class Keywords:
    """An n-gram's purity is how much more often than by chance two examples that have it share a label."""

    def __init__(self, present: "csr_array", labels: NDArray[np.intp], groups: NDArray[np.intp]) -> None:
        self._present, self._labels = present, labels
        # Or every word of a template would look like a keyword.
        self._distinct = np.unique(np.column_stack([groups, labels]), axis=0, return_index=True)[1]
        shares = np.bincount(labels[self._distinct]) / len(self._distinct)
        self._chance = float(shares @ shares)
        self._counts = self._counted(self._distinct)
        weights = self._weights(self._counts)
        self._typical = np.average(weights, weights=self._counts.sum(axis=0))
        self.of_all: Vectors = np.asarray(weights / self._typical, np.float32)
        """What each n-gram counts for in a likeness: 1 on average."""

    def without(self, rows: NDArray[np.intp]) -> Vectors:
        counts = self._counts - self._counted(np.intersect1d(rows, self._distinct))
        return np.asarray(self._weights(counts) / self._typical, np.float32)

    def _counted(self, rows: NDArray[np.intp]) -> "csr_array":
        """For each label and n-gram, how many of these rows have both."""
        from scipy.sparse import csr_array

        shape = (self._labels.max() + 1, len(self._labels))
        return csr_array((np.ones(len(rows), np.float32), (self._labels[rows], rows)), shape) @ self._present

    def _weights(self, counts: "csr_array") -> NDArray[np.float64]:
        rows, squares = (one.sum(axis=0).astype(np.float64) for one in (counts, counts.power(2)))
        agreeing = (squares - rows) / (rows - 1).clip(1)
        compared = rows * (rows > 1)
        excess = (agreeing - self._chance * compared).clip(0) / max(1 - self._chance, 0.01)
        return np.asarray(((excess + _PRIOR_ROWS * _PRIOR_PURITY) / (compared + _PRIOR_ROWS)) ** _POWER)
