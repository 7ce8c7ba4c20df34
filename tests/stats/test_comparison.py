import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score

from eroute.stats.comparison import bootstrap_gain, macro_f1, paired_p_value


def test_macro_f1_agrees_with_scikit_learn():
    generator = np.random.default_rng(0)
    truth, predicted = generator.choice([0, 1, 2, 5], 200), generator.choice([0, 1, 3, 5], 200)
    assert macro_f1(truth, predicted) == pytest.approx(f1_score(truth, predicted, average="macro"))


@pytest.mark.parametrize(("fixes", "regressions"), [(0, 4), (11, 0), (97, 97), (185, 255)])
def test_the_paired_test_is_the_exact_binomial_one(fixes, regressions):
    exact = binomtest(fixes, fixes + regressions, alternative="greater").pvalue
    assert paired_p_value(fixes, regressions) == pytest.approx(exact)


def test_the_bootstrap_agrees_with_resampling_rows_within_each_language():
    strata = [(80, 10, 110), (20, 30, 350)]
    generator = np.random.default_rng(1)
    sums = sum(generator.choice(np.repeat([1, -1, 0], one), (4000, sum(one))).sum(axis=1) for one in strata)
    assert bootstrap_gain(strata, 0) == pytest.approx(np.quantile(sums / 600, [0.025, 0.975]), abs=0.004)
