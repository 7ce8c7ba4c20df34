"""Learns a head from label names and examples, and cross-validates and calibrates it on the way."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from eroute.inference.encoders.engines import Vectors, unit
from eroute.paths.calibration import calibrate
from eroute.paths.heads import Correction, Head, best_two, bounded, likeness
from eroute.paths.keywords import Keywords
from eroute.paths.lenses import language_lens, noise_lens
from eroute.paths.ngrams import NgramFeatures, presence
from eroute.paths.prototypes import Embed, Prototypes, known
from eroute.paths.repeats import repeat_groups
from eroute.paths.ridge import CHUNK, Ridge, Rows
from eroute.paths.validation import OutOfFold

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Chosen by cross-validation and on discovery data, with benchmarks/heads.py.
_TARGET = 0.8
_NGRAM_WEIGHT = 0.4
_MOST_ODDS = 4
_ROWS_OF_AN_EXPORT = 1000
_TRUST_IN_AN_EXPORT = 0.8
_VOTE = 0.6
_LIKENESS_IN_A_LABEL = 0.15
_ROWS_TO_JUDGE_A_LANGUAGE = 20

_FOLDS = 40
_MOST_CENTRES = 4096
_MOST_NGRAM_WEIGHTS = 2**23
_LARGEST_GROUP = 4096


def learn(
    embed: Embed,
    label_texts: Sequence[str],
    texts: Sequence[str],
    labels: Sequence[int],
    languages: Sequence[str],
    *,
    multilingual: bool,
    groups: Sequence[int] | Rows | None = None,
) -> Head:
    """The same examples give the same head, in any order. With none, it is the nearest name by cosine.

    `embed` gives unit vectors, and `labels` are places in `label_texts`. `multilingual` says that the head
    will meet texts in any language, and not only translations. Examples with the same number in `groups`
    stay in one fold; by default those are the near-repeats, as `repeat_groups` finds them.
    """
    names = embed(list(label_texts))
    if not len(texts):
        return Head(names)
    rows = list(zip(texts, languages, labels, strict=True))
    order = np.array(sorted(range(len(rows)), key=rows.__getitem__))
    order = np.random.default_rng(0).permutation(order)
    texts, shuffled_labels = [texts[row] for row in order], np.asarray(labels, np.intp)[order]
    examples, shuffled_languages, lens = embed(texts), np.asarray(languages)[order], None
    if multilingual:
        strength = known(np.bincount(shuffled_labels, minlength=len(names))).mean()
        lens = noise_lens(embed, texts, examples, strength)
        lens = lens @ language_lens(unit(examples @ lens), shuffled_labels, shuffled_languages)
        names, examples = unit(names @ lens), unit(examples @ lens)
    fit = _Fit(
        Prototypes(names, examples, shuffled_labels),
        examples,
        texts,
        shuffled_labels,
        shuffled_languages,
        repeat_groups(texts) if groups is None else np.asarray(groups, np.intp)[order],
    )
    head = fit.head()
    assert head.out_of_fold
    as_given = {name: column[order.argsort()] for name, column in vars(head.out_of_fold).items()}
    return replace(head, lens=lens, out_of_fold=OutOfFold(**as_given))


class _Fit:
    """A kernel regression corrects what the prototypes get wrong. The examples come in random order.

    It is linear in its targets. So it is made to predict each row's label and its embedding, and from
    those follows the correction to any prototypes: one regression serves every fold.
    """

    def __init__(
        self,
        prototypes: Prototypes,
        examples: Vectors,
        texts: Sequence[str],
        labels: Rows,
        languages: NDArray[np.str_],
        groups: Rows,
    ) -> None:
        self._prototypes, self._examples, self._labels = prototypes, examples, labels
        self._languages, self._groups = languages, groups
        self._label_count = len(prototypes.counts)
        self._folds = _folds(groups)
        self._trust = _trust(prototypes.counts)
        self._owners = np.unique(languages, return_inverse=True)[1]
        need = self._need_of_ngrams()
        centres = _centres(self._owners, need)
        # A centre has one weight for both its meaning and its spelling. Where it must stand for many rows,
        # fitting their spelling would spoil the meaning, on which languages with no examples depend.
        share = np.bincount(self._owners[centres], minlength=self._owners.max() + 1) / np.bincount(
            self._owners
        )
        need *= share[self._owners] ** 2
        self._centres = examples[centres]
        self._ngrams = NgramFeatures(presence(texts), need, centres, _MOST_NGRAM_WEIGHTS // self._label_count)
        self._keywords = Keywords(self._ngrams.present, labels, groups)
        self._ridge = Ridge(self._kernel, self._targets, len(labels), centres)

    def head(self) -> Head:
        prototypes = self._prototypes.of_all()
        weights = self._correction(self._ridge.weights, prototypes)
        predicted = np.zeros_like(self._labels)
        top, given = np.zeros((len(predicted), 2), np.float32), np.zeros(len(predicted), np.float32)
        for rows, scores in self._out_of_fold_scores():
            predicted[rows], top[rows] = scores.argmax(axis=1), np.sort(scores)[:, -2:]
            given[rows] = scores[np.arange(len(rows)), self._labels[rows]]
        best, second = best_two(top)
        languages = self._languages
        calibration = calibrate(best, second, predicted == self._labels, languages.tolist(), self._groups)
        confidence = np.full(len(predicted), np.nan)
        for language in calibration.languages:
            own = languages == language
            confidence[own] = calibration.chances(best[own], second[own], language)
        spelling = self._ngrams.weights(weights, self._keywords.of_all, self._ballots([]))
        return Head(
            prototypes,
            correction=Correction(self._centres, weights, spelling),
            calibration=calibration,
            out_of_fold=OutOfFold(
                languages, self._groups, self._labels, predicted, top[:, 1], given, confidence
            ),
        )

    def _kernel(self, rows: Rows) -> Vectors:
        return self._likeness(rows, self._keywords.of_all)

    def _likeness(self, rows: Rows, stress: Vectors) -> Vectors:
        return likeness(self._examples[rows], self._centres) + self._ngrams.likeness(rows, stress)

    def _targets(self, rows: Rows) -> Vectors:
        return np.hstack([self._labels[rows, None] == np.arange(self._label_count), self._examples[rows]])

    def _correction(self, regressed: NDArray[np.float64], prototypes: Vectors) -> Vectors:
        labels, embeddings = np.hsplit(regressed, [self._label_count])
        cosines = embeddings @ (prototypes - prototypes.mean(axis=0)).T
        return np.asarray(self._trust * (_TARGET * labels - cosines), np.float32)

    def _ballots(self, left_out: Rows | list[int]) -> "csr_array":
        """A row votes for its label, so that each language's rows of a label add up to about one unit vector.

        That is a prototype of spelling, which steadies the regression where a label has few rows.
        """
        from scipy.sparse import csr_array

        rows = np.delete(np.arange(len(self._labels)), left_out)
        cells = self._owners[rows] * self._label_count + self._labels[rows]
        peers = np.bincount(cells)[cells]
        votes = self._trust * _VOTE / np.sqrt(peers * (1 + _LIKENESS_IN_A_LABEL * (peers - 1)) + 1)
        return csr_array((votes, (rows, self._labels[rows])), (len(self._labels), self._label_count))

    def _out_of_fold_scores(self) -> Iterator[tuple[Rows, Vectors]]:
        for fold in self._folds:
            left_out = np.concatenate(fold)
            prototypes, ballots = self._prototypes.without(left_out), self._ballots(left_out)
            # A row helps to make keywords of its own n-grams, which would flatter it by about 3 points.
            stress = self._keywords.without(left_out)
            for start in range(0, len(fold), CHUNK):
                groups = fold[start : start + CHUNK]
                rows = np.concatenate(groups)
                regressed = self._ridge.left_out(groups, self._likeness(rows, stress))
                correction = self._correction(regressed, prototypes) + self._ngrams.votes(
                    rows, stress, ballots
                )
                yield rows, bounded(self._examples[rows] @ prototypes.T + correction)

    def _need_of_ngrams(self) -> Vectors:
        """For each row, it grows with the odds that the embedding alone is wrong in the row's language."""
        wrong = np.zeros(len(self._labels))
        for fold in self._folds:
            rows = np.concatenate(fold)
            guessed = (self._examples[rows] @ self._prototypes.without(rows).T).argmax(axis=1)
            wrong[rows] = guessed != self._labels[rows]
        owners, prior = self._owners, _ROWS_TO_JUDGE_A_LANGUAGE
        error = (np.bincount(owners, wrong) + prior * wrong.mean()) / (np.bincount(owners) + prior)
        odds = np.minimum(error / (1 - error).clip(1e-6), _MOST_ODDS)
        return np.asarray(_NGRAM_WEIGHT * odds[owners], np.float32)


