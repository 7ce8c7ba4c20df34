"""The bundled sample of support tickets: model-written and model-labelled."""

import csv
import random
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from eroute.files.reader import read_rows

LANGUAGES = ("en", "de", "es", "sw", "bn", "is")
TASK = "support"


@dataclass(frozen=True)
class Ticket:
    label: str
    held_out: bool
    texts: dict[str, str]


def read_tickets() -> list[Ticket]:
    """In one fixed random order."""
    columns = {name: name for name in ("split", "label", *LANGUAGES)}
    rows = [row.values for row in read_rows(Path(__file__).parent / "sample" / "tickets.tsv", columns)]
    random.Random(0).shuffle(rows)
    return [
        Ticket(row["label"], row["split"] == "test", {one: row[one] for one in LANGUAGES}) for row in rows
    ]


def write_originals(path: Path, languages: Collection[str]) -> None:
    """A `table` that gives each ticket's English original, as a perfect translator would."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t")
        writer.writerow(["language", "text", "translation"])
        writer.writerows([one, t.texts[one], t.texts["en"]] for t in read_tickets() for one in languages)
