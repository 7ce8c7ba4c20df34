"""What people say of sampled texts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from eroute.errors import InvalidInput, NotFound
from eroute.evidence.log import EvidenceLog, Ledger, pair_of
from eroute.files.labelled import find_label
from eroute.schemas import FeedbackResult, FeedbackStatus
from eroute.stats.pairs import Verdict
from eroute.store import audit, pairs, showings
from eroute.store.database import Connection


class _Fate(NamedTuple):
    status: FeedbackStatus
    detail: str


# Where feedback reaches several pairs, the reply gives the first of these that applies.
_FATES = (
    _COUNTED := _Fate("counted", "It is in the evidence log."),
    _QUEUED := _Fate(
        "queued", "It is stored, and counts when every path has answered and its turn has come."
    ),
    _ACCEPTED := _Fate(
        "queued",
        "It accepts the served answer, or is for a ticket of several messages. That proves nothing where the paths "
        "differ, until a reviewer labels the text. If your labels are made without seeing the answer, set "
        "trust_feedback.",
    ),
    _SKIPPED := _Fate("queued", "The text stays in the review queue for someone else."),
    _NOT_NEEDED := _Fate("not_needed", "This pair is settled without it."),
    _SEVERAL_MESSAGES := _Fate(
        "not_needed", "With explore, a label counts only for a ticket of which one message was classified."
    ),
    _ANOTHER_TICKET := _Fate(
        "not_needed",
        "This text came more than once, and its first label stands. Only that ticket's reference can change it.",
    ),
    _FROZEN := _Fate("round_frozen", "The round was decided before this label came."),
    _LATE := _Fate("dropped", "It came after feedback_days, so the pair counts as it stood then."),
    _DROPPED := _Fate("dropped", "The text was erased, or no translation of it could be had."),
    _NOT_SAMPLED := _Fate("not_sampled", "No pair carries this reference, so no label is wanted."),
)


@dataclass(frozen=True)
class Feedback:
    verdict: Verdict
    label: str | None = None
    who: str | None = None
    renamed: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By task, the present label for each former name."""


def give_feedback(
    ledger: Ledger,
    feedback: Feedback,
    *,
    feedback_id: str | None,
    reference: str | None,
    task: str | None,
    trusting: set[str],
) -> tuple[FeedbackResult, bool]:
    """A reference labels every text that was sent with it, in every round that has the label.

    `trusting` names the tasks whose feedback is blind. Also returns whether a route has changed.
    """
    with ledger.database.read() as connection:
        found = pairs_meant(connection, feedback_id, reference, task)
        if feedback_id:
            shown = showings.to_tickets_of(connection, found[0].id)
        else:
            shown = showings.to_ticket(connection, task, reference or "")
    # An agent sees the answer to a ticket's latest message, and one label may go to all of its messages.
    shown.labels.update(answer for row in found for answer in (row.shown, *(row.also_shown or ())) if answer)
    frozen: dict[_Fate, bool] = {}
    refusals: list[InvalidInput] = []
    changed = False
    for row in found:
        try:
            with ledger.open(row.round_id) as log:
                before, reviewed = log.round.routing, bool(feedback_id) and feedback_id == row.review_id
                blind = reviewed or log.round.task in trusting
                ticket = None if feedback_id or not reference else pairs.reference_hash(reference)
                fate = _apply(log, row.id, feedback, shown, ticket, blind=blind, reviewed=reviewed)
            frozen.setdefault(fate, not log.round.is_open)
            changed |= log.round.routing != before
        except InvalidInput as refusal:
            refusals.append(refusal)
    fate = next((fate for fate in _FATES if fate in frozen), _NOT_SAMPLED)
    if refusals and fate.status not in ("counted", "queued"):
        raise refusals[0]
    return FeedbackResult(counted=fate is _COUNTED, frozen=frozen.get(fate, False), **fate._asdict()), changed


def pairs_meant(
    connection: Connection, feedback_id: str | None, reference: str | None, task: str | None
) -> list[pairs.Row]:
    if not feedback_id:
        return pairs.by_reference(connection, reference, task, to_label=True) if reference else []
    if row := pairs.by_issued_id(connection, feedback_id):
        return [row]
    raise NotFound(
        "No pair has this feedback_id.", field="feedback_id", hint="Send the id that classify returned."
    )


def trust_accepted(log: EvidenceLog) -> None:
    """For a task that has turned on trust_feedback, let the feedback that was waiting count."""
    if waiting := pairs.accepted_as_served(log.connection, log.round.id):
        where = {"language": log.round.language, "round": log.round.number}
        audit.record(log.connection, log.round.task, "trust", labels=len(waiting), **where)
        log.revise([(row, {"blind": True}) for row in waiting])


