"""The examples endpoint, which takes JSON, a form with a file, or a file as the body."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Request
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from eroute import limits
from eroute.api.admin import Running, Task
from eroute.api.problems import invalid
from eroute.api.requests import ExamplesRequest, UploadOptions
from eroute.errors import InvalidInput
from eroute.files.labelled import Columns, Example, check_examples, read_examples
from eroute.schemas import UploadReport

router = APIRouter(prefix="/v1/admin", tags=["admin"])

T = TypeVar("T")

_ITEMS_OBJECT = re.compile(rb'\s*\{\s*"(items|force)"')


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": [*properties]}


_STRING = {"type": "string"}
_FILE = {"type": "string", "format": "binary"}
_ITEMS = {"type": "array", "items": _object(text=_STRING, language=_STRING, label=_STRING)}
_FORMS = {
    "application/json": {"schema": _object(items=_ITEMS)},
    "multipart/form-data": {"schema": _object(file=_FILE)},
    "text/csv": {"schema": _FILE},
}


async def uploaded_file(request: Request) -> tuple[bytes, str | None, Mapping[str, str]]:
    """A form's one file, its name, and the form's other fields."""
    async with request.form(max_files=1, max_fields=20) as form:
        file = next((value for value in form.values() if isinstance(value, UploadFile)), None)
        if file is None:
            raise InvalidInput(
                "The form has no file.", field="file", hint="Attach one: curl -F file=@tickets.csv."
            )
        fields = {name: value for name, value in form.items() if isinstance(value, str)}
        return await file.read(), file.filename, fields


def _validated(validate: Callable[[Any], T], given: object) -> T:
    try:
        return validate(given)
    except ValidationError as error:
        raise invalid(error.errors(include_input=False)[0]) from None


def _from_json(body: bytes, labels: list[str]) -> tuple[list[Example], bool]:
    parsed = _validated(ExamplesRequest.model_validate_json, body)
    rows = ((f"items.{index}", vars(item)) for index, item in enumerate(parsed.items))
    return check_examples(rows, labels), parsed.force


@router.post(
    "/tasks/{task}/examples",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": _FORMS}},
)
async def examples(
    request: Request, service: Running, task: Task, options: Annotated[UploadOptions, Query()]
) -> UploadReport:
    """Add labelled texts as evidence.

    They must be a **fair sample** of the traffic: not a list of mistakes, and not a slice of a sorted
    file. Rows that plainly are not are refused, unless `force` is set, which goes on the audit record.
    """
    labels = service.plans[task].labels
    name = None
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        body, name, fields = await uploaded_file(request)
        options = _validated(UploadOptions.model_validate, options.model_dump() | dict(fields))
    else:
        body = await request.body()
    # By content, because `curl -d` calls JSON a form, and JSON Lines is often called JSON.
    if _ITEMS_OBJECT.match(body):
        rows, forced = await run_in_threadpool(_from_json, body, labels)
    else:
        columns = Columns(options.text_column, options.label_column, options.language_column)
        read = partial(read_examples, body, columns, labels=labels, name=name, max_rows=limits.UPLOAD_ROWS)
        rows, forced = await run_in_threadpool(read), False
    force = options.force or forced
    report = await run_in_threadpool(service.add_examples, task, rows, force=force, who=options.who)
    refusals = [f"{one.language}: {one.refused}" for one in report.languages if one.refused]
    if refusals and not any(one.accepted or one.labelled_live for one in report.languages):
        raise InvalidInput(
            " ".join(refusals), field="items", hint="Upload a random sample, or add ?force=true."
        )
    return report
