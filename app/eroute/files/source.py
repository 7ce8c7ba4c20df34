"""A file or an upload that can be read more than once, and errors that name it."""

import io
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from eroute.errors import InvalidInput, TooLarge

LINE_CHARACTERS = 4 * 2**20


class Source:
    def __init__(self, content: Path | bytes, name: str | None = None) -> None:
        self.name = name or (str(content) if isinstance(content, Path) else "The upload")
        self._content = content
        if isinstance(content, Path) and not content.is_file():
            self._copy_pipe()

    def _copy_pipe(self) -> None:
        """A pipe, such as /dev/stdin, can be read only once."""
        with self.open() as pipe:
            copy = tempfile.NamedTemporaryFile(prefix="eroute-")  # noqa: SIM115
            weakref.finalize(self, copy.close)
            shutil.copyfileobj(pipe, copy)
            copy.flush()
        self._content = Path(copy.name)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        content = self._content
        try:
            with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as stream:
                yield stream
        except OSError as error:
            raise self.error(f"It cannot be read: {error.strerror or error}.") from None

    def lines(self) -> Iterator[str]:
        """With their line ends."""
        not_utf8 = self.error(
            "It is not UTF-8 text.",
            hint='Save it as "CSV UTF-8" or as .xlsx in your spreadsheet, or as UTF-8 in your editor.',
        )
        with self.open() as stream, io.TextIOWrapper(stream, encoding="utf-8-sig", newline="") as text:
            try:
                for number, line in enumerate(iter(lambda: text.readline(LINE_CHARACTERS + 1), ""), 1):
                    if len(line) > LINE_CHARACTERS:
                        cause = f"It has more than {LINE_CHARACTERS:,} characters."
                        raise self.error(cause, f"line {number}", kind=TooLarge)
                    # UTF-16 without a byte-order mark decodes as UTF-8, full of NULs.
                    if number == 1 and "\x00" in line:
                        raise not_utf8
                    # Joining files leaves their byte-order marks in the middle.
                    yield line.removeprefix("\ufeff")
            except UnicodeDecodeError:
                raise not_utf8 from None

    def error(
        self, cause: str, place: str = "", *, hint: str | None = None, kind: type[InvalidInput] = InvalidInput
    ) -> InvalidInput:
        where = f"{self.name}, {place}" if place else self.name
        return kind(f"{where}: {cause}", hint=hint)
