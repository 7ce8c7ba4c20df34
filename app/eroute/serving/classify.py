"""Answers classify requests from the snapshot of the routes."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from eroute import limits
from eroute.config.spec import TaskSpec
from eroute.errors import Unavailable
from eroute.evidence.answers import Served
from eroute.evidence.routes import Route
from eroute.evidence.sampling import Place, Sample, is_sampled, message_reference, toss
from eroute.evidence.showings import Showings
from eroute.inference.batching import Priority
from eroute.paths.base import Answer, Call
from eroute.paths.fallback import answer_with
from eroute.paths.reading import Read, is_quick
from eroute.requests import Item, Options
from eroute.schemas import Classification, State
from eroute.serving.counters import Counters
from eroute.serving.recorder import Recorder, SampledRequest
from eroute.serving.table import Chain, RouteTable
from eroute.store.rounds import Round
from eroute.text.languages import parse_language

_LIVE_ITEMS = 8


class Classified(NamedTuple):
    reply: Classification
    translation: str | None
    read: str
    """What the paths were given."""


@dataclass(slots=True)
class _Placed:
    """An item, with where it goes."""

    item: Item
    read: Read
    language: str | None
    declared: str | None
    state: State
    route: Route | None
    chain: Chain = ()
    sampled_for: Round | None = None
    coin: int | None = None
    message_reference: str | None = None
    place: Place | None = None

    def sample(self, min_score: float | None) -> Sample:
        may_add = self.coin is not None or not (self.route and self.route.explores)
        told = self.item.reference, self.coin, may_add, min_score
        return Sample(self.read.text, *told, self.read.whole, self.message_reference)


class Serving:
    def __init__(self, table: RouteTable, recorder: Recorder, showings: Showings, counters: Counters) -> None:
        self._table, self._recorder, self._showings, self._counters = table, recorder, showings, counters
        self.undeclared: Mapping[str, Counter[str]] = {task: Counter() for task in table.paths}

    async def classify(
        self, task: str, items: Sequence[Item], options: Options, *, live: bool, hurried: bool = False
    ) -> list[Classified]:
        """Unless `live`, it adds no evidence, counts nothing, and has no deadline if not `hurried`."""
        spec, started = self._table.paths[task].spec, time.perf_counter()
        priority = Priority.LIVE if len(items) <= _LIVE_ITEMS else Priority.BULK
        read = await self._table.paths[task].reader.read(items, priority)
        if is_quick(items, priority):
            placed = self._place_all(spec, items, read, live)
        else:
            placed = await asyncio.to_thread(self._place_all, spec, items, read, live)
        deadline = spec.task.translate_timeout if live or hurried else None
        min_score = spec.task.min_score if options.min_score is None else options.min_score
        storing = await self._reserve(task, placed, min_score) if live else 0.0
        try:
            answers = await _answer(placed, Call(priority, deadline, is_request=True))
        except Unavailable:
            await self._withdraw(placed)
            raise
        replies, a_turn = [], limits.SCORES_A_TURN // len(spec.labels) + 1
        for both in zip(placed, answers, strict=True):
            replies.append(_reply(spec, *both, options.top_k, min_score))
            if len(replies) % a_turn == 0:
                await asyncio.sleep(0)
        if live:
            self._note_showings(spec, placed, replies)
            await self._record(placed, answers, replies, storing)
            self._count(task, placed, answers, time.perf_counter() - started)
        done = zip(replies, answers, read, strict=True)
        return [Classified(reply, answer.translation, one.text) for reply, answer, one in done]

    def _place_all(
        self, spec: TaskSpec, items: Sequence[Item], read: Sequence[Read], live: bool
    ) -> list[_Placed]:
        routes, sampling = self._table.routes[spec.name], live and self._recorder.is_taking
        placed = [_find_route(spec, routes, *both) for both in zip(items, read, strict=True)]
        for one in placed:
            route, text = one.route, one.read.text
            path = route.path if route else self._table.paths[spec.name].without_route(one.declared)
            if sampling and route and route.collecting and is_sampled(spec, text):
                one.sampled_for = route.collecting
                if one.item.text != text:
                    one.message_reference = message_reference(one.item.text)
                if route.explores and self._can_explore(route):
                    one.coin = toss(route.round, text)
            one.chain = self._table.chain(spec.name, one.declared, path)
        return placed

    def _can_explore(self, route: Route) -> bool:
        """The coin is fair only while every side of it can answer."""
        paths = self._table.every_path(route)[: len(route.round.standing.explored)]
        return all(model.value for path in paths for model in path.models)

    async def _reserve(self, task: str, placed: Sequence[_Placed], min_score: float | None) -> float:
        """Before any answer, or quick ones would come first in the log and take its last places. Returns seconds."""
        if not (groups := _by_round(placed)):
            return 0.0
        started = time.perf_counter()
        asked = [SampledRequest(into, [placed[i].sample(min_score) for i in own]) for into, own in groups]
        for (into, own), places in zip(groups, await self._recorder.record(asked), strict=True):
            for one, place in zip((placed[index] for index in own), places or [None] * len(own), strict=True):
                if place and one.coin is not None:
                    one.chain = self._table.chain(task, one.declared, into.standing.paths[one.coin])
                if place and place.feedback_id:
                    one.place = place
                else:
                    one.sampled_for = None
        return time.perf_counter() - started

    async def _withdraw(self, placed: Sequence[_Placed]) -> None:
        """Not where a path fell back first, since then the text itself may be why it was refused."""
        placed = [one for one in placed if len(one.chain) == 1]
        places = ((into, filter(None, (placed[i].place for i in own))) for into, own in _by_round(placed))
        await self._recorder.record([SampledRequest(into, refused=list(own)) for into, own in places])

    def _note_showings(
        self, spec: TaskSpec, placed: Sequence[_Placed], replies: Sequence[Classification]
    ) -> None:
        """Whatever the route or the config, since a ticket's later message may be sampled under another."""
        days = max(spec.task.retention_days, spec.task.feedback_days)
        for one, reply in zip(placed, replies, strict=True):
            if one.item.reference:
                self._showings.add(spec.name, one.item.reference, one.read.text, reply.label, days)

    async def _record(
        self,
        placed: Sequence[_Placed],
        answers: Sequence[Answer],
        replies: Sequence[Classification],
        storing: float,
    ) -> None:
        if not (groups := _by_round(placed)):
            return

        def served(index: int) -> Served:
            one, reply, failure = placed[index], replies[index], answers[index].failure
            assert one.place
            coin = None if failure and failure.outage else one.coin
            return Served(one.place.pair_id, reply.label, reply.unsure, coin)

        started = time.perf_counter()
        asked = [SampledRequest(into, served=list(map(served, own))) for into, own in groups]
        for (_, own), stored in zip(groups, await self._recorder.record(asked), strict=True):
            for index in own:
                # Or accepting an answer that was never stored could pass for a correction.
                if stored is not None and (place := placed[index].place):
                    replies[index].feedback_id = place.feedback_id
                answers[index].seconds["store"] = storing + time.perf_counter() - started

    def _count(self, task: str, placed: Sequence[_Placed], answers: Sequence[Answer], seconds: float) -> None:
        for one, answer in zip(placed, answers, strict=True):
            answer.seconds["total"] = seconds
            fallback = answer.failure.reason if answer.failure else None
            self._counters.answered(task, one.declared, answer.path, fallback, answer.seconds)
            if one.state == "undeclared":
                # By code, so that made-up tags cannot grow this without bound.
                parsed = parse_language(str(one.language))
                self.undeclared[task][parsed.code if parsed else "unknown"] += 1


