"""JSON Lines. The header is every key of every line, in order of appearance."""

import json
import math
import re
from collections.abc import Iterator

from eroute.errors import TooLarge
from eroute.files.rows import Row, Rows, Wanted, number_text, quoted
from eroute.files.source import Source

KEYS = 2_000
DEPTH = 100

_START = re.compile(r"""\s*(\{\s*(["'}]|$)|\[\s*([]["{]|$))""")
_HINT = "JSON Lines has one whole object on each line; `jq -c '.[]'` makes that from an array."


def looks_like_json(source: Source) -> bool:
    # Past a comment or a code fence, so that the error is about that line and not about columns.
    lines = (line for line in source.lines() if line.strip() and not line.startswith(("#", "//", "```")))
    first = next(lines, "")
    return _START.match(first) is not None


def read_jsonlines(source: Source, wanted: Wanted) -> Rows:
    header: dict[str, None] = {}
    count = 0
    for row, item in _objects(source, wanted):
        count += 1
        header.update(dict.fromkeys(item))
        if len(header) > KEYS:
            raise source.error(f"The file has more than {KEYS:,} different keys.", row.place, kind=TooLarge)
    if wanted.missing(header):
        raise wanted.missing_error(list(header), source)

    def read() -> Iterator[Row]:
        for row, item in _objects(source, wanted):
            row.cells.extend(_as_text(item.get(key)) for key in header)
            yield row

    return Rows(source.name, "jsonl", list(header), frozenset(wanted.found(header)), count, read)


def _objects(source: Source, wanted: Wanted) -> Iterator[tuple[Row, dict[str, object]]]:
    """Each line as a row whose cells are still to be filled in, and as an object."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        place = f"line {number}"
        try:
            item = _decode(decoder, line.rstrip())
        except json.JSONDecodeError as error:
            cause = f"It is not valid JSON at character {error.pos + 1}: {error.msg.removesuffix(' at')}."
            raise source.error(cause, place, hint=_HINT) from None
        except ValueError as error:
            raise source.error(str(error), place) from None
        keys = list(item)
        values = dict.fromkeys(wanted.columns, "")
        for field, position in wanted.positions(keys, source, place).items():
            value = item[keys[position]]
            if isinstance(value, list | dict):
                raise source.error(f"{keys[position]!r} holds a list or an object, not one value.", place)
            values[field] = _as_text(value)
        yield Row(number, values, [], place, line.strip()), item


def _decode(decoder: json.JSONDecoder, line: str) -> dict[str, object]:
    if not line.lstrip().startswith("{"):
        kind = "a JSON array" if line.lstrip().startswith("[") else "not a JSON object"
        raise ValueError(f"It is {kind}. {_HINT}")
    too_deep = f"It is nested more than {DEPTH} levels deep."
    try:
        item: dict[str, object] = decoder.decode(line)
    except RecursionError:
        raise ValueError(too_deep) from None
    level: list[object] = [item]
    for _ in range(DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, list | dict)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if not level:
            return item
    raise ValueError(too_deep)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    item: dict[str, object] = {}
    for key, value in pairs:
        if key in item:
            raise ValueError(f"The key {quoted(key)} appears twice. Remove one.")
        item[key] = value
    return item


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        # Data frames write a missing value as NaN.
        return "" if math.isnan(value) else number_text(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
