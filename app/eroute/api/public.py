"""Classify and feedback."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from eroute import limits
from eroute.api.access import Calling
from eroute.api.bodies import takes
from eroute.requests import BatchRequest, ClassifyRequest, FeedbackRequest, Item, Options
from eroute.router import Router
from eroute.schemas import BatchResult, Classification, FeedbackResult

_WATCHED_AFTER_SECONDS = 0.25


def json_reply(reply: BaseModel) -> Response:
    """Skips FastAPI's second validation of what eroute has just built."""
    return Response(reply.model_dump_json(), media_type="application/json")


async def _in_turns(results: Sequence[Classification]) -> AsyncIterator[str]:
    """A BatchResult's JSON, which can run to tens of megabytes."""
    step = limits.SCORES_A_TURN // len(results[0].scores) + 1
    for start in range(0, len(results), step):
        opening = "," if start else '{"results":['
        yield opening + ",".join(one.model_dump_json() for one in results[start : start + step])
        await asyncio.sleep(0)
    yield "]}"


def example(**value: Any) -> Any:
    return Body(openapi_examples={"example": {"value": value}})


def public_endpoints(router: Router) -> APIRouter:
    endpoints = APIRouter(tags=["classify"])
    first = router.for_task(router.tasks[0]).spec
    text = {"text": "Mein Paket ist nicht angekommen.", "language": "de", "reference": "ticket-1"}
    exploring = {name for name in router.tasks if router.for_task(name).spec.task.explore}

    async def answer(request: Request, options: Options, items: Sequence[Item]) -> list[Classification]:
        try:
            async with asyncio.timeout(None) as scope:
                watch = _CallerWatch(request, scope, at_once=(options.task or first.name) in exploring)
                try:
                    return [one.reply for one in await router.answer(items, options)]
                finally:
                    watch.pending.cancel()
        except TimeoutError:
            raise ClientDisconnect from None

    @endpoints.post("/v1/classify", response_model=Classification)
    @takes(limits.BODY_BYTES)
    async def classify(
        request: Request, body: Annotated[ClassifyRequest, example(task=first.name, **text)]
    ) -> Response:
        """Label one text, by the path that its language's route says."""
        return json_reply((await answer(request, body, [body]))[0])

    @endpoints.post("/v1/classify/batch", response_model=BatchResult)
    @takes(limits.BODY_BYTES)
    async def classify_batch(
        request: Request,
        body: Annotated[BatchRequest, example(task=first.name, items=[text, {"text": "Where is my order?"}])],
    ) -> Response:
        """Label many texts, in any mix of languages. Results come in the same order."""
        results = await answer(request, body, body.items)
        if sum(len(one.scores) for one in results) > limits.SCORES_A_TURN:
            return StreamingResponse(_in_turns(results), media_type="application/json")
        return json_reply(BatchResult(results=results))

    @endpoints.post("/v1/feedback")
    @takes(limits.BODY_BYTES)
    def feedback(
        caller: Calling,
        body: Annotated[
            FeedbackRequest, example(task=first.name, reference="ticket-1", label=first.labels[0])
        ],
    ) -> FeedbackResult:
        """Give a text's true label. It can be corrected while its round is open."""
        return caller.give_feedback(router.for_task(None if body.feedback_id else body.task), body)

    return endpoints


class _CallerWatch:
    """Ends a request whose caller has gone. Most are answered before that is worth a task.

    Where a coin picks the path it is watched `at_once`, or the slower path's unseen answers would pass for served.
    """

    def __init__(self, request: Request, scope: asyncio.Timeout, *, at_once: bool) -> None:
        self._request, self._scope = request, scope
        timer = asyncio.get_running_loop().call_later(0 if at_once else _WATCHED_AFTER_SECONDS, self._begin)
        self.pending: asyncio.TimerHandle | asyncio.Task[None] = timer

    def _begin(self) -> None:
        self.pending = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        # The body has been read, so the only message left is the disconnect.
        await self._request.receive()
        self._scope.reschedule(0)
