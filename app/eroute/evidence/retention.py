"""Deleting texts, when they are overdue or on request. Their pairs stay in the log."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from eroute import limits
from eroute.evidence.log import DAY, Ledger, pair_of
from eroute.evidence.sampling import message_reference
from eroute.schemas import ErasureReport
from eroute.store import audit, desk, pairs, rounds, showings
from eroute.text.plain import normal_form


def expire(ledger: Ledger, time: float) -> None:
    """Let time pass in every open round, those that no config serves any more included."""
    with ledger.database.read() as connection:
        due = pairs.rounds_due(connection, time)
    for round_id in due:
        with ledger.open(round_id) as log:
            overdue = pairs.overdue(log.connection, round_id, time - log.round.retention_days * DAY)
            # A pair with no answers waited on an outage, which no labeller had a hand in.
            unanswered = {"status": pairs.DROPPED, **pairs.NO_TEXT}
            log.revise([(row, pairs.NO_TEXT if row.answers else unanswered) for row in overdue])


def expire_desk_labels(ledger: Ledger, time: float, days: Mapping[str, float]) -> None:
    """`days` is each task's retention."""
    seconds = {task: one * DAY for task, one in days.items()}
    with ledger.database.read() as connection:
        is_due = desk.any_due(connection, time, seconds)
    if is_due:
        with ledger.database.write() as connection:
            desk.expire(connection, time, seconds)


def erase(
    ledger: Ledger,
    reference: str | None,
    text: str | None,
    read: Iterable[str],
    *,
    task: str | None,
    who: str,
) -> ErasureReport:
    """Delete the text and references of every matching pair, in every round, past ones too, and its desk labels.

    A text matches as it was sent, and by what is `read` of it.
    """
    matches: dict[int, set[int]] = defaultdict(set)
    forms = {normal_form(one[: limits.SHORT_TEXT_CHARACTERS]) for one in (text, *read) if one}
    with ledger.database.read() as connection:
        names = filter(None, [reference, text and message_reference(text)])
        found = [row for name in names for row in pairs.by_reference(connection, name, task, to_label=False)]
        for one in rounds.everything(connection, task) if forms else ():
            found += pairs.by_hash(connection, one.id, list(map(one.exact_hash_of, forms))).values()
    for row in found:
        matches[row.round_id].add(row.id)
    # First, since a pair that is erased loses the references by which a second try would find these.
    with ledger.database.write() as connection:
        labelled = Counter(desk.erase(connection, task, reference, text, {row.id for row in found}))
        for name, erased in labelled.items():
            audit.record(connection, name, "erase", erased=erased)
    report = ErasureReport(erased=labelled.total(), were_waiting=0)
    for round_id, ids in matches.items():
        with ledger.open(round_id) as log:
            rows = pairs.by_id(log.connection, ids)
            forfeits = log.forfeit_for_repeats(rows)
            pairs.delete_references(log.connection, ids)
            where = {"language": log.round.language, "round": log.round.number}
            audit.record(log.connection, log.round.task, "erase", erased=len(rows), who=who, **where)
            log.revise([(row, _erasure(row) | forfeits.get(row.id, {})) for row in rows])
        report.erased += len(rows)
        report.were_waiting += sum(bool(row.kept) or row.status == pairs.WAITING for row in rows)
    if reference:
        with ledger.database.write() as connection:
            showings.erase(connection, task, reference)
    return report


def _erasure(row: pairs.Row) -> dict[str, Any]:
    # Unlabelled, the coin's pair would be a tie, and erasing would be a way to pick the ties.
    forfeit = row.coin is not None and not row.seq and not pair_of(row).is_labelled
    return {**pairs.NO_TEXT, "erased": True, "labelled_for": None, "forfeit": row.forfeit or forfeit}
