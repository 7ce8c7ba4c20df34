"""Simulated helpdesks through the real router, each beside a control that fails.

The texts' answers are those of the real encoders: on MASSIVE with Apertium, and on SIB-200 with reference
English. Fake models replay them, so that thousands of rounds are affordable.
"""

import asyncio
import json
import random
import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks import data
from eroute import Router
from eroute.evidence import admin
from eroute.reports import routes
from eroute.requests import Item, Options
from eroute.schemas import Freeze, Routes, RouteView
from eroute.stats import contest
from eroute.store import clock, database, rounds
from eroute.text.plain import normal_form
from tests.support import desks
from tests.support.rig import SIGNED
from tests.support.trials import Ending, Row, Trial, run_trials, seeded_rig, synthetic, with_no_gain

LANGUAGES = {"sib200": ["afr_Latn", "swh_Latn"], "massive": data.APERTIUM_LANGUAGES}
# A threshold of 20, so that a few hundred rounds can show a failure.
LOOSE = {"max_languages": 1, "early_stop": False}
NO_MIXING = partial(patch.object, contest, "least_stride", lambda *_: 1)


def real_answers(folder: Path | None) -> dict[str, list[Row]]:
    answers = {}
    for name, languages in LANGUAGES.items():
        found = data.DataSet(name, folder, "reference" if name == "sib200" else "apertium")
        with tempfile.TemporaryDirectory() as home:
            found.write_config(Path(home), languages=languages)
            with Router(Path(home) / "eroute.yaml") as router:
                number = {label: f"t{index}" for index, label in enumerate(router.spec.labels)}
                for language in languages:
                    rows = [row for row in data.read(found.discovery) if row["language"] == language]
                    columns = [[row["label"] for row in rows]]
                    columns += [answered(router, rows, language, path) for path in ("direct", "translate")]
                    answers[language] = [Row(*map(number.get, one)) for one in zip(*columns, strict=True)]
    return answers


def answered(router: Router, rows: list[dict[str, str]], language: str, path: str) -> list[str]:
    router.override(language, path, **SIGNED)
    router.load_models()
    items = [Item(text=row["text"], language=language) for row in rows]
    chunks = (items[start : start + 500] for start in range(0, len(items), 500))
    return [
        one.reply.label
        for chunk in chunks
        for one in asyncio.run(router.answer(chunk, Options(), live=False))
    ]


def share(endings: list[Ending], holds: Callable[[Ending], bool]) -> str:
    return f"{sum(map(holds, endings))} of {len(endings)}"


def proved(path: str) -> Callable[[Ending], bool]:
    return lambda one: one.proved == path


def median(endings: list[Ending], field: str) -> str:
    return f"{statistics.median(getattr(one, field) for one in endings):,.0f}"


