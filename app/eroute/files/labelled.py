"""Labelled texts from a file or an upload, and the rows that were passed over."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from eroute import limits
from eroute.errors import InvalidInput, TooLarge
from eroute.files.label_cells import LabelCells, doubts, is_placeholder
from eroute.files.rows import Row, quoted, row_list
from eroute.files.tickets import message_of, read_tickets
from eroute.layout import Layout
from eroute.schemas import PassCause, PassedOver
from eroute.text.languages import given_language, parse_language
from eroute.text.plain import check_storable, check_text, name_key

# Passing over more than both of these points to the wrong column, or leaves a sample that is not fair.
FEW_ROWS = 5
FEW_SHARE = 0.2

_PROBLEMS_SHOWN = 5
_CAUSES: dict[PassCause, str] = {
    "no_text": "No text",
    "no_label": "No label",
    "placeholder": "A placeholder, not a label",
    "several_labels": "A list of labels, not one",
    "footer": "A report's footer",
}


@dataclass(frozen=True)
class Example:
    text: str
    language: str
    """As written. Empty where it is to be detected."""
    label: str
    subject: str = ""
    row: int | None = field(default=None, compare=False)
    """Its number in the user's file."""
    blind: bool = field(default=True, compare=False)
    """False where the file says that its labeller had seen an answer."""
    file: str = field(default="", compare=False)
    from_review_queue: bool = field(default=False, compare=False)
    """The file says that it was picked because the paths differed on it."""

    @property
    def may_be_evidence(self) -> bool:
        return self.blind and not self.from_review_queue


@dataclass(frozen=True)
class Labelled:
    name: str
    examples: list[Example]
    passed_over: list[PassedOver]
    doubts: Sequence[str] = ()

    def notes(self) -> list[str]:
        """What the user should be told, a line each."""
        notes = [f"{self.name}: {doubt}" for doubt in self.doubts]
        if unmarked := sum(not example.language for example in self.examples):
            notes.append(
                f"{self.name}: Detecting the language of {unmarked:,} of {len(self.examples):,} texts."
            )
        if self.passed_over:
            rows = len(self.examples) + len(self.passed_over)
            notes.append(f"{self.name}: Passed over {len(self.passed_over):,} of {rows:,} rows.")
        return notes + [f"  {line}" for line in by_cause(self.passed_over)]


def read_examples(
    source: Path | bytes,
    layout: Layout = Layout(),
    *,
    labels: Collection[str] | None = None,
    renamed: Mapping[str, str] = {},
    name: str | None = None,
    max_rows: int | None = None,
) -> Labelled:
    """Without `labels`, any label will do."""
    rows = read_tickets(source, layout, labelled=True, name=name)
    if max_rows is not None and rows.count > max_rows:
        raise TooLarge(
            f"{rows.name}: It has {rows.count:,} rows and the limit is {max_rows:,}.",
            hint="Send a random sample of them.",
        )
    return _check(
        [Row(row.number, row.values, [], row.place, footer=row.footer) for row in rows],
        labels,
        renamed,
        rows.name,
    )


def check_items(
    items: Iterable[Mapping[str, str | None]],
    labels: Collection[str] | None = None,
    renamed: Mapping[str, str] = {},
) -> Labelled:
    """For mappings of `text`, `subject`, `label` and `language`. An item's row is its index."""
    fields = ("subject", "text", "label", "language")
    rows = [
        Row(index, {name: item.get(name) or "" for name in fields}, [], f"items.{index}")
        for index, item in enumerate(items)
    ]
    return _check(rows, labels, renamed, "The upload")


def find_label(written: str, labels: Collection[str], renamed: Mapping[str, str] = {}) -> str:
    """The label as declared, whatever its case and stray spaces."""
    return LabelCells((), labels, renamed).label(written)


def by_cause(passed_over: Iterable[PassedOver]) -> list[str]:
    """A line for each cause, with its rows."""
    rows = defaultdict(list)
    for one in passed_over:
        rows[one.cause].append(f"{one.row} ({quoted(one.label)})" if one.label else str(one.row))
    return [f"{_CAUSES[cause]}: {row_list(found, len(found))}." for cause, found in rows.items()]


def _check(
    rows: Sequence[Row], labels: Collection[str] | None, renamed: Mapping[str, str], name: str
) -> Labelled:
    cells = LabelCells((row.values["label"] for row in rows if not row.footer), labels, renamed)
    why_unusable = cache(cells.why_unusable)
    examples: list[Example] = []
    passed_over: list[PassedOver] = []
    problems: list[str] = []
    for row in rows:
        subject, text = message_of(row.values)
        cell = row.values["label"]
        if row.footer or not text:
            passed_over.append(PassedOver(row=row.number, cause="footer" if row.footer else "no_text"))
        elif cause := why_unusable(cell):
            passed_over.append(PassedOver(row=row.number, cause=cause, label=_shown(cell)))
        else:
            try:
                # Later problems are only counted, and a suggestion for each would be slow.
                label = cells.label(cell, suggest=len(problems) < _PROBLEMS_SHOWN)
                language = _check_language(row.values["language"])
                blind = name_key(row.values.get("blind", "")) not in ("false", "no", "0")
                examples.append(
                    Example(
                        check_text(text),
                        language,
                        label,
                        subject and check_text(subject),
                        row.number,
                        blind,
                        name,
                        name_key(row.values.get("from_review_queue", "")) in ("true", "yes", "1"),
                    )
                )
            except (ValueError, InvalidInput) as error:
                problems.append(f"{row.place}: {error}{'.' if isinstance(error, ValueError) else ''}")
    if problems:
        more = [f"and {len(problems) - _PROBLEMS_SHOWN:,} more."] if len(problems) > _PROBLEMS_SHOWN else []
        raise _refusal(name, len(problems), len(rows), problems[:_PROBLEMS_SHOWN] + more)
    _refuse_if_many(name, len(examples), [one for one in passed_over if one.cause != "footer"])
    found = {example.label for example in examples} if labels is None else ()
    return Labelled(name, examples, passed_over, doubts(found))


def _shown(cell: str) -> str | None:
    # JSON can hold half of a surrogate pair, which no reply can.
    shown = cell.strip()[: limits.NAME_CHARACTERS].replace("\n\n", ", ")
    return shown.encode(errors="replace").decode() or None


def _refuse_if_many(name: str, kept: int, passed_over: Sequence[PassedOver]) -> None:
    lost, rows = len(passed_over), kept + len(passed_over)
    if not rows:
        raise InvalidInput(f"{name}: It has no rows of data.")
    if lost > kept or lost > max(FEW_ROWS, FEW_SHARE * rows):
        remedy = "That is too many to pass over. Check the choice of columns, or mend or remove these rows."
        if any(one.label for one in passed_over):
            remedy += " If such a cell is a label, declare it in the config."
        raise _refusal(name, lost, rows, [*by_cause(passed_over), remedy])


def _refusal(name: str, bad: int, rows: int, lines: Sequence[str]) -> InvalidInput:
    return InvalidInput("\n  ".join([f"{name}: {bad:,} of {rows:,} rows cannot be used.", *lines]))


def _check_language(written: str) -> str:
    language = written.strip()
    if len(language) <= limits.NAME_CHARACTERS:
        given = given_language(check_storable(language))
        if given and parse_language(given):
            return given
        if not given or is_placeholder(language):
            return ""
    raise ValueError(
        f"{quoted(language)} is not a language; write a tag or name such as de, pt-BR or Swahili"
    )
