"""The rows that survive in an file of which SQLite gives none (https://www.sqlite.org/fileformat.html).

The pages that lead to the rows are rewritten as a table grows, so in a file that is cut short they
point past its end. The rows themselves are in the leaves, which are found by looking at every page.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_TABLE_LEAF = 13
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}

Row = list[int | str | bytes | None]


def table_rows(path: Path) -> Iterator[tuple[int, Row]]:
    """The key and values of each whole row of any table, in the order of the keys within a table."""
    size = path.stat().st_size
    with path.open("rb") as file:
        header = file.read(100).ljust(100, b"\0")
        page_size = max(512, 2**16 if header[16:18] == b"\0\1" else int.from_bytes(header[16:18], "big"))
        leaves = []
        for offset in range(page_size, size - page_size + 1, page_size):
            file.seek(offset)
            if (page := file.read(page_size))[0] == _TABLE_LEAF:
                with suppress(IndexError, struct.error):
                    leaves.append((_varint(page, _varint(page, _cells(page)[0])[1])[0], offset))
        for _, offset in sorted(leaves):
            file.seek(offset)
            page = file.read(page_size)
            for cell in _cells(page):
                try:
                    length, start = _varint(page, cell)
                    key, start = _varint(page, start)
                    row = _values(_payload(file, page, start, length)) if length < size else []
                except (IndexError, EOFError):
                    continue
                yield key, row


def _cells(page: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f">{int.from_bytes(page[3:5], 'big')}H", page, 8)


def _varint(data: bytes, offset: int) -> tuple[int, int]:
    """The number at `offset`, and where it ends."""
    value = 0
    for end in range(offset, offset + 8):
        value = value << 7 | data[end] & 127
        if data[end] < 128:
            return value, end + 1
    return value << 8 | data[offset + 8], offset + 9


def _payload(file: BinaryIO, page: bytes, start: int, length: int) -> bytes:
    """A row's bytes: those in its leaf, then those in its chain of overflow pages."""
    size = len(page)
    if length <= size - 35:
        return page[start : start + length]
    least = (size - 12) * 32 // 255 - 23
    local = least + (length - least) % (size - 4)
    end = start + (local if local <= size - 35 else least)
    payload, link = bytearray(page[start:end]), page[end : end + 4]
    while len(payload) < length:
        if not (number := int.from_bytes(link, "big")):
            raise EOFError
        file.seek((number - 1) * size)
        overflow = file.read(size)
        if len(overflow) < min(size, 4 + length - len(payload)):
            raise EOFError
        link = overflow[:4]
        payload += overflow[4:]
    return bytes(payload[:length])


def _values(payload: bytes) -> Row:
    row: Row = []
    header_end, cursor = _varint(payload, 0)
    start = header_end
    while cursor < header_end:
        kind, cursor = _varint(payload, cursor)
        length = (kind - 12) // 2 if kind >= 12 else _INTEGER_BYTES.get(kind, 8 * (kind == 7))
        content, start = payload[start : start + length], start + length
        if kind >= 12:
            row.append(content.decode(errors="replace") if kind % 2 else content)
        elif kind in _INTEGER_BYTES:
            row.append(int.from_bytes(content, "big", signed=True))
        else:
            row.append({8: 0, 9: 1}.get(kind))
    return row