def _apply(
    log: EvidenceLog,
    pair_id: int,
    feedback: Feedback,
    shown: showings.Shown,
    ticket: str | None,
    *,
    blind: bool,
    reviewed: bool,
) -> _Fate:
    renamed = feedback.renamed.get(log.round.task, {})
    label = feedback.label and find_label(feedback.label, log.round.settings["labels"], renamed)
    [row] = pairs.by_id(log.connection, [pair_id])
    said: dict[str, Any] = {"verdict": feedback.verdict, "label": label, "labelled_by": feedback.who}
    # The label of a ticket of several messages need not be that of each, such as "any news?".
    is_unclear = (row.live and not row.shown) or (shown.several_messages and not blind)
    # The row's own answers are read again, since one may have been stored meanwhile.
    seen = {*shown.labels, *filter(None, [row.shown]), *(row.also_shown or ())}
    may_accept = label is not None and _may_accept(label, seen, log.round.settings["labels"], renamed)
    accepted = feedback.verdict != "skip" and (is_unclear or may_accept)
    said |= {"blind": blind, "accepted": accepted, "labelled_for": ticket}
    is_late = log.is_too_late(row)
    takes_labels = (
        log.round.is_open and row.status in (pairs.WAITING, pairs.LOGGED) and not (row.erased or is_late)
    )
    # The coin cancels unread labels only if they accept its own answer. This leaves a tie, whichever way it fell.
    if takes_labels and row.coin is not None and shown.several_messages and not blind:
        # Or an unread label would outlive its correction.
        if feedback.verdict != "skip" and row.verdict and not row.blind and row.label != label:
            log.revise([(row, {"verdict": None, "label": None, "accepted": False})])
        return _SEVERAL_MESSAGES
    if takes_labels and (changes := _changes(row, said, reviewed, log.now)):
        if not reviewed and _is_anothers(log.connection, row, said):
            return _ANOTHER_TICKET
        log.revise([(row, changes)])
        [row] = pairs.by_id(log.connection, [pair_id])
    pair, stands = pair_of(row), (row.verdict, row.label) == (feedback.verdict, label)
    if row.status in (pairs.DROPPED, pairs.MISSING) or (row.erased and not stands):
        return _DROPPED
    if pair.agreed and row.status != pairs.UNUSED:
        return _NOT_NEEDED
    if pair.is_labelled and stands and row.seq and (log.round.is_open or row.seq <= log.round.standing.reach):
        return _COUNTED
    if not log.round.is_open:
        return _FROZEN
    return _fate_in_open_round(row, feedback, stands=stands, is_late=is_late)


def _may_accept(label: str, shown: set[str], labels: Collection[str], renamed: Mapping[str, str]) -> bool:
    """Another config may have answered the ticket, under a name for the label that this round may not know."""
    try:
        return any(name == label or find_label(name, labels, renamed) == label for name in shown)
    except InvalidInput:
        return True


def _fate_in_open_round(row: pairs.Row, feedback: Feedback, *, stands: bool, is_late: bool) -> _Fate:
    is_labelled = pair_of(row).is_labelled
    if is_late and not stands:
        return _LATE
    if is_labelled or row.coin is not None:
        return _QUEUED if stands else _NOT_NEEDED
    return _SKIPPED if feedback.verdict == "skip" else _ACCEPTED


def _changes(row: pairs.Row, said: dict[str, Any], reviewed: bool, now: float) -> dict[str, Any]:
    """The latest label stands. But a skip undoes none, and only a blind one undoes a blind one."""
    if said["verdict"] == "skip":
        mark = pairs.skip_mark(row.claimed_by)
        skipped = {"skipped_by": row.skipped_by.replace(mark, "") + mark, "claimed_until": now}
        return (skipped if reviewed else {}) | ({} if row.verdict else said)
    if row.verdict in (None, "skip") or (said["blind"] and not row.blind):
        return said
    same = (row.verdict, row.label) == (said["verdict"], said["label"])
    return {} if same or (row.blind and not said["blind"]) else said


def _is_anothers(connection: Connection, row: pairs.Row, said: dict[str, Any]) -> bool:
    """Identical tickets can have different true labels. If any could replace another's, corrections would win."""
    # Only one ticket can label one of the coin's pairs, so whatever came again there was a retry.
    if row.coin is not None or not row.also_shown:
        return False
    is_replacing = row.verdict not in (None, "skip") and row.blind == said["blind"]
    is_own = said["labelled_for"] and said["labelled_for"] == row.labelled_for
    return is_replacing and not is_own and len(pairs.labelling_tickets(connection, [row.id])) != 1
