"""What people say of live pairs: labels, the review queue that asks for them, and erasure."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from eroute.errors import Conflict, NotFound
from eroute.files.labelled import find_label
from eroute.routing.evidence_log import AWAITS_LABEL, COUNTED, UNUSED, WAITING, EvidenceLog, Pair
from eroute.routing.lanes import reference_hash
from eroute.routing.rounds import Round, find_rounds
from eroute.schemas import ErasureReport, FeedbackResult, FeedbackStatus, ReviewItem
from eroute.store import audit
from eroute.store.database import Database, now
from eroute.store.tables import pairs, rounds

CLAIM_SECONDS = 300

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
    """A reference labels every text that was sent with it, and the reply speaks of the newest."""
    query = sa.select(pairs.c.id, pairs.c.round_id).order_by(pairs.c.id)
    if feedback_id:
        query = query.where(pairs.c.feedback_id == feedback_id)
    else:
        query = query.join(rounds).where(
            rounds.c.task == task, pairs.c.reference == reference_hash(str(reference))
        )
    with database.read() as connection:
        found = connection.execute(query).all()
    if not found and feedback_id:
        raise NotFound(
            "No pair has this feedback_id.", field="feedback_id", hint="Send the id that classify returned."
        )
    status: FeedbackStatus | None = "not_sampled"
    frozen = False
    for pair_id, round_id in found:
        with database.write() as connection:
            log = EvidenceLog(connection, round_id)
            status = _apply(log, pair_id, verdict)
        frozen = not log.round.is_open
    if status is None:
        raise Conflict(
            "This pair has already counted with another label.",
            field="label",
            hint="A counted label is final; reopen the route if its evidence is wrong.",
        )
    return FeedbackResult(counted=status == "counted", status=status, detail=_DETAILS[status], frozen=frozen)


def _apply(log: EvidenceLog, pair_id: int, verdict: Verdict) -> FeedbackStatus | None:
    """None if the pair has counted with a different label."""
    label = verdict.label and find_label(verdict.label, log.round.settings["labels"])
    [pair] = log.select(pairs.c.id == pair_id)
    if pair.status == WAITING and pair.verdict != "erased":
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


def _after_counting(pair: Pair, verdict: Verdict) -> FeedbackStatus | None:
    if verdict == Verdict(pair.verdict, pair.label):
        return "counted"
    if pair.verdict == "skip":
        return "dropped"
    return "not_needed" if verdict.kind == "skip" else None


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
    matches: dict[int, list[int]] = defaultdict(list)
    with database.read() as connection:
        for searched in find_rounds(connection, *([rounds.c.task == task] if task else [])):
            same = [pairs.c.text_hash == searched.hash_of(text)] if text else []
            same += [pairs.c.reference == reference_hash(reference)] if reference else []
            for condition in same:
                query = sa.select(pairs.c.id).where(pairs.c.round_id == searched.id, condition)
                matches[searched.id] += connection.scalars(query)
    return _erase_pairs(database, {round_id: ids for round_id, ids in matches.items() if ids})


def _erase_pairs(database: Database, by_round: Mapping[int, list[int]]) -> ErasureReport:
    report = ErasureReport(erased=0, were_waiting=0)
    for round_id, ids in by_round.items():
        with database.write() as connection:
            log = EvidenceLog(connection, round_id)
            found = log.select(pairs.c.id.in_(ids))
            waiting = [pair for pair in found if pair.status == WAITING]
            log.update([{"pair": pair.id, "text": None, "reference": None} for pair in found])
            log.update([{"pair": pair.id, "verdict": "erased", "label": None} for pair in waiting])
            where = {"language": log.round.language, "round": log.round.number}
            audit.record(connection, log.round.task, "erase", erased=len(found), **where)
            log.advance()
        report.erased += len(found)
        report.were_waiting += len(waiting)
    return report