def _trust(counts: Rows) -> float:
    """The correction favours labels with many examples, so it is trusted only as far as all have some.

    But thousands of examples are an export, where a label with few rows is one that is seldom right.
    """
    shown = known(counts)
    evenness = shown.sum() ** 2 / (shown @ shown) / len(counts)
    like_an_export = np.mean(counts > 0) ** 4 / (1 + (_ROWS_OF_AN_EXPORT / counts.sum()) ** 2)
    return float(max(evenness**4 * shown.mean(), _TRUST_IN_AN_EXPORT * like_an_export))


def _folds(groups: Rows) -> list[list[Rows]]:
    """The groups of each fold. One too large to leave out at once is cut up."""
    members: dict[int, list[int]] = {}
    for row, group in enumerate(groups.tolist()):
        members.setdefault(group, []).append(row)
    parts = [
        np.array(rows[start : start + _LARGEST_GROUP])
        for rows in members.values()
        for start in range(0, len(rows), _LARGEST_GROUP)
    ]
    return [parts[fold::_FOLDS] for fold in range(min(_FOLDS, len(parts)))]


def _centres(languages: Rows, need: Vectors) -> Rows:
    """Where not all rows can be centres, small languages and those that need n-grams get more than their share."""
    turn = np.zeros(len(languages))
    for language in np.unique(languages):
        own = languages == language
        turn[own] = np.arange(own.sum()) / np.sqrt(own.sum() * (need[own] + 0.01))
    return np.argsort(turn, kind="stable")[:_MOST_CENTRES]
