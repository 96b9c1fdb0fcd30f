"""The lines of a table, plain or gzipped, as far as they are whole."""

import gzip
import io
import re
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from mil_hand_detection.errors import InputError

_UNWRITTEN = bytes(16)
"""A power loss can leave a file its length, with zeros where the last writes should be."""


class TableText:
    """A log `may_be_cut` off by a power loss. Its last part of a line is then left out, and `cut` is set."""

    def __init__(self, path: Path, may_be_cut: bool) -> None:
        self._path, self._may_be_cut = path, may_be_cut
        self.cut = False

    def lines(self) -> Iterator[str]:
        above: deque[str] = deque(maxlen=20)
        try:
            with self._open() as file:
                for line in file:
                    if self._may_be_cut and above and not line.endswith("\n") and _is_part(line, above):
                        self.cut = True
                        return
                    above.append(line)
                    yield line
        except (OSError, EOFError, zlib.error) as error:
            if not (self._may_be_cut and above and isinstance(error, EOFError)):
                raise InputError(f"cannot read {self._path}: {getattr(error, 'strerror', None) or error}") from error
            self.cut = True

    def _open(self) -> IO[str]:
        if self._path.suffix != ".gz":
            return self._path.open(encoding="utf-8-sig", errors="replace")
        with self._path.open("rb") as file:
            file.seek(max(0, self._path.stat().st_size - len(_UNWRITTEN)))
            unwritten = file.read() == _UNWRITTEN  # Zeros would unpack as more rows.
        source = io.BytesIO(self._path.read_bytes().rstrip(b"\0")) if unwritten else self._path
        return gzip.open(source, "rt", encoding="utf-8-sig", errors="replace")


def _is_part(line: str, above: Sequence[str]) -> bool:
    """Editors leave the last line without its end too. A part has fewer cells, or digits, than all those above."""
    rows = [row.rstrip("\n") for row in above if re.match(r'[\s"]*[-+.\d]', row)]
    if "\0" in line or not rows:
        return "\0" in line
    separator = max(";\t|", key=rows[-1].count) if re.search(r"[;\t|]", rows[-1]) else "," if "," in rows[-1] else None
    cells, *others = (row.split(separator) or [""] for row in (line, *rows))
    if not re.match(r'[\s"]*[-+.\d]', line) or len(cells) > min(map(len, others)):
        return False
    shorter = len(others) > 4 and len(cells[-1].strip(" -")) < min(len(other[-1].strip(" -")) for other in others)
    return len(cells) < min(map(len, others)) or shorter or bool(re.search(r"\d[eE][-+]?$", line))
