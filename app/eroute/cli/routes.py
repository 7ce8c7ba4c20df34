"""`eroute routes`."""

from functools import partial
from pathlib import Path

from eroute.cli.output import ROUTE_HEADER, out, route_cells, say, table
from eroute.cli.project import Project
from eroute.errors import Unavailable
from eroute.routing.book import RouteBook
from eroute.routing.plan import TaskPlan
from eroute.routing.service import open_database, plan_tasks
from eroute.routing.views import route_views
from eroute.schemas import RoutesPreview


def _table_error(plan: TaskPlan, language: str) -> str | None:
    """Tables are the only translators that this command reads, so theirs are the only faults it can see."""
    choice = plan.translators[language]
    try:
        if choice.identity["kind"] == "table":
            choice.load(None)
    except Unavailable as error:
        return str(error)
    return None


def run(config: Path, task: str | None, *, as_json: bool) -> None:
    project = Project.load(config)
    book = RouteBook(open_database(project.environment), plan_tasks(project.config, project.environment))
    book.refresh()
    for name in [project.config.task_name(task)] if task or as_json else project.config.tasks:
        preview = RoutesPreview(
            task=name,
            routes=route_views(book, name, partial(_table_error, book.plans[name])),
            starts_again=book.changed_settings(name),
        )
        if as_json:
            print(preview.model_dump_json(indent=2))
            continue
        out.print(table(ROUTE_HEADER, map(route_cells, preview.routes), f"Task {name}"))
        for view in preview.routes:
            if changed := preview.starts_again.get(view.language):
                say(f"{view.language}: Would start again, because this config changes {', '.join(changed)}.")
            else:
                waiting = f" Waiting for: {view.waiting_for}" if view.waiting_for else ""
                say(f"{view.language}: {view.explanation}{waiting}")
