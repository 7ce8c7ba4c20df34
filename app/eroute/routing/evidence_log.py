"""Counting: moves each lane's ready prefix into a round's log, and freezes at the first crossing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Literal

import sqlalchemy as sa

from eroute.routing.rounds import Round
from eroute.stats.decision import Decision, Outcome, outcome_of
from eroute.store import audit
from eroute.store.database import note_deleted_text, now
from eroute.store.tables import pairs, rounds

Lane = Literal["example", "live"]
Pair = sa.Row[Any]

# A pair's `status`. It waits, and then becomes one of the others for good.
WAITING = "waiting"
COUNTED = "counted"
DROPPED = "dropped"
MISSING = "missing"  # from a table of translations
UNUSED = "unused"  # its round closed first
REPEAT = "repeat"  # not a pair, but a further reference for one

LOG_FIELDS = (
    "seq",
    "lane",
    "position",
    "text_hash",
    "direct",
    "translated",
    "verdict",
    "label",
    "outcome",
    "charge",
)

# The same conditions as `outcome` below, for queries.
AWAITS_SHADOW = pairs.c.direct.is_(None) & pairs.c.text.is_not(None)
AWAITS_LABEL = (pairs.c.direct != pairs.c.translated) & pairs.c.verdict.is_(None)

_UPDATE_PAIR = pairs.update().where(pairs.c.id == sa.bindparam("pair"))
_LANE = (
    sa.select(pairs)
    .where(
        pairs.c.round_id == sa.bindparam("round"),
        pairs.c.status == WAITING,
        pairs.c.lane == sa.bindparam("lane"),
        pairs.c.position > sa.bindparam("after"),
    )
    .order_by(pairs.c.position)
    .limit(sa.bindparam("most"))
)
_LOCK_ROUND = sa.select(rounds).where(rounds.c.id == sa.bindparam("round")).with_for_update()
_UPDATE_ROUND = rounds.update().where(rounds.c.id == sa.bindparam("round"))


def outcome(
    direct: str | None, translated: str | None, verdict: str | None, label: str | None
) -> Outcome | None:
    """None while the pair waits for its translation or its label."""
    if direct is not None and direct == translated:
        return "concordant"
    if verdict == "erased":
        return "skip"
    if direct is None or verdict is None:
        return None
    if verdict == "skip":
        return "skip"
    return outcome_of(direct == label, translated == label)


def row_digest(previous: str, row: Mapping[str, Any]) -> str:
    return audit.link(previous, audit.canonical([row[field] for field in LOG_FIELDS]))


class EvidenceLog:
    """One round, locked for the rest of the transaction. Every write to its lanes goes through here."""

    def __init__(self, connection: sa.Connection, round_id: int) -> None:
        self.connection = connection
        self.round = Round.from_row(connection.execute(_LOCK_ROUND, {"round": round_id}).one())
        self.now = now(connection)

    def set(self, **values: Any) -> None:
        self.connection.execute(_UPDATE_ROUND, {"round": self.round.id, **values})
        self.round = replace(self.round, **values)

    def select(self, *conditions: sa.ColumnElement[bool]) -> Sequence[Pair]:
        query = sa.select(pairs).where(pairs.c.round_id == self.round.id, *conditions)
        return self.connection.execute(query).all()

    def update(self, changes: Sequence[Mapping[str, Any]]) -> None:
        """Each change has the pair's id under `pair`, and all have the same keys."""
        if changes:
            self.connection.execute(_UPDATE_PAIR, changes)
            if "text" in changes[0]:
                note_deleted_text(self.connection)

    def delete(self, *conditions: sa.ColumnElement[bool]) -> None:
        self.connection.execute(pairs.delete().where(pairs.c.round_id == self.round.id, *conditions))

    def enqueue(self, lane: Lane, new: Sequence[Mapping[str, Any]], status: str = WAITING) -> None:
        """Positions come from the round's counter, because ids are not handed out in commit order."""
        if not new:
            return
        common = {"round_id": self.round.id, "lane": lane, "status": status, "arrived_at": self.now}
        first = self.round.positions + 1
        self.connection.execute(
            pairs.insert(), [{**pair, **common, "position": at} for at, pair in enumerate(new, first)]
        )
        self.set(positions=self.round.positions + len(new))

    def waiting(self, lane: Lane) -> Iterator[Pair]:
        # Most calls stop at the front pair, so the pages start small.
        after, most = 0, 2
        while True:
            asked = {"round": self.round.id, "lane": lane, "after": after, "most": most}
            page = self.connection.execute(_LANE, asked).all()
            yield from page
            if len(page) < most:
                return
            after, most = page[-1].position, min(most * 8, 512)

    def release(self, status: str, *conditions: sa.ColumnElement[bool]) -> int:
        """Take waiting pairs out of their lane uncounted, and delete their text."""
        note_deleted_text(self.connection)
        chosen = pairs.update().where(
            pairs.c.round_id == self.round.id, pairs.c.status == WAITING, *conditions
        )
        return self.connection.execute(chosen.values(status=status, text=None)).rowcount

    def advance(self) -> None:
        """Count all that is ready."""
        front = self._count("live", jumps_queue=False)
        self._count("example", jumps_queue=front is not None and front.direct is not None)

    def _count(self, lane: Lane, *, jumps_queue: bool) -> Pair | None:
        """Count a lane's ready prefix, and return the pair that holds up the rest."""
        if not self.round.is_open:
            return None
        tally, digest = self.round.tally, self.round.log_digest
        changes: list[dict[str, Any]] = []
        front = decision = None
        for pair in self.waiting(lane):
            result = outcome(pair.direct, pair.translated, pair.verdict, pair.label)
            if result is None:
                front = pair
                break
            tally = tally.after(result, jumps_queue)
            row = {"seq": tally.pairs + tally.skips, "outcome": result, "charge": tally.charge}
            digest = row_digest(digest, {**pair._mapping, **row})
            changes.append(row | {"pair": pair.id, "digest": digest, "status": COUNTED, "text": None})
            if decision := self.round.rule.decide(tally):
                break
        if changes:
            self.update(changes)
            progress = {"log_digest": digest, "advanced_at": self.now}
            self.connection.execute(_UPDATE_ROUND, {"round": self.round.id, **asdict(tally), **progress})
            self.round = replace(self.round, tally=tally, log_digest=digest, advanced_at=self.now)
        if decision:
            self.close(decision)
        return front

    def close(self, decision: Decision | None, **why: Any) -> None:
        """Freeze the round or, with no decision, just end it."""
        unused = self.release(UNUSED)
        # These have no feedback_id to answer for, so nothing of them is kept.
        self.delete(pairs.c.status.in_([UNUSED, REPEAT]), pairs.c.feedback_id.is_(None))
        ending = asdict(decision) if decision else {"path": None, "reason": "ended"}
        self.set(closed_at=self.now, in_use_at=self.now, **ending)
        closed = self.round
        audit.record(
            self.connection,
            closed.task,
            "freeze" if decision and closed.watches is None else "close",
            language=closed.language,
            round=closed.number,
            fingerprint=closed.fingerprint,
            revisions=closed.revisions,
            log_digest=closed.log_digest,
            log_e=closed.rule.log_e(closed.tally),
            threshold=closed.rule.threshold,
            crossed_at=closed.tally.discordant if closed.crossed else None,
            pairs=closed.tally.pairs,
            unused=unused,
            **asdict(closed.tally),
            **ending,
            **why,
        )
