"""What people say of live pairs: labels, the review queue that asks for them, and erasure."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from eroute.errors import Conflict, ErouteError, InvalidInput, NotFound
from eroute.files.labelled import find_label
from eroute.routing.evidence_log import AWAITS_LABEL, COUNTED, REPEAT, UNUSED, WAITING, EvidenceLog, Pair
from eroute.routing.lanes import referred_to
from eroute.routing.rounds import Round, find_rounds
from eroute.schemas import ErasureReport, FeedbackResult, FeedbackStatus, ReviewItem
from eroute.store import audit
from eroute.store.database import Database, now
from eroute.store.tables import pairs, rounds

CLAIM_SECONDS = 300

# Where feedback reaches several pairs, the reply gives the first of these that applies.
_DETAILS: dict[FeedbackStatus, str] = {
    "counted": "It is in the evidence log.",
    "queued": "It is stored, and counts when the pairs ahead of it have and both paths have answered.",
    "not_needed": "This pair is settled without it.",
    "round_frozen": "The round was decided before this pair's turn came.",
    "dropped": "The pair was skipped, erased, left waiting too long, or missing from the table of translations.",
    "not_sampled": "No pair carries this reference, so no label is wanted.",
}


@dataclass(frozen=True)
class Verdict:
    kind: Literal["label", "none_fits", "skip"]
    label: str | None = None


def give_feedback(
    database: Database, verdict: Verdict, *, feedback_id: str | None, reference: str | None, task: str | None
) -> FeedbackResult:
    """A reference labels every text that was sent with it, in every round that has the label."""
    query = sa.select(pairs.c.id, pairs.c.round_id).join(rounds).where(pairs.c.lane == "live")
    if feedback_id:
        query = query.where(pairs.c.feedback_id == feedback_id)
    else:
        query = query.where(rounds.c.task == task, referred_to(str(reference)))
    with database.read() as connection:
        found = connection.execute(query.order_by(pairs.c.id.desc())).all()
    if not found and feedback_id:
        raise NotFound(
            "No pair has this feedback_id.", field="feedback_id", hint="Send the id that classify returned."
        )
    results: dict[FeedbackStatus, bool] = {}
    refusals: list[ErouteError] = []
    for pair_id, round_id in found:
        try:
            with database.write() as connection:
                log = EvidenceLog(connection, round_id)
                status = _apply(log, pair_id, verdict)
            results.setdefault(status, not log.round.is_open)
        except (InvalidInput, Conflict) as refusal:
            refusals.append(refusal)
    if refusals and not results.keys() & {"counted", "queued"}:
        raise refusals[0]
    status = next((status for status in _DETAILS if status in results), "not_sampled")
    frozen = results.get(status, False)
    return FeedbackResult(counted=status == "counted", status=status, detail=_DETAILS[status], frozen=frozen)


def _apply(log: EvidenceLog, pair_id: int, verdict: Verdict) -> FeedbackStatus:
    label = verdict.label and find_label(verdict.label, log.round.settings["labels"])
    [pair] = log.select(pairs.c.id == pair_id)
    # A skip says only that someone could not tell, so it does not undo a label.
    if pair.status == WAITING and pair.verdict != "erased" and not (pair.verdict and verdict.kind == "skip"):
        log.update([{"pair": pair_id, "verdict": verdict.kind, "label": label}])
        log.advance()
        [pair] = log.select(pairs.c.id == pair_id)
    if pair.status == UNUSED:
        return "round_frozen"
    if pair.status not in (WAITING, COUNTED) or pair.verdict == "erased":
        return "dropped"
    if pair.direct is not None and pair.direct == pair.translated:
        return "not_needed"
    if pair.status == WAITING:
        return "queued"
    return _after_counting(pair, Verdict(verdict.kind, label))


def _after_counting(pair: Pair, verdict: Verdict) -> FeedbackStatus:
    if verdict == Verdict(pair.verdict, pair.label):
        return "counted"
    if pair.verdict == "skip":
        return "dropped"
    if verdict.kind == "skip":
        return "not_needed"
    raise Conflict(
        "This pair has already counted with another label.",
        field="label",
        hint="A counted label is final; reopen the route if its evidence is wrong.",
    )


def claim_for_review(
    database: Database, open_rounds: Collection[Round], most: int, reviewer: str | None
) -> list[ReviewItem]:
    """The oldest pairs that need a label and that no one else holds. A named reviewer keeps their own."""
    languages = {open_round.id: open_round.language for open_round in open_rounds}
    with database.write() as connection:
        time = now(connection)
        free = pairs.c.claimed_until <= time
        query = sa.select(pairs).where(
            pairs.c.round_id.in_(languages),
            pairs.c.status == WAITING,
            pairs.c.lane == "live",
            AWAITS_LABEL,
            free | (pairs.c.claimed_by == reviewer) if reviewer else free,
        )
        query = query.order_by(pairs.c.arrived_at, pairs.c.position).limit(most)
        found = connection.execute(query.with_for_update(skip_locked=True)).all()
        claim = pairs.update().where(pairs.c.id.in_(pair.id for pair in found))
        connection.execute(claim.values(claimed_by=reviewer, claimed_until=time + CLAIM_SECONDS))
    return [
        ReviewItem(
            feedback_id=pair.feedback_id,
            language=languages[pair.round_id],
            text=pair.text,
            candidates=sorted([pair.direct, pair.translated]),
            arrived_at=audit.timestamp(pair.arrived_at),
        )
        for pair in found
    ]


def erase(database: Database, *, reference: str | None, text: str | None, task: str | None) -> ErasureReport:
    """Delete the text and reference of every matching pair, in every round, past ones too."""
    in_task = [rounds.c.task == task] if task else []
    matches: dict[int, list[int]] = defaultdict(list)
    with database.read() as connection:
        conditions = [referred_to(reference)] if reference else []
        if text:
            searched = find_rounds(connection, *in_task)
            conditions += [
                (pairs.c.round_id == one.id) & (pairs.c.text_hash == one.hash_of(text)) for one in searched
            ]
        for condition in conditions:
            query = sa.select(pairs.c.round_id, pairs.c.id).join(rounds).where(condition, *in_task)
            for round_id, pair_id in connection.execute(query):
                matches[round_id].append(pair_id)
    return _erase_pairs(database, matches)


def _erase_pairs(database: Database, by_round: Mapping[int, list[int]]) -> ErasureReport:
    report = ErasureReport(erased=0, were_waiting=0)
    for round_id, ids in by_round.items():
        with database.write() as connection:
            log = EvidenceLog(connection, round_id)
            found = log.select(pairs.c.id.in_(ids))
            waiting = [pair for pair in found if pair.status == WAITING]
            log.update([{"pair": pair.id, "text": None, "reference": None} for pair in found])
            log.update([{"pair": pair.id, "verdict": "erased", "label": None} for pair in waiting])
            log.delete(pairs.c.status == REPEAT, pairs.c.repeats.in_([pair.text_hash for pair in found]))
            where = {"language": log.round.language, "round": log.round.number}
            audit.record(connection, log.round.task, "erase", erased=len(found), **where)
            log.advance()
        report.erased += len(found)
        report.were_waiting += len(waiting)
    return report
