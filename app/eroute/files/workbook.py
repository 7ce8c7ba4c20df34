"""Excel workbooks: the one sheet that has the wanted columns."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from xml.parsers.expat import ExpatError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from eroute.files.grid import Record, header_rank, likeliest_header, read_grid
from eroute.files.rows import Rows, Wanted, listing, number_text, quoted
from eroute.files.source import Source
from eroute.files.workbook_guard import copy_checked

# zipfile reports a password as RuntimeError, and expat an unknown encoding as LookupError.
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ExpatError,
    EOFError,
    LookupError,
    RuntimeError,
    ValueError,
)


def read_workbook(source: Source, wanted: Wanted) -> Rows:
    try:
        sheets = _visible_sheets(source)
    except _DAMAGE:
        cause = "It is damaged, or is not an .xlsx workbook."
        raise source.error(cause, hint="Save it again as .xlsx or as CSV UTF-8.") from None
    headed = [(sheet, header) for sheet in sheets if (header := likeliest_header(_records(sheet), wanted))]
    if not headed:
        raise source.error("It is empty.")
    fitting = [sheet.name for sheet, header in headed if not wanted.missing(header.cells)]
    if len(fitting) > 1:
        raise source.error(
            f"Several sheets have the wanted columns: {listing(fitting)}.",
            hint="Hide or remove all but one, or save that one as CSV UTF-8.",
        )
    sheet, header = max(headed, key=lambda pair: header_rank(pair[1], wanted))
    if len(headed) > 1:
        source.name += f", sheet {quoted(sheet.name)}"
    return read_grid(source, "xlsx", partial(_records, sheet), header, wanted)


def _visible_sheets(source: Source) -> list[CalamineSheet]:
    with tempfile.TemporaryFile() as checked:
        copy_checked(source, checked)
        checked.seek(0)
        with CalamineWorkbook.from_filelike(checked) as book:
            return [
                book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            ]


def _records(sheet: CalamineSheet) -> Iterator[Record]:
    if sheet.start is None:
        return
    rows: Iterable[Iterable[object]] = sheet.iter_rows(preserve_errors=True)
    for number, cells in enumerate(rows, 1):
        yield Record(number, f"row {number}", [_as_text(cell) for cell in cells])


def _as_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, CellError):
        return cell.value
    return number_text(cell) if isinstance(cell, float) else str(cell)
