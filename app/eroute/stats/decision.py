"""From a log of outcomes to a route."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from eroute.schemas import PathName
from eroute.stats.eprocess import crosses, log_e, lowest_gain

Outcome = Literal["fix", "regression", "concordant", "skip"]

# Direct is settled once the gain is shown to be below min_gain plus this. Without
# the slack, a language whose gain is exactly min_gain would never be settled.
DIRECT_SLACK = 0.02


def outcome_of(direct_is_right: bool, translate_is_right: bool) -> Outcome:
    if direct_is_right == translate_is_right:
        return "concordant"
    return "fix" if translate_is_right else "regression"


@dataclass(frozen=True)
class Tally:
    """The counts after some row of a log."""

    fixes: int = 0
    regressions: int = 0
    concordant: int = 0
    skips: int = 0
    charge: int = 0
    """That row's w: outcomes that are withheld, and so held against whichever path is being tested."""

    @property
    def pairs(self) -> int:
        return self.discordant + self.concordant

    @property
    def discordant(self) -> int:
        return self.fixes + self.regressions

    def after(self, outcome: Outcome, jumps_queue: bool = False) -> "Tally":
        """`jumps_queue`: the row is an example, counted while the front live pair waits for its label."""
        skips = self.skips + (outcome == "skip")
        return Tally(
            self.fixes + (outcome == "fix"),
            self.regressions + (outcome == "regression"),
            self.concordant + (outcome == "concordant"),
            skips,
            skips + jumps_queue,
        )

    def favouring(self, path: PathName) -> tuple[int, int, int]:
        """Wins, losses and ties of one path, with the charge among its losses."""
        if path == "translate":
            return self.fixes, self.regressions + self.charge, self.concordant
        return self.regressions, self.fixes + self.charge, self.concordant

    def gain_interval(self) -> tuple[float, float]:
        """95%, valid at any time."""
        return lowest_gain(*self.favouring("translate")), -lowest_gain(*self.favouring("direct"))


@dataclass(frozen=True)
class Decision:
    path: PathName
    reason: Literal["evidence", "early_stop", "max_pairs", "admin"]


@dataclass(frozen=True)
class Rule:
    threshold: float = 280.0
    min_gain: float = 0.0
    max_pairs: int = 5000
    early_stop: bool = True

    def _margin(self, path: PathName) -> float:
        return self.min_gain if path == "translate" else -(self.min_gain + DIRECT_SLACK)

    def log_e(self, tally: Tally, path: PathName = "translate") -> float:
        return log_e(self._margin(path), *tally.favouring(path))

    def _crosses(self, tally: Tally, path: PathName) -> bool:
        return crosses(self.threshold, self._margin(path), *tally.favouring(path))

    def decide(self, tally: Tally) -> Decision | None:
        if self._crosses(tally, "translate"):
            return Decision("translate", "evidence")
        if self.early_stop and self._crosses(tally, "direct"):
            return Decision("direct", "early_stop")
        if tally.pairs >= self.max_pairs:
            return Decision("direct", "max_pairs")
        return None

    def first_decision(self, outcomes: Iterable[Outcome]) -> tuple[Decision | None, Tally]:
        """Run a log that has every label up front."""
        tally = Tally()
        for outcome in outcomes:
            tally = tally.after(outcome)
            if decision := self.decide(tally):
                return decision, tally
        return None, tally

    def at_threshold(self, threshold: float) -> "Rule":
        return replace(self, threshold=threshold)
