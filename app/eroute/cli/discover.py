"""`eroute discover`."""

import random
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from eroute.cli.output import (
    ROUTE_HEADER,
    err,
    noted,
    out,
    percent,
    progress,
    route_cells,
    say,
    serve_command,
    table,
    tell_characters,
)
from eroute.cli.project import Project
from eroute.config.environment import Environment
from eroute.config.starter import languages_of, write_starter
from eroute.errors import InvalidInput
from eroute.files.labelled import Example, read_examples
from eroute.layout import Layout
from eroute.reports.wording import count
from eroute.router import Router
from eroute.runtime import read_without_config
from eroute.schemas import Discovery, LanguageUpload

_WHO = "eroute discover"
_POOR_ACCURACY = 0.6
_NEAR_CHANCE = 0.15
_TRIED_ROWS = 200


def run(
    file: Path,
    layout: Layout,
    config: Path,
    task: str | None,
    translators: list[str] | None,
    *,
    as_json: bool,
    freeze: bool,
    force: bool,
) -> None:
    is_new = not config.exists()
    if is_new:
        read = noted(read_examples(file, layout))
        labels = {row.label for row in read.examples}
        languages = languages_of(
            read.examples, partial(read_without_config, environment=Environment.beside(config))
        )
        write_starter(config, task or "default", labels, languages, translators or ["opus-mt"])
        err.print(f"Wrote {config}, with the {len(labels)} labels and the languages of {file.name}.")
    project = Project.load(config).only(task)
    [declared] = project.config.tasks.values()
    if translators and translators != declared.translators:
        raise InvalidInput(
            f"--translator is for a new config, and {config} already names {', '.join(declared.translators)}.",
            hint="Change `translators` there.",
        )
    if not is_new:
        read = noted(read_examples(file, layout, labels=declared.labels, renamed=declared.renamed))
    with project.open("discover") as router:
        at_chance = _is_near_chance(router, read.examples)
        upload = router.upload(read, force=force, who=_WHO)
        failures = _shadow(router)
        blocked = failures.keys() | {one.language for one in upload.languages if one.refused}
        still_open = {view.language for view in router.routes() if view.state == "discovering"}
        if freeze and (ended := sorted(still_open - blocked)):
            router.freeze(ended, who=_WHO, why="--freeze")
        result = Discovery(
            **dict(router.overview()),
            accuracy=router.accuracies(),
            upload=upload,
            characters_sent=router.characters_sent(),
        )
    if as_json:
        print(result.model_dump_json(indent=2))
    else:
        _show(result, blocked=sorted(blocked), config=config)
    tell_characters(result.characters_sent)
    for note in _notes(upload.languages, failures):
        err.print(note)
    if at_chance:
        err.print(
            "From label names alone, the answers are near chance. `eroute fit FILE` learns from the rows."
        )
    if sum(one.trained_on for one in upload.languages) and not any(
        one.rows > one.trained_on for one in upload.languages if not one.ignored
    ):
        err.print(
            "All these rows were trained on, so they decide nothing. `eroute fit FILE` cross-validates them."
        )
    if blocked:
        sys.exit(1)


def _is_near_chance(router: Router, rows: Sequence[Example]) -> bool:
    if router.spec.training:
        return False
    sample = random.Random(0).sample(rows, min(len(rows), _TRIED_ROWS))
    return router.cheapest_accuracy(sample) < 1 / len(router.spec.labels) + _NEAR_CHANCE


def _shadow(router: Router) -> dict[str, str]:
    with progress() as bars:
        waiting = {view.language: (view.watch or view).awaiting_shadow for view in router.routes()}
        tasks = {language: bars.add_task(language, total=rows) for language, rows in waiting.items() if rows}

        def advance(language: str, done: int, decided: str | None) -> None:
            if language in tasks:
                bars.update(
                    tasks[language], advance=done, description=": ".join(filter(None, [language, decided]))
                )
                if decided:
                    bars.stop_task(tasks[language])

        try:
            return router.discover(advance)
        except KeyboardInterrupt:
            err.print("Stopped. What has counted is kept; the same command goes on from here.")
            raise


def _show(result: Discovery, blocked: Sequence[str], config: Path) -> None:
    names = [path.name for path in max((view.paths for view in result.routes), key=len)]
    rows = []
    for view in result.routes:
        known = result.accuracy.get(view.language, {})
        rows.append(
            [*route_cells(view), *(percent(known.get(name)) for name in names), view.translator or ""]
        )
    threshold = result.routes[0].threshold
    header = [*ROUTE_HEADER, *(f"{name} %" for name in names), "translator"]
    out.print(
        table(header, rows, f"Task {result.task}: a route freezes when its evidence reaches {threshold:g}")
    )
    say("Accuracies are on the pairs counted up to each decision. For held-out ones, use `eroute evaluate`.")
    poor = [
        name
        for name, one in result.accuracy.items()
        if max(one.get(path, 0) for path in names) < _POOR_ACCURACY
    ]
    if poor:
        say(
            f"Every path is right on under {_POOR_ACCURACY:.0%} in {', '.join(poor)}. "
            "Learning from these rows, with `eroute fit`, may help more than any route."
        )
    still_open = [
        view for view in result.routes if view.state == "discovering" and view.language not in blocked
    ]
    held_up = [
        view for view in still_open if view.awaiting_mix or view.awaiting_labels or view.awaiting_feedback
    ]
    for view in held_up:
        say(f"{view.language}: Left open. Waiting for: {view.waiting_for}")
    if undecided := [view.language for view in still_open if view not in held_up]:
        say(
            f"The file was too small to decide {', '.join(undecided)}, left open for more rows or live "
            "traffic. --freeze ends that, on the dearest path proved so far."
        )
    for view in result.routes:
        if view.missing_translations:
            say(
                f"{view.language}: the table has no translation for {count(view.missing_translations, 'text')}."
            )
    say(f"Next: {serve_command(config)}")


def _notes(uploads: Sequence[LanguageUpload], failures: Mapping[str, str]) -> list[str]:
    notes = []
    for one in uploads:
        facts = {
            f"{count(one.rows, 'row')} not used. {one.ignored}": one.ignored,
            f"Refused. {one.refused}": one.refused,
            f"{count(one.conflicts, 'text')} labelled in two ways; one label of each was kept.": one.conflicts,
            f"{count(one.trained_on, 'row')} also in the training texts, and not counted.": one.trained_on,
            f"{count(one.not_blind, 'row')} not labelled blind, and not counted.": one.not_blind,
            f"{count(one.from_review_queue, 'row')} from the review queue, and not counted.": one.from_review_queue,
        }
        if said := [fact for fact, holds in facts.items() if holds]:
            notes.append(f"{one.language}: {' '.join(said)}")
    return notes + [f"{language}: Left open. {cause}" for language, cause in sorted(failures.items())]
