"""Counting: logs a round's pairs in their fixed order, and freezes the round once they decide it."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from itertools import islice, takewhile
from typing import Any, NamedTuple

from eroute.digests import canonical, link
from eroute.evidence import replay
from eroute.stats.contest import Contest
from eroute.stats.pairs import Pair
from eroute.stats.standing import Decision
from eroute.store import audit, events, pairs, rounds, showings
from eroute.store.database import Connection, Database, now
from eroute.store.events import Event

DAY = 86400
BACKLOG = 1000
"""No more requests are sampled while this many pairs wait for their answers, their turn or a label."""

_CONTESTS_KEPT = 128
_LOGGED_AT_ONCE = 512


class _Replayed(NamedTuple):
    contest: Contest
    length: int
    digest: str


class Ledger:
    """Opens rounds for writing. It remembers the logs that it has read, so that a label costs no replay."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._replayed: dict[int, _Replayed] = {}
        self._lock = threading.Lock()

    @contextmanager
    def open(self, round_id: int) -> Iterator["EvidenceLog"]:
        """One transaction."""
        with self.database.write() as connection:
            yield EvidenceLog(self, connection, round_id)

    def recall(self, connection: Connection, one: rounds.Round) -> Contest:
        with self._lock:
            known = self._replayed.pop(one.id, None)
        if known and known.digest == one.log_digest:
            return known.contest
        # What was remembered may have been rolled back since, so it counts only if the chain still holds it.
        since = events.read(connection, one.id, known.length) if known else []
        if known and since and since[0].digest == known.digest:
            return replay.replay(known.contest, since[1:])
        fresh = replay.new_contest(one.settings, is_watch=one.watches is not None)
        return replay.replay(fresh, events.read(connection, one.id))

    def remember(self, one: rounds.Round, contest: Contest) -> None:
        with self._lock:
            self._replayed[one.id] = _Replayed(contest, one.log_length, one.log_digest)
            if len(self._replayed) > _CONTESTS_KEPT:
                del self._replayed[next(iter(self._replayed))]


