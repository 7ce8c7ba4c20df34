"""Fixed-sample statistics for held-out predictions."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

Labels = NDArray[np.intp]

BOOTSTRAP_REPLICATES = 2000


def macro_f1(truth: Labels, predicted: Labels) -> float:
    """Over the labels that are true of some row or predicted for one."""
    size = int(max(truth.max(), predicted.max())) + 1
    right = np.bincount(truth[truth == predicted], minlength=size)
    named = np.bincount(truth, minlength=size) + np.bincount(predicted, minlength=size)
    return float(np.mean(2 * right[named > 0] / named[named > 0]))


def paired_p_value(fixes: int, regressions: int) -> float:
    """The exact one-sided sign test. Valid only for a sample size fixed beforehand."""
    return float(bdtrc(fixes - 1, fixes + regressions, 0.5)) if fixes else 1.0


def bootstrap_gain(strata: Iterable[Sequence[int]], seed: int) -> tuple[float, float]:
    """A 95% percentile interval for the gain, resampling rows within each stratum.

    A stratum is its counts of fixes, regressions and other rows. Drawing those
    counts is the same as drawing rows, at a cost that does not grow with them.
    """
    generator = np.random.default_rng(abs(seed))
    net, rows = np.zeros(BOOTSTRAP_REPLICATES), 0
    for counts in strata:
        if size := sum(counts):
            drawn = generator.multinomial(size, np.array(counts) / size, BOOTSTRAP_REPLICATES)
            net += drawn[:, 0] - drawn[:, 1]
            rows += size
    low, high = np.quantile(net / rows, [0.025, 0.975])
    return float(low), float(high)
