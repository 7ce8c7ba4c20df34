"""Exports a task's record, and checks one: the chain, every log, and every decision. Needs no model."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from eroute.errors import ErouteError, InvalidInput
from eroute.routing.evidence_log import LOG_FIELDS, outcome, row_digest
from eroute.routing.rounds import TALLY_COLUMNS, rule_of
from eroute.stats.decision import Decision, Rule, Tally
from eroute.store import audit, tables
from eroute.store.database import Database
from eroute.store.tables import pairs, rounds

FORMAT = 1

Record = Mapping[str, Any]

_OPENING = ("fingerprint", "settings", "watches", "inherited_path")
_ENDING = ("path", "reason", "log_digest", *TALLY_COLUMNS)


class Tampered(ErouteError):
    code = "tampered"


@dataclass(frozen=True)
class Verified:
    task: str
    entries: int
    rounds: int
    pairs: int
    decisions: int
    head: str


def recorded_tasks(database: Database) -> list[str]:
    with database.read() as connection:
        if not sa.inspect(connection).has_table(rounds.name):
            return []
        return sorted(connection.scalars(sa.union(sa.select(tables.audit.c.task), sa.select(rounds.c.task))))


def export(database: Database, task: str, *, logs: bool = True) -> dict[str, Any]:
    """All that `verify` needs. It holds no text, reference or hashing key."""
    with database.read(consistent=True) as connection:
        entries = audit.entries(connection, task)
        head = entries[-1]["hash"] if entries else audit.GENESIS
        record = {"format": FORMAT, "task": task, "head": head, "entries": entries}
        return record | {"rounds": _export_rounds(connection, task)} if logs else record


def _export_rounds(connection: sa.Connection, task: str) -> list[dict[str, Any]]:
    names = (*LOG_FIELDS, "digest")
    log = sa.select(*pairs.c[names]).where(pairs.c.seq.is_not(None)).order_by(pairs.c.seq)
    shown = rounds.c[("id", "language", "number", *_OPENING, *_ENDING, "closed_at")]
    exported = []
    for row in connection.execute(sa.select(*shown).where(rounds.c.task == task).order_by(rounds.c.id)).all():
        one = dict(row._mapping)
        rows = connection.execute(log.where(pairs.c.round_id == one.pop("id")))
        one["open"] = one.pop("closed_at") is None
        one["settings"] = audit.read_body(one["settings"])
        exported.append(one | {"log": [dict(zip(names, pair, strict=True)) for pair in rows]})
    return exported


def verify(record: Record, kept_head: str | None = None) -> Verified:
    """Raises Tampered, naming the first entry or pair that does not hold."""
    if not isinstance(record, dict) or record.get("format") != FORMAT or "rounds" not in record:
        raise InvalidInput(
            "This is not a whole audit export.", hint="Make one with `eroute audit export`, or GET .../audit."
        )
    try:
        return _verify(record, kept_head)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise Tampered(f"The record is damaged: {type(error).__name__} at {error}.") from None


def _verify(record: Record, kept_head: str | None) -> Verified:
    entries = record["entries"]
    head = _check_chain(record["task"], entries)
    if head != record["head"]:
        raise Tampered(f"Entry {len(entries) + 1} was removed: the chain ends before its stated head.")
    if kept_head and kept_head.strip().lower() not in {entry["hash"] for entry in entries}:
        raise Tampered("The head that you kept is not in this chain: entries were removed or rewritten.")
    by_round: dict[tuple[str, int], list[Record]] = defaultdict(list)
    for entry in entries:
        if entry["action"] in ("open", "watch", "freeze", "close"):
            by_round[entry["language"], entry["round"]].append(entry)
    for one in record["rounds"]:
        _check_round(one, by_round.pop((one["language"], one["number"]), []))
    for (language, number), (first, *_) in by_round.items():
        raise Tampered(f"Round {number} of {language} was removed: entry {first['seq']} opened it.")
    return Verified(
        record["task"],
        len(entries),
        len(record["rounds"]),
        sum(len(one["log"]) for one in record["rounds"]),
        sum(one["path"] is not None for one in record["rounds"]),
        head,
    )


def _check_chain(task: str, entries: Sequence[Record]) -> str:
    head = audit.GENESIS
    for seq, entry in enumerate(entries, 1):
        body = audit.read_body(entry["body"])
        if entry["seq"] != seq or body.get("seq", seq) != seq:
            raise Tampered(f"Entry {seq} was removed or reordered: another stands in its place.")
        head = audit.link(head, entry["body"])
        if entry != body | {"body": entry["body"], "hash": head} or body["task"] != task:
            raise Tampered(f"Entry {seq} was edited: it does not match its hash.")
    return head


def _check_round(one: Record, entries: Sequence[Record]) -> None:
    name = f"round {one['number']} of {one['language']}"
    if len(entries) != (1 if one["open"] else 2):
        state = "open" if one["open"] else "closed"
        raise Tampered(
            f"An entry was removed, or {name} was edited: it is {state}, with {len(entries)} entries."
        )
    _check_fields(one, entries[0], _OPENING, name)
    settings = audit.read_body(entries[0]["body"])["settings"]
    rule = rule_of(settings, is_watch=one["watches"] is not None)
    tally, digest, decision = _replay(one["log"], rule, name)
    replayed = asdict(tally) | {"log_digest": digest}
    ending: Record = entries[1] if entries[1:] else {**one, "path": None, "reason": None}
    if (
        tally.pairs + tally.skips
        < ending["fixes"] + ending["regressions"] + ending["concordant"] + ending["skips"]
    ):
        raise Tampered(f"Pair {len(one['log']) + 1} of {name} was removed: its log ends early.")
    if any(ending[key] != value for key, value in replayed.items()):
        raise Tampered(f"The log of {name} was rewritten: it is not the one that the record commits to.")
    _check_fields(one, ending, _ENDING, name)
    undecided = [(None, None), (None, "ended"), ("direct", "admin")]
    if (one["path"], one["reason"]) not in ([(decision.path, decision.reason)] if decision else undecided):
        raise Tampered(f"The decision of {name} does not follow from its log.")
    if not one["open"] and not math.isclose(ending["log_e"], rule.log_e(tally), abs_tol=1e-6):
        raise Tampered(f"Entry {ending['seq']} states evidence that the log of {name} does not give.")


def _check_fields(one: Record, entry: Record, fields: Sequence[str], name: str) -> None:
    for field in fields:
        if one[field] != entry[field]:
            raise Tampered(f"The {field} of {name} was edited: the audit record says otherwise.")


def _replay(log: Sequence[Record], rule: Rule, name: str) -> tuple[Tally, str, Decision | None]:
    tally, digest, decision = Tally(), audit.GENESIS, None
    last_position = {"live": 0, "example": 0}
    for seq, row in enumerate(log, 1):
        pair = f"Pair {seq} of {name}"
        if row["seq"] != seq:
            raise Tampered(f"{pair} was removed or reordered: pair {row['seq']} stands in its place.")
        if (digest := row_digest(digest, row)) != row["digest"]:
            raise Tampered(f"{pair} was edited or reordered: it does not match its digest.")
        if decision:
            raise Tampered(f"{pair} was counted after the round was decided.")
        result = outcome(row["direct"], row["translated"], row["verdict"], row["label"])
        if result is None or result != row["outcome"]:
            raise Tampered(f"{pair} has an outcome that its answers and label do not give.")
        tally = tally.after(
            result, row["lane"] == "example" and row["charge"] > tally.skips + (result == "skip")
        )
        if tally.charge != row["charge"] or row["position"] <= last_position[row["lane"]]:
            raise Tampered(f"{pair} was counted out of turn, or with the wrong charge.")
        last_position[row["lane"]] = row["position"]
        decision = rule.decide(tally)
    return tally, digest, decision
