"""From a held-out file to its evaluation."""

from collections.abc import Mapping, Sequence

import numpy as np

from eroute.evidence.uploads import one_per_text
from eroute.files.labelled import Example
from eroute.paths.waiting import Waiter
from eroute.reports.evaluation.policies import Policy, fixed_list, gain_of, policies, score_policy, served
from eroute.reports.evaluation.predictions import ByLanguage, OnRows, Predictions, Predictor
from eroute.reports.evaluation.results import (
    Choice,
    Evaluation,
    LanguageResult,
    Overlap,
    PathResult,
    ScoreCut,
)
from eroute.reports.evaluation.robustness import robustness
from eroute.reports.findings import findings
from eroute.reports.history import History
from eroute.serving.table import RouteTable
from eroute.store import pairs
from eroute.store.database import Database

_SCORE_CUTS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)


class Evaluator:
    def __init__(self, database: Database, table: RouteTable, task: str, waiter: Waiter) -> None:
        table.refresh()
        self._database, self._table, self._waiter = database, table, waiter
        self._paths, self._routes = table.paths[task], table.routes[task]
        self._spec = self._paths.spec

    def evaluate(
        self,
        examples: Sequence[Example],
        discovery: Sequence[Example],
        fixed: Sequence[str] | None,
        on_rows: OnRows,
    ) -> Evaluation:
        """`discovery` is a whole discovery file, where the stored logs stop at their decisions."""
        spec, routes, listed = self._spec, self._routes, fixed_list(self._paths, fixed)
        predictor = Predictor(self._paths, self._waiter, self._table, on_rows)
        held_out, seen = predictor.predict(examples, timed=True), predictor.predict(discovery, timed=False)
        logs = {one: self._as_upload(found) for one, found in (seen or held_out).items() if one in routes}

        def scores(language: str, cheaper: str, dearer: str) -> tuple[int, int]:
            if seen or language not in routes:
                return logs[language].score(cheaper, dearer) if language in logs else (0, 0)
            compared = routes[language].round.standing.comparisons
            [tally] = (one.tally for one in compared if (one.cheaper, one.dearer) == (cheaper, dearer))
            return tally.fixes, tally.regressions

        tested_on = "the discovery file" if seen else "the evidence logs, which stop at a decision"
        chosen = policies(self._paths, routes, list(held_out), listed, scores, tested_on)
        results = {name: score_policy(spec, held_out, policy) for name, policy in chosen.items()}
        highest, history = max(one.accuracy for one in results.values()), History(self._database)
        answered = np.concatenate([one.answered for one in served(held_out, chosen["router"].choice)])
        return Evaluation(
            **dict(findings(spec, [row for found in held_out.values() for row in found.rows], answered)),
            task=spec.name,
            rows=len(examples),
            paths=list(spec.paths),
            policies=results,
            best=[name for name, one in results.items() if one.accuracy == highest],
            gain=results["router"].gain,
            languages=[self._language(language, found, chosen) for language, found in held_out.items()],
            overlap=self._overlap(held_out, chosen),
            paired_test_source=tested_on,
            robustness=robustness(spec, logs, "the discovery file" if seen else "the held-out file"),
            score_cuts=_score_cuts(held_out, chosen["router"].choice),
            evidence=[history.trajectory(one.round, None, None, None, None) for one in routes.values()],
            characters_sent=self._paths.characters_sent(),
            failures={
                language: " ".join(f"The {path} path is down. {why}" for path, why in found.failures.items())
                for language, found in [*seen.items(), *held_out.items()]
                if found.failures
            },
        )

    def _as_upload(self, found: Predictions) -> Predictions:
        """The rows that would count as evidence, in the order that they would."""
        places = {row: index for index, row in enumerate(found.rows)}
        unseen = (
            row for row in found.rows if row.may_be_evidence and not self._spec.was_trained_on(row.text)
        )
        distinct, _ = one_per_text(unseen, self._spec.task.seed)
        return found.only([places[row] for row in distinct if row.text not in found.missing])

    def _language(self, language: str, found: Predictions, chosen: Mapping[str, Policy]) -> LanguageResult:
        route, paths = (
            self._routes.get(language),
            {one: self._path(language, found, one) for one in found.paths},
        )
        under = {name: paths[policy.choice[language]].accuracy for name, policy in chosen.items()}
        *_, dearest = paths.values()
        return LanguageResult(
            language=language,
            rows=len(found.rows),
            state=route.state if route else self._spec.routeless_state(language),
            path=chosen["router"].choice[language],
            override=route.override if route else None,
            accuracy=under["router"],
            paths=paths,
            direct=under.get("direct"),
            translate=under.get("translate"),
            translator=dearest.translator,
            fixes=dearest.fixes,
            regressions=dearest.regressions,
            gain=dearest.gain,
            untranslated=dearest.fallbacks if dearest.translator else 0,
        )

    def _path(self, language: str, found: Predictions, name: str) -> PathResult:
        fixes, regressions = found.score(found.cheapest, name)
        answers, choice = found.paths[name], self._paths.translator_of(name, language)
        return PathResult(
            accuracy=float(found.right(name).mean()),
            fixes=fixes,
            regressions=regressions,
            gain=gain_of({language: found}, {language: name}, self._spec.task.seed),
            seconds=float(np.mean(answers.seconds)),
            translator=choice.title if choice else None,
            fallbacks=int(answers.fell_back.sum()),
        )

    def _overlap(self, held_out: ByLanguage, chosen: Mapping[str, Policy]) -> Overlap:
        in_evidence = in_training = 0
        clean = {}
        for language, found in held_out.items():
            counted = self._in_evidence(language, found.rows)
            trained = [self._spec.was_trained_on(row.text) for row in found.rows]
            in_evidence, in_training = in_evidence + sum(counted), in_training + sum(trained)
            seen = zip(counted, trained, (not row.blind for row in found.rows), strict=True)
            if kept := [at for at, causes in enumerate(seen) if not any(causes)]:
                clean[language] = found.only(kept)
        not_blind = sum(not row.blind for found in held_out.values() for row in found.rows)
        again = chosen if clean and (in_evidence or in_training or not_blind) else {}
        return Overlap(
            in_evidence=in_evidence,
            in_training=in_training,
            not_blind=not_blind,
            rows_left=sum(len(found.rows) for found in clean.values()),
            policies={name: score_policy(self._spec, clean, policy) for name, policy in again.items()},
        )

    def _in_evidence(self, language: str, rows: Sequence[Example]) -> list[bool]:
        if (route := self._routes.get(language)) is None:
            return [False] * len(rows)
        hashes = [route.round.hash_of(row.text) for row in rows]
        with self._database.read() as connection:
            stored = pairs.by_hash(connection, route.round.id, hashes)
        return [one in stored and stored[one].status == pairs.LOGGED for one in hashes]


def _score_cuts(predictions: ByLanguage, choice: Choice) -> list[ScoreCut]:
    scores = np.concatenate([answers.answered["score"] for answers in served(predictions, choice)])
    right = np.concatenate([found.right(choice[language]) for language, found in predictions.items()])
    return [
        ScoreCut(
            min_score=cut,
            answered=float(sure.mean()),
            accuracy=float(right[sure].mean()) if sure.any() else None,
        )
        for cut in _SCORE_CUTS
        for sure in [scores >= cut]
    ]
