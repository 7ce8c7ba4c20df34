"""Shadow work: runs every path on a slice of a round's waiting pairs, and stores their answers."""

import secrets
from collections.abc import Sequence

from eroute.evidence.answers import MOST_ATTEMPTS, Shadowed, add_shadowed, hold_revisions
from eroute.evidence.log import Ledger
from eroute.evidence.routes import Route
from eroute.inference.batching import Priority
from eroute.inference.translators.queue import HUNG_AFTER
from eroute.paths.base import Answer, Call
from eroute.paths.fallback import answer_with
from eroute.paths.waiting import Waiter
from eroute.serving.table import RouteTable
from eroute.stats.pairs import NO_ANSWER
from eroute.store import pairs
from eroute.store.rounds import Round

# A lease only saves replicas from doing the same work. Answers are stored once whoever holds it.
LEASE_SECONDS = 15.0


class Shadow:
    def __init__(self, ledger: Ledger, table: RouteTable, waiter: Waiter) -> None:
        self._ledger, self._table, self._waiter = ledger, table, waiter
        self._owner = secrets.token_hex(8)

    def with_work(self, routes: Sequence[Route]) -> list[Route]:
        collecting = {route.collecting.id: route for route in routes if route.collecting}
        if not collecting:
            return []
        with self._ledger.database.read() as connection:
            found = pairs.with_shadow_work(connection, collecting)
        return [route for round_id, route in collecting.items() if round_id in found]

    def work_on(self, route: Route, most: int, priority: Priority) -> int:
        """Shadow one slice and count what it makes ready. Returns its size: 0 if another worker has the round.

        An outage raises Unavailable, and leaves every unanswered pair in its place.
        """
        one, paths = route.collecting, self._table.every_path(route)
        if one is None:
            return 0
        self._table.paths[one.task].load(paths)
        if not (waiting := self._lease(one, most)):
            return 0
        used = {role: held for path in paths for role, held in path.revisions.items() if held is not None}
        shadowed: dict[int, Shadowed] = {}
        attempts: dict[int, dict[str, int]] = {}
        try:
            answers = self._waiter.wait(self._answer(one, waiting, Call(priority, HUNG_AFTER)))
            failed = [row for row, got in zip(waiting, answers, strict=True) if _failing(got)]
            shadowed = {
                row.id: self._shadowed(one, row, got) for row, got in zip(waiting, answers, strict=True)
            }
            given_up = {row.id: shadowed.pop(row.id) for row in failed}
            for index in {index for got in answers for index in _failing(got)}:
                paths[index].check()
            # The paths work, so these texts are to blame, or their company.
            attempts = {row.id: {"attempts": row.attempts + 1} for row in failed}
            shadowed |= {row.id: given_up[row.id] for row in failed if row.attempts >= MOST_ATTEMPTS}
        finally:
            with self._ledger.open(one.id) as log:
                pairs.update(log.connection, attempts)
                if shadowed and hold_revisions(log, used):
                    add_shadowed(log, shadowed)
                if log.round.lease_owner == self._owner:
                    log.set(lease_until=0.0)
        if log.round.routing != one.routing:
            self._table.refresh()
        return len(waiting)

    def _lease(self, one: Round, most: int) -> list[pairs.Row]:
        with self._ledger.open(one.id) as log:
            if log.round.lease_owner != self._owner and log.round.lease_until > log.now:
                return []
            if waiting := pairs.to_shadow(log.connection, one.id, most):
                log.set(lease_owner=self._owner, lease_until=log.now + LEASE_SECONDS)
        # After a failure a text goes alone, so that it neither takes others with it nor is blamed for them.
        return waiting[:1] if waiting and waiting[0].attempts else waiting

    async def _answer(self, one: Round, waiting: Sequence[pairs.Row], call: Call) -> list[tuple[Answer, ...]]:
        """For each text, each path's answer as it would be served, its fallback included."""
        texts = [row.text for row in waiting]
        chains = (self._table.chain(one.task, one.language, name) for name in one.standing.paths)
        return list(zip(*[await answer_with(chain, texts, call) for chain in chains], strict=True))

    def _shadowed(self, one: Round, row: pairs.Row, answers: Sequence[Answer]) -> Shadowed:
        if any(answer.failure and answer.failure.reason == "missing" for answer in answers):
            return Shadowed(None)
        labels = self._table.paths[one.task].spec.labels
        unsure = {answer.is_unsure(row.min_score, one.language) for answer in answers}
        given: list[str] = []
        places = {name: place for place, name in enumerate(one.standing.paths)}
        for answer in answers:
            # The failure may pass, or a path between this one and its fallback be proved and stand in.
            open_to = given[places.get(answer.path, 0) :]
            is_unknown = (answer.failure and answer.failure.outage) or len(set(open_to)) > 1
            given.append(NO_ANSWER if is_unknown else labels[answer.best])
        return Shadowed(given, unsure.pop() if len(unsure) == 1 else None)


def _failing(answers: Sequence[Answer]) -> list[int]:
    """The paths that might answer this text another time."""
    return [index for index, answer in enumerate(answers) if answer.failure and answer.failure.outage]
