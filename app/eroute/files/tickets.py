"""A file of tickets: which columns hold the message, and how they make a subject and a text."""

from collections.abc import Mapping
from pathlib import Path

from eroute.files.reader import read_rows
from eroute.files.rows import Rows
from eroute.layout import Layout
from eroute.text.plain import is_blank, name_key

# What helpdesks call the subject. Such a column is the subject wherever it comes among the text columns.
_SUBJECT_HEADERS = {"subject", "summary", "title", "short description", "short_description", "ticket subject"}
_SUBJECT_CHARACTERS = 255


def read_tickets(
    source: Path | bytes, layout: Layout = Layout(), *, labelled: bool = False, name: str | None = None
) -> Rows:
    """Each row's values have a `language`, a `label` if asked for, and what `message_of` takes."""
    others = {"label": layout.label_column} if labelled else {}
    others["language"] = layout.language_column or "language"
    optional = [] if layout.language_column else ["language"]
    for mark in ("blind", "from_review_queue") if labelled else ():
        if name_key(mark) not in map(name_key, [*others.values(), *layout.text_column]):
            others[mark] = mark
            optional.append(mark)
    distinct = {name_key(header): header for header in layout.text_column}
    headers = [distinct[key] for key in sorted(distinct, key=lambda key: key not in _SUBJECT_HEADERS)]
    if len(headers) > 1:
        texts = {f"text {index}" if index else "subject": header for index, header in enumerate(headers)}
    elif headers or "subject" in map(name_key, others.values()):
        texts = {"text": headers[0] if headers else "text"}
    else:
        texts = {"subject": "subject", "text": "text"}
        optional.append("subject")
    # Jira writes each comment and each label in a column of its own, all under one name.
    repeatable = [*(texts if headers else []), "label"]
    return read_rows(
        source, texts | others, optional=optional, repeatable=repeatable, name=name, encoding=layout.encoding
    )


def message_of(values: Mapping[str, str]) -> tuple[str, str]:
    """The subject and the text. The text is blank only if everything is."""
    subject = "" if is_blank(subject := values.get("subject", "")) else subject.strip()
    parts = [cell for field, cell in values.items() if field.startswith("text") and not is_blank(cell)]
    # A long cell, or one of several lines, is a body that was named first.
    if subject and (not parts or len(subject) > _SUBJECT_CHARACTERS or "\n" in subject):
        subject, parts = "", [subject, *parts]
    return subject, "\n\n".join(parts)


def joined(subject: str, text: str) -> str:
    return f"{subject}\n\n{text}" if subject else text
