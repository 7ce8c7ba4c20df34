"""Sampled and uploaded texts: the queues that they wait in, and the ids that name them."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from eroute.store import database
from eroute.store.database import note_deleted_text
from eroute.store.tables import pairs, rounds, tickets

Row = sa.Row[*tuple[Any, ...]]

# A pair's `status`. It waits, and then becomes one of the others for good.
WAITING = "waiting"
LOGGED = "logged"
DROPPED = "dropped"  # its request was refused, or no path could answer it within the retention
MISSING = "missing"  # from a table of translations
UNUSED = "unused"  # its round closed first

NO_TEXT = {"text": None, "message": None, "in_review": False}

_LOOKUP_PAGE = 2000
_OF_ROUND = pairs.c.round_id == sa.bindparam("round")
_WAITS = pairs.c.status == WAITING
_KEPT = pairs.c.text.is_not(None)
_IN_REVIEW = pairs.c.in_review == sa.true()
_AWAITS_SHADOW = _WAITS & pairs.c.answers.is_(None) & _KEPT
# All but the texts, which can be long, and which few callers need.
_FACTS = sa.select(*(one for one in pairs.c if one.name not in ("text", "message")), _KEPT.label("kept"))
_UPDATE = pairs.update().where(pairs.c.id == sa.bindparam("pair"))
_BY_ID = _FACTS.where(pairs.c.id.in_(sa.bindparam("ids", expanding=True))).order_by(pairs.c.position)
_BY_HASH = _FACTS.where(_OF_ROUND, pairs.c.text_hash.in_(sa.bindparam("hashes", expanding=True)))
_FRONT = (
    _FACTS.where(_OF_ROUND, _WAITS, pairs.c.position > sa.bindparam("after"))
    .order_by(pairs.c.position)
    .limit(sa.bindparam("most"))
)
_COUNT = sa.select(sa.func.count()).where(_OF_ROUND)
_UNSETTLED = sa.select(
    _COUNT.where(_WAITS).scalar_subquery(),
    _COUNT.where(_IN_REVIEW, pairs.c.status == LOGGED).scalar_subquery(),
)


def reference_hash(reference: str) -> str:
    """A caller's id may itself say who someone is, so it is not stored as sent."""
    return hashlib.sha256(reference.encode()).hexdigest()[:32]


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def insert(connection: sa.Connection, new: Sequence[Mapping[str, Any]]) -> None:
    if new:
        connection.execute(pairs.insert(), new)


def update(connection: sa.Connection, changes: Mapping[int, Mapping[str, Any]]) -> None:
    """New values by pair id."""
    alike: dict[tuple[str, ...], list[Mapping[str, Any]]] = defaultdict(list)
    for pair_id, values in changes.items():
        alike[tuple(values)].append({"pair": pair_id, **values})
    for columns, rows in alike.items():
        connection.execute(_UPDATE, rows)
        if "text" in columns:
            note_deleted_text(connection)


def by_id(connection: sa.Connection, ids: Collection[int]) -> list[Row]:
    return [row for page in _pages(list(ids)) for row in connection.execute(_BY_ID, {"ids": page})]


def by_hash(connection: sa.Connection, round_id: int, hashes: Collection[str]) -> dict[str, Row]:
    asked = ({"round": round_id, "hashes": page} for page in _pages(list(hashes)))
    return {row.text_hash: row for one in asked for row in connection.execute(_BY_HASH, one)}


