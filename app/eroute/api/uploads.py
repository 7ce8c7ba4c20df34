"""The examples endpoint, which takes JSON, a form with a file, or a file as the body."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from eroute import limits
from eroute.api.admin import Running, Task
from eroute.api.problems import invalid
from eroute.api.requests import ExamplesRequest, Name
from eroute.errors import InvalidInput
from eroute.files.labelled import Columns, Example, check_examples, read_examples
from eroute.schemas import UploadReport

router = APIRouter(prefix="/v1/admin", tags=["admin"])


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


def _from_json(body: bytes, labels: list[str]) -> tuple[list[Example], bool]:
    try:
        parsed = ExamplesRequest.model_validate_json(body)
    except ValidationError as error:
        raise invalid(error.errors(include_input=False)[0]) from None
    rows = ((f"items.{index}", vars(item)) for index, item in enumerate(parsed.items))
    return check_examples(rows, labels), parsed.force


@router.post(
    "/tasks/{task}/examples",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": _FORMS}},
)
async def examples(
    request: Request,
    service: Running,
    task: Task,
    force: bool = False,
    who: Name = "admin",
    text_column: Name = "text",
    label_column: Name = "label",
    language_column: Name = "language",
) -> UploadReport:
    """Add labelled texts as evidence.

    They must be a **fair sample** of the traffic: not a list of mistakes, and not a slice of a sorted
    file. Rows that plainly are not are refused, unless `force` is set, which goes on the audit record.
    """
    labels = service.plans[task].labels
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind == "application/json":
        rows, forced = await run_in_threadpool(_from_json, await request.body(), labels)
    else:
        is_form = kind == "multipart/form-data"
        body, name, fields = await uploaded_file(request) if is_form else (await request.body(), None, {})
        forced = fields.get("force") == "true"
        columns = Columns(text_column, label_column, language_column)
        rows = await run_in_threadpool(
            read_examples, body, columns, labels=labels, name=name, max_rows=limits.UPLOAD_ROWS
        )
    report = await run_in_threadpool(service.add_examples, task, rows, force=force or forced, who=who)
    refusals = [f"{one.language}: {one.refused}" for one in report.languages if one.refused]
    if refusals and not any(one.accepted or one.labelled_live for one in report.languages):
        raise InvalidInput(
            " ".join(refusals), field="items", hint="Upload a random sample, or add ?force=true."
        )
    return report
