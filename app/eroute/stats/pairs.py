"""What a sampled text says of each two paths, and a log of such texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from eroute.stats.mixing import NO_TOPIC, TRAFFIC, Traffic

Verdict = Literal["label", "none_fits", "skip"]

NO_ANSWER = ""
"""Of a path that failed on a text, where it is not known what would be served."""


class Outcome(IntEnum):
    FIX = 0
    REGRESSION = 1
    CONCORDANT = 2
    UNLABELLED_TIE = 3
    """The paths differ, the coin chose between them, and no label came in time."""
    AWAITED = 4
    """Unknown, and a reviewer can still read the text."""
    LOST = 5
    """Unknown, and beyond review."""
    ABSENT = 6
    """The coin chose a third path."""


def outcome_of(cheaper_is_right: bool, dearer_is_right: bool) -> Outcome:
    if cheaper_is_right == dearer_is_right:
        return Outcome.CONCORDANT
    return Outcome.FIX if dearer_is_right else Outcome.REGRESSION


@dataclass(frozen=True, slots=True)
class Pair:
    answers: Sequence[str] | None
    """Each path's, cheapest first. None if the text was erased before they ran."""
    sent: int = 0
    """Its place in the order as sent, which differs from the log's within a batch."""
    day: int | None = None
    """When it came as live traffic. None for an uploaded row."""
    coin: int | None = None
    """The path that the coin chose to answer."""
    forfeit: bool = False
    """Its ticket was not given just the answer of the coin's path, or it was erased unlabelled."""
    verdict: Verdict | None = None
    label: str | None = None
    blind: bool = False
    accepted: bool = False
    """The label may be an answer that its ticket was given, or be meant for another of its messages."""
    reviewable: bool = False
    void_coin: int | None = None
    """The coin's choice for a pair that needs a blind label after all. It still picks the pair's comparisons."""

    @property
    def is_labelled(self) -> bool:
        """Accepting the served answer proves nothing, unless a coin chose whose answer it was."""
        said = self.verdict in ("label", "none_fits")
        return said and (self.blind or self.coin is not None or not self.accepted)

    @property
    def candidates(self) -> list[str]:
        return sorted(set(self.answers or ()) - {NO_ANSWER})

    @property
    def agreed(self) -> str | None:
        return given[0] if len(given := self.candidates) == 1 else None

    @property
    def wants_label(self) -> bool:
        return self.coin is None and not self.is_labelled and len(self.candidates) > 1

    @property
    def topic(self) -> str | None:
        return (self.label or "") if self.is_labelled else self.agreed

    def outcome(self, cheaper: int, dearer: int) -> Outcome:
        if not {self.coin, self.void_coin} <= {None, cheaper, dearer}:
            return Outcome.ABSENT
        if self.answers is None or NO_ANSWER in (self.answers[cheaper], self.answers[dearer]):
            return Outcome.LOST
        first, second = self.answers[cheaper], self.answers[dearer]
        if first == second:
            return Outcome.CONCORDANT
        # That may befall one side of the coin more than the other, so not even a true label would be fair.
        if self.forfeit:
            return Outcome.LOST
        if self.is_labelled:
            return outcome_of(first == self.label, second == self.label)
        if self.coin is not None:
            return Outcome.UNLABELLED_TIE
        return Outcome.AWAITED if self.reviewable else Outcome.LOST


class PairLog:
    """Pairs in their fixed order, with columns for the tests to count on."""

    def __init__(self, paths: int) -> None:
        self.pairs: list[Pair] = []
        self.columns = {both: index for index, both in enumerate(combinations(range(paths), 2))}
        self._topics: dict[str | None, int] = {None: NO_TOPIC}
        self._outcomes = np.zeros((64, len(self.columns)), np.int8)
        self._traffic = np.zeros(64, TRAFFIC)
        self._untouched = np.zeros(64, np.bool_)

    def __len__(self) -> int:
        return len(self.pairs)

    def put(self, index: int, pair: Pair) -> None:
        """Replace a pair or, one past the end, add it."""
        self.pairs[index : index + 1] = [pair]
        if index == len(self._traffic):
            self._outcomes = np.concatenate([self._outcomes] * 2)
            self._traffic = np.concatenate([self._traffic] * 2)
            self._untouched = np.concatenate([self._untouched] * 2)
        topic = self._topics.setdefault(pair.topic, len(self._topics))
        self._outcomes[index] = [pair.outcome(*both) for both in self.columns]
        self._traffic[index] = (topic, pair.sent, pair.day is not None, pair.day or 0)
        self._untouched[index] = pair.wants_label and pair.reviewable and pair.verdict is None

    def outcomes(self, cheaper: int, dearer: int) -> NDArray[np.int8]:
        return self._outcomes[: len(self), self.columns[cheaper, dearer]]

    def traffic(self, length: int) -> Traffic:
        return self._traffic[:length]

    def reached(self) -> int:
        """How far labelling has come: to the first waiting pair past the last that was dealt with."""
        untouched = self._untouched[: len(self)]
        differ = (self._outcomes[: len(self)] != Outcome.CONCORDANT).any(axis=1)
        dealt_with = np.flatnonzero(differ & ~untouched)
        start = int(dealt_with[-1]) if len(dealt_with) else 0
        ahead = np.flatnonzero(untouched[start:])
        return start + int(ahead[0]) if len(ahead) else len(self)
