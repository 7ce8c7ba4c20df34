"""The admin endpoints."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic_core import to_json

from eroute.api.public import example
from eroute.api.requests import EraseRequest, FreezeRequest, Name, OverrideRequest, Signed
from eroute.routing import admin, feedback, verification, views
from eroute.routing.service import Service
from eroute.schemas import ErasureReport, Policy, ReviewQueue, Routes, RouteView, Trajectory

router = APIRouter(prefix="/v1/admin", tags=["admin"])


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Running = Annotated[Service, Depends(_service)]


async def _declared_task(task: str, service: Running) -> str:
    return service.config.task_name(task)


Task = Annotated[str, Depends(_declared_task)]
_ALL_LANGUAGES = FreezeRequest()
_SIGNED = {"who": "support team", "why": "The translator was upgraded"}


@router.get("/tasks/{task}/routes")
def routes(service: Running, task: Task) -> Routes:
    """Each language's path, its evidence, and what it waits for."""
    return service.routes(task)


@router.get("/tasks/{task}/routes/{language}/evidence")
def evidence(
    service: Running, task: Task, language: Name, round: Annotated[int | None, Query(ge=1)] = None
) -> Trajectory:
    """The e-value along the log of the current round, or of an earlier round or a watch."""
    return views.trajectory(service.book, task, language, round)


@router.get("/tasks/{task}/review")
def review(
    service: Running,
    task: Task,
    limit: Annotated[int, Query(ge=1, le=1000)] = 10,
    language: Name | None = None,
    reviewer: Name | None = None,
) -> ReviewQueue:
    """The oldest texts that need a label. They are yours for five minutes; a named `reviewer` gets them again."""
    return ReviewQueue(items=service.review(task, limit, reviewer, language))


@router.get("/tasks/{task}/policy")
def policy(service: Running, task: Task) -> Policy:
    """Every route with the settings and evidence behind it, as one document for an auditor."""
    return views.policy(service.book, task)


@router.get("/tasks/{task}/audit", response_model=dict[str, Any])
def audit(service: Running, task: Task, logs: bool = True) -> Response:
    """The audit chain and, unless `logs` is false, the evidence logs that `eroute audit verify` replays."""
    return Response(
        to_json(verification.export(service.database, task, logs=logs)), media_type="application/json"
    )


@router.post("/tasks/{task}/freeze")
def freeze(
    service: Running,
    task: Task,
    body: Annotated[FreezeRequest, example(who="support team", why="Going live")] = _ALL_LANGUAGES,
) -> Routes:
    """End discovery, for all languages or those named. The undecided stay direct."""
    admin.freeze(service.book, task, body.languages, who=body.who, why=body.why)
    return service.routes(task)


def _route(service: Service, task: str, language: str) -> RouteView:
    declared = service.plans[task].languages.find(language)
    return next(view for view in service.routes(task).routes if view.language == declared)


@router.post("/tasks/{task}/routes/{language}/override")
def override(
    service: Running,
    task: Task,
    language: Name,
    body: Annotated[OverrideRequest, example(path="direct", **_SIGNED)],
) -> RouteView:
    """Serve a path whatever the evidence, until the override is lifted with a null `path`."""
    admin.override(service.book, task, language, body.path, who=body.who, why=body.why)
    return _route(service, task, language)


@router.post("/tasks/{task}/routes/{language}/reopen")
def reopen(
    service: Running, task: Task, language: Name, body: Annotated[Signed, example(**_SIGNED)]
) -> RouteView:
    """Start a new round. The present path is served until it is decided."""
    admin.reopen(service.book, task, language, who=body.who, why=body.why)
    return _route(service, task, language)


@router.post("/tasks/{task}/routes/{language}/watch")
def watch(
    service: Running, task: Task, language: Name, body: Annotated[Signed, example(**_SIGNED)]
) -> RouteView:
    """Test a frozen route again. It raises an alarm if the other path wins, and changes nothing."""
    admin.watch(service.book, task, language, who=body.who, why=body.why)
    return _route(service, task, language)


@router.post("/erase")
def erase(service: Running, body: Annotated[EraseRequest, example(reference="ticket-1")]) -> ErasureReport:
    """Delete a text and its reference from every round. A pair that still waits becomes a skip."""
    # A task that the config no longer has may still hold text, and a misspelt one must not pass for done.
    if body.task and body.task not in verification.recorded_tasks(service.database):
        service.config.task_name(body.task)
    return feedback.erase(service.database, reference=body.reference, text=body.text, task=body.task)