class Desks:
    """Each method yields rows of the table: what is measured, eroute's result, and the control's."""

    def __init__(self, answers: dict[str, list[Row]], rounds: int) -> None:
        self.answers, self.rounds = answers, rounds
        self.even = with_no_gain(answers["afr_Latn"])

    def run(
        self, desk: Callable[..., None], rows: list[Row], count: int, task: dict | None = None, **how
    ) -> list[Ending]:
        with tempfile.TemporaryDirectory() as home:
            return run_trials(Path(home), partial(desk, **how), rows, count, **(task or {}))

    def false_routes(
        self, title: str, desk: Callable[..., None], rows: list[Row], task: dict, **how
    ) -> tuple:
        endings = self.run(desk, rows, self.rounds, task, **how)
        ours = share(endings, lambda one: one.proved not in (None, "direct"))
        return title, ours, share(endings, lambda one: one.naive_path == "translate")

    def unread(self) -> Iterator[tuple]:
        """The control believes all feedback."""

        def both(desk: Callable[..., None], language: str, **how) -> list[list[Ending]]:
            tasks = ({}, {"trust_feedback": True})
            return [self.run(desk, self.answers[language], self.rounds // 5, task, **how) for task in tasks]

        runs = both(desks.accepts_unread, "is-IS", texts=800, share=0.3)
        yield "30% unread: Icelandic frozen as direct", *(share(one, proved("direct")) for one in runs)
        labels = f"{median(runs[0], 'labels')}, at most {max(one.labels for one in runs[0])}"
        title = "The same: translated, and the reviewer's labels"
        yield title, f"{share(runs[0], proved('translate'))}; {labels}", share(runs[1], proved("translate"))
        runs = both(desks.served_by("translate", desks.accepts_unread), "es-ES", texts=200, share=0.5)
        title = "50% unread, translate served: Spanish frozen as translate"
        yield title, *(share(one, proved("translate")) for one in runs)

    def backlogs(self) -> Iterator[tuple]:
        for title, desk in {
            "Lets a bad backlog expire": desks.lets_a_bad_backlog_expire,
            "Picks from the whole backlog": desks.picks_from_the_whole_backlog,
            "Skips regressions": desks.skips_regressions,
            "Reports only mistakes": desks.reports_only_mistakes,
        }.items():
            yield self.false_routes(f"{title}: false routes at 20", desk, self.even, LOOSE, texts=200)

    def exploring(self) -> Iterator[tuple]:
        """The control has no coin, and serves the better path, which no feedback can then confirm."""
        swahili, count = self.answers["swh_Latn"], self.rounds // 2
        for title, desk in {
            "A third unlabelled": partial(desks.labels_some, missing=1 / 3),
            "Only mistakes": desks.reports_only_mistakes,
        }.items():
            ours = self.run(desk, swahili, count, {"explore": True}, texts=600)
            control = self.run(desks.served_by("translate", desk), swahili, count // 5, texts=600)
            decided = [share(one, lambda one: one.proved == "translate") for one in (ours, control)]
            yield (
                f"{title}: Swahili decided, and median tickets",
                f"{decided[0]}; {median(ours, 'pairs')}",
                decided[1],
            )

    def exploring_no_gain(self) -> Iterator[tuple]:
        """The control is the naive counter, without the coin where that is what protects the desk."""
        task, generator = LOOSE | {"explore": True}, random.Random(0)
        unsure = [row._replace(direct=row.direct + "?" * (generator.random() < 0.6)) for row in self.even]
        three, tilted = synthetic(generator, (0.7, 0.7, 0.7)), synthetic(generator, (0.6, 0.6), tilt=0.3)
        careless = partial(desks.labels_some, missing=1 / 3, unread=0.3)
        for title, desk, rows, control_serves in (
            ("only mistakes", desks.reports_only_mistakes, self.even, "direct"),
            ("a third unlabelled, 30% unread", careless, self.even, "translate"),
            ("half the topics close late", desks.closes_half_the_topics_late, tilted, None),
            ("only unsure answers are read", desks.reads_only_the_unsure, unsure, None),
            ("three paths, only mistakes", desks.reports_only_mistakes, three, "direct"),
        ):
            *ours, control = self.false_routes(
                f"Explore, {title}: false routes at 20", desk, rows, task, texts=200
            )
            if control_serves:
                endings = self.run(
                    desks.served_by(control_serves, desk), rows, self.rounds // 5, LOOSE, texts=200
                )
                control = share(endings, lambda one: one.naive_path == "translate")
            yield *ours, control

    def runs(self) -> Iterator[tuple]:
        for title, desk in {
            "Runs of 50": desks.gets_runs_of_50,
            "A sorted file": desks.replays_a_sorted_file,
            "The same, in the worst order": partial(desks.replays_a_sorted_file, worst=True),
        }.items():
            for how, batched in (("singly", False), ("in batches", True)):
                endings = [
                    one
                    for language in ("es-ES", "ca-ES")
                    for one in self.run(
                        desk, self.answers[language], self.rounds // 4, texts=2000, batched=batched
                    )
                ]
                wrong = [
                    share(endings, lambda one, by=by: getattr(one, by) == "translate")
                    for by in ("proved", "naive_path")
                ]
                yield f"{title}, {how}: Spanish or Catalan translated", *wrong

    def cost_of_mixing(self) -> Iterator[tuple]:
        swahili = self.answers["swh_Latn"]
        endings = self.run(desks.gets_runs_of_50, swahili, self.rounds // 4, texts=3000)
        yield (
            "Runs of 50: Swahili decided within 3,000 texts",
            share(endings, lambda one: one.proved == "translate"),
            "",
        )
        means = []
        for rule in (nullcontext, NO_MIXING):
            with rule():
                endings = self.run(desks.gets_shuffled_traffic, swahili, self.rounds * 2, texts=400)
            means.append(f"{statistics.mean(one.pairs for one in endings):.1f}; {median(endings, 'pairs')}")
        yield "Shuffled: Swahili's mean and median pairs, with and without the rule", *means

    def skips(self) -> Iterator[tuple]:
        answers = [(1, 0)] * 2 + [(0, 1)] + [(0, 0)] * 15 + [(1, 1)] * 2  # 10% fixes and 5% regressions
        rows = [
            Row(f"t{topic}", *(f"t{(topic + wrong) % 6}" for wrong in both))
            for topic in range(6)
            for both in answers
        ]
        ours, alone = (
            self.run(
                desks.cannot_read_a_tenth,
                rows,
                self.rounds // 10,
                {"max_pairs": 2000},
                texts=2000,
                colleague=one,
            )
            for one in (True, False)
        )
        control = self.run(
            desks.counts_a_skip_as_a_regression, rows, self.rounds // 10, {"max_pairs": 2000}, texts=2000
        )

        def ends(endings: list[Ending]) -> str:
            kinds = (("evidence",), ("undecided",), ("early_stop", "max_pairs"))
            return "; ".join(share(endings, lambda one, kind=kind: one.reason in kind) for kind in kinds)

        for title, endings in (("a colleague labels them", ours), ("no one does", alone)):
            yield (
                f"A gain of 5, a tenth skipped, {title}: translated; undecided; direct",
                ends(endings),
                ends(control),
            )

    def incidents(self) -> Iterator[tuple]:
        exact = partial(
            patch.object, rounds.Round, "exact_hash_of", lambda one, text: one.keyed(normal_form(text)).hex()
        )
        gullible = partial(patch.object, clock.Clock, "passed", lambda _, reading: reading)
        cannot_reopen = partial(patch.object, admin, "reopen", lambda *_, **__: None)
        truthful = routes.freeze_reply

        def as_it_was(before: list[RouteView], after: Routes) -> Freeze:
            views = [was.model_copy(update={"state": "frozen"}) for was in before]
            return truthful(before, after.model_copy(update={"routes": views}))

        never_looks_again = partial(patch.object, routes, "freeze_reply", as_it_was)
        for title, story, control in (
            ("Twelve tickets from one template", template, NO_MIXING),
            ("An upload of 95 rows of one label and 5 of another", lopsided_upload, NO_MIXING),
            ("Error 401, and then error 402", near_repeats, exact),
            ("The clock is 31 days ahead for one turn", clock_jump, gullible),
            ("1,000 junk texts, and a reopening", junk, cannot_reopen),
            ("Freezing a reopened translate route", freeze_reopened, never_looks_again),
        ):
            ours = tell(story)
            with control():
                yield title, ours, tell(story)


FIX, OTHER = Row("t0", "t1", "t0"), Row("t1", "t1", "t1")


def tell(story: Callable[[Trial], str]) -> str:
    rows = [FIX, OTHER, Row("t2", "t2", "t2")]
    with tempfile.TemporaryDirectory() as home, seeded_rig(Path(home), rows, 0) as rig:
        return story(Trial(rig, rows, random.Random(0)))


def standing(trial: Trial) -> str:
    view = trial.rig.route()
    return "waits for a mix" if view.awaiting_mix else f"{view.state}, {view.path}"


def template(trial: Trial) -> str:
    trial.label_blind(trial.send([FIX] * 12))
    return standing(trial)


def lopsided_upload(trial: Trial) -> str:
    trial.upload([FIX] * 95 + [OTHER] * 5)
    return standing(trial)


def near_repeats(trial: Trial) -> str:
    for code in (401, 402):
        trial.rig.classify(f"t1 > t0 error {code}", reference=str(code))
    trial.rig.shadow()
    return f"the second's label: {trial.rig.router.feedback(reference='402', label='t2').status}"


def clock_jump(trial: Trial) -> str:
    trial.send([FIX] * 163)
    true_now = database.now
    with patch.object(database, "now", lambda connection: true_now(connection) + 31 * 86400):
        trial.rig.runtime.upkeep.turn()
    return f"{trial.rig.route().awaiting_labels} of 163 texts kept"


def junk(trial: Trial) -> str:
    trial.send([FIX] * 1000, batched=True)
    says_so = "reopen" in trial.rig.route().waiting_for
    trial.rig.router.reopen("de", **SIGNED)
    sampled = sum(bool(one.answer.feedback_id) for one in trial.send([OTHER] * 10))
    return f"the route {'advises' if says_so else 'does not advise'} it; {sampled} of 10 real tickets sampled"


def freeze_reopened(trial: Trial) -> str:
    trial.upload([Row(f"t{topic}", f"t{(topic + 1) % 3}", f"t{topic}") for topic in (0, 1, 2) * 4])
    trial.rig.router.reopen("de", **SIGNED)
    said = trial.rig.router.freeze_and_tell(None, **SIGNED).detail
    return f"{said} The next text is served by {trial.send([OTHER])[0].answer.path}."


SECTIONS = (
    "unread",
    "backlogs",
    "exploring",
    "exploring_no_gain",
    "runs",
    "cost_of_mixing",
    "skips",
    "incidents",
)


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("sections", nargs="*", help=f"some of {', '.join(SECTIONS)}; by default, all")
    parser.add_argument("--rounds", type=int, default=100, help="for most rows; the long ones get a share")
    parser.add_argument("--answers", type=Path, help="a file that keeps the real answers between runs")
    options = parser.parse_args()
    if options.answers and options.answers.exists():
        answers = {
            name: [Row(*row) for row in rows]
            for name, rows in json.loads(options.answers.read_text()).items()
        }
    else:
        answers = real_answers(options.data)
        if options.answers:
            options.answers.write_text(json.dumps(answers))
    print("| Desk | eroute | Control |\n|---|---|---|")
    for section in options.sections or SECTIONS:
        for row in getattr(Desks(answers, options.rounds), section)():
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