def pair_of(row: pairs.Row, **changes: Any) -> Pair:
    """What the log holds of a stored pair, or would hold after these changes to its columns."""
    values = row._asdict() | changes
    return Pair(
        values["answers"],
        values["sent"],
        day=int(values["arrived_at"] // DAY) if values["live"] else None,
        reviewable=bool(values["kept"]) and "text" not in changes,
        forfeit=values["forfeit"] or (values["coin"] is not None and values["unanswered"] > 0),
        **{name: values[name] for name in ("coin", "void_coin", "verdict", "label", "blind", "accepted")},
    )


class EvidenceLog:
    """One round, locked for the rest of the transaction. Every change to its pairs goes through here."""

    def __init__(self, ledger: Ledger, connection: Connection, round_id: int) -> None:
        self.connection, self._ledger = connection, ledger
        self.round = rounds.lock(connection, round_id)
        self._unwritten: list[replay.Fields] = []

    @cached_property
    def now(self) -> float:
        return now(self.connection)

    @cached_property
    def steady_now(self) -> float:
        """For stamps that retention goes by. A clock that is wrong for a moment moves it neither way."""
        return max(self._ledger.database.clock.passed(self.now), self.round.served_at or 0)

    @cached_property
    def _feedback_cutoff(self) -> float:
        """The coin's pairs that arrived by this time have had their `feedback_days`."""
        return self._ledger.database.clock.passed(self.now) - self.round.feedback_days * DAY

    def set(self, **values: Any) -> None:
        self.round = rounds.update(self.connection, self.round, **values)

    def enqueue(self, new: Sequence[Mapping[str, Any]], *, live: bool) -> None:
        """Each has `sent`, its place among these. Ids are not handed out in commit order, so a counter is used."""
        if not new:
            return
        common = {
            "round_id": self.round.id,
            "live": live,
            "status": pairs.WAITING,
            "arrived_at": self.steady_now,
        }
        first = self.round.positions + 1
        placed = (
            pair | {"position": at, "sent": first + pair["sent"]}
            for at, pair in enumerate(map(dict, new), first)
        )
        pairs.insert(self.connection, [pair | common for pair in placed])
        self.set(positions=self.round.positions + len(new))

    def room(self) -> int:
        """For how many more requests."""
        unlogged, in_review = pairs.unsettled(self.connection, self.round.id)
        return max(0, min(BACKLOG - unlogged - in_review, self.round.standing.room - unlogged))

    def is_too_late(self, row: pairs.Row) -> bool:
        """Every one of the coin's pairs gets the same time for its label, however long its turn takes to come."""
        return row.coin is not None and (row.seq is not None or row.arrived_at <= self._feedback_cutoff)

    def revise(self, changes: Sequence[tuple[pairs.Row, Mapping[str, Any]]]) -> None:
        """Store what is newly known of pairs. A text is kept only while a path or a reviewer needs it."""
        stored = {}
        for row, values in changes:
            pair = pair_of(row, **values)
            if pair.reviewable and pair.answers and not pair.wants_label:
                values = {**values, **pairs.NO_TEXT}
            elif pair.reviewable and pair.wants_label and not row.in_review:
                values = {**values, "in_review": True, "review_id": pairs.new_id("r")}
            stored[row.id] = values
            event = replay.label_event(row.seq, pair_of(row, **values))
            if row.seq and self.round.is_open and event != replay.label_event(row.seq, pair_of(row)):
                self._unwritten.append(event)
        pairs.update(self.connection, stored)
        self.advance()

    def advance(self) -> None:
        """Log all that is ready, and settle what that settles."""
        if not self.round.is_open:
            return None
        ready = self._ready(self.round.standing.room)
        if ready or self._unwritten:
            contest = self._ledger.recall(self.connection, self.round)
            for event in self._unwritten:
                replay.apply(contest, event)
            while not (decision := self._count(contest, ready)) and (
                ready := self._ready(contest.standing.room)
            ):
                pass
            if decision:
                return self.close(decision)
            self._ledger.remember(self.round, contest)
        if self.round.paused and self.room():
            self.set(paused=False)
        return None

    def close(self, decision: Decision | None, **why: Any) -> None:
        """Freeze the round or, with no decision, just end it."""
        unused = pairs.release_all(self.connection, self.round.id)
        ending: dict[str, str | None] = {"path": None, "reason": "ended"}
        if decision:
            ending = {"path": decision.path or self.round.served_path, "reason": decision.reason}
        self.set(closed_at=self.now, paused=False, **ending)
        closed, leading = self.round, self.round.standing.leading
        audit.record(
            self.connection,
            closed.task,
            "freeze" if decision and closed.watches is None else "close",
            language=closed.language,
            round=closed.number,
            fingerprint=closed.fingerprint,
            revisions=closed.revisions,
            log_format=closed.log_format,
            log_digest=closed.log_digest,
            standing=asdict(closed.standing),
            log_e=closed.rule.log_e(leading.tally),
            threshold=closed.rule.threshold,
            crossed_at=leading.tally.discordant if closed.crossed else None,
            pairs=leading.tally.pairs,
            fixes=leading.tally.fixes,
            regressions=leading.tally.regressions,
            skips=leading.tally.unknown,
            unused=unused,
            **ending,
            **why,
        )

    @cached_property
    def _last_ripe(self) -> int:
        # By position, so that one pair stamped by a clock that ran ahead does not hold up the rest.
        return pairs.last_live_by(self.connection, self.round.id, self._feedback_cutoff)

    def _ready(self, room: int) -> list[pairs.Row]:
        """The next pairs in order. Their labels have no say in this."""

        def is_ready(row: pairs.Row) -> bool:
            answered = row.answers is not None or row.erased
            return answered and (row.coin is None or row.position <= self._last_ripe)

        waiting = pairs.waiting(self.connection, self.round.id)
        return list(takewhile(is_ready, islice(waiting, min(room, _LOGGED_AT_ONCE))))

    def forfeit_for_repeats(self, rows: Sequence[pairs.Row]) -> dict[int, dict[str, bool]]:
        """A repeat that came while the database was away got the route's answer, and only its showing tells."""
        tossed = {row.id: row.shown for row in rows if row.coin is not None and not (row.forfeit or row.seq)}
        lost = showings.shown_otherwise(self.connection, self.round.task, tossed) if tossed else ()
        changes = {pair_id: {"forfeit": True} for pair_id in lost}
        pairs.update(self.connection, changes)
        return changes

    def _count(self, contest: Contest, ready: Sequence[pairs.Row]) -> Decision | None:
        numbered, forfeits = list(enumerate(ready, len(contest.log) + 1)), self.forfeit_for_repeats(ready)
        for number, row in numbered:
            pair = pair_of(row, **forfeits.get(row.id, {}))
            self._unwritten.append(replay.pair_event(number, pair, row.position, row.text_hash))
            replay.apply(contest, self._unwritten[-1])
        pairs.update(
            self.connection, {row.id: {"status": pairs.LOGGED, "seq": number} for number, row in numbered}
        )
        self._unwritten += map(replay.crossing_event, contest.judge())
        digest, written = self.round.log_digest, []
        for seq, body in enumerate(map(canonical, self._unwritten), self.round.log_length + 1):
            digest = link(digest, body)
            written.append(Event(seq, body, digest))
        self._unwritten = []
        events.append(self.connection, self.round.id, written)
        moved = contest.standing.comparisons != self.round.standing.comparisons
        self.set(
            standing=contest.standing,
            log_length=self.round.log_length + len(written),
            log_digest=digest,
            advanced_at=self.now if moved else self.round.advanced_at,
        )
        return contest.decision()
