"""Read-only views of a task: its routes, a round's trajectory, and the policy."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import sqlalchemy as sa

from eroute.errors import NotFound
from eroute.routing import explanations
from eroute.routing.book import Route, RouteBook
from eroute.routing.evidence_log import AWAITS_LABEL, AWAITS_SHADOW, MISSING, WAITING
from eroute.routing.lanes import LIVE_BACKLOG
from eroute.routing.rounds import Round, history
from eroute.routing.serving import routeless_state
from eroute.schemas import Evidence, Gain, Point, Policy, PolicyRoute, RouteView, Trajectory, Watch
from eroute.stats.decision import Tally
from eroute.store import audit
from eroute.store.database import now
from eroute.store.tables import pairs


@dataclass
class _Backlog:
    labels: int = 0
    shadow: int = 0
    missing: int = 0
    live: int = 0
    stalled_seconds: float = 0.0


def _backlogs(connection: sa.Connection, shown: Collection[Round]) -> dict[int, _Backlog]:
    count, waiting = sa.func.count(), pairs.c.status == WAITING
    query = sa.select(
        pairs.c.round_id,
        count.filter(waiting, AWAITS_LABEL),
        count.filter(waiting, AWAITS_SHADOW),
        count.filter(pairs.c.status == MISSING, pairs.c.text_hash.is_not(None)),
        count.filter(waiting, pairs.c.lane == "live"),
        sa.func.min(pairs.c.arrived_at).filter(waiting),
    )
    advanced = {one.id: one.advanced_at for one in shown}
    query = query.where(pairs.c.round_id.in_(advanced), pairs.c.status.in_([WAITING, MISSING]))
    time = now(connection)
    found: dict[int, _Backlog] = defaultdict(_Backlog)
    for round_id, labels, shadow, missing, live, oldest in connection.execute(
        query.group_by(pairs.c.round_id)
    ):
        stalled = max(0.0, time - max(oldest, advanced[round_id])) if oldest else 0.0
        found[round_id] = _Backlog(labels, shadow, missing, live, round(stalled, 1))
    return found


@lru_cache(maxsize=1024)
def _gain(tally: Tally) -> Gain | None:
    if not tally.pairs:
        return None
    low, high = tally.gain_interval()
    return Gain(
        estimate=(tally.fixes - tally.regressions) / tally.pairs, low=round(low, 4), high=round(high, 4)
    )


def _evidence(one: Round, backlog: _Backlog) -> Evidence:
    tally = one.tally
    return Evidence(
        round=one.number,
        reason=one.reason,
        pairs=tally.pairs,
        fixes=tally.fixes,
        regressions=tally.regressions,
        skips=tally.skips,
        log_e=one.rule.log_e(tally),
        log_e_direct=one.rule.log_e(tally, "direct"),
        threshold=one.rule.threshold,
        crossed_at=tally.discordant if one.crossed else None,
        gain=_gain(tally),
        awaiting_labels=backlog.labels,
        awaiting_shadow=backlog.shadow,
        missing_translations=backlog.missing,
        paused=backlog.live >= LIVE_BACKLOG,
        stalled_seconds=backlog.stalled_seconds,
    )


def route_views(
    book: RouteBook,
    task: str,
    translator_error: Callable[[str], str | None] = lambda _: None,
    *,
    with_backlog: bool = True,
) -> list[RouteView]:
    """Every declared language, from the snapshot. Only the backlog needs the database."""
    plan, routes = book.plans[task], book.routes[task]
    backlogs: dict[int, _Backlog] = defaultdict(_Backlog)
    if with_backlog:
        with book.database.read() as connection:
            backlogs = _backlogs(
                connection, [one for r in routes.values() for one in (r.round, *r.watches[-1:])]
            )
    views = []
    for language in plan.task.languages:
        if route := routes.get(language):
            view = _view(route, backlogs)
            if route.collecting or route.path == "translate":
                view.translator_error = translator_error(language)
        else:
            state = routeless_state(language, declared=True)
            view = RouteView(language=language, state=state, path="direct", threshold=plan.task.threshold)
        view.translator = choice.title if (choice := plan.translators.get(language)) else None
        view.explanation = explanations.why_it_stands(view, plan.task.min_gain)
        view.waiting_for = explanations.what_it_waits_for(view)
        views.append(view)
    return views


def _view(route: Route, backlogs: dict[int, _Backlog]) -> RouteView:
    current = route.round
    view = RouteView(
        **dict(_evidence(current, backlogs[current.id])),
        language=current.language,
        state=route.state,
        path=route.path,
        inherited=current.is_open and current.inherited_path is not None and not route.override,
        backed_by_evidence=current.crossed and not route.override,
        override=route.override,
        alarm=route.alarm,
    )
    for last in route.watches[-1:]:
        view.watch = Watch(**dict(_evidence(last, backlogs[last.id])), open=last.is_open, path=last.path)
    return view


def trajectory(book: RouteBook, task: str, language: str, number: int | None = None) -> Trajectory:
    """Of the current round, or of any earlier round or watch by its number."""
    current = book.current(task, language).round
    with book.database.read(consistent=True) as connection:
        past = {one.number: one for one in history(connection, task, current.language)}
        shown = past.get(number or current.number)
        if shown is None:
            raise NotFound(f"There is no round {number}.", field="round", hint=f"The last is {len(past)}.")
        return read_trajectory(connection, shown)


def read_trajectory(connection: sa.Connection, shown: Round, most: int | None = None) -> Trajectory:
    """With `most`, only that many points, evenly spaced and ending with the last."""
    last = shown.tally.pairs + shown.tally.skips
    query = sa.select(pairs.c.seq, pairs.c.outcome, pairs.c.charge).where(
        pairs.c.round_id == shown.id,
        pairs.c.seq <= last,
        (pairs.c.outcome != "concordant") | (pairs.c.seq == last),
    )
    return Trajectory(
        language=shown.language,
        round=shown.number,
        path=shown.path,
        threshold=shown.rule.threshold,
        crossed_at=shown.tally.discordant if shown.crossed else None,
        points=list(_points(shown, connection.execute(query.order_by(pairs.c.seq)).all(), most)),
    )


def _points(shown: Round, rows: Sequence[tuple[int, str, int]], most: int | None) -> Iterable[Point]:
    stride = math.ceil(len(rows) / most) if most else 1
    seen = {"fix": 0, "regression": 0, "concordant": 0, "skip": 0}
    for number, (seq, outcome, charge) in enumerate(rows, 1):
        seen[outcome] += 1
        if (len(rows) - number) % stride:
            continue
        fixes, regressions, skips = seen["fix"], seen["regression"], seen["skip"]
        tally = Tally(fixes, regressions, seq - fixes - regressions - skips, skips, charge)
        yield Point(
            pairs=tally.pairs,
            discordant=tally.discordant,
            outcome=outcome,
            charge=charge,
            log_e=shown.rule.log_e(tally),
            log_e_direct=shown.rule.log_e(tally, "direct"),
        )


def policy(book: RouteBook, task: str) -> Policy:
    book.refresh()
    with book.database.read() as connection:
        _, head = audit.head(connection, task)
    routes = book.routes[task]
    entries = []
    for view in route_views(book, task):
        entry = PolicyRoute.model_validate(dict(view) | {"evidence": None})
        if route := routes.get(view.language):
            current = route.round
            entry.evidence = Evidence.model_validate(dict(view))
            entry.frozen_at = audit.timestamp(current.closed_at) if current.closed_at else None
            entry.fingerprint, entry.log_digest = current.fingerprint, current.log_digest
            entry.settings, entry.revisions = dict(current.settings), dict(current.revisions)
        entries.append(entry)
    return Policy(
        task=task,
        frozen=all(entry.state != "discovering" for entry in entries),
        guarantee=explanations.guarantee(book.plans[task].task),
        audit_head=head,
        routes=entries,
    )
