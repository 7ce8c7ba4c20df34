"""Each task's audit record: a SHA-256 chain over the entries' stored bytes."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from eroute.store.database import lock_globally, now
from eroute.store.tables import audit

GENESIS = "0" * 64


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def link(previous: str, body: str) -> str:
    return hashlib.sha256((previous + body).encode()).hexdigest()


def digest_of(value: Any) -> str:
    return link("", canonical(value))


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def head(connection: sa.Connection, task: str) -> tuple[int, str]:
    query = sa.select(audit.c.seq, audit.c.hash).where(audit.c.task == task).order_by(audit.c.seq.desc())
    last = connection.execute(query.limit(1)).first()
    return (last.seq, last.hash) if last else (0, GENESIS)


def record(connection: sa.Connection, task: str, action: str, **details: Any) -> None:
    lock_globally(connection)
    seq, previous = head(connection, task)
    entry = {"task": task, "seq": seq + 1, "action": action}
    body = canonical(entry | details | {"at": timestamp(now(connection))})
    connection.execute(audit.insert(), entry | {"body": body, "hash": link(previous, body)})


def entries(
    connection: sa.Connection, task: str, action: str | None = None, *, between: tuple[int, int] | None = None
) -> list[dict[str, Any]]:
    """Each entry's fields, with the `body` that they were read from and its `hash`."""
    query = sa.select(audit).where(audit.c.task == task).order_by(audit.c.seq)
    if action:
        query = query.where(audit.c.action == action)
    if between:
        query = query.where(audit.c.seq.between(*between))
    return [
        read_body(row.body) | {"seq": row.seq, "action": row.action, "body": row.body, "hash": row.hash}
        for row in connection.execute(query)
    ]


def read_body(body: str) -> dict[str, Any]:
    """No fields for a damaged body, so that verification can go on to name the entry."""
    try:
        return dict(json.loads(body))
    except (ValueError, TypeError):
        return {}