def _pages(values: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (values[start : start + _LOOKUP_PAGE] for start in range(0, len(values), _LOOKUP_PAGE))


def by_issued_id(connection: sa.Connection, issued: str) -> Row | None:
    """The pair of an id from classify or from the review queue."""
    return connection.execute(
        _FACTS.where((pairs.c.feedback_id == issued) | (pairs.c.review_id == issued))
    ).first()


def by_reference(connection: sa.Connection, reference: str, task: str | None, *, to_label: bool) -> list[Row]:
    """Newest first, in every round."""
    query = _FACTS.join_from(tickets, pairs).where(tickets.c.reference == reference_hash(reference))
    if task:
        query = query.join(rounds).where(rounds.c.task == task)
    if to_label:
        query = query.where(tickets.c.may_label)
    return list(connection.execute(query.order_by(pairs.c.id.desc())))


def add_references(connection: sa.Connection, wanted: Mapping[tuple[str, int], bool]) -> None:
    """By reference and pair id: whether that ticket's feedback may label the pair."""
    if not wanted:
        return
    hashed = {(reference_hash(reference), pair_id): may for (reference, pair_id), may in wanted.items()}
    stored = connection.execute(sa.select(tickets).where(tickets.c.pair_id.in_({one for _, one in hashed})))
    known = {(row.reference, row.pair_id): row.may_label for row in stored}
    if new := hashed.keys() - known.keys():
        rows = [{"reference": one, "pair_id": pair, "may_label": hashed[one, pair]} for one, pair in new]
        connection.execute(tickets.insert(), rows)
    for reference, pair_id in (key for key, may in known.items() if hashed.get(key) and not may):
        named = (tickets.c.reference == reference) & (tickets.c.pair_id == pair_id)
        connection.execute(tickets.update().where(named).values(may_label=True))


def labelling_tickets(connection: sa.Connection, ids: Collection[int]) -> list[Row]:
    """A pair's id and a reference's hash, for each ticket whose feedback may label one of these."""
    query = sa.select(*tickets.c["pair_id", "reference"]).where(
        tickets.c.pair_id.in_(ids), tickets.c.may_label
    )
    return list(connection.execute(query)) if ids else []


def delete_references(connection: sa.Connection, ids: Collection[int]) -> None:
    connection.execute(tickets.delete().where(tickets.c.pair_id.in_(ids)))


def waiting(connection: sa.Connection, round_id: int) -> Iterator[Row]:
    """Those not yet in the log, in order."""
    # Most calls stop at the front pair, so the pages start small.
    after, most = 0, 2
    while True:
        page = connection.execute(_FRONT, {"round": round_id, "after": after, "most": most}).all()
        yield from page
        if len(page) < most:
            return
        after, most = page[-1].position, min(most * 8, 512)


def last_live_by(connection: sa.Connection, round_id: int, time: float) -> int:
    """The position of the last waiting request that had arrived by then, or 0."""
    query = sa.select(sa.func.max(pairs.c.position)).where(_OF_ROUND, _WAITS, pairs.c.live)
    return connection.scalar(query.where(pairs.c.arrived_at <= time), {"round": round_id}) or 0


def unsettled(connection: sa.Connection, round_id: int) -> tuple[int, int]:
    """How many are not yet in the log, and how many in it wait for a reviewer."""
    unlogged, in_review = connection.execute(_UNSETTLED, {"round": round_id}).one()
    return unlogged, in_review


def to_shadow(connection: sa.Connection, round_id: int, most: int) -> list[Row]:
    query = sa.select(*pairs.c["id", "text", "attempts", "min_score", "arrived_at"]).where(
        _OF_ROUND, _AWAITS_SHADOW
    )
    return list(connection.execute(query.order_by(pairs.c.position).limit(most), {"round": round_id}))


def with_shadow_work(connection: sa.Connection, round_ids: Collection[int]) -> set[int]:
    has_work = sa.exists().where(pairs.c.round_id == rounds.c.id, _AWAITS_SHADOW)
    return set(connection.scalars(sa.select(rounds.c.id).where(rounds.c.id.in_(round_ids), has_work)))


def overdue(connection: sa.Connection, round_id: int, cutoff: float) -> list[Row]:
    query = _FACTS.where(_OF_ROUND, _KEPT, pairs.c.arrived_at < cutoff).order_by(pairs.c.position)
    return list(connection.execute(query, {"round": round_id}))


def rounds_due(connection: sa.Connection, now: float) -> list[int]:
    """The open rounds that keep a text past its retention, or whose front pair is answered and old enough."""
    own = pairs.c.round_id == rounds.c.id
    expired = sa.exists().where(own, _KEPT, pairs.c.arrived_at < now - rounds.c.retention_days * 86400)
    old = pairs.c.arrived_at <= now - rounds.c.feedback_days * 86400
    ripe = (pairs.c.answers.is_not(None) | pairs.c.erased) & (
        pairs.c.coin.is_(None) | old | (pairs.c.arrived_at > now)
    )
    front = sa.select(ripe).where(own, _WAITS).order_by(pairs.c.position).limit(1).scalar_subquery()
    return list(
        connection.scalars(sa.select(rounds.c.id).where(rounds.c.closed_at.is_(None), expired | front))
    )


def accepted_as_served(connection: sa.Connection, round_id: int) -> list[Row]:
    same = pairs.c.accepted & ~pairs.c.blind
    return list(connection.execute(_FACTS.where(_OF_ROUND, _KEPT, same), {"round": round_id}))


def uploaded(connection: sa.Connection, round_id: int, length: int) -> list[Row]:
    """The uploaded rows among the log's first so many."""
    query = _FACTS.where(_OF_ROUND, ~pairs.c.live, pairs.c.seq <= length, pairs.c.answers.is_not(None))
    return list(connection.execute(query, {"round": round_id}))


def release_all(connection: sa.Connection, round_id: int) -> int:
    """Delete a closing round's texts. Returns how many pairs never reached its log."""
    note_deleted_text(connection)
    own = pairs.c.round_id == round_id
    # These have no feedback_id to answer for, so nothing of them is kept.
    unused = connection.execute(pairs.delete().where(own, _WAITS, ~pairs.c.live)).rowcount
    unused += connection.execute(pairs.update().where(own, _WAITS).values(status=UNUSED)).rowcount
    connection.execute(pairs.update().where(own, _KEPT).values(**NO_TEXT))
    return unused


def skip_mark(reviewer: str | None) -> str:
    """What `skipped_by` holds of each reviewer who could not label the text."""
    return f"{reference_hash(reviewer or '')[:12]};"


def _for_reviewer(
    round_ids: Collection[int], reviewer: str | None, lapsed: float = 0
) -> sa.ColumnElement[bool]:
    """Callers with no name cannot be told apart, so their skips from before `lapsed` are forgotten."""
    unskipped = ~pairs.c.skipped_by.contains(skip_mark(reviewer))
    offered = unskipped if reviewer else unskipped | (pairs.c.claimed_until < lapsed)
    return pairs.c.round_id.in_(round_ids) & _IN_REVIEW & offered


def _held_by(reviewer: str | None, now: float) -> sa.ColumnElement[bool]:
    return (pairs.c.claimed_by == reviewer) & (pairs.c.claimed_until > now) if reviewer else sa.false()


def claim(
    connection: sa.Connection,
    round_ids: Collection[int],
    most: int,
    reviewer: str | None,
    now: float,
    until: float,
) -> Sequence[Row]:
    """What this reviewer holds, then the oldest that no one does. None that they have skipped or handed back."""
    own = _held_by(reviewer, now)
    query = sa.select(pairs).where(_for_reviewer(round_ids, reviewer, now - (until - now)))
    query = query.where(own | (pairs.c.claimed_until <= now))
    query = query.order_by(sa.case((own, 0), else_=1), pairs.c.arrived_at, pairs.c.position).limit(most)
    found = connection.execute(query.with_for_update(skip_locked=True)).all()
    held = pairs.update().where(pairs.c.id.in_(row.id for row in found))
    connection.execute(held.values(claimed_by=reviewer, claimed_until=until))
    return found


def left_for(connection: sa.Connection, round_ids: Collection[int], reviewer: str | None) -> dict[int, int]:
    """By round, how many this reviewer could label, whoever holds them now."""
    query = sa.select(pairs.c.round_id, sa.func.count()).where(_for_reviewer(round_ids, reviewer))
    return dict(connection.execute(query.group_by(pairs.c.round_id)).all())


def review_origin(connection: sa.Connection, review_id: str) -> tuple[str, str] | None:
    query = sa.select(rounds.c.task, rounds.c.language).join_from(pairs, rounds)
    row = connection.execute(query.where(pairs.c.review_id == review_id)).first()
    return (row.task, row.language) if row else None


def hand_back(connection: sa.Connection, review_id: str, reviewer: str | None) -> None:
    mark, own = skip_mark(reviewer), pairs.c.claimed_by == reviewer
    unmarked = pairs.update().where(pairs.c.review_id == review_id, ~pairs.c.skipped_by.contains(mark))
    until = sa.case((own, database.now(connection)), else_=pairs.c.claimed_until)
    connection.execute(unmarked.values(skipped_by=pairs.c.skipped_by + mark, claimed_until=until))


def release_claims(connection: sa.Connection, reviewer: str, now: float) -> None:
    still_open = pairs.c.round_id.in_(sa.select(rounds.c.id).where(rounds.c.closed_at.is_(None)))
    # Waiting for rows that a closing round has locked, while holding others, could deadlock.
    held = sa.select(pairs.c.id).where(still_open, _IN_REVIEW, _held_by(reviewer, now))
    ids = connection.scalars(held.with_for_update(skip_locked=True)).all()
    connection.execute(pairs.update().where(pairs.c.id.in_(ids)).values(claimed_until=0.0))


@dataclass
class Backlog:
    labels: int = 0
    accepted: int = 0
    """Of `labels`, those whose feedback only accepted the served answer."""
    shadow: int = 0
    feedback: int = 0
    missing: int = 0
    oldest: float | None = None


def backlogs(connection: sa.Connection, round_ids: Collection[int]) -> dict[int, Backlog]:
    count, found = sa.func.count(), defaultdict[int, Backlog](Backlog)
    oldest = sa.func.min(pairs.c.arrived_at)

    def by_round(
        where: sa.ColumnElement[bool], *columns: sa.ColumnElement[Any]
    ) -> sa.Result[*tuple[Any, ...]]:
        query = sa.select(pairs.c.round_id, *columns).where(pairs.c.round_id.in_(round_ids), where)
        return connection.execute(query.group_by(pairs.c.round_id))

    for one, labels, accepted, since in by_round(_IN_REVIEW, count, count.filter(pairs.c.accepted), oldest):
        found[one] = Backlog(labels, accepted, oldest=since)
    for one, shadow, feedback, missing, since in by_round(
        pairs.c.status.in_([WAITING, MISSING]),
        count.filter(_AWAITS_SHADOW),
        count.filter(_WAITS, pairs.c.coin.is_not(None)),
        count.filter(pairs.c.status == MISSING, pairs.c.text_hash.is_not(None)),
        oldest.filter(_AWAITS_SHADOW),
    ):
        backlog = found[one]
        backlog.shadow, backlog.feedback, backlog.missing = shadow, feedback, missing
        backlog.oldest = min(filter(None, [backlog.oldest, since]), default=None)
    return found
