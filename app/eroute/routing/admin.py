"""What an admin may do to a route. Each action goes on the audit record with who and why."""

from collections.abc import Sequence
from contextlib import suppress

import sqlalchemy as sa

from eroute.errors import Conflict
from eroute.routing.book import Route, RouteBook, route_of
from eroute.routing.evidence_log import EvidenceLog
from eroute.routing.rounds import Round, history, open_round
from eroute.schemas import PathName
from eroute.stats.decision import Decision
from eroute.store import audit


def freeze(book: RouteBook, task: str, languages: Sequence[str] | None, *, who: str, why: str) -> None:
    """End discovery and any watch. Undecided languages stay direct, and decided ones are left as they are."""
    book.refresh()
    routes = (
        book.routes[task].values() if languages is None else [book.current(task, one) for one in languages]
    )
    for route in routes:
        if route.collecting:
            with book.database.write() as connection:
                log = EvidenceLog(connection, route.collecting.id)
                if log.round.is_open:
                    log.close(None if route.watches else Decision("direct", "admin"), who=who, why=why)
    book.refresh()


def override(book: RouteBook, task: str, language: str, path: PathName | None, *, who: str, why: str) -> None:
    """Serve `path` whatever the evidence, in this round and later ones. None lifts the override."""
    declared = book.current(task, language).round.language
    with book.database.write() as connection:
        audit.record(connection, task, "override", language=declared, path=path, who=who, why=why)
    book.refresh()


def reopen(book: RouteBook, task: str, language: str, *, who: str, why: str) -> None:
    """Start again with an empty log, serving the present path until the new round is decided."""
    seen = book.current(task, language)
    with book.database.write() as connection:
        route = _lock(connection, seen)
        if route.collecting:
            log = EvidenceLog(connection, route.collecting.id)
            if log.round.is_open:
                log.close(None, who=who, why=why)
        _follow(book, connection, route.round, watch=False, who=who, why=why)
    book.refresh()


def watch(book: RouteBook, task: str, language: str, *, who: str, why: str) -> None:
    _watch(book, book.current(task, language), who=who, why=why)


def start_scheduled_watches(book: RouteBook, now: float) -> None:
    for route in book:
        days = book.plans[route.round.task].task.watch_every_days
        last_closed = (route.watches[-1] if route.watches else route.round).closed_at
        if days and last_closed and now >= last_closed + days * 86400:
            # Every replica tries, and one is first.
            with suppress(Conflict):
                _watch(book, route, who="schedule", why=f"Watched every {days:g} days")


def _watch(book: RouteBook, seen: Route, *, who: str, why: str) -> None:
    with book.database.write() as connection:
        route = _lock(connection, seen)
        if route.collecting:
            doing = "is still discovering" if route.round.is_open else "is being watched already"
            raise Conflict(
                f"{route.round.language} {doing}.", field="language", hint="Wait for its decision."
            )
        _follow(book, connection, route.round, watch=True, who=who, why=why)
    book.refresh()


def _lock(connection: sa.Connection, seen: Route) -> Route:
    """Lock the route's round, and make sure that no round was opened since `seen` was read."""
    locked = EvidenceLog(connection, seen.round.id).round
    route = route_of(history(connection, locked.task, locked.language), locked.fingerprint)
    if route is None or route.round.id != locked.id or len(route.watches) != len(seen.watches):
        raise Conflict("Someone else has just changed this route.", hint="Look at it again.")
    return route


def _follow(
    book: RouteBook, connection: sa.Connection, after: Round, *, watch: bool, who: str, why: str
) -> None:
    days = book.plans[after.task].task.retention_days
    open_round(
        connection,
        after.task,
        after.language,
        after.settings,
        retention_days=days,
        after=after,
        watch=watch,
        who=who,
        why=why,
    )
