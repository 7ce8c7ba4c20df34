"""The whole rule on simulated logs, with no database."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from eroute.stats.contest import Contest, tally_of
from eroute.stats.eprocess import log_e, log_e_ceilings
from eroute.stats.pairs import NO_ANSWER, Outcome, Pair
from eroute.stats.rule import Rule
from tests.support.trials import synthetic

PATHS = ["direct", "wide", "translate"]
counts = st.integers(0, 40) | st.integers(0, 5000)


def labelled(row, sent=0):
    return Pair((row.direct, row.wide, row.translate), sent, verdict="label", label=row.truth, blind=True)


@pytest.mark.parametrize("accuracies", [(0.7, 0.7, 0.7), (0.7, 0.45, 0.7), (0.45, 0.7, 0.7)])
def test_three_paths_keep_false_routes_within_the_budget(accuracies):
    """At a budget of 10% a language, so that a few hundred rounds can show a failure."""
    generator, rounds, rule = random.Random(0), 250, Rule(threshold=20, max_pairs=300)
    deserving = {
        path for index, path in enumerate(PATHS) if all(accuracies[index] > one for one in accuracies[:index])
    }
    false = earned = 0
    for _ in range(rounds):
        contest = Contest(PATHS, rule, 6)
        contest.run(map(labelled, synthetic(generator, accuracies, count=300)))
        false += not deserving.issuperset(contest.standing.proved)
        earned += deserving.issubset(contest.standing.proved)
    assert (false <= 0.1 * rounds, earned >= 0.98 * rounds) == (True, True)


def test_a_coin_keeps_a_desk_of_mistakes_and_unread_labels_within_the_budget():
    generator, rounds, false = random.Random(0), 200, 0
    for _ in range(rounds):
        contest, pairs = Contest(PATHS, Rule(threshold=20, max_pairs=300, explore=True), 6), []
        for row in synthetic(generator, (0.7, 0.7, 0.7), count=300):
            pair, coin = labelled(row), generator.randrange(3)
            shown = pair.answers[coin]
            label = shown if generator.random() < 0.3 else row.truth if shown != row.truth else None
            pairs.append(
                replace(
                    pair,
                    coin=coin,
                    accepted=label == shown,
                    blind=False,
                    verdict=label and "label",
                    label=label,
                )
            )
        contest.run(pairs)
        false += len(contest.standing.proved) > 1
    assert false <= binom.ppf(0.5, rounds, 0.1)


@given(st.integers(0, 10**6), st.sampled_from([0.0, 0.05]))
def test_withholding_labels_never_raises_the_evidence(seed, min_gain):
    generator, rule = random.Random(seed), Rule(min_gain=min_gain)
    full, withheld = Contest(PATHS, rule, 6), Contest(PATHS, rule, 6)
    for index, row in enumerate(synthetic(generator, (0.5, 0.6, 0.7), count=30)):
        pair = labelled(row)
        shown = generator.choice(pair.answers)
        full.put(index, pair)
        ways = [
            pair,
            replace(pair, verdict=None, label=None, reviewable=True),
            replace(pair, verdict="skip", label=None),
            replace(pair, blind=False, accepted=True, label=shown),
            replace(pair, blind=False, accepted=shown == pair.label),
            replace(pair, answers=None),
        ]
        withheld.put(index, generator.choice(ways))
    length = generator.randrange(31)
    for one in full.standing.comparisons:
        known, tested = (tally_of(log.outcomes(one)[:length]) for log in (full, withheld))
        assert all(rule.log_e(tested, side) <= rule.log_e(known, side) + 1e-6 for side in rule.sides)


@given(st.sampled_from([0.0, 0.02, -0.02, 0.9, -0.92]) | st.floats(-0.95, 0.95), counts, counts, counts)
def test_the_bound_that_picks_candidates_never_hides_a_crossing(margin, wins, losses, ties):
    assert (
        log_e_ceilings(margin, np.array([[wins, losses, ties]]))[0]
        >= log_e(margin, wins, losses, ties) - 1e-6
    )


def test_the_decision_does_not_depend_on_how_often_the_log_is_judged():
    pairs = list(map(labelled, synthetic(random.Random(1), (0.5, 0.75, 0.55), count=900)))
    at_once, one_by_one = Contest(PATHS, Rule(), 6), Contest(PATHS, Rule(), 6)
    at_once.run(pairs)
    for pair in pairs:
        one_by_one.run([pair])
    assert (at_once.decision().path, at_once.standing.comparisons) == (
        "wide",
        one_by_one.standing.comparisons,
    )


@pytest.mark.parametrize("labels", [2, 3, 5])
def test_a_templates_run_of_fixes_is_not_washed_out_by_texts_on_which_the_paths_agree(labels):
    generator, false = random.Random(0), 0
    for _ in range(20):
        rows = [("0", "1", "0")] * 12
        for truth in (generator.randrange(labels) for _ in range(600)):
            right, wrong = str(truth), str((truth + 1) % labels)
            rows += generator.choices(
                [(right, right, right), (right, wrong, right), (right, right, wrong)], [98, 1, 1]
            )
        pairs = (
            Pair(row[1:], sent, 0, verdict="label", label=row[0], blind=True) for sent, row in enumerate(rows)
        )
        false += Contest(["direct", "translate"], Rule(early_stop=False), labels).run(pairs) is not None
    assert false == 0


def test_a_path_with_no_answer_is_unknown_in_its_own_comparisons_alone():
    pair = Pair(["a", "b", NO_ANSWER, "a"], verdict="label", label="a", blind=True)
    outcomes = [pair.outcome(*both) for both in ((0, 1), (1, 2), (2, 3))]
    assert outcomes == [Outcome.REGRESSION, Outcome.LOST, Outcome.LOST]
    assert not Pair(["a", NO_ANSWER]).wants_label
