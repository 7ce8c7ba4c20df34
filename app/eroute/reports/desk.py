"""What the desk has said: its agreement with the served labels, and the labelled texts that were kept."""

from collections import Counter, defaultdict
from typing import NamedTuple

from eroute.config.spec import TaskSpec
from eroute.evidence.log import DAY
from eroute.schemas import Agreement, Rate
from eroute.store import audit, desk
from eroute.store.database import Database
from eroute.text.languages import parse_language


class KeptLabel(NamedTuple):
    subject: str
    text: str
    label: str
    language: str
    blind: bool
    from_review_queue: bool
    """Kept because the paths differed on it, so it is no part of a fair sample."""
    labelled_at: str


def agreements(database: Database, spec: TaskSpec) -> dict[str, Agreement]:
    """By declared language."""
    labelled: dict[str, Counter[str | None]] = defaultdict(Counter)
    agreed: dict[str, Counter[str | None]] = defaultdict(Counter)
    renamed = spec.task.renamed
    with database.read() as connection:
        for written, label, times, same in desk.agreement(connection, spec.name):
            if language := spec.languages.find(written):
                labelled[language][renamed.get(label, label)] += times
                agreed[language][renamed.get(label, label)] += same
    return {
        language: Agreement(
            **dict(_rate(given.total(), agreed[language].total())),
            labels={one: _rate(given[one], agreed[language][one]) for one in sorted(filter(None, given))},
        )
        for language, given in labelled.items()
    }


def _rate(labelled: int, agreed: int) -> Rate:
    return Rate(labelled=labelled, agreed=agreed, rate=agreed / labelled)


def kept_labels(database: Database, spec: TaskSpec) -> list[KeptLabel]:
    """Oldest first. Of a text's labels, the newest blind one stands, or else the newest."""
    found: dict[tuple[str, str], KeptLabel] = {}
    renamed = spec.task.renamed
    with database.read() as connection:
        for row in desk.kept(connection, spec.name, spec.task.retention_days * DAY):
            # A caller may have named a language that does not exist, which no file may.
            language = row.language if parse_language(row.language) else ""
            label, at = renamed.get(row.label, row.label), audit.timestamp(row.arrived_at)
            one = KeptLabel(row.subject or "", row.text, label, language, row.blind, row.agreed is None, at)
            first = found.setdefault((one.subject, one.text), one)
            if one.blind and not one.from_review_queue:
                found[one.subject, one.text] = first._replace(from_review_queue=False)
    return sorted(found.values(), key=lambda one: one.labelled_at)