def _by_round(placed: Sequence[_Placed]) -> list[tuple[Round, list[int]]]:
    """Which of them are sampled for each round."""
    groups: dict[int, tuple[Round, list[int]]] = {}
    for index, one in enumerate(placed):
        if into := one.sampled_for:
            groups.setdefault(into.id, (into, []))[1].append(index)
    return list(groups.values())


def _find_route(spec: TaskSpec, routes: Mapping[str, Route], item: Item, read: Read) -> _Placed:
    written = item.language or spec.detector.detect(read.text)
    if written is None:
        return _Placed(item, read, None, None, "unsure_language", None)
    declared = spec.languages.find(written)
    route = routes.get(declared or "")
    state = route.state if route else spec.routeless_state(declared or written)
    return _Placed(item, read, declared or written, declared, state, route)


async def _answer(placed: Sequence[_Placed], call: Call) -> list[Answer]:
    groups: dict[Chain, list[int]] = defaultdict(list)
    for index, one in enumerate(placed):
        groups[one.chain].append(index)
    jobs = [
        answer_with(chain, [placed[i].read.text for i in indexes], call) for chain, indexes in groups.items()
    ]
    if len(jobs) == 1:
        return await jobs[0]
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        results = await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
    answers = {
        i: one for both in zip(groups.values(), results, strict=True) for i, one in zip(*both, strict=True)
    }
    return [answers[index] for index in range(len(placed))]


def _reply(
    spec: TaskSpec, one: _Placed, answer: Answer, top_k: int | None, min_score: float | None
) -> Classification:
    best = (-answer.scores).argsort(kind="stable")[:top_k]
    scores = answer.scores[best].astype(float).clip(-1, 1).round(4).tolist()
    return Classification(
        label=spec.labels[best[0]],
        score=scores[0],
        scores=dict(zip([spec.labels[index] for index in best.tolist()], scores, strict=True)),
        confidence=answer.confidence(one.language),
        unsure=answer.is_unsure(min_score, one.language),
        language=one.language,
        detected=not one.item.language,
        path=answer.path,
        state=one.state,
        round=one.route.round.number if one.route else None,
        fallback=answer.failure.reason if answer.failure else None,
        truncated=answer.truncated or one.read.truncated,
        feedback_id=None,
    )
