"""`eroute models`."""

import sys
from collections.abc import Callable
from pathlib import Path

from eroute.cli.output import out, table
from eroute.cli.project import Project
from eroute.errors import Unavailable
from eroute.inference.engines import EncoderSpec, load_engine
from eroute.inference.model_cache import ModelCache
from eroute.inference.translators.base import Translator, TranslatorChoice
from eroute.inference.translators.check import check_translator
from eroute.routing.service import plan_tasks

Row = tuple[str, str, bool, str]
"""What it is for, the model, whether it works, and the details."""


def _each_translator(
    project: Project, inspect: Callable[[TranslatorChoice, Translator, str], Row]
) -> list[Row]:
    """One is in memory at a time."""
    users: dict[str, dict[str, TranslatorChoice]] = {}
    for plan in plan_tasks(project.config, project.environment).values():
        for language, choice in plan.all_translators.items():
            users.setdefault(choice.key, {})[language] = choice
    rows = []
    for choices in users.values():
        translator = None
        for language, choice in choices.items():
            try:
                translator = translator or choice.load(None)
                rows.append(inspect(choice, translator, language))
            except Unavailable as error:
                rows.append((language, choice.title, False, str(error)))
        if translator:
            translator.close()
    return rows


def _report(rows: list[Row]) -> None:
    shown = [(use, model, "ok" if works else "FAILED", details) for use, model, works, details in rows]
    out.print(table(["for", "model", "result", "details"], shown))
    if not all(works for _, _, works, _ in rows):
        sys.exit(1)


def run_pull(config: Path) -> None:
    project = Project.load(config)
    cache = ModelCache(project.environment.model_cache)
    specs = {
        EncoderSpec(ref, task.engine, task.precision, project.config.device): path
        for task in project.config.tasks.values()
        for path, ref in task.encoders
    }
    rows: list[Row] = [
        (f"{path} path", spec.ref.model, True, load_engine(spec, None, cache, 1).revision)
        for spec, path in specs.items()
    ]

    def describe(choice: TranslatorChoice, translator: Translator, language: str) -> Row:
        return language, choice.title, True, ", ".join(filter(None, [translator.revision, choice.licence]))

    _report(rows + _each_translator(project, describe))


def run_check(config: Path) -> None:
    def check(choice: TranslatorChoice, translator: Translator, language: str) -> Row:
        result = check_translator(translator, language)
        if result is None:
            return language, choice.title, True, "It loads; there is no known sentence to try."
        return language, choice.title, result.passed, f"{result.source} → {result.translation}"

    _report(_each_translator(Project.load(config), check))
