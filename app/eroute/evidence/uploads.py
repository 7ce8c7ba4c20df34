"""Uploaded examples: sorted by language, put in hash order, and refused where they are plainly unfair."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from time import sleep

from eroute.config.spec import TaskSpec
from eroute.evidence.log import EvidenceLog, Ledger, pair_of
from eroute.evidence.routes import Route
from eroute.evidence.sampling import holds_its_text, known_pairs
from eroute.files.labelled import Example
from eroute.schemas import LanguageUpload, UploadReport
from eroute.store import audit, pairs
from eroute.store.rounds import Round
from eroute.text.plain import hash_order

Predict = Callable[[Sequence[str]], list[str]]

_ONE_LABEL_ROWS = 30
# Live pairs wait for the same lock, and are dropped if it takes long.
_ROWS_A_TRANSACTION = 500
_TURN_FOR_OTHERS_SECONDS = 0.005
_WHY_IGNORED = {
    "frozen": "Its route is frozen.",
    "english": "English is never translated, so it has only one path.",
    "no_translator": "None of the task's translators covers it.",
    "unsure_language": "Their language is not given, and could not be detected.",
    "undeclared": "The task does not declare it.",
}


def one_per_text(examples: Iterable[Example], seed: int) -> tuple[list[Example], int]:
    """The distinct examples in hash order, and how many of those texts were labelled in two ways."""
    twins: dict[bytes, list[Example]] = {}
    for example in examples:
        twins.setdefault(hash_order(seed, example.text), []).append(example)
    kept = [_one_of(twins[key], key) for key in sorted(twins)]
    return kept, sum(len({row.label for row in rows}) > 1 for rows in twins.values())


def unfairness(examples: Sequence[Example], labels: int, cheapest: Predict) -> str | None:
    """Why these rows cannot be a fair sample, where that is plain."""
    if len(examples) >= _ONE_LABEL_ROWS and len({example.label for example in examples}) == 1:
        return (
            f"All {len(examples)} rows have the label {examples[0].label!r}, like a slice of a sorted file."
        )
    if (1 - 1 / labels) ** len(examples) > 0.01:
        return None
    for start in range(0, len(examples), 16):
        chunk = examples[start : start + 16]
        if any(
            row.label == got for row, got in zip(chunk, cheapest([row.text for row in chunk]), strict=True)
        ):
            return None
    return f"The cheapest path is right on none of the {len(examples)} rows, like a list of its mistakes."


def add_upload(
    ledger: Ledger,
    spec: TaskSpec,
    routes: Mapping[str, Route],
    by_language: Mapping[str, Sequence[Example]],
    cheapest: Predict,
    *,
    force: bool,
    who: str,
) -> UploadReport:
    reports = []
    for language, rows in by_language.items():
        report = LanguageUpload(language=language, rows=len(rows))
        route = routes.get(language)
        if route and route.collecting:
            _add(ledger, spec, route.collecting, rows, report, cheapest, force=force, who=who)
        else:
            report.ignored = _WHY_IGNORED["frozen" if route else spec.routeless_state(language)]
        reports.append(report)
    return UploadReport(accepted=sum(report.accepted for report in reports), languages=reports)


def _one_of(twins: Sequence[Example], key: bytes) -> Example:
    """Each row has the same chance, so a label that few of them have is seldom taken. Their order has no say."""
    if len(twins) == 1:
        return twins[0]
    share = int.from_bytes(hashlib.sha256(key).digest()[:6]) / 2**48
    return sorted(twins, key=lambda row: (row.label, row.text))[int(share * len(twins))]


def _add(
    ledger: Ledger,
    spec: TaskSpec,
    into: Round,
    rows: Sequence[Example],
    report: LanguageUpload,
    cheapest: Predict,
    *,
    force: bool,
    who: str,
) -> None:
    usable = [row for row in rows if row.may_be_evidence and not spec.was_trained_on(row.text)]
    report.not_blind = sum(not row.blind for row in rows)
    report.from_review_queue = sum(row.blind and row.from_review_queue for row in rows)
    report.trained_on = sum(row.may_be_evidence for row in rows) - len(usable)
    distinct, report.conflicts = one_per_text(usable, spec.task.seed)
    hash_of = cache(into.hash_of)
    by_hash = {hash_of(row.text): row for row in distinct}
    twins = defaultdict(list)
    for row in usable:
        twins[hash_of(row.text)].append(row)
    with ledger.database.read() as connection:
        found = pairs.by_hash(connection, into.id, by_hash)
    stored = {one: row.live for one, row in found.items() if holds_its_text(row)}
    fresh = [(one, row) for one, row in by_hash.items() if one not in stored]
    # Only new rows add evidence, and a fair old file with mistakes appended is not fair in those.
    unfair = unfairness([row for _, row in fresh], len(spec.labels), cheapest)
    if unfair and not force:
        report.refused = f"{unfair} Evidence needs a fair sample; use force if these rows are one."
        return
    first, later = fresh[:_ROWS_A_TRANSACTION], fresh[_ROWS_A_TRANSACTION:]
    with ledger.open(into.id) as log:
        if not log.round.is_open:
            report.ignored = _WHY_IGNORED["frozen"]
            return
        known = known_pairs(log, [*dict(first), *(one for one, live in stored.items() if live)])
        new = [(one, row) for one, row in first if one not in known]
        labelled = _labels_for_live(log, known.values(), twins, who)
        report.accepted, report.labelled_live = len(new) + len(later), len(labelled)
        report.duplicates = len(usable) - report.accepted - len(labelled)
        if report.accepted or labelled:
            counts = report.model_dump(exclude={"ignored", "refused"})
            audit.record(
                log.connection, into.task, "examples", round=into.number, forced=unfair, who=who, **counts
            )
        _enqueue(log, new, who)
        log.revise(labelled)
    _add_later(ledger, into, later, who)


def _add_later(ledger: Ledger, into: Round, rows: Sequence[tuple[str, Example]], who: str) -> None:
    """They are in hash order, so what is stored is a fair sample wherever this stops."""
    for start in range(0, len(rows), _ROWS_A_TRANSACTION):
        some = dict(rows[start : start + _ROWS_A_TRANSACTION])
        sleep(_TURN_FOR_OTHERS_SECONDS)
        with ledger.open(into.id) as log:
            if not log.round.is_open:
                return
            known = known_pairs(log, some)
            _enqueue(log, [(one, row) for one, row in some.items() if one not in known], who)


def _enqueue(log: EvidenceLog, new: Sequence[tuple[str, Example]], who: str) -> None:
    columns = [{"text": row.text, "text_hash": one, **_said(row, who)} for one, row in new]
    log.enqueue([one | {"sent": place} for place, one in enumerate(columns)], live=False)


def _said(example: Example, who: str) -> dict[str, object]:
    return {"verdict": "label", "label": example.label, "blind": True, "labelled_by": who}


def _labels_for_live(
    log: EvidenceLog, known: Iterable[pairs.Row], twins: Mapping[str, Sequence[Example]], who: str
) -> list[tuple[pairs.Row, dict[str, object]]]:
    """Only an exact repeat labels a request's pair, and only one whose outcome is still unknown."""
    labelled = []
    for row in (row for row in known if row.live and not row.erased and _lacks_label(row)):
        if exact := [
            one for one in twins[row.text_hash] if log.round.exact_hash_of(one.text) == row.exact_hash
        ]:
            labelled.append((row, _said(_one_of(exact, row.exact_hash.encode()), who)))
    return labelled


def _lacks_label(row: pairs.Row) -> bool:
    # An upload could pick which of the coin's ties to fill.
    pair = pair_of(row)
    return not (pair.is_labelled or pair.agreed or pair.coin is not None)
