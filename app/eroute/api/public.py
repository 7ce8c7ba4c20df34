"""Classify and feedback."""

import asyncio
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from eroute.api.metrics import Metrics
from eroute.api.requests import BatchRequest, ClassifyRequest, FeedbackRequest, Item, Options
from eroute.routing.feedback import Verdict
from eroute.routing.service import Service
from eroute.schemas import BatchResult, Classification, FeedbackResult


def json_reply(reply: BaseModel) -> Response:
    """Skips FastAPI's second validation of what eroute has just built."""
    return Response(reply.model_dump_json(), media_type="application/json")


def example(**value: Any) -> Any:
    return Body(openapi_examples={"example": {"value": value}})


def public_routes(service: Service, metrics: Metrics) -> APIRouter:
    router = APIRouter(tags=["classify"])
    first = next(iter(service.plans.values()))
    text = {"text": "Mein Paket ist nicht angekommen.", "language": "de", "reference": "ticket-1"}

    async def answer(request: Request, options: Options, items: Sequence[Item]) -> list[Classification]:
        plan = service.plans[service.config.task_name(options.task or None)]
        try:
            async with asyncio.timeout(None) as scope:
                watcher = asyncio.create_task(_end_when_caller_leaves(request, scope))
                try:
                    answers = await service.serving.classify(plan.name, items)
                finally:
                    watcher.cancel()
        except TimeoutError:
            raise ClientDisconnect from None
        metrics.observe(plan.name, answers)
        min_score = plan.task.min_score if options.min_score is None else options.min_score
        return [one.reply(plan.labels, options.top_k, min_score) for one in answers]

    @router.post("/v1/classify", response_model=Classification)
    async def classify(
        request: Request, body: Annotated[ClassifyRequest, example(task=first.name, **text)]
    ) -> Response:
        """Label one text, by the path that its language's route says."""
        return json_reply((await answer(request, body, [body]))[0])

    @router.post("/v1/classify/batch", response_model=BatchResult)
    async def classify_batch(
        request: Request,
        body: Annotated[BatchRequest, example(task=first.name, items=[text, {"text": "Where is my order?"}])],
    ) -> Response:
        """Label many texts, in any mix of languages. Results come in the same order."""
        return json_reply(BatchResult(results=await answer(request, body, body.items)))

    @router.post("/v1/feedback")
    def feedback(
        body: Annotated[
            FeedbackRequest, example(task=first.name, reference="ticket-1", label=first.labels[0])
        ],
    ) -> FeedbackResult:
        """Give a text's true label. It can be corrected until it has counted."""
        result = service.give_feedback(
            Verdict(body.kind, body.label),
            feedback_id=body.feedback_id,
            reference=body.reference,
            task=body.task or None,
        )
        metrics.feedback.labels(result.status).inc()
        return result

    return router


async def _end_when_caller_leaves(request: Request, scope: asyncio.Timeout) -> None:
    # The body has been read, so the only message left is the disconnect.
    await request.receive()
    scope.reschedule(0)
