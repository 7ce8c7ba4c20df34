"""The answers that each ticket was given, whether or not its messages were sampled."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from eroute.store.pairs import reference_hash
from eroute.store.tables import pairs, rounds, showings, tickets

_REPRIEVE_SECONDS = 86400


class Showing(NamedTuple):
    task: str
    reference: str
    message: str
    """Tells a ticket's messages apart, and is too short to name a text."""
    label: str
    seconds_kept: float

    @classmethod
    def of(cls, task: str, reference: str, text: str, label: str, seconds_kept: float) -> "Showing":
        return cls(task, reference_hash(reference), reference_hash(reference + text)[:6], label, seconds_kept)


class Shown(NamedTuple):
    labels: set[str]
    several_messages: bool


def insert(connection: sa.Connection, new: Sequence[Showing], now: float) -> None:
    rows = [
        {"task": task, "reference": reference, "message": message, "label": label, "expires_at": now + kept}
        for task, reference, message, label, kept in dict.fromkeys(new)
    ]
    connection.execute(showings.insert(), rows)


def to_ticket(connection: sa.Connection, task: str | None, reference: str) -> Shown:
    return _shown(connection, showings.c.task == task, showings.c.reference == reference_hash(reference))


def to_tickets_of(connection: sa.Connection, pair_id: int) -> Shown:
    """To any ticket that was sent with this pair's text."""
    task = sa.select(rounds.c.task).join_from(pairs, rounds).where(pairs.c.id == pair_id).scalar_subquery()
    own = sa.select(tickets.c.reference).where(tickets.c.pair_id == pair_id, tickets.c.may_label)
    return _shown(connection, showings.c.task == task, showings.c.reference.in_(own))


def _shown(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> Shown:
    rows = connection.execute(sa.select(*showings.c["reference", "message", "label"]).where(*where)).all()
    messages = {(row.reference, row.message) for row in rows}
    return Shown({row.label for row in rows}, len(messages) > len({row.reference for row in rows}))


def shown_otherwise(connection: sa.Connection, task: str, shown: Mapping[int, str]) -> set[int]:
    """Of these pairs, each with its answer, those with a ticket that was given another for the same message."""
    query = sa.select(tickets.c.pair_id, *showings.c["reference", "message", "label"])
    query = query.join_from(tickets, showings, showings.c.reference == tickets.c.reference)
    found: dict[tuple[int, str], set[tuple[str, str]]] = defaultdict(set)
    for row in connection.execute(
        query.where(showings.c.task == task, tickets.c.may_label, tickets.c.pair_id.in_(shown))
    ):
        found[row.pair_id, row.reference].add((row.message, row.label))
    return {
        pair_id
        for (pair_id, _), given in found.items()
        if len(given) > len(dict(given)) or shown[pair_id] not in dict(given).values()
    }


def any_due(connection: sa.Connection, time: float) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(showings.c.expires_at < time))))


def expire(connection: sa.Connection, time: float) -> None:
    """A ticket's stay for as long as its feedback could still count."""
    due = showings.c.expires_at < time
    in_open_round = sa.exists().where(
        tickets.c.reference == showings.c.reference,
        tickets.c.pair_id == pairs.c.id,
        pairs.c.round_id == rounds.c.id,
        rounds.c.closed_at.is_(None),
    )
    connection.execute(
        showings.update().where(due, in_open_round).values(expires_at=time + _REPRIEVE_SECONDS)
    )
    connection.execute(showings.delete().where(due))


def erase(connection: sa.Connection, task: str | None, reference: str) -> None:
    named = showings.delete().where(showings.c.reference == reference_hash(reference))
    connection.execute(named.where(showings.c.task == task) if task else named)
