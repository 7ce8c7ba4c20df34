"""How requests become pairs. They do so before they are answered, or quick answers would come first."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from eroute.config.spec import TaskSpec
from eroute.evidence.log import EvidenceLog
from eroute.store import pairs
from eroute.store.rounds import Round
from eroute.text.plain import has_words, hash_order, normal_form


@dataclass(frozen=True)
class Sample:
    text: str
    """What was read."""
    reference: str | None
    coin: int | None
    """The path that the coin chose."""
    may_add: bool
    """Otherwise it only finds a pair that is there already."""
    min_score: float | None
    message: str | None
    """All of it, for a reviewer, where that is more than was read."""
    message_reference: str | None


class Place(NamedTuple):
    pair_id: int
    feedback_id: str | None
    """None for another ticket with the text of one of the coin's pairs. It is only answered alike."""


def is_sampled(spec: TaskSpec, text: str) -> bool:
    """By the text's hash, so that a retry is drawn if and only if the first try was."""
    rate = spec.task.shadow_rate
    drawn = rate == 1 or int.from_bytes(hash_order(spec.task.seed, text)[-6:]) < rate * 2**48
    return drawn and has_words(text) and not spec.was_trained_on(text)


def toss(one: Round, text: str) -> int:
    """Which of the explored paths answers. No caller can tell it beforehand, and a retry gets the same."""
    return int.from_bytes(one.keyed(f"coin {one.hash_of(text)}")) % len(one.standing.explored)


def message_reference(sent: str) -> str:
    """Lets a message be erased by its whole text, whatever was read of it. No caller's reference holds a NUL."""
    return "\0" + pairs.reference_hash(normal_form(sent))


def holds_its_text(row: pairs.Row) -> bool:
    """False for a pair that added no evidence, whose text may therefore be sent again."""
    return row.status not in (pairs.DROPPED, pairs.MISSING)


def known_pairs(log: EvidenceLog, hashes: Collection[str]) -> dict[str, pairs.Row]:
    stored = pairs.by_hash(log.connection, log.round.id, hashes)
    pairs.update(
        log.connection, {row.id: {"text_hash": None} for row in stored.values() if not holds_its_text(row)}
    )
    return {text_hash: row for text_hash, row in stored.items() if holds_its_text(row)}


def add_samples(log: EvidenceLog, requests: Sequence[Sequence[Sample]]) -> list[list[Place | None]]:
    """Queue requests in the order given, each one's texts in hash order."""
    if not log.round.is_open:
        return [[None] * len(request) for request in requests]
    hashes = {sample.text: log.round.hash_of(sample.text) for request in requests for sample in request}
    known, room = known_pairs(log, set(hashes.values())), log.room()
    new: dict[str, dict[str, Any]] = {}
    firsts: dict[str, Sample] = {}
    for request in requests:
        unseen = {hashes[one.text]: one for one in reversed(request) if one.may_add}.items()
        ordered = sorted(unseen, key=lambda item: hash_order(log.round.settings["seed"], item[1].text))
        taken = dict(
            [item for item in ordered if item[0] not in known and item[0] not in new][: room - len(new)]
        )
        as_sent = (one for one in dict.fromkeys(hashes[sample.text] for sample in request) if one in taken)
        sent = {text_hash: place for place, text_hash in enumerate(as_sent, len(new))}
        new |= {one: _columns(log.round, sample, one, sent[one]) for one, sample in taken.items()}
        firsts |= taken
    log.enqueue(list(new.values()), live=True)
    if len(new) == room and not log.round.paused:
        log.set(paused=True)
    rows = known | pairs.by_hash(log.connection, log.round.id, new)
    found = [(sample, rows.get(hashes[sample.text])) for request in requests for sample in request]
    places = iter(_link(log, found, {rows[one].id: firsts[one].reference for one in new}))
    return [list(islice(places, len(request))) for request in requests]


def _link(
    log: EvidenceLog, found: Sequence[tuple[Sample, pairs.Row | None]], new: Mapping[int, str | None]
) -> list[Place | None]:
    """Ties requests to their pairs. `new` has the reference that each new pair came with."""
    tossed = {row.id for _, row in found if row and row.coin is not None}
    owners = {
        one.pair_id: one.reference for one in pairs.labelling_tickets(log.connection, tossed - new.keys())
    }
    owners |= {pair_id: pairs.reference_hash(one) for pair_id, one in new.items() if one}
    references: dict[tuple[str, int], bool] = {}
    awaited: dict[int, dict[str, int]] = {}

    def place_of(sample: Sample, row: pairs.Row) -> Place | None:
        # "Error 402" is not evidence again after "error 401", but neither is its label that text's.
        same = row.exact_hash == log.round.exact_hash_of(sample.text)
        # One of the coin's pairs is one ticket's, or a text that comes often would be labelled unlike the rest.
        ticket = pairs.reference_hash(sample.reference) if sample.reference else None
        may_label = same and (row.coin is None or owners.get(row.id) == ticket)
        if sample.reference and not row.erased and (same or row.kept):
            key = sample.reference, row.id
            references[key] = may_label or references.get(key, False)
        if sample.message_reference and row.kept:
            references[sample.message_reference, row.id] = False
        if may_label and row.coin is not None and row.status == pairs.WAITING and not row.erased:
            awaited.setdefault(row.id, {"unanswered": row.unanswered})["unanswered"] += 1
        return Place(row.id, row.feedback_id if may_label else None) if same else None

    places = [place_of(sample, row) if row else None for sample, row in found]
    pairs.add_references(log.connection, references)
    pairs.update(log.connection, awaited)
    return places


def withdraw(log: EvidenceLog, pair_ids: Collection[int]) -> None:
    """For a refused request. The coin's pairs stay, since one side of it may be refused more than the other."""
    rows = pairs.by_id(log.connection, pair_ids)
    unseen = (row for row in rows if row.status == pairs.WAITING and not row.shown and row.coin is None)
    log.revise([(row, {"status": pairs.DROPPED, **pairs.NO_TEXT}) for row in unseen if row.void_coin is None])


def _columns(into: Round, sample: Sample, text_hash: str, sent: int) -> dict[str, Any]:
    facts = {name: getattr(sample, name) for name in ("text", "coin", "min_score", "message")}
    names = {
        "text_hash": text_hash,
        "exact_hash": into.exact_hash_of(sample.text),
        "feedback_id": pairs.new_id("f"),
    }
    return facts | names | {"sent": sent}
