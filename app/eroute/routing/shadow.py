"""The shadow worker: runs both paths on waiting pairs, behind the replies, a small slice at a time."""

import logging
import secrets
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

import sqlalchemy as sa

from eroute.errors import Unavailable
from eroute.inference.batching import Priority
from eroute.routing import lanes
from eroute.routing.book import RouteBook
from eroute.routing.evidence_log import AWAITS_SHADOW, WAITING, EvidenceLog
from eroute.routing.paths import Paths
from eroute.routing.rounds import Round
from eroute.store.tables import pairs

log = logging.getLogger(__name__)

SLICE = 16
# A lease only saves replicas from doing the same work. Answers are stored once whoever holds it.
LEASE_SECONDS = 15.0
_POLL_SECONDS = 1.0
# Switching between local models may mean loading one, so a round keeps its turn for a while.
_SLICES_A_TURN = 4

_HAS_WORK = sa.select(
    sa.exists().where(pairs.c.round_id == sa.bindparam("round"), pairs.c.status == WAITING, AWAITS_SHADOW)
)


class ShadowWorker:
    def __init__(self, book: RouteBook, paths: Mapping[str, Paths]) -> None:
        self._book, self._paths = book, paths
        self._owner = secrets.token_hex(8)
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        # Local models share the CPUs and so one thread. Any other translator may be slow alone.
        self._crews: dict[str | None, list[tuple[str, str]]] = defaultdict(list)
        for task, plan in book.plans.items():
            for language, choice in plan.translators.items():
                self._crews[None if choice.heavy else choice.key].append((task, language))
        self._alarms = {crew: threading.Event() for crew in self._crews}
        self._alarm_of = {route: self._alarms[crew] for crew, all in self._crews.items() for route in all}

    def start(self) -> None:
        for crew in self._crews:
            self._threads.append(threading.Thread(target=self._run, args=[crew], name="shadow", daemon=True))
            self._threads[-1].start()

    def wake(self, task: str, language: str) -> None:
        self._alarm_of[task, language].set()

    def stop(self) -> None:
        self._stopping.set()
        for alarm in self._alarms.values():
            alarm.set()

    def join(self) -> None:
        for thread in self._threads:
            thread.join(2)

    def has_work(self, open_round: Round) -> bool:
        with self._book.database.read() as connection:
            return bool(connection.scalar(_HAS_WORK, {"round": open_round.id}))

    def work_on(self, open_round: Round, most: int, priority: Priority) -> int:
        """Shadow one slice and count what it makes ready. Returns its size: 0 if another worker has the round.

        An outage raises Unavailable, and leaves every pair in its place.
        """
        paths, database = self._paths[open_round.task], self._book.database
        paths.translators[open_round.language].slot.load()
        with database.write() as connection:
            evidence = EvidenceLog(connection, open_round.id)
            if evidence.round.lease_owner != self._owner and evidence.round.lease_until > evidence.now:
                return 0
            waiting = lanes.next_to_shadow(evidence, most)
            if not waiting:
                return 0
            evidence.set(lease_owner=self._owner, lease_until=evidence.now + LEASE_SECONDS)
        answers: dict[int, lanes.Answers | None] = {}
        try:
            both = _answer(paths, [pair.text for pair in waiting], open_round.language, priority)
            answers = {pair.id: answer for pair, answer in zip(waiting, both, strict=True)}
        finally:
            with database.write() as connection:
                evidence = EvidenceLog(connection, open_round.id)
                lanes.add_answers(evidence, answers)
                if evidence.round.lease_owner == self._owner:
                    evidence.set(lease_until=0.0)
        if not evidence.round.is_open:
            self._book.refresh()
        return len(waiting)

    def _run(self, crew: str | None) -> None:
        alarm = self._alarms[crew]
        # Loading each translator now shows a broken one before any traffic does.
        for task, language in self._crews[crew]:
            channel = self._paths[task].translators[language]
            if self._book.routes[task][language].collecting and not self._stopping.is_set():
                with suppress(Unavailable):
                    channel.slot.load()
        while not self._stopping.is_set():
            alarm.clear()
            if not sum(self._take_turn(task, language) for task, language in self._crews[crew]):
                alarm.wait(_POLL_SECONDS)

    def _take_turn(self, task: str, language: str) -> int:
        open_round = self._book.routes[task][language].collecting
        if open_round is None or self._paths[task].translators[language].resting:
            return 0
        done = 0
        try:
            for _ in range(_SLICES_A_TURN):
                if self._stopping.is_set() or not self.has_work(open_round):
                    break
                done += self.work_on(open_round, SLICE, Priority.SHADOW)
        except Unavailable:
            pass  # whatever is down has logged why, and the routes view shows it
        except Exception:
            log.exception("Shadow work on %s of %s failed", language, task)
        return done


def _answer(
    paths: Paths, texts: Sequence[str], language: str, priority: Priority
) -> list[lanes.Answers | None]:
    translated = paths.translated(texts, language, priority)
    return [
        None
        if translation.problem == "missing"
        # What cannot be translated is served directly, so that is the translate path's answer too.
        else lanes.Answers(direct, paths.direct.label_of(scores) if scores else direct)
        for direct, (translation, scores) in zip(
            paths.direct.predict(texts, priority), translated, strict=True
        )
    ]
