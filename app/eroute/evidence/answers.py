"""How pairs get their answers: the one that was served, and every path's from shadow work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from eroute.evidence.log import EvidenceLog
from eroute.store import pairs

MOST_ATTEMPTS = 3
"""After these, a text on which a working path keeps failing is left unanswered by it."""

_Columns = dict[str, Any]


@dataclass(frozen=True)
class Served:
    pair_id: int
    label: str
    unsure: bool
    coin: int | None
    """The path that answered as the coin chose, if one did."""


@dataclass(frozen=True)
class Shadowed:
    answers: Sequence[str] | None
    """Each path's, cheapest first. None if a table lacks the text."""
    unsure: bool | None = False
    """None where the paths differ on that."""


def add_served(log: EvidenceLog, served: Sequence[Served]) -> None:
    rows = {row.id: row._asdict() for row in pairs.by_id(log.connection, {one.pair_id for one in served})}
    changes: dict[int, _Columns] = {}
    for one in served:
        if (row := rows.get(one.pair_id)) and (values := _after_serving(row, one)):
            row |= values
            changes.setdefault(one.pair_id, {}).update(values)
    pairs.update(log.connection, changes)


def _after_serving(row: _Columns, served: Served) -> _Columns:
    """One of the coin's pairs is forfeit unless each of its requests was given the answer that is tested."""
    changes: _Columns = {}
    if is_first := row["shown"] is None:
        changes["shown"] = served.label
    elif served.label not in (row["also_shown"] or ()):
        changes["also_shown"] = [*(row["also_shown"] or ()), served.label]
    if row["coin"] is None or row["status"] != pairs.WAITING or row["erased"]:
        return changes
    label = row["answers"][row["coin"]] if row["answers"] else row["shown"]
    differs = label not in (None, served.label) or row["unsure"] not in (None, served.unsure)
    forfeit = row["forfeit"] or differs or (is_first and served.coin != row["coin"])
    return changes | {"forfeit": forfeit, "unsure": served.unsure, "unanswered": row["unanswered"] - 1}


def hold_revisions(log: EvidenceLog, used: Mapping[str, str]) -> bool:
    """A round is held to the models that first answer for it. False if those were others than these."""
    held = {**used, **log.round.revisions}
    if held != log.round.revisions:
        log.set(revisions=held)
    return all(held[role] == revision for role, revision in used.items())


def add_shadowed(log: EvidenceLog, shadowed: Mapping[int, Shadowed]) -> None:
    """By pair id. The first worker to answer wins."""
    rows = pairs.by_id(log.connection, shadowed)
    unanswered = (row for row in rows if row.status == pairs.WAITING and row.answers is None and row.kept)
    log.revise([(row, _after_shadowing(row, shadowed[row.id])) for row in unanswered])


def _after_shadowing(row: pairs.Row, got: Shadowed) -> _Columns:
    if got.answers is None:
        return {"status": pairs.MISSING, **pairs.NO_TEXT}
    if row.coin is None:
        return {"answers": got.answers}
    if got.unsure is None:
        # A desk treats unsure answers differently, so the coin would decide whether the text is read.
        return {"answers": got.answers, "coin": None, "void_coin": row.coin, "forfeit": False}
    # A translator need not say the same twice, and the agent judged what it said the first time.
    differs = row.shown is not None and (row.shown, row.unsure) != (got.answers[row.coin], got.unsure)
    return {"answers": got.answers, "unsure": got.unsure, "forfeit": row.forfeit or differs}
