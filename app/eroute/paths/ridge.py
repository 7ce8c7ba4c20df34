"""Kernel ridge regression over a limited number of centres, so that its time is linear in the rows."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from eroute.inference.encoders.engines import Vectors

Rows = NDArray[np.intp]
Matrix = NDArray[np.float64]

_RIDGE = 0.2
CHUNK = 1024


class Ridge:
    """`kernel` gives the likeness of some rows to each centre, and `targets` what to predict for them."""

    def __init__(
        self, kernel: Callable[[Rows], Vectors], targets: Callable[[Rows], Vectors], rows: int, centres: Rows
    ) -> None:
        from scipy.linalg import blas, cho_solve, cholesky

        self._kernel, self._targets = kernel, targets
        gram = _RIDGE * kernel(centres).astype(np.float64, order="F")
        gram[np.diag_indices_from(gram)] += 1e-4
        moments = np.zeros((len(centres), targets(centres[:1]).shape[1]))
        for chunk in np.array_split(np.arange(rows), -(-rows // CHUNK)):
            features = kernel(chunk).astype(np.float64)
            gram = blas.dsyrk(1.0, features.T, beta=1.0, c=gram, overwrite_c=True)
            moments += features.T @ targets(chunk)
        self._root = cholesky(gram, overwrite_a=True)
        self.weights: Matrix = cho_solve((self._root, False), moments)

    def left_out(self, groups: list[Rows], asked: Vectors) -> Matrix:
        """For the rows of each group in turn, what a regression that never saw that group would predict.

        `asked` is their likeness to the centres, which owes nothing to their own labels as the kernel's may.
        In closed form: such a regression's errors are this one's, divided by one minus the group's leverage.
        """
        rows = np.concatenate(groups)
        features = self._kernel(rows).astype(np.float64)
        errors, predicted = self._targets(rows) - features @ self.weights, asked @ self.weights
        ends = np.cumsum([len(group) for group in groups])[:-1]
        parts = (self._whitened(features), self._whitened(asked.astype(np.float64)), errors, predicted)
        for own, question, error, answer in zip(*(np.split(part, ends) for part in parts), strict=True):
            answer -= question @ own.T @ np.linalg.solve(np.eye(len(own)) - own @ own.T, error)
        return np.asarray(predicted)

    def _whitened(self, features: Matrix) -> Matrix:
        from scipy.linalg import solve_triangular

        solved = solve_triangular(self._root, features.T, trans="T", overwrite_b=True, check_finite=False)
        return np.asarray(solved.T)
